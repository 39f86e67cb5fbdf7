package reports

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/runner/trial"
)

// CheckConclusive returns an error if the run is incomplete or proves nothing. Such a run is no success,
// even without a finding.
func (r *Results) CheckConclusive() error {
	if reasons := r.listOmissions(); reasons != nil {
		return fmt.Errorf("the run is no success: %s", strings.Join(reasons, "; "))
	}
	return nil
}

func (r *Results) listOmissions() []string {
	return slices.Concat(r.Run.IncompleteReasons, r.listUnproven())
}

// listUnproven describes what the run proves nothing about: everything, or a scheme on a device that skipped
// all its claimed cases. A shard is only a part of a run, and is judged after the merge.
func (r *Results) listUnproven() (reasons []string) {
	isDecided := func(e *Entry) bool { return e.Verdict == trial.Pass || e.Verdict == trial.Fail }
	if r.Run.Shard.Count > 1 {
		return nil
	}
	if !slices.ContainsFunc(r.listEntries(), isDecided) {
		return []string{"nothing was proved, because no trial inside the claims passed or failed"}
	}
	for _, group := range groupBy(r.listEntries(), func(e *Entry) Key { return Key{Scheme: e.Scheme, Device: e.Device} }) {
		if !slices.ContainsFunc(group, isDecided) &&
			slices.ContainsFunc(group, func(e *Entry) bool { return e.Claimed && e.Skipped }) {
			reasons = append(reasons, fmt.Sprintf("nothing was proved of %s on %s", group[0].Scheme, group[0].Device))
		}
	}
	return reasons
}
