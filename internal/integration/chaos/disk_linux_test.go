package chaos

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/testutil"
)

const defaultDiskSize = 2 << 30

// mountDisk returns a directory on a tmpfs of its own.
func mountDisk(t *testing.T) string {
	dir := t.TempDir()
	testutil.Check(t, unix.Mount("tmpfs", dir, "tmpfs", 0, fmt.Sprint("size=", defaultDiskSize)))
	t.Cleanup(func() { testutil.Check(t, unix.Unmount(dir, 0)) }) // which fails if a file is still open
	return dir
}

// resizeDisk sets the size of a tmpfs, in any mount namespace below the test's.
func resizeDisk(mount string, size int64) error {
	fd, err := unix.Fspick(unix.AT_FDCWD, mount, unix.FSPICK_CLOEXEC)
	if err != nil {
		return err
	}
	defer unix.Close(fd)
	return errors.Join(unix.FsconfigSetString(fd, "size", strconv.FormatInt(size, 10)), unix.FsconfigReconfigure(fd))
}

// fillTmpfs shrinks a tmpfs to its used size plus freeBytes, so that the kernel refuses the next writes.
func fillTmpfs(mount string, freeBytes int64) (err error) {
	// It may grow between the two calls.
	for range 100 {
		var stat unix.Statfs_t
		if err = unix.Statfs(mount, &stat); err != nil {
			return err
		}
		// A size of 0 would mean no limit.
		usedBytes := int64((stat.Blocks - stat.Bfree) * uint64(stat.Bsize))
		if err = resizeDisk(mount, usedBytes+freeBytes+1); !errors.Is(err, unix.EINVAL) {
			break
		}
	}
	return err
}

var fillerData = make([]byte, 4<<20)

// fillDeviceDisk fills a built-in device's disk, except for freeBytes. Its files share their bytes.
func fillDeviceDisk(files engine.FS, freeBytes int) {
	const reservedFile = "/data/reserved"
	_ = files.WriteFile(reservedFile, fillerData[:freeBytes], 0o644)
	for size, n := len(fillerData), 0; size > 0; n++ {
		if files.WriteFile(fmt.Sprint("/data/filler", n), fillerData[:size], 0o644) != nil {
			size /= 2
		}
	}
	_ = files.Remove(reservedFile)
}

// findFiles lists the files below dir whose name matches pattern.
func findFiles(t *testing.T, dir, pattern string) (found []string) {
	testutil.Check(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if matches, _ := filepath.Match(pattern, filepath.Base(name)); matches && name != "." {
			found = append(found, name)
		}
		return err
	}))
	return found
}
