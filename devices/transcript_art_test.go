package devices

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/testutil"
)

// recordedPackage is the app in the transcripts of API 25 and 28.
const recordedPackage = "dev.patchproof.tb8b2121906"

var artTranscripts = map[int]string{25: "api25/", 28: "api28/"}

func TestRecordedARTPropertiesAreParsed(t *testing.T) {
	for api, dir := range artTranscripts {
		d := &Device{properties: parseProperties(readRecordedOutputs(t, dir+"getprop", "getprop")[0])}
		testutil.Check(t, d.readInfo(api))
		freeKiB, ok := parseFreeKiB(readRecordedOutputs(t, dir+"getprop", "df")[0])
		if d.ABI != "armeabi-v7a" || d.MinorAPI != 0 || d.IsJITDisabled() || !ok || freeKiB < 1<<19 {
			t.Errorf("API %d: %+v with %.0f KiB free", api, d.Info, freeKiB)
		}
	}
}

func TestRecordedCompileStatesAreParsed(t *testing.T) {
	for api, expected := range map[int][]string{
		25: {"interpret-only", "speed", "interpret-only", "speed-profile", "speed-profile"},
		28: {"speed-profile", "speed", "quicken", "speed-profile", "speed-profile"},
	} {
		name := artTranscripts[api] + "compile"
		app := newFakeDevice(api).setResponses("dumpsys", readRecordedOutputs(t, name, "dumpsys")...).openApp(t)
		app.Package = recordedPackage
		for i, filter := range expected {
			if actual, err := app.readDumpsysFilter(t.Context()); actual != filter || err != nil {
				t.Errorf("API %d, dump %d: got %q, %v; expected %q", api, i, actual, err, filter)
			}
		}
		for _, recorded := range readTranscript(t, name, "cmd package compile") {
			isValid := !strings.Contains(recorded.Command, "nonsense") && !strings.Contains(recorded.Command, "nothing")
			if err := checkSuccess("", recorded.Output); (err == nil) != isValid {
				t.Errorf("API %d: %s: %v", api, recorded.Command, err)
			}
		}
	}
}

func TestRecordedUninstallOfAbsentPackageSucceeds(t *testing.T) {
	for api, dir := range artTranscripts {
		exception := readRecordedOutputs(t, dir+"pm-clear-uninstall", "pm uninstall")[0]
		f := newFakeDevice(api).setResponses("pm uninstall", exception).setResponses("cmd package uninstall", exception)
		testutil.Check(t, f.openApp(t).uninstall(t.Context()))
	}
}

func TestRecordedServiceStartsAndCrashesAreParsed(t *testing.T) {
	for api, dir := range artTranscripts {
		for _, recorded := range readTranscript(t, dir+"startservice-crash", "am startservice") {
			if err := parseStartOutput(recorded.Output); (err != nil) != strings.Contains(recorded.Command, "Missing") {
				t.Errorf("API %d: %s: %v", api, recorded.Command, err)
			}
		}
		retained, _ := routeTranscript(t, dir+"startservice-crash", recordedPackage)
		crashes := logcat.ParseCrashes(retained)
		if len(crashes) != 1 || !strings.HasPrefix(crashes[0].Causes[len(crashes[0].Causes)-1], "android.system.Errno") {
			t.Errorf("API %d: got %+v", api, crashes)
		}
	}
}

func readRecordedLog(t *testing.T, name string) (lines []logcat.Line) {
	for text := range strings.Lines(string(testutil.Must(os.ReadFile("testdata/" + name + ".log")))) {
		line, ok := logcat.Parse(text)
		if !ok {
			t.Errorf("%s: not parsed: %q", name, text)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestRecordedTrialLogsAreParsed(t *testing.T) {
	var pids []int
	for _, crash := range logcat.ParseCrashes(readRecordedLog(t, "api25/trial-hidden-restarts")) {
		pids = append(pids, crash.PID)
	}
	if !slices.Equal(pids, []int{2517, 2537, 2554}) {
		t.Errorf("the restarted processes that crashed are %v", pids)
	}
	aborts := logcat.ParseCrashes(readRecordedLog(t, "api28/trial-native-abort"))
	if len(aborts) != 1 || len(aborts[0].Causes) != 2 || !strings.Contains(aborts[0].Causes[1], "crossed dex file") {
		t.Errorf("the native crashes are %+v", aborts)
	}
	var removalCount, exitCount int
	for _, line := range readRecordedLog(t, "api28/trial-upgrade-late-broadcast") {
		if line.IsPackageRemoval("dev.patchproof.t4eaa596103") {
			removalCount++
		}
		if line.IsVoluntaryExit(line.PID) {
			exitCount++
		}
	}
	if removalCount != 1 || exitCount != 4 {
		t.Errorf("the upgrade has %d broadcasts and %d exits, expected 1 and 4", removalCount, exitCount)
	}
}
