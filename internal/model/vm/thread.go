package vm

import (
	"math"
	"slices"
	"time"

	"github.com/patchproof/patchproof/internal/android/probelog"
)

// State is a thread's state, as java.lang.Thread.State names it.
type State uint8

// The states.
const (
	Runnable State = iota
	Blocked
	Waiting
	TimedWaiting
	Terminated
)

// Forever is a timeout that never ends.
const Forever time.Duration = math.MaxInt64

// Thread is a thread of a process.
type Thread struct {
	Process     *Process
	ID          int
	Daemon      bool
	Interrupted bool
	Object      *Object // its java.lang.Thread, which the class library sets
	Data        any     // reserved for the class library

	frames          []*frame // those up to depth are in use
	depth           int
	free            []Value // registers for the next frames
	limitsSuspended bool    // limits are suspended while the thread constructs the error that reports one

	resume func() (struct{}, bool)
	yield  func(struct{}) bool
	stop   func()

	state    State
	parked   bool
	ready    func() bool
	timed    bool
	deadline time.Duration
}

// processExit is the panic that unwinds a thread when its process has ended.
type processExit struct{}

// State returns the thread's state.
func (t *Thread) State() State { return t.state }

// IsTerminated reports whether the thread has ended.
func (t *Thread) IsTerminated() bool { return t.state == Terminated }

func (t *Thread) canRun() bool {
	if !t.parked || t.IsTerminated() {
		return !t.IsTerminated()
	}
	return t.ready != nil && t.ready() || t.timed && t.Process.Host.Now() >= t.deadline
}

// Yield lets the other threads run.
func (t *Thread) Yield() {
	if !t.yield(struct{}{}) || t.Process.exit != nil {
		panic(processExit{})
	}
}

// ConsumeSteps counts steps against the budget, and may let other threads run.
func (t *Thread) ConsumeSteps(steps int) {
	t.Process.slice -= steps
	if t.Process.slice < 0 {
		t.Yield()
	}
}

func (t *Thread) exitProcess(exit Exit) {
	if t.Process.exit == nil {
		t.Process.exit = &exit
	}
	panic(processExit{})
}

// Exit ends the process.
func (t *Thread) Exit(status int) { t.exitProcess(Exit{Status: status}) }

// ExitForMissingAPI terminates the process because the library does not implement name. The app cannot catch this.
func (t *Thread) ExitForMissingAPI(name string) {
	t.Process.Host.Log('F', probelog.MissingAPITag, name)
	t.exitProcess(Exit{Status: statusMissingAPI, MissingAPI: name})
}

// Block waits until ready, which the scheduler polls, returns true. It returns false after timeout. ready may
// be nil.
func (t *Thread) Block(ready func() bool, timeout time.Duration) bool {
	if timeout == Forever {
		return t.park(Waiting, ready, timeout)
	}
	return t.park(TimedWaiting, ready, timeout)
}

func (t *Thread) park(state State, ready func() bool, timeout time.Duration) bool {
	if ready != nil && ready() {
		return true
	}
	now := t.Process.Host.Now()
	t.state, t.parked, t.ready = state, true, ready
	t.timed, t.deadline = timeout < Forever-now, now+timeout
	t.Yield()
	t.state, t.parked, t.ready, t.timed = Runnable, false, nil, false
	return ready != nil && ready()
}

func (t *Thread) throwIfInterrupted() {
	if t.Interrupted {
		t.Interrupted = false
		t.ThrowObject(t.NewThrowable("Ljava/lang/InterruptedException;", ""))
	}
}

// Sleep is Thread.sleep.
func (t *Thread) Sleep(d time.Duration) {
	t.park(TimedWaiting, func() bool { return t.Interrupted }, d)
	t.throwIfInterrupted()
}

// Lock enters an object's monitor.
func (t *Thread) Lock(o *Object) {
	h := o.getHeader()
	if h.owner != nil && h.owner != t {
		t.park(Blocked, func() bool { return h.owner == nil }, Forever)
	}
	h.owner = t
	h.entries++
}

// HoldsLock reports whether the thread is in an object's monitor.
func (t *Thread) HoldsLock(o *Object) bool { return o.getHeader().owner == t }

func (t *Thread) requireMonitor(o *Object, action string) *objectHeader {
	if !t.HoldsLock(o) {
		t.Throw("Ljava/lang/IllegalMonitorStateException;", "object not locked by thread before %s()", action)
	}
	return o.header
}

// Unlock leaves an object's monitor.
func (t *Thread) Unlock(o *Object) {
	h := t.requireMonitor(o, "unlock")
	h.entries--
	if h.entries == 0 {
		h.owner = nil
	}
}

// Wait is Object.wait.
func (t *Thread) Wait(o *Object, timeout time.Duration) {
	h := t.requireMonitor(o, "wait")
	entries := h.entries
	h.owner, h.entries, h.waiters = nil, 0, append(h.waiters, t)
	t.Block(func() bool { return t.Interrupted || !slices.Contains(h.waiters, t) }, timeout)
	h.waiters = slices.DeleteFunc(h.waiters, func(other *Thread) bool { return other == t })
	t.Lock(o)
	h.entries = entries
	t.throwIfInterrupted()
}

// Notify is Object.notify or notifyAll.
func (t *Thread) Notify(o *Object, all bool) {
	h := t.requireMonitor(o, "notify")
	if all || len(h.waiters) == 0 {
		h.waiters = nil
	} else {
		h.waiters = h.waiters[1:]
	}
}
