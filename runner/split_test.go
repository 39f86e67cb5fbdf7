package runner

import (
	"slices"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/schemes"
)

func buildBaseApp(caseID string) caseApp {
	c := testutil.Must(fixtures.Standard()).Find(caseID)
	return testutil.Must(buildApp(c, fixtures.Base, 0, schemes.Description{}))
}

func TestSplitIsWithheldFromSchemeAndMatchesItsAPK(t *testing.T) {
	app := buildBaseApp("retained/split")
	if classes := testutil.Must(listDexClasses(app.Dex[0])); slices.Contains(classes, "app.Feature") ||
		len(app.Files) != 0 || app.Sources["Feature.java"] != nil || app.Sources["Split.java"] == nil {
		t.Errorf("the scheme receives classes %q, %d files and %d sources", classes, len(app.Files), len(app.Sources))
	}

	rebuilt := app.Build
	rebuilt.Package, rebuilt.VersionCode, rebuilt.TargetSDK = "dev.patchproof.a", 700, 30
	split := testutil.Must(app.packSplits(testutil.Must(rebuilt.APK())))[0]
	archive := testutil.Must(apk.Open(split))
	if m := testutil.Must(archive.ReadManifest()); m.Split != splitName || m.Package != rebuilt.Package ||
		m.VersionCode != rebuilt.VersionCode || !m.HasCode {
		t.Errorf("the split has the manifest %+v", m)
	}
	if signer, err := archive.Verify(rebuilt.TargetSDK); err != nil || !signer.Equal(app.Key.Certificate) {
		t.Errorf("the split is not signed with the app's key: %v", err)
	}
	if classes := testutil.Must(listAPKClasses(split)); !slices.Equal(classes, []string{"app.Feature"}) ||
		!archive.HasEntry("assets/feature.txt") {
		t.Errorf("the split has classes %q and entries %q", classes, archive.ListNames())
	}
}

func TestSecondaryPlacesClassesInNumberedDexFiles(t *testing.T) {
	var actual [][]string
	for _, data := range buildBaseApp("retained/third-dex").Dex[1:] {
		actual = append(actual, testutil.Must(listDexClasses(data)))
	}
	expected := [][]string{{"app.Second"}, {"app.Fee", "app.Third"}, {"app.Fourth"}}
	if !slices.EqualFunc(actual, expected, slices.Equal) {
		t.Errorf("expected %q, got %q", expected, actual)
	}
}
