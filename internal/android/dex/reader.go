package dex

import (
	"encoding/binary"
	"fmt"
)

type FormatError struct {
	Offset int64
	Reason string
}

func (e *FormatError) Error() string {
	return fmt.Sprintf("malformed dex at offset %#x: %s", e.Offset, e.Reason)
}

func newFormatError(off uint32, format string, args ...any) error {
	return &FormatError{int64(off), fmt.Sprintf(format, args...)}
}

// Reader decodes the primitive types of the dex format from Data. After the first error, which it stores in Err,
// every read returns zero, so callers check Err once.
type Reader struct {
	Data   []byte
	Offset uint32
	Err    error
}

// Fail records a FormatError at the current offset, unless r already has an error.
func (r *Reader) Fail(format string, args ...any) {
	if r.Err == nil {
		r.Err = newFormatError(r.Offset, format, args...)
	}
}

func (r *Reader) setError(err error) {
	if r.Err == nil {
		r.Err = err
	}
}

// ReadBytes returns the next n bytes, which alias r.Data.
func (r *Reader) ReadBytes(n uint64) []byte {
	start, end := r.Offset, uint64(r.Offset)+n
	if r.Err != nil || end > uint64(len(r.Data)) {
		r.Fail("item runs past the end of the file")
		return nil
	}
	r.Offset = uint32(end)
	return r.Data[start:end:end]
}

// ReadUint reads a little-endian unsigned integer of size bytes.
func (r *Reader) ReadUint(size int) (v uint64) {
	for i, b := range r.ReadBytes(uint64(size)) {
		v |= uint64(b) << (8 * i)
	}
	return v
}

func (r *Reader) ReadU8() uint8   { return uint8(r.ReadUint(1)) }
func (r *Reader) ReadU16() uint16 { return uint16(r.ReadUint(2)) }
func (r *Reader) ReadU32() uint32 { return uint32(r.ReadUint(4)) }

// ReadULEB reads an unsigned LEB128 number of at most five bytes.
func (r *Reader) ReadULEB() uint32 {
	if r.Err == nil && uint64(r.Offset) < uint64(len(r.Data)) {
		if first := r.Data[r.Offset]; first < 0x80 {
			r.Offset++
			return uint32(first)
		}
		if v, size := binary.Uvarint(r.Data[r.Offset:]); size > 0 && size <= binary.MaxVarintLen32 {
			r.Offset += uint32(size)
			return uint32(v)
		}
	}
	r.Fail("unterminated LEB128 number")
	return 0
}

// ReadSLEB reads a signed LEB128 number of at most five bytes.
func (r *Reader) ReadSLEB() int32 {
	start := r.Offset
	v := r.ReadULEB()
	unusedBits := 32 - min(7*(r.Offset-start), 32)
	return int32(v<<unusedBits) >> unusedBits
}

// checkCount returns count if the remaining data can contain that many items of minSize bytes, and otherwise fails.
func (r *Reader) checkCount(count uint32, minSize int) int {
	if r.Err == nil && uint64(r.Offset)+uint64(count)*uint64(minSize) > uint64(len(r.Data)) {
		r.Fail("%d items do not fit in the file", count)
	}
	if r.Err != nil {
		return 0
	}
	return int(count)
}

// cursor is a Reader that checks and resolves indexes with the id tables of file.
type cursor struct {
	Reader
	file      *File
	itemCount int // the encoded values read so far, plus the weights of their references
}

func (f *File) newCursor(offset uint32) cursor {
	return cursor{Data: f.data, Offset: offset, file: f}
}

func (c *cursor) checkIndex(kind IndexKind, i uint32) uint32 {
	if c.Err == nil && !c.file.HasIndex(kind, i) {
		c.Fail("%v index %d is out of range", kind, i)
	}
	return i
}

func (c *cursor) checkOptionalIndex(kind IndexKind, i uint32) uint32 {
	if i == NoIndex {
		return i
	}
	return c.checkIndex(kind, i)
}
