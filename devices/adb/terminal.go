package adb

import (
	"bytes"
	"io"
	"strconv"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

// terminalDecoder decodes the output of a daemon without shell v2. It converts the terminal's CRLF to LF, and ends a
// command at the line with the marker and the exit status. It buffers only possible prefixes of either.
type terminalDecoder struct {
	r       io.Reader
	marker  []byte
	pending []byte // read, and not yet classified
	ready   []byte
	exited  bool
	status  byte
	err     error
}

func newTerminalDecoder(r io.Reader, marker string) *terminalDecoder {
	return &terminalDecoder{r: r, marker: []byte(marker)}
}

func (t *terminalDecoder) Next(b []byte) (adbwire.ShellID, int, error) {
	for len(t.ready) == 0 {
		switch end := t.findOutputEnd(); {
		case end > 0:
			t.ready = bytes.ReplaceAll(t.pending[:end], []byte("\r\n"), []byte("\n"))
			t.pending = append(t.pending[:0], t.pending[end:]...)
		case t.exited:
			_, t.pending, _ = bytes.Cut(t.pending, []byte("\n"))
			b[0], t.exited = t.status, false
			return adbwire.Exit, 1, nil
		case t.err != nil:
			return 0, 0, t.err
		default:
			var n int
			n, t.err = t.r.Read(b)
			t.pending = append(t.pending, b[:n]...)
		}
	}
	n := copy(b, t.ready)
	t.ready = t.ready[n:]
	return adbwire.Stdout, n, nil
}

// findOutputEnd returns the length of the prefix of t.pending that is certainly the command's output.
func (t *terminalDecoder) findOutputEnd() int {
	for at := 0; ; at++ {
		i := bytes.IndexByte(t.pending[at:], t.marker[0])
		if i < 0 {
			break
		}
		at += i
		if t.matchStatusLine(t.pending[at:]) {
			return at
		}
	}
	if t.err == nil && bytes.HasSuffix(t.pending, []byte("\r")) {
		return len(t.pending) - 1
	}
	return len(t.pending)
}

// matchStatusLine reports whether b starts with the status line, or may once more
// has arrived. The marker alone is not enough: ps can print the command.
func (t *terminalDecoder) matchStatusLine(b []byte) bool {
	more := t.err == nil
	rest, ok := bytes.CutPrefix(b, t.marker)
	if !ok {
		return more && bytes.HasPrefix(t.marker, b)
	}
	const longest = len("255\r\n")
	digits, _, complete := bytes.Cut(rest[:min(len(rest), longest)], []byte("\n"))
	if !complete {
		return more && len(rest) < longest
	}
	status, err := strconv.ParseUint(string(bytes.TrimSuffix(digits, []byte("\r"))), 10, 8)
	t.exited, t.status = err == nil, byte(status)
	return t.exited
}
