package schemes

import (
	"crypto"
	"crypto/x509"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// defaultIcon is android.R.drawable.sym_def_app_icon. Every real app has an icon, and without one
// the system crashes an app whose SDK calls startForeground with an empty notification.
const defaultIcon = "@0x01080093"

// Build is one version of an app before any scheme has modified it. Its slices and maps are shared: replace them, do
// not modify them. The JSON keys are hashed into export.json, and never change.
type Build struct {
	Package     string `json:"Package"`
	VersionCode int    `json:"VersionCode"`
	TargetSDK   int    `json:"TargetSDK"`
	// Application is the class that the manifest names. It is loaded before any patch can be.
	Application string `json:"Application"`
	// Dex contains classes.dex, classes2.dex and so on. The first includes the probe.
	Dex [][]byte `json:"Dex"`
	// Files contains the APK's other entries, such as assets and native libraries.
	Files map[string][]byte `json:"Files"`
	// Sources contains the case's Java files, by name.
	Sources map[string][]byte `json:"Sources"`
	// Mapping is the ProGuard mapping from the sources' names to those in Dex, if they differ.
	Mapping string `json:"Mapping"`
	// Manifest contains additions to the manifest, each a <manifest> element in XML. Its children
	// go into the app's <manifest>, and those of its <application> into the app's.
	Manifest []string `json:"Manifest"`
	Key      Key      `json:"Key"`
}

// Key signs an app and its patches.
type Key struct {
	Signer      crypto.Signer     `json:"Signer"`
	Certificate *x509.Certificate `json:"Certificate"`
}

// WithLibrary returns the build with a scheme's classes added to its first dex.
func (b Build) WithLibrary(library ...[]byte) (Build, error) {
	classes, err := dex.Read(append([][]byte{b.Dex[0]}, library...)...)
	if err != nil {
		return b, err
	}
	b.Dex = slices.Clone(b.Dex)
	b.Dex[0], err = dex.Write(classes)
	return b, err
}

// AppDex returns the build's dex files without the probe's classes, which must stay out of a patch.
func (b Build) AppDex() ([][]byte, error) {
	classes, err := dex.Read(b.Dex[0])
	if err != nil {
		return nil, err
	}
	first, err := dex.Write(classes.Remove(func(class *dex.Class) bool { return fixtures.IsProbeClass(class.Name) }))
	return append([][]byte{first}, b.Dex[1:]...), err
}

// WithFile returns the build with one more entry in its APK.
func (b Build) WithFile(name string, data []byte) Build {
	files := map[string][]byte{}
	maps.Copy(files, b.Files)
	files[name] = data
	b.Files = files
	return b
}

// WithManifest returns the build with one more addition to its manifest.
func (b Build) WithManifest(addition string) Build {
	b.Manifest = append(slices.Clip(b.Manifest), addition)
	return b
}

// APK packs and signs the build. It is a release build: a debuggable app is compiled without
// inlining, which would hide every such fault.
func (b Build) APK() ([]byte, error) {
	manifest, err := b.buildManifest()
	if err != nil {
		return nil, err
	}
	entries := apk.NewDexEntries(b.Dex...)
	for _, name := range slices.Sorted(maps.Keys(b.Files)) {
		entries = append(entries, apk.Entry{Name: name, Data: b.Files[name]})
	}
	return apk.Pack(manifest, entries, &apk.Key{Signer: b.Key.Signer, Certificate: b.Key.Certificate})
}

func (b Build) buildManifest() (*apk.Element, error) {
	application := apk.NewElement("application", "android:name", b.Application, "android:icon", defaultIcon).AddChildren(
		apk.NewElement("service", "android:name", fixtures.ProbeService, "android:exported", "true"),
		apk.NewElement("service", "android:name", fixtures.RemoteService, "android:exported", "true", "android:process",
			":remote"),
	)
	root := apk.NewElement("manifest", "package", b.Package, "android:versionCode", strconv.Itoa(b.VersionCode),
		"android:versionName", fmt.Sprintf("%d.0", b.VersionCode)).AddChildren(
		apk.NewElement("uses-sdk", "android:minSdkVersion", strconv.Itoa(apilevel.Min()),
			"android:targetSdkVersion", strconv.Itoa(b.TargetSDK)),
	)
	for _, text := range b.Manifest {
		addition, err := apk.ParseXML([]byte(text))
		if err != nil {
			return nil, fmt.Errorf("manifest addition: %w", err)
		}
		for _, child := range addition.Children {
			if child.Name != "application" {
				root.AddChildren(child)
				continue
			}
			application.AddChildren(child.Children...)
			for _, attribute := range child.Attrs {
				application.SetAttr(attribute.Name, attribute.Value)
			}
		}
	}
	return root.AddChildren(application), nil
}
