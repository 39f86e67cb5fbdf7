package adbwire

import (
	"encoding/binary"
	"fmt"
	"io"
	"io/fs"
)

// A SyncID is the four letters that start a message of the sync service.
type SyncID string

// The messages of sync version 1, which every adbd speaks.
const (
	SyncStat SyncID = "STAT"
	SyncList SyncID = "LIST"
	SyncSend SyncID = "SEND"
	SyncRecv SyncID = "RECV"
	SyncDent SyncID = "DENT"
	SyncData SyncID = "DATA"
	SyncDone SyncID = "DONE"
	SyncOkay SyncID = "OKAY"
	SyncFail SyncID = "FAIL"
	SyncQuit SyncID = "QUIT"
)

// Limits of the sync service (adb's file_sync_service.h).
const (
	MaxSyncData = 64 << 10
	MaxSyncPath = 1024
)

// AppendSync appends a message made of words, such as DONE or the answer to STAT.
func AppendSync(b []byte, id SyncID, words ...uint32) []byte {
	b = append(b, id...)
	for _, word := range words {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return b
}

// AppendSyncBody appends a message made of a length and a body, such as a
// request, DATA or FAIL.
func AppendSyncBody(b []byte, id SyncID, body []byte) []byte {
	return append(AppendSync(b, id, uint32(len(body))), body...)
}

// ReadSync reads the id and the first word of a message. The error is io.EOF
// only between messages.
func ReadSync(r io.Reader) (SyncID, uint32, error) {
	var header [8]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return "", 0, err
	}
	return SyncID(header[:4]), binary.LittleEndian.Uint32(header[4:]), nil
}

// ReadSyncBody appends to b the next size bytes of a message.
func ReadSyncBody(r io.Reader, b []byte, size uint32) ([]byte, error) {
	if size > MaxSyncData {
		return nil, fmt.Errorf("%w: a sync message of %d bytes", ErrProtocol, size)
	}
	b = append(b, make([]byte, size)...)
	return b, readRest(r, b[len(b)-int(size):])
}

// The file types of st_mode.
const (
	typeMask    = 0o170000
	typeDir     = 0o040000
	typeRegular = 0o100000
	typeSymlink = 0o120000
)

// ToUnixMode converts mode to the st_mode that sync messages carry.
func ToUnixMode(mode fs.FileMode) uint32 {
	switch perm := uint32(mode.Perm()); {
	case mode.IsDir():
		return typeDir | perm
	case mode&fs.ModeSymlink != 0:
		return typeSymlink | perm
	default:
		return typeRegular | perm
	}
}

// ToFileMode is the inverse of [ToUnixMode]. Other types become fs.ModeIrregular.
func ToFileMode(mode uint32) fs.FileMode {
	switch perm := fs.FileMode(mode).Perm(); mode & typeMask {
	case typeRegular:
		return perm
	case typeDir:
		return perm | fs.ModeDir
	case typeSymlink:
		return perm | fs.ModeSymlink
	default:
		return perm | fs.ModeIrregular
	}
}
