package check

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestTinkerPatchForAProtectedAppIsPrepended(t *testing.T) {
	base := testutil.Must(patchfile.Open(testutil.RepositoryPath("testdata/corpus/a11-inline-shapes/base.apk")))
	for flag, expected := range map[string]Technique{"0": MergedDex, "1": Prepend} {
		path := filepath.Join(t.TempDir(), "patch.apk")
		entries := []apk.Entry{
			{Name: "assets/package_meta.txt", Data: []byte("TINKER_ID=1\nis_protected_app=" + flag + "\n")},
			{Name: "assets/dex_meta.txt"},
		}
		testutil.Check(t, os.WriteFile(path, testutil.Must(apk.PackJar(entries, nil)), 0o644))
		if actual := selectDefaultTechnique(testutil.Must(patchfile.OpenPatch(path, base))); actual != expected {
			t.Errorf("is_protected_app=%s: actual %s, expected %s", flag, actual, expected)
		}
	}
}

func TestEscapedTinkerIDMatchesTheBase(t *testing.T) {
	manifest := apk.NewElement("manifest", "package", "app.shop").AddChildren(apk.NewElement("application").AddChildren(
		apk.NewElement("meta-data", "android:name", "TINKER_ID", "android:value", "id:版${x}😀")))
	app := testutil.Must(apk.Pack(manifest, buildDexEntries(newBugClass(1)), apk.LoadTestKey()))
	for id, expected := range map[string]int{`id\:\u7248${x}\uD83D\uDE00`: 0, `id\:\u7249${x}\uD83D\uDE00`: 1} {
		entries := []apk.Entry{{Name: "assets/package_meta.txt", Data: []byte("#comment\nTINKER_ID=" + id + "\n")}}
		if _, patch := openInputs(t, app, testutil.Must(apk.PackJar(entries, nil))); len(patch.Mismatches) != expected {
			t.Errorf("TINKER_ID=%s: mismatches %q, expected %d", id, patch.Mismatches, expected)
		}
	}
}
