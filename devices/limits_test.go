package devices

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/patchproof/patchproof/internal/android/apk"

	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestNamesCannotEscapeAppDirectory(t *testing.T) {
	f := newFakeDevice(28)
	app := f.openApp(t)
	for _, name := range []string{"", ".", "..", "../b/orders", "a/../../b", "/system/x", "a\x00"} {
		if err := app.Push(t.Context(), name, nil); err == nil {
			t.Errorf("pushed %q", name)
		}
	}
	for _, name := range []string{"a", "a.b/..", "a.b;reboot", "a.b\n", "-r.b", "a." +
		strings.Repeat("b", apk.MaxPackageNameLength)} {
		if _, err := app.device.NewApp(t.Context(), name); err == nil {
			t.Errorf("reserved %q", name)
		}
	}
	if received := f.drainCommands(); len(received)+len(f.pushed) > 0 {
		t.Errorf("the device received %q and %v", received, f.pushed)
	}
}

func TestClassNameIsQuoted(t *testing.T) {
	f := newFakeDevice(25)
	app := f.openApp(t)
	app.device.toolServer = &toolServer{} // which would panic if it were asked
	defer func() { app.device.toolServer = nil }()
	testutil.Check(t, app.StartService(t.Context(), "S\n2 pm uninstall $(x)", nil))
	if actual := f.drainCommands(); len(actual) != 1 ||
		actual[0] != "am startservice -n 'dev.patchproof.a/S\n2 pm uninstall $(x)'" {
		t.Errorf("actual %q", actual)
	}
}

const probeLine = "01-02 10:00:00.000    10    10 I patchproof: dev.patchproof.a 1 saw 1234"

func TestTruncatedLogRetainsOnlyCompleteLines(t *testing.T) {
	for last, expected := range map[string]string{
		probeLine[:len(probeLine)-2]:                       "closed the stream early",
		probeLine + strings.Repeat("4", maxLogLine) + "\n": "longer than 64 KiB",
	} {
		f := newFakeDevice(28)
		app := f.openApp(t)
		f.log <- probeLine + "\n"
		f.log <- last
		close(f.log)
		if line, err := app.Log.WaitForLine(t.Context(), 1); err == nil || !strings.Contains(err.Error(), expected) ||
			len(app.Log.Lines()) != 1 {
			t.Errorf("actual %.100v, %v; expected %q", line, err, expected)
		}
		if _, err := app.device.log.registerApp(PackagePrefix + "b"); err == nil {
			t.Error("an app received a log that nothing feeds")
		}
	}
}

func TestLogSizeLimits(t *testing.T) {
	for size, expected := range map[int]int{1: maxLogLines, 4096: maxLogBytes / 4096} {
		log, line := &Log{}, logcat.Line{Message: strings.Repeat("x", size)}
		for range expected + 10 {
			log.addLine(line)
		}
		if _, err := log.WaitForLine(t.Context(), expected); len(log.Lines()) != expected || err == nil {
			t.Errorf("lines of %d bytes: kept %d, %v", size, len(log.Lines()), err)
		}
	}
}

// routeStream reads a stream as the router does, and returns what one app gets of it.
func routeStream(name, stream string) []logcat.Line {
	r := newLogRouter(nil)
	r.live = true
	log, _ := r.registerApp(name)
	r.readStream(strings.NewReader(stream), "", nil, make(chan struct{}))
	return log.Lines()
}

func TestOtherProcessMentioningAppIsNotRouted(t *testing.T) {
	retained := routeStream("a.b", `
01-02 10:00:00.000    20    20 W System  : ClassLoader referenced unknown path: /data/app/a.b-1/lib/x86
01-02 10:00:00.000    20    20 I Mail    : private
01-02 10:00:00.000   500   510 I ActivityManager: Start proc 30:a.bC/u0a9 for service {a.bC/a.bC.S}
01-02 10:00:00.000    30    30 I Mail    : private
01-02 10:00:00.000    40    40 I dex2oat64: /apex/com.android.art/bin/dex2oat64 `+
		`--classpath-dir=/data/app/~~Zg==/a.b-aQ==
01-02 10:00:00.000    40    40 I dex2oat64: dex2oat took 50ms
`)
	if len(retained) != 3 || retained[0].Tag != "System" || retained[2].PID != 40 {
		t.Errorf("kept %v", retained)
	}
}

// FuzzResponses returns any text to all that reads a device's log and answers.
func FuzzResponses(f *testing.F) {
	transcripts, _ := filepath.Glob("testdata/*.txt")
	for _, name := range transcripts {
		data, err := os.ReadFile(name)
		testutil.Check(f, err)
		for piece := range strings.SplitSeq(string(data), "\n$ ") {
			_, crash, _ := strings.Cut(piece, "Start proc")
			f.Add(piece[:min(len(piece), 1000)])
			f.Add("01-02 10:00:00.000   500   510 I ActivityManager: Start proc" + crash[:min(len(crash), 2000)])
		}
	}
	f.Add("x86:base.odex[status=kOatUpToDate,compilation_filter=speed][status=verify]")
	f.Fuzz(func(t *testing.T, text string) {
		retained := routeStream("lab.hf", text)
		if len(retained) > 0 && !containsPackageName(retained[0].Message, "lab.hf") {
			t.Errorf("the app's log starts with another's line: %v", retained[0])
		}
		logcat.ParseCrashes(retained)
		if parseDexoptState(text) == "speed" && !strings.Contains(text, "[status=speed]") &&
			!strings.Contains(text, "status=kOatUpToDate") {
			t.Error("taken for compiled")
		}
		if parseInstallOutput(text) == nil && !strings.Contains(text, "Success") || parseStartOutput(text) == nil &&
			strings.Contains(text, "\nError: ") {
			t.Error("taken for success")
		}
		parseProperties(text)
		parseFreeKiB(text)
	})
}

func TestOnlyTimedOutStreamIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFakeDevice(28)
		failed := f.openApp(t)
		failed.Log.fail(errLogEnded)
		other, err := failed.device.NewApp(t.Context(), PackagePrefix+"b")
		testutil.Check(t, err)
		if first, second := failed.SyncLog(t.Context()), other.SyncLog(t.Context()); first == nil || second != nil {
			t.Errorf("after one app's log failed: %v, then %v", first, second)
		}
		f.linesToDrop = 1
		if err := other.SyncLog(t.Context()); err == nil || !other.Log.hasFailed() {
			t.Errorf("a silent stream was kept: %v", err)
		}
	})
}
