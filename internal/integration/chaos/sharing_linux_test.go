package chaos

import (
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestConcurrentRunsShareEmptyCaches(t *testing.T) {
	for _, kind := range []string{"hooks", "headless"} {
		runRounds(t, kind, func(t *testing.T, _ *rand.Rand) {
			h := hostFactories[kind](t)
			expected := h.runWithoutFaults()
			h.clearCaches()
			for i, run := range []*command{h.startRun("0"), h.startRun("1"), h.startRun("2")} {
				run.expectExitStatus(0, 1)
				expected.checkCompleteRun(t, h.resolvePath(fmt.Sprint(i)))
			}
		})
	}
}

func TestARunTakesOverABootImageWhoseBuilderIsKilled(t *testing.T) {
	h := newHeadlessHost(t)
	expected := h.runWithoutFaults()
	h.clearCaches()
	builder := h.startRun("builder")
	h.waitUntil("the build to begin", func() bool {
		building, _ := filepath.Glob(filepath.Join(h.home, "trees/*/derived/.scratch-*"))
		return building != nil
	})
	testutil.Check(t, builder.Process.Signal(syscall.SIGSTOP))
	waiter := h.startRun("waiter")
	waiter.waitForTrials("waiter", 0)
	testutil.Check(t, builder.Process.Kill())
	waiter.expectExitStatus(0, 1)
	expected.checkCompleteRun(t, h.resolvePath("waiter"))
}

func TestATreeMayChangeUnderARun(t *testing.T) {
	runRounds(t, "headless", func(t *testing.T, random *rand.Rand) {
		api, source := findSystemTree(t)
		h := newHeadlessHost(t)
		expected := h.runWithoutFaults()
		h.clearCaches()
		add := func() *command { return h.startCommand("tree", "add", filepath.Join(source, "system")) }

		run, adding := h.startRun("replaced"), []*command{add(), add()}
		for _, c := range adding {
			c.expectExitStatus(0)
		}
		run.expectExitStatus(0, 1)
		expected.checkCompleteRun(t, h.resolvePath("replaced"))

		run = h.startRun("removed")
		run.waitForTrials("removed", 1+random.IntN(3))
		h.startCommand("tree", "remove", fmt.Sprint(api)).expectExitStatus(0)
		run.expectExitStatus(0, 1)
		expected.checkCompleteRun(t, h.resolvePath("removed"))
		add().expectExitStatus(0) // which also deletes the tree that was in use
	})
}

func TestSecondRunCannotUseLockedDirectory(t *testing.T) {
	h := newBuiltinHost(t)
	expected := h.runWithoutFaults()
	first := h.startRun("out", "--repeat", "1000")
	first.waitForTrials("out", 1)
	earlier := loadTrials(t, h.resolvePath("out"))
	for _, second := range []*command{h.startRun("out"), h.startRun("out", "--resume")} {
		second.expectExitStatus(2)
		if !strings.Contains(second.output.String(), "another run is writing to out") {
			t.Errorf("%v:\n%s", second.Args, &second.output)
		}
	}
	testutil.Check(t, first.Process.Signal(syscall.SIGINT))
	first.expectExitStatus(2)
	checkTrialsRetained(t, h.resolvePath("out"), earlier)

	// Whichever of two starts first gets the directory.
	one, other := h.startRun("both"), h.startRun("both")
	if refused := one.expectExitStatus(0, 1, 2)/2 + other.expectExitStatus(0, 1, 2)/2; refused != 1 {
		t.Errorf("%d of two runs were refused", refused)
	}
	expected.checkCompleteRun(t, h.resolvePath("both"))
}
