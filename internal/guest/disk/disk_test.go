package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"

	"github.com/patchproof/patchproof/internal/guest/engine"
)

func openTestDirectory(t *testing.T, dir string) *Directory {
	directory, err := OpenDirectory(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { directory.Close() })
	return directory
}

// runRandomOperation does one random operation, and describes what came of it.
func runRandomOperation(files engine.FS, r *rand.Rand) string {
	name := func() string { return []string{"/a", "/b", "/a/a", "/a/b", "/b/a", "/a/a/a"}[r.IntN(6)] }
	op, at, other, text, offset := r.IntN(9), name(), name(), fmt.Sprint(r.IntN(1e6)), r.Int64N(9)
	flag := []int{0, os.O_CREATE, os.O_CREATE | os.O_EXCL, os.O_TRUNC, os.O_APPEND}[r.IntN(5)]
	var result []byte
	var err error
	switch op {
	case 0:
		err = files.WriteFile(at, []byte(text), 0o644)
	case 1:
		err = files.MkdirAll(at, 0o755)
	case 2:
		err = files.Remove(at)
	case 3:
		_ = files.RemoveAll(at) // Below a file, only one of the two complains.
	case 4:
		if at != other {
			err = files.Rename(at, other)
		}
	case 5:
		result, err = files.ReadFile(at)
	case 6:
		var entries []fs.DirEntry
		entries, err = files.ReadDir(at)
		for _, entry := range entries {
			result = fmt.Append(result, entry.Name(), entry.IsDir())
		}
	default:
		var file engine.File
		if file, err = files.OpenFile(at, os.O_RDWR|flag, 0o644); err == nil {
			_, seeking := file.Seek(offset, io.SeekStart)
			_, writing := io.WriteString(file, text)
			if op == 8 {
				writing = errors.Join(writing, file.Truncate(offset+2))
			}
			_, rewinding := file.Seek(0, io.SeekStart)
			result, err = io.ReadAll(file)
			err = errors.Join(err, seeking, writing, rewinding, file.Close())
		}
	}
	return fmt.Sprintf("op %d on %s and %s: %q, failed: %t", op, at, other, result, err != nil)
}

func TestMemoryMatchesDirectory(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the model is a POSIX directory")
	}
	memory, directory := NewMemory(1<<20), openTestDirectory(t, t.TempDir())
	a, b := rand.New(rand.NewPCG(1, 2)), rand.New(rand.NewPCG(1, 2))
	for i := range 3000 {
		if actual, expected := runRandomOperation(memory, a), runRandomOperation(directory, b); actual != expected {
			t.Fatalf("step %d:\nmemory %s\nfolder %s", i, actual, expected)
		}
	}
	if err := errors.Join(memory.RemoveAll("/a"), memory.RemoveAll("/b")); err != nil || memory.used != 0 {
		t.Errorf("an empty file system uses %d bytes (%v)", memory.used, err)
	}
}

func TestMemoryEnforcesLimitAndCopiesOnWrite(t *testing.T) {
	memory, original := NewMemory(4096), []byte("old")
	if err := memory.WriteFile("/a", original, 0o644); err != nil {
		t.Fatal(err)
	}
	file, err := memory.OpenFile("/a", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.WriteString(file, "new"); err != nil || string(original) != "old" {
		t.Errorf("a write changed the caller's slice to %q (%v)", original, err)
	}
	for _, err := range []error{file.Truncate(1 << 50), memory.WriteFile("/b", make([]byte, 4096), 0o644)} {
		if !errors.Is(err, syscall.ENOSPC) {
			t.Errorf("past the limit: %v", err)
		}
	}
}

func TestPathsCannotEscapeDirectory(t *testing.T) {
	outside := t.TempDir()
	dir, secret := filepath.Join(outside, "device"), filepath.Join(outside, "secret")
	if err := errors.Join(os.Mkdir(dir, 0o755), os.WriteFile(secret, []byte("kept"), 0o644)); err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(os.Symlink(outside, filepath.Join(dir, "absolute")),
		os.Symlink("..", filepath.Join(dir, "up"))); err != nil {
		t.Skip("no symbolic links:", err)
	}
	directory := openTestDirectory(t, dir)
	for _, name := range []string{"/../secret", "/absolute/secret", "/up/secret"} {
		if _, err := directory.ReadFile(name); err == nil {
			t.Errorf("read %s", name)
		}
		_ = directory.WriteFile(name, []byte("changed"), 0o644)
		_ = directory.RemoveAll(name)
	}
	if content, _ := os.ReadFile(secret); string(content) != "kept" {
		t.Errorf("the file outside now holds %q", content)
	}
}
