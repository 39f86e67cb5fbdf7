package chaos

import (
	"context"
	"fmt"
	"net"
	"sync/atomic"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/guest"
	"github.com/patchproof/patchproof/internal/guest/engine"
	modelengine "github.com/patchproof/patchproof/internal/model/engine"
	"github.com/patchproof/patchproof/runner"
)

// builtinDevice is a built-in device, with the access that fault injection needs.
type builtinDevice struct {
	*guest.Guest
	files engine.FS
	// open is false until the runner has the device.
	open atomic.Bool
}

// newTarget returns a built-in device whose connections go through wrap, and whose adb client times out after timeout.
func newTarget(api int, timeout time.Duration, wrap func(net.Conn, *builtinDevice) net.Conn) *runner.Target {
	spec := fmt.Sprint("builtin:", api)
	open := func(ctx context.Context) (*devices.Device, error) {
		vm, err := modelengine.New(api)
		if err != nil {
			return nil, err
		}
		m := &builtinDevice{files: vm.Files()}
		if m.Guest, err = guest.New(vm); err != nil {
			return nil, err
		}
		defer m.open.Store(true)
		client, err := adb.Connect(ctx, func(ctx context.Context) (net.Conn, error) {
			conn, err := m.Dial(ctx)
			if err != nil {
				return nil, err
			}
			return wrap(conn, m), nil
		}, adb.WithTimeout(timeout))
		if err != nil {
			m.Close()
			return nil, err
		}
		return devices.Open(ctx, client, devices.Options{Spec: spec, Release: m.Close})
	}
	return &runner.Target{Spec: spec, API: api, MaxConcurrentTrials: 4, Open: open}
}
