package reports

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/runner/trial"
)

// groupBy groups entries by key, in the order of each key's first occurrence.
func groupBy[K comparable](entries []*Entry, key func(*Entry) K) (groups [][]*Entry) {
	indexes := map[K]int{}
	for _, e := range entries {
		k := key(e)
		if _, found := indexes[k]; !found {
			indexes[k], groups = len(groups), append(groups, nil)
		}
		groups[indexes[k]] = append(groups[indexes[k]], e)
	}
	return groups
}

func (r *Results) listEntries() []*Entry {
	entries := make([]*Entry, len(r.Entries))
	for i := range entries {
		entries[i] = &r.Entries[i]
	}
	return entries
}

func filterEntries(entries []*Entry, include func(*Entry) bool) (included []*Entry) {
	for _, e := range entries {
		if include(e) {
			included = append(included, e)
		}
	}
	return included
}

func filterByVerdict(entries []*Entry, verdict trial.Verdict) []*Entry {
	return filterEntries(entries, func(e *Entry) bool { return e.Verdict == verdict })
}

// listKeys returns the distinct keys of entries, sorted.
func listKeys[K cmp.Ordered](entries []*Entry, key func(*Entry) K) (keys []K) {
	for _, group := range groupBy(entries, key) {
		keys = append(keys, key(group[0]))
	}
	slices.Sort(keys)
	return keys
}

func listLevels(entries []*Entry) []int {
	return listKeys(entries, func(e *Entry) int { return e.API })
}

func findWorstEntry(entries []*Entry) *Entry {
	return slices.MaxFunc(entries, func(a, b *Entry) int { return rankVerdict(a.Verdict) - rankVerdict(b.Verdict) })
}

// formatVerdict returns the verdict, followed by the outcome if the trial is a finding.
func (e *Entry) formatVerdict() string {
	if !e.Outcome.ExplainsVerdict(e.Verdict) || isPassing(e.Verdict) {
		return string(e.Verdict)
	}
	return fmt.Sprintf("%s (%s)", e.Verdict, e.Outcome)
}
