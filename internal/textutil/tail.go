package textutil

import (
	"slices"
	"strings"
)

const tailSize = 8 << 10

// A TailBuffer keeps the last 8 KiB that were written to it. The zero value is empty.
type TailBuffer struct {
	text []byte
	// Truncated is whether anything has been dropped.
	Truncated bool
}

func (b *TailBuffer) Write(p []byte) (int, error) {
	b.text = append(b.text, p...)
	if len(b.text) > tailSize {
		b.text, b.Truncated = slices.Delete(b.text, 0, len(b.text)-tailSize), true
	}
	return len(p), nil
}

// String returns the text as valid UTF-8, without space around it.
func (b *TailBuffer) String() string {
	return strings.TrimSpace(strings.ToValidUTF8(string(b.text), "?"))
}
