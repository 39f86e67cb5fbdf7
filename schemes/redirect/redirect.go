// Package redirect is a reference implementation of the Robust technique, and of Instant Run's hot swap. Each method
// starts with a guard that hands the call to a patch, so no restart is needed.
package redirect

import (
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/hot"
	"github.com/patchproof/patchproof/schemes/internal/loader"
	"github.com/patchproof/patchproof/schemes/internal/pack"
	"github.com/patchproof/patchproof/schemes/internal/rewrite"
)

// New returns the reference scheme "redirect".
func New() schemes.Scheme {
	return &app.Technique{
		ID:      "redirect",
		Summary: "Starts every method with a guard that hands the call to the patch, with no restart.",
		Claims:  hot.NewClaims(apilevel.Range{Min: apilevel.KitKat}),
		Shim:    "RedirectShim",
		Library: []string{"Bodies"},
		Edit:    editBase,
		Accept:  app.Fix.RequireCodeOnly,
		Pack:    hot.NewPacker(hot.Options{}, buildPatch),
	}
}

func editBase(a *app.App) error {
	for _, class := range a.ListAppClasses() {
		if err := insertGuards(class); err != nil {
			return err
		}
	}
	return hot.WidenClasses(a)
}

func buildPatch(_ app.Fix, plan hot.Plan) (schemes.Patch, error) {
	var lines []string
	for _, h := range plan.Holders {
		if h.From.Access.HasAny(dex.AccInterface) {
			return schemes.Patch{}, app.NewUnsupportedError("the interface %s has no guards", dex.ToJavaName(h.From.Name))
		}
		lines = append(lines, hot.FormatIndexLine(h))
	}
	return pack.BuildJar(append(plan.Classes, pack.NewIndexClass(lines)))
}

// insertGuards starts each method with `if ($redirect != null && $redirect.has(key)) return $redirect.run(...)`.
func insertGuards(class *dex.Class) error {
	if class.Access.HasAny(dex.AccInterface) {
		return nil
	}
	bodies := loader.FormatDescriptor("Bodies")
	field := class.AddField("$redirect", bodies, dex.AccPublic|dex.AccStatic|dex.AccVolatile|dex.AccSynthetic)
	for _, method := range class.Methods {
		if method.Code == nil || method.Access.HasAny(dex.AccConstructor) {
			continue
		}
		err := method.PrependCode(rewrite.ForwardRegisters, func(b *dex.Builder) {
			body := b.NewLabel()
			b.EmitRef(dex.OpSgetObject, 0, field)
			b.EmitIf(dex.OpIfEqz, 0, body)
			b.EmitRef(dex.OpConstString, 1, dex.StringRef(rewrite.FormatMethodKey(method)))
			b.EmitInvoke(dex.OpInvokeInterface, dex.MethodRef{Class: bodies, Name: "has", Proto: "(Ljava/lang/String;)Z"}, 0, 1)
			b.EmitMoveResult("Z", 1)
			b.EmitIf(dex.OpIfEqz, 1, body)
			rewrite.EmitForward(b, method, dex.OpInvokeInterface,
				dex.MethodRef{Class: bodies, Name: "run", Proto: rewrite.RunProto})
			b.BindLabel(body)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
