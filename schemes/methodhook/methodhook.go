// Package methodhook is a reference implementation of the Dexposed technique. On Dalvik a method is made to run a
// bridge, which calls hooks before and after its code or in its place. On ART it refuses.
package methodhook

import (
	"strconv"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/hot"
	"github.com/patchproof/patchproof/schemes/internal/pack"
	"github.com/patchproof/patchproof/schemes/internal/rewrite"
)

// New returns the reference scheme "method-hook".
func New() schemes.Scheme {
	return &app.Technique{
		ID:      "method-hook",
		Summary: "Hooks each changed method on Dalvik, with no restart, and refuses on ART.",
		Claims:  hot.NewClaims(apilevel.Range{Min: apilevel.KitKat, Max: apilevel.KitKat}),
		Shim:    "HookShim",
		Edit:    hot.WidenClasses,
		Accept:  app.Fix.RequireCodeOnly,
		Pack:    hot.NewPacker(hot.Options{ConvertConstructor: convertConstructor}, buildPatch),
	}
}

// buildPatch returns a method a hook that replaces it, and a constructor, which nothing can replace, one that runs
// after it.
func buildPatch(_ app.Fix, plan hot.Plan) (schemes.Patch, error) {
	var lines []string
	for _, h := range plan.Holders {
		for i, method := range h.Methods {
			bridge := dex.NewClass(rewrite.DeriveClassName(h.From.Name, "Bridge"+strconv.Itoa(i)), "")
			bridge.AddMethod(method.Name, method.Proto, computeBridgeAccess(method), rewrite.ForwardRegisters,
				func(b *dex.Builder) {
					rewrite.EmitForwardByName(b, method, bridge.Super, h.From.Name, "Hooks", "dispatch")
				})
			backup := dex.NewClass(rewrite.DeriveClassName(h.From.Name, "Spare"+strconv.Itoa(i)), "")
			backup.AddMethod("original", h.GetCopyRef(method).Proto, dex.AccPublic|dex.AccStatic|dex.AccNative, 0, nil)
			plan.Classes = append(plan.Classes, bridge, backup)
			lines = append(lines, hot.FormatIndexLine(h, bridge.Name, backup.Name)+" "+rewrite.FormatMethodKey(method))
		}
	}
	return pack.BuildJar(append(plan.Classes, pack.NewIndexClass(lines)))
}

// computeBridgeAccess is what the method has in the widened base, since the bridge's flags replace its own.
func computeBridgeAccess(method *dex.Method) dex.Access {
	widened := &dex.Class{Methods: []*dex.Method{{Name: method.Name, Proto: method.Proto, Access: method.Access}}}
	rewrite.WidenAccess(widened)
	return widened.Methods[0].Access &^ dex.AccDeclaredSynchronized
}
