// Package attached opens a device that is already running: a phone, an emulator, or a farm's.
package attached

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
)

// Open connects to host:port directly, or to a serial through the user's adb server, and waits
// until the device has booted. Closing the device leaves it running. It fails if another run on
// this host has the device open.
func Open(ctx context.Context, name string, options ...adb.Option) (*devices.Device, error) {
	spec := string(devices.Attached) + ":" + name
	unlock, err := lockDevice(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", spec, err)
	}
	client, err := connectClient(ctx, name, options)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w", spec, err), unlock())
	}
	return devices.Open(ctx, client, devices.Options{Spec: spec, Kind: devices.Attached, Release: unlock})
}

func connectClient(ctx context.Context, name string, options []adb.Option) (*adb.Client, error) {
	if name == "" {
		return nil, errors.New("name a serial from `adb devices`, or HOST:PORT")
	}
	if !isAddress(name) {
		return adb.DialViaServer(ctx, name, options...)
	}
	client, err := adb.Dial(ctx, name, options...)
	if !errors.Is(err, adb.ErrWireless) {
		return client, err
	}
	// Only the server contains the pairing, and its serial for such a device is the address.
	client, serverErr := adb.DialViaServer(ctx, name, options...)
	if serverErr != nil {
		return nil, errors.Join(err, serverErr)
	}
	return client, nil
}

func isAddress(name string) bool {
	_, port, err := net.SplitHostPort(name)
	if err == nil {
		_, err = strconv.ParseUint(port, 10, 16)
	}
	return err == nil
}
