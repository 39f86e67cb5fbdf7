package matrix

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
)

// selectShard returns the jobs of shard, and sets shard.Plan to the digest of all jobs. Shards are
// contiguous ranges in a fixed order, so that each boots as few devices as possible. The schemes of
// one case on one device stay in one shard, because they share its canary.
func selectShard(jobs []runner.Job, shard *reports.Shard) ([]runner.Job, error) {
	slices.SortStableFunc(jobs, func(a, b runner.Job) int {
		return cmp.Or(a.Target.API-b.Target.API, cmp.Compare(a.Target.Spec, b.Target.Spec),
			cmp.Compare(a.Case.ID, b.Case.ID), cmp.Compare(a.Scheme.Describe().ID, b.Scheme.Describe().ID))
	})
	// The digest omits the spec, so that each machine may reach its device at another address.
	plan := sha256.New()
	var groupStarts []int // the index of the first job of each case on each device
	for i, job := range jobs {
		fmt.Fprintf(plan, "%d %q %q\n", job.Target.API, job.Case.ID, job.Scheme.Describe().ID)
		if i == 0 || job.Target != jobs[i-1].Target || job.Case != jobs[i-1].Case {
			groupStarts = append(groupStarts, i)
		}
	}
	count := len(groupStarts)
	if shard.Count > count {
		return nil, fmt.Errorf("--shard: this run cannot be split into more than %d", count)
	}
	shard.Plan = fmt.Sprintf("%x", plan.Sum(nil))
	groupStarts = append(groupStarts, len(jobs))
	return jobs[groupStarts[(shard.Index-1)*count/shard.Count]:groupStarts[shard.Index*count/shard.Count]], nil
}
