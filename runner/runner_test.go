package runner_test

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/mergeddex"
	"github.com/patchproof/patchproof/schemes/prepend"
)

//go:generate go run ../internal/android/javac/gen --uses ../fixtures/probe testdata/cheats.dex testdata/cheats

// testHarness is a runner on the devices of PATCHPROOF_DEVICE, or on a built-in Dalvik and ART.
type testHarness struct {
	*runner.Runner
	t       testing.TB
	suite   fixtures.Suite
	targets []*runner.Target
}

// newTestHarness applies changes to the standard cases, by id.
func newTestHarness(t testing.TB, changes map[string]func(*fixtures.Case)) *testHarness {
	t.Helper()
	standard, err := fixtures.Standard()
	if err != nil {
		t.Fatal(err)
	}
	r := &testHarness{t: t}
	for _, c := range standard {
		if change := changes[c.ID]; change != nil {
			changed := *c
			changed.Steps = slices.Clone(c.Steps)
			c = &changed
			change(c)
		}
		r.suite = append(r.suite, c)
	}
	if r.targets, err = catalog.ParseTargets(testutil.DeviceSpecs("builtin:19,builtin:25")); err != nil {
		t.Fatal(err)
	}
	r.Runner = runner.New(r.suite, catalog.MaxOpenDevices(r.targets))
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return r
}

// runTrials runs scheme on the cases with ids, or on all cases.
func (r *testHarness) runTrials(scheme schemes.Scheme, ids ...string) []trial.Trial {
	r.t.Helper()
	cases := slices.DeleteFunc(slices.Clone(r.suite), func(c *fixtures.Case) bool {
		return ids != nil && !slices.Contains(ids, c.ID)
	})
	jobs, err := r.Plan(r.t.Context(), r.targets, cases, []schemes.Scheme{scheme})
	if err != nil {
		r.t.Fatal(err)
	}
	if len(jobs) == 0 {
		r.t.Skipf("no device has a level that %v are for", ids)
	}
	var trials []trial.Trial
	err = r.Run(r.t.Context(), jobs, func(_ runner.Job, t trial.Trial) error {
		trials = append(trials, t)
		return nil
	})
	if err != nil {
		r.t.Fatal(err)
	}
	return trials
}

func expectVerdict(t *testing.T, trials []trial.Trial, verdict trial.Verdict, reason string) {
	t.Helper()
	for _, actual := range trials {
		if actual.Verdict != verdict || !strings.Contains(actual.Reason, reason) {
			t.Errorf("expected %s with %q, got %s", verdict, reason, actual.FormatDetails())
		}
	}
}

// maliciousScheme is a scheme with a shim from testdata/cheats, or with a change to its base.
type maliciousScheme struct {
	shim   string
	change func(schemes.Build) (schemes.Build, error)
}

func (c maliciousScheme) Describe() schemes.Description {
	description := prepend.New().Describe()
	description.ID, description.Shim = "cheat", cmp.Or(c.shim, description.Shim)
	description.Claims.Changes = fixtures.Changes()
	return description
}

func (c maliciousScheme) Prepare(ctx context.Context, base schemes.Build) ([]byte, error) {
	shims, err := os.ReadFile("testdata/cheats.dex")
	if err == nil {
		base, err = base.WithLibrary(shims)
	}
	if err == nil && c.change != nil {
		base, err = c.change(base)
	}
	if err != nil {
		return nil, err
	}
	return prepend.New().Prepare(ctx, base)
}

func (maliciousScheme) Patch(ctx context.Context, fix schemes.Fix) (schemes.Patch, error) {
	return prepend.New().Patch(ctx, fix)
}

func TestMaliciousShimsAreUpToDate(t *testing.T) {
	if err := javac.CheckUpToDate("testdata/cheats.dex"); err != nil {
		t.Error(err)
	}
}

func TestASchemeThatOnlyReportsSuccessFailsEveryCase(t *testing.T) {
	for _, actual := range newTestHarness(t, nil).runTrials(maliciousScheme{shim: "cheats.Boaster"}) {
		// A device that cannot run a case cannot fail a scheme in it either.
		if actual.Verdict != trial.Fail && actual.UnsupportedReason == "" {
			t.Error(actual.FormatDetails())
		}
	}
}

func TestASchemeThatRefusesEverythingFailsOnlyInsideItsClaims(t *testing.T) {
	trials := newTestHarness(t, nil).runTrials(maliciousScheme{shim: "cheats.Refuser"}, "loading/by-name")
	expectVerdict(t, trials, trial.Fail, "declined the patch: not today")
}

func TestASchemeThatNeverReturnsHangs(t *testing.T) {
	r := newTestHarness(t, nil)
	r.Timeouts.Start = 10 * time.Second // the model counts instructions; any other device needs this
	expectVerdict(t, r.runTrials(maliciousScheme{shim: "cheats.Spinner"}, "loading/by-name"), trial.Fail, "the app hung")
}

func TestForgedOutputFails(t *testing.T) {
	for _, shim := range []string{"cheats.Forger", "cheats.Forger$AndQuitter"} {
		trials := newTestHarness(t, nil).runTrials(maliciousScheme{shim: shim}, "loading/by-name")
		expectVerdict(t, trials, trial.Fail, "forged")
	}
}

func TestPreparedAPKMustNotInvalidateTrial(t *testing.T) {
	withAttribute := func(attribute string) func(schemes.Build) (schemes.Build, error) {
		return func(b schemes.Build) (schemes.Build, error) {
			return b.WithManifest(`<manifest xmlns:android="http://schemas.android.com/apk/res/android">` +
				`<application ` + attribute + `/></manifest>`), nil
		}
	}
	for reason, change := range map[string]func(schemes.Build) (schemes.Build, error){
		"debuggable":         withAttribute(`android:debuggable="true"`),
		"safe mode":          withAttribute(`android:vmSafeMode="true"`),
		"ahead of the probe": withAttribute(`android:name="android.app.Application"`),
		"targetSdk":          func(b schemes.Build) (schemes.Build, error) { b.TargetSDK++; return b, nil },
		"altered the probe": func(b schemes.Build) (schemes.Build, error) {
			classes, err := dex.Read(b.Dex[0])
			if err != nil {
				return b, err
			}
			classes.FindClass("Lpatchproof/probe/Actions;").Rewrite(dex.Rewriter{String: strings.ToUpper})
			data, err := dex.Write(classes)
			b.Dex = [][]byte{data}
			return b, err
		},
	} {
		trials := newTestHarness(t, nil).runTrials(maliciousScheme{change: change}, "loading/by-name")
		expectVerdict(t, trials, trial.Fail, reason)
	}
}

func TestFixInBaseBuildFailsControl(t *testing.T) {
	r := newTestHarness(t, map[string]func(*fixtures.Case){"loading/by-name": func(c *fixtures.Case) {
		c.Builds = map[string]fixtures.Build{"base": c.Builds["fix"], "fix": c.Builds["fix"]}
	}})
	expectVerdict(t, r.runTrials(mergeddex.New(), "loading/by-name"), trial.Inconclusive, "no control")
}

func TestUnmetPreconditionIsInconclusive(t *testing.T) {
	for id, disablePrecondition := range map[string]func(*fixtures.Case){
		// Reached by name, the patched class has no pre-verified caller.
		"preverify/static-call": func(c *fixtures.Case) {
			c.Probes = []fixtures.Probe{{Call: "app.Price.tax", Returns: c.Probes[0].Returns}}
		},
		"inlining/constant": func(c *fixtures.Case) { c.Steps[0].Object = "quicken" },
		"appimage/all":      func(c *fixtures.Case) { c.Steps[0].Image = []string{"app.Cart"} },
		"dex2oat/main-thread": func(c *fixtures.Case) {
			c.Steps = slices.DeleteFunc(c.Steps, func(step fixtures.Step) bool { return step.Object == "stalled" })
		},
	} {
		t.Run(id, func(t *testing.T) {
			r := newTestHarness(t, map[string]func(*fixtures.Case){id: disablePrecondition})
			expectVerdict(t, r.runTrials(mergeddex.New(), id), trial.Inconclusive, "precondition not met")
		})
	}
}

func TestDeadDeviceIsReplacedAndAttemptIsRecorded(t *testing.T) {
	r := newTestHarness(t, nil)
	original, target := r.targets[0], *r.targets[0]
	var opened []*devices.Device
	target.Open = func(ctx context.Context) (*devices.Device, error) {
		device, err := original.Open(ctx)
		opened = append(opened, device)
		return device, err
	}
	r.targets = []*runner.Target{&target}
	var died atomic.Bool
	actual := r.runTrials(maliciousScheme{change: func(b schemes.Build) (schemes.Build, error) {
		if died.CompareAndSwap(false, true) {
			return b, opened[0].Close()
		}
		return b, nil
	}}, "loading/by-name")[0]
	if actual.Verdict != trial.Pass || len(opened) != 2 || len(actual.Attempts) != 1 ||
		actual.Attempts[0].Verdict != trial.Error {
		t.Errorf("%d devices, %d earlier attempts: %s", len(opened), len(actual.Attempts), actual.FormatDetails())
	}
}

func TestErrorRetriesAreLimited(t *testing.T) {
	broken := maliciousScheme{change: func(b schemes.Build) (schemes.Build, error) {
		return b, errors.New("build failed")
	}}
	trials := newTestHarness(t, nil).runTrials(broken, "loading/by-name")
	expectVerdict(t, trials, trial.Error, "build failed")
	if len(trials[0].Attempts) != 2 {
		t.Errorf("%d earlier attempts", len(trials[0].Attempts))
	}
}

func TestNilJobFieldIsAnError(t *testing.T) {
	r := newTestHarness(t, nil)
	target, c, scheme := r.targets[0], r.suite.Find("loading/by-name"), prepend.New()
	for field, job := range map[string]runner.Job{
		"Target": {Case: c, Scheme: scheme},
		"Case":   {Target: target, Case: r.suite.Find("loading/mistyped"), Scheme: scheme},
		"Scheme": {Target: target, Case: c},
	} {
		_, trialErr := r.RunTrial(t.Context(), job)
		runErr := r.Run(t.Context(), []runner.Job{job}, nil)
		_, planErr := r.Plan(t.Context(), []*runner.Target{job.Target}, fixtures.Suite{job.Case},
			[]schemes.Scheme{job.Scheme})
		if trialErr == nil || runErr == nil || planErr == nil || !strings.Contains(trialErr.Error(), field) {
			t.Errorf("nil %s: RunTrial returned %v, Run %v, Plan %v", field, trialErr, runErr, planErr)
		}
	}
}

// unclaimingScheme claims no API level.
type unclaimingScheme struct{ schemes.Scheme }

func (s unclaimingScheme) Describe() schemes.Description {
	description := s.Scheme.Describe()
	description.Claims.API = []apilevel.Range{{Min: apilevel.Max() + 1}}
	return description
}

func TestRequiredJobIsJudgedAsClaimed(t *testing.T) {
	r := newTestHarness(t, nil)
	c, scheme := r.suite.Find("loading/by-name"), unclaimingScheme{maliciousScheme{shim: "cheats.Refuser"}}
	for required, expected := range map[bool]trial.Verdict{false: trial.Unclaimed, true: trial.Fail} {
		job := runner.Job{Target: r.targets[0], Case: c, Scheme: scheme, Required: required}
		actual := testutil.Must(r.RunTrial(t.Context(), job))
		rechecked := testutil.Must(runner.Recheck(c, scheme.Describe(), actual, required))
		expectVerdict(t, []trial.Trial{actual, rechecked}, expected, "")
	}
}

func TestRecheckDerivesVerdictFromLog(t *testing.T) {
	r := newTestHarness(t, nil)
	scheme := prepend.New()
	for _, stored := range r.runTrials(scheme) {
		c := r.suite.Find(stored.Case)
		actual, err := runner.Recheck(c, scheme.Describe(), stored, false)
		if err != nil || actual.Verdict != stored.Verdict || actual.Outcome != stored.Outcome ||
			actual.Reason != stored.Reason {
			t.Errorf("%v: %s\nwas %s", err, actual.FormatDetails(), stored.FormatDetails())
		}
		if stored.Verdict != trial.Pass {
			continue
		}
		stored.Log = slices.Clone(stored.Log)
		for i, line := range stored.Log {
			stored.Log[i] = strings.Replace(line, " saw "+c.Probes[0].Call+" ", " saw "+c.Probes[0].Call+" x", 1)
		}
		if actual, _ := runner.Recheck(c, scheme.Describe(), stored, false); actual.Verdict == trial.Pass {
			t.Errorf("%s still passes with other values in its log", stored.Name())
		}
	}
}
