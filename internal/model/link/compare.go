package link

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// HasDifference reports whether b, another definition of the class a, omits m or gives it another body. If m is nil,
// it compares the declared members.
func HasDifference(a, b *Def, m *MethodDef) bool {
	if m == nil {
		same := func(x, y MethodDef) bool { return x.Name == y.Name && x.Sig == y.Sig && x.Flags == y.Flags }
		return !slices.Equal(a.FieldDefs, b.FieldDefs) || !slices.EqualFunc(a.MethodDefs, b.MethodDefs, same)
	}
	i := b.FindMethodIndex(m.Name, m.Sig)
	return i < 0 || !isSameCode(a.Dex.File, b.Dex.File, m.Code(), b.MethodDefs[i].Code())
}

func isSameCode(fa, fb *dex.File, a, b *Code) bool {
	if a == nil || b == nil {
		return a == b
	}
	return slices.EqualFunc(a.Insns, b.Insns, func(x, y Insn) bool {
		if x.Op != y.Op || x.A != y.A || x.B != y.B || x.C != y.C || x.Lit != y.Lit || x.Target != y.Target ||
			!slices.Equal(x.Args, y.Args) {
			return false
		}
		kind := x.Op.Info().Index
		if kind == dex.IndexNone {
			return true
		}
		refA, _ := fa.ResolveRef(kind, x.Index)
		refB, _ := fb.ResolveRef(kind, y.Index)
		return refA == refB
	})
}
