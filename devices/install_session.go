package devices

import (
	"context"
	"regexp"
)

var (
	sessionCreatedPattern = regexp.MustCompile(`(?m)^Success: created install session \[(\d+)\]`)
	sessionWrittenPattern = regexp.MustCompile(`(?m)^Success: streamed \d+ bytes`)
)

// runInstallSession installs a.installFiles together, and returns the output of pm install-commit.
func (a *App) runInstallSession(ctx context.Context, flags []string) (string, error) {
	d := a.device
	output, err := d.runTool(ctx, append([]string{"pm", "install-create"}, flags...)...)
	if err != nil {
		return "", err
	}
	match := sessionCreatedPattern.FindStringSubmatch(output)
	if match == nil {
		return "", newOutputError("pm install-create", output)
	}
	sessionID := match[1]
	for _, name := range a.installFiles {
		output, err := d.runTool(ctx, "pm", "install-write", sessionID, name, a.Path(name))
		if err == nil && !sessionWrittenPattern.MatchString(output) {
			err = newOutputError("pm install-write", output)
		}
		if err != nil {
			// The system keeps an open session and its files for days. err matters more than a failure to abandon it.
			_, _ = d.runTool(context.WithoutCancel(ctx), "pm", "install-abandon", sessionID)
			return "", err
		}
	}
	return d.runTool(ctx, "pm", "install-commit", sessionID)
}
