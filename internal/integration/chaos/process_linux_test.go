package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/patchproof/patchproof/internal/testutil"
)

// hostFactories create the hosts, by the kind of work that they do.
var hostFactories = map[string]func(*testing.T) *testHost{
	"builtin": newBuiltinHost, "hooks": newHookHost, "headless": newHeadlessHost,
}

// waitForRandomProgress waits for a random moment of the run. One in four is before the first trial has ended.
func waitForRandomProgress(c *command, out string, expected verdictMap, random *rand.Rand) {
	c.waitForTrials(out, 0)
	if random.IntN(4) < 3 {
		c.waitForTrials(out, 1+random.IntN(len(expected)/2))
	}
	c.isRunningAfter(time.Duration(random.Int64N(int64(20 * time.Millisecond))))
}

func TestTerminatedRunCleansUpAndResumes(t *testing.T) {
	for _, kind := range []string{"builtin", "hooks", "headless"} {
		runRounds(t, kind, func(t *testing.T, random *rand.Rand) {
			h := hostFactories[kind](t)
			expected := h.runWithoutFaults()
			for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGKILL} {
				out, status := fmt.Sprint("signal", int(signal)), 2
				if signal == syscall.SIGKILL {
					status = -1
				}
				if random.IntN(2) == 0 {
					h.clearCaches()
				}
				c := h.startRun(out)
				waitForRandomProgress(c, out, expected, random)
				earlier := h.countJournalTrials(out)
				_ = syscall.Kill(-c.Process.Pid, signal) // on a busy machine the run may be over
				c.expectExitStatus(status, 0, 1)
				if signal != syscall.SIGKILL && listProcesses() != nil {
					t.Errorf("after %v the run did not wait for %v", signal, listProcesses())
				}
				h.waitUntil("every process to end", func() bool { return listProcesses() == nil })
				if kind == "hooks" && signal == syscall.SIGKILL {
					// No process remains to remove the directory of a hook that was running.
					for _, name := range findFiles(t, h.temp, "patchproof-scheme-*") {
						testutil.Check(t, os.RemoveAll(filepath.Join(h.temp, name)))
					}
				}
				if retained := len(loadTrials(t, h.resolvePath(out))); retained < earlier {
					t.Errorf("%d of %d trials are left after %v", retained, earlier, signal)
				}
				h.resumeAndCheck(out, expected)
			}
		})
	}
}

func TestFullHostDiskLosesNoTrial(t *testing.T) {
	for _, c := range []struct{ kind, disk string }{
		{"builtin", "results"}, {"hooks", "home"}, {"hooks", "temp"}, {"headless", "home"},
	} {
		runRounds(t, c.kind+" "+c.disk, func(t *testing.T, random *rand.Rand) {
			h := hostFactories[c.kind](t)
			expected, disk := h.runWithoutFaults(), map[string]string{"results": h.work, "home": h.home, "temp": h.temp}[c.disk]
			h.clearCaches()
			// The remaining free space decides which write is the first to fail.
			maxFreeBytes := map[string]int64{"builtin": 512 << 10, "hooks": 48 << 10, "headless": 4 << 20}[c.kind]
			testutil.Check(t, fillTmpfs(disk, random.Int64N(maxFreeBytes)))
			run := h.startRun("out")
			run.expectExitStatus(2)
			if !strings.Contains(strings.ToLower(run.output.String()), "no space left") {
				t.Errorf("the cause is not named:\n%s", &run.output)
			}
			testutil.Check(t, resizeDisk(disk, defaultDiskSize))
			h.resumeAndCheck("out", expected)
		})
	}
}

func TestHeadlessDeviceFaultChangesNoVerdict(t *testing.T) {
	const launcher = "patchproof-sandbox-launcher"
	killProcess := func(p process, _ *rand.Rand) error { return syscall.Kill(p.pid, syscall.SIGKILL) }
	for _, c := range []struct {
		name, processPattern string
		inject               func(process, *rand.Rand) error
	}{
		{"app killed", "/bin/dalvikvm ", killProcess},
		{"compiler killed", "/bin/dex", killProcess},
		{"sandbox killed", launcher, killProcess},
		{"disk filled", launcher, func(p process, random *rand.Rand) error {
			return fillTmpfs(fmt.Sprintf("/proc/%d/root", p.pid), random.Int64N(64<<10))
		}},
	} {
		runRounds(t, c.name, func(t *testing.T, random *rand.Rand) {
			h := newHeadlessHost(t)
			expected, count := h.runWithoutFaults(), 0
			run := h.startRun("out")
			// A fault follows every second trial or so, at a random point of those that are under way.
			for done := 1; done < len(expected); done += 1 + random.IntN(3) {
				run.waitForTrials("out", done)
				for skip := random.IntN(40); run.isRunningAfter(time.Millisecond); {
					candidates := slices.DeleteFunc(listProcesses(), func(p process) bool {
						return !strings.Contains(p.args, c.processPattern)
					})
					if len(candidates) == 0 {
						continue
					}
					skip--
					if skip < 0 && c.inject(candidates[random.IntN(len(candidates))], random) == nil {
						count++
						break
					}
				}
			}
			run.expectExitStatus(0, 1, 2)
			if count == 0 {
				t.Error("no fault was injected")
			}
			t.Log(count, "faults")
			h.resumeAndCheck("out", expected)
		})
	}
}
