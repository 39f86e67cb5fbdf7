package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/patchproof/patchproof/runner/trial"
)

// ErrSchemeCannotBuild is the error of RunTrial for a scheme whose Prepare or Patch fails in every case, including the
// simplest.
var ErrSchemeCannotBuild = errors.New("the scheme fails to build every case")

// minFailedCases is the number of cases that must end in an error before a scheme is tested with baselineCase.
const minFailedCases = 2

// buildHistory records whether one scheme can build anything.
type buildHistory struct {
	mu          sync.Mutex
	hasBuilt    bool
	failedCases map[string]bool
	err         error // wraps ErrSchemeCannotBuild
}

func (r *Runner) getBuildHistory(job Job) *buildHistory {
	history, _ := r.buildHistories.LoadOrStore(job.Scheme.Describe().ID, &buildHistory{failedCases: map[string]bool{}})
	return history.(*buildHistory)
}

// checkSchemeCanBuild returns an ErrSchemeCannotBuild if the earlier trials of job.Scheme have shown that it cannot.
func (r *Runner) checkSchemeCanBuild(job Job) error {
	history := r.getBuildHistory(job)
	history.mu.Lock()
	defer history.mu.Unlock()
	return history.err
}

// recordBuildResult adds t, the last attempt of job, to the history of its scheme. The errors of a trial may be the
// device's or particular to the case, so building baselineCase without a device decides.
func (r *Runner) recordBuildResult(ctx context.Context, job Job, t *trial.Trial) {
	history, baseline := r.getBuildHistory(job), r.suite.Find(baselineCase)
	history.mu.Lock()
	defer history.mu.Unlock()
	// An export has patches only for the cases that were exported.
	history.hasBuilt = history.hasBuilt || len(t.Patches) > 0 || job.Scheme.Describe().PrebuiltPatches
	if history.hasBuilt || history.err != nil || t.Verdict != trial.Error || baseline == nil {
		return
	}
	history.failedCases[t.Case] = true
	if len(history.failedCases) < minFailedCases {
		return
	}
	_, err := BuildArtifacts(ctx, baseline, job.Scheme, t.TargetSDK)
	history.hasBuilt = err == nil
	if err == nil || ctx.Err() != nil {
		return
	}
	history.err = fmt.Errorf("%s: %w, so the run stops. In %s: %w", t.Scheme, ErrSchemeCannotBuild, baselineCase, err)
}
