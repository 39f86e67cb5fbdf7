package classlib

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/patchproof/patchproof/internal/model/vm"
)

var charsets = map[string]string{
	"UTF-8": "UTF-8", "UTF8": "UTF-8", "US-ASCII": "US-ASCII", "ASCII": "US-ASCII",
	"ISO-8859-1": "ISO-8859-1", "ISO8859-1": "ISO-8859-1", "ISO8859_1": "ISO-8859-1", "LATIN1": "ISO-8859-1",
	"UTF-16": "UTF-16", "UTF-16BE": "UTF-16BE", "UTF-16LE": "UTF-16LE",
}

// canonicalizeCharset returns the canonical form of name. A device has hundreds of charsets, so an
// unknown name is reported as a missing API, not thrown as an exception.
func canonicalizeCharset(t *vm.Thread, name vm.Value) string {
	canonical, ok := charsets[strings.ToUpper(name.Ref.GetText())]
	if !ok {
		t.ExitForMissingAPI("the charset " + name.Ref.GetText())
	}
	return canonical
}

func encodeString(charset string, units []uint16) []byte {
	out := make([]byte, 0, len(units))
	switch charset {
	case "UTF-16":
		// The byte order differs between Android releases, and each release decodes both.
		out, _ = binary.Append([]byte{0xfe, 0xff}, binary.BigEndian, units)
	case "UTF-16BE":
		out, _ = binary.Append(out, binary.BigEndian, units)
	case "UTF-16LE":
		out, _ = binary.Append(out, binary.LittleEndian, units)
	default:
		for i := 0; i < len(units); i++ {
			r := rune(units[i])
			if r >= utf8.RuneSelf && i+1 < len(units) {
				if pair := utf16.DecodeRune(r, rune(units[i+1])); pair != utf8.RuneError {
					r = pair
					i++
				}
			}
			switch {
			case r < utf8.RuneSelf || r <= 0xff && charset == "ISO-8859-1":
				out = append(out, byte(r))
			case charset == "UTF-8" && !utf16.IsSurrogate(r):
				out = utf8.AppendRune(out, r)
			default:
				out = append(out, '?')
			}
		}
	}
	return out
}

func decodeString(charset string, data []byte) []uint16 {
	units := make([]uint16, 0, len(data))
	switch charset {
	case "UTF-8":
		for _, r := range string(data) {
			units = utf16.AppendRune(units, r)
		}
	case "US-ASCII", "ISO-8859-1":
		for _, b := range data {
			if b >= utf8.RuneSelf && charset == "US-ASCII" {
				units = append(units, utf8.RuneError)
			} else {
				units = append(units, uint16(b))
			}
		}
	default:
		little := charset == "UTF-16LE"
		if charset == "UTF-16" {
			data, little = bytes.CutPrefix(data, []byte{0xff, 0xfe})
			if !little {
				data = bytes.TrimPrefix(data, []byte{0xfe, 0xff})
			}
		}
		var order binary.ByteOrder = binary.BigEndian
		if little {
			order = binary.LittleEndian
		}
		for ; len(data) >= 2; data = data[2:] {
			units = append(units, order.Uint16(data))
		}
		if len(data) > 0 {
			units = append(units, utf8.RuneError)
		}
	}
	return units
}
