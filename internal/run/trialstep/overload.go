package trialstep

import (
	"context"
	"fmt"
	"runtime"
	"time"

	"github.com/patchproof/patchproof/devices"
)

const (
	// maxRoundTrip is far above the time that an idle device in software emulation takes to log a line.
	maxRoundTrip = 5 * time.Second
	// minCPUShare is the share of a core below which a start that normally takes seconds can reach its timeout.
	minCPUShare = 0.05
	// sampleDuration spans several periods of the scheduler and of a cgroup's CPU quota.
	sampleDuration = 500 * time.Millisecond
	// maxClockStep is the longest time between two readings of the clock that counts as running.
	maxClockStep = 200 * time.Microsecond
)

// CheckOverload returns an error if the host or the device is too busy for a timeout to be the app's fault.
// The app must be stopped, so that its own load does not count.
func CheckOverload(ctx context.Context, app *devices.App) error {
	if share := measureCPUShare(time.Now); share < minCPUShare {
		return fmt.Errorf("a timeout expired on an overloaded host: a thread got %.1f%% of a core", 100*share)
	}
	startTime := time.Now()
	if err := app.SyncLog(ctx); err != nil {
		return err
	}
	if elapsed := time.Since(startTime); elapsed > maxRoundTrip {
		return fmt.Errorf("a timeout expired on an overloaded device: logging a line took %s", elapsed.Round(time.Second))
	}
	return nil
}

// measureCPUShare spins for sampleDuration, and returns the fraction of that time in which it was running. It returns
// 1 for a clock that is too coarse to tell, as that of Windows can be.
func measureCPUShare(readClock func() time.Time) float64 {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var running time.Duration
	startTime := readClock()
	last := startTime
	for last.Sub(startTime) < sampleDuration {
		now := readClock()
		if step := now.Sub(last); step <= maxClockStep {
			running += step
		}
		last = now
	}
	if running == 0 {
		return 1
	}
	return running.Seconds() / last.Sub(startTime).Seconds()
}
