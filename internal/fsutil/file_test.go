package fsutil

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestReadRegularFileRejectsOtherPaths(t *testing.T) {
	parent := t.TempDir()
	dir, outside := filepath.Join(parent, "results"), filepath.Join(parent, "outside")
	testutil.Check(t, os.MkdirAll(filepath.Join(dir, "subdirectory"), 0o755), os.WriteFile(outside, nil, 0o644),
		os.WriteFile(filepath.Join(dir, "valid"), []byte("content"), 0o644),
		os.WriteFile(filepath.Join(dir, "oversized"), nil, 0o644),
		os.Truncate(filepath.Join(dir, "oversized"), MaxFileSize+1))
	_ = os.Symlink(outside, filepath.Join(dir, "link")) // needs a privilege on Windows
	for _, name := range []string{"../outside", outside, "link", "subdirectory", "oversized", "missing"} {
		if _, err := ReadRegularFile(dir, name); err == nil {
			t.Errorf("%s was read, expected an error", name)
		}
	}
	if actual := string(testutil.Must(ReadRegularFile(dir, "valid"))); actual != "content" {
		t.Errorf("actual %q, expected %q", actual, "content")
	}
}

func assertOnlyFile(t *testing.T, path, expected string) {
	t.Helper()
	actual, files := string(testutil.Must(os.ReadFile(path))), testutil.Must(os.ReadDir(filepath.Dir(path)))
	if actual != expected || len(files) != 1 {
		t.Errorf("actual %q among %v, expected one file with %q", actual, files, expected)
	}
}

func TestFailedWritePreservesOldContent(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	testutil.Check(t, os.WriteFile(path, []byte("old"), 0o644))
	err := WriteFileAtomically(path, func(out io.Writer) error {
		fmt.Fprint(out, "partial")
		return io.ErrShortWrite
	})
	if !errors.Is(err, io.ErrShortWrite) {
		t.Errorf("actual error %v, expected %v", err, io.ErrShortWrite)
	}
	assertOnlyFile(t, path, "old")
}

func TestOverlappingWritersDoNotShareTemporaryFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "file")
	testutil.Check(t, WriteFileAtomically(path, func(first io.Writer) error {
		fmt.Fprint(first, "first")
		return WriteFileAtomically(path, func(second io.Writer) error {
			_, err := fmt.Fprint(second, "the second writer")
			return err
		})
	}))
	assertOnlyFile(t, path, "first")
}
