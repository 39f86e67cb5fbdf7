// Package builtin provides devices that run a model of Dalvik or ART inside this process. They need
// nothing but Go, and their results are a model's: they do not certify.
package builtin

import (
	"context"
	"fmt"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest"
	modelengine "github.com/patchproof/patchproof/internal/model/engine"
)

// Levels returns the API levels that are modeled, in order.
func Levels() []int { return apilevel.Recorded() }

// Start starts a new device of the level api. ctx bounds only the start.
func Start(ctx context.Context, api int) (*devices.Device, error) {
	options := devices.Options{Spec: fmt.Sprintf("builtin:%d", api), Kind: devices.Builtin, API: api}
	model, err := modelengine.New(api)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Spec, err)
	}
	g, err := guest.New(model)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", options.Spec, err)
	}
	options.Release = g.Close
	client, err := adb.Connect(ctx, g.Dial, adb.WithoutPersistentShells())
	if err != nil {
		g.Close()
		return nil, fmt.Errorf("%s: %w", options.Spec, err)
	}
	return devices.Open(ctx, client, options)
}
