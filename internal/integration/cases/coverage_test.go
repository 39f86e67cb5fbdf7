package cases

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/prepend"
)

// requiredDevices lists the cases of which the built-in runtime cannot show both a failure and a
// pass, with the device that can. With PATCHPROOF_DEVICE set to that, the test checks them too.
var requiredDevices = map[string]string{
	"native/library":          "a real VM",
	"retained/native-library": "a real VM",
	"loading/private-members": "a real VM",
	"loading/package-private": "a real VM",
	"platform/obfuscated":     "a real VM",
}

// A case is trusted only once some scheme is seen to fail it, and another to pass it.
func TestEachCaseIsFailedAndPassed(t *testing.T) {
	suite, err := fixtures.Standard()
	if err != nil {
		t.Fatal(err)
	}
	specs := testutil.DeviceSpecs(catalog.DefaultDevice)
	targets, err := catalog.ParseTargets(specs)
	if err != nil {
		t.Fatal(err)
	}
	r := runner.New(suite, len(targets))
	t.Cleanup(func() { r.Close() })
	kills := string(testutil.Must(os.ReadFile("../mutation/testdata/kills.tsv")))
	for _, c := range suite {
		t.Run(c.ID, func(t *testing.T) {
			if !c.Contrast && strings.Contains(kills, "\t"+c.ID+"\t") {
				t.Skip("TestMutants requires a mutant to fail this case, and its control to pass")
			}
			if needs := requiredDevices[c.ID]; needs != "" && strings.Join(specs, ",") == catalog.DefaultDevice {
				t.Skip("needs " + needs)
			}
			t.Parallel()
			b := caseTester{t, r, targets}
			if c.Contrast {
				b.expectResult(c, prepend.New(), trial.Pass, trial.Fixed)
			} else {
				b.findFailureAndPass(c)
			}
		})
	}
}

// caseTester runs the trials of one test.
type caseTester struct {
	*testing.T
	runner  *runner.Runner
	targets []*runner.Target
}

func (b caseTester) planJobs(c *fixtures.Case, all ...schemes.Scheme) []runner.Job {
	jobs, err := b.runner.Plan(b.Context(), b.targets, fixtures.Suite{c}, all)
	if err != nil {
		b.Fatal(err)
	}
	if jobs == nil {
		b.Skip("no device has API " + c.API.String())
	}
	return jobs
}

func (b caseTester) runTrial(job runner.Job) trial.Trial {
	actual, err := b.runner.RunTrial(b.Context(), job)
	if err != nil {
		b.Fatal(err)
	}
	return actual
}

// expectResult requires one result on every device that can run the case.
func (b caseTester) expectResult(c *fixtures.Case, scheme schemes.Scheme, verdict trial.Verdict,
	outcome trial.Outcome,
) {
	for _, job := range b.planJobs(c, scheme) {
		if actual := b.runTrial(job); actual.Verdict != verdict || actual.Outcome != outcome {
			b.Errorf("expected %s, %s; got %s", verdict, outcome, actual.FormatDetails())
		} else if verdict == trial.Fail {
			b.Logf("failed by %s on %s: %s", actual.Scheme, actual.Device, actual.Reason)
		}
	}
}

func (b caseTester) findFailureAndPass(c *fixtures.Case) {
	plainLoader := testutil.Must(catalog.FindReferenceScheme("prepend+plain-loader"))
	jobs := b.planJobs(c, append(catalog.ReferenceSchemes(), plainLoader)...)
	// The baseline patch usually fails and merged-dex usually passes, so they run first.
	getPriority := func(job runner.Job) int {
		return min(slices.Index([]string{"prepend", "merged-dex"}, job.Scheme.Describe().ID), 0)
	}
	slices.SortStableFunc(jobs, func(x, y runner.Job) int { return cmp.Compare(getPriority(y), getPriority(x)) })
	by := map[trial.Verdict]string{}
	for _, job := range jobs {
		// A scheme that declines a change does not count as failing, unless the platform caused the refusal.
		actual := b.runTrial(job)
		if actual.Outcome != trial.Refused || actual.Verdict == trial.Pass || c.Hazard() == "platform" {
			by[actual.Verdict] = actual.Scheme + " on " + actual.Device
		}
		if by[trial.Pass] != "" && by[trial.Fail] != "" {
			b.Logf("passed by %s; failed by %s", by[trial.Pass], by[trial.Fail])
			return
		}
	}
	b.Errorf("passed by %q, failed by %q", by[trial.Pass], by[trial.Fail])
}
