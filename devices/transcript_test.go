package devices

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
)

// recordedCommand is one entry of a transcript.
type recordedCommand struct {
	Command, Output string
	Status          int
}

// readTranscript returns the commands of the transcript name that start with prefix.
func readTranscript(t *testing.T, name, prefix string) (found []recordedCommand) {
	t.Helper()
	rest, err := os.ReadFile("testdata/" + name + ".txt")
	testutil.Check(t, err)
	var command string
	for len(rest) > 0 {
		var line []byte
		var size, status int
		line, rest, _ = bytes.Cut(rest, []byte("\n"))
		if text, ok := strings.CutPrefix(string(line), "$ "); ok {
			command = text
		} else if count, _ := fmt.Sscanf(string(line), "@ bytes=%d exit=%d", &size, &status); count > 0 {
			if strings.HasPrefix(command, prefix) {
				found = append(found, recordedCommand{command, string(rest[:size]), status})
			}
			rest = rest[size:]
		}
	}
	if found == nil {
		t.Fatalf("%s has no %q", name, prefix)
	}
	return found
}

// readRecordedOutputs returns the output of each command of readTranscript.
func readRecordedOutputs(t *testing.T, name, prefix string) (outputs []string) {
	t.Helper()
	for _, recorded := range readTranscript(t, name, prefix) {
		outputs = append(outputs, recorded.Output)
	}
	return outputs
}

// routeTranscript passes a transcript's log through a router that watches one package.
func routeTranscript(t *testing.T, transcript, name string) (retained, all []logcat.Line) {
	t.Helper()
	r := newLogRouter(nil)
	r.live = true
	log, _ := r.registerApp(name)
	for text := range strings.Lines(strings.Join(readRecordedOutputs(t, transcript, "logcat -d -v threadtime"), "")) {
		line, ok := logcat.Parse(text)
		if !ok && !strings.HasPrefix(text, "---------") {
			t.Errorf("not parsed: %q", text)
		} else if ok {
			all = append(all, line)
			r.routeLine(line)
		}
	}
	return log.Lines(), all
}

func TestInstallResults(t *testing.T) {
	for transcript, expected := range map[string][]string{
		"pm-install": {"ok", "INSTALL_FAILED_ALREADY_EXISTS", "ok", "INSTALL_PARSE_FAILED_INCONSISTENT_CERTIFICATES",
			"INSTALL_FAILED_VERSION_DOWNGRADE", "ok", "other", "ok"},
		"pm-install-bad": {"INSTALL_PARSE_FAILED_NO_CERTIFICATES", "INSTALL_PARSE_FAILED_NO_CERTIFICATES",
			"INSTALL_PARSE_FAILED_NO_CERTIFICATES", "INSTALL_FAILED_INVALID_APK", "INSTALL_FAILED_INVALID_APK",
			"INSTALL_FAILED_DEXOPT", "INSTALL_FAILED_OLDER_SDK", "INSTALL_FAILED_INVALID_URI"},
		"api25/pm-install":    {"ok", "INSTALL_FAILED_ALREADY_EXISTS", "INSTALL_PARSE_FAILED_UNEXPECTED_EXCEPTION"},
		"api28/pm-install":    {"ok", "INSTALL_FAILED_ALREADY_EXISTS", "INSTALL_PARSE_FAILED_NOT_APK"},
		"pm-install-no-space": {"INSTALL_FAILED_INSUFFICIENT_STORAGE", "INSTALL_FAILED_INSUFFICIENT_STORAGE", "ok"},
	} {
		var actual []string
		for _, output := range readRecordedOutputs(t, transcript, "pm install") {
			var installErr *InstallError
			switch err := parseInstallOutput(output); {
			case err == nil:
				actual = append(actual, "ok")
			case errors.As(err, &installErr):
				code, _, _ := strings.Cut(installErr.Code, ":")
				actual = append(actual, code)
			default:
				actual = append(actual, "other")
			}
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Errorf("%s: %s", transcript, diff)
		}
	}
}

func TestRecordedSuccessAndFailureAreParsed(t *testing.T) {
	for _, c := range []struct {
		transcript, command string
		check               func(string) error
	}{
		{"pm-clear-uninstall", "pm clear", func(s string) error { return checkSuccess("", s) }},
		{"pm-clear-uninstall", "pm uninstall", func(s string) error { return checkSuccess("", s) }},
		{"startservice", "am startservice", parseStartOutput},
	} {
		outputs := readRecordedOutputs(t, c.transcript, c.command)
		if first, second := c.check(outputs[0]), c.check(outputs[1]); first != nil || second == nil {
			t.Errorf("%s: %v, then %v", c.command, first, second)
		}
	}
}

func TestReadInfo(t *testing.T) {
	d := &Device{Kind: Attached, properties: parseProperties(readRecordedOutputs(t, "getprop", "getprop")[0])}
	testutil.Check(t, d.readInfo(19))
	if d.Kind != Attached || d.Release != "4.4.2" || d.ABI != "x86" || !strings.HasPrefix(d.Fingerprint, "Android-x86/") {
		t.Errorf("actual %+v", d.Info)
	}
	if err := d.readInfo(21); err == nil {
		t.Error("API 19 was taken for 21")
	}
	for claimed, expected := range map[string]Kind{"headless": Headless, "builtin": Builtin, "emulator": Builtin} {
		d.properties["ro.patchproof.kind"] = claimed
		_ = d.readInfo(0)
		if d.Kind != expected {
			t.Errorf("a guest that calls itself %s is taken for %s", claimed, d.Kind)
		}
	}
}

func TestCrashesAreRoutedToTheirApp(t *testing.T) {
	for transcript, expected := range map[string]struct {
		kind      logcat.CrashKind
		pid       int
		innermost string
	}{
		"service-crash":          {logcat.Java, 5433, "java.lang.IllegalStateException: boom"},
		"broadcast-crash-attach": {logcat.Java, 3151, "java.lang.IllegalStateException: boom"},
		"patch": {logcat.Java, 3011,
			"java.lang.IllegalAccessError: Class ref in pre-verified class resolved to unexpected implementation"},
		"native-crash":    {logcat.Native, 4485, "SIGSEGV"},
		"broadcast-block": {logcat.ANR, 4197, "Broadcast of Intent { flg=0x30 cmp=lab.hf/.Recv (has extras) }"},
	} {
		retained, all := routeTranscript(t, transcript, "lab.hf")
		crashes := logcat.ParseCrashes(retained)
		if len(crashes) == 0 || len(crashes) != len(logcat.ParseCrashes(all)) {
			t.Fatalf("%s: the app received %d of %d crashes", transcript, len(crashes), len(logcat.ParseCrashes(all)))
		}
		if actual := crashes[0]; actual.Kind != expected.kind || actual.PID != expected.pid ||
			actual.Causes[len(actual.Causes)-1] != expected.innermost {
			t.Errorf("%s: actual %+v", transcript, actual)
		}
		if !slices.ContainsFunc(retained, func(line logcat.Line) bool {
			process, ok := line.StartedProcess()
			return ok && process.PID == expected.pid
		}) {
			t.Errorf("%s: the start of process %d was missed", transcript, expected.pid)
		}
	}
}

func TestOtherAppsAreExcludedFromLog(t *testing.T) {
	if retained, _ := routeTranscript(t, "broadcast-block", "lab.h"); len(retained) > 0 {
		t.Errorf("lab.h received a line about lab.hf: %v", retained[0])
	}
	retained, _ := routeTranscript(t, "broadcast-block", "lab.hf")
	for _, line := range retained {
		if strings.Contains(line.Message, "/system_server:") {
			t.Errorf("the load of other processes was kept: %v", line)
		}
	}
}

func TestToolServerDexIsUpToDate(t *testing.T) {
	if err := javac.CheckUpToDate("resident.dex"); err != nil {
		t.Error(err)
	}
}
