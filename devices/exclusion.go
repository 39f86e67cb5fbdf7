package devices

import (
	"context"
	"fmt"
	"regexp"
	"time"
)

// runTagPrefix starts a log filter that matches nothing. It marks the command line of a run's logcat, which
// lasts as long as the run's connection. Unlike a lock file, it cannot outlive a run that was killed.
const runTagPrefix = "patchproof.run."

// otherRunTimeout is the time that the logcat of a run that has just ended gets to exit.
const otherRunTimeout = 3 * time.Second

var commandLinePath = regexp.MustCompile(`(?m)^/proc/(\d+)/cmdline\s*$`)

// checkNoOtherRun fails if another run, on any host, is following the log of an attached device. Two runs would
// install the same packages.
func (d *Device) checkNoOtherRun(ctx context.Context) error {
	if d.Kind != Attached {
		return nil
	}
	// The brackets keep the pattern from matching this command's own line.
	command := fmt.Sprintf("for f in $(grep -l '[%s]%s' /proc/[0-9]*/cmdline); do grep -L %s $f; done 2>/dev/null",
		runTagPrefix[:1], runTagPrefix[1:], d.runID)
	for deadline := time.Now().Add(otherRunTimeout); ; {
		output, _, err := d.runShell(ctx, command)
		match := commandLinePath.FindStringSubmatch(output)
		if err != nil || match == nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("another run is using this device; if it has ended, run: adb shell kill %s", match[1])
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(bootPollInterval):
		}
	}
}
