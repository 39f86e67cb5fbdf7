// Package am is the guest's activity manager: it starts app processes, delivers intents to
// them, and answers their requests.
package am

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/pm"
	"github.com/patchproof/patchproof/internal/guest/system"
)

// The kinds of component that take an intent, as the manifest and the framework name them.
const (
	activity = "activity"
	service  = "service"
	receiver = "receiver"
)

// Manager holds the running app processes.
type Manager struct {
	system   *system.System
	packages *pm.Manager
	ctx      context.Context // ends every process
	running  sync.WaitGroup

	mu        sync.Mutex
	processes map[string]map[string]*process // by package, then by process name
	lastToken int

	restartMu sync.Mutex             // held while a service is restarted; it precedes mu
	restarts  map[*serviceStart]bool // the scheduled ones
}

// New returns a manager whose processes live until ctx ends.
func New(ctx context.Context, s *system.System, packages *pm.Manager) *Manager {
	m := &Manager{system: s, packages: packages, ctx: ctx, processes: map[string]map[string]*process{}}
	m.restarts = map[*serviceStart]bool{}
	packages.Stop, packages.SendRemovedBroadcast = m.forceStop, m.sendRemovedBroadcast
	return m
}

// Wait returns when every process has ended.
func (m *Manager) Wait() { m.running.Wait() }

func (m *Manager) logf(priority byte, format string, args ...any) {
	m.system.Log.Print(system.ServerPID, priority, "ActivityManager", fmt.Sprintf(format, args...))
}

// result is what a receiver or an activity reports when it is done.
type result struct {
	code int
	data *string
}

// delivery is an intent that was sent to a process.
type delivery struct {
	process *process
	done    chan result
}

// deliverIntent sends in to the component t, and starts its process if it is not running.
func (m *Manager) deliverIntent(t target, in *intent, foreground bool) delivery {
	return m.deliverCountedIntent(t, in, foreground, 1)
}

// deliverCountedIntent is deliverIntent. deliveryCount includes the earlier deliveries of in, and this one.
func (m *Manager) deliverCountedIntent(t target, in *intent, foreground bool, deliveryCount int) delivery {
	done := make(chan result, 1)
	p := m.sendIntent(t, in, func(p *process) fields {
		p.foreground = p.foreground || foreground
		m.lastToken++
		token := strconv.Itoa(m.lastToken)
		if t.Kind == service {
			p.serviceStarts = append(p.serviceStarts, serviceStart{token, t, in, foreground, deliveryCount})
		} else {
			p.pending[token] = done
		}
		return fields{t.Kind, token}
	})
	return delivery{p, done}
}

// sendIntent sends a header and in to the process of t, which it starts if necessary and returns. It calls
// buildHeader with m.mu locked.
func (m *Manager) sendIntent(t target, in *intent, buildHeader func(*process) fields) *process {
	name := t.app.Package
	t.app.Stopped.Store(false)
	m.mu.Lock()
	p, running := m.processes[name][t.Process]
	if !running {
		p = m.newProcess(t)
		if m.processes[name] == nil {
			m.processes[name] = map[string]*process{}
		}
		m.processes[name][t.Process] = p
	}
	header := buildHeader(p)
	m.mu.Unlock()

	message := append(header.appendOptional(in.action).appendText(name, t.Name).appendInt(in.flags), in.extras...)
	if running {
		p.sendMessage(message)
	} else {
		m.logStart(p, t)
		p.launch(message)
	}
	return p
}

// waitForResult returns the result of d, or false if the process exits or timeout elapses first.
func (d delivery) waitForResult(ctx context.Context, timeout time.Duration) (result, bool) {
	select {
	case r := <-d.done:
		return r, true
	case <-d.process.exited:
	case <-time.After(timeout):
	case <-ctx.Done():
	}
	select {
	case r := <-d.done:
		return r, true
	default:
		return result{}, false
	}
}

// broadcastIntent delivers an intent to each receiver in turn, and returns the last result.
func (m *Manager) broadcastIntent(targets []target, in *intent) (last result) {
	for _, t := range targets {
		last = m.waitForReceiver(m.deliverIntent(t, in, false), in)
	}
	return last
}

// waitForReceiver returns the result of d, and kills the receiver's process on a timeout.
func (m *Manager) waitForReceiver(d delivery, in *intent) result {
	timeout := time.Minute // BROADCAST_BG_TIMEOUT
	if in.flags&receiverForeground != 0 {
		timeout = 10 * time.Second
	}
	r, done := d.waitForResult(m.ctx, timeout)
	if p := d.process; !done && p.ctx.Err() == nil {
		m.logf('E', "ANR in %s\nPID: %d\nReason: Broadcast of %s", p.name, p.pid, in)
		p.kill("background ANR")
		<-p.exited
	}
	return r
}

// isInBackground reports whether Android 8's limits forbid starting one of the app's services.
func (m *Manager) isInBackground(app *pm.Package) bool {
	if m.system.API < apilevel.BackgroundLimits || app.TargetSDK < apilevel.BackgroundLimits || app.Whitelisted.Load() {
		return false
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return !slices.ContainsFunc(slices.Collect(maps.Values(m.processes[app.Package])), func(p *process) bool {
		return p.foreground
	})
}

func (m *Manager) listProcesses(app *pm.Package) []*process {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.SortedFunc(maps.Values(m.processes[app.Package]), func(a, b *process) int { return a.pid - b.pid })
}

func (m *Manager) forceStop(app *pm.Package, reason string) {
	m.logForceStop(app, reason)
	m.killProcesses(app)
}

func (m *Manager) logForceStop(app *pm.Package, reason string) {
	m.logf('I', "Force stopping %s appid=%d user=0: %s", app.Package, app.UID, reason)
}

// killProcesses kills an app's processes and waits for them, and for any that they start meanwhile.
func (m *Manager) killProcesses(app *pm.Package) {
	for processes := m.cancelRestarts(app); len(processes) > 0; processes = m.cancelRestarts(app) {
		for _, p := range processes {
			p.kill("stop " + app.Package)
		}
		for _, p := range processes {
			<-p.exited
		}
	}
	app.Stopped.Store(true)
}

// removeProcess returns the unfinished service starts of p.
func (m *Manager) removeProcess(p *process) []serviceStart {
	m.mu.Lock()
	defer m.mu.Unlock()
	name := p.app.Package
	delete(m.processes[name], p.name)
	if len(m.processes[name]) == 0 {
		delete(m.processes, name)
	}
	return p.serviceStarts
}

func (m *Manager) logStart(p *process, t target) {
	reason := t.Kind
	if reason == receiver {
		reason = "broadcast"
	}
	if m.system.API >= apilevel.LollipopMR1 {
		m.logf('I', "Start proc %s for %s %s", p, reason, t)
	} else {
		m.logf('I', "Start proc %s for %s %s: pid=%d uid=%d gids={%d}", p.name, reason, t, p.pid, p.app.UID,
			p.app.GetSharedGID())
	}
}

func (m *Manager) logExit(p *process) {
	reason, wasKilled := errors.AsType[killReason](context.Cause(p.ctx))
	switch api := m.system.API; {
	case wasKilled:
		m.logf('I', "Killing %s (adj 0): %s", p, reason)
	case api < apilevel.ART:
		m.logf('I', "Process %s (pid %d) has died.", p.name, p.pid)
	case api < apilevel.Oreo:
		m.logf('I', "Process %s (pid %d) has died", p.name, p.pid)
	default:
		m.logf('I', "Process %s (pid %d) has died: svc  SVC ", p.name, p.pid)
	}
}
