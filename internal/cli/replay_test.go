package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// copyProgramWithRuns copies one of the corpus's programs, and gives it other runs.
func copyProgramWithRuns(t *testing.T, runs ...string) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "mine")
	if err := os.CopyFS(dir, os.DirFS("../../testdata/corpus/a14-app-image")); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "runs.jsonl"), []byte(strings.Join(runs, "\n")), 0o644); err != nil {
		t.Fatal(err)
	}
	return dir
}

const (
	dalvikRun = `{"api":19,"state":{"filter":"dexopt"},"steps":["prepend=patch.jar","call=app.Probes.p1"]`
	artRun    = `{"api":25,"state":{"filter":"interpret-only"},"steps":["prepend=full.jar","call=app.Probes.p1"]`
	laterRun  = `{"api":33,"state":{"filter":"speed"},"steps":["call=app.Probes.p1"]`
)

func TestReplayPrintsOneLinePerRun(t *testing.T) {
	dir := copyProgramWithRuns(t, artRun+"}", laterRun+"}", dalvikRun+"}")
	const expected = `{"program":"mine","run":0,"lines":["call=app.Probes.p1 = new"],"undefined":[],"died":false}
{"program":"mine","run":2,"lines":["call=app.Probes.p1 ! java.lang.IllegalAccessError"],"undefined":[],"died":false}
`
	if actual := assertExitStatus(t, 0, splitArguments("replay --json", filepath.Dir(dir)),
		"Skipped 1 runs"); actual != expected {
		t.Errorf("actual\n%s", actual)
	}
}

func TestReplayExitStatus(t *testing.T) {
	assertExitStatus(t, 0, splitArguments("replay",
		copyProgramWithRuns(t, artRun+`,"lines":["call=app.Probes.p1 = new"]}`)),
		"1/1 100.00%", "is a model")
	assertExitStatus(t, 1, splitArguments("replay",
		copyProgramWithRuns(t, artRun+`,"lines":["call=app.Probes.p1 = old"]}`)),
		"recorded call=app.Probes.p1 = old", "0/1 0.00%")
	assertExitStatus(t, 2, splitArguments("replay", copyProgramWithRuns(t, laterRun+"}")), "no runs for the API levels")
	assertExitStatus(t, 2, splitArguments("replay", copyProgramWithRuns(t, artRun)), "runs.jsonl:1:")
	assertExitStatus(t, 2, splitArguments("replay",
		copyProgramWithRuns(t, strings.Replace(artRun, "interpret-only", "fastest", 1)+"}")),
		"mine run 0", "fastest")
}
