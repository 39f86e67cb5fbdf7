package methodhook

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes/internal/rewrite"
)

// convertConstructor accepts a changed constructor that can run after the original.
func convertConstructor(h *rewrite.Holder, old, constructor *dex.Method) []*dex.Method {
	if !canRunAfterOriginal(h.From, old, constructor) {
		return nil
	}
	return []*dex.Method{constructor}
}

// canRunAfterOriginal reports whether running a new constructor's code after the old one leaves what the new one
// alone would: neither has an effect but to store into fields, and the new one stores wherever the old did.
func canRunAfterOriginal(class *dex.Class, old, constructor *dex.Method) bool {
	stores := func(method *dex.Method) (fields []dex.Ref, simple bool) {
		super := rewrite.FindSuperCall(class, method)
		for i := range method.Code.Insns {
			switch in := &method.Code.Insns[i]; {
			case in.Op >= dex.OpIput && in.Op <= dex.OpIputShort:
				fields = append(fields, in.Ref)
			case in != super && (in.Op.Info().Index >= dex.IndexField || in.Op.Info().Flow&(dex.Branches|dex.Switches) != 0):
				return nil, false
			}
		}
		return fields, super != nil
	}
	before, oldIsSimple := stores(old)
	after, newIsSimple := stores(constructor)
	return oldIsSimple && newIsSimple && !slices.ContainsFunc(before, func(field dex.Ref) bool {
		return !slices.Contains(after, field)
	})
}
