package chaos

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

// verdictMap maps each trial's name to its verdict and outcome in a run without faults.
type verdictMap map[string]string

func formatVerdict(t *trial.Trial) string { return fmt.Sprint(t.Verdict, " ", t.Outcome) }

// checkTrial fails for a trial that a fault has changed into anything but an error.
func (expected verdictMap) checkTrial(t *testing.T, actual *trial.Trial) {
	t.Helper()
	if actual.Verdict != trial.Error && formatVerdict(actual) != expected[actual.Name()] {
		t.Errorf("expected %s, got %s\n%v\n%s",
			expected[actual.Name()], actual.FormatDetails(), actual.Starts, strings.Join(actual.Log, "\n"))
	}
}

// loadTrials reads a results directory with all its evidence. One without results has no trials.
func loadTrials(t *testing.T, dir string) (all []*trial.Trial) {
	t.Helper()
	results, err := reports.Load(dir)
	if errors.Is(err, reports.ErrNoResults) {
		return nil
	}
	testutil.Check(t, err)
	testutil.Check(t, results.ForEachTrial(func(_ *reports.Entry, actual *trial.Trial) error {
		all = append(all, actual)
		return results.ReadEvidence(actual)
	}))
	return all
}

// checkTrialsRetained fails unless every one of the earlier trials is in the directory, if only as an attempt.
func checkTrialsRetained(t *testing.T, dir string, earlier []*trial.Trial) {
	t.Helper()
	id := func(t *trial.Trial) string { return fmt.Sprint(t.Name(), " at ", t.StartTime.UnixNano()) }
	found := map[string]bool{}
	for _, actual := range loadTrials(t, dir) {
		found[id(actual)] = true
		for _, attempt := range actual.Attempts {
			found[id(&attempt)] = true
		}
	}
	for _, earlierTrial := range earlier {
		if !found[id(earlierTrial)] {
			t.Errorf("%s has been lost", id(earlierTrial))
		}
	}
}

// checkCompleteRun fails unless the directory is that of a finished run, with each trial once and as expected.
func (expected verdictMap) checkCompleteRun(t *testing.T, dir string) {
	t.Helper()
	all, onTrial := loadTrials(t, dir), map[string]bool{}
	for _, actual := range all {
		expected.checkTrial(t, actual)
		if actual.Verdict == trial.Error || onTrial[actual.Name()] {
			t.Errorf("an error or a duplicate: %s", actual.FormatDetails())
		}
		onTrial[actual.Name()] = true
	}
	results, err := reports.Load(dir)
	testutil.Check(t, err)
	_, unreferenced, err := results.ListEvidence()
	testutil.Check(t, err)
	unreferenced = append(unreferenced, findFiles(t, dir, "*.part")...)
	if len(all) != len(expected) || results.Run.IncompleteReasons != nil || unreferenced != nil {
		t.Errorf("%d of %d trials, incomplete for %q, unreferenced files %q",
			len(all), len(expected), results.Run.IncompleteReasons, unreferenced)
	}
}
