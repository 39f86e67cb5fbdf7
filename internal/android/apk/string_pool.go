package apk

import (
	"fmt"
	"unicode/utf16"
)

// stringPool is a ResStringPool. It decodes each string when it is first requested.
type stringPool struct {
	offsets, text *reader
	isUTF8        bool
	strings       map[uint32]string
	// requestedSize is the total size of the strings that getString has returned, and maxSize is its limit.
	requestedSize, maxSize int
}

// newEmptyStringPool returns a pool that reports its errors to r.
func newEmptyStringPool(r *reader, maxSize int) *stringPool {
	return &stringPool{offsets: r.readSlice(0), text: r.readSlice(0), strings: map[uint32]string{}, maxSize: maxSize}
}

// readChunk sets the contents of p to those of a chunk.
func (p *stringPool) readChunk(header, body *reader) {
	const utf8Flag = 0x100
	headerSize := uint64(chunkHeaderSize + len(header.data))
	count, _, flags, start := header.readUint(4), header.readU32(), header.readU32(), header.readUint(4)
	if count > 0 {
		p.text, p.isUTF8 = body.forkAt(start-headerSize), flags&utf8Flag != 0
		p.offsets = body.readSlice(4 * count)
	}
}

func (p *stringPool) getString(i uint32) string {
	s, ok := p.strings[i]
	if !ok && i != noString && *p.text.err == nil {
		s = p.decodeString(p.text.forkAt(p.offsets.forkAt(4 * uint64(i)).readUint(4)))
		p.strings[i] = s
	}
	p.requestedSize += len(s)
	if p.requestedSize > p.maxSize {
		p.text.fail(fmt.Errorf("the strings add up to more than %d bytes", p.maxSize))
	}
	return s
}

func (p *stringPool) decodeString(r *reader) string {
	if p.isUTF8 {
		readStringLength(r, 1) // in UTF-16 units
		return string(r.readBytes(readStringLength(r, 1)))
	}
	raw := r.readBytes(2 * readStringLength(r, 2))
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = le.Uint16(raw[2*i:])
	}
	return string(utf16.Decode(units))
}

// readStringLength reads one unit of size bytes, or two if the first has its top bit set.
func readStringLength(r *reader, size uint64) uint64 {
	n, top := r.readUint(size), uint64(1)<<(8*size-1)
	if n&top != 0 {
		n = (n&^top)<<(8*size) | r.readUint(size)
	}
	return n
}
