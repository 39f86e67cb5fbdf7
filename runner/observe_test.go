package runner

import (
	"testing"

	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/android/probelog"
)

func TestDeadlockAfterDoneEventIsIgnored(t *testing.T) {
	begin := func(pid int) logcat.Line { return logcat.Line{PID: pid, Tag: "patchproof", Message: "a.b 1 begin "} }
	done := logcat.Line{PID: 1, Tag: "patchproof", Message: "a.b 1 done 7"}
	stuck := logcat.Line{PID: 2, Tag: probelog.HangTag, Message: "stuck"}
	if log := parseStartLog([]logcat.Line{begin(1), begin(2), stuck}, "a.b", 1, 7); log.hang != "stuck" {
		t.Errorf("before the end: %+v", log)
	}
	log := parseStartLog([]logcat.Line{begin(1), begin(2), done, stuck}, "a.b", 1, 7)
	if log.hang != "" || !log.isDone {
		t.Errorf("after the end: %+v", log)
	}
}
