// Package adbd is the guest's adb daemon, with the services and behavior of each API level.
package adbd

import (
	"context"
	"io"
	"net"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/guest/shell"
	"github.com/patchproof/patchproof/internal/guest/system"
)

// Daemon serves any number of connections to one device.
type Daemon struct {
	system *system.System
	root   atomic.Bool
}

// New returns a daemon that starts as an emulator's does: as root up to Android 6.
func New(s *system.System) *Daemon {
	d := &Daemon{system: s}
	d.root.Store(s.API < apilevel.Nougat)
	return d
}

// Serve serves one connection until either end closes it or ctx ends.
func (d *Daemon) Serve(ctx context.Context, conn net.Conn) {
	serving, disconnect := context.WithCancel(ctx)
	defer disconnect()
	banner := "device::ro.product.name=guest;ro.product.model=guest;ro.product.device=guest;"
	if d.system.API >= apilevel.Nougat {
		banner += "features=" + adbwire.FeatureShellV2 + ",cmd"
	}
	// Only ctx may interrupt the handshake: disconnect must let the final response through.
	stopClose := context.AfterFunc(ctx, func() { conn.Close() })
	mux, err := adbwire.Serve(conn, d.system.API, banner, func(service string) adbwire.Handler {
		return d.findHandler(service, disconnect)
	})
	stopClose()
	if err != nil {
		return
	}
	select {
	case <-mux.Done():
	case <-serving.Done():
	}
	mux.Close()
}

func (d *Daemon) findHandler(service string, disconnect func()) adbwire.Handler {
	head, command, _ := strings.Cut(service, ":")
	options := strings.Split(head, ",")
	switch name, api := options[0], d.system.API; {
	case head == "shell" && api < apilevel.Nougat:
		return func(s *adbwire.Stream) { d.serveShellV1(s, command, true) }
	case name == "shell" && api >= apilevel.Nougat:
		pty := slices.Contains(options, "pty") || command == "" && !slices.Contains(options, "raw")
		if slices.Contains(options, "v2") {
			return func(s *adbwire.Stream) { d.serveShellV2(s, command, pty) }
		}
		return func(s *adbwire.Stream) { d.serveShellV1(s, command, pty) }
	case head == "exec" && api >= apilevel.Lollipop:
		return func(s *adbwire.Stream) { d.serveShellV1(s, command, false) }
	case head == "sync":
		return d.serveSync
	case head == "root", head == "unroot" && api >= apilevel.Marshmallow:
		return func(s *adbwire.Stream) { d.switchUser(s, head == "root", disconnect) }
	}
	return nil
}

// switchUser serves root: and unroot:. A real adbd restarts to change its user, which drops the connection.
func (d *Daemon) switchUser(s *adbwire.Stream, root bool, disconnect func()) {
	same, changed := "adbd not running as root\n", "restarting adbd as non root\n"
	if root {
		same, changed = "adbd is already running as root\n", "restarting adbd as root\n"
	}
	switch {
	case d.root.Load() == root:
		_, _ = io.WriteString(s, same)
		return
	case root && d.system.GetProperty(system.RootAccessProperty) == "0":
		// The adbd of a debuggable build exits after a refusal too.
		changed = "root access is disabled by system setting - enable in Settings -> System -> Developer options\n"
	default:
		d.root.Store(root)
	}
	_, _ = io.WriteString(s, changed)
	s.Close()
	disconnect()
}

func (d *Daemon) getUID() int {
	if d.root.Load() {
		return shell.RootUID
	}
	return shell.ShellUID
}
