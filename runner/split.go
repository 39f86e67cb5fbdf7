package runner

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// caseApp is one build of a case: the part that a scheme receives, and the entries of its split APK, if it has one.
type caseApp struct {
	schemes.Build
	splitEntries []apk.Entry
}

// splitName is the name of the split in its manifest.
const splitName = "feature"

// extractSplit moves the classes and files that split names to app.splitEntries, and returns the other classes.
func (app *caseApp) extractSplit(split *fixtures.Split, classes dex.Classes) (dex.Classes, error) {
	if split == nil {
		return classes, nil
	}
	isInSplit := func(class *dex.Class) bool { return slices.Contains(split.Classes, dex.ToJavaName(class.Name)) }
	moved := classes.Select(isInSplit)
	if len(moved) != len(split.Classes) {
		return nil, fmt.Errorf("split lists %q, but the build has only %d of these classes", split.Classes, len(moved))
	}
	if len(moved) > 0 {
		data, err := dex.Write(moved)
		if err != nil {
			return nil, err
		}
		app.splitEntries = apk.NewDexEntries(data)
	}
	for _, name := range split.Files {
		app.splitEntries = append(app.splitEntries, apk.Entry{Name: name, Data: app.Files[name]})
		delete(app.Files, name)
	}
	// A scheme that compiles the sources would otherwise put the split's classes into the base APK.
	maps.DeleteFunc(app.Sources, func(name string, _ []byte) bool {
		suffix := "." + strings.TrimSuffix(path.Base(name), ".java")
		return slices.ContainsFunc(split.Classes, func(class string) bool { return strings.HasSuffix(class, suffix) })
	})
	return classes.Remove(isInSplit), nil
}

// packSplits returns the signed split APKs that go with baseAPK. They repeat its version code, which the
// scheme may have changed.
func (app *caseApp) packSplits(baseAPK []byte) ([][]byte, error) {
	if app.splitEntries == nil {
		return nil, nil
	}
	archive, err := apk.Open(baseAPK)
	if err != nil {
		return nil, err
	}
	base, err := archive.ReadManifest()
	if err != nil {
		return nil, err
	}
	hasCode := slices.ContainsFunc(app.splitEntries, func(entry apk.Entry) bool { return entry.Name == "classes.dex" })
	manifest := apk.NewElement("manifest", "package", base.Package, "split", splitName,
		"android:versionCode", strconv.Itoa(base.VersionCode)).AddChildren(
		apk.NewElement("uses-sdk", "android:minSdkVersion", strconv.Itoa(base.MinSDK),
			"android:targetSdkVersion", strconv.Itoa(base.TargetSDK)),
		apk.NewElement("application", "android:hasCode", strconv.FormatBool(hasCode)),
	)
	data, err := apk.Pack(manifest, app.splitEntries, &apk.Key{Signer: app.Key.Signer, Certificate: app.Key.Certificate})
	return [][]byte{data}, err
}
