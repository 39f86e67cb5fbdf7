package chaos

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"syscall"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
)

// runTimeout is far above what one run of these tests takes on a busy machine.
const runTimeout = 5 * time.Minute

// faultTest runs the same jobs again and again under faults.
type faultTest struct {
	*testing.T
	runner   *runner.Runner
	run      reports.Run
	all      []runner.Job
	jobs     []runner.Job // a part of all
	expected verdictMap
	random   *rand.Rand

	trials, retried, errors, hostFills, unopened int
}

func TestNoFaultChangesAVerdictOrLosesAResult(t *testing.T) {
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	suite, err := fixtures.Standard()
	testutil.Check(t, err)
	run := reports.NewRun(suite, catalog.ReferenceSchemes())
	c := &faultTest{T: t, runner: runner.New(suite, 3), run: run, expected: verdictMap{}, random: newRandom(0)}
	defer func() { testutil.Check(t, c.runner.Close()) }()
	// A timeout that a busy machine can exceed shows that a delay is not reported as a hang.
	c.runner.Timeouts.Start, c.runner.Timeouts.DeviceCall = faultTimeout, faultTimeout

	in := &faultInjector{random: newRandom(1), counts: map[faultKind]int{}}
	var targets []*runner.Target
	for _, api := range []int{19, 25, 28} {
		targets = append(targets, newTarget(api, faultTimeout, in.newConnWrapper(api)))
	}
	jobs, err := c.runner.Plan(t.Context(), targets, suite, catalog.ReferenceSchemes())
	testutil.Check(t, err)
	jobs = slices.DeleteFunc(jobs, func(job runner.Job) bool { return job.Case.PaddingKiB > 0 })
	c.random.Shuffle(len(jobs), func(i, j int) { jobs[i], jobs[j] = jobs[j], jobs[i] })
	c.all = jobs

	// Each batch is small enough for its APKs to stay cached.
	for batch := range slices.Chunk(jobs, 100) {
		if c.trials >= *trials {
			break
		}
		c.jobs, c.expected = batch, verdictMap{}
		in.on.Store(false)
		c.runToCompletion(func(actual *trial.Trial) { c.expected[actual.Name()] = formatVerdict(actual) }, false)
		in.on.Store(true)
		for repeat := 0; (repeat < 2 || repeat < *trials/len(jobs)+1) && c.trials < *trials; repeat++ {
			c.runToCompletion(c.recordTrial, namespaceErr == nil)
		}
	}
	t.Logf("seed %d: %d trials, %d retried, %d errors; faults %v, %d full results disks, %d devices failed to open",
		*seed, c.trials, c.retried, c.errors, in.counts, c.hostFills, c.unopened)
	if c.retried == 0 || c.errors > c.trials/5 {
		t.Error("too few trials were retried, or too many ended in an error, for this to show anything")
	}
	if namespaceErr != nil {
		t.Log("no results directory was filled: that", namespaceErr)
	}
}

func (c *faultTest) recordTrial(actual *trial.Trial) {
	c.expected.checkTrial(c.T, actual)
	c.trials, c.retried = c.trials+1, c.retried+min(len(actual.Attempts), 1)
	if actual.Verdict == trial.Error {
		c.errors++
	}
}

// runToCompletion runs the jobs into a new directory, and resumes until each has a verdict.
func (c *faultTest) runToCompletion(onTrial func(*trial.Trial), fillHost bool) {
	dir, fillAfter := c.TempDir(), -1
	if fillHost {
		dir, fillAfter = mountDisk(c.T), c.random.IntN(len(c.jobs))
	}
	var retained []*trial.Trial
	for tries, left := 0, true; left; tries++ {
		if tries == 20 {
			c.Fatal("resuming does not complete the run")
		}
		var err error
		left, err = c.resumeRun(dir, func(actual *trial.Trial) {
			onTrial(actual)
			retained = append(retained, actual)
			if len(retained) == fillAfter+1 {
				c.hostFills++
				testutil.Check(c.T, fillTmpfs(dir, c.random.Int64N(64<<10)))
			}
		})
		checkTrialsRetained(c.T, dir, retained)
		switch {
		case errors.Is(err, syscall.ENOSPC):
			// A user may retry before freeing space.
			_, _ = c.resumeRun(dir, func(actual *trial.Trial) { retained = append(retained, actual) })
			checkTrialsRetained(c.T, dir, retained)
			testutil.Check(c.T, resizeDisk(dir, defaultDiskSize))
		case err != nil:
			c.unopened++
			c.Log(err)
			c.resetTargets()
		}
		left = left || err != nil
	}
	c.expected.checkCompleteRun(c.T, dir)
	for _, name := range findFiles(c.T, dir, "*-*") {
		testutil.Check(c.T, os.Remove(dir+"/"+name)) // the evidence, so that a long run does not fill the memory
	}
}

// resetTargets clears the cached errors of devices that could not be opened, as the next run of the command would.
func (c *faultTest) resetTargets() {
	copies := map[*runner.Target]*runner.Target{}
	for i, job := range c.all {
		if copies[job.Target] == nil {
			copies[job.Target] = new(*job.Target)
		}
		c.all[i].Target = copies[job.Target]
	}
}

// resumeRun is `patchproof run --resume`. It reports whether it found anything to run.
func (c *faultTest) resumeRun(dir string, added func(*trial.Trial)) (ran bool, err error) {
	store, err := reports.ResumeStore(dir, c.run)
	if err != nil {
		return false, err
	}
	done := store.CountCompleted()
	jobs := slices.DeleteFunc(slices.Clone(c.jobs), func(job runner.Job) bool {
		return done[reports.Key{Case: job.Case.ID, Scheme: job.Scheme.Describe().ID, Device: job.Target.Spec}] > 0
	})
	store.Expect(len(jobs))
	ctx, cancel := context.WithTimeout(c.Context(), runTimeout)
	defer cancel()
	err = c.runner.Run(ctx, jobs, func(_ runner.Job, actual trial.Trial) error {
		err := store.Add(actual)
		if err == nil {
			added(&actual)
		}
		return err
	})
	if ctx.Err() != nil {
		c.Fatal("the run hung")
	}
	return len(jobs) > 0, errors.Join(err, store.Close())
}
