package trial_test

import (
	"fmt"

	"github.com/patchproof/patchproof/runner/trial"
)

// The scheme's status proves nothing: it reports success, and the probe still observes the base.
func ExampleTrial_Judge() {
	old, fixed := trial.Values{"app.Price.tax": "10"}, trial.Values{"app.Price.tax": "20"}
	t := trial.Trial{
		Claimed: true,
		Values:  map[string]trial.Values{"base": old, "fix": fixed},
		Steps: []trial.Step{
			{Action: trial.Probe, Start: 1, Build: "base", ObservedValues: old},
			{Action: trial.Apply, Start: 1, Build: "fix", SchemeStatus: &trial.SchemeStatus{Active: true}},
			{Action: trial.Probe, Start: 2, Build: "fix", SchemeStatus: &trial.SchemeStatus{Active: true}, ObservedValues: old},
		},
	}
	t.Judge()
	fmt.Println(t.Outcome, t.Verdict)
	fmt.Println(t.Reason)
	// Output:
	// stale fail
	// start 2: app.Price.tax returned "10", not "20"
}
