// Package dexslice is a reference implementation of Instant Run's cold and warm swap. The app's classes are not in
// its classes.dex but in small slices, and a patch replaces whole slices and the resources.
package dexslice

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"slices"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/pack"
	"github.com/patchproof/patchproof/schemes/internal/rewrite"
)

const (
	sliceDirectory = "assets/slices/"
	sliceCount     = 10
)

// New returns the reference scheme "dex-slice".
func New() schemes.Scheme {
	return &app.Technique{
		ID:      "dex-slice",
		Summary: "Runs the app from slices of its dex, and replaces those that have changed, and the resources.",
		Claims:  app.NewClaims(fixtures.Resources),
		Shim:    "SliceShim",
		Edit:    moveToSlices,
		Accept:  checkFix,
		Pack:    buildPatch,
	}
}

func moveToSlices(a *app.App) error {
	rewrite.StubApplication(a)
	files, err := buildSlices(a)
	for name, data := range files {
		a.Build = a.Build.WithFile(name, data)
	}
	a.Dex = []dex.Classes{slices.Concat(a.Dex...).Remove(a.IsPatchable)}
	return err
}

func checkFix(fix app.Fix) error {
	if libraries := fix.ListChangedFiles(true); len(libraries) > 0 {
		return app.NewUnsupportedError("dex-slice cannot replace the native library %s", libraries[0])
	}
	return rewrite.StubBothBuilds(fix)
}

func buildPatch(fix app.Fix) (schemes.Patch, error) {
	old, baseErr := buildSlices(fix.Base)
	z, fixedErr := buildSlices(fix.Fixed)
	if err := errors.Join(baseErr, fixedErr); err != nil {
		return schemes.Patch{}, err
	}
	maps.DeleteFunc(z, func(name string, data []byte) bool {
		return path.Ext(name) == ".dex" && bytes.Equal(data, old[name])
	})
	z.AddResources(fix)
	return z.BuildPatch()
}

// buildSlices returns the slices, each with entire packages, and the list of their names.
func buildSlices(a *app.App) (pack.Zip, error) {
	groups := map[string]dex.Classes{}
	for _, class := range a.ListPatchableClasses() {
		name := fmt.Sprintf("slice-%d.dex", crc32.ChecksumIEEE([]byte(path.Dir(class.Name)))%sliceCount)
		groups[name] = append(groups[name], class)
	}
	z := pack.Zip{}
	for name, classes := range groups {
		if err := z.AddDex(sliceDirectory+name, classes); err != nil {
			return nil, err
		}
	}
	z.AddLines(sliceDirectory+"list", slices.Sorted(maps.Keys(groups)))
	return z, nil
}
