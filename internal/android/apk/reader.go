package apk

import (
	"cmp"
	"errors"
)

var errTruncated = errors.New("the data is truncated")

// reader reads little-endian fields from data. Past the end it returns zeros and sets *err, which it shares with the
// readers derived from it, so that a parser checks for an error once.
type reader struct {
	data []byte
	err  *error
}

func newReader(data []byte) *reader { return &reader{data, new(error)} }

func (r *reader) fail(err error) { *r.err = cmp.Or(*r.err, err) }

func (r *reader) hasMore() bool { return len(r.data) > 0 && *r.err == nil }

func (r *reader) readBytes(n uint64) []byte {
	if n > uint64(len(r.data)) {
		r.fail(errTruncated)
		r.data = nil
		return nil
	}
	b := r.data[:n]
	r.data = r.data[n:]
	return b
}

func (r *reader) readUint(size uint64) (v uint64) {
	for i, b := range r.readBytes(size) {
		v |= uint64(b) << (8 * i)
	}
	return v
}

func (r *reader) readU32() uint32 { return uint32(r.readUint(4)) }

// readSlice returns a reader of the next n bytes.
func (r *reader) readSlice(n uint64) *reader { return &reader{r.readBytes(n), r.err} }

// readPrefixed returns a reader of a field that starts with its 32-bit length.
func (r *reader) readPrefixed() *reader { return r.readSlice(r.readUint(4)) }

// forkAt returns a reader that starts off bytes after r, and does not advance r.
func (r *reader) forkAt(off uint64) *reader {
	rest := *r
	rest.readBytes(off)
	return &rest
}
