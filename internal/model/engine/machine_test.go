package engine

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/oat"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func newTestMachine(t *testing.T, api int) *Machine {
	t.Helper()
	m, err := New(api)
	testutil.Check(t, err)
	installPrograms(t, m)
	return m
}

func (p *program) readOutput() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.out.String() + p.log.String()
}

// waitForOutput waits until a process that is still running has said something.
func (p *program) waitForOutput(expected string) {
	p.t.Helper()
	deadline := time.Now().Add(time.Minute)
	for ; !strings.Contains(p.readOutput(), expected); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("no %q in %q", expected, p.readOutput())
		}
	}
}

func TestHangIsDetected(t *testing.T) {
	for _, fault := range []string{"deadlock", "poll"} {
		p := startProgram(t, newTestMachine(t, 19), "one", "Faults", fault, "/never")
		p.waitForOutput(probelog.HangTag)
		p.waitForOutput("under Faults.main")
		p.Kill()
		if p.waitForExit() != 137 {
			t.Errorf("%s: %s", fault, p.readOutput())
		}
	}
}

func TestWaitingForInputIsNotAHang(t *testing.T) {
	m := newTestMachine(t, 19)
	idle := startProgram(t, m, "one", "Faults", "create-on-input", "/data/data/one/file")
	poller := startProgram(t, m, "one", "Faults", "poll", "/data/data/one/file")
	poller.waitForOutput(probelog.HangTag)
	_, err := idle.Write([]byte("x"))
	testutil.Check(t, err)
	if idle.waitForExit() != 0 || poller.waitForExit() != 0 || strings.Contains(idle.readOutput(), probelog.HangTag) {
		t.Errorf("idle: %s\npoller: %s", idle.readOutput(), poller.readOutput())
	}
}

func TestSleepUsesVirtualTime(t *testing.T) {
	m := newTestMachine(t, 23)
	p := startProgram(t, m, "one", "Faults", "create-later", "/data/data/one/file")
	if p.waitForExit() != 0 || strings.Contains(p.readOutput(), probelog.HangTag) {
		t.Error(p.readOutput())
	}
}

func TestFileLockIsReleasedOnExit(t *testing.T) {
	m := newTestMachine(t, 21)
	first := startProgram(t, m, "one", "Faults", "lock", "/data/data/one/lock")
	first.waitForOutput("locked")
	second := startProgram(t, m, "one", "Faults", "lock", "/data/data/one/lock")
	second.waitForOutput("Files.lock")
	first.Kill()
	second.waitForOutput("locked")
}

func TestAppFilePermissions(t *testing.T) {
	m := newTestMachine(t, 25)
	testutil.Check(t, m.files.WriteFile("/data/data/two/secret", nil, 0o600))
	testutil.Check(t, m.files.MkdirAll("/data/data/one/frozen", 0o500))
	for _, test := range []struct {
		action, file string
		allowed      bool
	}{
		{"write", "/data/data/one/file", true},
		{"read", programsJar, true},
		{"write", programsJar, false},
		{"write", "/data/dalvik-cache/file", false},
		{"write", "/data/data/one/frozen/file", false},
		{"write", "/data/data/one/../two/file", false},
		{"read", "/data/data/two/secret", false},
	} {
		p := startProgram(t, m, "one", "Faults", test.action, test.file)
		status := p.waitForExit()
		if (status == 0) != test.allowed || strings.Contains(p.readOutput(), "EACCES") == test.allowed {
			t.Errorf("%s %s: status %d: %s", test.action, test.file, status, p.readOutput())
		}
	}
}

func TestMissingAPIIsLoggedAndCannotBeCaught(t *testing.T) {
	for _, api := range apilevel.Recorded() {
		m := newTestMachine(t, api)
		for expected, args := range map[string][]string{
			probelog.MissingAPITag + ": sun.misc.Unsafe":   {"class", "sun.misc.Unsafe"},
			probelog.MissingAPITag + ": libcore.io.Memory": {"class", "libcore.io.Memory"},
			probelog.MissingAPITag + ": java.util.Scanner": {"call"},
			"caught": {"class", "java.util.OnNoDevice"},
		} {
			p := startProgram(t, m, "one", append([]string{"Faults"}, args...)...)
			p.waitForExit()
			if !strings.Contains(p.readOutput(), expected) || (expected == "caught") != (p.out.Len() > 0) {
				t.Errorf("API %d, %v: %s", api, args, p.readOutput())
			}
		}
	}
}

func TestHiddenMemberIsNotAMissingAPI(t *testing.T) {
	m := newTestMachine(t, 28)
	for option, expected := range map[string]string{
		"-Xhidden-api-checks": "NoSuchMethodException", "-Xmx256m": probelog.MissingAPITag,
	} {
		p := startProgram(t, m, "one", option, "Faults", "method", "dalvik.system.VMRuntime", "setHiddenApiExemptions")
		p.waitForExit()
		if !strings.Contains(p.readOutput(), expected) {
			t.Errorf("%s: %s", option, p.readOutput())
		}
	}
}

func TestJarFileVerifiesEntriesIndependently(t *testing.T) {
	signed, err := apk.PackJar([]apk.Entry{{Name: "good", Data: []byte("1")}, {Name: "changed", Data: []byte("2")}},
		apk.LoadTestKey())
	testutil.Check(t, err)
	archive, err := apk.Open(signed)
	testutil.Check(t, err)
	entries, err := archive.ReadEntries()
	testutil.Check(t, err)
	for i := range entries {
		if entries[i].Name == "changed" {
			entries[i].Data = []byte("3")
		}
	}
	altered, err := apk.PackJar(append(entries, apk.Entry{Name: "added", Data: []byte("4")}), nil)
	testutil.Check(t, err)
	m := newTestMachine(t, 19)
	testutil.Check(t, m.files.WriteFile("/patch.jar", altered, 0o644))
	for entry, expected := range map[string]string{
		"good": "RSA", "added": "unsigned", "changed": "java.lang.SecurityException",
	} {
		p := startProgram(t, m, "one", "Faults", "entry", entry, "/patch.jar")
		p.waitForExit()
		if !strings.Contains("\n"+p.readOutput(), "\n"+expected) { // a crash is logged first
			t.Errorf("%s: %s", entry, p.readOutput())
		}
	}
}

func TestDex2oatAcceptsProfmanProfile(t *testing.T) {
	m := newTestMachine(t, 28)
	testutil.Check(t, m.files.WriteFile("/list", []byte("LProgram;\n"), 0o644))
	for _, cmd := range []*engine.Command{
		{Args: strings.Fields("profman --create-profile-from=/list --apk=" + programsJar +
			" --dex-location=base.apk --reference-profile-file=/prof")},
		{
			Args: strings.Fields("dex2oat --zip-fd=3 --oat-fd=4 --profile-file-fd=5 --zip-location=base.apk " +
				"--runtime-arg -Xmx512m --compiler-filter=speed-profile"),
			Files: []engine.Descriptor{{Path: programsJar}, {Path: "/base.odex", Write: true}, {Path: "/prof"}},
		},
	} {
		p, err := m.Start(t.Context(), cmd)
		testutil.Check(t, err)
		if status, err := p.Wait(); status != 0 || err != nil {
			t.Fatalf("%s: %d, %v", cmd.Args[0], status, err)
		}
	}
	data, err := m.files.ReadFile("/base.odex")
	testutil.Check(t, err)
	var header oat.Header
	const start = `{"Filter"`
	_, rest, _ := strings.Cut(string(data), start)
	testutil.Check(t, json.NewDecoder(strings.NewReader(start+rest)).Decode(&header))
	if header.Filter != "speed-profile" || header.Profile == nil || len(header.Profile.Classes) != 1 {
		t.Errorf("actual %+v", header)
	}
}

func TestProgramsDependOnAPILevel(t *testing.T) {
	for api, name := range map[int]string{19: "dex2oat", 21: "dexopt", 23: "profman"} {
		if _, err := newTestMachine(t, api).Start(t.Context(), &engine.Command{Args: []string{name}}); err == nil {
			t.Errorf("API %d ran %s", api, name)
		}
	}
}
