package adb

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

// pushBuffer is how much is gathered for one write.
const pushBuffer = adbwire.Payload24

// FileInfo describes a file on the device. A symbolic link is not followed.
type FileInfo struct {
	Mode    fs.FileMode
	Size    int64 // modulo 4 GiB
	ModTime time.Time
}

// Push writes data to path and creates its parent directories. Daemons treat mode as a hint (API 19 always
// uses 0644), so run chmod where it matters.
func (c *Client) Push(ctx context.Context, path string, data []byte, mode fs.FileMode) error {
	return wrapPathError("push", path, c.withSyncStream(ctx, path, func(stream io.ReadWriter) error {
		// A daemon that fails closes the stream, and its response is more specific than the write error.
		_ = sendFile(stream, path, data, mode)
		_, _, err := readSyncResponse(stream, adbwire.SyncOkay)
		return err
	}))
}

func sendFile(w io.Writer, path string, data []byte, mode fs.FileMode) error {
	b := make([]byte, 0, min(len(path)+len(data)+64, pushBuffer+2*adbwire.MaxSyncData))
	b = adbwire.AppendSyncBody(b, adbwire.SyncSend, fmt.Appendf(nil, "%s,%d", path, adbwire.ToUnixMode(mode.Perm())))
	for chunk := range slices.Chunk(data, adbwire.MaxSyncData) {
		b = adbwire.AppendSyncBody(b, adbwire.SyncData, chunk)
		if len(b) >= pushBuffer {
			if _, err := w.Write(b[:pushBuffer]); err != nil {
				return err
			}
			b = append(b[:0], b[pushBuffer:]...)
		}
	}
	_, err := w.Write(adbwire.AppendSync(b, adbwire.SyncDone, uint32(time.Now().Unix())))
	return err
}

// Pull reads a file. The error for a missing one matches fs.ErrNotExist.
func (c *Client) Pull(ctx context.Context, path string) ([]byte, error) {
	var data []byte
	err := c.sendSyncRequest(ctx, adbwire.SyncRecv, path, func(r io.Reader) error {
		for data = nil; ; {
			id, size, err := readSyncResponse(r, adbwire.SyncData, adbwire.SyncDone)
			if err != nil || id == adbwire.SyncDone {
				return err
			}
			if data, err = adbwire.ReadSyncBody(r, data, size); err != nil {
				return err
			}
			if len(data) > c.outputLimit {
				return fmt.Errorf("%w of %d bytes", ErrOutputLimit, c.outputLimit)
			}
		}
	})
	if err != nil {
		return nil, wrapPathError("pull", path, err)
	}
	return data, nil
}

// Stat describes a file. The error matches fs.ErrNotExist for one that is
// missing or out of the daemon's reach, which the protocol does not tell apart.
func (c *Client) Stat(ctx context.Context, path string) (FileInfo, error) {
	var mode uint32
	var rest []byte
	err := c.sendSyncRequest(ctx, adbwire.SyncStat, path, func(r io.Reader) (err error) {
		if _, mode, err = readSyncResponse(r, adbwire.SyncStat); err == nil {
			rest, err = adbwire.ReadSyncBody(r, nil, 8)
		}
		return err
	})
	if err == nil && mode == 0 {
		err = fs.ErrNotExist
	}
	if err != nil {
		return FileInfo{}, wrapPathError("stat", path, err)
	}
	return FileInfo{
		Mode:    adbwire.ToFileMode(mode),
		Size:    int64(binary.LittleEndian.Uint32(rest)),
		ModTime: time.Unix(int64(binary.LittleEndian.Uint32(rest[4:])), 0),
	}, nil
}

func (c *Client) sendSyncRequest(
	ctx context.Context, id adbwire.SyncID, path string, read func(io.Reader) error,
) error {
	return c.withSyncStream(ctx, path, func(stream io.ReadWriter) error {
		if _, err := stream.Write(adbwire.AppendSyncBody(nil, id, []byte(path))); err != nil {
			return err
		}
		return read(stream)
	})
}

// withSyncStream validates path and calls transfer, which must be idempotent: the daemon may have closed a cached
// stream, as that of Android 4.4 does after each push unless it is root.
func (c *Client) withSyncStream(ctx context.Context, path string, transfer func(io.ReadWriter) error) error {
	ctx, cancel := withDefaultTimeout(ctx, c.timeout)
	defer cancel()
	if err := cmp.Or(checkPath(path), context.Cause(ctx)); err != nil {
		return err
	}
	l, err := c.getTransport(ctx)
	if err != nil {
		return err
	}
	if stream, ok := l.idleSync.get(); ok {
		if err := runTransfer(ctx, l, stream, transfer); !errors.Is(err, errEarlyClose) {
			return err
		}
	}
	stream, err := l.open(ctx, "sync:")
	if err != nil {
		return err
	}
	return runTransfer(ctx, l, stream, transfer)
}

// runTransfer caches stream only after a success, because daemons differ in which failures close it.
func runTransfer(
	ctx context.Context, l *transport, stream io.ReadWriteCloser, transfer func(io.ReadWriter) error,
) error {
	stop := closeOnCancel(ctx, stream)
	err := transfer(stream)
	if stop() && err == nil {
		l.idleSync.put(stream)
		return nil
	}
	stream.Close()
	return preferContextError(ctx, mapEarlyClose(err))
}

// readSyncResponse reads the header of a message whose id must be in expected.
func readSyncResponse(r io.Reader, expected ...adbwire.SyncID) (adbwire.SyncID, uint32, error) {
	id, word, err := adbwire.ReadSync(r)
	if err != nil || slices.Contains(expected, id) {
		return id, word, err
	}
	if id != adbwire.SyncFail {
		return "", 0, fmt.Errorf("%w: unexpected sync message %q", adbwire.ErrProtocol, id)
	}
	reason, err := adbwire.ReadSyncBody(r, nil, word)
	if err != nil {
		return "", 0, err
	}
	return "", 0, syncError(reason)
}

// A syncError is the daemon's own message, which ends in strerror's text.
type syncError string

func (f syncError) Error() string { return string(f) }

func (f syncError) Is(target error) bool {
	return target == fs.ErrNotExist && strings.HasSuffix(string(f), "No such file or directory") ||
		target == fs.ErrPermission && strings.HasSuffix(string(f), "Permission denied")
}

func checkPath(path string) error {
	const longest = adbwire.MaxSyncPath - len(",33188") // SEND appends the mode
	switch {
	case path == "" || strings.ContainsRune(path, 0):
		return errors.New("not a valid path")
	case len(path) > longest:
		return fmt.Errorf("the path is longer than %d bytes", longest)
	}
	return nil
}

func wrapPathError(op, path string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: "adb " + op, Path: path, Err: err}
}
