package textutil

import (
	"regexp"
	"strings"
)

// markup matches what GitHub Flavored Markdown could interpret as formatting or a link.
var markup = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&#!$@]|://|\\bwww\\.")

// EscapeMarkdown returns text as one line of Markdown that renders as text.
func EscapeMarkdown(text string) string {
	text = strings.TrimSpace(StripControlCharacters(text))
	return markup.ReplaceAllStringFunc(text, func(match string) string {
		return match[:len(match)-1] + `\` + match[len(match)-1:]
	})
}
