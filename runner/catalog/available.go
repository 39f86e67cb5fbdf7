package catalog

import (
	"context"
	"fmt"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/emulator"
)

// Device is a spec that is usable on this machine.
type Device struct {
	ID      string `json:"id"`
	Summary string `json:"about"`
}

// ListDevices returns the available devices. It omits a kind that cannot be queried, for which
// `patchproof doctor` reports the cause.
func ListDevices(ctx context.Context) []Device {
	all := []Device{}
	add := func(kind devices.Kind, name any, summary string) {
		all = append(all, Device{fmt.Sprintf("%s:%v", kind, name), summary})
	}
	levels, _ := ListLevels(devices.Builtin)
	for _, level := range levels {
		add(devices.Builtin, level, "a model of the runtime")
	}
	levels, _ = ListLevels(devices.Headless)
	for _, level := range levels {
		add(devices.Headless, level, "the real VM of an imported tree")
	}
	images, _ := emulator.ListImages(ctx)
	for _, image := range images {
		if image.State != emulator.Missing {
			add(devices.Emulator, image.Version, "Android in a container")
		}
	}
	attached, _ := adb.ListDevices(ctx)
	for _, device := range attached {
		add(devices.Attached, device.Serial, "known to the adb server ("+device.State+")")
	}
	return all
}
