package certificate

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// batchSize is the number of trials that are rechecked concurrently before they are accepted, in order.
const batchSize = 256

// recheckResult is a stored trial, and the trial computed from its evidence.
type recheckResult struct {
	stored    *trial.Trial
	rechecked trial.Trial
	hasLog    bool
	err       error
}

// recheckTrials recomputes each trial from its evidence, and passes those that match their record to accept.
func (a *assessment) recheckTrials(results *reports.Results, accept func(*trial.Trial)) error {
	var batch []*recheckResult
	var work errgroup.Group
	work.SetLimit(runtime.GOMAXPROCS(0))
	flush := func() {
		_ = work.Wait() // each result has its own error
		for _, r := range batch {
			if err := cmp.Or(a.checkLogIsUnique(r), r.err); err != nil {
				a.addProblem("%s: %v", r.stored.Name(), err)
			} else {
				if a.isSuperseded() {
					a.restoreVerdict(r, results == a.selfCheck)
				}
				// The reason is explanatory text, and its wording is that of the release that wrote it.
				r.rechecked.Reason = r.stored.Reason
				accept(&r.rechecked)
			}
		}
		batch = nil
	}
	defer flush()
	return results.ForEachTrial(func(_ *reports.Entry, stored *trial.Trial) error {
		r := &recheckResult{stored: stored}
		work.Go(func() error {
			r.rechecked, r.err = a.recheckTrial(results, stored)
			r.hasLog = len(stored.Starts) > 0 && len(stored.Log) > 0
			for _, t := range []*trial.Trial{stored, &r.rechecked} {
				t.Log, t.Files, t.Attempts = nil, nil, nil // a batch of APKs would use too much memory
			}
			return nil
		})
		batch = append(batch, r)
		if len(batch) == batchSize {
			flush()
		}
		return nil
	})
}

func (a *assessment) recheckTrial(results *reports.Results, stored *trial.Trial) (t trial.Trial, err error) {
	c := a.suite.Find(stored.Case)
	scheme, actual := results.Run.FindScheme(stored.Scheme)
	switch {
	case c == nil || !c.API.Contains(stored.API):
		return t, fmt.Errorf("the suite has no such case for API %d", stored.API)
	case !actual:
		return t, fmt.Errorf("the trial is of another scheme, %q", stored.Scheme)
	case stored.TargetSDK != cmp.Or(scheme.Claims.TargetSDK, stored.API):
		return t, fmt.Errorf("targetSdk %d is not the claimed one", stored.TargetSDK)
	case detectDeviceKind(stored) != devices.Kind(stored.Kind):
		return t, fmt.Errorf("the trial did not run on a device of the kind %q", stored.Kind)
	}
	var failedAttempt *trial.Trial
	for _, attempt := range stored.Attempts {
		wasError := attempt.Verdict == trial.Error
		attempt.Judge()
		if attempt.Verdict == trial.Fail {
			failedAttempt = &attempt
		}
		if attempt.Verdict != trial.Error && (!a.isSuperseded() || !wasError) {
			return t, fmt.Errorf("the trial was run again after the verdict %s", attempt.Verdict)
		}
	}
	if err := results.ReadEvidence(stored); err != nil {
		return t, err
	}
	if t, err = runner.Recheck(c, scheme.Describe(), *stored, matrix.IsRequired(c)); err != nil {
		return t, err
	}
	err = a.compareRecord(c, scheme.Describe(), stored, &t)
	if failedAttempt != nil { // the current rule would not have run the trial again
		t.Verdict, t.Reason = failedAttempt.Verdict, failedAttempt.Reason
	}
	return t, err
}

// compareRecord returns an error if stored differs from t, which was computed from its evidence. In an earlier suite
// the verdicts may differ, and t then has that of the current rule.
func (a *assessment) compareRecord(c *fixtures.Case, scheme schemes.Description, stored, t *trial.Trial) error {
	// These end a recheck immediately, and none can be a pass.
	endedEarly := t.Verdict == trial.Error || stored.Violation != "" || stored.UnsupportedReason != ""
	mayDiffer := a.isSuperseded()
	switch {
	case !mayDiffer && (t.Verdict != stored.Verdict || !endedEarly && t.Outcome != stored.Outcome):
		return fmt.Errorf("the record has %s %s, but the evidence gives %s %s",
			stored.Verdict, stored.Outcome, t.Verdict, t.Outcome)
	case !endedEarly && !hasEqualJSON(t.Steps, stored.Steps):
		return errors.New("the record's steps are not those in the log")
	case t.Verdict != trial.Inconclusive || !endedEarly:
		return a.validateAgainstLogs(c, stored, t)
	}
	// Without UnsupportedReason, the recheck continues to the end of the evidence.
	supported := *stored
	supported.UnsupportedReason = ""
	supported, _ = runner.Recheck(c, scheme, supported, matrix.IsRequired(c)) // a valid log ends early
	if supported.Verdict == trial.Fail {
		if !mayDiffer {
			return errors.New("the record has an unsupported trial, but the evidence shows a failure")
		}
		t.Verdict, t.Reason = supported.Verdict, supported.Reason
	}
	return a.validateAgainstLogs(c, stored, &supported)
}

// checkLogIsUnique rejects a log that two trials share. Each log contains a nonce, so no two are equal.
func (a *assessment) checkLogIsUnique(r *recheckResult) error {
	if !r.hasLog {
		return nil
	}
	t := r.stored
	if other, seen := a.logs[t.Evidence[0]]; seen {
		return fmt.Errorf("the log is also that of %s", other)
	}
	a.logs[t.Evidence[0]] = t.Name()
	return nil
}

// detectDeviceKind returns t.Kind, or Builtin if t.Device or t.Explanations contradict a kind that can certify.
func detectDeviceKind(t *trial.Trial) devices.Kind {
	kind := devices.Kind(t.Kind)
	named, _, _ := strings.Cut(t.Device, ":")
	if CanCertify(kind) && (named != t.Kind || len(t.Explanations) > 0) {
		return devices.Builtin
	}
	return kind
}

func hasEqualJSON(x, y any) bool {
	first, errFirst := json.Marshal(x)
	second, errSecond := json.Marshal(y)
	return errFirst == nil && errSecond == nil && bytes.Equal(first, second)
}
