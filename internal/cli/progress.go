package cli

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/runner/trial"
)

// progress counts finished work on standard error. It is safe for concurrent use.
type progress struct {
	out      io.Writer
	bar      *progressbar.ProgressBar
	terminal bool

	mu     sync.Mutex
	logged time.Time
}

func newProgress(out io.Writer, total int) *progress {
	p := &progress{out: out, terminal: activity.IsTerminal(out), logged: time.Now()}
	if !p.terminal {
		out = io.Discard
	}
	p.bar = progressbar.NewOptions(total, progressbar.OptionSetWriter(out), progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(24), progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionThrottle(200*time.Millisecond))
	return p
}

// addCompleted counts one completed item, and shows status.
func (p *progress) addCompleted(status string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bar.Describe(status)
	_ = p.bar.Add(1) // a closed standard error must not end the run
	if !p.terminal && time.Since(p.logged) >= activity.ReminderInterval {
		p.logged = time.Now()
		fmt.Fprintf(p.out, "%d of %d: %s\n", p.bar.State().CurrentNum, p.bar.GetMax(), status)
	}
}

func (p *progress) close() {
	if p.terminal {
		fmt.Fprint(p.out, "\n\n")
	}
}

// trialProgress shows the progress of a matrix. It creates its bar at the first update, which has the total.
type trialProgress struct {
	out io.Writer
	bar *progress
}

func (p *trialProgress) updateBar(_, total int, verdicts map[trial.Verdict]int) {
	if p.bar == nil {
		p.bar = newProgress(p.out, total)
		return
	}
	if len(verdicts) == 0 { // the self-check comes first, and its verdicts are not counted
		p.bar.addCompleted("self-check")
		return
	}
	undecided := verdicts[trial.Inconclusive] + verdicts[trial.Error]
	p.bar.addCompleted(fmt.Sprintf("%d pass, %d fail, %d undecided", verdicts[trial.Pass], verdicts[trial.Fail],
		undecided))
}

func (p *trialProgress) closeBar() {
	if p.bar != nil {
		p.bar.close()
		p.bar = nil
	}
}
