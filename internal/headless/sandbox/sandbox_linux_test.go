package sandbox

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// openShellSandbox opens a sandbox that runs the host's own shell.
func openShellSandbox(t *testing.T) *Sandbox {
	empty, err := Open(t.Context(), Spec{})
	if err != nil {
		t.Skip(err)
	}
	empty.Close()
	spec := Spec{Binds: map[string]string{}, Links: map[string]string{}, ReadOnlyDirs: []string{"/data/guarded"}}
	for _, name := range []string{"/bin", "/lib", "/lib64", "/usr"} {
		if target, err := os.Readlink(name); err == nil {
			spec.Links[name] = target
		} else if _, err := os.Stat(name); err == nil {
			spec.Binds[name] = name
		}
	}
	s, err := Open(t.Context(), spec)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func runScript(t *testing.T, s *Sandbox, script, input string) string {
	var stdout, stderr, log strings.Builder
	p, err := s.Start(t.Context(), Command{
		Args: []string{"/bin/sh", "-c", script}, Env: []string{"PATH=/bin:/usr/bin"},
		Stdout: &stdout, Stderr: &stderr, Log: &log,
	})
	if err != nil {
		return err.Error()
	}
	for line := range strings.Lines(input) {
		_, _ = io.WriteString(p, line)
	}
	status, err := p.Wait()
	return fmt.Sprintf("%d|%s|%s|%s|%v", status, &stdout, &stderr, &log, err)
}

func TestPrograms(t *testing.T) {
	s := openShellSandbox(t)
	for script, expected := range map[string]string{
		`printf a; printf b >&2; printf c >$PATCHPROOF_LOG; exit 3`: "3|a|b|c|<nil>",
		`read a; read b; printf $b$a`:                               "0|21|||<nil>",
		`kill -KILL $$`:                                             "137||||" + errKilled.Error(),
		`kill -TERM 1; sleep 1000 & printf done`:                    "0|done|||<nil>",
		`head -c 300000 /dev/zero | tr '\0' x`:                      "0|" + strings.Repeat("x", 300000) + "|||<nil>",
		`grep -c '^Cap[EP].*\s0*$' /proc/self/status`:               "0|2\n|||<nil>",

		`for d in / /dev /data/guarded /data; do mkdir $d/x 2>/dev/null && printf $d; done`: "0|/data|||<nil>",
	} {
		if actual := runScript(t, s, script, "1\n2\n"); actual != expected {
			t.Errorf("%s: actual %.200q, expected %.200q", script, actual, expected)
		}
	}
	if err := os.WriteFile(s.Dir()+"/data/guarded/file", []byte("host"), 0o644); err != nil {
		t.Fatal(err)
	}
	if actual := runScript(t, s, "cat guarded/file", ""); actual != "0|host|||<nil>" {
		t.Errorf("actual %q", actual)
	}
	if _, err := s.Start(t.Context(), Command{Args: []string{"/absent"}}); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("a missing program gave %v", err)
	}
}

func TestConcurrentProgramsLeakNoDescriptors(t *testing.T) {
	s := openShellSandbox(t)
	before, _ := os.ReadDir("/proc/self/fd")
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() {
			actual := runScript(t, s, fmt.Sprintf("printf %d; exit %[1]d", i), "")
			if actual != fmt.Sprintf("%d|%[1]d|||<nil>", i) {
				t.Errorf("program %d gave %q", i, actual)
			}
		})
	}
	group.Wait()
	if after, _ := os.ReadDir("/proc/self/fd"); len(after) > len(before) {
		t.Errorf("%d descriptors became %d", len(before), len(after))
	}
}

func TestPIDsWrapAround(t *testing.T) {
	s := openShellSandbox(t)
	if testing.Short() {
		t.Skip("starts many threads")
	}
	self, _ := os.Executable()
	data, err := os.ReadFile(self)
	if err = errors.Join(err, os.WriteFile(s.Dir()+"/data/test", data, 0o755)); err != nil {
		t.Fatal(err)
	}
	getNextPID := func(script string) int {
		pid, _ := strconv.Atoi(strings.Split(runScript(t, s, script+"\nsh -c 'printf $$'", ""), "|")[1])
		return pid
	}
	if pid := getNextPID("SPEND_PIDS=1 ./test -test.run=TestSpendPids >/dev/null"); pid <= pidWrapThreshold {
		t.Skipf("reached only pid %d", pid)
	}
	getNextPID("")
	if pid := getNextPID(""); pid == 0 || pid > 1000 {
		t.Errorf("the pid is %d", pid)
	}
}

// TestSpendPids is a helper of TestPidsStaySmall: a goroutine that ends locked ends its thread.
func TestSpendPids(t *testing.T) {
	if os.Getenv("SPEND_PIDS") == "" {
		t.Skip("runs inside a sandbox")
	}
	for tid := make(chan int); ; {
		go func() {
			runtime.LockOSThread()
			tid <- syscall.Gettid()
		}()
		if <-tid > pidWrapThreshold {
			return
		}
	}
}

func TestLauncherExitsWithParent(t *testing.T) {
	s := openShellSandbox(t)
	if os.Getenv("BE_PARENT") != "" {
		fmt.Println(s.launcher.Process.Pid)
		runScript(t, s, "sleep 60", "")
		return
	}
	parent := exec.Command(os.Args[0], "-test.run="+t.Name())
	parent.Env = append(os.Environ(), "BE_PARENT=1")
	stdout, _ := parent.StdoutPipe()
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	var pid int
	_, err := fmt.Fscan(bufio.NewReader(stdout), &pid)
	_, _ = parent.Process.Kill(), parent.Wait()
	if err != nil {
		t.Fatal(err)
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err != nil || strings.Contains(string(stat), ") Z ") {
			return
		}
	}
	t.Error("the launcher outlived its parent")
}
