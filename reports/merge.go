package reports

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// MergeOptions configure the completeness checks of Merge.
type MergeOptions struct {
	// Devices are specs, each of which must have a trial.
	Devices []string
	// Partial allows an incomplete run. The merged results then list the missing parts.
	Partial bool
}

// Merge combines the results and self-checks in dirs into the new directory out. A trial that ran in several counts as
// repeated, so that a pass in one never hides a failure in another.
func Merge(out string, dirs []string, options MergeOptions) error {
	var parts, checks []*Results
	for _, dir := range dirs {
		part, err := Load(dir)
		if err != nil {
			return err
		}
		check, err := part.LoadSelfCheck()
		if err != nil {
			return err
		}
		parts = append(parts, part)
		if check != nil {
			checks = append(checks, check)
		}
	}
	run, err := mergeRuns(parts)
	if err != nil {
		return err
	}
	for _, device := range options.Devices {
		device = strings.TrimSpace(device)
		isOnDevice := func(e Entry) bool { return strings.EqualFold(e.Device, device) }
		if !slices.ContainsFunc(parts, func(part *Results) bool { return slices.ContainsFunc(part.Entries, isOnDevice) }) {
			run.IncompleteReasons = append(run.IncompleteReasons, "no trial ran on "+device)
		}
	}
	run.IncompleteReasons = append(run.IncompleteReasons, listMissingShards(parts)...)
	if len(run.IncompleteReasons) > 0 && !options.Partial {
		return fmt.Errorf("the run is incomplete: %s", strings.Join(run.IncompleteReasons, "; "))
	}
	if err := Copy(out, run, nil, parts...); err != nil || checks == nil {
		return err
	}
	if run, err = mergeRuns(checks); err != nil {
		return err
	}
	return Copy(filepath.Join(out, SelfCheckDirectory), run, nil, checks...)
}

// LoadSelfCheck loads the self-check of the run's devices, or returns nil if there was none.
func (r *Results) LoadSelfCheck() (*Results, error) {
	check, err := Load(filepath.Join(r.Dir, SelfCheckDirectory))
	if errors.Is(err, ErrNoResults) {
		return nil, nil
	}
	return check, err
}

// Copy writes the trials of parts to the new results directory out, and verifies their evidence. If include is not
// nil, it selects the trials and may modify them.
func Copy(out string, run Run, include func(*trial.Trial) bool, parts ...*Results) error {
	store, err := CreateStore(out, run)
	if err != nil {
		return err
	}
	for _, part := range parts {
		err := part.ForEachTrial(func(_ *Entry, t *trial.Trial) error {
			if include != nil && !include(t) {
				return nil
			}
			if err := part.ReadEvidence(t); err != nil {
				return fmt.Errorf("%s: %w", part.Dir, err)
			}
			return store.Add(*t)
		})
		if err != nil {
			store.results.Entries = nil // a partial copy must not be loadable as a run
			return errors.Join(err, store.Close())
		}
	}
	return store.Close()
}

// mergeRuns returns the Run that describes all of parts.
func mergeRuns(parts []*Results) (Run, error) {
	if len(parts) == 0 {
		return Run{}, errors.New("there is nothing to merge")
	}
	run := Run{Harness: parts[0].Run.Harness, Suite: parts[0].Run.Suite, SuiteVersion: parts[0].Run.SuiteVersion}
	seen := map[trialInstance]*Results{}
	for _, part := range parts {
		if err := run.CheckCompatible(part.Run); err != nil {
			return run, fmt.Errorf("%s is incompatible with the preceding directories: %w", part.Dir, err)
		}
		for _, e := range part.Entries {
			if other := seen[trialInstance{e.Key, e.startTime}]; other != nil && other != part {
				return run, fmt.Errorf("%s and %s contain the same trials", other.Dir, part.Dir)
			}
			seen[trialInstance{e.Key, e.startTime}] = part
		}
		run.addOwnCases(part.Run)
		for _, scheme := range part.Run.Schemes {
			if _, found := run.FindScheme(scheme.ID); !found {
				run.Schemes = append(run.Schemes, scheme)
			}
		}
		for _, rule := range part.Run.KnownFailures {
			if !slices.ContainsFunc(run.KnownFailures, func(r KnownFailure) bool { return r.String() == rule.String() }) {
				run.KnownFailures = append(run.KnownFailures, rule)
			}
		}
		for _, reason := range part.Run.IncompleteReasons {
			run.IncompleteReasons = append(run.IncompleteReasons, filepath.Base(part.Dir)+": "+reason)
		}
	}
	return run, nil
}

func listMissingShards(parts []*Results) (omissions []string) {
	found := map[Shard][]int{} // by the shard without its index
	for _, part := range parts {
		if shard := part.Run.Shard; shard.Count > 0 {
			plan := Shard{Count: shard.Count, Plan: shard.Plan}
			found[plan] = append(found[plan], shard.Index)
		}
	}
	comparePlans := func(a, b Shard) int { return cmp.Compare(a.Plan, b.Plan) }
	for _, plan := range slices.SortedFunc(maps.Keys(found), comparePlans) {
		limit := len(omissions) + textutil.MaxListItems
		for index := 1; index <= plan.Count && len(omissions) < limit; index++ {
			if !slices.Contains(found[plan], index) {
				omissions = append(omissions, fmt.Sprintf("shard %d/%d is missing", index, plan.Count))
			}
		}
	}
	if omissions != nil && len(found) > 1 {
		omissions = append(omissions, "the shards were not all given the same cases, schemes and devices")
	}
	return omissions
}
