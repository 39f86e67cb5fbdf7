package engine

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"runtime/debug"
	"time"

	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/model/vm"
)

// process is an engine.Process, and the vm.Host and classlib.System of the program that it runs.
type process struct {
	*permissionFS
	machine *Machine
	cmd     engine.Command
	clock   *clock
	ctx     context.Context
	cancel  context.CancelFunc
	wake    chan struct{}
	done    chan struct{}
	status  int
	err     error

	// These are guarded by the machine's lock.
	input    bytes.Buffer
	notified bool          // an event has occurred since the process last resumed
	stalled  bool          // the only event was that the clock stalled
	pause    *vm.RunResult // nil while it runs or is about to
}

type fileLock struct {
	path  string
	owner *process
}

// newProcess must be called with the machine's lock held.
func newProcess(ctx context.Context, m *Machine, cmd *engine.Command) *process {
	p := &process{
		permissionFS: newPermissionFS(m.files, cmd.App), machine: m, cmd: *cmd,
		wake: make(chan struct{}, 1), done: make(chan struct{}),
	}
	p.ctx, p.cancel = context.WithCancel(ctx)
	for _, w := range []*io.Writer{&p.cmd.Stdout, &p.cmd.Stderr} {
		if *w == nil {
			*w = io.Discard
		}
	}
	p.clock = m.clocks[cmd.App]
	if p.clock == nil {
		p.clock = &clock{epoch: time.Now()}
		if cmd.App != "" {
			m.clocks[cmd.App] = p.clock
		}
	}
	p.clock.addProcess(p)
	return p
}

// run runs program until it exits, and prints an error that it returns to the log and to standard error.
func (p *process) run(program func(*process) (int, error)) {
	defer func() {
		// A panic in the model must not crash the harness or be reported as a crash of the app.
		if fault := recover(); fault != nil {
			p.Log('F', probelog.MissingAPITag, fmt.Sprintf("an internal error of the built-in runtime: %v", fault))
			p.status, p.err = 1, fmt.Errorf("internal error of the built-in runtime: %v\n%s", fault, debug.Stack())
		}
		p.releaseResources()
		close(p.done)
	}()
	status, programErr := program(p)
	p.status = status
	if programErr != nil {
		p.Log('E', p.cmd.Args[0], programErr.Error())
		fmt.Fprintf(p.cmd.Stderr, "%s: %v\n", p.cmd.Args[0], programErr)
	}
}

func (p *process) releaseResources() {
	p.cancel()
	m := p.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.processes, p)
	for lock := range m.locks {
		if lock.owner == p {
			m.releaseFileLock(lock)
		}
	}
	if p.clock.removeProcess(p) {
		delete(m.clocks, p.cmd.App)
	}
}

// notify wakes p to reschedule its threads. The caller must hold the machine's lock.
func (p *process) notify() {
	p.notified, p.stalled, p.pause = true, false, nil
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// Write feeds the standard input.
func (p *process) Write(data []byte) (int, error) {
	if p.ctx.Err() != nil {
		return 0, io.ErrClosedPipe
	}
	p.machine.mu.Lock()
	defer p.machine.mu.Unlock()
	p.notify()
	p.clock.resetIdleTimeout()
	return p.input.Write(data)
}

func (p *process) Wait() (int, error) {
	<-p.done
	return p.status, p.err
}

func (p *process) Kill() { p.cancel() }

func (p *process) Log(priority byte, tag, message string) {
	if p.cmd.Log != nil {
		p.cmd.Log(priority, tag, message)
	}
}

func (p *process) Now() time.Duration { return time.Duration(p.clock.now.Load()) }

func (p *process) CountPendingInput() int {
	p.machine.mu.Lock()
	defer p.machine.mu.Unlock()
	return p.input.Len()
}

func (p *process) ReadInput(newWriter []byte) int {
	p.machine.mu.Lock()
	defer p.machine.mu.Unlock()
	return copy(newWriter, p.input.Next(len(newWriter)))
}

func (p *process) Exec(_ *vm.Thread, args, env []string) (int, error) {
	return p.RunCommand(args, env, io.Discard)
}

// RunCommand runs the device's compilers itself, so that they have the permissions of this process.
func (p *process) RunCommand(args, env []string, output io.Writer) (int, error) {
	dir, name := path.Split(args[0])
	if program := p.machine.findProgram(name); program != nil && dir == "/system/bin/" && name != "dalvikvm" {
		child := &process{permissionFS: p.permissionFS, machine: p.machine, cmd: engine.Command{Args: args}}
		status, err := program(child)
		if err != nil {
			p.Log('E', name, err.Error())
		}
		return status, nil
	}
	if p.cmd.Exec == nil {
		return 0, errors.New("the device has no shell")
	}
	return p.cmd.Exec(p.ctx, args, env, output)
}

func (p *process) TryLockFile(name string, shared bool) bool {
	m := p.machine
	m.mu.Lock()
	defer m.mu.Unlock()
	for lock, alsoShared := range m.locks {
		if lock.path == name && lock.owner != p && (!shared || !alsoShared) {
			return false
		}
	}
	m.locks[fileLock{name, p}] = shared
	return true
}

func (p *process) UnlockFile(name string) {
	p.machine.mu.Lock()
	defer p.machine.mu.Unlock()
	p.machine.releaseFileLock(fileLock{name, p})
}

func (m *Machine) releaseFileLock(lock fileLock) {
	delete(m.locks, lock)
	for other := range m.processes {
		other.notify()
	}
}
