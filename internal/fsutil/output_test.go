//go:build unix

package fsutil

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestWriteOutputReplacesLinkTargetAtomically(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	testutil.Check(t, os.WriteFile(target, []byte("old"), 0o600), os.Symlink(target, link))
	reader := testutil.Must(os.Open(target))
	defer reader.Close()
	testutil.Check(t, WriteOutput(link, []byte("new")))
	old, current := string(testutil.Must(io.ReadAll(reader))), string(testutil.Must(os.ReadFile(target)))
	if mode := testutil.Must(os.Stat(target)).Mode(); old != "old" || current != "new" || mode != 0o600 {
		t.Errorf("the old file has %q, and the new one %q and the mode %s", old, current, mode)
	}
	if CheckNotInput(link, "", target) == nil || CheckNotInput(link, "") != nil {
		t.Error("CheckNotInput does not identify the link with its target")
	}
}
