package check

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/artprofile"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/testutil"
)

func writeTempFile(t *testing.T, data []byte) string {
	path := filepath.Join(t.TempDir(), "file")
	testutil.Check(t, os.WriteFile(path, data, 0o644))
	return path
}

// readR8Build returns the entries and the mapping's path of an output of testdata/r8/build.sh.
func readR8Build(name string) (entries []apk.Entry, mappingPath string) {
	archive := testutil.Must(apk.Open(testutil.Must(os.ReadFile("testdata/r8/" + name + ".jar"))))
	return testutil.Must(archive.ReadEntries()), "testdata/r8/" + name + ".txt"
}

// buildR8Patch returns a jar of the classes of the build name that have the simple source names in classes, or the
// entire APK if classes is empty.
func buildR8Patch(name, classes string) []byte {
	entries, mappingPath := readR8Build(name)
	if classes == "" {
		return buildApp(entries)
	}
	mapping := testutil.Must(proguard.Parse(bytes.NewReader(testutil.Must(os.ReadFile(mappingPath)))))
	code := entries[slices.IndexFunc(entries, func(e apk.Entry) bool { return e.Name == "classes.dex" })]
	return buildPatchJar(testutil.Must(dex.Read(code.Data)).Select(func(c *dex.Class) bool {
		return slices.Contains(strings.Fields(classes), strings.TrimPrefix(mapping.DeobfuscateClass(c.Name), "shop."))
	})...)
}

func TestR8Builds(t *testing.T) {
	entries, mappingPath := readR8Build("base")
	basePath := writeTempFile(t, buildApp(entries))
	for _, c := range []struct {
		build, classes string
		expected       expectation
	}{
		{"inlined-method-applied", "Cart", expectation{kinds: "r8-inlined", text: "caller: shop.Till.ring("}},
		{"inlined-method-applied", "Cart Till", expectation{}},
		{"inlined-method-applied", "", expectation{}},
		{"own-code-applied", "Cart", expectation{}},
		{"new-members", "Till", expectation{kinds: "moved-name", text: "shop.Bank.credit(int)"}},
		{"new-members", "Bank", expectation{kinds: "moved-name", text: "1 finding,"}},
		{"new-members", "Card", expectation{kinds: "moved-name", text: "shop.Gateway.name()"}},
		{"new-members", "Gateway Main Bank Till", expectation{kinds: "moved-name", text: "caller: shop.Card."}},
		{"new-members", "Gateway Main Bank Till Card", expectation{}},
		{"new-members", "Cart", expectation{}},
		{"new-members", "", expectation{text: "without -applymapping"}},
		{"new-members-applied", "Bank Gateway", expectation{}},
		{"new-members-applied", "Till Card Main", expectation{}},
		{"new-class", "Main", expectation{kinds: "moved-name", text: "1 finding,"}},
		{"new-class", "Audit", expectation{kinds: "moved-name"}},
		{"new-class", "", expectation{kinds: "service-provider", text: "shop.Gateway"}},
		{"new-class-applied", "Audit Main", expectation{}},
		{"new-class-applied", "", expectation{missing: "without -applymapping"}},
	} {
		t.Run(c.build+" "+c.classes, func(t *testing.T) {
			// stripped-dex compiles the base again, so ART's own inlining adds no finding.
			report, err := CheckFiles(t.Context(), Request{Technique: StrippedDex, APIs: []int{22}, BasePath: basePath,
				PatchPath: writeTempFile(t, buildR8Patch(c.build, c.classes)), MappingPath: mappingPath,
				FixedMappingPath: "testdata/r8/" + c.build + ".txt"})
			c.expected.verifyResult(t, report, err)
		})
	}
}

// buildRotatedBuild returns an app of classCount classes and its mapping. Class i of the source is named a.C<i+shift>.
func buildRotatedBuild(classCount, shift int) (app, mapping []byte) {
	var classes dex.Classes
	mapping = fmt.Appendf(nil, "# pg_map_id: id%d\n", shift)
	for i := range classCount {
		name := fmt.Sprint("a.C", (i+shift)%classCount)
		class := dex.NewClass(dex.ToDescriptor(name), []string{"Ljava/lang/Thread;", "Ljava/lang/Exception;"}[i%2])
		class.SourceFile = fmt.Sprint("r8-map-id-id", shift)
		classes, mapping = append(classes, class), fmt.Appendf(mapping, "shop.Source%d -> %s:\n", i, name)
	}
	return buildApp(buildDexEntries(classes...)), mapping
}

func TestBuildWithoutApplyMappingIsOneFinding(t *testing.T) {
	base, baseMapping := buildRotatedBuild(minRenamedClasses, 0)
	fixed, fixedMapping := buildRotatedBuild(minRenamedClasses, 1)
	unmapped := Request{BasePath: writeTempFile(t, base), PatchPath: writeTempFile(t, fixed)}
	mapped := unmapped
	mapped.MappingPath, mapped.FixedMappingPath = writeTempFile(t, baseMapping), writeTempFile(t, fixedMapping)
	for _, r := range []Request{unmapped, mapped} {
		report, err := CheckFiles(t.Context(), r)
		expectation{kinds: "moved-name", text: "\n1 finding,"}.verifyResult(t, report, err)
		r.Technique = MergedDex
		report, err = CheckFiles(t.Context(), r)
		expectation{text: "without -applymapping"}.verifyResult(t, report, err)
	}
}

// buildBundle returns a bundle of the APK app, with metadata. Its manifest stays in the binary form.
func buildBundle(app []byte, metadata ...apk.Entry) []byte {
	archive := testutil.Must(apk.Open(app))
	for name, directory := range map[string]string{"classes.dex": "dex", "AndroidManifest.xml": "manifest"} {
		metadata = append(metadata, apk.Entry{Name: "base/" + directory + "/" + name,
			Data: testutil.Must(archive.ReadEntry(name))})
	}
	return testutil.Must(apk.PackJar(metadata, nil))
}

func TestEmbeddedMappingAndProfile(t *testing.T) {
	code := buildDexEntries(newBugClass(1), newCallerClass(), dex.NewClass("Lapp/App;", "Landroid/app/Application;"))
	app := buildApp(code, "android:name", "app.App")
	encodeProfile := func(app []byte, class string) []byte {
		return testutil.Must(artprofile.Profile{Classes: []string{class}}.EncodeBinary(testutil.Must(apk.Open(app)), 28))
	}
	withProfile := func(profile []byte) []byte {
		return buildApp(append(slices.Clip(code), apk.Entry{Name: apk.ProfileName, Data: profile}))
	}
	listed, unlisted := encodeProfile(app, "Lapp/Bug;"), encodeProfile(app, "Lapp/App;")
	patchPath := writeTempFile(t, buildPatchJar(newBugClass(2), newCallerClass()))
	for name, c := range map[string]struct {
		base     []byte
		request  Request
		expected expectation
	}{
		"listed":   {withProfile(listed), Request{}, expectation{kinds: "app-image", text: "profile puts the class"}},
		"unlisted": {withProfile(unlisted), Request{}, expectation{text: "baseline profile"}},
		"ignored":  {withProfile(unlisted), Request{IgnoresProfile: true}, expectation{kinds: "app-image"}},
		"of another build": {withProfile(encodeProfile(buildApp(buildDexEntries(newBugClass(3))), "Lapp/Bug;")),
			Request{}, expectation{kinds: "app-image", text: "is ignored"}},
		"a .dm file": {app, Request{ProfilePath: writeTempFile(t, testutil.Must(apk.PackJar([]apk.Entry{
			{Name: dexMetadataProfile, Data: unlisted}}, nil)))}, expectation{}},
		"wildcards": {app, Request{ProfilePath: writeTempFile(t, []byte("Lapp/B*;\n"))}, expectation{kinds: "app-image"}},
		"a bundle": {buildBundle(app, apk.Entry{Name: apk.BundleProfileName, Data: listed},
			apk.Entry{Name: apk.BundleMappingName, Data: []byte("shop.Cart -> app.Bug:\n")}), Request{},
			expectation{kinds: "app-image", text: "shop.Cart, API 28"}},
	} {
		t.Run(name, func(t *testing.T) {
			c.request.BasePath, c.request.PatchPath, c.request.APIs = writeTempFile(t, c.base), patchPath, []int{28}
			report, err := CheckFiles(t.Context(), c.request)
			c.expected.verifyResult(t, report, err)
		})
	}
}
