package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// DeviceInfo returns the properties of the device of target, which it opens if necessary.
func (r *Runner) DeviceInfo(ctx context.Context, target *Target) (devices.Info, error) {
	slot, err := r.pool.acquireSlot(ctx, target, r.Timeouts.DeviceCall)
	if err != nil {
		return devices.Info{}, err
	}
	defer r.pool.releaseSlot(ctx, slot, false)
	return slot.device.Info, nil
}

// QueryAPILevel returns the API level of target. It opens the device only if the level is unknown.
func (r *Runner) QueryAPILevel(ctx context.Context, target *Target) (int, error) {
	if api := cmp.Or(target.API, r.pool.getAPILevel(target)); api != 0 {
		return api, nil
	}
	info, err := r.DeviceInfo(ctx, target)
	return info.API, err
}

// Plan lists a job for each target, each case for that target's API level, and each scheme, in that
// order. It opens a target only if its level is unknown.
func (r *Runner) Plan(ctx context.Context, targets []*Target, cases fixtures.Suite, all []schemes.Scheme) (
	jobs []Job, err error,
) {
	if slices.Contains(targets, nil) || slices.Contains(cases, nil) || slices.Contains(all, nil) {
		return nil, errors.New("a target, case or scheme is nil; Suite.Find returns nil for an unknown id")
	}
	for _, target := range targets {
		api, err := r.QueryAPILevel(ctx, target)
		if err != nil {
			return nil, err
		}
		for _, c := range cases {
			for _, scheme := range all {
				if c.API.Contains(api) {
					jobs = append(jobs, Job{Target: target, Case: c, Scheme: scheme})
				}
			}
		}
	}
	return jobs, nil
}

// Run runs jobs and calls onResult, one call at a time, as each ends. It uses as many targets at once
// as may be open, and closes each after its last trial. It stops at the first error from RunTrial or onResult.
// A trial whose retries that interrupts is passed to onResult with the attempts so far.
func (r *Runner) Run(ctx context.Context, jobs []Job, onResult func(Job, trial.Trial) error) error {
	for _, job := range jobs {
		if err := job.validate(); err != nil {
			return err
		}
	}
	var resultMu sync.Mutex
	queueGroup, ctx := errgroup.WithContext(ctx)
	queueGroup.SetLimit(r.pool.maxOpen)
	for _, queue := range groupJobs(jobs) {
		queueGroup.Go(func() error {
			defer func() {
				for _, job := range queue {
					r.pool.closeIfIdle(job.Target)
				}
			}()
			trialGroup, ctx := errgroup.WithContext(ctx)
			trialGroup.SetLimit(max(queue[0].Target.MaxConcurrentTrials, 1))
			for _, job := range queue {
				trialGroup.Go(func() error {
					t, err := r.RunTrial(ctx, job)
					if t.Verdict == "" {
						return err
					}
					resultMu.Lock()
					defer resultMu.Unlock()
					return errors.Join(err, onResult(job, t))
				})
			}
			return trialGroup.Wait()
		})
	}
	return queueGroup.Wait()
}

// groupJobs returns a queue for each target. In-process targets share one, in which the jobs of a case are
// adjacent, so that its artifacts are still cached when the next API level needs them.
func groupJobs(jobs []Job) [][]Job {
	queues := groupInOrder(jobs, func(job Job) *Target {
		if job.Target.isInProcess() {
			return nil
		}
		return job.Target
	})
	for i, queue := range queues {
		if slices.ContainsFunc(queue, func(job Job) bool { return job.Target != queue[0].Target }) {
			queues[i] = slices.Concat(groupInOrder(queue, func(job Job) *fixtures.Case { return job.Case })...)
		}
	}
	return queues
}

// groupInOrder groups jobs by getKey, in the order of each key's first job.
func groupInOrder[K comparable](jobs []Job, getKey func(Job) K) (groups [][]Job) {
	indexes := map[K]int{}
	for _, job := range jobs {
		key := getKey(job)
		if _, found := indexes[key]; !found {
			indexes[key], groups = len(groups), append(groups, nil)
		}
		groups[indexes[key]] = append(groups[indexes[key]], job)
	}
	return groups
}
