package disk

import (
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"syscall"
	"time"
)

// memoryFile is an open file of a Memory.
type memoryFile struct {
	disk   *Memory
	name   string
	node   *node
	flag   int
	offset int64
	closed bool
}

func (f *memoryFile) isWritable() bool { return f.flag&(os.O_WRONLY|os.O_RDWR) != 0 }

// withLock runs one operation on the open file, under the lock.
func (f *memoryFile) withLock(op string, allowed bool, do func() error) error {
	f.disk.mu.Lock()
	defer f.disk.mu.Unlock()
	switch {
	case f.closed:
		return wrapPathError(op, f.name, fs.ErrClosed)
	case !allowed:
		return wrapPathError(op, f.name, syscall.EBADF)
	}
	return wrapPathError(op, f.name, do())
}

// resizeNode sets a file's length, and leaves its data safe to write to.
func (m *Memory) resizeNode(n *node, size int64) error {
	growth := size - int64(len(n.data))
	switch {
	case size < 0:
		return syscall.EINVAL
	case n.unlinked && size > m.limit-m.used:
		return syscall.ENOSPC
	case !n.unlinked:
		if err := m.reserveSpace(growth); err != nil {
			return err
		}
	}
	if n.shared || growth < 0 {
		n.data, n.shared = slices.Clone(n.data[:min(size, int64(len(n.data)))]), false
	}
	if growth > 0 {
		n.data = append(n.data, make([]byte, growth)...)
	}
	n.modified = time.Now()
	return nil
}

func (f *memoryFile) Read(p []byte) (n int, err error) {
	err = f.withLock("read", f.flag&os.O_WRONLY == 0, func() error {
		if f.node.children != nil {
			return syscall.EISDIR
		}
		n = copy(p, f.node.data[min(f.offset, int64(len(f.node.data))):])
		f.offset += int64(n)
		return nil
	})
	if err == nil && n == 0 && len(p) > 0 {
		err = io.EOF
	}
	return n, err
}

func (f *memoryFile) Write(p []byte) (n int, err error) {
	err = f.withLock("write", f.isWritable(), func() error {
		size := int64(len(f.node.data))
		if f.flag&os.O_APPEND != 0 {
			f.offset = size
		}
		if len(p) == 0 {
			return nil
		}
		if f.offset > f.disk.limit {
			return syscall.ENOSPC
		}
		if err := f.disk.resizeNode(f.node, max(size, f.offset+int64(len(p)))); err != nil {
			return err
		}
		n = copy(f.node.data[f.offset:], p)
		f.offset += int64(n)
		return nil
	})
	return n, err
}

func (f *memoryFile) Seek(offset int64, whence int) (int64, error) {
	err := f.withLock("seek", true, func() error {
		switch whence {
		case io.SeekCurrent:
			offset += f.offset
		case io.SeekEnd:
			offset += int64(len(f.node.data))
		}
		if offset < 0 {
			return syscall.EINVAL
		}
		f.offset = offset
		return nil
	})
	return offset, err
}

func (f *memoryFile) Truncate(size int64) error {
	return f.withLock("truncate", f.isWritable(), func() error { return f.disk.resizeNode(f.node, size) })
}

func (f *memoryFile) Stat() (info fs.FileInfo, err error) {
	err = f.withLock("stat", true, func() error {
		info = f.node.stat(path.Base(f.name))
		return nil
	})
	return info, err
}

func (f *memoryFile) Close() error {
	return f.withLock("close", true, func() error {
		f.closed = true
		return nil
	})
}

type fileInfo struct {
	name     string
	size     int64
	mode     fs.FileMode
	modified time.Time
}

func (n *node) stat(name string) fs.FileInfo {
	if n.children != nil {
		return &fileInfo{name, 4096, n.perm | fs.ModeDir, n.modified}
	}
	return &fileInfo{name, int64(len(n.data)), n.perm, n.modified}
}

func (i *fileInfo) Name() string       { return i.name }
func (i *fileInfo) Size() int64        { return i.size }
func (i *fileInfo) Mode() fs.FileMode  { return i.mode }
func (i *fileInfo) ModTime() time.Time { return i.modified }
func (i *fileInfo) IsDir() bool        { return i.mode.IsDir() }
func (i *fileInfo) Sys() any           { return nil }
