package devices

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
)

// runTool runs pm or am. Their exit status is meaningless on older API levels, so callers parse the output.
func (d *Device) runTool(ctx context.Context, args ...string) (string, error) {
	args = selectNativeTool(d.API, args...)
	if output, err := d.toolServer.runCommand(ctx, args); !errors.Is(err, errNoToolServer) {
		return output, err
	}
	output, _, err := d.runShell(ctx, adb.Quote(args...))
	return output, err
}

// hasNativeAlternative reports whether pm starts a VM at api, while `cmd package` has its main commands.
func hasNativeAlternative(api int) bool { return api >= apilevel.Nougat && api < apilevel.Pie }

// selectNativeTool replaces pm in args with `cmd package`, if pm would only forward the command to it.
func selectNativeTool(api int, args ...string) []string {
	if hasNativeAlternative(api) && args[0] == "pm" && (args[1] == "uninstall" || args[1] == "list") {
		return append([]string{"cmd", "package"}, args[1:]...)
	}
	return args
}

var (
	successPattern = regexp.MustCompile(`(?m)^Success\s*$`)
	// toolFailurePattern finds a tool's own errors, the system's exceptions and cmd's report of a dead system.
	toolFailurePattern = regexp.MustCompile(`(?m)^(Error\b|cmd: |Security exception|[\w.]*Exception\b)`)
)

func checkSuccess(command, output string) error {
	if !successPattern.MatchString(output) {
		return newOutputError(command, output)
	}
	return nil
}

// newOutputError reports that command printed an unexpected output.
func newOutputError(command, output string) error {
	return fmt.Errorf("%s: %.2000s", command, strings.TrimSpace(output))
}
