package adbd

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/guest/shell"
)

// maxPushSize bounds a pushed file, which is held in memory until it is complete.
const maxPushSize = 512 << 20

// serveSync serves file transfers. As on a device, the stream survives a failed RECV and no other failure.
func (d *Daemon) serveSync(s *adbwire.Stream) {
	for {
		id, size, err := adbwire.ReadSync(s)
		if err != nil || id == adbwire.SyncQuit {
			return
		}
		if err := d.handleSyncRequest(s, id, size); err != nil {
			_ = sendFailure(s, err)
			return
		}
	}
}

func sendFailure(w io.Writer, err error) error {
	return sendMessage(w, adbwire.AppendSyncBody(nil, adbwire.SyncFail, []byte(shell.FormatError(err))))
}

func sendMessage(w io.Writer, message []byte) error {
	_, err := w.Write(message)
	return err
}

func (d *Daemon) handleSyncRequest(s io.ReadWriter, id adbwire.SyncID, size uint32) error {
	if size > adbwire.MaxSyncPath {
		return syscall.ENAMETOOLONG
	}
	body, err := adbwire.ReadSyncBody(s, nil, size)
	if err != nil {
		return err
	}
	switch name := string(body); id {
	case adbwire.SyncStat:
		words := make([]uint32, 3)
		if info, err := d.system.Files.Stat(name); err == nil {
			words = encodeFileInfo(info)
		}
		return sendMessage(s, adbwire.AppendSync(nil, id, words...))
	case adbwire.SyncList:
		return d.listDirectory(s, name)
	case adbwire.SyncSend:
		return d.receiveFile(s, name)
	case adbwire.SyncRecv:
		if err := d.sendFile(s, name); err != nil {
			return sendFailure(s, err)
		}
		return nil
	}
	return errors.New("unknown command")
}

func encodeFileInfo(info fs.FileInfo) []uint32 {
	return []uint32{adbwire.ToUnixMode(info.Mode()), uint32(info.Size()), uint32(info.ModTime().Unix())}
}

func (d *Daemon) listDirectory(w io.Writer, dir string) error {
	var reply []byte
	entries, _ := d.system.Files.ReadDir(dir) // adbd lists a missing directory as empty.
	for _, entry := range entries {
		if info, err := d.system.Files.Stat(path.Join(dir, entry.Name())); err == nil {
			reply = adbwire.AppendSync(reply, adbwire.SyncDent, append(encodeFileInfo(info), uint32(len(entry.Name())))...)
			reply = append(reply, entry.Name()...)
		}
	}
	return sendMessage(w, adbwire.AppendSync(reply, adbwire.SyncDone, 0, 0, 0, 0))
}

func (d *Daemon) sendFile(w io.Writer, name string) error {
	file, err := d.system.Files.OpenFile(name, os.O_RDONLY, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	chunk := make([]byte, min(info.Size()+1, adbwire.MaxSyncData))
	for {
		n, err := io.ReadFull(file, chunk)
		var reply []byte
		if n > 0 {
			reply = adbwire.AppendSyncBody(nil, adbwire.SyncData, chunk[:n])
		}
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return sendMessage(w, adbwire.AppendSync(reply, adbwire.SyncDone, 0))
		}
		if err == nil {
			err = sendMessage(w, reply)
		}
		if err != nil {
			return err
		}
	}
}

// receiveFile stores the file of a SEND, whose argument is "path,mode".
func (d *Daemon) receiveFile(s io.ReadWriter, argument string) error {
	name, modeText, hasMode := strings.CutLast(argument, ",")
	mode, err := strconv.ParseUint(modeText, 0, 32)
	if !hasMode || err != nil {
		return errors.New("missing or bad mode")
	}
	data, modified, err := readData(s)
	if err != nil {
		return err
	}
	if adbwire.ToFileMode(uint32(mode))&fs.ModeSymlink != 0 {
		return errors.New("the guest has no symbolic links")
	}
	// adbd copies the owner's bits to group and others. The one of Android 4.4 always gave 0644.
	perm := fs.FileMode(mode&0o777 | mode&0o700>>3 | mode&0o770>>3&0o7 | mode&0o700>>6)
	if d.system.API < apilevel.Lollipop {
		perm = 0o644
	}
	files := d.system.Files
	err = files.WriteFile(name, data, perm)
	if errors.Is(err, fs.ErrNotExist) {
		if err = files.MkdirAll(path.Dir(name), 0o775); err == nil {
			err = files.WriteFile(name, data, perm)
		}
	}
	if err == nil {
		err = files.Chtimes(name, modified, modified)
	}
	if err != nil {
		return err
	}
	return sendMessage(s, adbwire.AppendSync(nil, adbwire.SyncOkay, 0))
}

func readData(r io.Reader) (data []byte, modified time.Time, err error) {
	for err == nil {
		var id adbwire.SyncID
		var word uint32
		switch id, word, err = adbwire.ReadSync(r); {
		case err != nil:
		case id == adbwire.SyncDone:
			return data, time.Unix(int64(word), 0), nil
		case id != adbwire.SyncData || word > adbwire.MaxSyncData:
			err = errors.New("invalid data message")
		case len(data)+int(word) > maxPushSize:
			err = syscall.EFBIG
		default:
			data, err = adbwire.ReadSyncBody(r, data, word)
		}
	}
	return nil, modified, err
}
