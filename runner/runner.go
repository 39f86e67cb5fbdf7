// Package runner runs trials: one case with one scheme on one device, or a matrix of them.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// Timeouts bound the runner's waits. Each is far above what a slow but working device needs.
type Timeouts struct {
	// Start bounds one start of the app, with all its actions. If the start is unfinished after a log
	// synchronization and a further Exit, the outcome is a hang. The default is 2 minutes.
	Start time.Duration
	// Exit bounds the wait for the system to log the exit of a process that has finished or crashed.
	// The default is 10 seconds.
	Exit time.Duration
	// Build bounds each call of a scheme's Prepare and Patch. The default is 30 minutes.
	Build time.Duration
	// DeviceCall bounds each call to an open device. The default, 0, keeps the device's own timeouts:
	// 3 minutes for pm, am, cmd and transfers, and 30 seconds for other responses.
	DeviceCall time.Duration
}

// DefaultTimeouts returns timeouts that suit an emulator without hardware acceleration.
func DefaultTimeouts() Timeouts {
	return Timeouts{Start: 2 * time.Minute, Exit: 10 * time.Second, Build: 30 * time.Minute}
}

// withSchemeOverrides returns t with Start and Build replaced by the non-zero timeouts of scheme.
func (t Timeouts) withSchemeOverrides(scheme schemes.Scheme) Timeouts {
	own := scheme.Describe()
	t.Start, t.Build = cmp.Or(own.StartTimeout, t.Start), cmp.Or(own.BuildTimeout, t.Build)
	return t
}

// maxAttempts is the number of times that a trial runs while its verdict is an error.
const maxAttempts = 3

// Runner runs trials, and owns the devices that it opens for them. Its methods are safe for
// concurrent use.
type Runner struct {
	// Timeouts may be changed before the first trial.
	Timeouts Timeouts

	suite     fixtures.Suite
	pool      *devicePool
	artifacts cache[artifactsKey, *caseArtifacts]
	baseApps  cache[baseAppKey, caseApp]
	// buildHistories has a *buildHistory for each scheme's id.
	buildHistories sync.Map
}

// New returns a runner that finds canaries in suite, and keeps at most maxDevices devices open.
func New(suite fixtures.Suite, maxDevices int) *Runner {
	return &Runner{
		Timeouts: DefaultTimeouts(), suite: suite, pool: newDevicePool(maxDevices),
		artifacts: newCache[artifactsKey, *caseArtifacts](), baseApps: newCache[baseAppKey, caseApp](),
	}
}

// Close releases every device. No trial may be running.
func (r *Runner) Close() error { return r.pool.close() }

// Job is a trial to run.
type Job struct {
	Target *Target
	Case   *fixtures.Case
	Scheme schemes.Scheme
	// Required judges the trial as claimed whatever Scheme claims, so that refusing the patch fails.
	Required bool
}

func (j Job) validate() error {
	switch {
	case j.Target == nil:
		return errors.New("the job's Target is nil")
	case j.Case == nil:
		return errors.New("the job's Case is nil; Suite.Find returns nil for an unknown id")
	case j.Scheme == nil:
		return errors.New("the job's Scheme is nil")
	}
	if d := j.Scheme.Describe(); d.SuiteVersion != 0 && d.SuiteVersion != j.Case.SuiteVersion() {
		return fmt.Errorf("the patches of %s are for suite %d, and the job's Case is of suite %d; see catalog.SelectSuite",
			d.ID, d.SuiteVersion, j.Case.SuiteVersion())
	}
	return nil
}

// RunTrial runs one trial. If the verdict is an error it retries, on a new device if the old one has
// died. It returns an error if job has a nil field, the device cannot be opened, ctx ends, or for ErrSchemeCannotBuild.
// If that interrupts the retries, it also returns the last attempt, whose verdict is an error.
func (r *Runner) RunTrial(ctx context.Context, job Job) (last trial.Trial, err error) {
	if err := job.validate(); err != nil {
		return last, err
	}
	for attempt := 1; ; attempt++ {
		if err := r.checkSchemeCanBuild(job); err != nil {
			return last, err
		}
		slot, err := r.pool.acquireSlot(ctx, job.Target, r.Timeouts.DeviceCall)
		if err != nil && (attempt == 1 || ctx.Err() != nil) {
			return last, err
		}
		if err != nil {
			last.Error += "; the device could not be replaced: " + err.Error()
			last.Judge()
			return last, nil
		}
		t := r.runAttempt(ctx, slot, job)
		r.pool.releaseSlot(ctx, slot, t.Error != "")
		if t.Verdict == trial.Error && ctx.Err() != nil {
			return last, context.Cause(ctx)
		}
		if attempt > 1 {
			t.Attempts, last.Attempts = last.Attempts, nil
			t.Attempts = append(t.Attempts, last)
		}
		if t.Verdict != trial.Error || attempt == maxAttempts {
			r.recordBuildResult(ctx, job, &t)
			return t, nil
		}
		activity.Warn(ctx, fmt.Sprintf("Retrying %s after an error (attempt %d of %d)", t.Name(), attempt+1, maxAttempts),
			t.Error)
		last = t
	}
}

// runAttempt runs job once on the device of slot, and judges the result.
func (r *Runner) runAttempt(ctx context.Context, slot *deviceSlot, job Job) trial.Trial {
	c, description := job.Case, job.Scheme.Describe()
	t := trialstep.NewTrial(slot.device, description)
	t.Case, t.CasesPath, t.TargetSDK = c.ID, c.Directory, cmp.Or(description.Claims.TargetSDK, t.API)
	t.Claimed = job.Required || description.Claims.Covers(t.API, c.Changes)
	t.ChangesNativeCode = slices.Contains(c.Changes, fixtures.Native)
	_, isCanary := job.Scheme.(canaryScheme)
	var err error
	if !c.API.Contains(t.API) {
		err = fmt.Errorf("%w: the case is for API %s", devices.ErrUnsupported, c.API)
	} else if !isCanary {
		t.AddDuration(trial.BootPhase, time.Duration(slot.bootDuration.Swap(0)))
		stopTimer := t.StartTimer(trial.CanaryPhase)
		err = r.checkCanaries(ctx, slot, c, &t)
		stopTimer()
	}
	if err == nil && t.PreconditionsMet() {
		err = r.runCase(ctx, slot, job, &t)
	}
	if err == nil && !isCanary && c.HasChecks() && t.NeedsControl() {
		err = r.runControl(ctx, slot, c, &t)
	}
	// The control shows whether the case or the scheme needs what the device lacks. Without it, the scheme is assumed to.
	if errors.Is(err, devices.ErrUnsupported) && !isCanary && c.HasChecks() && t.HasStubFramework() && t.Package != "" {
		_ = r.runControl(ctx, slot, c, &t)
	}
	trialstep.FinishTrial(&t, err)
	return t
}

// runCase installs the scheme's app, executes the case's steps, and records them in t.
func (r *Runner) runCase(ctx context.Context, slot *deviceSlot, job Job, t *trial.Trial) (err error) {
	stopTimer := t.StartTimer(trial.BuildPhase)
	artifacts, err := r.getArtifacts(ctx, job.Case, job.Scheme, t.TargetSDK)
	if err != nil {
		return err
	}
	t.Package, t.MarkerValues = artifacts.packageName, artifacts.markers
	t.Values = computeExpectedValues(job.Case, t.MarkerValues)
	base, err := artifacts.prepareAPK(ctx, fixtures.Base)
	stopTimer()
	if err != nil || base.violation != "" {
		t.Files[fixtures.Base+apkExtension], t.Violation = base.apk, base.violation
		return err
	}

	lock, _ := slot.packageLocks.LoadOrStore(t.Package, new(sync.Mutex))
	lock.(*sync.Mutex).Lock()
	defer lock.(*sync.Mutex).Unlock()
	app, err := slot.device.NewApp(ctx, t.Package)
	if err != nil {
		return err
	}
	defer func() {
		defer t.StartTimer(trial.RemovePhase)()
		err = errors.Join(err, app.Remove(ctx))
		for _, line := range app.Log.Lines() {
			t.Log = append(t.Log, line.String())
		}
	}()
	timeouts := r.Timeouts.withSchemeOverrides(job.Scheme)
	executor := &deviceExecutor{trial: t, artifacts: artifacts, device: slot.device, app: app, timeouts: timeouts}
	if err := executor.installBuild(ctx, fixtures.Base); err != nil {
		return err
	}
	// An earlier attempt or repeat had the same package name. Its processes have exited, but the log
	// can lag, and their lines must not be attributed to the first start.
	if err := app.SyncLog(ctx); err != nil {
		return err
	}
	_, isCanary := job.Scheme.(canaryScheme)
	if failure := job.Case.ExpectedFailure; isCanary && failure != nil && failure.Preverified != nil {
		actual, err := app.ListPreverifiedClasses(ctx)
		if err != nil {
			return err
		}
		actual = intersectClasses(actual, failure.Preverified)
		t.Preconditions = append(t.Preconditions, newClassesCheck("pre-verified classes", failure.Preverified, actual))
	}
	return executeSteps(ctx, job.Case, job.Scheme.Describe(), t, executor)
}

func computeExpectedValues(c *fixtures.Case, markers map[string]int32) map[string]trial.Values {
	values := map[string]trial.Values{}
	for build := range c.Builds {
		values[build] = c.ExpectedValues(build, markers[build])
	}
	return values
}

// apkExtension follows a build's name in the key of its APK in Trial.Files.
const apkExtension = ".apk"
