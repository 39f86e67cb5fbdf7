package runner

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// buildApp merges the probe with the build of c called name, and replaces the placeholder with marker.
// The app has no package name or version yet.
func buildApp(c *fixtures.Case, name string, marker int32, scheme schemes.Description) (caseApp, error) {
	build := caseApp{Application: cmp.Or(c.Application, fixtures.ProbeApplication), Key: convertKey(apk.LoadTestKey())}
	classes, err := dex.Read(c.Builds[name].Dex)
	if err != nil {
		return build, err
	}
	markerText := strconv.Itoa(int(marker))
	for _, class := range classes {
		class.Rewrite(dex.Rewriter{
			String: func(text string) string { return strings.ReplaceAll(text, placeholder, markerText) },
			Int: func(number int32) int32 {
				if number == fixtures.MarkerPlaceholder {
					return marker
				}
				return number
			},
		})
	}
	directories, err := c.OpenDirectories(name)
	if err != nil {
		return build, err
	}
	if err := addFiles(&build.Build, []byte(markerText), directories...); err != nil {
		return build, err
	}
	if classes, err = build.extractSplit(c.Split, classes); err != nil {
		return build, fmt.Errorf("%s: %s: %w", c.ID, name, err)
	}
	groups, err := groupClassesByDex(c, name, classes)
	if err != nil {
		return build, err
	}
	build.Mapping = obfuscateClasses(classes, c.Rename)
	probe, err := loadProbe(c, scheme)
	if err != nil {
		return build, err
	}
	if groups[0], err = dex.MergeClasses(probe.classes, groups[0], generatePadding(c.PaddingKiB)); err != nil {
		return build, err
	}
	for _, group := range groups {
		data, err := dex.Write(group)
		if err != nil {
			return build, err
		}
		build.Dex = append(build.Dex, data)
	}
	return build, nil
}

// groupClassesByDex returns the classes of classes.dex, classes2.dex and so on for the build of c called name.
func groupClassesByDex(c *fixtures.Case, name string, classes dex.Classes) ([]dex.Classes, error) {
	dexNumbers, err := c.ParseSecondary(name)
	if err != nil {
		return nil, err
	}
	dexCount := 1
	for class, number := range dexNumbers {
		if classes.FindClass(dex.ToDescriptor(class)) == nil {
			return nil, fmt.Errorf("%s: secondary names a class that %s does not have: %s", c.ID, name, class)
		}
		dexCount = max(dexCount, number)
	}
	groups := make([]dex.Classes, dexCount)
	for _, class := range classes {
		index := cmp.Or(dexNumbers[dex.ToJavaName(class.Name)], 1) - 1
		groups[index] = append(groups[index], class)
	}
	return groups, nil
}

var placeholder = strconv.Itoa(fixtures.MarkerPlaceholder)

// addFiles reads the sources and the APK's other entries, later directories replacing earlier ones.
// marker has as many digits as its placeholder, so it fits into a library or a resource table.
func addFiles(build *schemes.Build, marker []byte, directories ...fs.FS) error {
	build.Sources, build.Files = map[string][]byte{}, map[string][]byte{}
	for _, directory := range directories {
		err := fs.WalkDir(directory, ".", func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			content, err := fs.ReadFile(directory, name)
			if inAPK, found := strings.CutPrefix(name, fixtures.FilesDirectory+"/"); found {
				build.Files[inAPK] = bytes.ReplaceAll(content, []byte(placeholder), marker)
			} else if strings.HasSuffix(name, ".java") {
				build.Sources[name] = bytes.ReplaceAll(content, []byte("Mark.VALUE"), marker)
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func convertKey(key *apk.Key) schemes.Key {
	return schemes.Key{Signer: key.Signer, Certificate: key.Certificate}
}

// listDexClasses returns the sorted Java names of the classes that the dex file in data defines.
func listDexClasses(data []byte) (names []string, err error) {
	file, err := dex.Parse(data)
	if err != nil {
		return nil, err
	}
	for i := range file.NumClasses() {
		names = append(names, dex.ToJavaName(file.Type(file.ClassDef(i).Type)))
	}
	slices.Sort(names)
	return names, nil
}

func listAPKClasses(data []byte) (names []string, err error) {
	archive, err := apk.Open(data)
	if err != nil {
		return nil, err
	}
	files, err := archive.ReadDexFiles()
	for _, file := range files {
		classes, listErr := listDexClasses(file.Data)
		names, err = append(names, classes...), cmp.Or(err, listErr)
	}
	return names, err
}
