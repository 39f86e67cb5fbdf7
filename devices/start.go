package devices

import (
	"context"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// StartService starts the app by one of its services, and returns without waiting for it. Unlike a
// broadcast or an activity, a service that crashes or hangs contains up no other app's start, and it
// starts even where the system has marked the process as bad.
func (a *App) StartService(ctx context.Context, class string, extras map[string]int32) error {
	args := []string{"am", "startservice", "-n", a.Package + "/" + class}
	for name, value := range extras {
		args = append(args, "--ei", name, strconv.Itoa(int(value)))
	}
	output, err := a.runStartCommand(ctx, args)
	if err == nil && strings.Contains(output, "Error: app is in background") {
		// DeviceIdleController drops an entry when it is notified of an uninstall, which can be after the next install.
		a.isWhitelisted = false
		output, err = a.runStartCommand(ctx, args)
	}
	if err != nil {
		return err
	}
	return parseStartOutput(output)
}

func (a *App) runStartCommand(ctx context.Context, args []string) (string, error) {
	if a.device.API >= apilevel.BackgroundLimits && !a.isWhitelisted {
		// Uninstalling removes the entry. An entry in the temporary list lasts only 10 s on API 26.
		if _, err := a.device.Shell(ctx, "cmd deviceidle whitelist +"+a.Package); err != nil {
			return "", err
		}
		a.isWhitelisted = true
	}
	return a.device.runTool(ctx, args...)
}

// parseStartOutput checks the output of am startservice, which exits with 0 on most errors.
func parseStartOutput(output string) error {
	if !strings.Contains(output, "Starting service") || toolFailurePattern.MatchString(output) {
		return newOutputError("am startservice", output)
	}
	return nil
}

// Stop kills the app's processes, and with them any crash dialog and pending restart.
func (a *App) Stop(ctx context.Context) error {
	output, err := a.device.runTool(ctx, "am", "force-stop", a.Package)
	if err == nil && toolFailurePattern.MatchString(output) {
		err = newOutputError("am force-stop", output)
	}
	return err
}
