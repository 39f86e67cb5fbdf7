package manifest

import (
	"bytes"
	"context"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/schemes"
)

// recordingScheme keeps what a scheme made of a case.
type recordingScheme struct {
	*Scheme
	fix   schemes.Fix
	patch schemes.Patch
}

func (r *recordingScheme) Patch(ctx context.Context, fix schemes.Fix) (_ schemes.Patch, err error) {
	r.fix = fix
	r.patch, err = r.Scheme.Patch(ctx, fix)
	return r.patch, err
}

const baselineCase = "preverify/new-instance"

func buildCase(t *testing.T, s *Scheme, id string) (*recordingScheme, error) {
	t.Helper()
	r := &recordingScheme{Scheme: s}
	_, err := runner.BuildArtifacts(t.Context(), testutil.Must(fixtures.Standard()).Find(id), r, 19)
	return r, err
}

func mustBuild(t *testing.T, s *Scheme, id string) *recordingScheme {
	t.Helper()
	r, err := buildCase(t, s, id)
	testutil.Check(t, err)
	return r
}

func readClasses(data []byte) dex.Classes {
	return testutil.Must(dex.Read(testutil.Must(testutil.Must(apk.Open(data)).ReadDexFiles())[0].Data))
}

func buildZip(files map[string][]byte) []byte {
	var entries []apk.Entry
	for name, data := range files {
		entries = append(entries, apk.Entry{Name: name, Data: data})
	}
	return testutil.Must(apk.PackJar(entries, nil))
}

func buildDex(name string) []byte {
	return testutil.Must(dex.Write(dex.Classes{dex.NewClass(name, "")}))
}

const packHook = "hooks: {patch: [patchproof, scheme, pack]}\n"

func TestLibrariesAreAddedToApp(t *testing.T) {
	native := testutil.Must(fs.ReadFile(testutil.Must(fixtures.Standard()).Find("native/library").Builds["base"].Sources,
		"files/lib/arm64-v8a/libprice.so"))
	dir := newSchemeDirectory(t, minimal+packHook+`app:
  libraries: [a.dex, b.jar, c.aar, libd.so]
  manifest: <application><provider android:name="d.P" android:authorities="${applicationId}.d"/></application>
`, map[string][]byte{
		"a.dex": buildDex("La/A;"), "b.jar": buildZip(map[string][]byte{"classes.dex": buildDex("Lb/B;")}), "libd.so": native,
		"c.aar": buildZip(map[string][]byte{
			"classes.jar": buildZip(nil), "jni/x86/libc1.so": native, "assets/c": []byte("c"), "res/values/values.xml": nil,
			"AndroidManifest.xml": []byte(`<manifest package="c"><uses-sdk android:targetSdkVersion="9"/>
				<application android:label="@string/name"><service android:name=".Work" android:process=":patch"/>
				<activity android:name=".Stub" android:theme="@android:style/Theme.Translucent"/>
				<meta-data android:name="m" android:value="&lt;&amp;&quot;"/></application></manifest>`),
		}),
	})
	base := mustBuild(t, loadScheme(t, dir), baselineCase).fix.BaseAPK
	for _, name := range []string{"La/A;", "Lb/B;", "Lcom/example/ExampleShim;", "Lapp/Cart;",
		"Lpatchproof/probe/Session;"} {
		if readClasses(base).FindClass(name) == nil {
			t.Errorf("no class %s", name)
		}
	}
	archive := testutil.Must(apk.Open(base))
	for _, name := range []string{"lib/x86/libc1.so", "lib/arm64-v8a/libd.so", "assets/c"} {
		if !archive.HasEntry(name) {
			t.Errorf("no %s among %v", name, archive.ListNames())
		}
	}
	m := testutil.Must(archive.ReadManifest())
	service := slices.ContainsFunc(m.Components, func(c apk.Component) bool {
		return c.Name == "c.Work" && c.Process == m.Package+":patch"
	})
	provider := slices.ContainsFunc(m.Components, func(c apk.Component) bool {
		return slices.Contains(c.Authorities, m.Package+".d")
	})
	if !service || !provider || m.TargetSDK != 19 || m.MetaData["m"] != `<&"` {
		t.Errorf("manifest: %+v", m)
	}
}

func TestWithoutHooksThePatchIsTheFixedApp(t *testing.T) {
	patch := mustBuild(t, loadScheme(t, newSchemeDirectory(t, minimal, nil)), baselineCase).patch
	names := readClasses(patch.Data).ListNames()
	slices.Sort(names)
	if patch.Extension != ".apk" || !slices.Equal(names, []string{"Lapp/Cart;", "Lapp/Price;"}) {
		t.Errorf("a %s with %v", patch.Extension, names)
	}
}

func requireJava(t *testing.T) {
	t.Helper()
	_, noDX := exec.LookPath("dx")
	_, noD8 := exec.LookPath("d8")
	if _, err := exec.LookPath("javac"); err != nil || noDX != nil && noD8 != nil || os.Getenv("ANDROID_JAR") == "" {
		t.Skip("needs javac, d8 or dx, and ANDROID_JAR")
	}
}

func TestJavaIsCompiledOnceAndAnEditedShimAgain(t *testing.T) {
	requireJava(t)
	sdk, classes := t.TempDir(), t.TempDir()
	if err := writeFiles(sdk, map[string][]byte{"Sdk.java": []byte("package acme; public class Sdk { public static " +
		"void start() {} }")}); err != nil {
		t.Fatal(err)
	} else if err := javac.CompileClasses(t.Context(), javac.Job{Sources: []string{sdk}}, classes); err != nil {
		t.Fatal(err)
	}
	shim := testutil.Must(example.ReadFile("example/shim/ExampleShim.java"))
	dir := newSchemeDirectory(t, minimal+"  source: shim\napp: {libraries: sdk.jar}\nhooks: {class_files: "+
		"true}\nexported: out", map[string][]byte{
		"sdk.jar": buildZip(map[string][]byte{"acme/Sdk.class": testutil.Must(os.ReadFile(filepath.Join(classes, "acme",
			"Sdk.class")))}),
		"shim/ExampleShim.java": bytes.Replace(shim, []byte("private boolean loaded;"),
			[]byte("private boolean loaded, edited; { acme.Sdk.start(); }"), 1),
	})
	inputs := filepath.Dir(exportCase(t, loadScheme(t, dir))[0])
	for _, name := range []string{"fixed/classes/app/Price.class", "base/class-path/patchproof/probe/Shim.class"} {
		if _, err := os.Stat(filepath.Join(inputs, name)); err != nil {
			t.Error(err)
		}
	}
	var progress strings.Builder
	built := testutil.Must(Load(activity.WithOutput(t.Context(), &progress), dir)).library.classes
	if progress.Len() > 0 {
		t.Errorf("the second load did not use the cache: %s", &progress)
	}
	if built.FindClass("Lacme/Sdk;") == nil || built.FindClass("Lcom/example/ExampleShim;").FindField("edited") == nil {
		t.Errorf("actual classes %v, or the prebuilt shim", built.ListNames())
	}
	platform := filepath.Join(t.TempDir(), "android.jar")
	testutil.Check(t, os.WriteFile(platform, buildZip(nil), 0o644))
	t.Setenv("ANDROID_JAR", platform)
	_, err := Load(t.Context(), dir)
	expectError(t, err, "shim.source: compile it")
}

func TestEditedShimIsNeverIgnored(t *testing.T) {
	dir := newSchemeDirectory(t, minimal+"  source: shim\n", map[string][]byte{"shim/ExampleShim.java": []byte("edited")})
	t.Setenv("PATH", "")
	_, err := Load(t.Context(), dir)
	expectError(t, err, ":8: shim.source:", "JDK")
}

func TestCacheEvictsOldestAndDetectsCorruption(t *testing.T) {
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	dir := filepath.Join(os.Getenv("PATCHPROOF_HOME"), "builds")
	var built []string
	get := func(key string) {
		t.Helper()
		if actual := testutil.Must(getOrBuild(t.Context(), key,
			func() (string, error) { built = append(built, key); return key, nil })); actual != key {
			t.Errorf("actual %q for %q", actual, key)
		}
	}
	entry := func(key string) string { return filepath.Join(dir, digestJSON(version, key)) }
	get("a")
	get("b")
	info := testutil.Must(os.Stat(entry("b")))
	testutil.Check(t, os.Chtimes(entry("b"), info.ModTime(), info.ModTime().AddDate(0, 0, -1)))
	evictEntries(dir, info.Size())
	get("a")
	get("b")
	testutil.Check(t, os.WriteFile(entry("a"),
		bytes.Replace(testutil.Must(os.ReadFile(entry("b"))), []byte("\x01b"), []byte("\x01x"), 1), 0o600))
	get("a")
	if expected := []string{"a", "b", "b", "a"}; !slices.Equal(built, expected) {
		t.Errorf("built %q, expected %q", built, expected)
	}
}
