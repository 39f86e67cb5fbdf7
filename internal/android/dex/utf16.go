package dex

import (
	"cmp"
	"slices"
	"unicode/utf16"
	"unicode/utf8"
)

// EncodeUTF16 returns the UTF-16 code units of s. It accepts UTF-8 and Modified UTF-8, and
// preserves unpaired surrogates, which a conversion to []rune would replace.
func EncodeUTF16(s string) []uint16 {
	units := make([]uint16, 0, len(s))
	for len(s) > 0 {
		r, n := utf8.DecodeRuneInString(s)
		switch {
		case len(s) > 1 && s[:2] == "\xc0\x80":
			r, n = 0, 2
		case len(s) > 2 && s[0] == 0xed && s[1]&0xe0 == 0xa0 && s[2]&0xc0 == 0x80:
			r, n = 0xd000|rune(s[1]&0x3f)<<6|rune(s[2]&0x3f), 3
		}
		if r > 0xffff {
			units = utf16.AppendRune(units, r)
		} else {
			units = append(units, uint16(r))
		}
		s = s[n:]
	}
	return units
}

// DecodeUTF16 converts units to UTF-8, in which an unpaired surrogate is encoded as three bytes.
func DecodeUTF16(units []uint16) string {
	b := make([]byte, 0, len(units))
	for i := 0; i < len(units); i++ {
		if i+1 < len(units) {
			if r := utf16.DecodeRune(rune(units[i]), rune(units[i+1])); r != utf8.RuneError {
				b = utf8.AppendRune(b, r)
				i++
				continue
			}
		}
		b = appendCodeUnit(b, units[i])
	}
	return string(b)
}

func appendCodeUnit(b []byte, u uint16) []byte {
	if utf16.IsSurrogate(rune(u)) {
		return append(b, 0xed, 0x80|byte(u>>6)&0x3f, 0x80|byte(u)&0x3f)
	}
	return utf8.AppendRune(b, rune(u))
}

// compareStrings orders strings by UTF-16 code units, as the string table is ordered.
func compareStrings(a, b string) int {
	if a == b {
		return 0
	}
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			continue
		}
		if a[i] < utf8.RuneSelf || b[i] < utf8.RuneSelf {
			return cmp.Compare(a[i], b[i])
		}
		return slices.Compare(EncodeUTF16(a), EncodeUTF16(b))
	}
	return cmp.Compare(len(a), len(b))
}
