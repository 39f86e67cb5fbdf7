package devices

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
)

// Compilation is a state to put an installed app in.
type Compilation struct {
	// Filter is a compiler filter by the device's own name; see apilevel.CompilerFilterName.
	Filter string
	// Classes are the Java names of the classes for a profile, and so for the app image.
	Classes []string
	// Exact leaves out the classes' supertypes, without which the image drops a class.
	Exact bool
	// Hot lists every method in the profile.
	Hot bool
}

// NeedsProfile reports whether c compiles by a profile.
func (c Compilation) NeedsProfile() bool { return strings.HasSuffix(c.Filter, "-profile") }

func (c Compilation) hasSameProfile(other *Compilation) bool {
	return other != nil && slices.Equal(c.Classes, other.Classes) && c.Exact == other.Exact && c.Hot == other.Hot
}

// CheckCompilation returns an ErrUnsupported if d is known not to reach c, even as an App.InstallProfile.
// It sends no command.
func (d *Device) CheckCompilation(c Compilation) error {
	installFilter := cmp.Or(d.properties[installFilterProperty], "speed")
	switch {
	case d.API >= apilevel.DexMetadata || d.API < apilevel.ART:
	case d.API >= apilevel.Profiles && c.NeedsProfile():
		return d.CheckRoot()
	case d.API < apilevel.Profiles && d.Kind == Attached && c.Filter != installFilter:
		return fmt.Errorf("%w: the compiler filter %s, which needs a change of the system property %s", ErrUnsupported,
			c.Filter, installFilterProperty)
	}
	return nil
}

// installFilterProperty selects the compiler filter of every install up to API 23.
const installFilterProperty = "dalvik.vm.dex2oat-filter"

// IsJITDisabled reports whether the device's API level has a JIT and a system property turns it off.
func (d *Device) IsJITDisabled() bool {
	switch {
	case d.API < apilevel.ART:
		mode := d.properties["dalvik.vm.execution-mode"]
		return mode != "" && mode != "int:jit"
	case d.API < apilevel.Profiles:
		return false
	}
	return d.properties["dalvik.vm.usejit"] != "true"
}

// Compile compiles the app, which must not be running, and returns the resulting compiler filter. It reads the filter
// back, because the system also prints Success when it uses one other than c.Filter.
func (a *App) Compile(ctx context.Context, c Compilation) (string, error) {
	d := a.device
	switch {
	case d.API < apilevel.Profiles && c.NeedsProfile():
		return "", fmt.Errorf("%w: compiler filter %s", ErrUnsupported, c.Filter)
	case d.API < apilevel.ART:
		if flagged, err := a.ListPreverifiedClasses(ctx); len(flagged) == 0 {
			return "none", err
		}
		return apilevel.Dexopt, nil
	case d.API < apilevel.Profiles:
		return a.compileAtInstall(ctx, c.Filter)
	case c.NeedsProfile() && !c.hasSameProfile(a.installedProfile):
		if err := a.writeProfile(ctx, c); err != nil {
			return "", err
		}
	}
	if err := a.runCompileCommand(ctx, c.Filter); err != nil {
		return "", err
	}
	return a.readDumpsysFilter(ctx)
}

func (a *App) runCompileCommand(ctx context.Context, filter string) error {
	output, _, err := a.device.runShell(ctx, adb.Quote("cmd", "package", "compile", "-m", filter, "-f", a.Package))
	if err != nil {
		return err
	}
	return checkSuccess("cmd package compile", output)
}

// compileAtInstall is for API 21 to 23, which compile only at install, by a system property.
func (a *App) compileAtInstall(ctx context.Context, filter string) (found string, err error) {
	d := a.device
	// The property governs every app's install, so it is never set on a user's device.
	if found, err = a.readOatFilter(ctx); err != nil || found == filter || d.Kind == Attached {
		return found, err
	}
	const property = installFilterProperty
	d.installs.Lock()
	defer d.installs.Unlock()
	if _, err = d.Shell(ctx, adb.Quote("setprop", property, filter)); err == nil {
		err = a.runInstallCommand(ctx)
	}
	_, restoreErr := d.Shell(context.WithoutCancel(ctx), adb.Quote("setprop", property, d.properties[property]))
	if err = errors.Join(err, restoreErr); err != nil {
		return "", err
	}
	return a.readOatFilter(ctx)
}
