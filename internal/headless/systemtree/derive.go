package systemtree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

// derivedCacheSize is how many derived directories a tree keeps, so that two versions of patchproof that
// share a home do not evict each other's.
const derivedCacheSize = 3

// DerivedDirectory is a directory built from a tree. It and the tree's files stay until Close, even if the
// tree is removed.
type DerivedDirectory struct {
	Dir   string
	locks []io.Closer
}

// OpenDerivedDirectory returns the directory of t for key. If it does not exist, one process calls
// build to fill it while the others wait.
func (t Tree) OpenDerivedDirectory(
	ctx context.Context, key string, build func(dir string) error,
) (*DerivedDirectory, error) {
	d := &DerivedDirectory{Dir: filepath.Join(t.dir, "derived", key)}
	err := d.acquireLock(ctx, t.dir)
	if err == nil {
		if err = d.acquireLock(ctx, d.Dir); errors.Is(err, fs.ErrNotExist) {
			err = d.create(ctx, build)
		}
	}
	if err != nil {
		d.Close()
		return nil, err
	}
	return d, nil
}

func (d *DerivedDirectory) acquireLock(ctx context.Context, dir string) error {
	lock, err := lockDirectory(ctx, dir, shared)
	if err != nil {
		return err
	}
	d.locks = append(d.locks, lock)
	_, err = os.Stat(dir) // it may have been pruned while we waited
	return err
}

func (d *DerivedDirectory) create(ctx context.Context, build func(dir string) error) error {
	parent := filepath.Dir(d.Dir)
	if err := os.MkdirAll(parent, 0o755); err != nil {
		return err
	}
	builder, err := lockDirectory(ctx, parent, exclusive)
	if err != nil {
		return err
	}
	defer builder.Close()
	if d.acquireLock(ctx, d.Dir) == nil {
		return nil
	}
	defer deleteTempDirectories(parent)
	tempDir := newTempPath(parent)
	if err := os.Mkdir(tempDir, 0o755); err != nil {
		return fmt.Errorf("%w; run this patchproof once as a user who can write there", err)
	}
	if err := build(tempDir); err != nil {
		return err
	}
	evictOldest(parent)
	if err := os.Rename(tempDir, d.Dir); err != nil {
		return err
	}
	return d.acquireLock(ctx, d.Dir)
}

// evictOldest renames the oldest unlocked directories in parent for deletion. Deleting them in place
// could leave a partial directory under its key if the process is killed.
func evictOldest(parent string) {
	entries, _ := os.ReadDir(parent)
	var dirs []fs.FileInfo
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			dirs = append(dirs, info)
		}
	}
	slices.SortFunc(dirs, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range dirs[min(derivedCacheSize, len(dirs)):] {
		dir := filepath.Join(parent, old.Name())
		runIfUnlocked(dir, func() error { return os.Rename(dir, newTempPath(parent)) })
	}
}

// Close releases the locks, so that the directory can be deleted.
func (d *DerivedDirectory) Close() (err error) {
	for _, lock := range d.locks {
		err = errors.Join(err, lock.Close())
	}
	return err
}
