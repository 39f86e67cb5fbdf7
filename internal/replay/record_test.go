package replay

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestRecordBacksUpAndPreservesOtherRuns(t *testing.T) {
	const (
		old = `{"api":19,"state":{"filter":"dexopt"},"steps":["call=app.Probes.p1"],"lines":["call=app.Probes.p1 = ` +
			`precious"]}`
		other = `{"api":25, "state":{"filter":"speed"}, "steps":["call=app.Probes.p1"], "lines":["kept"], "mine":1}`
	)
	dir := copyProgram(t, "a14-app-image", old+"\n"+other+"\n")
	first := testutil.Must(Recorder{Replayer: newReplayer("builtin:19")}.Record(t.Context(), testutil.Must(Load(dir))))[0]
	second := testutil.Must(Recorder{Replayer: newReplayer("builtin:19")}.Record(t.Context(), testutil.Must(Load(dir))))[0]
	if saved := string(testutil.Must(os.ReadFile(first.Backup))); saved != old+"\n"+other+"\n" ||
		second.Backup == first.Backup || first.HasExpectedLines {
		t.Errorf("actual %+v, then %+v; the first backup has %s", first, second, saved)
	}
	runs := ListRuns(testutil.Must(Load(dir)))
	if !slices.Equal(runs[0].Lines, []string{"call=app.Probes.p1 = old"}) || runs[0].Device == "" ||
		string(runs[1].text) != other {
		t.Errorf("actual\n%s\n%s", runs[0].text, runs[1].text)
	}
}

func TestRecordContinuesAfterCrash(t *testing.T) {
	dir := copyProgram(t, "a07-field-layout", `{"api":19,"state":{"filter":"dexopt"},"steps":`+
		`["load=app.Probes","prepend=patch.jar",`+
		`"call=app.Probes.reorder","call=app.Probes.intAsRef","call=app.Probes.addLast"]}`)
	recorded := testutil.Must(Recorder{Replayer: newReplayer("builtin:19")}.Record(t.Context(),
		testutil.Must(Load(dir))))[0]
	runs := ListRuns(testutil.Must(Load(dir)))
	if recorded.Backup != "" || len(runs) != 2 || !bool(runs[0].Died) || len(runs[0].Steps) != 4 || bool(runs[1].Died) ||
		!slices.Equal(runs[1].Steps, []Step{"load=app.Probes", "prepend=patch.jar", "call=app.Probes.addLast"}) {
		t.Errorf("actual %+v and\n%s", recorded, testutil.Must(os.ReadFile(recorded.Path)))
	}
}

func TestTwoRecordingsMerge(t *testing.T) {
	run := &Run{}
	first := &Result{Run: run, Lines: []string{"a = 1", "b = 4096", "c = 0", "d = 5", "e = 6"}}
	second := &Result{Run: run, Lines: []string{"a = 1", "b = 8192", "c = 0", "d = 5"}, Died: true}
	recording := Recorder{IsDefinedOutput: func(line string) bool { return line != "c = 0" }}.mergeResults(first, second,
		[]string{"a = 1", "b = 2", "c = 3", "d = 4", "e = 6"})
	if len(recording.Lines) != 4 || bool(recording.Died) || !slices.Equal(recording.Undefined, []int{1, 2}) ||
		!slices.Equal(recording.Wrong, []int{1, 2, 3}) {
		t.Errorf("actual %+v", recording.Recording)
	}
}

func TestDesktopFindsTheRecordedWrongLines(t *testing.T) {
	if !hasJDK() {
		t.Skip("needs java and javac")
	}
	var runs []*Run
	for _, name := range []string{"a05-early-loading", "a10-big-interface", "a15-loader-setups", "g110"} {
		runs = append(runs, ListRuns(testutil.Must(Load(filepath.Join(corpusDir, name))))...)
	}
	expected := testutil.Must(computeExpectedLines(t.Context(), runs))
	for _, run := range runs {
		if wrong := selectIndexes(len(run.Lines),
			func(i int) bool { return run.Lines[i] != expected[run][i] }); !slices.Equal(wrong, run.Wrong) {
			t.Errorf("%s: actual %v, recorded %v", run, wrong, run.Wrong)
		}
	}
}
