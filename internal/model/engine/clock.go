package engine

import (
	"slices"
	"sync/atomic"
	"time"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// An app is considered hung if, since its last input or new process, it has woken more than maxIdleWakeups
// times and slept longer than idleTimeout. One long sleep or many short ones exceed only one of the limits.
const (
	idleTimeout    = 2 * time.Minute
	maxIdleWakeups = 1000
)

// clock is the virtual time of one app. It advances only when all of the app's processes are blocked,
// directly to the earliest wakeup. The machine's lock guards every field except now.
type clock struct {
	epoch       time.Time
	now         atomic.Int64
	processes   []*process
	idleSince   time.Duration // the last call of resetIdleTimeout
	wakeupCount int           // since then
	stalled     bool          // only input or a new process can restart the clock
}

func (c *clock) addProcess(p *process) {
	c.processes = append(c.processes, p)
	c.resetIdleTimeout()
}

// resetIdleTimeout restarts the idle timer after new input or a new process.
func (c *clock) resetIdleTimeout() {
	c.idleSince, c.wakeupCount, c.stalled = time.Duration(c.now.Load()), 0, false
}

// removeProcess reports whether p was the last process.
func (c *clock) removeProcess(p *process) bool {
	c.processes = slices.DeleteFunc(c.processes, func(other *process) bool { return other == p })
	c.advance()
	return len(c.processes) == 0
}

// advance moves the time if every process is paused. If no wakeup is pending, or the idle limits are
// exceeded, the clock stalls and notifies each process once.
func (c *clock) advance() {
	next := vm.Forever
	for _, p := range c.processes {
		if p.pause == nil {
			return
		}
		if p.pause.Timed {
			next = min(next, p.pause.Wake)
		}
	}
	c.wakeupCount++
	if next == vm.Forever || c.wakeupCount > maxIdleWakeups && next-c.idleSince > idleTimeout {
		if !c.stalled {
			c.stalled = true
			for _, p := range c.processes {
				p.notify()
				p.stalled = true
			}
		}
		return
	}
	c.stalled = false
	c.now.Store(max(int64(next), c.now.Load()))
	for _, p := range c.processes {
		if p.pause.Timed && p.pause.Wake <= next {
			p.notify()
		}
	}
}

// waitForWakeup blocks p, whose threads are all blocked, until it is notified or killed. It reports
// whether the only cause was that the app's clock stalled.
func (p *process) waitForWakeup(pause vm.RunResult) (stalled bool) {
	mu := &p.machine.mu
	mu.Lock()
	defer mu.Unlock()
	if !p.notified {
		p.pause = &pause
		p.clock.advance()
	}
	for !p.notified && p.ctx.Err() == nil {
		mu.Unlock()
		select {
		case <-p.wake:
		case <-p.ctx.Done():
		}
		mu.Lock()
	}
	stalled = p.stalled
	p.notified, p.stalled, p.pause = false, false, nil
	return stalled
}
