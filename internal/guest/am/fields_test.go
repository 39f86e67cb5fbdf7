package am

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzFields(f *testing.F) {
	for _, seed := range []string{"", "plain", "a\tb\n", `\0`, `\u00e9`, `\u12`, "é😀\x00"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		unescapeField(text) // An app can write anything.
		field := escapeField(text)
		if strings.ContainsFunc(field, func(r rune) bool { return r < ' ' || r > '~' }) {
			t.Errorf("%q is not printable ASCII", field)
		}
		if back := unescapeField(field); utf8.ValidString(text) && back != text {
			t.Errorf("%q came back as %q", text, back)
		}
	})
}
