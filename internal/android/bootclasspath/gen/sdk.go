package main

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
)

var (
	sinceLine  = regexp.MustCompile(`@since (\d+)`)
	classLine  = regexp.MustCompile(`^export (?:abstract )?class (\w+)(.*)\{`)
	moduleLine = regexp.MustCompile(`^(?:export|declare) (?:module|namespace) (\w+)`)
	memberLine = regexp.MustCompile(`^public (?:static |abstract )*(\w+)(\(.*\))?(?:: (.*))?;$`)
	literal    = regexp.MustCompile(`^(["\d-]|true$|false$)`)
	brackets   = regexp.MustCompile(`<[^<>]*>|/\*.*?\*/| \| null`)
	dottedName = regexp.MustCompile(`\w+(?:\.\w+)+`)
)

// sdkClass is a class of the TypeScript declarations.
type sdkClass struct {
	level   int
	supers  []string
	members map[string]int // the level that added each
}

// generateSDK returns sdk.zip for the TypeScript declarations in text.
func generateSDK(text string) []byte {
	classes, packages := parseDeclarations(text), map[string][]byte{}
	dateSequencedMembers(classes)
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		class, directory := classes[name], path.Dir(name[1:])
		paragraph := fmt.Appendln(nil, name, class.level, strings.Join(class.supers, " "))
		for _, member := range slices.Sorted(maps.Keys(class.members)) {
			paragraph = fmt.Appendln(paragraph, member, class.members[member])
		}
		packages[directory] = append(append(packages[directory], paragraph...), '\n')
	}
	return writeArchive(packages)
}

// dateSequencedMembers gives a level to the methods that the sequenced collections added to older classes, for which
// the declarations state none. The records of names.zip correct it for a class that had such a method before.
func dateSequencedMembers(classes map[string]*sdkClass) {
	for _, origin := range []*sdkClass{classes["Ljava/util/SequencedCollection;"], classes["Ljava/util/SequencedMap;"]} {
		for name, class := range classes {
			for member := range origin.members {
				if level, ok := class.members[member]; ok && level == 0 && strings.HasPrefix(name, "Ljava/util/") {
					class.members[member] = origin.level
				}
			}
		}
	}
}

// toDescriptor converts dotted to a descriptor. The components after the first capitalized one are nested classes.
func toDescriptor(dotted string) string {
	at := max(strings.IndexFunc(dotted, func(r rune) bool { return r >= 'A' && r <= 'Z' }), 0)
	return dex.ToDescriptor(dotted[:at] + strings.ReplaceAll(dotted[at:], ".", "$"))
}

func stripBrackets(text string) string {
	for strings.ContainsAny(text, "<|*") && brackets.MatchString(text) {
		text = brackets.ReplaceAllString(text, "")
	}
	return text
}

var parameterCodes = map[string]string{"boolean": "Z", "number": "N", "string": "S", "androidNative.Array": "["}

// formatMember returns the member name as sdk.zip has it. params is its parenthesized parameter list, or empty.
func formatMember(name, params string) string {
	if params == "" {
		return name
	}
	if name == "constructor" {
		name = "<init>"
	}
	name += "("
	for param := range strings.SplitSeq(strings.Trim(params, "()"), ",") {
		_, typ, isParameter := strings.Cut(param, ":")
		switch typ = strings.TrimSpace(typ); {
		case !isParameter:
		case parameterCodes[typ] != "":
			name += parameterCodes[typ]
		case dottedName.MatchString(typ):
			name += toDescriptor(typ)
		default:
			name += "?"
		}
	}
	return name
}

// parseDeclarations returns the classes in text by descriptor. It relies on one tab of indentation for each enclosing
// module. It omits constants, which compilers copy.
func parseDeclarations(text string) map[string]*sdkClass {
	classes, current, since := map[string]*sdkClass{}, &sdkClass{members: map[string]int{}}, 0
	var modules []string
	for line := range strings.Lines(strings.ReplaceAll(text, "globalAndroid.", "android.")) {
		depth, line := len(line)-len(strings.TrimLeft(line, "\t")), strings.TrimSpace(line)
		if m := sinceLine.FindStringSubmatch(line); m != nil {
			since, _ = strconv.Atoi(m[1])
		}
		if strings.HasPrefix(line, "/*") || strings.HasPrefix(line, "*") {
			continue
		}
		line = stripBrackets(line)
		if m := moduleLine.FindStringSubmatch(line); m != nil {
			modules = append(modules[:depth], m[1])
		} else if m := classLine.FindStringSubmatch(line); m != nil {
			current = &sdkClass{level: since, members: map[string]int{}}
			classes[toDescriptor(strings.Join(append(slices.Clone(modules[:depth]), m[1]), "."))] = current
			for _, super := range dottedName.FindAllString(m[2], -1) {
				current.supers = append(current.supers, toDescriptor(super))
			}
		} else if m := memberLine.FindStringSubmatch(line); m != nil && m[1] != "class" && !literal.MatchString(m[3]) {
			member := formatMember(m[1], m[2])
			if old, isListed := current.members[member]; !isListed || since < old {
				current.members[member] = since
			}
		}
		since = 0
	}
	return classes
}
