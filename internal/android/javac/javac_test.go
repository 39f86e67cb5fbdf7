package javac

import (
	"archive/zip"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

const lambdaSource = "class A { Runnable create() { return () -> {}; } }"

// writeSources returns a new directory with files, by relative path.
func writeSources(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		path := filepath.Join(dir, name)
		testutil.Check(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644))
	}
	return dir
}

// requireTools skips the test unless javac, android.jar and buildTools are installed.
func requireTools(t *testing.T, buildTools ...string) {
	t.Helper()
	if _, err := findAndroidJar(); err != nil {
		t.Skip(err)
	}
	for _, name := range append(buildTools, "javac") {
		if _, err := findBuildTool(name, "this test needs"); err != nil {
			t.Skip(err)
		}
	}
}

func hideTools(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("ANDROID_HOME", "")
}

func expectError(t *testing.T, err error, message string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), message) {
		t.Errorf("error %v, expected %q", err, message)
	}
}

func TestMissingToolIsNamed(t *testing.T) {
	hideTools(t)
	t.Setenv("ANDROID_JAR", "")
	out := filepath.Join(t.TempDir(), "a.dex")
	update := func(files map[string]string) error {
		return UpdateDex(t.Context(), Target{Job{Sources: []string{writeSources(t, files)}}, out})
	}
	expectError(t, update(map[string]string{"A.java": lambdaSource}), "no javac")
	expectError(t, update(map[string]string{"res/values/strings.xml": "<resources/>"}), "no aapt2")
	expectError(t, CheckGenerateTools(out), "no dx")
	_, err := findAndroidJar()
	expectError(t, err, "no android.jar")
	if entries := testutil.Must(os.ReadDir(filepath.Dir(out))); len(entries) != 0 {
		t.Errorf("a failed build left %v", entries)
	}
}

func TestOnlyJava8FeaturesRequireD8(t *testing.T) {
	requireTools(t)
	classes := t.TempDir()
	testutil.Check(t, CompileClasses(t.Context(), Job{Sources: []string{writeSources(t, map[string]string{
		"A.java": lambdaSource + `
			interface B { long LIMIT = 1L << 40; default void run() {} }
			interface C { static void run() {} }
			interface D { double RATE = 0.5; Object LOCK = new Object(); void run(); }
			class E { Object create() { return (Runnable & java.io.Serializable) this::create; } }`,
	})}}, classes))
	for class, expected := range map[string]string{
		"A": "a lambda or method reference", "B": "a default or static interface method",
		"C": "a default or static interface method", "D": "", "E": "a lambda or method reference",
	} {
		data := testutil.Must(os.ReadFile(filepath.Join(classes, class+".class")))
		if actual := scanClass(data); actual != expected {
			t.Errorf("class %s has %q, expected %q", class, actual, expected)
		}
		for size := range data {
			scanClass(data[:size]) // must not panic
		}
	}
	hideTools(t)
	_, err := ConvertToDex(t.Context(), classes)
	expectError(t, err, "no d8, which must desugar a lambda or method reference in A (dx cannot)")
}

func TestVersionsShareDexerAndResourceIDs(t *testing.T) {
	requireTools(t, "d8", "aapt2")
	base := writeSources(t, map[string]string{
		"A.java":                 "class A {}",
		"B.java":                 "class B { String format(int n) { return n > 0 ? n + \"x\" + app.R.string.tax : null; } }",
		"res/values/strings.xml": `<resources><string name="tax">10</string></resources>`,
	})
	fix := writeSources(t, map[string]string{
		"A.java":               lambdaSource,
		"res/values/added.xml": `<resources><bool name="a">true</bool><string name="fee">5</string></resources>`,
	})
	dir := t.TempDir()
	targets := []Target{
		{Job{Sources: []string{base}}, filepath.Join(dir, "base.dex")},
		{Job{Sources: []string{base, fix}}, filepath.Join(dir, "fix.dex")},
	}
	testutil.Check(t, UpdateDex(t.Context(), targets...))
	var ids []string
	var unchanged dex.Classes
	for _, target := range targets {
		archive := testutil.Must(zip.OpenReader(GetResourceArchivePath(target.Output)))
		ids = append(ids, regexp.MustCompile(`tax=0x\w+`).FindString(string(testutil.Must(fs.ReadFile(archive, "R.java")))))
		_, err := fs.Stat(archive, "files/resources.arsc")
		testutil.Check(t, err, archive.Close(), CheckUpToDate(target.Output))
		classes := testutil.Must(dex.Read(testutil.Must(os.ReadFile(target.Output))))
		unchanged = append(unchanged, classes[slices.IndexFunc(classes, func(c *dex.Class) bool { return c.Name == "LB;" })])
	}
	if ids[0] == "" || ids[0] != ids[1] || !dex.Equal(unchanged[0], unchanged[1]) {
		t.Errorf("the ids %q or the code of class B differ between the versions", ids)
	}
	hideTools(t)
	testutil.Check(t, UpdateDex(t.Context(), targets...), os.Remove(GetResourceArchivePath(targets[1].Output)))
	expectError(t, CheckUpToDate(targets[1].Output), "fix.dex")
}
