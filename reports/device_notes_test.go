package reports

import (
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/runner/trial"
)

func TestDeviceNotes(t *testing.T) {
	r := &Results{}
	for _, stored := range []trial.Trial{
		{Device: "adb:a", API: 28, Phases: map[trial.Phase]float64{trial.BootPhase: 30, trial.InstallPhase: 50}},
		{Device: "adb:a", API: 28, Phases: map[trial.Phase]float64{trial.InstallPhase: 40}},
		{Device: "adb:b", API: apilevel.Max() + 1},
	} {
		r.Entries = append(r.Entries, newEntry(&stored, 0, 0))
	}
	if actual := r.describePhases(); !slices.Equal(actual, []string{"adb:a: install 1m30s (75%), boot 30s (25%)"}) {
		t.Errorf("the phases are %q", actual)
	}
	if actual := r.describeUnknownLevels(); len(actual) != 1 || !strings.Contains(actual[0], "cannot be certified") {
		t.Errorf("the notices are %q", actual)
	}
}
