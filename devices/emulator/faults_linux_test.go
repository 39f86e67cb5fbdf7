package emulator

import (
	"bytes"
	"flag"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/moby/moby/client"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

var seed = flag.Uint64("seed", 1, "seeds the points at which containers are killed")

func TestKillingContainersChangesNoVerdict(t *testing.T) {
	r := newDockerFixture(t)
	image, random := r.buildDeviceImage(), rand.New(rand.NewPCG(*seed, 0))
	matrix := func(out string, more ...string) *cliProcess {
		p := r.newCommand(append([]string{"run", "--device", formatSpec(image), "--out", out, "--scheme",
			"prepend,hack-class,merged-dex", "--case", "preverify,layout,loading,dex2oat"}, more...)...)
		testutil.Check(t, p.Start())
		return p
	}
	clean, out := t.TempDir(), t.TempDir()
	r.expectExit(matrix(clean), 1)
	expected := readVerdicts(t, clean)

	p, ended := matrix(out), make(chan struct{})
	go func() {
		_ = p.Wait()
		close(ended)
	}()
	kills := 0
	for next, running := 1, true; running; {
		select {
		case <-ended:
			running = false
		case <-time.After(time.Millisecond):
		}
		journal, _ := os.ReadFile(filepath.Join(out, reports.JournalFile))
		if done := bytes.Count(journal, []byte("\n")) - 1; running && done >= next {
			for _, target := range r.listContainers() {
				if _, err := r.engine.ContainerKill(t.Context(), target.ID, client.ContainerKillOptions{}); err == nil {
					kills++
				}
			}
			journal, _ = os.ReadFile(filepath.Join(out, reports.JournalFile))
			next = bytes.Count(journal, []byte("\n")) + 3 + random.IntN(30)
		}
	}
	if kills == 0 {
		t.Error("no container was killed")
	}
	// The engine removes a killed container by itself, and may still list it when the run has ended.
	r.waitUntil("the containers to be removed", func() bool { return len(r.listContainers()) == 0 })
	actual, errors := readVerdicts(t, out), 0
	for key, verdict := range actual {
		if verdict.Verdict == trial.Error {
			errors++
		} else if verdict != expected[key] {
			t.Errorf("%v: actual %v, expected %v", key, verdict, expected[key])
		}
	}
	t.Logf("%d containers killed; %d of %d trials stored, %d errors", kills, len(actual), len(expected), errors)

	r.expectExit(matrix(out, "--resume"), 1)
	if actual := readVerdicts(t, out); !maps.Equal(actual, expected) {
		t.Errorf("after --resume: actual %v, expected %v", actual, expected)
	}
}

type trialResult struct {
	trial.Verdict
	trial.Outcome
}

func readVerdicts(t *testing.T, dir string) map[reports.Key]trialResult {
	results, err := reports.Load(dir)
	testutil.Check(t, err)
	all := map[reports.Key]trialResult{}
	for _, e := range results.Entries {
		all[e.Key] = trialResult{e.Verdict, e.Outcome}
	}
	return all
}
