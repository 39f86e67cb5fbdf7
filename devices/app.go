package devices

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"

	"github.com/patchproof/patchproof/internal/android/probelog"
)

// PackagePrefix starts the name of every package that the harness builds. The harness may replace an installed package
// with this prefix, and no other.
const PackagePrefix = "dev.patchproof."

// App is a package name reserved on a device, with its files and log. It is not safe for concurrent use.
type App struct {
	Package string
	// Log collects the app's lines from the moment that Device.NewApp returns.
	Log *Log
	// InstallProfile, if not nil, is a later Compile with a profile. From API 28 Install includes that profile, so
	// that the Compile needs no root. Before API 28 it has no effect.
	InstallProfile *Compilation

	installedProfile *Compilation // the profile of the last install, until it is replaced or cleared

	device        *Device
	apk           []byte
	installFiles  []string // the names of the pushed base APK, splits and dex metadata
	isWhitelisted bool     // exempt from the limits on background services
	installed     bool     // also true after an install with an unknown result
}

var packageName = regexp.MustCompile(`^[A-Za-z]\w*(\.[A-Za-z]\w*)+$`)

// NewApp reserves a package name. The caller must call Remove.
func (d *Device) NewApp(ctx context.Context, name string) (*App, error) {
	if len(name) > apk.MaxPackageNameLength || !packageName.MatchString(name) {
		return nil, fmt.Errorf("%.300q is not a package name", name)
	}
	if _, found := d.stalePackages.Load(name); found && !strings.HasPrefix(name, PackagePrefix) {
		return nil, fmt.Errorf("%s is already installed on %s, and patchproof did not install it: uninstall it first", name,
			d.Spec)
	}
	if err := d.log.startStream(ctx); err != nil {
		return nil, err
	}
	log, err := d.log.registerApp(name)
	if err != nil {
		return nil, err
	}
	return &App{Package: name, Log: log, device: d}, nil
}

// Path returns where Push writes name. An app can read the file by this exact path.
func (a *App) Path(name string) string { return a.getTempDirectory() + "/" + name }

func (a *App) getTempDirectory() string { return "/data/local/tmp/" + a.Package }

// Push puts a file at Path(name), readable by all. The name may have slashes, but no "..".
func (a *App) Push(ctx context.Context, name string, data []byte) error {
	return a.pushWithMode(ctx, name, data, 0o644)
}

func (a *App) pushWithMode(ctx context.Context, name string, data []byte, mode fs.FileMode) error {
	if !fs.ValidPath(name) || name == "." {
		return fmt.Errorf("%q is not a file inside %s", name, a.getTempDirectory())
	}
	ctx, cancel := a.device.withTimeout(ctx, toolTimeout)
	defer cancel()
	return a.device.client.Push(ctx, a.Path(name), data, mode)
}

// SyncLog writes a marker and waits for it in a.Log, which proves that no earlier line is still on its way.
func (a *App) SyncLog(ctx context.Context) error {
	waiting, cancel := a.device.withTimeout(ctx, responseTimeout)
	defer cancel()
	next, marker := len(a.Log.Lines()), a.Package+" "+rand.Text()
	if _, err := a.device.Shell(waiting, "log -t "+SyncTag+" "+marker); err != nil {
		return fmt.Errorf("check the log: %w", err)
	}
	for ; ; next++ {
		line, err := a.Log.WaitForLine(waiting, next)
		if err != nil {
			// Close only a stream that timed out, so that the next app restarts it. A log
			// that failed may belong to an older stream than the one that other apps now read.
			if errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil && !a.Log.hasFailed() {
				a.device.log.stop()
			}
			return fmt.Errorf("the log no longer arrives: %w", err)
		}
		if line.Tag == SyncTag && strings.TrimSpace(line.Message) == marker {
			return nil
		}
	}
}

// SyncTag is the tag of the markers that SyncLog writes.
const SyncTag = probelog.Tag + ".check"

// Remove uninstalls the app, deletes the pushed files and frees the name. It ignores the cancellation of ctx, and has
// its own timeout. If it fails on an attached device, Device.Close retries.
func (a *App) Remove(ctx context.Context) error {
	ctx, cancel := a.device.withTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	defer a.device.log.unregisterApp(a.Package)
	err := a.removeFromDevice(ctx)
	if err != nil {
		a.device.unremovedApps.Store(a.Package, a)
	} else if a.installed {
		a.device.unremovedApps.Delete(a.Package)
	}
	return err
}

func (a *App) removeFromDevice(ctx context.Context) error {
	var err error
	if a.installed {
		a.device.stalePackages.Store(a.Package, true)
		err = a.uninstall(ctx)
	}
	_, _, removeErr := a.device.runShell(ctx, "rm -r "+a.getTempDirectory())
	return errors.Join(err, removeErr)
}
