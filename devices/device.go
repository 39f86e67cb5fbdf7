// Package devices drives anything that speaks adb, from API 19 on: it installs, compiles,
// starts and removes an app, and follows that app's share of the log.
package devices

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/patchproof/patchproof/devices/adb"
)

// Kind identifies the implementation behind a device's adb daemon.
type Kind string

// The kinds of device. Only an emulator or an attached device certifies.
const (
	Emulator Kind = "emulator"
	Attached Kind = "adb"
	Headless Kind = "headless"
	Builtin  Kind = "builtin"
)

// ErrUnsupported marks an operation that the device cannot perform, as opposed to one that failed.
// Wrap it as "%w: reason".
var ErrUnsupported = errors.New("unsupported on this device")

// Info identifies a device. All fields but Spec are read from it.
type Info struct {
	Spec        string // the name on the command line
	Kind        Kind
	API         int
	Release     string
	Fingerprint string
	ABI         string
	// MinorAPI is the minor version of the API level, such as 1 for 36.1.
	MinorAPI int
	// PageSize is the kernel's page size in bytes. It is 0 before API 35, where it is always 4 KiB.
	PageSize int
}

// Options describe the origin of a device to Open.
type Options struct {
	Spec string
	// Kind applies unless the device reports that it is headless or builtin.
	Kind Kind
	// API is the level that the device must have, or 0 for any.
	API int
	// Release frees the container or VM that runs the device. It may be nil.
	Release func() error
}

// Device is a booted device. Its methods are safe for concurrent use.
type Device struct {
	Info

	runID         string // distinguishes this run's logcat on the device
	client        *adb.Client
	release       func() error
	callTimeout   atomic.Int64 // a time.Duration; see SetCallTimeout
	properties    map[string]string
	stalePackages sync.Map // the packages that were installed before Open, or whose removal failed
	unremovedApps sync.Map // by package, each *App whose Remove failed
	rootErr       error    // why the shell is not root, on the levels that need it
	rooted        bool     // whether Open restarted adbd as root
	log           *logRouter
	toolServer    *toolServer
	installs      sync.RWMutex // write-locked by an install that changes the global compiler filter

	closeOnce sync.Once
	closeErr  error
}

// Open waits until the device has booted and its package manager responds. It takes ownership of client and
// options.Release, also when it fails.
func Open(ctx context.Context, client *adb.Client, options Options) (*Device, error) {
	d := &Device{Spec: options.Spec, Kind: options.Kind, runID: rand.Text(), client: client, release: options.Release}
	d.log = newLogRouter(d)
	if err := d.initialize(ctx, options.API); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", options.Spec, err), d.Close())
	}
	return d, nil
}

// Shell runs a command, and returns its output. A status other than 0 is an error.
func (d *Device) Shell(ctx context.Context, command string) (string, error) {
	output, status, err := d.runShell(ctx, command)
	if err == nil && status != 0 {
		err = newOutputError(fmt.Sprintf("%s: status %d", command, status), output)
	}
	return output, err
}

func (d *Device) runShell(ctx context.Context, command string) (output string, status int, err error) {
	ctx, cancel := d.withTimeout(ctx, toolTimeout)
	defer cancel()
	result, err := d.client.Shell(ctx, command)
	return result.Text(), result.Status, err
}

// ADB returns the client, for operations that Device does not have. The caller must not close it.
func (d *Device) ADB() *adb.Client { return d.client }

// Close restores the state that Open found, and releases the device. It is idempotent, and safe on nil.
func (d *Device) Close() error {
	if d == nil {
		return nil
	}
	d.closeOnce.Do(func() {
		ctx, cancel := d.withTimeout(context.Background(), releaseTimeout)
		defer cancel()
		if d.Kind == Attached {
			for _, app := range d.unremovedApps.Range {
				d.closeErr = errors.Join(d.closeErr, app.(*App).removeFromDevice(ctx))
			}
			d.closeErr = errors.Join(d.closeErr, d.toolServer.stop(ctx))
		}
		d.log.stop()
		if d.rooted && d.Kind == Attached {
			d.closeErr = errors.Join(d.closeErr, d.client.Unroot(ctx))
		}
		d.closeErr = errors.Join(d.closeErr, d.client.Close())
		if d.release != nil {
			d.closeErr = errors.Join(d.closeErr, d.release())
		}
	})
	return d.closeErr
}
