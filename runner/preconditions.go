package runner

import (
	"context"
	"slices"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner/trial"
)

// newCompilation returns the state that step, a compile step, requests at api.
func newCompilation(step fixtures.Step, api int) devices.Compilation {
	return devices.Compilation{Filter: apilevel.CompilerFilterName(api, step.Object), Classes: step.Image, Hot: step.Hot}
}

// findInstallProfile returns the first compilation by a profile that follows upgradeCount upgrades of c, or nil.
func findInstallProfile(c *fixtures.Case, upgradeCount, api int) *devices.Compilation {
	for _, step := range c.Steps {
		if step.Verb == fixtures.DoUpgrade {
			upgradeCount--
		}
		if step.Verb != fixtures.DoCompile || upgradeCount != 0 {
			continue
		}
		if compilation := newCompilation(step, api); compilation.NeedsProfile() {
			return &compilation
		}
	}
	return nil
}

// FindUnsupported returns, for each of jobs, why its device is known not to meet a precondition of its case or of its
// canary, or nil. It opens the devices, and runs no trial.
func (r *Runner) FindUnsupported(ctx context.Context, jobs []Job) ([]error, error) {
	reasons := make([]error, len(jobs))
	for i, job := range jobs {
		if err := job.validate(); err != nil {
			return nil, err
		}
		slot, err := r.pool.acquireSlot(ctx, job.Target, r.Timeouts.DeviceCall)
		if err != nil {
			return nil, err
		}
		reasons[i] = r.checkSupport(slot.device, job)
		r.pool.releaseSlot(ctx, slot, false)
	}
	return reasons, nil
}

func (r *Runner) checkSupport(device *devices.Device, job Job) error {
	if job.Case.JIT && job.Scheme.Describe().Claims.Hot && device.IsJITDisabled() {
		return trial.ErrJITDisabled
	}
	steps := job.Case.Steps
	if canaryCase := r.suite.Find(job.Case.Canary); canaryCase != nil {
		steps = slices.Concat(steps, canaryCase.Steps)
	}
	for _, step := range steps {
		if step.Verb != fixtures.DoCompile {
			continue
		}
		if err := device.CheckCompilation(newCompilation(step, device.API)); err != nil {
			return err
		}
	}
	return nil
}
