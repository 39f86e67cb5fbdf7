package bench

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/patchproof/patchproof/internal/testutil"
)

// getTempDirectory returns the directory of the files that several benchmarks share.
var getTempDirectory = sync.OnceValues(func() (string, error) { return os.MkdirTemp("", "patchproof-bench") })

func TestMain(m *testing.M) {
	m.Run()
	if dir, err := getTempDirectory(); err == nil {
		os.RemoveAll(dir)
	}
}

// ensureSharedFile returns the path of a file or directory that several benchmarks use. The first call runs create.
func ensureSharedFile(b *testing.B, name string, create func(path string)) string {
	dir, err := getTempDirectory()
	testutil.Check(b, err)
	path := filepath.Join(dir, name)
	if _, err := os.Stat(path); err != nil {
		create(path)
	}
	return path
}

// buildBinary returns the command, built from this checkout.
func buildBinary(b *testing.B) string {
	return ensureSharedFile(b, "patchproof.exe", func(path string) {
		newToolJob(0, "go", "build", "-o", path, testutil.RepositoryPath("cmd/patchproof"))(b)
	})
}

// newPathPlaceholder is an argument that is replaced by a new path in each run.
const newPathPlaceholder = "{fresh}"

// newToolJob returns a job that runs the program name, discards its output, and fails unless it exits with status.
func newToolJob(status int, name string, args ...string) job {
	return func(b *testing.B) time.Duration {
		if _, err := exec.LookPath(name); err != nil {
			b.Skip(err)
		}
		args := slices.Clone(args)
		if i := slices.Index(args, newPathPlaceholder); i >= 0 {
			args[i] = filepath.Join(b.TempDir(), "out")
		}
		var stderr bytes.Buffer
		cmd := exec.CommandContext(b.Context(), name, args...)
		cmd.Stderr = &stderr
		startTime := time.Now()
		err := cmd.Run()
		elapsed := time.Since(startTime)
		if cmd.ProcessState.ExitCode() != status {
			b.Fatalf("%v: %v, expected status %d\n%s", cmd, err, status, &stderr)
		}
		return elapsed
	}
}

// The exit statuses of patchproof.
const (
	exitSuccess  = 0
	exitFindings = 1
)

func newCommandJob(status int, args ...string) job {
	return func(b *testing.B) time.Duration { return newToolJob(status, buildBinary(b), args...)(b) }
}

// compareWithTool compares subject with the program name, if that is installed.
func compareWithTool(subject job, name string, args ...string) comparison {
	if _, err := exec.LookPath(name); err != nil {
		return comparison{subject: subject}
	}
	return comparison{subject, name, newToolJob(0, name, args...)}
}
