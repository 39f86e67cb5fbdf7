// Package hackclass is a reference implementation of the QZone technique. Every constructor names a class from
// another dex, so that dexopt cannot pre-verify its class.
package hackclass

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/loader"
	"github.com/patchproof/patchproof/schemes/internal/pack"
)

const (
	shim = "HackShim"
	hack = "Lpatchproof/hack/Hack;"
)

// New returns the reference scheme "hack-class".
func New() schemes.Scheme {
	return newTechnique("hack-class", "Prepends the changed classes, to an app whose every constructor names a class "+
		"from another dex.", app.Fix.ListChangedClasses)
}

// NewWithCallers returns "hack-class-callers", whose patch also contains the classes that ART compiled against a
// changed one.
func NewWithCallers() schemes.Scheme {
	return newTechnique("hack-class-callers",
		"Is hack-class with the changed classes' subclasses and direct callers in the patch.", listChangedAndDependents)
}

func newTechnique(id, summary string, selectClasses func(app.Fix) dex.Classes) schemes.Scheme {
	return &app.Technique{
		ID: id, Summary: summary, Claims: app.NewClaims(), Shim: shim, Edit: editBase, Accept: app.Fix.RequirePatchableCode,
		Pack: func(fix app.Fix) (schemes.Patch, error) {
			classes := selectClasses(fix)
			if err := instrumentConstructors(classes); err != nil {
				return schemes.Patch{}, err
			}
			return pack.BuildJar(classes)
		},
	}
}

func editBase(a *app.App) error {
	jar, err := pack.BuildJar(dex.Classes{dex.NewClass(hack, "")})
	if err != nil {
		return err
	}
	a.Build = a.Build.WithFile("assets/hack.jar", jar.Data)
	return instrumentConstructors(a.ListPatchableClasses())
}

// listChangedAndDependents returns the changed classes, their subclasses, and the classes that name any of those. The
// callers' own callers stay out, although an inliner may have reached through to them.
func listChangedAndDependents(fix app.Fix) dex.Classes {
	changed, all := fix.ListChangedClasses(), fix.Fixed.ListPatchableClasses()
	isIn := func(classes dex.Classes) func(string) bool {
		return func(name string) bool { return classes.FindClass(name) != nil }
	}
	subclasses := all.Select(func(class *dex.Class) bool {
		return slices.ContainsFunc(app.ListSupertypes(all, class.Name).ListNames(), isIn(changed))
	})
	return all.Select(func(class *dex.Class) bool {
		return slices.ContainsFunc(loader.ListReferences(class), isIn(subclasses))
	})
}

// instrumentConstructors starts each constructor with `if (HackShim.never) Hack.class;`.
func instrumentConstructors(classes dex.Classes) error {
	for _, class := range classes {
		for _, method := range class.Methods {
			if method.Name != "<init>" {
				continue
			}
			err := method.PrependCode(1, func(b *dex.Builder) {
				body := b.NewLabel()
				b.EmitRef(dex.OpSgetBoolean, 0, dex.FieldRef{Class: loader.FormatDescriptor(shim), Name: "never", Type: "Z"})
				b.EmitIf(dex.OpIfEqz, 0, body)
				b.EmitRef(dex.OpConstClass, 0, dex.TypeRef(hack))
				b.BindLabel(body)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
