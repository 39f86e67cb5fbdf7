// Package methodswap is a reference implementation of the AndFix technique, and of Sophix's hot one. It overwrites
// the runtime's own structure for each changed method, from Java, so no restart is needed.
package methodswap

import (
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/hot"
	"github.com/patchproof/patchproof/schemes/internal/pack"
	"github.com/patchproof/patchproof/schemes/internal/rewrite"
)

// New returns the reference scheme "method-swap".
func New() schemes.Scheme {
	return &app.Technique{
		ID:      "method-swap",
		Summary: "Overwrites the runtime's structure for each changed method, with no restart.",
		Claims:  hot.NewClaims(apilevel.Range{Min: apilevel.KitKat, Max: apilevel.Pie}),
		Shim:    "SwapShim",
		Library: []string{"Bodies"},
		Edit:    widenFields,
		Accept:  app.Fix.RequireCodeOnly,
		Pack:    hot.NewPacker(hot.Options{}, buildPatch),
	}
}

// widenFields does at build time what AndFix does in memory. Methods stay as they are, so new code,
// which is in another class and loader, cannot call private or package-private ones.
func widenFields(a *app.App) error {
	for _, class := range a.ListAppClasses() {
		rewrite.WidenFields(class)
	}
	return nil
}

func buildPatch(fix app.Fix, plan hot.Plan) (schemes.Patch, error) {
	var lines []string
	installed := fix.Base.ListAppClasses()
	for _, h := range plan.Holders {
		replacement := newReplacementClass(installed.FindClass(h.From.Name), h)
		plan.Classes, lines = append(plan.Classes, replacement), append(lines, hot.FormatIndexLine(h, replacement.Name))
	}
	z := pack.Zip{}
	if err := z.AddDex(app.FormatDexName(0), append(plan.Classes, pack.NewIndexClass(lines))); err != nil {
		return schemes.Patch{}, err
	}
	return z.BuildSignedPatch(fix)
}

// newReplacementClass makes the class whose methods are copied over those of target. A method's structure contains its
// vtable index, so the class declares every virtual method, without code unless it has changed.
func newReplacementClass(target *dex.Class, h *rewrite.Holder) *dex.Class {
	replacement := dex.NewClass(rewrite.DeriveClassName(target.Name, "Twin"), target.Super)
	replacement.Access, replacement.Interfaces = target.Access&^dex.AccEnum, target.Interfaces
	for _, method := range target.Methods {
		access := method.Access &^ dex.AccDeclaredSynchronized
		switch {
		case slices.ContainsFunc(h.Methods, func(changed *dex.Method) bool {
			return rewrite.FormatMethodKey(changed) == rewrite.FormatMethodKey(method)
		}):
			const locals = 2
			replacement.AddMethod(method.Name, method.Proto, access, locals, func(b *dex.Builder) {
				if !access.HasAny(dex.AccStatic) {
					// The verifier infers the replacement class for the receiver, which is always a target.
					b.EmitRef(dex.OpCheckCast, b.GetThisRegister(), dex.TypeRef(target.Name))
				}
				code := h.GetCopyRef(method)
				rewrite.EmitTailCall(b, dex.OpInvokeStatic, code, locals, code.Proto.CountRegisters())
			})
		case access.HasAny(dex.AccAbstract):
			replacement.AddMethod(method.Name, method.Proto, access, 0, nil)
		case !method.IsDirect():
			replacement.AddMethod(method.Name, method.Proto, access|dex.AccNative, 0, nil)
		}
	}
	return replacement
}
