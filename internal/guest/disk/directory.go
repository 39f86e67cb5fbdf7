// Package disk implements engine.FS and engine.Storage twice: in a host directory, and in memory.
package disk

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	hostdisk "github.com/shirou/gopsutil/v4/disk"

	"github.com/patchproof/patchproof/internal/guest/engine"
)

// maxReadSize bounds ReadFile, since an app can make a sparse file of any size.
const maxReadSize = 1 << 30

// Directory is a device's file system in a directory of the host. No name or symbolic link leads out of it.
type Directory struct{ root *os.Root }

// OpenDirectory makes dir the root of a device.
func OpenDirectory(dir string) (*Directory, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	return &Directory{root}, nil
}

// Close releases the directory and leaves its files.
func (f *Directory) Close() error { return f.root.Close() }

// toRelativePath turns a device path into one below the root.
func toRelativePath(name string) string {
	return cmp.Or(cleanPath(name)[1:], ".")
}

// wrapPathError returns err as a *fs.PathError with the device path name, which hides the host path.
func wrapPathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}

// open does not block, so that a FIFO left by an app cannot hang the guest.
func (f *Directory) open(name string, flag int, perm fs.FileMode) (*os.File, fs.FileInfo, error) {
	file, err := f.root.OpenFile(toRelativePath(name), flag|syscall.O_NONBLOCK, perm.Perm())
	if err != nil {
		return nil, nil, wrapPathError("open", name, err)
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() && !info.IsDir() {
		err = syscall.EINVAL
	}
	if err != nil {
		file.Close()
		return nil, nil, wrapPathError("open", name, err)
	}
	return file, info, nil
}

// OpenFile opens only files and directories.
func (f *Directory) OpenFile(name string, flag int, perm fs.FileMode) (engine.File, error) {
	file, _, err := f.open(name, flag, perm)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (f *Directory) Stat(name string) (fs.FileInfo, error) {
	info, err := f.root.Stat(toRelativePath(name))
	return info, wrapPathError("stat", name, err)
}

func (f *Directory) ReadDir(name string) ([]fs.DirEntry, error) {
	dir, _, err := f.open(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	entries, err := dir.ReadDir(-1)
	sortEntries(entries)
	return entries, wrapPathError("readdir", name, err)
}

func sortEntries(entries []fs.DirEntry) {
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
}

func (f *Directory) ReadFile(name string) ([]byte, error) {
	file, info, err := f.open(name, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	switch {
	case info.IsDir():
		return nil, wrapPathError("read", name, syscall.EISDIR)
	case info.Size() > maxReadSize:
		return nil, wrapPathError("read", name, syscall.EFBIG)
	}
	data := make([]byte, info.Size())
	n, err := io.ReadFull(file, data)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = nil // It shrank meanwhile.
	}
	return data[:n], wrapPathError("read", name, err)
}

// WriteFile implements engine.FS. The file gets exactly perm, whatever the host's umask.
func (f *Directory) WriteFile(name string, data []byte, perm fs.FileMode) error {
	const flag = os.O_WRONLY | os.O_CREATE | os.O_TRUNC
	file, _, err := f.open(name, flag, perm)
	if errors.Is(err, fs.ErrPermission) && f.Remove(name) == nil {
		file, _, err = f.open(name, flag, perm)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err == nil {
		err = file.Chmod(perm.Perm())
	}
	return wrapPathError("write", name, cmp.Or(err, file.Close()))
}

func (f *Directory) MkdirAll(name string, perm fs.FileMode) error {
	return wrapPathError("mkdir", name, f.root.MkdirAll(toRelativePath(name), perm.Perm()))
}

func (f *Directory) Remove(name string) error {
	return wrapPathError("remove", name, f.root.Remove(toRelativePath(name)))
}

// RemoveAll implements engine.FS. Like root on a device, it also removes directories that an app has locked.
func (f *Directory) RemoveAll(name string) error {
	err := f.root.RemoveAll(toRelativePath(name))
	if errors.Is(err, fs.ErrPermission) {
		_ = fs.WalkDir(f.root.FS(), toRelativePath(name), func(dir string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				_ = f.root.Chmod(dir, 0o700) // The second attempt reports what still fails.
			}
			return nil
		})
		err = f.root.RemoveAll(toRelativePath(name))
	}
	return wrapPathError("remove", name, err)
}

func (f *Directory) Rename(from, to string) error {
	return wrapPathError("rename", from, f.root.Rename(toRelativePath(from), toRelativePath(to)))
}

// Chmod sets the permission bits only.
func (f *Directory) Chmod(name string, mode fs.FileMode) error {
	return wrapPathError("chmod", name, f.root.Chmod(toRelativePath(name), mode.Perm()))
}

func (f *Directory) Chtimes(name string, accessed, modified time.Time) error {
	return wrapPathError("chtimes", name, f.root.Chtimes(toRelativePath(name), accessed, modified))
}

func (f *Directory) Space() (size, free int64, err error) {
	usage, err := hostdisk.Usage(filepath.Join(f.root.Name(), "data"))
	if err != nil {
		return 0, 0, wrapPathError("statfs", "/data", err)
	}
	return int64(usage.Total), int64(usage.Free), nil
}
