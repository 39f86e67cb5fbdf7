package reports

import (
	"fmt"
	"maps"
	"strings"
)

// Plan counts the trials that a run must contain, with their repeats. Its keys have a device's kind and API level
// and not its address, which may change before the run is resumed.
type Plan map[string]int

// AddTrials adds count repeats of the trial key, whose device has the level api.
func (p Plan) AddTrials(key Key, api, count int) { p[formatPlanKey(key, api)] += count }

func formatPlanKey(key Key, api int) string {
	kind, _, _ := strings.Cut(key.Device, ":")
	return fmt.Sprintf("%s %s %s:%d", key.Case, key.Scheme, kind, api)
}

func countEntries(entries []Entry) Plan {
	counts := Plan{}
	for _, e := range entries {
		counts.AddTrials(e.Key, e.API, 1)
	}
	return counts
}

// mergePlans returns the smallest plan that contains each of plans.
func mergePlans(plans ...Plan) Plan {
	merged := Plan{}
	for _, plan := range plans {
		for key, count := range plan {
			merged[key] = max(merged[key], count)
		}
	}
	return merged
}

// findMissing returns the part of p that entries do not complete, and the number of missing trials.
func (p Plan) findMissing(entries []Entry) (incomplete Plan, missingCount int) {
	incomplete, stored := maps.Clone(p), countEntries(entries)
	for key, count := range p {
		if stored[key] >= count {
			delete(incomplete, key)
		} else {
			missingCount += count - stored[key]
		}
	}
	return incomplete, missingCount
}
