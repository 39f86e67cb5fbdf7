package logd

import (
	"strings"
	"testing"
)

func TestBufferRetainsNewestEntries(t *testing.T) {
	const count = 5000
	b := NewBuffer(19)
	for pid := range count {
		b.Print(pid, 'I', "tag", strings.Repeat("x", 5000))
	}
	entries, next, _ := b.readFrom(0)
	last := entries[len(entries)-1]
	if len(entries)*len(last.Message) > capacity || last.PID != count-1 || len(last.Message) != 4070 {
		t.Errorf("%d entries, the last from %d with %d bytes", len(entries), last.PID, len(last.Message))
	}
	_, _, grown := b.readFrom(next)
	b.Print(1, 'I', "tag", "more")
	<-grown
	if entries, _, _ := b.readFrom(next); len(entries) != 1 || entries[0].Message != "more" {
		t.Errorf("a follower actual %d entries", len(entries))
	}
}
