package am

// The stub framework implements bound services and Binder transactions as messages between the processes of one
// app. The manager starts the service's process, forwards the messages and reports deaths.

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/probelog"
)

// handleBind handles "@bind BINDING_ID ACTION PACKAGE CLASS FLAGS EXTRAS...". It appends the service's package, class
// and pid to reply, or nothing if there is no such service.
func (p *process) handleBind(reply, message fields) fields {
	m, in := p.manager, parseRequestIntent(message)
	targets := filterAccessible(m.resolveIntent(service, in), p.app.UID)
	if len(targets) == 0 {
		return reply
	}
	t := targets[0]
	if t.app.Package != p.app.Package {
		m.system.Log.Print(p.pid, 'F', probelog.MissingAPITag, "android.content.Context.bindService to another app")
		return reply
	}
	server := m.sendIntent(t, in, func(server *process) fields {
		p.usesBinder, server.usesBinder = true, true
		return fields{"bind"}.appendInt(p.pid, message.getInt(1))
	})
	return reply.appendText(t.app.Package, t.Name).appendInt(server.pid)
}

// handleForward handles "@forward PID MESSAGE...". It appends nothing to reply if the app has no process PID.
func (p *process) handleForward(reply, message fields) fields {
	m := p.manager
	m.mu.Lock()
	p.usesBinder = true
	m.mu.Unlock()
	processes := m.listProcesses(p.app)
	index := slices.IndexFunc(processes, func(other *process) bool { return other.pid == message.getInt(1) })
	if index < 0 || len(message) < 3 {
		return reply
	}
	processes[index].sendMessage(message[2:])
	return reply.appendText("forwarded")
}

// notifyDeath sends "died PID" to each of the app's remaining processes that uses Binder.
func (p *process) notifyDeath() {
	m := p.manager
	for _, other := range m.listProcesses(p.app) {
		m.mu.Lock()
		usesBinder := other.usesBinder
		m.mu.Unlock()
		if usesBinder {
			other.sendMessage(fields{"died"}.appendInt(p.pid))
		}
	}
}
