package certificate

import (
	"fmt"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/reports"
)

// selectSuite returns the suite of run: preferred, or else the released suite of the run's version.
func selectSuite(run reports.Run, preferred fixtures.Suite) (fixtures.Suite, error) {
	suite, err := preferred, error(nil)
	if version := run.GetSuiteVersion(); version != preferred.Version() {
		suite, err = fixtures.LoadRelease(version)
	}
	if err != nil || suite.Digest() != run.Suite {
		return nil, fmt.Errorf("%w; their harness is %q", errUnknownSuite, run.Harness)
	}
	return suite, nil
}

// isSuperseded reports whether the trials may have been judged by an earlier verdict rule.
func (a *assessment) isSuperseded() bool { return a.suite.Version() < fixtures.Version }

// restoreVerdict gives r.rechecked the stored verdict, from which the certificate of an earlier suite was computed.
// It adds the trial to a.rejudged if the current rule's verdict is worse.
func (a *assessment) restoreVerdict(r *recheckResult, isSelfCheck bool) {
	stored, current := r.stored, &r.rechecked
	isWorse := reports.IsWorse(current.Verdict, stored.Verdict)
	if isSelfCheck { // half of these trials must fail
		isWorse = DescribeSelfCheckFailure(stored) == "" && DescribeSelfCheckFailure(current) != ""
	}
	if isWorse {
		text := fmt.Sprintf("%s: %s, not %s", stored.Name(), current.Verdict, stored.Verdict)
		if current.Reason != "" {
			text += ": " + current.Reason
		}
		a.rejudged = append(a.rejudged, text)
	}
	current.Verdict, current.Outcome = stored.Verdict, stored.Outcome
}
