// Package mergeddex is a reference implementation of the Tinker technique. The app runs from whole new dex files, so
// no old code meets new, and from API 24 in a new class loader, which no app image has filled.
package mergeddex

import (
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/dexdiff"
	"github.com/patchproof/patchproof/schemes/internal/pack"
	"github.com/patchproof/patchproof/schemes/internal/rewrite"
)

const manifest = `<manifest xmlns:android="http://schemas.android.com/apk/res/android"><application>
	<service android:name="patchproof.loader.PatchService" android:process=":patch" android:exported="false"/>
</application></manifest>`

// New returns the reference scheme "merged-dex".
func New() schemes.Scheme {
	return &app.Technique{
		ID: "merged-dex",
		Summary: "Merges a signed diff into whole new dex files in another process, and from API 24 runs them in a new " +
			"class loader.",
		Claims: app.NewClaims(fixtures.Resources, fixtures.Native),
		Shim:   "MergedShim",
		Edit:   editBase,
		Accept: rewrite.StubBothBuilds,
		Pack:   buildPatch,
	}
}

func editBase(a *app.App) error {
	a.Build = a.Build.WithManifest(manifest)
	rewrite.StubApplication(a)
	return nil
}

func buildPatch(fix app.Fix) (schemes.Patch, error) {
	z, err := pack.BuildDiffs(fix, func(z pack.Zip, file app.DexPair) (err error) {
		z["diff/"+file.Name], err = dexdiff.ComputeDiff(file.Old, file.New)
		return err
	})
	if err != nil {
		return schemes.Patch{}, err
	}
	z.AddResources(fix)
	z.AddFiles(fix, fix.ListChangedFiles(true))
	return z.BuildSignedPatch(fix)
}
