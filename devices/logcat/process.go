package logcat

import (
	"regexp"
	"strconv"
	"strings"
)

// Process is one process of an app.
type Process struct {
	Name string // the package, or "package:suffix"
	PID  int
}

// ActivityManagerService's messages. "Start proc" changed in API 22; from 29 ProcessList logs it.
var (
	startedUntil21 = regexp.MustCompile(`^Start proc (?P<name>[^ :]+(?::[^ :/]+)?) for .*: pid=(?P<pid>\d+) `)
	startedFrom22  = regexp.MustCompile(`^Start proc (?P<pid>\d+):(?P<name>[^ /]+)/`)
	died           = regexp.MustCompile(`^Process (?P<name>\S+) \(pid (?P<pid>\d+)\) has died`)
	killed         = regexp.MustCompile(`^Killing (?P<pid>\d+):(?P<name>[^ /]+)/`)
)

// StartedProcess returns the process whose start l reports.
func (l Line) StartedProcess() (Process, bool) { return l.parseProcess(startedUntil21, startedFrom22) }

// EndedProcess returns the process that l reports as dead or killed.
func (l Line) EndedProcess() (Process, bool) { return l.parseProcess(died, killed) }

var (
	// processFailure is the activity manager's message for a process that the device could not run.
	processFailure = regexp.MustCompile(`^Failure (starting|running) process `)
	// lowMemoryKill is lmkd's message, in its older and its newer form.
	lowMemoryKill = regexp.MustCompile(`^Kill(ing)? '`)
)

// IsDeviceFault reports whether l shows a full disk, a low-memory kill or a process that could not be run.
func (l Line) IsDeviceFault() bool {
	return l.Tag == "ActivityManager" && processFailure.MatchString(l.Message) ||
		l.Tag == "lowmemorykiller" && lowMemoryKill.MatchString(l.Message) ||
		strings.Contains(l.Message, "No space left on device")
}

// IsPackageRemoval reports whether l shows the activity manager stopping packageName for a PACKAGE_REMOVED broadcast.
func (l Line) IsPackageRemoval(packageName string) bool {
	return l.Tag == "ActivityManager" && strings.HasPrefix(l.Message, "Force stopping "+packageName+" ") &&
		strings.HasSuffix(l.Message, ": pkg removed")
}

// IsVoluntaryExit reports whether l shows that an app ended the process pid, by Runtime.exit, Runtime.halt or
// Process.killProcess.
func (l Line) IsVoluntaryExit(pid int) bool {
	return l.Tag == "AndroidRuntime" && l.PID == pid && strings.HasPrefix(l.Message, "VM exiting with result code") ||
		l.Tag == "Process" && strings.HasPrefix(l.Message, "Sending signal. PID: "+strconv.Itoa(pid)+" ")
}

func (l Line) parseProcess(patterns ...*regexp.Regexp) (Process, bool) {
	if l.Tag != "ActivityManager" {
		return Process{}, false
	}
	for _, pattern := range patterns {
		if match := pattern.FindStringSubmatch(l.Message); match != nil {
			pid, err := strconv.Atoi(match[pattern.SubexpIndex("pid")])
			return Process{Name: match[pattern.SubexpIndex("name")], PID: pid}, err == nil
		}
	}
	return Process{}, false
}
