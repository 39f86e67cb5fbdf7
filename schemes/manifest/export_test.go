package manifest

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/schemes"
)

func exportCase(t *testing.T, s *Scheme) []string {
	t.Helper()
	return testutil.Must(s.Export(baselineCase, func(s schemes.Scheme) (map[string]int32, error) {
		return runner.BuildArtifacts(t.Context(), testutil.Must(fixtures.Standard()).Find(baselineCase), s, 19)
	}))
}

func TestPrebuiltPatches(t *testing.T) {
	dir := newSchemeDirectory(t, minimal+"exported: by-hand\napp: {libraries: a.dex}",
		map[string][]byte{"a.dex": buildDex("La/A;")})
	_, err := buildCase(t, loadScheme(t, dir), baselineCase)
	expectError(t, err, "patchproof scheme export")

	pending := exportCase(t, loadScheme(t, dir))
	_, err = buildCase(t, loadScheme(t, dir), baselineCase)
	expectError(t, err, pending[0], "there is no patch")

	testutil.Check(t, PackPatch(bytes.NewReader(testutil.Must(os.ReadFile(filepath.Join(pending[0], "..", requestName)))),
		true))
	if again := exportCase(t, loadScheme(t, dir)); len(again) > 0 {
		t.Errorf("a second export wants %v", again)
	}
	s := loadScheme(t, dir)
	built := mustBuild(t, s, baselineCase)
	// The patch returns the run's mark only if the run took the export's draw.
	if patched := readClasses(built.patch.Data); len(patched) != 1 ||
		!dex.Equal(patched[0], testutil.Must(dex.Read(built.fix.Fixed.Dex...)).FindClass("Lapp/Price;")) {
		t.Errorf("the patch holds %v, which is not the run's fix", patched.ListNames())
	}
	if d := s.Describe(); !d.PrebuiltPatches ||
		d.Files["by-hand/"+baselineCase+"/patch-1/out/patch.jar"] != hashBytes(built.patch.Data) {
		t.Errorf("the description does not name the patch: %+v", d)
	}

	testutil.Check(t, writeFiles(dir, map[string][]byte{"a.dex": buildDex("La/KnowsTheMark;")}))
	_, err = buildCase(t, loadScheme(t, dir), baselineCase)
	expectError(t, err, "the base APK is no longer the one")
}

func TestExportedBaseIsUsedOnlyIfItsEntriesAreUnchanged(t *testing.T) {
	dir := newSchemeDirectory(t, minimal+"exported: by-hand\napp: {libraries: a.dex}",
		map[string][]byte{"a.dex": buildDex("La/A;")})
	out := exportCase(t, loadScheme(t, dir))[0]
	testutil.Check(t, writeFiles(out, map[string][]byte{"patch.jar": []byte("patch")}))

	// Replace the exported base by one with the same entries and signer, in another order.
	basePath, indexPath := filepath.Join(out, "..", "base", "app.apk"), filepath.Join(dir, "by-hand", indexName)
	original := testutil.Must(os.ReadFile(basePath))
	entries := slices.DeleteFunc(testutil.Must(testutil.Must(apk.Open(original)).ReadEntries()),
		func(entry apk.Entry) bool {
			return signatureEntry.MatchString(entry.Name)
		})
	slices.Reverse(entries)
	repacked := testutil.Must(testutil.Must(apk.Open(testutil.Must(apk.PackJar(entries, nil)))).Repack(nil, nil,
		apk.LoadTestKey()))
	if bytes.Equal(repacked, original) {
		t.Fatal("repacking did not change the bytes of the APK")
	}
	index := bytes.ReplaceAll(testutil.Must(os.ReadFile(indexPath)), []byte(hashBytes(original)),
		[]byte(hashBytes(repacked)))
	testutil.Check(t, os.WriteFile(indexPath, index, 0o644))
	_, err := buildCase(t, loadScheme(t, dir), baselineCase)
	expectError(t, err, "the base APK is no longer the one") // base/app.apk does not have the recorded hash

	testutil.Check(t, os.WriteFile(basePath, repacked, 0o644))
	if actual := mustBuild(t, loadScheme(t, dir), baselineCase).fix.BaseAPK; !bytes.Equal(actual, repacked) {
		t.Error("Prepare did not return the exported base APK")
	}

	testutil.Check(t, writeFiles(dir, map[string][]byte{"a.dex": buildDex("La/B;")}))
	_, err = buildCase(t, loadScheme(t, dir), baselineCase)
	expectError(t, err, "the base APK is no longer the one")
}
