package system

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/guest/shell"
)

// The PIDs of the device's daemons, and the PID range of all other processes.
const (
	ServerPID    = 500
	debuggerdPID = 100
	firstPID     = 1000
	lastPID      = 1<<22 - 1 // Linux's largest pid_max
)

// Signals with a meaning of their own in the guest.
const (
	sigAbort = 6
	sigKill  = 9
	SIGSTOP  = 19
)

// Signals names Linux's signals, without the SIG.
var Signals = map[int]string{
	1: "HUP", 2: "INT", 3: "QUIT", 4: "ILL", 5: "TRAP", 6: "ABRT", 7: "BUS", 8: "FPE", 9: "KILL",
	10: "USR1", 11: "SEGV", 12: "USR2", 13: "PIPE", 14: "ALRM", 15: "TERM", 18: "CONT", 19: "STOP",
}

// hostPID is what $$ expands to in the shell, so no guest process has it.
var hostPID = os.Getpid()

// IsShell reports whether pid is a shell's $$.
func IsShell(pid int) bool { return pid == hostPID }

// NewPID returns a PID that no running process has.
func (s *System) NewPID() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	for {
		s.lastPID++
		if s.lastPID > lastPID {
			s.lastPID = firstPID
		}
		if s.processes[s.lastPID] == nil && !IsShell(s.lastPID) {
			return s.lastPID
		}
	}
}

// Process is a program that the engine runs.
type Process struct {
	PID, UID int
	Name     string

	system  *System
	running engine.Process
	cancel  context.CancelFunc

	mu       sync.Mutex
	signal   int    // that the guest killed it with
	abort    string // the first line that it logged with priority F
	reported bool   // it logged a fatal signal itself
}

// Start runs a program of the engine, with its log and its children's scripts going to the guest.
// The caller must Wait.
func (s *System) Start(ctx context.Context, name string, uid int, cmd *engine.Command) (*Process, error) {
	p := &Process{PID: cmd.PID, UID: uid, Name: name, system: s}
	ctx, p.cancel = context.WithCancel(ctx)
	cmd.Log = p.logMessage
	cmd.Exec = func(ctx context.Context, args, env []string, output io.Writer) (int, error) {
		return s.Shell.Exec(ctx, shell.Session{UID: uid, Env: env, Stdout: output, Stderr: output}, args)
	}
	s.mu.Lock()
	s.processes[p.PID] = p
	s.mu.Unlock()
	var err error
	if p.running, err = s.engine.Start(ctx, cmd); err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

// Run is Start and Wait.
func (s *System) Run(ctx context.Context, uid int, cmd *engine.Command) (int, error) {
	p, err := s.Start(ctx, cmd.Args[0], uid, cmd)
	if err != nil {
		return 0, err
	}
	return p.Wait()
}

func (p *Process) release() {
	p.cancel()
	p.system.mu.Lock()
	defer p.system.mu.Unlock()
	delete(p.system.processes, p.PID)
}

func (p *Process) logMessage(priority byte, tag, message string) {
	if priority == 'F' {
		p.mu.Lock()
		if strings.HasPrefix(message, "Fatal signal") {
			p.reported = p.reported || tag == "libc"
		} else if p.abort == "" {
			p.abort, _, _ = strings.Cut(message, "\n")
		}
		p.mu.Unlock()
	}
	p.system.Log.Print(p.PID, priority, tag, message)
}

// Write feeds the program's standard input.
func (p *Process) Write(b []byte) (int, error) { return p.running.Write(b) }

// Wait returns the exit status, after all log entries about the process have been written.
func (p *Process) Wait() (int, error) {
	status, err := p.running.Wait()
	p.release()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.signal != 0 && status == 128+sigKill {
		status = 128 + p.signal
	}
	switch signal := status - 128; Signals[signal] {
	case "ILL", "TRAP", "ABRT", "BUS", "FPE", "SEGV":
		p.logNativeCrash(signal)
	}
	return status, err
}

// logNativeCrash logs the crash report of bionic and debuggerd, without registers, fault address or backtrace.
func (p *Process) logNativeCrash(signal int) {
	s := p.system
	description := fmt.Sprintf("signal %d (SIG%s)", signal, Signals[signal])
	thread := p.Name[max(0, len(p.Name)-15):]
	switch {
	case p.reported:
	case s.API < apilevel.ART:
		s.Log.Print(p.PID, 'F', "libc",
			fmt.Sprintf("Fatal %s at 0x00000000 (code=0), thread %d (%s)", description, p.PID, thread))
	default:
		s.Log.Print(p.PID, 'F', "libc", fmt.Sprintf("Fatal %s, code 0 in tid %d (%s)", description, p.PID, thread))
	}
	dump := fmt.Sprintf("%s***\nBuild fingerprint: '%s'\npid: %d, tid: %[3]d, name: %s  >>> %s <<<\n%s, code 0 "+
		"(SI_USER), fault addr --------",
		strings.Repeat("*** ", 15), s.Fingerprint, p.PID, thread, p.Name, description)
	if signal == sigAbort && p.abort != "" {
		dump += "\nAbort message: '" + p.abort + "'"
	}
	priority := byte('I')
	if s.API >= apilevel.Marshmallow {
		priority = 'F'
	}
	s.Log.Print(debuggerdPID, priority, "DEBUG", dump)
}

// IsFatalSignal reports whether a signal ends a VM.
func IsFatalSignal(signal int) bool {
	return !slices.Contains([]string{"", "QUIT", "USR1", "PIPE", "CONT", "STOP"}, Signals[signal])
}

// Signal sends a signal without waiting for its effect. The engine can only kill, so signals that
// a VM survives do nothing, and SIGSTOP is refused.
func (p *Process) Signal(signal int) error {
	if signal == SIGSTOP {
		return fmt.Errorf("%d: the guest cannot stop another process", p.PID)
	}
	if !IsFatalSignal(signal) {
		return nil
	}
	p.mu.Lock()
	p.signal = cmp.Or(p.signal, signal)
	p.mu.Unlock()
	p.cancel()
	return nil
}

// FindProcess returns a running process, or nil.
func (s *System) FindProcess(pid int) *Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.processes[pid]
}

// ListProcesses lists the running processes in PID order.
func (s *System) ListProcesses() []*Process {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.SortedFunc(maps.Values(s.processes), func(a, b *Process) int { return a.PID - b.PID })
}
