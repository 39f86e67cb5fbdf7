package logcat

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// CrashKind is the way in which the system reports a failed process.
type CrashKind string

// The kinds of crash.
const (
	Java   CrashKind = "java"
	Native CrashKind = "native"
	ANR    CrashKind = "anr"
)

// Crash is an uncaught exception, a fatal signal or an app that did not respond.
type Crash struct {
	Kind CrashKind
	PID  int
	// Line is the index of the report's first line.
	Line int
	// Causes runs from the outermost to the innermost: each exception with its message, or the
	// signal and then the abort message, or the reason for an ANR.
	Causes []string
}

// UncaughtTag is the tag under which the built-in ART reports a thread's uncaught exception.
const UncaughtTag = "patchproof.uncaught"

// hiddenException is the cause of a crash that only Dalvik reported, without naming the exception.
const hiddenException = "an uncaught exception, which the thread's own handler did not report"

var (
	// threadExit precedes the call of a thread's handler, which may log nothing. Only the model names the exception.
	threadExit  = regexp.MustCompile(`^(?:threadid=\d+: )?thread exiting with uncaught exception(?:: (.*))?`)
	fatalSignal = regexp.MustCompile(`^Fatal signal (\d+)(?: \((\w+)\))?`)
	dumpHeader  = regexp.MustCompile(`^pid: (\d+), tid: \d+, name: .*>>> .* <<<`)
	dumpSignal  = regexp.MustCompile(`^signal (\d+) \((\w+)\)`)
)

// ParseCrashes finds the crashes in lines, in order.
func ParseCrashes(lines []Line) []Crash {
	var crashes []Crash
	// A fatal signal is reported twice, by libc and by debuggerd, and either may be missing.
	indexByPID := map[int]int{} // into crashes
	addNative := func(pid, line int, causes []string) {
		if i, exists := indexByPID[pid]; !exists {
			indexByPID[pid] = len(crashes)
			crashes = append(crashes, Crash{Native, pid, line, causes})
		} else if len(causes) >= len(crashes[i].Causes) {
			crashes[i].Causes = causes
		}
	}
	for i, line := range lines {
		switch line.Tag {
		case "AndroidRuntime":
			if strings.HasPrefix(line.Message, "FATAL EXCEPTION") {
				crashes = append(crashes, Crash{Java, line.PID, i, parseExceptions(collectReport(lines[i:], "FATAL EXCEPTION"))})
			}
		case "dalvikvm", UncaughtTag:
			isReported := func(other Line) bool {
				return other.PID == line.PID && strings.HasPrefix(other.Message, "FATAL EXCEPTION")
			}
			if match := threadExit.FindStringSubmatch(line.Message); match != nil && !slices.ContainsFunc(lines, isReported) {
				crashes = append(crashes, Crash{Java, line.PID, i, []string{cmp.Or(match[1], hiddenException)}})
			}
		case "libc":
			if match := fatalSignal.FindStringSubmatch(line.Message); match != nil {
				addNative(line.PID, i, []string{formatSignal(match)})
			}
		case "DEBUG":
			if match := dumpHeader.FindStringSubmatch(line.Message); match != nil {
				pid, _ := strconv.Atoi(match[1])
				addNative(pid, i, parseTombstone(collectReport(lines[i:], "*** ***")))
			}
		case "ActivityManager":
			if strings.HasPrefix(line.Message, "ANR in ") {
				crashes = append(crashes, parseANR(i, collectReport(lines[i:], "ANR in ")))
			}
		}
	}
	return crashes
}

// maxReportLines bounds the lines searched for the rest of a report, which other threads interleave.
const maxReportLines = 1000

// collectReport returns the messages that continue the report begun by lines[0].
func collectReport(lines []Line, nextReport string) []string {
	var messages []string
	for _, line := range lines[1:min(len(lines), maxReportLines)] {
		if line.PID != lines[0].PID || line.TID != lines[0].TID || line.Tag != lines[0].Tag {
			continue
		}
		if strings.HasPrefix(line.Message, nextReport) || dumpHeader.MatchString(line.Message) {
			break
		}
		messages = append(messages, line.Message)
	}
	return messages
}

func parseExceptions(messages []string) []string {
	var causes []string
	for _, message := range messages {
		if cause, found := strings.CutPrefix(message, "Caused by: "); found {
			causes = append(causes, cause)
		} else if len(causes) == 0 && !strings.HasPrefix(message, "Process: ") && !strings.HasPrefix(message, "PID: ") {
			causes = append(causes, message)
		}
	}
	return causes
}

func formatSignal(match []string) string { return cmp.Or(match[2], "signal "+match[1]) }

func parseTombstone(messages []string) []string {
	var causes []string
	for _, message := range messages {
		if match := dumpSignal.FindStringSubmatch(message); match != nil {
			causes = append(causes, formatSignal(match))
		} else if text, found := strings.CutPrefix(message, "Abort message: "); found {
			causes = append(causes, strings.Trim(text, "'"))
		}
	}
	return causes
}

func parseANR(line int, messages []string) Crash {
	crash := Crash{Kind: ANR, Line: line}
	for _, message := range messages {
		if pid, found := strings.CutPrefix(message, "PID: "); found {
			crash.PID, _ = strconv.Atoi(pid)
		} else if reason, found := strings.CutPrefix(message, "Reason: "); found {
			crash.Causes = []string{reason}
			break
		}
	}
	return crash
}
