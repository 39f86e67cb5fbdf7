package check

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

// The ids of string/pay in the samples of package apk.
const basePayID, shiftedPayID = 0x7f090001, 0x7f090002

// buildResourceApp returns a sample of package apk with code.
func buildResourceApp(sample string, classes ...*dex.Class) []byte {
	data := testutil.Must(os.ReadFile("../android/apk/testdata/resources/" + sample + ".apk"))
	return testutil.Must(testutil.Must(apk.Open(data)).Repack(nil, buildDexEntries(classes...), nil))
}

func newIDArrayClass(id uint32) *dex.Class {
	c := dex.NewClass("Lapp/Bug;", "")
	c.AddMethod("fill", "([I)V", static, 0, func(b *dex.Builder) {
		payload := b.NewLabel()
		b.EmitInsns(dex.Insn{Op: dex.OpFillArrayData, A: b.GetParamRegister(0), Target: payload})
		b.EmitReturn("V", 0)
		b.BindLabel(payload)
		b.EmitInsns(dex.Insn{Op: dex.OpArrayPayload, Payload: &dex.Payload{
			Array: dex.ArrayData{Width: 4, Data: binary.LittleEndian.AppendUint32(nil, id)}}})
	})
	return c
}

func TestResourceIDs(t *testing.T) {
	base := buildResourceApp("base", newBugClass(basePayID))
	for name, c := range map[string]struct {
		patch     []byte
		technique Technique
		expected  expectation
	}{
		"shifted": {buildResourceApp("shifted", newBugClass(shiftedPayID)), Prepend,
			expectation{kinds: "resource-id", text: "that of the installed string/s1"}},
		"in an array": {buildResourceApp("shifted", newIDArrayClass(shiftedPayID)), Prepend,
			expectation{kinds: "resource-id", text: "string/pay"}},
		"shifted and unused": {buildResourceApp("optimized", newBugClass(2)), Prepend, expectation{text: "4 new resources"}},
		"stable":             {buildResourceApp("base", newBugClass(basePayID+1)), Prepend, expectation{}},
		"changed": {buildResourceApp("changed", newBugClass(2)), Prepend,
			expectation{kinds: "resource", text: "8 findings"}},
		"shifted under the manifest": {buildResourceApp("shifted", newBugClass(shiftedPayID)), MergedDex,
			expectation{kinds: "resource-id", text: "installed manifest"}},
		"a jar with a new id":       {buildPatchJar(newBugClass(basePayID + 9)), Prepend, expectation{kinds: "resource-id"}},
		"a jar with an existing id": {buildPatchJar(newBugClass(basePayID + 1)), Prepend, expectation{text: "fixed APK"}},
		"a jar with a color":        {buildPatchJar(newBugClass(0x7f090909)), Prepend, expectation{}},
	} {
		t.Run(name, func(t *testing.T) {
			base, patch := openInputs(t, base, c.patch)
			report, err := Check(t.Context(), base, patch, Options{APIs: []int{22}, Technique: c.technique})
			c.expected.verifyResult(t, report, err)
		})
	}
}

func buildAppFromXML(manifest string, entries ...apk.Entry) []byte {
	root := testutil.Must(apk.ParseXML([]byte(`<manifest package="app.shop"` + manifest + `</manifest>`)))
	return testutil.Must(apk.Pack(root, append(buildDexEntries(newBugClass(1)), entries...), nil))
}

func TestManifestChanges(t *testing.T) {
	const (
		filter   = `<intent-filter><action android:name="GO"/></intent-filter>`
		activity = `<activity android:name=".Main">` + filter + `</activity>`
		service  = `<service android:name=".Sync"/>`
		stamp    = `<meta-data android:name="TINKER_ID" android:value="a"/>`
	)
	application := func(children string) string { return `><application>` + children + `</application>` }
	base := buildAppFromXML(application(activity + service + stamp))
	for expected, manifest := range map[string]string{
		"": ` android:versionCode="2"` + application(service+`<activity android:name="app.shop.Main">`+filter+`</activity>`+
			`<meta-data android:name="TINKER_ID" android:value="b"/>`),
		"removes this service":    application(activity + stamp),
		"adds this receiver":      application(activity + service + `<receiver android:name=".Boot"/>`),
		"removes <intent-filter>": application(`<activity android:name=".Main"/>` + service),
		"process of <service>":    application(activity + `<service android:name=".Sync" android:process=":sync"/>`),
		"CAMERA":                  `><uses-permission android:name="CAMERA"/` + application(activity+service),
	} {
		base, patch := openInputs(t, base, buildAppFromXML(manifest))
		report, err := Check(t.Context(), base, patch, Options{APIs: []int{22}})
		if expected == "" {
			expectation{}.verifyResult(t, report, err)
		} else {
			expectation{kinds: "manifest", text: expected}.verifyResult(t, report, err)
		}
	}
}

func TestChangedFiles(t *testing.T) {
	for name, kinds := range map[string]string{
		"assets/prices.json": "asset", "shop/prices.properties": "java-resource", apk.ProfileName: "",
		"META-INF/version-control-info.textproto": "", "META-INF/androidx.core_core.version": "",
		"META-INF/services/java.sql.Driver": "service-provider", "META-INF/services/app.Unused": "",
	} {
		fixed := buildAppFromXML(">", apk.Entry{Name: name, Data: []byte("app.New")})
		for _, base := range [][]byte{buildAppFromXML(">"), buildAppFromXML(">", apk.Entry{Name: name})} {
			base, patch := openInputs(t, base, fixed)
			report, err := Check(t.Context(), base, patch, Options{APIs: []int{22}})
			expectation{kinds: kinds}.verifyResult(t, report, err)
		}
		base, patch := openInputs(t, fixed, fixed)
		report, err := Check(t.Context(), base, patch, Options{APIs: []int{22}})
		expectation{}.verifyResult(t, report, err)
	}
}

func TestJarMayShipItsServiceList(t *testing.T) {
	const directory = "testdata/inputs/service-loader/"
	fixed := testutil.Must(testutil.Must(apk.Open(testutil.Must(os.ReadFile(directory + "fixed.apk")))).ReadEntries())
	jar := slices.DeleteFunc(fixed, func(e apk.Entry) bool { return e.Name == "AndroidManifest.xml" })
	report, err := CheckFiles(t.Context(), Request{APIs: []int{22}, BasePath: directory + "base.apk",
		PatchPath: writeTempFile(t, testutil.Must(apk.PackJar(jar, nil)))})
	expectation{}.verifyResult(t, report, err)
}

func TestSplitsAreOneApp(t *testing.T) {
	directory := t.TempDir()
	feature := testutil.Must(apk.Pack(apk.NewElement("manifest", "package", "app.shop", "split", "feature"),
		buildDexEntries(newCallerClass()), nil))
	testutil.Check(t, os.WriteFile(filepath.Join(directory, "split_feature.apk"), feature, 0o644),
		os.WriteFile(filepath.Join(directory, "base.apk"), buildApp(buildDexEntries(newBugClass(1))), 0o644))
	report, err := CheckFiles(t.Context(), Request{APIs: []int{28}, BasePath: directory,
		PatchPath: writeTempFile(t, buildPatchJar(newBugClass(2)))})
	expectation{kinds: "app-image inlined-copy", text: "caller: app.Caller.get()"}.verifyResult(t, report, err)
}

func TestInspectReadsPatchAgainstBase(t *testing.T) {
	diffPath := writeTempFile(t, testutil.Must(apk.PackJar([]apk.Entry{{Name: "assets/dex_meta.txt"}}, nil)))
	if _, err := InspectFile(InspectRequest{Path: diffPath}); err == nil || !strings.Contains(err.Error(), "--base") {
		t.Errorf("a Tinker patch without its base gives %v", err)
	}
	const directory = "testdata/inputs/too-new-api/"
	in := testutil.Must(InspectFile(InspectRequest{Path: directory + "fixed.apk", BasePath: directory + "base.apk"}))
	if len(in.Classes) != 1 || in.Classes[0].Name != "Lshop/Price;" {
		t.Errorf("actual %+v, expected only the changed class", in.Classes)
	}
}
