// Package guest makes an engine into a device that speaks adb: a daemon, a shell, a package
// manager, an activity manager and a log. The engine optimizes dex files and runs processes.
package guest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"sync"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/adbd"
	"github.com/patchproof/patchproof/internal/guest/am"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/pm"
	"github.com/patchproof/patchproof/internal/guest/shell"
	"github.com/patchproof/patchproof/internal/guest/system"
	"github.com/patchproof/patchproof/internal/guest/toolbox"
)

// Guest is a running device.
type Guest struct {
	daemon *adbd.Daemon
	ctx    context.Context
	close  func() error

	mu          sync.Mutex // orders new connections and Close
	connections sync.WaitGroup
}

// New starts a device on the engine. The guest owns the engine from this call on, even if it fails.
func New(e engine.Engine) (*Guest, error) {
	s, err := system.New(e)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("start the guest: %w", err), e.Close())
	}
	ctx, cancel := context.WithCancel(context.Background())
	packages := pm.New(s)
	apps := am.New(ctx, s, packages)

	tools := toolbox.NewTools(s)
	tools["pm"], tools["am"] = packages.RunCommand, apps.RunCommand
	tools["dumpsys"] = newServiceDispatcher(map[string]shell.Tool{"package": packages.DumpPackages})
	if s.API >= apilevel.Nougat {
		tools["cmd"] = newServiceDispatcher(map[string]shell.Tool{
			"package": packages.RunCommand, "activity": apps.RunCommand, "deviceidle": apps.RunDeviceIdle,
		})
	}
	s.Shell.Tools = tools

	g := &Guest{daemon: adbd.New(s), ctx: ctx}
	g.close = sync.OnceValue(func() error {
		g.mu.Lock()
		cancel()
		g.mu.Unlock()
		g.connections.Wait()
		apps.Wait()
		return e.Close()
	})
	return g, nil
}

// newServiceDispatcher returns a command whose first argument selects a system service in byName.
func newServiceDispatcher(byName map[string]shell.Tool) shell.Tool {
	return func(ctx context.Context, c *shell.Call) error {
		if len(c.Args) < 2 {
			return errors.New("no service specified")
		}
		service := byName[c.Args[1]]
		if service == nil {
			c.Warnf("Can't find service: %s\n", c.Args[1])
			return shell.Exit(20)
		}
		c.Args = c.Args[1:]
		return service(ctx, c)
	}
}

// Dial returns an in-process connection to the device's adb daemon.
func (g *Guest) Dial(ctx context.Context) (net.Conn, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	client, server := net.Pipe()
	if !g.acceptConnection(g.ctx, server) {
		return nil, fmt.Errorf("dial the guest: %w", net.ErrClosed)
	}
	return client, nil
}

// Serve runs the adb daemon on a listener, until ctx ends or the guest is closed. It then closes
// the listener and its connections. The daemon asks for no key, so the listener should be local.
func (g *Guest) Serve(ctx context.Context, listener net.Listener) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(g.ctx, cancel)()
	defer listener.Close()
	context.AfterFunc(ctx, func() { listener.Close() })
	for {
		switch conn, err := listener.Accept(); {
		case err == nil:
			g.acceptConnection(ctx, conn)
		case ctx.Err() != nil:
			return nil
		default:
			return fmt.Errorf("serve the guest: %w", err)
		}
	}
}

func (g *Guest) acceptConnection(ctx context.Context, conn net.Conn) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.ctx.Err() != nil {
		conn.Close()
		return false
	}
	g.connections.Go(func() { g.daemon.Serve(ctx, conn) })
	return true
}

// Close ends every connection and process, and closes the engine.
func (g *Guest) Close() error { return g.close() }
