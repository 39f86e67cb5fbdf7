package dex

import (
	"encoding/binary"
	"unicode/utf8"
)

// Buffer appends the primitive types that Reader decodes.
type Buffer []byte

func (b *Buffer) WriteU8(values ...byte) { *b = append(*b, values...) }

func (b *Buffer) WriteU16(values ...uint16) {
	for _, v := range values {
		*b = le.AppendUint16(*b, v)
	}
}

func (b *Buffer) WriteU32(values ...uint32) {
	for _, v := range values {
		*b = le.AppendUint32(*b, v)
	}
}

func (b *Buffer) WriteULEB(values ...uint32) {
	for _, v := range values {
		*b = binary.AppendUvarint(*b, uint64(v))
	}
}

func (b *Buffer) WriteSLEB(v int32) {
	for ; v < -64 || v > 63; v >>= 7 {
		b.WriteU8(byte(v) | 0x80)
	}
	b.WriteU8(byte(v) & 0x7f)
}

// isASCII reports whether s is ASCII without NUL, and therefore equal to its Modified UTF-8 encoding.
func isASCII(s string) bool {
	for i := range len(s) {
		if s[i]-1 >= utf8.RuneSelf-1 {
			return false
		}
	}
	return true
}

// writeStringData appends a string_data_item.
func (b *Buffer) writeStringData(s string) {
	if isASCII(s) {
		b.WriteULEB(uint32(len(s)))
		*b = append(append(*b, s...), 0)
		return
	}
	units := EncodeUTF16(s)
	b.WriteULEB(uint32(len(units)))
	for _, u := range units {
		if u == 0 {
			b.WriteU8(0xc0, 0x80)
		} else {
			*b = appendCodeUnit(*b, u)
		}
	}
	b.WriteU8(0)
}
