package patchfile

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// TestSamples reads real patches, from a directory with a subdirectory for each tool.
func TestSamples(t *testing.T) {
	dir := os.Getenv("PATCHPROOF_SAMPLES")
	if dir == "" {
		t.Skip("PATCHPROOF_SAMPLES names no directory of real patches")
	}
	for _, c := range []struct {
		base, patch string
		format      Format
		class       string
	}{
		{"tinker/app-debug.apk", "tinker/patch_signed_7zip.apk", Tinker, "Lcom/enovell/usetinker/MainActivity;"},
		{"andfix/AndFixDemo_res.apk", "andfix/out.apatch", AndFix, "Lcom/example/andfixdemo/MainActivity;"},
		{"andfix/AndFixDemo_res.apk", "andfix/AndFixDemo_dest.apk", FixedAPK, "Lcom/example/andfixdemo/MainActivity;"},
		{"robust/app-release.apk", "robust/patch.jar", Robust, "Lcom/meituan/robust/patch/SecondActivityPatch;"},
		{"sophix/old.apk", "sophix/sophix-patch.jar", Sophix, "Le8/com/sophix/MainActivity;"},
		{"qfix/QFixDemo.apk", "qfix/patchB.jar", Plain, "Lcom/qfix/seconddex/BugObjectB;"},
	} {
		base, err := Open(filepath.Join(dir, c.base))
		if err != nil {
			t.Fatal(err)
		}
		p, err := OpenPatch(filepath.Join(dir, c.patch), base)
		if err != nil {
			t.Fatal(err)
		}
		changed, err := p.ListChangedClasses(base)
		if err != nil || p.Format != c.format || p.Mismatches != nil || !slices.Contains(changed, c.class) {
			t.Errorf("%s is %s, changes %v, with %v and %v", c.patch, p.Format, changed, p.Mismatches, err)
		}
	}
}
