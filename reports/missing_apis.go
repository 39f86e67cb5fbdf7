package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// describeMissingAPIs returns a line for each API that made one of entries inconclusive, the most frequent first.
func describeMissingAPIs(entries []*Entry) (lines []string) {
	getName := func(e *Entry) string { return trialstep.ParseMissingAPI(e.Reason) }
	groups := groupBy(filterByVerdict(entries, trial.Inconclusive), getName)
	slices.SortFunc(groups, func(a, b []*Entry) int {
		return cmp.Or(cmp.Compare(len(b), len(a)), cmp.Compare(getName(a[0]), getName(b[0])))
	})
	for _, group := range groups {
		if name := getName(group[0]); name != "" {
			lines = append(lines, fmt.Sprintf("%s: %s", textutil.TruncateText(name), textutil.Pluralize(len(group), "trial")))
		}
	}
	return lines
}
