package am

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/shell"
)

// RunCommand is am, and from Android 8 also cmd activity.
func (m *Manager) RunCommand(ctx context.Context, c *shell.Call) error {
	if len(c.Args) < 2 {
		return errors.New("usage: am start|startservice|broadcast INTENT, or am force-stop PACKAGE")
	}
	var command func(context.Context, *shell.Call, *options) error
	switch name, modern := c.Args[1], m.system.API >= apilevel.Oreo; {
	case name == "start", name == "start-activity" && modern:
		command = m.startActivity
	case name == "startservice", (name == "start-service" || name == foregroundCommand) && modern:
		command = m.startService
	case name == "broadcast":
		command = m.sendBroadcast
	case name == "force-stop":
		command = m.stopPackage
	default:
		c.Warnf("Error: unknown command '%s'\n", name)
		return shell.Exit(1)
	}
	o, err := parseOptions(m.system.API, c.Args[2:])
	if err != nil {
		c.Warnf("Error: %v\n", err)
		return shell.Exit(1)
	}
	return command(ctx, c, o)
}

const foregroundCommand = "start-foreground-service"

// printError prints an error. Up to Android 7, am then exits with 0.
func (m *Manager) printError(c *shell.Call, format string, args ...any) error {
	c.Warnf(format+"\n", args...)
	if m.system.API < apilevel.Oreo {
		return nil
	}
	return shell.Exit(255)
}

func (m *Manager) stopPackage(_ context.Context, c *shell.Call, o *options) error {
	if app := m.packages.FindPackage(o.pkg); app != nil {
		m.forceStop(app, "from pid "+strconv.Itoa(c.PID))
	}
	return nil
}

func (m *Manager) startService(_ context.Context, c *shell.Call, o *options) error {
	c.Printf("Starting service: %s\n", &o.intent)
	targets := m.resolveIntent(service, &o.intent)
	if len(targets) == 0 {
		return m.printError(c, "Error: Not found; no service started.")
	}
	t, foreground := targets[0], c.Args[1] == foregroundCommand
	if len(filterAccessible(targets[:1], c.UID)) == 0 {
		return m.printError(c, "Error: Requires permission not exported from uid %d", t.app.UID)
	}
	if !foreground && m.isInBackground(t.app) {
		return m.printError(c, "Error: app is in background uid null")
	}
	m.deliverIntent(t, &o.intent, foreground)
	return nil
}

func (m *Manager) sendBroadcast(ctx context.Context, c *shell.Call, o *options) error {
	c.Printf("Broadcasting: %s\n", &o.intent)
	// The broadcast continues if the client disconnects.
	targets, done := filterAccessible(m.resolveIntent(receiver, &o.intent), c.UID), make(chan result, 1)
	m.running.Go(func() { done <- m.broadcastIntent(targets, &o.intent) })
	select {
	case <-ctx.Done():
		return ctx.Err()
	case r := <-done:
		data := ""
		if r.data != nil {
			data = `, data="` + *r.data + `"`
		}
		c.Printf("Broadcast completed: result=%d%s\n", r.code, data)
		return nil
	}
}

func (m *Manager) startActivity(ctx context.Context, c *shell.Call, o *options) error {
	targets := m.resolveIntent(activity, &o.intent)
	if o.stop && len(targets) > 0 {
		c.Printf("Stopping: %s\n", targets[0].app.Package)
		m.forceStop(targets[0].app, "from pid "+strconv.Itoa(c.PID))
	}
	c.Printf("Starting: %s\n", &o.intent)
	switch {
	case len(targets) == 0 && o.class != "":
		return m.printError(c, "Error type 3\nError: Activity class {%s/%s} does not exist.", o.pkg, o.class)
	case len(targets) == 0:
		return m.printError(c, "Error: Activity not started, unable to resolve %s", &o.intent)
	}
	t := targets[0]
	if len(filterAccessible(targets[:1], c.UID)) == 0 {
		return m.printError(c, "java.lang.SecurityException: Permission Denial: starting %s not exported from uid %d",
			&o.intent, t.app.UID)
	}
	startTime := time.Now()
	d := m.deliverIntent(t, &o.intent, true)
	if !o.wait {
		return nil
	}
	const launchTimeout = 10 * time.Second
	if _, done := d.waitForResult(ctx, launchTimeout); !done {
		c.Printf("Status: timeout\nActivity: %s\nComplete\n", t)
		return nil
	}
	c.Printf("Status: ok\nActivity: %s\nThisTime: %d\nTotalTime: %[2]d\nComplete\n", t,
		time.Since(startTime).Milliseconds())
	return nil
}

// RunDeviceIdle is cmd deviceidle, of which only whitelist is implemented.
func (m *Manager) RunDeviceIdle(_ context.Context, c *shell.Call) error {
	if len(c.Args) != 3 || c.Args[1] != "whitelist" || strings.IndexAny(c.Args[2], "+-") != 0 {
		return errors.New("usage: cmd deviceidle whitelist +PACKAGE|-PACKAGE")
	}
	app := m.packages.FindPackage(c.Args[2][1:])
	if app == nil {
		return fmt.Errorf("unknown package %s", c.Args[2][1:])
	}
	isAdded := c.Args[2][0] == '+'
	app.Whitelisted.Store(isAdded)
	c.Printf("%s: %s\n", map[bool]string{true: "Added", false: "Removed"}[isAdded], app.Package)
	return nil
}
