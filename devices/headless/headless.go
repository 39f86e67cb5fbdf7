// Package headless provides devices that run the real Dalvik or ART of a /system tree without
// booting Android. They need Linux, and a tree added with `patchproof tree add`.
package headless

import (
	"context"
	"fmt"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/guest"
	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
)

// Start starts a new device of the level api. ctx bounds only the start.
func Start(ctx context.Context, api int) (*devices.Device, error) {
	spec := fmt.Sprintf("headless:%d", api)
	vm, err := headlessengine.Open(ctx, api)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", spec, err)
	}
	g, err := guest.New(vm)
	if err != nil {
		return nil, fmt.Errorf("start %s: %w", spec, err)
	}
	// Without its VM the device must stop responding, or it would never be replaced.
	go func() {
		<-vm.Done()
		g.Close()
	}()
	client, err := adb.Connect(ctx, g.Dial, adb.WithoutPersistentShells())
	if err != nil {
		g.Close()
		return nil, fmt.Errorf("connect to %s: %w", spec, err)
	}
	return devices.Open(ctx, client, devices.Options{Spec: spec, Kind: devices.Headless, API: api, Release: g.Close})
}

// Levels returns the API levels that have a tree, in order.
func Levels() ([]int, error) { return systemtree.ListLevels() }
