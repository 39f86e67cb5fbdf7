// Package probelog has the log tags of the probe and of the guest, and parses the probe's events.
// The tags and event names occur in stored logs, so their values never change.
package probelog

import (
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/logcat"
)

// The log tags. Only Tag occurs on a real Android.
const (
	Tag            = "patchproof"       // the probe's events, and the host's log markers
	MissingAPITag  = Tag + ".lacks"     // the name of an API that the guest does not implement
	HangTag        = Tag + ".hang"      // a deadlock that the model detected
	ExplanationTag = Tag + ".why"       // the reason why the model ran stale or wrong code
	UndefinedTag   = Tag + ".undefined" // undefined behavior, with its cause
	KilledTag      = Tag + ".killed"    // a child process that an external SIGKILL terminated
)

// The names of the probe's events.
const (
	Begin    = "begin"    // the process has started
	AppImage = "image"    // the classes that were loaded from the app image
	Fault    = "fault"    // whether the injected fault was in effect
	Attached = "attached" // the duration of the scheme's attach, in microseconds
	Observed = "saw"      // a probe method and its return value
	Checked  = "checked"  // ChecksPassed, or the failed checks with CheckSeparator between them
	Overrun  = "overrun"  // how a timed operation exceeded its budget
	Storage  = "storage"  // the size of the app's data in bytes
	Status   = "said"     // the scheme's reported status
	Hang     = "hang"     // the watchdog's description of a blocked main thread
	Done     = "done"     // the start's nonce, after its last result
)

// The text of a Checked event.
const (
	ChecksPassed   = "ok"
	CheckSeparator = " | "
)

// Event is one line from the probe's Report class: "PACKAGE START NAME TEXT".
type Event struct {
	Package string
	// Start is the number of the app start, from 1.
	Start      int
	Name, Text string
}

// ParseEvent returns the event in line, and false if line is not one.
func ParseEvent(line logcat.Line) (Event, bool) {
	if line.Tag != Tag {
		return Event{}, false
	}
	packageName, rest, _ := strings.Cut(line.Message, " ")
	number, rest, hasName := strings.Cut(rest, " ")
	start, err := strconv.Atoi(number)
	if err != nil || !hasName {
		return Event{}, false
	}
	name, text, _ := strings.Cut(rest, " ")
	return Event{Package: packageName, Start: start, Name: name, Text: text}, true
}
