package adbwire

import (
	"encoding/binary"
	"io"
)

// A ShellID says what a shell v2 frame carries.
type ShellID byte

// The frames of shell v2 (ShellProtocol in adb's shell_protocol.h).
const (
	Stdin ShellID = iota
	Stdout
	Stderr
	Exit // one byte, the exit status
	CloseStdin
)

const shellHeaderSize = 5

func AppendShell(b []byte, id ShellID, data []byte) []byte {
	b = binary.LittleEndian.AppendUint32(append(b, byte(id)), uint32(len(data)))
	return append(b, data...)
}

// ShellWriter sends each write to W as one frame of the given ID.
type ShellWriter struct {
	W  io.Writer
	ID ShellID
}

func (w ShellWriter) Write(data []byte) (int, error) {
	if _, err := w.W.Write(AppendShell(make([]byte, 0, shellHeaderSize+len(data)), w.ID, data)); err != nil {
		return 0, err
	}
	return len(data), nil
}

// ShellReader reads shell v2 frames from R without buffering, so a frame may
// be of any size.
type ShellReader struct {
	R         io.Reader
	header    [shellHeaderSize]byte
	remaining int64
}

// Next reads the next piece of a frame into b, which must not be empty. An
// empty frame gives n == 0. The error is io.EOF only between frames.
func (r *ShellReader) Next(b []byte) (id ShellID, n int, err error) {
	if r.remaining == 0 {
		if _, err := io.ReadFull(r.R, r.header[:]); err != nil {
			return 0, 0, err
		}
		r.remaining = int64(binary.LittleEndian.Uint32(r.header[1:]))
	}
	if r.remaining > 0 {
		n, err = io.ReadAtLeast(r.R, b[:min(int64(len(b)), r.remaining)], 1)
		r.remaining -= int64(n)
	}
	return ShellID(r.header[0]), n, convertUnexpectedEOF(err)
}
