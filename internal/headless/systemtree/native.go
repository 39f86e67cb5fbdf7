package systemtree

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/headless/systemimage"
)

// LinuxLoader is the path at which the programs of a Linux build expect their dynamic loader.
const LinuxLoader = "/lib64/ld-linux-x86-64.so.2"

var errMachine = errors.New("unsupported ABI: headless devices run 32-bit x86 and ARM programs up to API 28, " +
	"and x86-64 programs from API 29")

// searchDirectory is one element of a search path: the subdirectory name of source.
type searchDirectory struct {
	source *systemimage.Directory
	name   string
}

// readFirstFile returns the first of names that exists in a directory of searchPath.
func readFirstFile(searchPath []searchDirectory, names ...string) (data []byte, err error) {
	for _, dir := range searchPath {
		for _, name := range names {
			data, err = dir.source.ReadFile(path.Join(dir.name, name))
			if !errors.Is(err, fs.ErrNotExist) {
				return data, err
			}
		}
	}
	return nil, err
}

// copyBinaries copies the VM's programs and libraries, and all that they link to.
func (x *extractor) copyBinaries(required requiredFiles) error {
	if !x.HasAPEXLayout() {
		if err := x.copyProgram("linker"); err != nil {
			if _, only64 := x.source.ReadFile("bin/linker64"); only64 == nil && errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("the tree is 64-bit only: %w", errMachine)
			}
			return err
		}
	}
	for _, name := range append([]string{"dalvikvm"}, required.programs...) {
		if err := x.copyProgram(name); err != nil {
			return err
		}
	}
	for _, name := range required.libraries {
		if err := x.copyLibrary(name, "the VM"); err != nil {
			return err
		}
	}
	x.IsLinuxBuild = x.copied["libc.so.6"]
	if x.IsLinuxBuild {
		return x.copyLibrary(path.Base(LinuxLoader), "the VM")
	}
	if x.HasAPEXLayout() {
		// libartpalette opens the library as the VM starts.
		if err := cmp.Or(x.copyProgram("linker64"), x.copyLibrary("libartpalette-system.so", "the VM")); err != nil {
			return err
		}
	}
	return cmp.Or(x.copyProgram("sh"), x.copyTools())
}

// copyProgram stores bin/name, from the variant of the program that has the tree's word size.
func (x *extractor) copyProgram(name string) error {
	candidates := []string{name + "32", name}
	switch {
	case x.HasAPEXLayout():
		candidates[0] = name + "64"
	case name == "sh":
		candidates[0] = "mksh"
	}
	data, err := readFirstFile(x.programPath, candidates...)
	if err != nil {
		return err
	}
	return x.copyELF("bin/"+name, data)
}

var icuPackage = regexp.MustCompile(`icudt(\d\d)l`)

func (x *extractor) copyLibrary(name, user string) error {
	if x.copied[name] {
		return nil
	}
	if strings.ContainsAny(name, `/\`) {
		return fmt.Errorf("%s names the library %q by a path", user, name)
	}
	file := path.Join(x.LibraryDirectory(), name)
	data, err := readFirstFile(x.libraryPath, name)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s, which %s needs: %w", file, user, fs.ErrNotExist)
	} else if err != nil {
		return err
	}
	if name == "libicuuc.so" {
		for _, match := range icuPackage.FindAllSubmatch(data, -1) {
			x.ICUVersion, _ = strconv.Atoi(string(match[1]))
		}
	}
	x.copied[name] = true // set before the recursion, because dependencies may be cyclic
	if soname := readSoname(data); x.HasAPEXLayout() && strings.HasPrefix(soname, name+".") {
		// The loader would map two copies, such as libart.so and libart.so.0, as two libraries.
		err = x.copyLibrary(soname, user)
		if err == nil {
			err = x.writeLink(file, soname)
		}
	} else {
		err = x.copyELF(file, data)
	}
	x.copied[name] = err == nil
	return err
}

// readSoname returns the DT_SONAME of library, or "" if it has none or is invalid.
func readSoname(library []byte) string {
	file, err := elf.NewFile(bytes.NewReader(library))
	if err != nil {
		return ""
	}
	names, _ := file.DynString(elf.DT_SONAME) // copyELF reports an invalid dynamic section
	return cmp.Or(names...)
}

// copyELF stores an ELF file after the libraries of its DT_NEEDED entries. The first file decides
// the tree's ABI.
func (x *extractor) copyELF(name string, data []byte) error {
	file, err := elf.NewFile(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("%s is not an ELF file: %w", name, err)
	}
	for abi, machine := range machines {
		if machine == file.Machine && (machine == elf.EM_X86_64) == x.HasAPEXLayout() {
			x.ABI = cmp.Or(x.ABI, abi)
		}
	}
	if x.ABI == "" || file.Machine != x.Machine() {
		return fmt.Errorf("%s is for %v: %w", name, file.Machine, errMachine)
	}
	libraries, err := file.ImportedLibraries()
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	for _, library := range libraries {
		if err := x.copyLibrary(library, name); err != nil {
			return err
		}
	}
	return x.writeFile(name, data, 0o755)
}
