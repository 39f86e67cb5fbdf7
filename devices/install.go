package devices

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
)

// InstallError is the package manager's refusal of an APK.
type InstallError struct {
	// Code is the text in "Failure [...]", such as INSTALL_FAILED_DEXOPT.
	Code string
}

func (e *InstallError) Error() string { return "pm install: " + e.Code }

// Install installs apk, together with its splits, which need API 21.
// A second call is an upgrade, which keeps the app's data.
func (a *App) Install(ctx context.Context, apk []byte, splits ...[]byte) error {
	if len(splits) > 0 && a.device.API < apilevel.Lollipop {
		return fmt.Errorf("%w: split APKs need API %d", ErrUnsupported, apilevel.Lollipop)
	}
	// A package that a killed run left installed would still have its patches.
	if _, left := a.device.stalePackages.Load(a.Package); left {
		if err := a.uninstall(ctx); err != nil {
			return err
		}
	}
	files := map[string][]byte{baseAPKName: apk}
	for i, split := range splits {
		files[fmt.Sprintf("split%d.apk", i+1)] = split
	}
	hasProfile := a.InstallProfile != nil && a.device.API >= apilevel.DexMetadata
	if hasProfile {
		metadata, err := buildDexMetadata(apk, *a.InstallProfile, a.device.API)
		if err != nil {
			return err
		}
		files[dexMetadataName] = metadata
	}
	a.apk, a.installFiles, a.installedProfile = apk, slices.Sorted(maps.Keys(files)), nil
	// adbd gives all users the owner's permissions, and SELinux lets any app write to the shell's files.
	for _, name := range a.installFiles {
		if err := a.pushWithMode(ctx, name, files[name], 0o444); err != nil {
			return err
		}
	}
	a.device.installs.RLock()
	defer a.device.installs.RUnlock()
	if err := a.runInstallCommand(ctx); err != nil || !hasProfile {
		return err
	}
	// The install has compiled by the profile. Until Compile, the app must run as it does with no profile.
	a.installedProfile = new(*a.InstallProfile)
	return a.runCompileCommand(ctx, apilevel.CompilerFilterName(a.device.API, "quicken"))
}

// The system pairs a dex metadata file with the APK of the same name.
const (
	baseAPKName     = "base.apk"
	dexMetadataName = "base.dm"
)

func (a *App) runInstallCommand(ctx context.Context) error {
	d, upgrade := a.device, a.installed
	var flags []string
	if upgrade {
		flags = []string{"-r"}
	} else if d.API >= apilevel.Pie { // pm replaces an installed app unless it gets -R
		flags = []string{"-R"}
	}
	a.installed = true
	firstLine := len(a.Log.Lines())
	output, err := a.installPushedAPKs(ctx, flags)
	if err != nil {
		return err
	}
	err = parseInstallOutput(output)
	if installErr, ok := errors.AsType[*InstallError](err); ok {
		// Remove must not uninstall this package, unless an earlier install by the harness outlived its connection.
		a.installed = upgrade || strings.HasPrefix(a.Package, PackagePrefix) &&
			strings.HasPrefix(installErr.Code, "INSTALL_FAILED_ALREADY_EXISTS")
	}
	if err == nil && upgrade && d.API >= apilevel.Marshmallow {
		return a.waitForUpgradeBroadcast(ctx, firstLine)
	}
	return err
}

// waitForUpgradeBroadcast waits for the PACKAGE_REMOVED broadcast of an upgrade, which kills the app and can follow
// Success by seconds. It searches the log from firstLine. A timeout is no error, since a vendor may have removed the
// line, and a start that the broadcast kills is detected.
func (a *App) waitForUpgradeBroadcast(ctx context.Context, firstLine int) error {
	waiting, cancel := a.device.withTimeout(ctx, responseTimeout)
	defer cancel()
	for index := firstLine; ; index++ {
		line, err := a.Log.WaitForLine(waiting, index)
		if line.IsPackageRemoval(a.Package) || errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil {
			return nil
		}
		if err != nil {
			return fmt.Errorf("wait for the end of the upgrade: %w", err)
		}
	}
}

// installPushedAPKs returns the output of the pm command that performs the install.
func (a *App) installPushedAPKs(ctx context.Context, flags []string) (string, error) {
	d, file := a.device, a.Path(baseAPKName)
	switch {
	case len(a.installFiles) > 1:
		return a.runInstallSession(ctx, flags)
	case hasNativeAlternative(d.API) && !d.toolServer.isRunning():
		// cmd runs in the system server, which may read a pipe but not the shell's files.
		install := slices.Concat([]string{"cmd", "package", "install"}, flags, []string{"-S", strconv.Itoa(len(a.apk))})
		output, _, err := d.runShell(ctx, adb.Quote("cat", file)+" | "+adb.Quote(install...))
		return output, err
	}
	return d.runTool(ctx, slices.Concat([]string{"pm", "install"}, flags, []string{file})...)
}

var installFailurePattern = regexp.MustCompile(`(?m)^Failure \[(.*)\]`)

// parseInstallOutput checks the output of pm install, which exits with 0 on a failure before API 23.
func parseInstallOutput(output string) error {
	if match := installFailurePattern.FindStringSubmatch(output); match != nil {
		return &InstallError{Code: match[1]}
	}
	// From API 28 pm parses the APK before it creates the session, and throws without a code.
	if strings.Contains(output, "Error: Failed to parse APK file") {
		return &InstallError{Code: "INSTALL_PARSE_FAILED_NOT_APK: Failed to parse APK file"}
	}
	return checkSuccess("pm install", output)
}

// ClearData deletes the app's data, as its user can.
func (a *App) ClearData(ctx context.Context) error {
	a.installedProfile = nil // the system clears the profiles too
	output, err := a.device.runTool(ctx, "pm", "clear", a.Package)
	if err != nil {
		return err
	}
	return checkSuccess("pm clear", output)
}

func (a *App) uninstall(ctx context.Context) error {
	output, err := a.device.runTool(ctx, "pm", "uninstall", a.Package)
	if err != nil {
		return err
	}
	// The failure for a package that is not there is worded like any other.
	if installErr := checkSuccess("pm uninstall", output); installErr != nil {
		output, err := a.device.runTool(ctx, "pm", "path", a.Package)
		if err != nil || strings.Contains(output, "package:") || toolFailurePattern.MatchString(output) {
			return errors.Join(installErr, err)
		}
	}
	a.device.stalePackages.Delete(a.Package)
	return nil
}
