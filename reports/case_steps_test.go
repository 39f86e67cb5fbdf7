package reports

import (
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestEveryStepAndFaultOfSuiteIsDescribed(t *testing.T) {
	for _, c := range testutil.Must(fixtures.Standard()) {
		for i, step := range c.Steps {
			description := describeStep(step)
			isRecorded := step.Verb == fixtures.DoProbe || step.Verb == fixtures.DoApply
			hasFault := step.Damage != "" || step.During != "" || step.Verb == fixtures.DoOat
			if !isRecorded && description.Text == "" || hasFault && !description.IsFault {
				t.Errorf("step %d of %s has the description %+v", i+1, c.ID, description)
			}
		}
	}
}
