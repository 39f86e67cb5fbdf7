package apk

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// Layout is how the files of an app were packaged.
type Layout int

// The layouts. An Archive of a bundle or of splits names its entries as one universal APK would.
const (
	SingleLayout Layout = iota
	BundleLayout
	SplitLayout
)

// The entries in which the Android Gradle plugin stores the mapping and the baseline profile.
const (
	BundleMappingName = "BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map"
	BundleProfileName = "BUNDLE-METADATA/com.android.tools.build.profiles/baseline.prof"
	ProfileName       = "assets/dexopt/baseline.prof"
)

const (
	// MaxSplits limits the APKs of one app, and the modules of a bundle.
	MaxSplits = 2000
	// MaxSplitsSize limits the total size of the APKs of one app.
	MaxSplitsSize = 1 << 30

	baseModule         = "base"
	moduleManifestName = "manifest/" + manifestName
)

// OpenApp is Open for data that may also be an app bundle, or a zip of split APKs such as bundletool's .apks.
func OpenApp(data []byte) (*Archive, error) {
	a, err := Open(data)
	switch {
	case err != nil:
		return nil, fmt.Errorf("the zip is truncated, corrupt or too large: %w", err)
	case a.HasEntry(manifestName) || a.HasEntry(formatDexName(0)):
		return a, nil
	case a.HasEntry(path.Join(baseModule, moduleManifestName)):
		return a.mergeModules()
	}
	names := a.listNestedAPKs()
	if len(names) == 0 {
		return a, nil
	}
	return OpenSplits(names, a.ReadEntry)
}

// variantSuffix marks an APK that bundletool generates for later API levels. It has the same code as the first.
var variantSuffix = regexp.MustCompile(`_\d+\.apk$`)

// listNestedAPKs lists the APKs of a set, without those that only repeat the contents of others.
func (a *Archive) listNestedAPKs() (names []string) {
	hasSplits := a.HasEntry("splits/base-master.apk")
	for _, name := range a.names {
		switch directory := path.Dir(name); {
		case path.Ext(name) != ".apk", directory == "instant", strings.HasPrefix(name, "assets/"),
			strings.HasPrefix(name, "__MACOSX/"):
		case hasSplits && directory == "standalones":
		case hasSplits && variantSuffix.MatchString(name) && a.HasEntry(variantSuffix.ReplaceAllString(name, ".apk")):
		default:
			names = append(names, name)
		}
	}
	return names
}

func newMergedArchive(layout Layout, data []byte) *Archive {
	return &Archive{Layout: layout, data: data, byName: map[string]*zip.File{}, splitData: map[*zip.File][]byte{}}
}

// addEntry adds file under name, unless an earlier split or module has that name.
func (a *Archive) addEntry(name string, file *zip.File) {
	if !a.HasEntry(name) {
		a.names, a.byName[name] = append(a.names, name), file
	}
}

// addPart adds the entries of part, the split or module partName. Its dex files are numbered after the earlier ones.
func (a *Archive) addPart(partName string, part *Archive) {
	dexNames, dexCount := part.ListDexNames(), len(a.ListDexNames())
	for i, name := range dexNames {
		a.addEntry(formatDexName(dexCount+i), part.byName[name])
	}
	for _, name := range part.names {
		file := part.byName[name]
		a.splitData[file] = part.data
		switch {
		case path.Dir(name) == "." && path.Ext(name) == ".dex":
		case (name == binaryTableName || name == protobufTableName) && a.HasEntry(name):
			name = path.Join(partName, name)
			a.splitTableNames = append(a.splitTableNames, name)
			fallthrough
		default:
			a.addEntry(name, file)
		}
	}
}

// mergeModules returns the modules of a, a bundle, as one APK.
func (a *Archive) mergeModules() (*Archive, error) {
	merged, modules, moduleNames := newMergedArchive(BundleLayout, a.data), map[string]*Archive{}, []string{baseModule}
	for _, name := range a.names {
		moduleName, entry, _ := strings.Cut(name, "/")
		if moduleName == "BUNDLE-METADATA" {
			merged.addEntry(name, a.byName[name])
		}
		if !a.HasEntry(moduleName + "/" + moduleManifestName) {
			continue
		}
		if modules[moduleName] == nil {
			modules[moduleName], moduleNames = newMergedArchive(SingleLayout, a.data), append(moduleNames, moduleName)
		}
		switch directory, rest, _ := strings.Cut(entry, "/"); directory {
		case "dex", "manifest", "root":
			modules[moduleName].addEntry(rest, a.byName[name])
		case "assets", "lib", "res", protobufTableName:
			modules[moduleName].addEntry(entry, a.byName[name])
		}
	}
	if len(modules) > MaxSplits {
		return nil, fmt.Errorf("the bundle has %d modules, and the limit is %d", len(modules), MaxSplits)
	}
	for _, name := range moduleNames {
		if module := modules[name]; module != nil {
			merged.addPart(name, module)
			delete(modules, name)
		}
	}
	return merged, nil
}

// split is an APK of a set. splitName is empty for a base APK.
type split struct {
	*Archive
	fileName, splitName string
}

// OpenSplits returns the APKs in names, which readFile reads, as one APK. They must be a base APK and its splits.
// Several base APKs with the same code, as Gradle builds for each ABI, are also accepted.
func OpenSplits(names []string, readFile func(name string) ([]byte, error)) (*Archive, error) {
	splits, err := readSplits(names, readFile)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(splits, func(a, b split) int {
		return cmp.Or(cmp.Compare(a.splitName, b.splitName), cmp.Compare(a.fileName, b.fileName))
	})
	switch {
	case len(splits) == 0 || splits[0].splitName != "":
		return nil, errors.New("none of the APKs is a base APK")
	case len(splits) == 1:
		return splits[0].Archive, nil
	}
	merged := newMergedArchive(SplitLayout, splits[0].data)
	merged.baseSplit = splits[0].Archive
	for i, s := range splits {
		merged.splitsSize += len(s.data)
		if i == 0 || s.splitName != splits[i-1].splitName {
			merged.addPart(s.splitName, s.Archive)
			continue
		}
		if !slices.Equal(s.listDexCRCs(), splits[i-1].listDexCRCs()) {
			return nil, fmt.Errorf("%s and %s are different builds; pass one of them", splits[i-1].fileName, s.fileName)
		}
		for _, name := range s.names {
			merged.splitData[s.byName[name]] = s.data
			merged.addEntry(name, s.byName[name])
		}
	}
	return merged, nil
}

func (a *Archive) listDexCRCs() (crcs []uint32) {
	for _, name := range a.ListDexNames() {
		crcs = append(crcs, a.GetEntryCRC(name))
	}
	return crcs
}

func readSplits(names []string, readFile func(name string) ([]byte, error)) (splits []split, err error) {
	if len(names) > MaxSplits {
		return nil, fmt.Errorf("%d APKs, and the limit is %d", len(names), MaxSplits)
	}
	var first *Manifest
	totalSize, entryCount := 0, 0
	for _, name := range names {
		data, err := readFile(name)
		if err != nil {
			return nil, err
		}
		archive, err := Open(data)
		var manifest *Manifest
		if err == nil {
			manifest, err = archive.ReadManifest()
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		archive.cache.Clear()
		first, totalSize, entryCount = cmp.Or(first, manifest), totalSize+len(data), entryCount+len(archive.names)
		switch {
		case totalSize > MaxSplitsSize || entryCount > 4*MaxEntries:
			return nil, fmt.Errorf("the APKs exceed the limit of %d bytes or %d entries", MaxSplitsSize, 4*MaxEntries)
		case manifest.Package != first.Package:
			return nil, fmt.Errorf("%s is of the app %s, and %s is of %s", name, manifest.Package, names[0], first.Package)
		}
		splits = append(splits, split{archive, name, manifest.Split})
	}
	return splits, nil
}
