package bootclasspath

import (
	"archive/zip"
	_ "embed"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// sdk.zip has the public API of the newest SDK, with an entry for each package. A class is a paragraph. Its first line
// has its descriptor, the level that added it, and its supertypes. Each further line has a field "name" or a method
// "name(" with its parameters, and then the level that added it. A parameter is Z, N for a number, S for a string or a
// char, [ for an array, ? for any type, or a class's descriptor. The level is 0 if it is not known to be above 21.
//
//go:embed sdk.zip
var sdkData []byte

// sdkClass is a paragraph of sdk.zip.
type sdkClass struct {
	level   int
	supers  []string
	members string // each line follows a newline
}

var loadSDKPackages = sync.OnceValue(func() map[string]func() map[string]string {
	return indexArchive(sdkData, func(entry *zip.File) map[string]string {
		paragraphs := map[string]string{}
		for paragraph := range strings.SplitSeq(readEntry(entry), "\n\n") {
			descriptor, rest, _ := strings.Cut(paragraph, " ")
			paragraphs[descriptor] = rest
		}
		return paragraphs
	})
})

func findSDKClass(descriptor string) (class sdkClass, ok bool) {
	loadPackage := loadSDKPackages()[getPackagePath(descriptor)]
	if loadPackage == nil || loadPackage()[descriptor] == "" {
		return class, false
	}
	paragraph := loadPackage()[descriptor]
	header, _, _ := strings.Cut(paragraph, "\n")
	columns := strings.Fields(header)
	level, _ := strconv.Atoi(columns[0])
	return sdkClass{level, columns[1:], paragraph[len(header):]}, true
}

// FindClassLevel returns the API level that added the class descriptor, or floor if that is higher. It returns 0 if the
// platform is not known to have the class. A high floor saves decoding the records of older levels.
func FindClassLevel(descriptor string, floor int) int {
	class, isListed := findSDKClass(descriptor)
	isRecorded := func(api int) bool { return LookupClass(api, descriptor) != nil }
	return correctLevel(descriptor, class.level, floor, isListed, isRecorded)
}

// FindMemberLevel is like FindClassLevel for a member that class declares or inherits. typ is a field's type or a
// method's proto. Overloads that differ only in numeric or array types get the level of the oldest.
func FindMemberLevel(class, name, typ string, floor int) int {
	level, isListed := findSDKMember(class, name, typ)
	return correctLevel(class, level, floor, isListed, func(api int) bool { return inheritsMember(api, class, name, typ) })
}

// correctLevel returns level, which the SDK states for a symbol of class, within the bounds that floor and the complete
// records of names.zip give. isListed is false if sdk.zip, which lacks a few packages, does not have the symbol.
// isRecorded reports whether the record of api has it.
func correctLevel(class string, level, floor int, isListed bool, isRecorded func(api int) bool) int {
	complete := []int{apilevel.KitKat, NewestFramework}
	if strings.HasPrefix(class, "Ljava/") {
		complete = Levels
	}
	for _, api := range complete {
		switch {
		case isListed && api < floor && level <= floor:
		case isRecorded(api):
			return max(min(level, api), floor)
		default:
			level = max(level, api+1, apilevel.Lollipop)
		}
	}
	if !isListed {
		return 0
	}
	return max(level, floor)
}

// inheritsMember reports whether class or a supertype has the member in the record of api.
func inheritsMember(api int, class, name, typ string) bool {
	c := LookupClass(api, class)
	if c == nil {
		return false
	}
	matches := func(m Member) bool { return m.Name == name && m.Type == typ }
	isInherited := func(super string) bool { return name != "<init>" && inheritsMember(api, super, name, typ) }
	return slices.ContainsFunc(c.Methods, matches) || slices.ContainsFunc(c.Fields, matches) || isInherited(c.Super) ||
		slices.ContainsFunc(c.Interfaces, isInherited)
}

// findSDKMember returns the lowest level from which class declares or inherits the member, and false if it does not.
func findSDKMember(class, name, typ string) (level int, isFound bool) {
	c, ok := findSDKClass(class)
	if !ok {
		return 0, false
	}
	add := func(memberLevel int) {
		if !isFound || memberLevel < level {
			level, isFound = memberLevel, true
		}
	}
	isMethod, prefix := strings.HasPrefix(typ, "("), "\n"+name+" "
	if isMethod {
		prefix = "\n" + name + "("
	}
	for _, rest, ok := strings.Cut(c.members, prefix); ok; _, rest, ok = strings.Cut(rest, prefix) {
		line, _, _ := strings.Cut(rest, "\n")
		params, levelText, _ := strings.CutLast(" "+line, " ")
		if !isMethod || matchesParams(strings.TrimSpace(params), dex.Proto(typ)) {
			memberLevel, _ := strconv.Atoi(levelText)
			add(memberLevel)
		}
	}
	for i := 0; i < len(c.supers) && name != "<init>"; i++ {
		if inherited, ok := findSDKMember(c.supers[i], name, typ); ok {
			add(inherited)
		}
	}
	return max(level, c.level), isFound
}

// matchesParams reports whether pattern, a parameter list of sdk.zip, can stand for the parameters of proto.
func matchesParams(pattern string, proto dex.Proto) bool {
	for param := range proto.IterateParams {
		if pattern == "" {
			return false
		}
		size, matches := 1, true
		switch pattern[0] {
		case 'L':
			size = strings.IndexByte(pattern, ';') + 1
			matches = pattern[:size] == param || param == "Ljava/lang/Object;" // the erasure of a type variable
		case 'Z', '[':
			matches = param[0] == pattern[0]
		case 'N':
			matches = len(param) == 1 && strings.ContainsAny(param, "BSIJFD")
		case 'S':
			matches = slices.Contains([]string{"Ljava/lang/String;", "Ljava/lang/CharSequence;", "C"}, param)
		}
		if !matches {
			return false
		}
		pattern = pattern[size:]
	}
	return pattern == ""
}
