package devices

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/patchproof/patchproof/devices/logcat"
)

// The bounds of what one app may log. An ordinary trial logs under a thousand lines.
const (
	maxLogLines = 100_000
	maxLogBytes = 32 << 20
)

// Log contains the lines of one app: its processes' own, and the system's about them.
type Log struct {
	mu      sync.Mutex
	lines   []logcat.Line
	bytes   int
	err     error
	changed chan struct{}
}

// Lines returns what has arrived so far.
func (l *Log) Lines() []logcat.Line {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clip(l.lines)
}

// WaitForLine waits for the line with the given index. One goroutine may wait at a time.
func (l *Log) WaitForLine(ctx context.Context, index int) (logcat.Line, error) {
	for {
		l.mu.Lock()
		lines, err := l.lines, l.err
		l.mu.Unlock()
		if index < len(lines) {
			return lines[index], nil
		}
		if err != nil {
			return logcat.Line{}, err
		}
		select {
		case <-l.changed:
		case <-ctx.Done():
			return logcat.Line{}, context.Cause(ctx)
		}
	}
}

func (l *Log) addLine(line logcat.Line) {
	l.updateState(func() {
		l.bytes += len(line.Tag) + len(line.Message)
		if l.bytes > maxLogBytes || len(l.lines) == maxLogLines {
			l.err = fmt.Errorf("the app logged more than %d lines or %d MiB", maxLogLines, maxLogBytes>>20)
			return
		}
		l.lines = append(l.lines, line)
	})
}

// fail ends the log permanently, because a trial cannot be judged from a log with missing lines.
func (l *Log) fail(err error) { l.updateState(func() { l.err = err }) }

func (l *Log) hasFailed() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.err != nil
}

func (l *Log) updateState(apply func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err != nil {
		return
	}
	apply()
	select {
	case l.changed <- struct{}{}:
	default:
	}
}
