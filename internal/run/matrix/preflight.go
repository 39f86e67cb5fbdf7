package matrix

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/runner"
)

// ListUnmetPreconditions describes the preconditions of required and claimed cases that a device is known not to
// meet. It examines only the devices that IdentifyDevices has opened; the others are made to meet them all.
func (m *Matrix) ListUnmetPreconditions(ctx context.Context) (descriptions []string, err error) {
	jobs, err := m.ListJobs(ctx, m.Suite)
	if err != nil {
		return nil, err
	}
	jobs = slices.DeleteFunc(jobs, func(job runner.Job) bool {
		isClaimed := job.Scheme.Describe().Claims.Covers(job.Target.API, job.Case.Changes)
		_, isOpened := m.deviceInfos[job.Target]
		return !isOpened || !job.Required && !isClaimed
	})
	reasons, err := m.runner.FindUnsupported(ctx, jobs)
	if err != nil {
		return nil, err
	}
	type key struct{ spec, reason string }
	var keys []key
	caseIDs := map[key][]string{}
	for i, reason := range reasons {
		if reason == nil {
			continue
		}
		k := key{jobs[i].Target.Spec, reason.Error()}
		if caseIDs[k] == nil {
			keys = append(keys, k)
		}
		caseIDs[k] = append(caseIDs[k], jobs[i].Case.ID)
	}
	for _, k := range keys {
		descriptions = append(descriptions,
			fmt.Sprintf("a device that can run %s; %s cannot: %s", strings.Join(caseIDs[k], ", "), k.spec, k.reason))
	}
	return descriptions, nil
}
