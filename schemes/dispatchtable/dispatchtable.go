// Package dispatchtable is a hot scheme in the style of Robust that is meant to pass all that it claims. Each method
// and constructor starts by looking itself up in one table, which a signed patch replaces as a whole.
package dispatchtable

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

const stringType = "Ljava/lang/String;"

var (
	dispatchType = loader.FormatDescriptor("Dispatch")
	bodiesType   = loader.FormatDescriptor("Bodies")
	findMethod   = dex.MethodRef{Class: dispatchType, Name: "find",
		Proto: dex.NewProto(bodiesType, stringType, stringType)}
	runMethod = dex.MethodRef{Class: bodiesType, Name: "run", Proto: rewrite.RunProto}
)

// New returns the reference scheme "dispatch-table".
func New() schemes.Scheme {
	options := hot.Options{Siblings: true, RenameGenerated: true, ConvertConstructor: rewrite.ConvertConstructor}
	return &app.Technique{
		ID:      "dispatch-table",
		Summary: "Starts every method and constructor with a lookup in a table that a signed patch replaces at once.",
		Claims:  hot.NewClaims(apilevel.Range{Min: apilevel.KitKat}),
		Shim:    "DispatchShim",
		Edit:    editBase,
		Accept:  app.Fix.RequireCodeOnly,
		Pack:    hot.NewPacker(options, buildPatch),
	}
}

func editBase(a *app.App) error {
	for _, class := range a.ListAppClasses() {
		for _, method := range class.Methods {
			if err := insertLookup(class, method); err != nil {
				return err
			}
		}
	}
	return hot.WidenClasses(a)
}

// insertLookup starts method with `if ((bodies = Dispatch.find(class, key)) != null) return bodies.run(...)`.
func insertLookup(class *dex.Class, method *dex.Method) error {
	if method.Code == nil || method.Name == "<clinit>" {
		return nil
	}
	key, registerCount := rewrite.FormatMethodKey(method), rewrite.ForwardRegisters
	emitForward := func(b *dex.Builder) { rewrite.EmitForward(b, method, dex.OpInvokeInterface, runMethod) }
	if method.Name == "<init>" {
		constructor := rewrite.SplitConstructor(method)
		if constructor == nil {
			return nil
		}
		key, registerCount = rewrite.FormatMethodKey(constructor.GetBody()), constructor.CountForwardRegisters()
		emitForward = func(b *dex.Builder) { constructor.EmitForward(b, runMethod) }
	}
	return method.PrependCode(registerCount, func(b *dex.Builder) {
		original := b.NewLabel()
		b.EmitRef(dex.OpConstString, 0, dex.StringRef(dex.ToJavaName(class.Name)))
		b.EmitRef(dex.OpConstString, 1, dex.StringRef(key))
		b.EmitInvoke(dex.OpInvokeStatic, findMethod, 0, 1)
		b.EmitMoveResult(bodiesType, 0)
		b.EmitIf(dex.OpIfEqz, 0, original)
		emitForward(b)
		b.BindLabel(original)
	})
}

func buildPatch(fix app.Fix, plan hot.Plan) (schemes.Patch, error) {
	redirectLibraryLoads(plan.Classes)
	fixed := fix.Fixed.ListAppClasses()
	for _, class := range plan.Classes {
		// A new class may override a method of the base, and an override must not be less visible.
		if fixed.FindClass(class.Name) != nil {
			rewrite.WidenAccess(class)
		}
	}
	var lines []string
	for _, h := range plan.Holders {
		lines = append(lines, hot.FormatIndexLine(h))
	}
	z := pack.Zip{}
	if err := z.AddDex(app.FormatDexName(0), append(plan.Classes, pack.NewIndexClass(lines))); err != nil {
		return schemes.Patch{}, err
	}
	return z.BuildSignedPatch(fix)
}

// redirectLibraryLoads makes classes load native libraries through Dispatch, which is in the app's class loader.
func redirectLibraryLoads(classes dex.Classes) {
	redirects, proto := rewrite.CallRedirects{}, dex.NewProto("V", stringType)
	for _, name := range []string{"load", "loadLibrary"} {
		system := dex.MethodRef{Class: "Ljava/lang/System;", Name: name, Proto: proto}
		redirects[system] = dex.MethodRef{Class: dispatchType, Name: name, Proto: proto}
	}
	redirects.RewriteCalls(classes, nil)
}
