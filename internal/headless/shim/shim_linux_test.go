package shim

import (
	"bytes"
	"os"
	"os/exec"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestLibrariesAreUpToDate(t *testing.T) {
	actual := testutil.Must(exec.Command("sh", "-c", "export LC_ALL=C; sha256sum src/* lib/*").Output())
	if !bytes.Equal(actual, testutil.Must(os.ReadFile("shim.sum"))) {
		t.Fatal("the shims are older than their sources: run go generate")
	}
}
