package am

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/framework"
	"github.com/patchproof/patchproof/internal/guest/pm"
	"github.com/patchproof/patchproof/internal/guest/system"
)

// process is a running app process.
type process struct {
	manager *Manager
	app     *pm.Package
	name    string
	pid     int
	ctx     context.Context
	cancel  context.CancelCauseFunc
	exited  chan struct{} // closed once the exit is logged

	// Guarded by the manager's lock.
	foreground    bool
	pending       map[string]chan result
	serviceStarts []serviceStart
	usesBinder    bool // it is notified when another process of the app dies

	started chan struct{}   // closed once input is set
	input   *system.Process // nil if the engine could not start it
}

// killReason is the reason for which the manager ended a process.
type killReason string

func (k killReason) Error() string { return string(k) }

func (m *Manager) newProcess(t target) *process {
	p := &process{
		manager: m, app: t.app, name: t.Process, pid: m.system.NewPID(),
		started: make(chan struct{}), exited: make(chan struct{}), pending: map[string]chan result{},
	}
	p.ctx, p.cancel = context.WithCancelCause(m.ctx)
	return p
}

// String is ProcessRecord.toShortString.
func (p *process) String() string {
	return fmt.Sprintf("%d:%s/u0a%d", p.pid, p.name, p.app.UID-system.FirstAppUID)
}

func (p *process) kill(reason string) { p.cancel(killReason(reason)) }

// signalStatusOffset plus a signal is the exit status of a process that the signal ended.
const signalStatusOffset = 128

// launch starts the process with its first delivery.
func (p *process) launch(first fields) {
	m := p.manager
	stderr := &lineWriter{handleLine: func(line string) { m.system.Log.Print(p.pid, 'W', "stderr", line) }}
	var err error
	p.input, err = m.system.Start(p.ctx, p.name, p.app.UID, &engine.Command{
		Args: append(p.buildArguments(), first...), PID: p.pid, App: p.app.Package,
		Stdout: &lineWriter{handleLine: p.handleMessage}, Stderr: stderr,
	})
	close(p.started)
	m.running.Go(func() {
		if err == nil {
			var status int
			status, err = p.input.Wait()
			stderr.flush()
			if err == nil && system.Signals[status-signalStatusOffset] == "" {
				m.system.Log.Print(p.pid, 'I', "AndroidRuntime",
					fmt.Sprintf("VM exiting with result code %d, cleanup skipped.", status))
			}
		}
		if err != nil && p.ctx.Err() == nil {
			m.logf('E', "Failure running process %s: %v", p.name, err)
		}
		p.cancel(nil)
		m.reapProcess(p)
		close(p.exited)
		p.notifyDeath()
	})
}

// buildArguments is the command line that ActivityThread.main reads, up to the first delivery.
func (p *process) buildArguments() fields {
	s := p.manager.system
	args := append(make(fields, 0, 40), "dalvikvm", "-Xmx256m")
	if s.API >= apilevel.Pie && p.app.TargetSDK >= apilevel.Pie {
		// The flag enforces the dark gray list, which a device does not apply to an older target SDK.
		flag := "-Xhidden-api-checks"
		if s.API >= apilevel.Q {
			flag = "-Xhidden-api-policy:enabled"
		}
		args = append(args, flag)
	}
	args = args.appendText(framework.Main).appendInt(s.API).appendText(s.Version, s.Fingerprint, s.ABI).appendInt(p.pid,
		p.app.UID)
	var providers []string // pairs of class name and authorities
	for _, c := range p.app.Components {
		if c.Kind == "provider" && c.Enabled && c.Process == p.name {
			providers = append(providers, c.Name, strings.Join(c.Authorities, ";"))
		}
	}
	return args.appendText(p.name).appendApplicationInfo(p.app).appendInt(len(providers) / 2).appendText(providers...)
}

// appendApplicationInfo appends what the constructor of ApplicationInfo reads.
func (f fields) appendApplicationInfo(app *pm.Package) fields {
	const debuggable, hasCode = 2, 4
	flags := 0
	if app.Debuggable {
		flags |= debuggable
	}
	if app.HasCode {
		flags |= hasCode
	}
	return f.appendText(app.Package).appendOptional(app.Application).appendText(app.APK, app.DataDir,
		app.LibDir).appendInt(app.TargetSDK, flags, app.UID).
		appendOptional(strings.Join(app.SplitAPKs, ":")).appendOptional(strings.Join(app.SharedLibraries, ":"))
}

func (p *process) sendMessage(message fields) {
	<-p.started
	if p.input != nil {
		_, _ = p.input.Write(message.encodeLine()) // It fails only for a dead process, whose end is logged.
	}
}

// maxLineLength bounds a line of an app's output. A longer line is split.
const maxLineLength = 1 << 20

// lineWriter calls handleLine for each line that is written to it.
type lineWriter struct {
	handleLine func(string)
	partial    []byte
}

func (w *lineWriter) Write(b []byte) (int, error) {
	for piece := range bytes.Lines(b) {
		w.partial = append(w.partial, piece...)
		if piece[len(piece)-1] == '\n' || len(w.partial) > maxLineLength {
			w.flush()
		}
	}
	return len(b), nil
}

func (w *lineWriter) flush() {
	if len(w.partial) > 0 {
		line := string(bytes.TrimSuffix(w.partial, []byte("\n")))
		w.partial = w.partial[:0]
		w.handleLine(line)
	}
}
