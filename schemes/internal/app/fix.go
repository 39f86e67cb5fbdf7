package app

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// Fix is a schemes.Fix with the app classes of both builds loaded.
type Fix struct {
	Base, Fixed *App
	baseAPK     []byte
}

func loadFix(fix schemes.Fix) (Fix, error) {
	base, err := loadApp(fix.Base, isAppClass)
	if err != nil {
		return Fix{}, err
	}
	fixed, err := loadApp(fix.Fixed, isAppClass)
	return Fix{base, fixed, fix.BaseAPK}, err
}

// ListChangedClasses returns the patchable classes that the fix adds or changes.
func (f Fix) ListChangedClasses() dex.Classes {
	return dex.FindChangedClasses(f.Base.ListPatchableClasses(), f.Fixed.ListPatchableClasses())
}

// ReadInstalledDex returns the dex files of the prepared base.
func (f Fix) ReadInstalledDex() ([]apk.DexFile, error) {
	archive, err := apk.Open(f.baseAPK)
	if err != nil {
		return nil, err
	}
	return archive.ReadDexFiles()
}

// ListChangedFiles lists the native libraries, or else the other files, that the fix adds, changes or removes.
func (f Fix) ListChangedFiles(native bool) []string {
	base, fixed := f.Base.Build.Files, f.Fixed.Build.Files
	all := map[string][]byte{}
	maps.Copy(all, base)
	maps.Copy(all, fixed)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(all)), func(name string) bool {
		_, had := base[name]
		_, has := fixed[name]
		return IsNative(name) != native || had == has && bytes.Equal(base[name], fixed[name])
	})
}

// IsNative reports whether an entry of an APK is a native library.
func IsNative(name string) bool { return strings.HasPrefix(name, "lib/") }

// RequireCodeOnly declines a fix that changes a resource or a native library.
func (f Fix) RequireCodeOnly() error {
	if files := append(f.ListChangedFiles(false), f.ListChangedFiles(true)...); len(files) > 0 {
		return NewUnsupportedError("the scheme replaces only code, and %s has changed", files[0])
	}
	return nil
}

// RequireSameApplication declines a fix that changes a class which is loaded before any patch.
func (f Fix) RequireSameApplication() error {
	if changed := dex.FindChangedClasses(f.Base.Application, f.Fixed.Application); len(changed) > 0 {
		return NewUnsupportedError("%s has changed, and is loaded before any patch", dex.ToJavaName(changed[0].Name))
	}
	return nil
}

// RequirePatchableCode declines a fix that a class loader alone cannot deliver.
func (f Fix) RequirePatchableCode() error {
	return cmp.Or(f.RequireCodeOnly(), f.RequireSameApplication())
}

// DexPair is one of the fixed build's dex files, without the classes that no patch can replace.
type DexPair struct {
	Name string
	// Old is the installed dex of the same name, or else the first.
	Old, New []byte
}

// BuildDexPairs returns a pair for each dex file of the fixed build that has a patchable class.
func (f Fix) BuildDexPairs() ([]DexPair, error) {
	archive, err := f.ReadInstalledDex()
	if err != nil {
		return nil, err
	}
	var files []DexPair
	for i, classes := range f.Fixed.Dex {
		classes = classes.Select(f.Fixed.IsPatchable)
		if len(classes) == 0 {
			continue
		}
		file := DexPair{Name: FormatDexName(i), Old: archive[0].Data}
		if i < len(archive) {
			file.Old = archive[i].Data
		}
		if file.New, err = dex.Write(classes); err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// FormatDexName is the name that an APK gives its dex with this index.
func FormatDexName(index int) string {
	if index == 0 {
		return "classes.dex"
	}
	return fmt.Sprintf("classes%d.dex", index+1)
}
