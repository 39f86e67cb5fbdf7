package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/runner/trial"
)

// Target is a device that the runner opens when a trial first needs it.
type Target struct {
	Spec string
	// API is the device's level, or 0 if it is unknown until the device is open.
	API int
	// MaxConcurrentTrials is how many trials may run on the device at once.
	MaxConcurrentTrials int
	Open                func(context.Context) (*devices.Device, error)
}

// Kind returns the kind of device that t.Spec names.
func (t *Target) Kind() devices.Kind {
	kind, _, _ := strings.Cut(t.Spec, ":")
	return devices.Kind(kind)
}

// isInProcess reports whether the device is part of this process. It then costs little while it is idle, and its
// trials compete for the CPU with those of every other such device.
func (t *Target) isInProcess() bool { return t.Kind() == devices.Builtin }

// devicePool shares devices among trials, within maxOpen and each Target.MaxConcurrentTrials.
type devicePool struct {
	maxOpen int

	mu       sync.Mutex
	changed  sync.Cond // on mu
	slots    map[*Target]*deviceSlot
	closeErr error
}

// deviceSlot is a target's state. It counts against maxOpen while it has a device or is busy, unless the
// device is in this process. The fields before userCount do not change while the slot has users.
type deviceSlot struct {
	device   *devices.Device
	canaries cache[string, trial.Trial]       // by case id; a replacement device starts with none
	controls cache[artifactsKey, trial.Trial] // the controls that ran without a scheme
	// packageLocks has a *sync.Mutex for each package name, since the repeats of a trial share one.
	packageLocks sync.Map
	bootDuration atomic.Int64 // a time.Duration, until the first trial records it

	userCount int
	isBusy    bool  // the device is being opened or closed
	isDead    bool  // the device is closed once it has no users
	openErr   error // permanent
}

func newDevicePool(maxOpen int) *devicePool {
	p := &devicePool{maxOpen: max(maxOpen, 1), slots: map[*Target]*deviceSlot{}}
	p.changed.L = &p.mu
	return p
}

// acquireSlot waits until the device of target is open and can run another trial.
func (p *devicePool) acquireSlot(ctx context.Context, target *Target, callTimeout time.Duration) (*deviceSlot, error) {
	defer context.AfterFunc(ctx, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changed.Broadcast()
	})()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.slots[target] == nil {
		p.slots[target] = &deviceSlot{}
	}
	s := p.slots[target]
	for ctx.Err() == nil {
		openCount, idle := p.scanSlots()
		switch {
		case s.openErr != nil:
			return nil, s.openErr
		case s.isBusy:
			p.changed.Wait()
		case s.isDead && s.userCount == 0:
			p.closeDevice(s)
		case s.device != nil && !s.isDead && s.userCount < max(target.MaxConcurrentTrials, 1):
			s.userCount++
			return s, nil
		case s.device == nil && (openCount < p.maxOpen || target.isInProcess()):
			p.openDevice(ctx, target, s, callTimeout)
		case s.device == nil && idle != nil:
			p.closeDevice(idle)
		default:
			p.changed.Wait()
		}
	}
	return nil, context.Cause(ctx)
}

// releaseSlot ends one use of s. If hadError, a device that is unresponsive or full is replaced.
func (p *devicePool) releaseSlot(ctx context.Context, s *deviceSlot, hadError bool) {
	isDead := hadError && ctx.Err() == nil && s.device.CheckFreeSpace(ctx) != nil
	p.mu.Lock()
	defer p.mu.Unlock()
	s.userCount--
	s.isDead = s.isDead || isDead
	p.changed.Broadcast()
}

// getAPILevel returns the level of the open device of target, or 0. Unlike acquireSlot it waits for no trial.
func (p *devicePool) getAPILevel(target *Target) int {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.slots[target]; s != nil && s.device != nil {
		return s.device.API
	}
	return 0
}

// closeIfIdle closes the device of target if no trial is using it.
func (p *devicePool) closeIfIdle(target *Target) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if s := p.slots[target]; s != nil && s.isIdle() {
		p.closeDevice(s)
	}
}

func (p *devicePool) close() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range slices.Collect(maps.Values(p.slots)) {
		if s.isIdle() {
			p.closeDevice(s)
		}
	}
	return p.closeErr
}

// The methods below require p.mu.

func (s *deviceSlot) isIdle() bool { return s.device != nil && !s.isBusy && s.userCount == 0 }

func (p *devicePool) scanSlots() (openCount int, idle *deviceSlot) {
	for target, s := range p.slots {
		if target.isInProcess() {
			continue
		}
		if s.device != nil || s.isBusy {
			openCount++
		}
		if s.isIdle() {
			idle = s
		}
	}
	return openCount, idle
}

func (p *devicePool) openDevice(ctx context.Context, target *Target, s *deviceSlot, callTimeout time.Duration) {
	var device *devices.Device
	err := p.runUnlocked(s, func() (err error) {
		startTime := time.Now()
		if device, err = target.Open(ctx); err != nil {
			return err
		}
		s.bootDuration.Store(int64(time.Since(startTime)))
		device.SetCallTimeout(callTimeout)
		// A device that is already full would be replaced after every attempt.
		if err := device.CheckFreeSpace(ctx); err != nil {
			return errors.Join(fmt.Errorf("%s: %w", target.Spec, err), device.Close())
		}
		return nil
	})
	if err == nil {
		s.device, s.canaries = device, newCache[string, trial.Trial]()
		s.controls = newCache[artifactsKey, trial.Trial]()
	} else if ctx.Err() == nil {
		s.openErr = err
	}
}

func (p *devicePool) closeDevice(s *deviceSlot) {
	if err := p.runUnlocked(s, s.device.Close); !s.isDead {
		p.closeErr = errors.Join(p.closeErr, err)
	}
	s.device, s.isDead = nil, false
}

// runUnlocked runs a slow operation without p.mu, while s is marked as busy.
func (p *devicePool) runUnlocked(s *deviceSlot, operation func() error) error {
	s.isBusy = true
	p.mu.Unlock()
	err := operation()
	p.mu.Lock()
	s.isBusy = false
	p.changed.Broadcast()
	return err
}
