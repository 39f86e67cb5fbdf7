package matrix

import (
	"cmp"
	"context"
	"slices"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// The reference schemes of the self-check.
const (
	KnownBad  = "prepend"
	KnownGood = "merged-dex"
)

// RuntimeHazards affect every scheme, whatever it claims.
var RuntimeHazards = []string{"preverify", "inlining", "appimage", "dex2oat"}

// IsRequired reports whether a certificate requires a pass of c, whatever kinds of change the scheme claims.
func IsRequired(c *fixtures.Case) bool {
	return c.Required || c.Hazard() == "integrity" ||
		slices.Contains(RuntimeHazards, c.Hazard()) && slices.Equal(c.Changes, []fixtures.Change{fixtures.MethodBody})
}

// SelfCheck is a trial whose verdict on a working device is known.
type SelfCheck struct {
	Case   *fixtures.Case
	Scheme string
}

// ListSelfChecks returns, for each runtime hazard at api, a check that must fail and one that must pass.
func ListSelfChecks(suite fixtures.Suite, api int) (checks []SelfCheck) {
	for _, hazard := range RuntimeHazards {
		i := slices.IndexFunc(suite, func(c *fixtures.Case) bool {
			return c.Hazard() == hazard && c.ExpectedFailure != nil && c.API.Contains(api) && IsRequired(c)
		})
		if i >= 0 {
			checks = append(checks, SelfCheck{suite[i], KnownBad}, SelfCheck{suite[i], KnownGood})
		}
	}
	return checks
}

// listSelfCheckJobs returns the self-check's jobs and schemes, and adds the cases to m.selfCheckCases.
func (m *Matrix) listSelfCheckJobs(ctx context.Context) (jobs []runner.Job, reference []schemes.Scheme, err error) {
	ids := []string{KnownBad, KnownGood}
	reference, err = catalog.LoadSchemes(ctx, ids, ".")
	suite, suiteErr := fixtures.LoadRelease(m.Suite.Version()) // not m.Suite, which may have the user's own cases
	_, deviceErr := m.IdentifyDevices(ctx)
	if err = cmp.Or(err, suiteErr, deviceErr); err != nil {
		return nil, nil, err
	}
	for _, target := range m.targets {
		for _, check := range ListSelfChecks(suite, target.API) {
			job := runner.Job{Target: target, Case: new(*check.Case), Scheme: reference[slices.Index(ids, check.Scheme)]}
			m.selfCheckCases[job.Case] = true
			jobs = append(jobs, job)
		}
	}
	return jobs, reference, nil
}

// RunSelfCheck runs only the self-check, and returns the trials that completed. It stores nothing.
func (m *Matrix) RunSelfCheck(ctx context.Context) (trials []trial.Trial, err error) {
	jobs, _, err := m.listSelfCheckJobs(ctx)
	if err != nil {
		return nil, err
	}
	err = m.runJobs(ctx, jobs, func(_ runner.Job, t trial.Trial) error {
		t.Log, t.Files, t.Attempts = nil, nil, nil
		trials = append(trials, t)
		return nil
	})
	return trials, err
}
