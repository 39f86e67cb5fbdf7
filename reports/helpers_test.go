package reports

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/trial"
)

var clock atomic.Int64

// newFakeTrial returns a trial with verdict, of a realistic size.
func newFakeTrial(id, scheme string, api int, verdict trial.Verdict) trial.Trial {
	now := clock.Add(1)
	base, fix := trial.Values{"app.Cart.total": "10"}, trial.Values{"app.Cart.total": "123456789"}
	t := trial.Trial{
		Case: id, Scheme: scheme, Device: fmt.Sprintf("builtin:%d", api), Kind: "builtin", API: api, TargetSDK: api,
		Claimed: verdict != trial.Unclaimed, Complete: true, StartTime: time.Unix(now, 0).UTC(), Seconds: 0.003,
		Values: map[string]trial.Values{"base": base, "fix": fix},
		Preconditions: []trial.PreconditionCheck{{Name: "compiler filter", Expected: "speed", Actual: "speed",
			Satisfied: verdict != trial.Inconclusive}},
		Patches: []trial.Patch{{Build: "fix", File: "patch-1.jar", Bytes: 2048}},
		Starts:  []trial.Start{{To: 10}, {From: 10, To: 20, AttachMicros: 1500}},
		Steps: []trial.Step{
			{Action: trial.Probe, Start: 1, Build: "base", ObservedValues: base, SchemeStatus: &trial.SchemeStatus{}},
			{Action: trial.Apply, Start: 1, Build: "fix", SchemeStatus: &trial.SchemeStatus{Active: true, Text: "taken"}},
			{Action: trial.Probe, Start: 2, Build: "fix", ObservedValues: fix,
				SchemeStatus: &trial.SchemeStatus{Active: true, Text: "loaded"}},
		},
		Files: map[string][]byte{"base.apk": []byte(strings.Repeat(scheme, 2000)),
			"patch-1.jar": fmt.Appendf(nil, "%2048d", now)},
	}
	for line := range 20 {
		t.Log = append(t.Log, fmt.Sprintf("01-02 03:04:05.678  1234  1234 I patchproof: trial %d, line %d", now, line))
	}
	switch verdict {
	case trial.Fail:
		t.Steps[2].ObservedValues = base
		t.Log[19] = "01-02 03:04:05.678  1234  1234 W dalvikvm: Class resolved by unexpected DEX"
	case trial.Error:
		t.Error = "the device was lost"
	}
	t.Judge()
	return t
}

func newTestRun(version string) Run {
	return Run{Suite: "suite", Schemes: []Scheme{{ID: "s", Files: map[string]string{"tool": version}}}}
}

func addTrials(t testing.TB, store *Store, err error, trials ...trial.Trial) *Store {
	t.Helper()
	testutil.Check(t, err)
	for _, one := range trials {
		testutil.Check(t, store.Add(one))
	}
	return store
}

func loadResults(t testing.TB, dir string) *Results {
	t.Helper()
	results, err := Load(dir)
	testutil.Check(t, err)
	return results
}

// storeTrials returns a finished run of trials.
func storeTrials(t testing.TB, run Run, trials ...trial.Trial) *Results {
	t.Helper()
	dir := t.TempDir()
	store, err := CreateStore(dir, run)
	testutil.Check(t, addTrials(t, store, err, trials...).Close())
	return loadResults(t, dir)
}

// simulateKill leaves the directory as a killed process would.
func simulateKill(t testing.TB, store *Store) {
	t.Helper()
	testutil.Check(t, store.journal.Close())
	testutil.Check(t, store.lock.Unlock())
}

func readTrials(t testing.TB, results *Results) (trials []trial.Trial) {
	t.Helper()
	testutil.Check(t, results.ForEachTrial(func(_ *Entry, one *trial.Trial) error {
		err := results.ReadEvidence(one)
		trials = append(trials, *one)
		return err
	}))
	return trials
}

func renderText(t testing.TB, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	testutil.Check(t, write(&text))
	return text.String()
}

func writeFile(t testing.TB, dir, name, content string) string {
	t.Helper()
	testutil.Check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o644))
	return filepath.Join(dir, name)
}

func assertErrorContains(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("actual the error %v, expected one with %q", err, text)
	}
}

func assertContains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in:\n%s", part, text)
		}
	}
}
