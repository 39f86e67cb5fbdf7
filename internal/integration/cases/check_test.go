package cases

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/check"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/prepend"
)

// linkingHazards are the groups whose cases fail through linking. The others test a scheme's own duties.
var linkingHazards = []string{"preverify", "inlining", "appimage", "layout", "loading", "modern"}

// buildRecorder is a scheme that records the builds of a case's first patch.
type buildRecorder struct {
	schemes.Scheme
	fix *schemes.Fix
}

func (r *buildRecorder) Patch(_ context.Context, fix schemes.Fix) (schemes.Patch, error) {
	if r.fix == nil {
		r.fix = &fix
	}
	return schemes.Patch{Data: []byte("unused")}, nil
}

// openBuilds returns the base and the fixed APK of c, which no scheme has modified.
func openBuilds(t *testing.T, c *fixtures.Case) (*patchfile.File, *patchfile.Patch) {
	recorder := &buildRecorder{Scheme: prepend.New()}
	testutil.Must(runner.BuildArtifacts(t.Context(), c, recorder, 0))
	basePath, fixedPath := filepath.Join(t.TempDir(), "base.apk"), filepath.Join(t.TempDir(), "fixed.apk")
	testutil.Check(t, os.WriteFile(basePath, testutil.Must(recorder.fix.Base.APK()), 0o644),
		os.WriteFile(fixedPath, testutil.Must(recorder.fix.Fixed.APK()), 0o644))
	base := testutil.Must(patchfile.Open(basePath))
	return base, testutil.Must(patchfile.OpenPatch(fixedPath, base))
}

// Each technique is also a reference scheme. Where check has no finding for a case, its trial must not be stale or
// corrupt, nor crash. Each pair of a case and a technique runs on one of the devices, in rotation, or on all of them if
// PATCHPROOF_CHECK_ALL is set.
func TestEveryLinkingFailureHasAFinding(t *testing.T) {
	suite := testutil.Must(fixtures.Standard())
	targets := testutil.Must(catalog.ParseTargets(testutil.DeviceSpecs(catalog.DefaultDevice)))
	r := runner.New(suite, len(targets))
	t.Cleanup(func() { r.Close() })
	techniques := slices.DeleteFunc(catalog.ReferenceSchemes(), func(s schemes.Scheme) bool {
		return !slices.Contains(check.Techniques(), check.Technique(s.Describe().ID))
	})
	if len(techniques) != len(check.Techniques()) {
		t.Fatalf("%d of the techniques %v have a reference scheme", len(techniques), check.Techniques())
	}
	for caseIndex, c := range suite {
		if !slices.Contains(linkingHazards, c.Hazard()) {
			continue
		}
		t.Run(c.ID, func(t *testing.T) {
			t.Parallel()
			tester := caseTester{t, r, targets}
			base, patch := openBuilds(t, c)
			for schemeIndex, scheme := range techniques {
				jobs := tester.planJobs(c, scheme)
				if os.Getenv("PATCHPROOF_CHECK_ALL") == "" {
					jobs = jobs[(caseIndex+schemeIndex)%len(jobs):][:1]
				}
				for _, job := range jobs {
					tester.expectFindingOrNoFailure(job, base, patch)
				}
			}
		})
	}
}

func (b caseTester) expectFindingOrNoFailure(job runner.Job, base *patchfile.File, patch *patchfile.Patch) {
	info := testutil.Must(b.runner.DeviceInfo(b.Context(), job.Target))
	options := check.Options{APIs: []int{info.API}, Technique: check.Technique(job.Scheme.Describe().ID)}
	// Every prepended patch has an app-image finding, which explains only a failure of a case with an image.
	hasImage := job.Case.Hazard() == "appimage" ||
		slices.ContainsFunc(job.Case.Steps, func(step fixtures.Step) bool { return len(step.Image) > 0 })
	if slices.ContainsFunc(testutil.Must(check.Check(b.Context(), base, patch, options)).Findings,
		func(f check.Finding) bool { return hasImage || f.Kind != check.InAppImage }) {
		return
	}
	actual := b.runTrial(job)
	if actual.Verdict == trial.Fail &&
		slices.Contains([]trial.Outcome{trial.Stale, trial.Corrupt, trial.Crash}, actual.Outcome) {
		b.Errorf("%s on %s has no finding, and its trial is %s: %s", actual.Scheme, actual.Device, actual.Outcome,
			actual.Reason)
	}
}
