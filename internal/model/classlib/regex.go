package classlib

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// compiledPattern is a compiled java.util.regex.Pattern, in the forms that find, lookingAt and matches need.
type compiledPattern struct {
	forms [3]*regexp.Regexp
	// afterOneRune matches right after the first rune of its input. It is compiled on first use.
	afterOneRune func() *regexp.Regexp
}

// inlineFlags maps Pattern's flags to RE2's.
var inlineFlags = map[int32]string{2: "(?i)", 8: "(?m)", 32: "(?s)"}

var regexNatives = classTable{"java.util.regex.Pattern": {"prepare": compilePattern, "search": searchPattern}}

// compilePattern returns the number of groups. Syntax that RE2 rejects, such as look-around and back
// references, may be valid on a device, so it is reported as a missing API.
func compilePattern(t *vm.Thread, a []vm.Value) vm.Value {
	source, flags := a[1].Ref.GetText(), a[2].Int()
	prefix := ""
	for flag, inline := range inlineFlags {
		if flags&flag != 0 {
			prefix, flags = prefix+inline, flags&^flag
		}
	}
	compiled := compiledPattern{afterOneRune: sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(prefix + `\A(?s:.)(?:` + source + ")") // it is as valid as forms
	})}
	for i, form := range []string{"%", `\A%`, `\A%\z`} {
		var err error
		compiled.forms[i], err = regexp.Compile(prefix + strings.Replace(form, "%", "(?:"+source+")", 1))
		if err != nil || flags != 0 || strings.Contains(source, "&&") {
			t.ExitForMissingAPI("the regular expression " + source)
		}
	}
	a[0].Ref.Data = &compiled
	return toInt(compiled.forms[0].NumSubexp())
}

// findMatches returns the matches of p.forms[form]. Unlike Go, Java reports an empty match at the end of another.
func (p *compiledPattern) findMatches(form int, subject []byte) (matches [][]int) {
	found := p.forms[form].FindAllSubmatchIndex(subject, -1)
	for i, match := range found {
		matches = append(matches, match)
		end := match[1]
		if form != 0 || match[0] == end || i+1 < len(found) && found[i+1][0] == end {
			continue
		}
		_, width := utf8.DecodeLastRune(subject[:end])
		if empty := p.afterOneRune().FindSubmatchIndex(subject[end-width:]); empty != nil {
			for j, offset := range empty {
				if offset >= 0 {
					empty[j] = end
				}
			}
			matches = append(matches, empty)
		}
	}
	return matches
}

// searchPattern returns the bounds of the groups of every match, one match after another.
func searchPattern(t *vm.Thread, a []vm.Value) vm.Value {
	var subject []byte
	var offsets []int32 // in UTF-16 units, for each byte
	var units int32
	for _, r := range utf16.Decode(a[1].Ref.Chars()) {
		subject = append(subject, string(r)...)
		for len(offsets) < len(subject) {
			offsets = append(offsets, units)
		}
		units += int32(utf16.RuneLen(r))
	}
	offsets = append(offsets, units)
	t.ConsumeSteps(len(subject))
	var bounds []int32
	for _, match := range vm.GetData[*compiledPattern](a[0].Ref).findMatches(int(a[2].Int()), subject) {
		for _, offset := range match {
			if offset < 0 {
				bounds = append(bounds, -1)
			} else {
				bounds = append(bounds, offsets[offset])
			}
		}
	}
	array := t.NewArray(t.RequireBootClass("[I"), len(bounds))
	copy(vm.GetData[[]int32](array), bounds)
	return vm.Ref(array)
}
