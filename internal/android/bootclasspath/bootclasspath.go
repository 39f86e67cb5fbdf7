// Package bootclasspath lists the names on Android's boot class path: classes with their supertypes,
// and members with their access flags. It contains no code.
//
// API 19 is recorded completely. For the later levels the core libraries are, while android.* is that
// of API 19 together with the public API 23. Private members are recorded only in the packages that
// patch loaders access by reflection. Of later public API the names, the kinds of parameter and the
// levels are known; see FindMemberLevel. The command in gen writes both files.
package bootclasspath

import (
	"archive/zip"
	"bytes"
	_ "embed"
	"io"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unsafe"

	"github.com/klauspost/compress/flate"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// names.zip has an entry for each package, named by its path. A line has the levels that it applies
// to, as a hexadecimal mask over Levels, then access flags, then either "C", a class's simple
// name, its superclass and its interfaces, or the name and type of a member of the last class.
//
//go:embed names.zip
var names []byte

// Levels are the API levels in names.zip, in the order of its mask bits.
var Levels = []int{
	apilevel.KitKat, apilevel.Lollipop, apilevel.LollipopMR1, apilevel.Marshmallow, apilevel.NougatMR1, apilevel.Pie,
}

// NewestFramework is the last level whose public android.* classes are on record.
const NewestFramework = apilevel.Marshmallow

// Hidden is among the flags of a member of API 28's core libraries that is on the dark greylist or the blacklist.
const Hidden = 1 << 28

// Class is a class of the boot class path. Types are descriptors. Callers must not change it.
type Class struct {
	Name, Super     string
	Interfaces      []string
	Flags           uint32
	Fields, Methods []Member
}

// Member is a declared field or method. The type of a method has the form "(I)V".
type Member struct {
	Name, Type string
	Flags      uint32
}

// loadPackages returns, by package path, a function that indexes the package's classes on first use.
var loadPackages = sync.OnceValue(func() map[string]func() map[string]func() []*Class {
	return indexArchive(names, indexPackage)
})

// indexArchive returns, for each entry of the zip archive in data, a function that calls decode on first use.
func indexArchive[T any](data []byte, decode func(*zip.File) T) map[string]func() T {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	mustDecode(err)
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader)
	all := make(map[string]func() T, len(archive.File))
	for _, entry := range archive.File {
		all[entry.Name] = sync.OnceValue(func() T { return decode(entry) })
	}
	return all
}

func readEntry(entry *zip.File) string {
	text := make([]byte, entry.UncompressedSize64)
	r, err := entry.Open()
	mustDecode(err)
	defer r.Close()
	_, err = io.ReadFull(r, text)
	mustDecode(err)
	return unsafe.String(unsafe.SliceData(text), len(text))
}

// mustDecode panics if err, from decoding an embedded file, is not nil.
func mustDecode(err error) {
	if err != nil {
		panic("bootclasspath: corrupt embedded file: " + err.Error())
	}
}

func getPackagePath(descriptor string) string {
	name := strings.TrimPrefix(descriptor, "L")
	return name[:max(strings.LastIndexByte(name, '/'), 0)]
}

// LookupClass returns the class descriptor as api has it, or nil. A level above the last of Levels has the classes
// of that one, and any other level that is not in Levels has none.
func LookupClass(api int, descriptor string) *Class {
	level, classes := slices.Index(Levels, min(api, Levels[len(Levels)-1])), loadPackages()[getPackagePath(descriptor)]
	if level < 0 || classes == nil {
		return nil
	}
	if class := classes()[descriptor]; class != nil {
		return class()[level]
	}
	return nil
}

// FindMember finds a declared field "name", or a method "name(params)" with or without its return type.
func (c *Class) FindMember(member string) *Member {
	if c == nil {
		return nil
	}
	name, params, isMethod := strings.Cut(member, "(")
	list := c.Fields
	if isMethod {
		list = c.Methods
	}
	matches := func(m Member) bool { return m.Name == name && strings.HasPrefix(m.Type[1:], params) }
	if i := slices.IndexFunc(list, matches); i >= 0 {
		return &list[i]
	}
	return nil
}

// IsTestLibraryClass reports whether descriptor is in android.test, which the SDK lists with the framework,
// and a device has in shared libraries.
func IsTestLibraryClass(descriptor string) bool {
	return strings.HasPrefix(descriptor, "Landroid/test/")
}

// removedMembers has the API level that removed a private member of API 19's framework, by class and name. Patch
// loaders probe for these.
var removedMembers = map[[2]string]int{
	{"Landroid/app/ResourcesManager;", "mActiveResources"}:       apilevel.Nougat,
	{"Landroid/content/res/Resources;", "mAssets"}:               apilevel.Nougat,
	{"Landroid/content/res/AssetManager;", "mStringBlocks"}:      apilevel.Pie,
	{"Landroid/content/res/AssetManager;", "ensureStringBlocks"}: apilevel.Pie,
}

// HasSymbol reports whether api may have the class descriptor or, unless member is empty, whether that class may
// declare member. Above NewestFramework it returns true for anything that could be newer public API.
func HasSymbol(api int, descriptor, member string) bool {
	name, _, _ := strings.Cut(member, "(")
	if removedIn := removedMembers[[2]string{descriptor, name}]; IsTestLibraryClass(descriptor) ||
		removedIn != 0 && api >= removedIn {
		return false
	}
	class := LookupClass(api, descriptor)
	unrecorded := api > NewestFramework && strings.HasPrefix(descriptor, "Landroid/") &&
		loadPackages()[getPackagePath(descriptor)] != nil
	if class == nil || member == "" {
		return class != nil || unrecorded
	}
	// Reflection gives no return type, and may only be probing.
	called := strings.Contains(member, ")") && !strings.HasSuffix(member, ")")
	return unrecorded && called || class.FindMember(member) != nil
}

// indexPackage splits the text of entry into its classes, each of which is decoded on first use.
func indexPackage(entry *zip.File) map[string]func() []*Class {
	classes := map[string]func() []*Class{}
	all, name, start, end := readEntry(entry), "", 0, 0
	flush := func() {
		descriptor, lines := "L"+entry.Name+"/"+name+";", all[start:end]
		classes[descriptor] = sync.OnceValue(func() []*Class { return decodeClass(descriptor, lines) })
	}
	for text := range strings.Lines(all) {
		if _, _, simple, _, isClass := parseLine(text); isClass && simple != name {
			if name != "" {
				flush()
			}
			name, start = simple, end
		}
		end += len(text)
	}
	flush()
	return classes
}

// parseLine returns the columns of line. rest is the supertypes of a class, or the type of a member.
func parseLine(line string) (mask, flags, name, rest string, isClass bool) {
	mask, rest, _ = strings.Cut(line[:len(line)-1], " ")
	flags, rest, _ = strings.Cut(rest, " ")
	name, rest, _ = strings.Cut(rest, " ")
	if name == "C" && strings.Contains(rest, " ") {
		name, rest, isClass = strings.Cut(rest, " ")
	}
	return mask, flags, name, rest, isClass
}

// decodeClass returns the class descriptor for each of Levels. Consecutive levels on which it is equal share a Class.
func decodeClass(descriptor, lines string) []*Class {
	type line struct {
		Member
		mask    uint64
		isClass bool
	}
	parsed := make([]line, 0, strings.Count(lines, "\n"))
	methods := strings.Count(lines, "(")
	var changes uint64 // bit i is set if level i differs from the one before
	for text := range strings.Lines(lines) {
		maskText, flagsText, name, rest, isClass := parseLine(text)
		mask, _ := strconv.ParseUint(maskText, 16, 32)
		flags, _ := strconv.ParseUint(flagsText, 16, 32)
		parsed, changes = append(parsed, line{Member{name, rest, uint32(flags)}, mask, isClass}), changes|(mask^mask<<1)
	}
	levels := make([]*Class, len(Levels))
	for i := range levels {
		if i > 0 && changes>>i&1 == 0 {
			levels[i] = levels[i-1]
			continue
		}
		for _, l := range parsed {
			switch class := levels[i]; {
			case l.mask>>i&1 == 0:
			case l.isClass:
				supers := strings.Split(l.Type, " ")
				levels[i] = &Class{Name: descriptor, Super: supers[0], Interfaces: supers[1:], Flags: l.Flags,
					Methods: make([]Member, 0, methods)}
			case l.Type[0] == '(':
				class.Methods = append(class.Methods, l.Member)
			default:
				class.Fields = append(class.Fields, l.Member)
			}
		}
	}
	return levels
}
