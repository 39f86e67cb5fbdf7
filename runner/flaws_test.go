package runner_test

import (
	"context"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/mergeddex"
	"github.com/patchproof/patchproof/schemes/redirect"
)

// modifiedScheme is a scheme with a change to its description, or to its patches.
type modifiedScheme struct {
	schemes.Scheme
	changeDescription func(*schemes.Description)
	changePatch       func(schemes.Fix, *schemes.Patch)
}

func (s modifiedScheme) Describe() schemes.Description {
	description := s.Scheme.Describe()
	if s.changeDescription != nil {
		s.changeDescription(&description)
	}
	return description
}

func (s modifiedScheme) Patch(ctx context.Context, fix schemes.Fix) (schemes.Patch, error) {
	patch, err := s.Scheme.Patch(ctx, fix)
	if s.changePatch != nil {
		s.changePatch(fix, &patch)
	}
	return patch, err
}

// expectRecheckedVerdict runs scheme on the case with id, and checks each trial and its Recheck.
func (r *testHarness) expectRecheckedVerdict(t *testing.T, scheme schemes.Scheme, id string, verdict trial.Verdict,
	reason string,
) []trial.Trial {
	t.Helper()
	trials := r.runTrials(scheme, id)
	for _, stored := range trials {
		rechecked := testutil.Must(runner.Recheck(r.suite.Find(id), scheme.Describe(), stored, false))
		expectVerdict(t, []trial.Trial{stored, rechecked}, verdict, reason)
	}
	return trials
}

func TestEachFlawFailsWithItsReason(t *testing.T) {
	for shim, c := range map[string]struct{ id, reason string }{
		"CrashesUnpatched":    {"loading/by-name", "the scheme breaks the unpatched app: start 1: the app crashed"},
		"CrashesLate":         {"lifecycle/long-session", "hidden failure"},
		"HidesWorkerCrash":    {"loading/by-name", "IllegalStateException: hidden failure"},
		"HidesApplyCrash":     {"loading/by-name", "OutOfMemoryError: hidden failure"},
		"HidesOwnThreadCrash": {"loading/by-name", "start 1: the app crashed"},
		"KillsItself":         {"loading/by-name", trial.SilentExitCrash},
		"DeletesFiles":        {"lifecycle/rollback", "check user-data failed: files/user-notes.txt"},
		"ClearsPreferences":   {"loading/by-name", "check user-data failed: the preferences"},
		"ReplacesApplication": {"loading/by-name", "check application failed"},
		"LosesContextLoader":  {"loading/by-name", "check class-loader failed: the main thread's"},
		"StoresWorldWritable": {"loading/by-name", "check permissions failed"},
		"LeaksPatches":        {"lifecycle/many-patches", "grows with every patch"},
		"AppliesSlowly":       {"lifecycle/apply-budget", "apply exceeded its budget twice"},
		"StartsSlowly":        {"lifecycle/start-up-budget", "start-up exceeded its budget twice: it slept"},
		"WaitsAtStartup":      {"lifecycle/start-up-budget", "start-up exceeded its budget twice: it took"},
	} {
		t.Run(shim, func(t *testing.T) {
			scheme := modifiedScheme{
				Scheme:            maliciousScheme{shim: "cheats.Flawed$" + shim},
				changeDescription: func(description *schemes.Description) { description.Exits = true },
			}
			newTestHarness(t, nil).expectRecheckedVerdict(t, scheme, c.id, trial.Fail, c.reason)
		})
	}
}

func TestSingleOverrunPasses(t *testing.T) {
	scheme, r := maliciousScheme{shim: "cheats.Flawed$StartsSlowlyOnce"}, newTestHarness(t, nil)
	for _, actual := range r.expectRecheckedVerdict(t, scheme, "lifecycle/start-up-budget", trial.Pass, "") {
		if !slices.ContainsFunc(actual.Steps, func(step trial.Step) bool { return step.Overrun != "" }) {
			t.Errorf("no overrun: %s", actual.FormatDetails())
		}
	}
}

func TestRecheckRequiresControlEvidence(t *testing.T) {
	r, scheme := newTestHarness(t, nil), maliciousScheme{shim: "cheats.Flawed$CrashesUnpatched"}
	c := r.suite.Find("loading/by-name")
	stored := r.runTrials(scheme, c.ID)[0]
	withoutControl, withoutLog := stored, stored
	withoutControl.Control, withoutLog.Files = nil, maps.Clone(stored.Files)
	delete(withoutLog.Files, "control.log")
	for _, tampered := range []trial.Trial{withoutControl, withoutLog} {
		_, err := runner.Recheck(c, scheme.Describe(), tampered, false)
		if err == nil || !strings.Contains(err.Error(), "control without the scheme") {
			t.Errorf("got %v", err)
		}
	}
}

func TestRefusalOnHostDoesNotCount(t *testing.T) {
	scheme := modifiedScheme{Scheme: mergeddex.New(), changePatch: func(fix schemes.Fix, patch *schemes.Patch) {
		if !fix.Fixed.Key.Certificate.Equal(fix.Base.Key.Certificate) {
			*patch = schemes.Patch{Unsupported: "wrong key"}
		}
	}}
	newTestHarness(t, nil).expectRecheckedVerdict(t, scheme, "integrity/wrong-signer", trial.Fail, "never received it")
}

func TestHotClaimIsTested(t *testing.T) {
	claimHot := func(description *schemes.Description) { description.Claims.Hot = true }
	r, cold := newTestHarness(t, nil), modifiedScheme{Scheme: mergeddex.New(), changeDescription: claimHot}
	r.expectRecheckedVerdict(t, cold, "loading/by-name", trial.Fail, "start 1: ")
	hot := modifiedScheme{Scheme: redirect.New(), changeDescription: claimHot}
	r.expectRecheckedVerdict(t, hot, "loading/by-name", trial.Pass, "")
	r.expectRecheckedVerdict(t, hot, "loading/provider", trial.Pass, "")
}
