package engine

import (
	"bytes"
	"io"
	"regexp"
	"strconv"
)

// maxRecord is the size of the shim's largest record, PIPE_BUF.
const maxRecord = 4096

// logDecoder reads the shim's records: the priority's letter, the tag, NUL, the message, NUL.
type logDecoder struct {
	emit    func(priority byte, tag, message string)
	pending []byte
}

func (d *logDecoder) Write(data []byte) (int, error) {
	rest := append(d.pending, data...) //nolint:gocritic // The unparsed remainder is assigned to d.pending below.
	for {
		head, after, _ := bytes.Cut(rest, []byte{0})
		message, after, complete := bytes.Cut(after, []byte{0})
		if !complete {
			break
		}
		if len(head) > 0 && bytes.IndexByte([]byte("VDIWEF"), head[0]) >= 0 {
			d.emit(head[0], string(head[1:]), string(bytes.TrimRight(message, "\n")))
		}
		rest = after
	}
	if len(rest) > maxRecord {
		rest = nil
	}
	d.pending = append(d.pending[:0], rest...)
	return len(data), nil
}

// maxLineLength bounds a line of standard error. A longer line is split.
const maxLineLength = 64 << 10

const timeAndThread = `\d\d-\d\d \d\d:\d\d:\d\d(?:\.\d+)? +\d+ +\d+`

// stderrLogLine matches a line of libbase's StderrLogger, in its older format or in logcat's. The groups are the
// tag and priority of the former, the priority and tag of the latter, and the message after its source position.
var stderrLogLine = regexp.MustCompile(`^(?:(\S*) ([VDIWEF]) ` + timeAndThread + `|` + timeAndThread +
	` ([VDIWEF]) (\S*?) *:) (?:[\w/]+\.\w+:\d+\]? )?(.*)\n?$`)

// fatalSignalLine matches the report of the signal handler that a Linux build of ART has in place of debuggerd.
var fatalSignalLine = regexp.MustCompile(`^Fatal signal (\d\d?) \(SIG`)

// stderrDecoder separates the log from the rest of standard error. emit and other may be nil.
type stderrDecoder struct {
	emit    func(priority byte, tag, message string)
	other   io.Writer
	pending []byte
	// fatalSignal is the first signal that the program reported as fatal, or 0.
	fatalSignal int
}

func (d *stderrDecoder) Write(data []byte) (int, error) {
	for piece := range bytes.Lines(data) {
		d.pending = append(d.pending, piece...)
		if piece[len(piece)-1] == '\n' || len(d.pending) > maxLineLength {
			d.flush()
		}
	}
	return len(data), nil
}

func (d *stderrDecoder) flush() {
	if match := fatalSignalLine.FindSubmatch(d.pending); match != nil && d.fatalSignal == 0 {
		d.fatalSignal, _ = strconv.Atoi(string(match[1])) // the pattern matches only digits
	}
	switch match := stderrLogLine.FindStringSubmatch(string(d.pending)); {
	case match != nil && d.emit != nil:
		d.emit((match[2] + match[3])[0], match[1]+match[4], match[5])
	case match == nil && d.other != nil && len(d.pending) > 0:
		_, _ = d.other.Write(d.pending) // a failed writer must not stop the log
	}
	d.pending = d.pending[:0]
}
