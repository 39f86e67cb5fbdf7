package am

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/patchproof/patchproof/internal/guest/pm"
	"github.com/patchproof/patchproof/internal/guest/system"
)

const (
	// defaultRestartDelay is ActiveServices.SERVICE_RESTART_DURATION.
	defaultRestartDelay = time.Second
	// maxDeliveryCount is ServiceRecord.MAX_DELIVERY_COUNT.
	maxDeliveryCount = 3
)

// serviceStart is an intent for a service whose onStartCommand has not returned.
type serviceStart struct {
	token         string
	target        target
	intent        *intent
	isForeground  bool
	deliveryCount int
}

// reapProcess removes p, which has ended, and logs that. Unless the manager killed p, it schedules the restart of
// each service whose onStartCommand had not returned.
func (m *Manager) reapProcess(p *process) {
	m.restartMu.Lock()
	defer m.restartMu.Unlock()
	starts := m.removeProcess(p)
	m.logExit(p)
	if errors.As(context.Cause(p.ctx), new(killReason)) || m.ctx.Err() != nil {
		return
	}
	for _, start := range starts {
		if start.deliveryCount == maxDeliveryCount {
			m.logf('W', "Canceling start item %s in service %s", start.intent, start.target)
			continue
		}
		delay := m.system.GetDuration(system.ServiceRestartProperty, defaultRestartDelay)
		m.logf('W', "Scheduling restart of crashed service %s in %dms", start.target, delay.Milliseconds())
		m.restarts[&start] = true
		m.runAfter(delay, func() { m.restartService(&start) })
	}
}

// restartService delivers start again, unless a force-stop has canceled it.
func (m *Manager) restartService(start *serviceStart) {
	m.restartMu.Lock()
	defer m.restartMu.Unlock()
	if m.restarts[start] {
		delete(m.restarts, start)
		m.deliverCountedIntent(start.target, start.intent, start.isForeground, start.deliveryCount+1)
	}
}

// cancelRestarts cancels the scheduled restarts of the services of app, and returns its processes at that moment.
func (m *Manager) cancelRestarts(app *pm.Package) []*process {
	m.restartMu.Lock()
	defer m.restartMu.Unlock()
	maps.DeleteFunc(m.restarts, func(start *serviceStart, _ bool) bool { return start.target.app.Package == app.Package })
	return m.listProcesses(app)
}

// finishServiceStart records that the onStartCommand for token has returned. It requires the manager's lock.
func (p *process) finishServiceStart(token string) {
	p.serviceStarts = slices.DeleteFunc(p.serviceStarts, func(start serviceStart) bool { return start.token == token })
}

// sendRemovedBroadcast stops app for the PACKAGE_REMOVED broadcast of its upgrade, which does not wait for that.
func (m *Manager) sendRemovedBroadcast(app *pm.Package) {
	m.runAfter(m.system.GetDuration(system.BroadcastDelayProperty, 0), func() {
		// The line comes last: a process that starts after it must survive, as it does behind Android's lock.
		m.killProcesses(app)
		m.logForceStop(app, "pkg removed")
	})
}

// runAfter calls action in the background after delay, unless the manager ends first.
func (m *Manager) runAfter(delay time.Duration, action func()) {
	m.running.Go(func() {
		select {
		case <-time.After(delay):
			action()
		case <-m.ctx.Done():
		}
	})
}
