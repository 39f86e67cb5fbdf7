package patchfile

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/patchfile/dxdiff"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// Format is a kind of patch file.
type Format string

const (
	Plain    Format = "plain"
	FixedAPK Format = "fixed-apk"
	AndFix   Format = "andfix"
	Sophix   Format = "sophix"
	Robust   Format = "robust"
	Tinker   Format = "tinker"
)

// Patch is a patch that was read against its base. Its Dex contains the patch's classes, under their names in the
// app.
type Patch struct {
	*File
	Format Format
	// Build is the entire fixed APK, or nil for another format. File then has views of its changed classes.
	Build *File
	// Hot is true if a Sophix patch replaces methods in the running app.
	Hot bool
	// Protected is true if a Tinker patch is for a packed app. It has only the changed classes, which Tinker prepends.
	Protected bool
	// Targets are the methods that the patch declares that it replaces. An empty Name means the entire class.
	Targets []dex.MethodRef
	// Mismatches describe how the base differs from the one that the patch was built for.
	Mismatches []string
	Libraries  []Library
	Resources  bool // the patch also changes resources
}

// Library is a native library in a directory named after its ABI.
type Library struct {
	ABI, Name string
	Entry     string // the archive entry with the complete library; empty if the archive has only a diff
}

// OpenPatch reads a patch for base. It adds to base any dex file of its assets that the patch replaces classes of.
func OpenPatch(path string, base *File) (*Patch, error) {
	f, err := openFile(path)
	p := &Patch{File: f, Format: Plain}
	if err == nil {
		err = p.readContents(base)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func (p *Patch) readContents(base *File) error {
	switch {
	case bytes.HasPrefix(p.bareData, []byte(dxdiff.Magic)):
		p.Format = Tinker
		return p.applyDiff(base, "classes.dex", p.bareData)
	case p.hasEntry(tinkerPackageMeta), p.hasEntry(tinkerDexMeta):
		return p.readTinker(base)
	}
	if err := p.readDex(); err != nil {
		return err
	}
	p.Libraries, p.Resources = p.ListNativeLibraries(), p.hasEntry(resourceTable)
	switch {
	case p.hasEntry(andFixManifest):
		return p.readAndFix()
	case p.hasEntry(sophixManifest):
		return p.readSophix()
	case len(p.Dex) == 0 && len(p.Libraries) == 0:
		return p.explainMissingCode()
	case p.Manifest != nil:
		return p.readFixedAPK(base)
	}
	if err := p.readRobust(); err != nil || p.Format != Plain {
		return err
	}
	if err := base.addAssetDexFiles(p.File); err != nil {
		return fmt.Errorf("among the assets of %s: %w", base.Path, err)
	}
	return nil
}

// addAssetDexFiles appends to f.Dex the secondary dex files in the app's assets that define a class of patch that f
// does not. It skips an asset that is a copy of the patch itself.
func (f *File) addAssetDexFiles(patch *File) error {
	added := slices.DeleteFunc(patch.Classes(), f.Defines)
	if f.Archive == nil || len(added) == 0 {
		return nil
	}
	seen := f.codeSize
	for _, name := range f.Archive.ListNames() {
		if ext := path.Ext(name); !strings.HasPrefix(name, "assets/") || ext != ".jar" && ext != ".dex" {
			continue
		}
		data, err := f.Archive.ReadEntry(name)
		if err != nil {
			continue
		}
		asset, err := parseFile(name, data)
		if err != nil {
			continue
		}
		asset.codeSize = seen
		err = asset.readDex()
		seen = asset.codeSize
		if errors.Is(err, errTooMuchCode) {
			return err
		}
		if err != nil || !slices.ContainsFunc(added, asset.Defines) || slices.ContainsFunc(asset.Classes(), f.Defines) {
			continue
		}
		if changed, err := patch.ListChangedClasses(asset); err == nil &&
			slices.ContainsFunc(changed, asset.Defines) && len(asset.Classes()) > len(added) {
			for _, d := range asset.Dex {
				f.Dex = append(f.Dex, Dex{File: d.File, Name: name, Asset: true})
			}
		}
	}
	return nil
}

const resourceTable = "resources.arsc"

// ListNativeLibraries lists the libraries under lib/.
func (f *File) ListNativeLibraries() (libraries []Library) {
	if f.Archive == nil {
		return nil
	}
	for _, name := range f.Archive.ListNames() {
		if ok, _ := path.Match("lib/*/*.so", name); ok {
			libraries = append(libraries, Library{ABI: strings.Split(name, "/")[1], Name: path.Base(name), Entry: name})
		}
	}
	return libraries
}

func (p *Patch) readFixedAPK(base *File) error {
	p.Format = FixedAPK
	isUnchanged := func(name string) bool {
		return base.hasEntry(name) && base.Archive.GetEntryCRC(name) == p.Archive.GetEntryCRC(name)
	}
	if base.Manifest != nil && base.Manifest.Package != p.Manifest.Package {
		p.addMismatch("the patch is the app %s, and the base is %s", p.Manifest.Package, base.Manifest.Package)
	}
	p.Resources = p.Resources && !isUnchanged(resourceTable)
	p.Libraries = slices.DeleteFunc(p.Libraries, func(library Library) bool { return isUnchanged(library.Entry) })
	changed, err := p.ListChangedClasses(base)
	p.Build, p.File = p.File, p.selectClasses(changed)
	return err
}

func (p *Patch) addMismatch(format string, args ...any) {
	p.Mismatches = append(p.Mismatches, fmt.Sprintf(format, args...))
}

// RequiresSignature reports whether the loader of the patch's format requires the app's signature.
func (p *Patch) RequiresSignature() bool {
	return p.Archive != nil && (p.Format == AndFix || p.Format == Sophix || p.Format == Tinker)
}

// IsFullBuild reports whether the patch was derived from a complete build of the fixed app.
func (p *Patch) IsFullBuild() bool { return p.Format == FixedAPK || p.Format == Tinker }
