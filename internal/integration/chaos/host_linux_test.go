package chaos

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	// The binary is built from it, and `go test` must not reuse a result after a change there.
	_ "github.com/patchproof/patchproof/internal/cli"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
)

// testHost is a user's machine, with a disk each for the home, for temporary files and for results.
// At the end of the test it must have no process, mount or temporary file that it did not have.
type testHost struct {
	*testing.T
	binary, home, temp, work string
	// matrix contains the flags that choose the trials.
	matrix []string
}

func newTestHost(t *testing.T) *testHost {
	requireNamespaces(t)
	h := &testHost{T: t, binary: testutil.BuildCommand(t), home: mountDisk(t), temp: mountDisk(t), work: mountDisk(t)}
	before := listMounts(t)
	t.Cleanup(func() {
		h.waitUntil("every process to end", func() bool { return listProcesses() == nil })
		left := append(findFiles(t, h.temp, "*"), findFiles(t, h.home, ".scratch-*")...)
		if left != nil || listMounts(t) != before {
			t.Errorf("files left: %q; mounts:\n%s", left, listMounts(t))
		}
	})
	return h
}

// newBuiltinHost runs reference schemes on the model.
func newBuiltinHost(t *testing.T) *testHost {
	h := newTestHost(t)
	h.matrix = strings.Fields("--device builtin:19 --scheme prepend,merged-dex --case loading,lifecycle")
	return h
}

// newHookHost runs a scheme whose hooks use the temporary directory, and the cache in the home.
func newHookHost(t *testing.T) *testHost {
	h := newTestHost(t)
	h.startCommand("scheme", "init", "own").expectExitStatus(0)
	manifest := filepath.Join(h.work, "own", "scheme.yaml")
	text, err := os.ReadFile(manifest)
	testutil.Check(t, err)
	const hook = "\nhooks:\n  base: [cp, '${base.apk}', '${out}/app.apk']\n"
	testutil.Check(t, os.WriteFile(manifest, bytes.Replace(text, []byte("\nhooks:\n"), []byte(hook), 1), 0o644))
	h.matrix = strings.Fields("--device builtin:19 --scheme ./own --case loading")
	return h
}

// newHeadlessHost runs reference schemes on a real VM, from a copy of a tree.
func newHeadlessHost(t *testing.T) *testHost {
	api, source := findSystemTree(t)
	h := newTestHost(t)
	testutil.Check(t, os.CopyFS(filepath.Join(h.home, "trees", strconv.Itoa(api)), os.DirFS(source)))
	h.matrix = strings.Fields(fmt.Sprintf("--device headless:%d --scheme prepend,merged-dex --case %s", api,
		"loading/by-name,preverify/new-instance,inlining/constant,layout/field-added,integrity/altered,lifecycle/rollback"))
	return h
}

// findSystemTree returns the level and the directory of the tree that PATCHPROOF_DEVICE names, or else the lowest.
func findSystemTree(t *testing.T) (api int, dir string) {
	levels, err := systemtree.ListLevels()
	testutil.Check(t, err)
	if os.Getenv("PATCHPROOF_HOME") == "" || levels == nil {
		t.Skip("set PATCHPROOF_HOME to a home with a system tree")
	}
	api = levels[0]
	if spec, isHeadless := strings.CutPrefix(testutil.DeviceSpecs("")[0], "headless:"); isHeadless {
		api = testutil.Must(strconv.Atoi(spec))
	}
	return api, filepath.Join(os.Getenv("PATCHPROOF_HOME"), "trees", strconv.Itoa(api))
}

// command is patchproof, started as a shell would.
type command struct {
	*exec.Cmd
	host   *testHost
	output strings.Builder
	ended  chan struct{}
}

func (h *testHost) startCommand(args ...string) *command {
	ctx, cancel := context.WithTimeout(h.Context(), 4*runTimeout)
	c := &command{Cmd: exec.CommandContext(ctx, h.binary, args...), host: h, ended: make(chan struct{})}
	c.Dir, c.Env = h.work, append(os.Environ(), "PATCHPROOF_HOME="+h.home, "TMPDIR="+h.temp)
	c.Stdout, c.Stderr, c.SysProcAttr = &c.output, &c.output, &syscall.SysProcAttr{Setpgid: true}
	testutil.Check(h.T, c.Start())
	go func() {
		_ = c.Wait()
		cancel()
		close(c.ended)
	}()
	return c
}

// startRun starts the host's matrix, with its results in the named directory.
func (h *testHost) startRun(out string, more ...string) *command {
	return h.startCommand(slices.Concat([]string{"run", "--out", out}, h.matrix, more)...)
}

func (h *testHost) resolvePath(out string) string { return filepath.Join(h.work, out) }

// isRunningAfter reports whether the command is still running after wait.
func (c *command) isRunningAfter(wait time.Duration) bool {
	select {
	case <-c.ended:
		return false
	case <-time.After(wait):
		return true
	}
}

// expectExitStatus waits for the command, which must exit with one of the statuses.
func (c *command) expectExitStatus(statuses ...int) int {
	c.host.Helper()
	<-c.ended
	if !slices.Contains(statuses, c.ProcessState.ExitCode()) {
		c.host.Fatalf("%v: %v, expected a status of %v\n%s", c.Args[1:], c.ProcessState, statuses, &c.output)
	}
	return c.ProcessState.ExitCode()
}

// waitForTrials returns once the command has stored count trials, or has ended.
func (c *command) waitForTrials(out string, count int) {
	for c.isRunningAfter(time.Millisecond) {
		if c.host.countJournalTrials(out) >= count {
			return
		}
	}
}

// countJournalTrials counts the trials in the journal of a run that is under way. Without one it is -1.
func (h *testHost) countJournalTrials(out string) int {
	journal, _ := os.ReadFile(filepath.Join(h.resolvePath(out), reports.JournalFile))
	return bytes.Count(journal, []byte("\n")) - 1
}

// runWithoutFaults runs the matrix without faults.
func (h *testHost) runWithoutFaults() verdictMap {
	h.startRun("clean").expectExitStatus(0, 1)
	expected := verdictMap{}
	for _, actual := range loadTrials(h.T, h.resolvePath("clean")) {
		expected[actual.Name()] = formatVerdict(actual)
	}
	return expected
}

// clearCaches removes the boot images and the hooks' results.
func (h *testHost) clearCaches() {
	for _, cache := range append(findFiles(h.T, h.home, "derived"), "builds") {
		testutil.Check(h.T, os.RemoveAll(filepath.Join(h.home, cache)))
	}
}

// resumeAndCheck checks what a run with faults has stored, and that --resume keeps it and completes it.
func (h *testHost) resumeAndCheck(out string, expected verdictMap) {
	h.Helper()
	earlier := loadTrials(h.T, h.resolvePath(out))
	var retried, errors int
	for _, actual := range earlier {
		expected.checkTrial(h.T, actual)
		retried, errors = retried+min(len(actual.Attempts), 1), errors+strings.Count(formatVerdict(actual), "error")
	}
	h.Logf("%d of %d trials stored, %d retried, %d errors", len(earlier), len(expected), retried, errors)
	h.startRun(out, "--resume").expectExitStatus(0, 1)
	checkTrialsRetained(h.T, h.resolvePath(out), earlier)
	expected.checkCompleteRun(h.T, h.resolvePath(out))
}

func (h *testHost) waitUntil(description string, done func() bool) {
	h.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			h.Fatalf("still waiting for %s; running: %v", description, listProcesses())
		}
	}
}

type process struct {
	pid  int
	args string
}

// listProcesses lists the live processes of the namespace, except the test itself.
func listProcesses() (all []process) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, _ := strconv.Atoi(entry.Name())
		if args, _ := os.ReadFile("/proc/" + entry.Name() + "/cmdline"); pid > 1 && len(args) > 0 {
			all = append(all, process{pid, strings.ReplaceAll(string(args), "\x00", " ")})
		}
	}
	return all
}

func listMounts(t *testing.T) string {
	table, err := os.ReadFile("/proc/self/mountinfo")
	testutil.Check(t, err)
	// A disk that a test has filled has another size.
	var mountPoints []string
	for line := range strings.Lines(string(table)) {
		mountPoints = append(mountPoints, strings.Fields(line)[4])
	}
	return strings.Join(mountPoints, "\n")
}
