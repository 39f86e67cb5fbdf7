package main

import (
	"archive/zip"
	"bytes"
	"cmp"
	"compress/flate"
	"fmt"
	"io"
	"log"
	"maps"
	"math/bits"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/bootclasspath"
	"github.com/patchproof/patchproof/internal/android/dex"
)

var (
	anonymous = regexp.MustCompile(`\$[\d$-]|/-`)
	// reflected matches the packages whose private members patch loaders access by reflection.
	reflected = regexp.MustCompile(`^L(java/(lang|lang/reflect|io|util|util/zip)|dalvik/system|libcore/io|` +
		`sun/misc|android/(app|content|content/res|os))/[^/]*$`)
)

// classLines contains the level masks of a class's lines.
type classLines struct {
	headers, members map[string]uint
	levels           uint
}

// generateNames returns names.zip for args, each of the form API=FILE[:FILE]....
func generateNames(args []string) []byte {
	classes := map[string]*classLines{}
	for _, arg := range args {
		number, files, _ := strings.Cut(arg, "=")
		api, _ := strconv.Atoi(number)
		level := slices.Index(bootclasspath.Levels, api)
		if level < 0 {
			log.Fatalf("%s is not one of the levels %v", number, bootclasspath.Levels)
		}
		for _, name := range filepath.SplitList(files) {
			log.SetPrefix(name + ": ")
			readClasses(must(os.ReadFile(name)), 1<<level, classes)
			log.SetPrefix("")
		}
	}
	return encodeNames(classes)
}

func readClasses(data []byte, level uint, classes map[string]*classLines) {
	files := []apk.DexFile{{Data: data}}
	if archive, err := apk.Open(data); err == nil {
		files = must(archive.ReadDexFiles())
	}
	for _, entry := range files {
		file := must(dex.Parse(entry.Data))
		for i := range file.NumClasses() {
			addClass(file, file.ClassDef(i), level, classes)
		}
	}
}

func addClass(file *dex.File, def dex.ClassDef, level uint, classes map[string]*classLines) {
	name := file.Type(def.Type)
	if anonymous.MatchString(name) {
		return
	}
	data, interfaces := must(file.ReadClassData(def)), must(file.ReadInterfaces(def))
	if classes[name] == nil {
		classes[name] = &classLines{headers: map[string]uint{}, members: map[string]uint{}}
	}
	c := classes[name]
	if c.levels&level == 0 {
		simpleName := strings.TrimSuffix(path.Base(name), ";")
		header := fmt.Appendf(nil, "%x C %s %s", uint32(def.Access), simpleName, file.Type(def.Super))
		for i := range interfaces.Len() {
			header = fmt.Append(header, " ", file.Type(interfaces.At(i)))
		}
		c.headers[string(header)] |= level
		c.levels |= level
	}
	includePrivate := reflected.MatchString(name)
	addMember := func(m dex.Member, name, kind string) {
		flags := decodeFlags(m.Access)
		if flags.HasAny(dex.AccPublic|dex.AccProtected) || includePrivate && !flags.HasAny(dex.AccSynthetic) &&
			name != "<clinit>" {
			c.members[fmt.Sprintf("%x %s %s", uint32(flags), name, kind)] |= level
		}
	}
	for _, m := range slices.Concat(data.StaticFields, data.InstanceFields) {
		addMember(m, file.Field(m.Index).Name, file.Field(m.Index).Type)
	}
	for _, m := range slices.Concat(data.DirectMethods, data.VirtualMethods) {
		addMember(m, file.Method(m.Index).Name, string(file.Method(m.Index).Proto))
	}
}

// decodeFlags undoes HiddenApiAccessFlags::EncodeForDex of Android 9, which stores one bit of a member's
// hidden-API list by inverting its visibility, and the other in a flag that the member cannot otherwise have.
func decodeFlags(flags dex.Access) dex.Access {
	const visibility = dex.AccPublic | dex.AccPrivate | dex.AccProtected
	if bits.OnesCount(uint(flags&visibility)) > 1 {
		flags ^= visibility
	}
	unusedFlag := dex.AccSynchronized
	if flags.HasAny(dex.AccNative) {
		unusedFlag = dex.AccInterface
	}
	flags &= 0xffff &^ dex.AccNative
	if flags.HasAny(unusedFlag) {
		flags ^= unusedFlag | bootclasspath.Hidden
	}
	return flags
}

func encodeNames(classes map[string]*classLines) []byte {
	packages := map[string][]byte{}
	for _, name := range slices.Sorted(maps.Keys(classes)) {
		dir := path.Dir(name[1:])
		dropRepeatedMembers(classes[name].members)
		for _, lines := range []map[string]uint{classes[name].headers, classes[name].members} {
			for _, line := range slices.Sorted(maps.Keys(lines)) {
				packages[dir] = fmt.Appendf(packages[dir], "%x %s\n", lines[line], line)
			}
		}
	}
	return writeArchive(packages)
}

// dropRepeatedMembers leaves each member in one line for each level. A real definition of a class and the SDK's stub
// may give a member different flags. The line that is retained is a concrete one, and then the one for more levels.
func dropRepeatedMembers(lines map[string]uint) {
	getRank := func(line string) []int {
		flags := must(strconv.ParseUint(strings.Fields(line)[0], 16, 32))
		return []int{int(flags) & int(dex.AccAbstract), -int(flags & bootclasspath.Hidden), -bits.OnesCount(lines[line])}
	}
	ranks, listed := map[string][]int{}, map[string]uint{}
	for line := range lines {
		ranks[line] = getRank(line)
	}
	for _, line := range slices.SortedFunc(maps.Keys(lines), func(a, b string) int {
		return cmp.Or(slices.Compare(ranks[a], ranks[b]), cmp.Compare(a, b))
	}) {
		_, member, _ := strings.Cut(line, " ")
		lines[line] &^= listed[member]
		listed[member] |= lines[line]
		if lines[line] == 0 {
			delete(lines, line)
		}
	}
}

// writeArchive returns a zip archive of packages, which maps entry names to contents.
func writeArchive(packages map[string][]byte) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	archive.RegisterCompressor(zip.Deflate, func(w io.Writer) (io.WriteCloser, error) {
		return flate.NewWriter(w, flate.BestCompression)
	})
	for _, dir := range slices.Sorted(maps.Keys(packages)) {
		must(must(archive.Create(dir)).Write(packages[dir]))
	}
	exitOnError(archive.Close())
	return buffer.Bytes()
}
