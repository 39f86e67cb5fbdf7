// Package strippeddex is a reference implementation of Sophix's cold technique. The runtime optimizes the base's
// code again beside the patch: on Dalvik without the patched classes' definitions, on ART behind them.
package strippeddex

import (
	"errors"
	"slices"
	"strconv"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/loader"
	"github.com/patchproof/patchproof/schemes/internal/pack"
)

// New returns the reference scheme "stripped-dex".
func New() schemes.Scheme {
	return &app.Technique{
		ID: "stripped-dex",
		Summary: "Loads a copy of the base's dex files: on Dalvik without the patched classes, on ART in one zip behind " +
			"them.",
		Claims: app.NewClaims(),
		Shim:   "StrippedShim",
		Accept: app.Fix.RequirePatchableCode,
		Pack:   buildPatch,
	}
}

func buildPatch(fix app.Fix) (schemes.Patch, error) {
	// The index keeps the dex from being empty, which no runtime accepts.
	changed := append(fix.ListChangedClasses(), pack.NewIndexClass(nil))
	z := pack.Zip{}
	if err := errors.Join(z.AddDex(app.FormatDexName(0), changed), listStripped(z, fix, changed)); err != nil {
		return schemes.Patch{}, err
	}
	z.AddLines("unflag", listClassesToUnflag(fix.Base))
	return z.BuildSignedPatch(fix)
}

// listStripped lists the definitions to take out of each dex, and the classes that are loaded early.
// Those go too, or a pre-verified class of the copy would meet the running ones.
func listStripped(z pack.Zip, fix app.Fix, changed dex.Classes) error {
	installed, err := fix.ReadInstalledDex()
	if err != nil {
		return err
	}
	var early []string
	for _, entry := range installed {
		classes, err := dex.Read(entry.Data)
		if err != nil {
			return err
		}
		var indexes []string
		for i, class := range classes {
			if !fix.Base.IsPatchable(class) {
				early = append(early, dex.ToJavaName(class.Name))
			} else if changed.FindClass(class.Name) == nil {
				continue
			}
			indexes = append(indexes, strconv.Itoa(i))
		}
		z.AddLines("strip/"+entry.Name, indexes)
	}
	z.AddLines("early", early)
	return nil
}

// listClassesToUnflag lists the Application's classes that use the app's others, which all now come from another dex.
func listClassesToUnflag(a *app.App) []string {
	late := a.ListPatchableClasses()
	var names []string
	for _, class := range a.Application {
		if slices.ContainsFunc(loader.ListReferences(class), func(used string) bool { return late.FindClass(used) != nil }) {
			names = append(names, dex.ToJavaName(class.Name))
		}
	}
	return names
}
