// Package logd is the guest's log: a bounded buffer, and the log and logcat commands.
package logd

import (
	"strings"
	"sync"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
)

const (
	// capacity is far above a device's, so that a reader keeps up with many apps at once.
	capacity  = 8 << 20
	entryCost = 96
)

// Entry is one record of the log. Its message may have several lines.
type Entry struct {
	Time     time.Time
	PID, TID int
	Priority byte // V, D, I, W, E or F
	Tag      string
	Message  string
}

func (e *Entry) computeSize() int { return entryCost + len(e.Tag) + len(e.Message) }

// Buffer keeps the newest entries.
type Buffer struct {
	api     int
	mu      sync.Mutex
	entries []Entry
	first   int64 // the number of entries dropped so far
	size    int
	grown   chan struct{} // non-nil while a reader waits
}

// NewBuffer returns the empty log of a device of that API level.
func NewBuffer(api int) *Buffer { return &Buffer{api: api} }

// Print logs a message from a process's main thread.
func (b *Buffer) Print(pid int, priority byte, tag, message string) {
	b.Add(Entry{PID: pid, TID: pid, Priority: priority, Tag: tag, Message: message})
}

// Add appends e with the current time. Like liblog, it truncates a long message.
func (b *Buffer) Add(e Entry) {
	const maxPayload, maxTag, maxTrace = 4076 - 3, 128, 64 << 10
	e.Tag = truncateText(strings.ReplaceAll(e.Tag, "\n", " "), maxTag)
	if b.api >= apilevel.Nougat && e.Tag == "AndroidRuntime" {
		// From Android 7 Log.printlns spreads a stack trace over as many entries as it needs.
		e.Message = truncateText(e.Message, maxTrace)
	} else {
		e.Message = truncateText(e.Message, maxPayload-len(e.Tag))
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	e.Time = time.Now()
	b.entries = append(b.entries, e)
	for b.size += e.computeSize(); b.size > capacity; b.first++ {
		b.size -= b.entries[0].computeSize()
		b.entries = b.entries[1:]
	}
	if b.grown != nil {
		close(b.grown)
		b.grown = nil
	}
}

func truncateText(text string, limit int) string {
	if len(text) > limit {
		return strings.Clone(text[:limit])
	}
	return text
}

// readFrom returns the entries from position on, the next position, and a channel that is closed by the next Add.
func (b *Buffer) readFrom(position int64) ([]Entry, int64, <-chan struct{}) {
	b.mu.Lock()
	defer b.mu.Unlock()
	entries := b.entries[max(position-b.first, 0):]
	if len(entries) == 0 && b.grown == nil {
		b.grown = make(chan struct{})
	}
	return entries, b.first + int64(len(b.entries)), b.grown
}

func (b *Buffer) clear() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.first += int64(len(b.entries))
	b.entries, b.size = nil, 0
}
