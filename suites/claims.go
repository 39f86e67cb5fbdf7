package suites

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/reports"
	. "github.com/patchproof/patchproof/runner/match"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// describeClaims requires each scheme to pass the cases that it claims, and to fail none of the others.
func describeClaims(d Device, tested []schemes.Scheme, suite fixtures.Suite, known reports.KnownFailures) {
	for _, scheme := range tested {
		id := scheme.Describe().ID
		for _, c := range suite {
			d.Describe(id, c.API.String(), func() {
				d.It("satisfies its claims in "+c.ID, c.ID, id, func(t trial.Trial) {
					if t.IsSkipped() {
						Skip(t.Reason)
					}
					if reason := known.FindTrialReason(&t); reason != "" {
						Skip("known failure: " + reason)
					}
					Expect(t).To(SatisfyClaims())
				})
			}, Label(c.Hazard()))
		}
	}
}
