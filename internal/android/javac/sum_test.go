package javac

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestOnlyChangedSourceInvalidatesDex(t *testing.T) {
	dir := t.TempDir()
	out, source := filepath.Join(dir, "a.dex"), filepath.Join(dir, "src", "A.java")
	write := func(name, content string) {
		testutil.Check(t, os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
	}
	write(out, "dex")
	write(source, "class A {\n}\n")
	sum, err := computeChecksum(Job{Sources: []string{filepath.Dir(source)}}, out)
	if err != nil {
		t.Fatal(err)
	}
	write(out+".sum", strings.ReplaceAll(string(sum), "\n", "\r\n"))
	write(source, "class A {\r\n}\r\n")
	if err := CheckUpToDate(out); err != nil {
		t.Errorf("with Windows line ends: %v", err)
	}
	write(source, "class B {\n}\n")
	if CheckUpToDate(out) == nil {
		t.Error("a changed source went unnoticed")
	}
}
