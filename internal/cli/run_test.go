package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

// assertExitStatus runs a command line, checks its status and that it printed the texts, and returns
// its standard output.
func assertExitStatus(t *testing.T, status int, args []string, texts ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	actual := Main(t.Context(), args, &stdout, &stderr)
	if actual != status || slices.ContainsFunc(texts, func(text string) bool {
		return !strings.Contains(stdout.String()+stderr.String(), text)
	}) {
		t.Fatalf("%q: status %d, expected %d and %q:\n%s%s", args, actual, status, texts, &stdout, &stderr)
	}
	return stdout.String()
}

// splitArguments splits a command line at spaces, and adds arguments that may contain spaces.
func splitArguments(words string, more ...string) []string {
	return append(strings.Fields(words), more...)
}

func loadResults(t *testing.T, dir string) *reports.Results {
	t.Helper()
	results, err := reports.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return results
}

const (
	passingRun = "run --scheme merged-dex --device builtin:19 --case preverify/new-instance"
	failingRun = "run --scheme prepend --device builtin:19 --case preverify/new-instance"
)

func TestRunReportsExitStatusAndProvenance(t *testing.T) {
	dir := t.TempDir()
	assertExitStatus(t, 0, splitArguments(passingRun+" --out", dir), "1 trial: 1 pass", "a model of Dalvik and ART")
	assertExitStatus(t, 2, splitArguments(passingRun+" --out", dir), "already contains results")
	assertExitStatus(t, 1, splitArguments(failingRun+" --out", t.TempDir()), "FAIL 1/1", "pre-verified",
		"patchproof run --case preverify/new-instance")
	for _, format := range []string{"html", "junit", "markdown", "text", "badge"} {
		assertExitStatus(t, 0, splitArguments("report "+format, dir), "model")
	}
}

func TestInvalidArgumentsExitWithStatus2(t *testing.T) {
	t.Chdir(t.TempDir())
	for args, text := range map[string]string{
		"run --case nothing":                       "matches no case",
		"run --case=":                              "names no case",
		"run --scheme=":                            "names no scheme",
		"run --scheme prepend,prepend":             "twice",
		"run --repeat 0":                           "--repeat",
		"run --resume":                             "needs --out",
		"run --shard 0/2":                          "counts from 1",
		"run --shard=":                             "counts from 1",
		passingRun + " --shard 2/2":                "more than 1",
		"run --case appimage --device builtin:19":  "no trial to run",
		"certify":                                  "--scheme",
		"certify --scheme prepend --api 12":        "not claimed",
		"certify --scheme prepend --known my.yaml": "unknown flag",
		"verify .":                                 "no certificate.json",
		"report text .":                            "contains no results",
	} {
		assertExitStatus(t, 2, splitArguments(args), text)
	}
	if left, _ := os.ReadDir("."); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestKnownFailuresDoNotFailRun(t *testing.T) {
	known := filepath.Join(t.TempDir(), "known.yaml")
	if err := os.WriteFile(known, []byte("known:\n- {case: preverify, outcome: crash, reason: no hack class}\n"),
		0o644); err != nil {
		t.Fatal(err)
	}
	assertExitStatus(t, 0, splitArguments(failingRun+" --known", known, "--out", t.TempDir()), "1 fail (1 known)",
		"no hack class")
	assertExitStatus(t, 0, splitArguments(passingRun+" --known", known, "--out", t.TempDir()), "no longer match")
}

func TestMergedShardsEqualUnshardedRun(t *testing.T) {
	const run = "run --case preverify/new-instance,loading/by-name,inlining/constant"
	unsharded, merged := t.TempDir(), t.TempDir()
	assertExitStatus(t, 1, splitArguments(run+" --scheme prepend,merged-dex --device builtin:19,builtin:25 --out",
		unsharded))
	var shards []string
	for i, order := range []string{"prepend,merged-dex --device builtin:19,builtin:25",
		"merged-dex,prepend --device builtin:25,builtin:19", "prepend,merged-dex --device builtin:25,builtin:19"} {
		shards = append(shards, t.TempDir())
		Main(t.Context(), splitArguments(fmt.Sprintf("%s --scheme %s --shard %d/3 --out", run, order, i+1), shards[i]),
			new(strings.Builder), new(strings.Builder))
		if count := len(loadResults(t, shards[i]).Entries); count%2 != 0 {
			t.Errorf("shard %d has %d trials, and so has split the schemes of a case", i+1, count)
		}
	}
	assertExitStatus(t, 2, splitArguments("report merge --out", merged, shards[0], shards[2]), "shard 2/3 is missing")
	assertExitStatus(t, 2, append(splitArguments("report merge --expect-devices builtin --out", merged), shards...),
		"no trial ran on builtin:21")
	assertExitStatus(t, 0, append(splitArguments("report merge --expect-devices builtin:19,builtin:25 --out", merged),
		shards...),
		"8 trials")
	assertExitStatus(t, 0, splitArguments("report diff", unsharded, merged),
		"0 regressions, 0 improvements, 0 other changes, 8 unchanged")
	assertExitStatus(t, 1, splitArguments("report diff --json", unsharded, shards[0]), `"after": "absent"`)
}

// cancelingContext is a context that is canceled once dir contains a trial.
type cancelingContext struct {
	context.Context
	dir    string
	cancel func()
}

func (i cancelingContext) Err() error {
	if results, err := reports.Load(i.dir); err == nil && len(results.Entries) > 0 {
		i.cancel()
	}
	return i.Context.Err()
}

func TestEmptyRunLeavesNoDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	assertExitStatus(t, 2, splitArguments("run --case loading --device builtin:20"))
	if left, _ := filepath.Glob("*"); left != nil {
		t.Errorf("left behind: %v", left)
	}
}

func TestAnInterruptedRunKeepsItsTrialsAndResumes(t *testing.T) {
	dir := t.TempDir()
	args := splitArguments(passingRun+" --repeat 5 --resume --out", dir)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var output strings.Builder
	if status := Main(cancelingContext{ctx, dir, cancel}, args, &output, &output); status != 2 ||
		!strings.Contains(output.String(), "planned trials did not run") {
		t.Fatalf("status %d:\n%s", status, &output)
	}
	if _, err := os.Stat(filepath.Join(dir, reports.PageFile)); err != nil {
		t.Error(err)
	}
	firstEntry := loadResults(t, dir).Entries[0]
	assertExitStatus(t, 0, args, "5 trials: 5 pass")
	assertExitStatus(t, 0, args, "5 trials: 5 pass")
	results := loadResults(t, dir)
	if results.Run.IncompleteReasons != nil || results.Count(trial.Pass) != 5 || !slices.ContainsFunc(results.Entries,
		func(e reports.Entry) bool { return e.Seconds == firstEntry.Seconds }) {
		t.Errorf("%s, gaps %q, and the first trial may have run again", results.FormatTotals(), results.Run.IncompleteReasons)
	}
	assertExitStatus(t, 2, splitArguments(failingRun+" --resume --out", dir), "schemes have changed")
}
