package replay

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
)

//go:generate go run ../android/javac/gen driver.dex java/driver java/steps

//go:embed driver.dex
var driverDex []byte

// installation is an app on a device, or the error of its installation.
type installation struct {
	device *devices.Device
	app    *devices.App
	path   string // of its APK
	driver string // the path of the driver's APK
	err    error

	pushed   map[string]bool
	logIndex int // lines of the log
	runCount int
	// needsReinstall is set by a run that failed. It may have flooded the log, so the next needs a new install.
	needsReinstall bool
}

// installDriver installs the program that performs the steps. It is an app because the shell user
// may not write to the dalvik-cache.
func installDriver(ctx context.Context, device *devices.Device) *installation {
	return installApp(ctx, device, "driver", nil, func(manifest *apk.Element) ([]byte, error) {
		return apk.Pack(manifest, apk.NewDexEntries(driverDex), apk.LoadTestKey())
	})
}

// installProgram installs and compiles run.Program in run.State through the package manager. The APK gets a manifest
// and a signature; its dex files are unchanged.
func installProgram(ctx context.Context, driver *installation, name string, run *Run) *installation {
	in := installApp(ctx, driver.device, name, &run.State, func(manifest *apk.Element) ([]byte, error) {
		return run.Program.base.Repack(manifest, nil, apk.LoadTestKey())
	})
	in.driver = driver.path
	return in
}

// installApp installs the APK from pack and, on ART, compiles it for state unless that is nil.
func installApp(ctx context.Context, device *devices.Device, name string, state *State,
	pack func(manifest *apk.Element) ([]byte, error)) *installation {
	in := &installation{device: device, pushed: map[string]bool{}}
	name = devices.PackagePrefix + "replay." + name
	data, err := pack(apk.NewElement("manifest", "package", name, "android:versionCode", "1").AddChildren(
		apk.NewElement("uses-sdk", "android:minSdkVersion", strconv.Itoa(apilevel.Min()), "android:targetSdkVersion",
			strconv.Itoa(device.API)),
		apk.NewElement("application")))
	if err == nil {
		in.app, err = device.NewApp(ctx, name)
	}
	if err == nil {
		err = in.app.Install(ctx, data)
	}
	if err == nil && state != nil && device.API >= apilevel.ART {
		err = in.compile(ctx, *state)
	}
	if err == nil {
		err = in.findAPKPath(ctx)
	}
	in.err = err
	return in
}

func (in *installation) compile(ctx context.Context, state State) error {
	found, err := in.app.Compile(ctx,
		devices.Compilation{Filter: state.Filter, Classes: state.Profile, Exact: true, Hot: state.Hot})
	if err == nil && found != state.Filter {
		err = fmt.Errorf("%w: compile with %s: the app has %s", devices.ErrUnsupported, state.Filter, found)
	}
	return err
}

// findAPKPath finds the APK, which moves when it is installed again.
func (in *installation) findAPKPath(ctx context.Context) error {
	output, err := in.device.Shell(ctx, adb.Quote("pm", "path", in.app.Package))
	for word := range strings.FieldsSeq(output) {
		if path, found := strings.CutPrefix(word, "package:"); found && err == nil {
			in.path = path
			return nil
		}
	}
	return errors.Join(err, fmt.Errorf("pm path %s: %s", in.app.Package, strings.TrimSpace(output)))
}

// pushFiles copies the files that a run opens, unless an earlier run did.
func (in *installation) pushFiles(ctx context.Context, run *Run) error {
	for _, step := range run.Steps {
		for _, name := range step.ListFiles() {
			if name == BaseFile || in.pushed[name] {
				continue
			}
			if err := in.app.Push(ctx, jarDirectory+"/"+name, run.Program.files[name]); err != nil {
				return err
			}
			in.pushed[name] = true
		}
	}
	return nil
}

func (in *installation) remove(ctx context.Context) error {
	if in.app == nil {
		return nil
	}
	return in.app.Remove(ctx)
}
