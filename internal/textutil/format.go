// Package textutil decodes text files, and formats text for summaries and error messages.
package textutil

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// MaxListItems limits the length of each list in a summary. The HTML report has every item.
const MaxListItems = 20

// Pluralize returns n followed by noun, which gets an "s" unless n is 1.
func Pluralize(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// StripControlCharacters replaces each control character in text, including newlines and bidirectional controls, with
// a space. The result is one line that is safe to print on a terminal.
func StripControlCharacters(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			return ' '
		}
		return r
	}, text)
}

// terminalEscape matches the control sequences and operating system commands of ECMA-48.
var terminalEscape = regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b\n]*(\a|\x1b\\)`)

// StripTerminalEscapes removes colors and other escape sequences from text, and applies StripControlCharacters to each
// of its lines.
func StripTerminalEscapes(text string) string {
	lines := strings.Split(terminalEscape.ReplaceAllString(text, ""), "\n")
	for i, line := range lines {
		lines[i] = StripControlCharacters(strings.TrimSuffix(line, "\r"))
	}
	return strings.Join(lines, "\n")
}

// TruncateText limits text to 300 characters and applies StripControlCharacters.
func TruncateText(text string) string {
	const maxRunes = 300
	if runes := []rune(text); len(runes) > maxRunes {
		text = string(runes[:maxRunes]) + "..."
	}
	return StripControlCharacters(text)
}

// TruncateList returns the first MaxListItems of items, followed by the count of the omitted ones.
func TruncateList(items []string) []string {
	if len(items) <= MaxListItems {
		return items
	}
	return append(items[:MaxListItems:MaxListItems], fmt.Sprintf("and %d more", len(items)-MaxListItems))
}

// WriteList writes title, the indented items without control characters, and an empty line. It writes
// nothing if items is empty. out must retain write errors, as a bufio.Writer does.
func WriteList(out io.Writer, title string, items []string) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintln(out, title)
	for _, item := range items {
		fmt.Fprintf(out, "  %s\n", StripControlCharacters(item))
	}
	fmt.Fprintln(out)
}
