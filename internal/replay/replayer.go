package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"sync"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/runner"
)

// Result is what a device did with a run.
type Result struct {
	Run *Run
	// Lines is nil if the run could not be started.
	Lines []string
	// Undefined maps the index of a line to the undefined behavior that a model reported for it.
	// The index after the last line is that of the step that killed the process.
	Undefined map[int]string
	Died      bool
	// Err is set if the run neither completed nor crashed.
	Err error

	log []string
}

// MarshalJSON writes a line of `replay --json`.
func (r *Result) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Program   string   `json:"program"`
		Run       int      `json:"run"`
		Lines     []string `json:"lines"`
		Undefined []int    `json:"undefined"`
		Died      bool     `json:"died"`
	}{r.Run.Program.Name, r.Run.Index, r.Lines, selectIndexes(len(r.Lines), r.isUndefined), r.Died})
}

func (r *Result) isUndefined(line int) bool { return r.Undefined[line] != "" }

// selectIndexes lists the numbers below n that match. It is never nil, which JSON would write as null.
func selectIndexes(n int, match func(int) bool) []int {
	list := []int{}
	for i := range n {
		if match(i) {
			list = append(list, i)
		}
	}
	return list
}

// Replayer performs runs on devices.
type Replayer struct {
	Targets []*runner.Target
	// Progress, if not nil, is called after each run, on any goroutine.
	Progress func()
}

// Replay performs each run whose level one of the devices has, and returns the results in the
// runs' order. The error is about a device; one about a single run is in its result.
func (p Replayer) Replay(ctx context.Context, runs []*Run) ([]*Result, error) {
	results := make([]*Result, len(runs))
	err := p.forEachRun(ctx, runs, func(ctx context.Context, app *installation, i int) {
		results[i] = app.executeRun(ctx, runs[i], 0)
	})
	return slices.DeleteFunc(results, func(r *Result) bool { return r == nil }), err
}

// A runHandler handles the run with an index, on an app in that run's state.
type runHandler func(ctx context.Context, app *installation, index int)

// forEachRun opens one device at a time, and only if there may be runs for it.
func (p Replayer) forEachRun(ctx context.Context, runs []*Run, do runHandler) error {
	has := func(api int) bool { return slices.ContainsFunc(runs, func(r *Run) bool { return r.API == api }) }
	used := map[int]string{}
	for _, target := range p.Targets {
		if target.API != 0 && !has(target.API) {
			continue
		}
		device, err := target.Open(ctx)
		if err != nil {
			return err
		}
		if other := used[device.API]; other != "" {
			err = fmt.Errorf("%s and %s both have API %d: name one device for each level", other, target.Spec, device.API)
		} else if has(device.API) {
			used[device.API] = target.Spec
			err = p.runOnDevice(ctx, device, target.MaxConcurrentTrials, runs, do)
		}
		if err = errors.Join(err, device.Close()); err != nil {
			return err
		}
	}
	if len(used) == 0 {
		return errors.New("the corpus has no runs for the API levels of these devices")
	}
	return nil
}

func (p Replayer) runOnDevice(ctx context.Context, device *devices.Device, workerCount int, runs []*Run,
	do runHandler) (err error) {
	driver := installDriver(ctx, device)
	defer func() { err = errors.Join(err, driver.remove(ctx)) }()
	if driver.err != nil {
		return fmt.Errorf("%s: install the driver: %w", device.Spec, driver.err)
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	queue := groupRunsByState(runs, device.API)
	var workers sync.WaitGroup
	for worker := range max(workerCount, 1) {
		workers.Go(func() {
			for group := range queue {
				for len(group) > 0 && ctx.Err() == nil {
					app := installProgram(ctx, driver, "p"+strconv.Itoa(worker), runs[group[0]])
					for ; len(group) > 0 && !app.needsReinstall; group = group[1:] {
						do(ctx, app, group[0])
						if p.Progress != nil {
							p.Progress()
						}
					}
					if err := app.remove(ctx); err != nil {
						stop(fmt.Errorf("%s: %w", device.Spec, err))
					}
				}
			}
		})
	}
	workers.Wait()
	return context.Cause(ctx)
}

// groupRunsByState gathers the indexes of a level's runs that can share an install.
func groupRunsByState(runs []*Run, api int) <-chan []int {
	var order []string
	members := map[string][]int{}
	for i, run := range runs {
		if run.API != api {
			continue
		}
		k := fmt.Sprintf("%p %s %q %t", run.Program, run.State.Filter, run.State.Profile, run.State.Hot)
		if members[k] == nil {
			order = append(order, k)
		}
		members[k] = append(members[k], i)
	}
	queue := make(chan []int, len(order))
	for _, k := range order {
		queue <- members[k]
	}
	close(queue)
	return queue
}
