package systemtree

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

// tempPrefix starts the name of a directory that is being written, or waits to be deleted.
const tempPrefix = ".scratch-"

const lockRetryInterval = 20 * time.Millisecond

type lockMode func(*flock.Flock, context.Context, time.Duration) (bool, error)

var shared, exclusive lockMode = (*flock.Flock).TryRLockContext, (*flock.Flock).TryLockContext

func newDirectoryLock(dir string) *flock.Flock { return flock.New(dir, flock.SetFlag(os.O_RDONLY)) }

// lockDirectory waits for a lock on dir. mode is shared or exclusive.
func lockDirectory(ctx context.Context, dir string, mode lockMode) (io.Closer, error) {
	lock := newDirectoryLock(dir)
	if _, err := mode(lock, ctx, lockRetryInterval); err != nil {
		return nil, fmt.Errorf("lock %s: %w", dir, err)
	}
	return lock, nil
}

func newTempPath(parent string) string { return filepath.Join(parent, tempPrefix+rand.Text()) }

// createTempDirectory creates a directory in parent, and returns a lock that prevents its deletion.
func createTempDirectory(ctx context.Context, parent string) (string, io.Closer, error) {
	for {
		dir := newTempPath(parent)
		if err := os.Mkdir(dir, 0o755); err != nil {
			return "", nil, err
		}
		lock, err := lockDirectory(ctx, dir, shared)
		if _, swept := os.Stat(dir); !errors.Is(swept, fs.ErrNotExist) {
			return dir, lock, err
		}
		if err == nil {
			lock.Close()
		}
	}
}

// deleteTempDirectories deletes the unlocked temporary directories in parent: removed trees, and the
// remains of failed or killed runs. A later call retries whatever fails.
func deleteTempDirectories(parent string) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), tempPrefix) {
			dir := filepath.Join(parent, entry.Name())
			runIfUnlocked(dir, func() error { return os.RemoveAll(dir) })
		}
	}
}

// runIfUnlocked calls cleanup unless dir is locked. It ignores errors, such as those of a read-only home.
func runIfUnlocked(dir string, cleanup func() error) {
	lock := newDirectoryLock(dir)
	defer lock.Close()
	if free, _ := lock.TryLock(); free {
		_ = cleanup()
	}
}
