package trialstep

import (
	"testing"

	"github.com/patchproof/patchproof/devices/logcat"
)

func TestOnlyDeathWithoutCauseIsExternalKill(t *testing.T) {
	newLine := func(pid int, tag, message string) logcat.Line {
		return logcat.Line{PID: pid, Tag: tag, Message: message}
	}
	start := newLine(500, "ActivityManager", "Start proc 12:a.b:patch/u0a1 for service a.b/.S")
	death := newLine(500, "ActivityManager", "Process a.b:patch (pid 12) has died")
	const exit = "VM exiting with result code 0, cleanup skipped."
	for line, isExternal := range map[logcat.Line]bool{
		newLine(12, "AndroidRuntime", exit):                                        false,
		newLine(11, "AndroidRuntime", exit):                                        true,
		newLine(11, "Process", "Sending signal. PID: 12 SIG: 9"):                   false,
		newLine(11, "Process", "Sending signal. PID: 123 SIG: 9"):                  true,
		newLine(12, "libc", "Fatal signal 11 (SIGSEGV)"):                           false,
		newLine(500, "ActivityManager", "Killing 12:a.b:patch/u0a1 (adj 0): stop"): false,
	} {
		if err := CheckExternalKill([]logcat.Line{start, death, line}); (err != nil) != isExternal {
			t.Errorf("%v: got %v", line, err)
		}
	}
	if err := CheckExternalKill([]logcat.Line{death}); err != nil {
		t.Errorf("a process of an earlier start: got %v", err)
	}
}
