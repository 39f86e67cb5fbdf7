package am

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"
)

// The guest and an app process exchange lines of tab-separated fields. A field is printable
// ASCII, with \uXXXX for any other UTF-16 unit. Fields.java is the other end.

// null is Java's null as a field. The guest reads it as "".
const null = `\0`

func escapeField(text string) string {
	isLiteral := func(r rune) bool { return r >= ' ' && r <= '~' && r != '\\' }
	if !strings.ContainsFunc(text, func(r rune) bool { return !isLiteral(r) }) {
		return text
	}
	var field []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		if isLiteral(rune(unit)) {
			field = append(field, byte(unit))
		} else {
			field = fmt.Appendf(field, `\u%04x`, unit)
		}
	}
	return string(field)
}

func unescapeField(field string) string {
	if !strings.Contains(field, `\`) {
		return field
	}
	if field == null {
		return ""
	}
	units := make([]uint16, 0, len(field))
	for i := 0; i < len(field); i++ {
		unit := uint64(field[i])
		if strings.HasPrefix(field[i:], `\u`) && i+6 <= len(field) {
			if code, err := strconv.ParseUint(field[i+2:i+6], 16, 16); err == nil {
				unit, i = code, i+5
			}
		}
		units = append(units, uint16(unit))
	}
	return string(utf16.Decode(units))
}

// fields is a message, still escaped.
type fields []string

func (f fields) appendText(values ...string) fields {
	for _, value := range values {
		f = append(f, escapeField(value))
	}
	return f
}

// appendOptional appends null for "".
func (f fields) appendOptional(value string) fields {
	if value == "" {
		return append(f, null)
	}
	return f.appendText(value)
}

func (f fields) appendInt(values ...int) fields {
	for _, value := range values {
		f = append(f, strconv.Itoa(value))
	}
	return f
}

func (f fields) encodeLine() []byte { return []byte(strings.Join(f, "\t") + "\n") }

// getText returns field i, or "" if there is none: an app's messages are untrusted.
func (f fields) getText(i int) string {
	if i >= len(f) {
		return ""
	}
	return unescapeField(f[i])
}

func (f fields) getInt(i int) int {
	n, _ := strconv.Atoi(f.getText(i))
	return n
}
