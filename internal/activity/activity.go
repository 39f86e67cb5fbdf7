// Package activity tells the user what is running: a compile, a hook or a retry. The destination travels in a
// context, and without one nothing is printed.
package activity

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/patchproof/patchproof/internal/textutil"
)

const (
	// ReminderInterval is the interval between two lines about work that continues.
	ReminderInterval = 15 * time.Second
	// maxWarnings bounds the output of a run in which every trial fails the same way.
	maxWarnings = 20
	// eraseLine removes a progress bar, which is drawn again at its next update.
	eraseLine = "\r\x1b[2K"
)

type contextKey struct{}

// printer is safe for concurrent use.
type printer struct {
	out        io.Writer
	linePrefix string

	mu           sync.Mutex
	printTimes   map[string]time.Time // when each description, title or details text was last printed
	warningCount int
}

// WithOutput returns a context whose activities and warnings are printed to out.
func WithOutput(ctx context.Context, out io.Writer) context.Context {
	p := &printer{out: out, printTimes: map[string]time.Time{}}
	if IsTerminal(out) {
		p.linePrefix = eraseLine
	}
	return context.WithValue(ctx, contextKey{}, p)
}

// IsTerminal reports whether out can redraw a line.
func IsTerminal(out io.Writer) bool {
	file, isFile := out.(*os.File)
	return isFile && term.IsTerminal(int(file.Fd()))
}

// Begin announces work with description, such as "Compiling shim", unless work with that description has been announced
// before. Until end is called, it prints the elapsed time every ReminderInterval.
func Begin(ctx context.Context, description string) (end func()) {
	p, found := ctx.Value(contextKey{}).(*printer)
	if !found {
		return func() {}
	}
	p.mu.Lock()
	if p.markPrinted(description) {
		p.printText(description)
	}
	p.mu.Unlock()
	ended := make(chan struct{})
	var reminder sync.WaitGroup
	reminder.Go(func() {
		for startTime := time.Now(); ; {
			select {
			case <-ended:
				return
			case <-time.After(ReminderInterval):
				p.printReminder(description, time.Since(startTime))
			}
		}
	})
	return func() {
		close(ended)
		reminder.Wait()
	}
}

// Warn prints title, followed by the indented details. It omits a title or details that it has printed before.
func Warn(ctx context.Context, title, details string) {
	p, found := ctx.Value(contextKey{}).(*printer)
	if !found {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.warningCount == maxWarnings || !p.markPrinted(title) {
		return
	}
	p.printText(title)
	if details != "" && p.markPrinted(details) {
		p.printText("  " + strings.ReplaceAll(details, "\n", "\n  "))
	}
	p.warningCount++
	if p.warningCount == maxWarnings {
		p.printText("Further warnings are not shown. The results contain every attempt.")
	}
}

func (p *printer) printReminder(description string, elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.printTimes[description]) >= ReminderInterval { // concurrent calls of a hook share one line
		p.printTimes[description] = time.Now()
		p.printText(fmt.Sprintf("%s (%s so far)", description, elapsed.Round(time.Second)))
	}
}

// markPrinted reports whether this is the first call for text. It requires p.mu.
func (p *printer) markPrinted(text string) bool {
	_, found := p.printTimes[text]
	if !found {
		p.printTimes[text] = time.Now()
	}
	return !found
}

func (p *printer) printText(text string) {
	fmt.Fprintln(p.out, p.linePrefix+textutil.StripTerminalEscapes(text)) // a closed standard error must not end the run
}
