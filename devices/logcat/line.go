// Package logcat reads the Android log of API 19 to 35: its lines, and the starts, exits and
// crashes of an app's processes.
package logcat

import (
	"fmt"
	"strconv"
	"strings"
)

// Line is one line of `logcat -v threadtime`, the one format that every level has.
type Line struct {
	Time     string // "01-02 15:04:05.000", by the device's clock
	PID, TID int
	Priority byte // V, D, I, W, E or F
	Tag      string
	Message  string
}

const (
	timeWidth = len("01-02 15:04:05.000")
	tagWidth  = 8 // in bytes
)

// Parse reads one line. It reports false for a divider or any other text.
func Parse(text string) (Line, bool) {
	text = strings.TrimRight(text, "\r\n")
	if len(text) <= timeWidth || text[2] != '-' || text[timeWidth] != ' ' {
		return Line{}, false
	}
	line := Line{Time: text[:timeWidth]}
	rest := text[timeWidth:]
	for _, id := range []*int{&line.PID, &line.TID} {
		var field string
		var err error
		field, rest, _ = strings.Cut(strings.TrimLeft(rest, " "), " ")
		if *id, err = strconv.Atoi(field); err != nil {
			return Line{}, false
		}
	}
	if len(rest) < 2 || rest[1] != ' ' {
		return Line{}, false
	}
	line.Priority = rest[0]
	// A short tag may itself end in a colon, which its padding makes look like the separator.
	rest = rest[2:]
	start := 0
	if len(rest) > tagWidth && rest[tagWidth] == ':' {
		start = tagWidth
	}
	tag, message, found := strings.Cut(rest[start:], ": ")
	if !found {
		if tag, found = strings.CutSuffix(tag, ":"); !found {
			return Line{}, false
		}
	}
	tag = rest[:start+len(tag)]
	line.Tag, line.Message = strings.TrimRight(tag, " "), message
	return line, true
}

// String returns the line as logcat prints it.
func (l Line) String() string {
	padding := strings.Repeat(" ", max(0, tagWidth-len(l.Tag)))
	return fmt.Sprintf("%s %5d %5d %c %s%s: %s", l.Time, l.PID, l.TID, l.Priority, l.Tag, padding, l.Message)
}
