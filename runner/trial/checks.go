package trial

import (
	"fmt"
	"strings"
)

// minStorageGrowth is the growth in bytes between two measurements that is always allowed, for a scheme's records.
const minStorageGrowth = 1024

// evaluateChecks returns an outcome and a reason if the step at index, whose values gave outcome, failed
// a check or exceeded a budget. A budget fails only if the previous measurement exceeded it too.
func (t *Trial) evaluateChecks(index int, outcome Outcome) (Outcome, string) {
	step := &t.Steps[index]
	if len(step.FailedChecks) > 0 {
		var reasons []string
		for _, check := range step.FailedChecks {
			name, problem, _ := strings.Cut(check, ": ")
			reasons = append(reasons, fmt.Sprintf("check %s failed: %s", name, problem))
		}
		return Corrupt, strings.Join(reasons, "; ")
	}
	if step.Overrun != "" && t.isOverrunConfirmed(index) {
		operation := "start-up"
		if step.Action == Apply {
			operation = Apply
		}
		return Hang, fmt.Sprintf("%s exceeded its budget twice: it %s", operation, step.Overrun)
	}
	if sizes := t.listStoredBytes(index); step.StoredBytes != 0 && t.isStorageGrowing(sizes) {
		return Corrupt, fmt.Sprintf("the app's data grows with every patch: %v bytes", sizes)
	}
	return outcome, ""
}

// isOverrunConfirmed reports whether the last timed step of the same action before index overran too.
func (t *Trial) isOverrunConfirmed(index int) bool {
	for i := index - 1; i >= 0; i-- {
		if step := &t.Steps[i]; step.Timed && step.Action == t.Steps[index].Action {
			return step.Overrun != ""
		}
	}
	return false
}

// listStoredBytes returns the storage measurements of the steps up to lastIndex.
func (t *Trial) listStoredBytes(lastIndex int) (sizes []int) {
	for i := range lastIndex + 1 {
		if size := t.Steps[i].StoredBytes; size != 0 {
			sizes = append(sizes, size)
		}
	}
	return sizes
}

// isStorageGrowing reports whether each of the last two sizes exceeds its predecessor by more than one patch.
func (t *Trial) isStorageGrowing(sizes []int) bool {
	limit := minStorageGrowth
	if len(t.Patches) > 0 {
		limit = max(limit, t.Patches[0].Bytes)
	}
	last := len(sizes) - 1
	return last >= 2 && sizes[last]-sizes[last-1] > limit && sizes[last-1]-sizes[last-2] > limit
}
