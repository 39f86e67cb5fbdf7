package classlib

import (
	"slices"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// idleMethods are the classes and methods of the boot class path in which a thread waits for work.
var idleMethods = [][2]string{
	{"Landroid/os/MessageQueue;", "next"},
	{"Ljava/util/concurrent/ThreadPoolExecutor;", "nextTask"},
	{"Ljava/util/Timer;", "nextTask"},
	{"Ljava/util/concurrent/MonitorQueue;", "take"},
	{"Lpatchproof/builtin/Files;", "read"},
	{"Lpatchproof/builtin/Files;", "readByte"},
}

// DescribeBlockedThread describes a thread of the paused process p that is blocked during a task.
// It returns "" if every thread is a daemon or is in one of idleMethods.
func DescribeBlockedThread(p *vm.Process) string {
	for _, t := range p.ListThreads() {
		frames := t.GetStackTrace()
		if t.Daemon || len(frames) == 0 || slices.ContainsFunc(frames, func(f vm.Frame) bool {
			return slices.Contains(idleMethods, [2]string{f.Method.Class.Name, f.Method.Name})
		}) {
			continue
		}
		description := "the thread " + t.Object.GetField("name").Ref.GetText() + " is in " + formatFrame(frames[0])
		if i := slices.IndexFunc(frames, func(f vm.Frame) bool { return f.Method.Class.Loader != p.Boot }); i > 0 {
			description += ", under " + formatFrame(frames[i])
		}
		return description
	}
	return ""
}

func formatFrame(f vm.Frame) string { return vm.ToJavaName(f.Method.Class.Name) + "." + f.Method.Name }
