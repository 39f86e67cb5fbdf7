package disk

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/patchproof/patchproof/internal/guest/engine"
)

const (
	nodeCost = 512  // what an empty file or directory counts against the limit
	maxPath  = 4096 // Linux's PATH_MAX
)

// Memory is a file system in memory. ReadFile and WriteFile copy nothing. It keeps permission
// bits but does not enforce them, and has no links.
type Memory struct {
	mu          sync.RWMutex
	root        *node
	used, limit int64
}

type node struct {
	children map[string]*node // nil for a file
	data     []byte
	shared   bool // someone else holds data, so a write must copy it first
	unlinked bool
	perm     fs.FileMode
	modified time.Time
}

// NewMemory returns an empty file system that holds at most limit bytes.
func NewMemory(limit int64) *Memory {
	return &Memory{root: &node{children: map[string]*node{}, perm: 0o755, modified: time.Now()}, limit: limit}
}

// location is a resolved path: name in dir, and its node if it exists. dir is nil for the root.
type location struct {
	dir  *node
	name string
	node *node
}

func (m *Memory) resolvePath(name string) (location, error) {
	if len(name) >= maxPath {
		return location{}, syscall.ENAMETOOLONG
	}
	at := location{name: "/", node: m.root}
	for part := range strings.SplitSeq(cleanPath(name), "/") {
		switch {
		case part == "":
		case at.node == nil:
			return location{}, fs.ErrNotExist
		case at.node.children == nil:
			return location{}, syscall.ENOTDIR
		default:
			at = location{at.node, part, at.node.children[part]}
		}
	}
	return at, nil
}

func cleanPath(name string) string {
	if !path.IsAbs(name) {
		name = "/" + name
	}
	return path.Clean(name)
}

func (m *Memory) reserveSpace(bytes int64) error {
	if bytes > m.limit-m.used {
		return syscall.ENOSPC
	}
	m.used += bytes
	return nil
}

func (m *Memory) createNode(at location, perm fs.FileMode) (*node, error) {
	if err := m.reserveSpace(nodeCost); err != nil {
		return nil, err
	}
	n := &node{perm: perm.Perm(), modified: time.Now()}
	at.dir.children[strings.Clone(at.name)] = n
	return n, nil
}

func (m *Memory) unlinkNode(at location) {
	delete(at.dir.children, at.name)
	m.releaseNode(at.node)
}

func (m *Memory) releaseNode(n *node) {
	n.unlinked = true
	m.used -= nodeCost + int64(len(n.data))
	for _, child := range n.children {
		m.releaseNode(child)
	}
}

// withLocation calls do, under the lock, with the location of name, which need not exist.
func (m *Memory) withLocation(op, name string, do func(location) error) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, err := m.resolvePath(name)
	if err == nil {
		err = do(at)
	}
	return wrapPathError(op, name, err)
}

// withNode is withLocation for a name that must exist.
func (m *Memory) withNode(op, name string, do func(location) error) error {
	return m.withLocation(op, name, func(at location) error {
		if at.node == nil {
			return fs.ErrNotExist
		}
		return do(at)
	})
}

func (m *Memory) OpenFile(name string, flag int, perm fs.FileMode) (engine.File, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, err := m.resolvePath(name)
	file := &memoryFile{disk: m, name: name, node: at.node, flag: flag}
	switch {
	case err != nil:
	case at.node == nil && flag&os.O_CREATE == 0:
		err = fs.ErrNotExist
	case at.node == nil:
		file.node, err = m.createNode(at, perm)
	case flag&os.O_CREATE != 0 && flag&os.O_EXCL != 0:
		err = fs.ErrExist
	case at.node.children != nil && file.isWritable():
		err = syscall.EISDIR
	case flag&os.O_TRUNC != 0 && file.isWritable():
		err = m.resizeNode(at.node, 0)
	}
	if err != nil {
		return nil, wrapPathError("open", name, err)
	}
	return file, nil
}

func (m *Memory) Stat(name string) (fs.FileInfo, error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	at, err := m.resolvePath(name)
	if err != nil || at.node == nil {
		return nil, wrapPathError("stat", name, cmp.Or(err, fs.ErrNotExist))
	}
	return at.node.stat(at.name), nil
}

func (m *Memory) ReadDir(name string) (entries []fs.DirEntry, err error) {
	err = m.withNode("readdir", name, func(at location) error {
		if at.node.children == nil {
			return syscall.ENOTDIR
		}
		for name, child := range at.node.children {
			entries = append(entries, fs.FileInfoToDirEntry(child.stat(name)))
		}
		return nil
	})
	sortEntries(entries)
	return entries, err
}

// ReadFile returns the same slice until the file changes.
func (m *Memory) ReadFile(name string) (data []byte, err error) {
	err = m.withNode("open", name, func(at location) error {
		if at.node.children != nil {
			return syscall.EISDIR
		}
		at.node.shared = true
		data = slices.Clip(at.node.data)
		return nil
	})
	return data, err
}

func (m *Memory) WriteFile(name string, data []byte, perm fs.FileMode) error {
	return m.withLocation("write", name, func(at location) (err error) {
		n := at.node
		if n == nil {
			n, err = m.createNode(at, perm)
		} else if n.children != nil {
			err = syscall.EISDIR
		}
		if err == nil {
			err = m.reserveSpace(int64(len(data) - len(n.data)))
		}
		if err == nil {
			n.data, n.shared, n.perm, n.modified = data, true, perm.Perm(), time.Now()
		}
		return err
	})
}

func (m *Memory) MkdirAll(name string, perm fs.FileMode) error {
	if len(name) >= maxPath {
		return wrapPathError("mkdir", name, syscall.ENAMETOOLONG)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	dir := m.root
	for part := range strings.SplitSeq(cleanPath(name), "/") {
		if part == "" {
			continue
		}
		next := dir.children[part]
		if next == nil {
			var err error
			if next, err = m.createNode(location{dir: dir, name: part}, perm); err != nil {
				return wrapPathError("mkdir", name, err)
			}
			next.children = map[string]*node{}
		}
		dir = next
		if dir.children == nil {
			return wrapPathError("mkdir", name, syscall.ENOTDIR)
		}
	}
	return nil
}

func (m *Memory) Remove(name string) error {
	return m.withNode("remove", name, func(at location) error {
		if len(at.node.children) > 0 || at.dir == nil {
			return syscall.ENOTEMPTY
		}
		m.unlinkNode(at)
		return nil
	})
}

func (m *Memory) RemoveAll(name string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	at, err := m.resolvePath(name)
	switch {
	case err != nil || at.node == nil: // Nothing is there.
	case at.dir == nil:
		return wrapPathError("remove", name, syscall.EINVAL)
	default:
		m.unlinkNode(at)
	}
	return nil
}

func (m *Memory) Rename(from, to string) error {
	return m.withNode("rename", from, func(source location) error {
		target, err := m.resolvePath(to)
		switch {
		case err != nil || target.node == source.node:
			return err
		case source.dir == nil || target.dir == nil || strings.HasPrefix(cleanPath(to), cleanPath(from)+"/"):
			return syscall.EINVAL
		case target.node == nil:
		case target.node.children != nil:
			return fs.ErrExist
		case source.node.children != nil:
			return syscall.ENOTDIR
		default:
			m.unlinkNode(target)
		}
		delete(source.dir.children, source.name)
		target.dir.children[strings.Clone(target.name)] = source.node
		return nil
	})
}

func (m *Memory) Chmod(name string, mode fs.FileMode) error {
	return m.withNode("chmod", name, func(at location) error {
		at.node.perm = mode.Perm()
		return nil
	})
}

// Chtimes implements engine.FS. Times of access are not kept.
func (m *Memory) Chtimes(name string, _, modified time.Time) error {
	return m.withNode("chtimes", name, func(at location) error {
		at.node.modified = modified
		return nil
	})
}

func (m *Memory) Space() (size, free int64, err error) {
	m.mu.RLock()
	defer m.mu.RUnlock()
	return m.limit, m.limit - m.used, nil
}
