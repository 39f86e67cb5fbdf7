package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/runner/trial"
)

// describeUnknownLevels returns a notice for each API level of the trials that is newer than the known ones.
func (r *Results) describeUnknownLevels() (notices []string) {
	for _, api := range listLevels(r.listEntries()) {
		if notice := apilevel.DescribeUnknown(api); notice != "" {
			notices = append(notices, notice)
		}
	}
	return notices
}

// describePhases returns, for each booted device, the time that its trials spent in each phase, longest first.
// Trials run concurrently, so the sum exceeds the run's duration.
func (r *Results) describePhases() (lines []string) {
	timed := filterEntries(r.listEntries(), func(e *Entry) bool { return len(e.phases) > 0 })
	for _, entries := range groupBy(timed, func(e *Entry) string { return e.Device }) {
		seconds, total := map[trial.Phase]float64{}, 0.0
		for _, e := range entries {
			for phase, duration := range e.phases {
				seconds[phase], total = seconds[phase]+duration, total+duration
			}
		}
		var parts []string
		for _, phase := range slices.SortedFunc(maps.Keys(seconds), func(a, b trial.Phase) int {
			return cmp.Or(cmp.Compare(seconds[b], seconds[a]), cmp.Compare(a, b))
		}) {
			duration := time.Duration(seconds[phase] * float64(time.Second)).Round(time.Second)
			parts = append(parts, fmt.Sprintf("%s %s (%.0f%%)", phase, duration, 100*seconds[phase]/total))
		}
		lines = append(lines, entries[0].Device+": "+strings.Join(parts, ", "))
	}
	return lines
}
