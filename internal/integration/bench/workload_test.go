package bench

import (
	"errors"
	"runtime"
	"slices"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
)

// workload is a set of trials on an open device, with their APKs built and their canaries run.
type workload struct {
	*runner.Runner
	jobs   []runner.Job
	trials []trial.Trial // of the last round
}

func newWorkload(b *testing.B, target *runner.Target, hazards []string, names ...string) *workload {
	b.Helper()
	suite, err := fixtures.Standard()
	testutil.Check(b, err)
	all, err := catalog.LoadSchemes(b.Context(), names, ".")
	testutil.Check(b, err)
	l := &workload{Runner: runner.New(suite, 1)}
	b.Cleanup(func() { testutil.Check(b, l.Close()) })
	cases := slices.DeleteFunc(slices.Clone(suite), func(c *fixtures.Case) bool {
		return !slices.Contains(hazards, c.Hazard())
	})
	l.jobs, err = l.Plan(b.Context(), []*runner.Target{target}, cases, all)
	testutil.Check(b, err)
	l.trials = make([]trial.Trial, len(l.jobs))
	l.runRound(b)
	return l
}

// runRound runs every trial, with the device's maximum concurrency, and returns the time taken.
// Runner.Run would close the device after it.
func (l *workload) runRound(b *testing.B) time.Duration {
	startTime := time.Now()
	var group errgroup.Group
	group.SetLimit(l.jobs[0].Target.MaxConcurrentTrials)
	for i, job := range l.jobs {
		group.Go(func() error {
			t, err := l.RunTrial(b.Context(), job)
			l.trials[i] = t
			if err == nil && (t.Verdict == trial.Error || t.Verdict == trial.Inconclusive) {
				err = errors.New(t.FormatDetails())
			}
			return err
		})
	}
	testutil.Check(b, group.Wait())
	return time.Since(startTime)
}

func parseTarget(b *testing.B, spec string) *runner.Target {
	b.Helper()
	targets, err := catalog.ParseTargets([]string{spec})
	testutil.Check(b, err)
	return targets[0]
}

// listTreeLevels lists the levels that have a system tree.
func listTreeLevels(b *testing.B) []int {
	levels, _ := catalog.ListLevels(devices.Headless)
	if len(levels) == 0 || runtime.GOOS != "linux" {
		b.Skip(needsTree)
	}
	return levels
}

const needsTree = "needs a system tree: see patchproof tree add"
