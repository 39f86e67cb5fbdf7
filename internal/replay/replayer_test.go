package replay

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/internal/yamlfile"
	"github.com/patchproof/patchproof/runner/catalog"
)

func newReplayer(specs ...string) Replayer {
	return Replayer{Targets: testutil.Must(catalog.ParseTargets(specs))}
}

func replayCorpus(t *testing.T, p Replayer, dir string) []*Result {
	t.Helper()
	results := testutil.Must(p.Replay(t.Context(), ListRuns(testutil.Must(Load(dir)))))
	for _, result := range results {
		if result.Err != nil {
			t.Error(result.Err)
		}
	}
	return results
}

const differencesFile = "../../testdata/corpus-differences.yaml"

// readKnownDifferences reads the places where the model is known to differ.
func readKnownDifferences(t *testing.T) map[string]bool {
	var entries []struct {
		Program, Reason string
		Lines           map[int][]int // by run
	}
	if err := yamlfile.Decode(differencesFile, testutil.Must(os.ReadFile(differencesFile)), &entries); err != nil {
		t.Fatal(err)
	}
	known := map[string]bool{}
	for _, entry := range entries {
		if entry.Reason == "" {
			t.Errorf("%s: an entry for %s gives no reason", differencesFile, entry.Program)
		}
		for run, lines := range entry.Lines {
			for _, line := range lines {
				known[formatLocation(entry.Program, run, line)] = true
			}
		}
	}
	return known
}

func formatLocation(program string, run, line int) string {
	return fmt.Sprintf("%s run %d line %d", program, run, line)
}

func TestBuiltinAgreesWithTheCorpus(t *testing.T) {
	a := CompareResults(replayCorpus(t, newReplayer("builtin"), corpusDir))
	t.Logf("%d runs: lines %v, wrong lines %v, deaths %v", a.All.Runs, a.All.Lines, a.All.Wrong, a.All.Crashes)
	if all := len(ListRuns(testutil.Must(Load(corpusDir)))); a.All.Runs != all {
		t.Errorf("compared %d of %d runs", a.All.Runs, all)
	}
	if a.All.Lines.computeFraction() < 0.995 {
		t.Errorf("defined lines: %v agree, expected 99.5%%", a.All.Lines)
	}
	if a.All.Crashes.computeFraction() < 1 {
		t.Errorf("deaths: %v agree, expected all", a.All.Crashes)
	}
	for _, level := range a.Levels {
		if level.Wrong.computeFraction() < 0.97 {
			t.Errorf("%s: %v of the wrong lines agree, expected 97%%", level.Name, level.Wrong)
		}
	}
	known := readKnownDifferences(t)
	for _, d := range a.Differences {
		at := formatLocation(d.Run.Program.Name, d.Run.Index, d.Line)
		if !known[at] {
			t.Errorf("%s is not in %s:\nrecorded %s\ngot      %s", at, differencesFile, d.Recorded, d.Actual)
		}
		delete(known, at)
	}
	for at := range known {
		t.Errorf("%s agrees now: take it out of %s", at, differencesFile)
	}
}

func TestRealVMsReproduceTheRecordings(t *testing.T) {
	specs := testutil.DeviceSpecs("")
	if specs[0] == "" {
		t.Skip("set PATCHPROOF_DEVICE to real VMs, such as headless")
	}
	for _, d := range CompareResults(replayCorpus(t, newReplayer(specs...),
		filepath.Join(corpusDir, "a15-loader-setups"))).Differences {
		t.Errorf("%s: recorded %s, actual %s", d.Run, d.Recorded, d.Actual)
	}
}

// formatScripts gives a program's runs without anything that was recorded.
func formatScripts(name string, keep func(*Run) bool) (text string) {
	for _, run := range ListRuns(testutil.Must(Load(filepath.Join(corpusDir, name)))) {
		if keep(run) {
			text += string(testutil.Must(json.Marshal(run.Script))) + "\n"
		}
	}
	return text
}

func TestResultsNeedNoRecording(t *testing.T) {
	const name = "a07-field-layout"
	with := replayCorpus(t, newReplayer("builtin"), filepath.Join(corpusDir, name))
	without := replayCorpus(t, newReplayer("builtin"),
		copyProgram(t, name, formatScripts(name, func(*Run) bool { return true })))
	if a, b := testutil.Must(json.Marshal(with)), testutil.Must(json.Marshal(without)); string(a) != string(b) {
		t.Errorf("with recordings:\n%s\nwithout:\n%s", a, b)
	}
}

func TestNothingIsLeftOnTheDevice(t *testing.T) {
	for _, api := range []int{19, 22, 28} {
		device := testutil.Must(newReplayer(fmt.Sprint(devices.Builtin, ":", api)).Targets[0].Open(t.Context()))
		defer device.Close()
		list := func() string {
			return testutil.Must(device.Shell(t.Context(),
				"pm list packages; echo /data/{app,data,local/tmp,dalvik-cache,dalvik-cache/*,misc/profiles/ref}/*"))
		}
		before, runs := list(), ListRuns(testutil.Must(Load(filepath.Join(corpusDir, "a14-app-image"))))
		err := Replayer{}.runOnDevice(t.Context(), device, 2, runs, func(ctx context.Context, app *installation, i int) {
			if err := app.executeRun(ctx, runs[i], 0).Err; err != nil {
				t.Error(err)
			}
		})
		if after := list(); err != nil || after != before {
			t.Errorf("API %d: %v\nbefore: %s\nafter: %s", api, err, before, after)
		}
	}
}

func TestFailedRunDoesNotAffectOthers(t *testing.T) {
	// The platform has this class, and the built-in runtime does not.
	bad := strings.Replace(goodRun, "call=app.Probes.p1", "init=javax.xml.xpath.XPathFactory", 1)
	results := testutil.Must(newReplayer("builtin").Replay(t.Context(),
		ListRuns(testutil.Must(Load(copyProgram(t, "a14-app-image", bad+"\n"+goodRun))))))
	if results[0].Err == nil || results[1].Err != nil || len(results[1].Lines) != 1 {
		t.Errorf("actual %+v, then %+v", results[0], results[1])
	}
}

func TestUndefinedBehaviorIsAttributedToCurrentStep(t *testing.T) {
	script := Script{Steps: []Step{"call=A.a", "prepend=patch.jar", "call=A.b", "call=A.c", "call=A.d"}}
	step := func(n int) logcat.Line { return logcat.Line{Message: fmt.Sprint("p step ", n)} }
	undefined := logcat.Line{Tag: probelog.UndefinedTag, Message: "a cause"}
	result := &Result{Run: &Run{Program: &Program{Name: "p"}}, Died: true}
	other := result.readOutput(script, "call=A.a = 1\r\nchatter\ncall=A.b ! E\ncall=A.c = \nSegmentation fault\n")
	if err := result.readLog(script, "p",
		[]logcat.Line{step(0), step(1), undefined, step(2), step(3), undefined, step(4), undefined}); err != nil {
		t.Fatal(err)
	}
	const expected = `{"program":"p","run":0,"lines":["call=A.a = 1","call=A.b ! E","call=A.c = ` +
		`"],"undefined":[2],"died":true}`
	if actual := string(testutil.Must(json.Marshal(result))); actual != expected || !result.isUndefined(3) ||
		!slices.Equal(other, []string{"chatter", "Segmentation fault"}) {
		t.Errorf("actual %s, %v and %q", actual, result.Undefined, other)
	}
	err := result.readLog(script, "p", []logcat.Line{step(0), {Tag: probelog.MissingAPITag, Message: "java.net.Socket"}})
	if err == nil || !strings.Contains(err.Error(), "lacks java.net.Socket") {
		t.Errorf("a missing API gave %v", err)
	}
}

// computeFraction is the part that agrees, and 1 if there is nothing to count.
func (c Ratio) computeFraction() float64 {
	if c.Total == 0 {
		return 1
	}
	return float64(c.Matched) / float64(c.Total)
}
