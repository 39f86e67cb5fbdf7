// Package testutil contains the helpers that the tests of several packages share.
package testutil

import (
	"cmp"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// Must returns value, and panics if err is not nil.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Check fails the test immediately if any of errs is not nil.
func Check(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

// DeviceSpecs returns the comma-separated device specs in PATCHPROOF_DEVICE, or else those in fallback.
func DeviceSpecs(fallback string) []string {
	return strings.Split(cmp.Or(os.Getenv("PATCHPROOF_DEVICE"), fallback), ",")
}

var repositoryRoot = sync.OnceValue(func() string {
	return filepath.Dir(strings.TrimSpace(string(Must(exec.Command("go", "env", "GOMOD").Output()))))
})

// RepositoryPath returns the absolute path of name, which is relative to the module's root directory.
func RepositoryPath(name string) string { return filepath.Join(repositoryRoot(), name) }

// BuildCommand builds the patchproof command in a temporary directory of t, and returns its path.
func BuildCommand(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", dir,
		RepositoryPath("cmd/patchproof")).CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return filepath.Join(dir, "patchproof")
}
