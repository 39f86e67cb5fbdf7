package library

import (
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/mergeddex"
)

// The cases in testdata use the libraries as ordinary app code does. PATCHPROOF_DEVICE runs them on real VMs.
func TestOrdinaryAppCodeIsDecided(t *testing.T) {
	suite := testutil.Must(fixtures.Suite{}.With(t.Context(), "testdata"))
	targets := testutil.Must(catalog.ParseTargets(testutil.DeviceSpecs("builtin:19,builtin:25,builtin:35")))
	r := runner.New(suite, len(targets))
	t.Cleanup(func() { testutil.Check(t, r.Close()) })
	jobs := testutil.Must(r.Plan(t.Context(), targets, suite, []schemes.Scheme{mergeddex.New()}))
	if len(jobs) == 0 {
		t.Fatal("no trial was planned")
	}
	for _, job := range jobs {
		if actual := testutil.Must(r.RunTrial(t.Context(), job)); actual.Verdict != trial.Pass {
			t.Errorf("expected a pass, got %s", actual.FormatDetails())
		}
	}
}
