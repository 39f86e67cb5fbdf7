package logcat

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func parseLines(text string) []Line {
	var lines []Line
	for text := range strings.Lines(text) {
		if line, ok := Parse(text); ok {
			lines = append(lines, line)
		}
	}
	return lines
}

func TestProcessLinesOfEachLevel(t *testing.T) {
	for message, started := range map[string]bool{
		"Start proc a.b:patch for service a.b/.S: pid=42 uid=10013 gids={50013}":               true,
		"Start proc a.b:patch for service a.b/.S: pid=42 uid=10057 gids={50057, 9997} abi=x86": true,
		"Start proc 42:a.b:patch/u0a57 for service a.b/.S":                                     true,
		"Start proc 42:a.b:patch/u0a150 for service {a.b/a.b.S}":                               true,
		"Process a.b:patch (pid 42) has died.":                                                 false,
		"Process a.b:patch (pid 42) has died: cch+5 CEM ":                                      false,
		"Killing 42:a.b:patch/u0a23 (adj 9): stop a.b":                                         false,
	} {
		line := Line{Tag: "ActivityManager", Message: message}
		start, isStart := line.StartedProcess()
		end, isEnd := line.EndedProcess()
		expected := Process{"a.b:patch", 42}
		if isStart != started || isEnd == started || start != expected && end != expected {
			t.Errorf("%q: started %v, ended %v", message, start, end)
		}
	}
}

func TestParseTagWithColon(t *testing.T) {
	for _, tag := range []string{"", "a:", "a: b", "1234567:", "12345678:", "éééé:"} {
		expected := Line{"01-02 10:00:00.000", 1, 2, 'I', tag, "c: d"}
		if actual, _ := Parse(expected.String()); actual != expected {
			t.Errorf("%q came back as %#v", tag, actual)
		}
	}
}

func TestParseCrashesSkipsInterleavedLines(t *testing.T) {
	actual := ParseCrashes(parseLines(`--------- beginning of crash
01-02 10:00:00.000    10    11 E AndroidRuntime: FATAL EXCEPTION: main
01-02 10:00:00.000    20    20 E AndroidRuntime: Caused by: someone else's
01-02 10:00:00.000    10    11 E AndroidRuntime: Process: a.b, PID: 10
01-02 10:00:00.000    10    11 E AndroidRuntime: java.lang.RuntimeException: outer
01-02 10:00:00.000    10    11 E AndroidRuntime: 	at a.B.c(B.java:1)
01-02 10:00:00.000    10    11 E AndroidRuntime: Caused by: java.lang.Error: inner
01-02 10:00:01.000    30    31 F libc    : Fatal signal 6 (SIGABRT), code -6 (SI_TKILL) in tid 31 (probe), pid 30 (a.b)
01-02 10:00:01.100    40    40 F DEBUG   : *** *** *** *** *** *** *** *** *** *** *** *** *** *** *** ***
01-02 10:00:01.100    40    40 F DEBUG   : pid: 30, tid: 31, name: probe  >>> a.b <<<
01-02 10:00:01.100    40    40 F DEBUG   : signal 6 (SIGABRT), code -6 (SI_TKILL), fault addr --------
01-02 10:00:01.100    40    40 F DEBUG   : Abort message: 'Check failed: x'
`))
	expected := []Crash{
		{Java, 10, 0, []string{"java.lang.RuntimeException: outer", "java.lang.Error: inner"}},
		{Native, 30, 6, []string{"SIGABRT", "Check failed: x"}},
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Error(diff)
	}
}

// From API 26 the system logs an uncaught exception before the app's own handler gets it.
func TestCrashReportEndsAtNextReport(t *testing.T) {
	actual := ParseCrashes(parseLines(`01-02 10:00:00.000    10    11 E AndroidRuntime: FATAL EXCEPTION: probe
01-02 10:00:00.000    10    11 E AndroidRuntime: Process: a.b, PID: 10
01-02 10:00:00.000    10    11 E AndroidRuntime: java.lang.Error: once
01-02 10:00:00.000    10    11 E AndroidRuntime: FATAL EXCEPTION: probe
01-02 10:00:00.000    10    11 E AndroidRuntime: Caused by: twice
01-02 10:00:01.100    40    40 F DEBUG   : pid: 30, tid: 31, name: probe  >>> a.b <<<
01-02 10:00:01.100    40    40 F DEBUG   : signal 11 (SIGSEGV), code 1 (SEGV_MAPERR), fault addr 0x0
01-02 10:00:01.100    40    40 F DEBUG   : pid: 32, tid: 33, name: probe  >>> a.b:patch <<<
01-02 10:00:01.100    40    40 F DEBUG   : signal 6 (SIGABRT), code -1 (SI_QUEUE), fault addr --------
`))
	if len(actual) != 4 || len(actual[0].Causes) != 1 || len(actual[2].Causes) != 1 {
		t.Errorf("got %+v", actual)
	}
}

func FuzzLog(f *testing.F) {
	f.Add(`01-02 10:00:01.000    30    31 F libc    : Fatal signal 11 (SIGSEGV) at 0x00000000 (code=1), thread 31 (a.b)
01-02 10:00:01.100    40    40 I DEBUG   : *** *** ***
01-02 10:00:01.100    40    40 I DEBUG   : pid: 30, tid: 31, name: probe  >>> a.b <<<
01-02 10:00:01.100    40    40 I DEBUG   : signal 6 (SIGABRT), code -6 (SI_TKILL)
01-02 10:00:01.100    40    40 I DEBUG   : Abort message: 'x'`)
	f.Add(`01-02 10:00:00.000   500   510 I ActivityManager: Start proc 42:a.b:patch/u0a150 for service {a.b/a.b.S}
01-02 10:00:00.000   500   510 I ActivityManager: Start proc a.b for service a.b/.S: pid=42 uid=10013 gids={}
01-02 10:00:00.000   500   510 I ActivityManager: Killing 42:a.b/u0a23 (adj 9): stop a.b
01-02 10:00:00.000   500   510 I ActivityManager: Process a.b (pid 42) has died: svc SVC `)
	f.Add("01-02 10:00:00.000    10    11 E AndroidRuntime: FATAL EXCEPTION: main\r\n01-02 10:00:00.000 1 1 I DEBUG   :\n")
	f.Add("01-02 09:59:22.095  1259  1276 E ActivityManager: ANR in a.b\n" +
		"01-02 09:59:22.095  1259  1276 E ActivityManager: PID: 4")
	f.Fuzz(func(t *testing.T, text string) {
		lines := parseLines(text)
		for _, line := range lines {
			line.StartedProcess()
			line.EndedProcess()
			// Evidence is stored as text, so a line has to survive the trip.
			if again, ok := Parse(line.String()); line.Priority < 0x80 && (!ok || again != line) {
				t.Errorf("%+v came back as %+v", line, again)
			}
		}
		for _, crash := range ParseCrashes(lines) {
			_ = lines[crash.Line]
		}
	})
}
