package bench

import (
	"context"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/guest"
	"github.com/patchproof/patchproof/internal/guest/engine"
	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
)

// timedEngine adds up the lifetimes of the runtime's processes, each from its fork to its exit.
type timedEngine struct {
	engine.Engine
	lifetime *atomic.Int64
}

type timedProcess struct {
	engine.Process
	lifetime *atomic.Int64
}

func (e timedEngine) Start(ctx context.Context, cmd *engine.Command) (engine.Process, error) {
	process, err := e.Engine.Start(ctx, cmd)
	return timedProcess{process, e.lifetime}, err
}

func (p timedProcess) Wait() (int, error) {
	status, err := p.Process.Wait()
	p.lifetime.Add(int64(p.Process.(interface{ Lifetime() time.Duration }).Lifetime()))
	return status, err
}

// BenchmarkHeadless reports a trial's time over that of its dexopt, dex2oat and VM processes.
// The trials run one at a time, with schemes that use one process, so that no lifetimes overlap.
func BenchmarkHeadless(b *testing.B) {
	for _, api := range listTreeLevels(b) {
		b.Run(strconv.Itoa(api), func(b *testing.B) {
			var lifetime atomic.Int64
			target := &runner.Target{Spec: "timed", API: api, MaxConcurrentTrials: 1,
				Open: func(ctx context.Context) (*devices.Device, error) {
					vm, err := headlessengine.Open(ctx, api)
					testutil.Check(b, err)
					g, err := guest.New(timedEngine{vm, &lifetime})
					testutil.Check(b, err)
					client, err := adb.Connect(ctx, g.Dial, adb.WithoutPersistentShells())
					testutil.Check(b, err)
					return devices.Open(ctx, client, devices.Options{Spec: "timed", Release: g.Close})
				}}
			l := newWorkload(b, target, []string{"preverify", "inlining"}, "prepend")
			lifetime.Store(0)
			var elapsed time.Duration
			for b.Loop() {
				elapsed += l.runRound(b)
			}
			b.ReportMetric(elapsed.Seconds()*1000/float64(b.N*len(l.jobs)), "ms/trial")
			b.ReportMetric(float64(elapsed)/float64(lifetime.Load()), "x-bare")
		})
	}
}
