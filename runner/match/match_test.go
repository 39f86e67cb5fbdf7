package match

import (
	"strings"
	"testing"

	"github.com/onsi/gomega"

	"github.com/patchproof/patchproof/runner/trial"
)

func TestMatchersCompareWholeValues(t *testing.T) {
	g := gomega.NewWithT(t)
	result := trial.Trial{
		Package: "a.b", Verdict: trial.Fail,
		Steps: []trial.Step{{Action: trial.Probe, ObservedValues: trial.Values{"app.Cart.total": "123"}}},
		Log:   []string{"01-02 10:00:00.000    10    11 I patchproof: a.b 3 compiler 12"},
	}
	g.Expect(result).To(HaveObserved("123"))
	g.Expect(result).NotTo(HaveObserved("2"))
	g.Expect(result).To(HaveProbeEvent(3, "compiler", "12"))
	g.Expect(result).NotTo(HaveProbeEvent(3, "compiler", "1"))
	g.Expect(result).NotTo(HaveProbeEvent(2, "compiler", "12"))
	g.Expect(Pass().FailureMessage(result)).To(gomega.Equal("Expected the trial to pass:\n" + result.FormatDetails()))
	if message := Pass().NegatedFailureMessage(result); !strings.HasPrefix(message, "Expected the trial not to pass") {
		t.Errorf("got %q", message)
	}
}

func TestTrialWithoutResultIsAMatchError(t *testing.T) {
	steps := []trial.Step{{}}
	for _, actual := range []any{
		nil, "text", trial.Trial{Verdict: trial.Fail},
		trial.Trial{Verdict: trial.Inconclusive, Steps: steps}, trial.Trial{Verdict: trial.Error, Steps: steps},
	} {
		if _, err := SatisfyClaims().Match(actual); err == nil {
			t.Errorf("expected an error for %v", actual)
		}
	}
}
