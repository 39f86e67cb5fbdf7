// Package preresolve is a reference implementation of the QFix technique. Each base dex resolves the patched classes
// by const-class, which Dalvik does not check, before any other instruction can.
package preresolve

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/pack"
)

// New returns the reference scheme "pre-resolve".
func New() schemes.Scheme {
	return &app.Technique{
		ID:      "pre-resolve",
		Summary: "Prepends the changed classes, and resolves them in each base dex before pre-verified code can.",
		Claims: schemes.Claims{API: []apilevel.Range{{Min: apilevel.KitKat, Max: apilevel.KitKat}},
			Changes: app.NewClaims().Changes},
		Shim:   "ResolveShim",
		Edit:   addResolvers,
		Accept: app.Fix.RequirePatchableCode,
		Pack:   buildPatch,
	}
}

func addResolvers(a *app.App) error {
	for i := range a.Dex {
		groups := map[string]dex.Classes{}
		for _, class := range listResolvableClasses(a, i) {
			groups[formatResolverName(class, i)] = append(groups[formatResolverName(class, i)], class)
		}
		for name, classes := range groups {
			a.Dex[i] = append(a.Dex[i], newResolver(name, classes))
		}
	}
	return nil
}

// buildPatch lists, beside the changed classes, the resolver of each and its number there.
func buildPatch(fix app.Fix) (schemes.Patch, error) {
	changed := fix.ListChangedClasses()
	var lines []string
	for i := range fix.Base.Dex {
		counts := map[string]int{}
		for _, class := range listResolvableClasses(fix.Base, i) {
			name := formatResolverName(class, i)
			if changed.FindClass(class.Name) != nil {
				lines = append(lines, fmt.Sprint(dex.ToJavaName(name), " ", counts[name]))
			}
			counts[name]++
		}
	}
	return pack.BuildJar(append(changed, pack.NewIndexClass(lines)))
}

// listResolvableClasses lists, supertypes first, the classes of a dex that dexopt can link. No pre-verified class
// uses any other, and a resolver that named one would not be pre-verified, and would load them all.
func listResolvableClasses(a *app.App, index int) dex.Classes {
	own, here := a.ListAppClasses(), a.Dex[index]
	return here.Select(func(class *dex.Class) bool {
		return a.IsPatchable(class) && !slices.ContainsFunc(app.ListSupertypes(own, class.Name), func(super *dex.Class) bool {
			return !slices.Contains(here, super)
		})
	})
}

// formatResolverName names the class that resolves this one. It shares the package, as the class may not be public.
func formatResolverName(class *dex.Class, index int) string {
	return fmt.Sprintf("%sResolver$$%d;", class.Name[:max(strings.LastIndex(class.Name, "/"), 0)+1], index)
}

// newResolver makes a class whose resolve(i) returns the i-th of the classes.
func newResolver(name string, classes dex.Classes) *dex.Class {
	const result = "Ljava/lang/Class;"
	class := dex.NewClass(name, "")
	class.AddMethod("resolve", dex.NewProto(result, "I"), dex.AccPublic|dex.AccStatic, 1, func(b *dex.Builder) {
		for i, resolved := range classes {
			next := b.NewLabel()
			b.EmitConst(0, int32(i))
			b.EmitInsns(dex.Insn{Op: dex.OpIfNe, A: 0, B: b.GetParamRegister(0), Target: next})
			b.EmitRef(dex.OpConstClass, 0, dex.TypeRef(resolved.Name))
			b.EmitReturn(result, 0)
			b.BindLabel(next)
		}
		b.EmitConst(0, 0)
		b.EmitReturn(result, 0)
	})
	return class
}
