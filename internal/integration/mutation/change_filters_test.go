package mutation

import (
	"regexp"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// isSubtype reports whether class, or one of its supertypes in classes, extends or implements a type in javaNames.
func isSubtype(classes dex.Classes, class *dex.Class, javaNames ...string) bool {
	return class != nil && slices.ContainsFunc(append([]string{class.Super}, class.Interfaces...),
		func(super string) bool {
			return slices.Contains(javaNames, dex.ToJavaName(super)) ||
				isSubtype(classes, classes.FindClass(super), javaNames...)
		})
}

func containsOpcode(method *dex.Method, ops ...dex.Opcode) bool {
	return method.Code != nil &&
		slices.ContainsFunc(method.Code.Insns, func(insn dex.Insn) bool { return slices.Contains(ops, insn.Op) })
}

func matchSupertype(javaNames ...string) func(change) bool {
	return func(c change) bool { return isSubtype(c.base, c.class, javaNames...) }
}

// matchName matches pattern against the method in the form "Lapp/Price;->tax()I".
func matchName(pattern string) func(change) bool {
	expression := regexp.MustCompile(pattern)
	return func(c change) bool { return expression.MatchString(c.method.ToRef(c.class).String()) }
}

func matchAccess(flags dex.Access) func(change) bool {
	return func(c change) bool { return c.method.Access.HasAny(flags) }
}

func matchOpcode(ops ...dex.Opcode) func(change) bool {
	return func(c change) bool { return containsOpcode(c.method, ops...) }
}

func matchDexFrom(minIndex int) func(change) bool {
	return func(c change) bool { return c.dexIndex >= minIndex }
}

// isDefaultMethod also matches the companion class that D8 moves a default method to.
func isDefaultMethod(c change) bool {
	return c.class.Access.HasAny(dex.AccInterface) || matchName(`\$-CC;`)(c)
}

func isOverloaded(c change) bool {
	return c.method.Name != "<init>" && slices.ContainsFunc(c.class.Methods, func(other *dex.Method) bool {
		return other != c.method && other.Name == c.method.Name
	})
}

func hasNoReturn(c change) bool {
	return c.old.Code != nil &&
		!containsOpcode(c.old, dex.OpReturnVoid, dex.OpReturn, dex.OpReturnWide, dex.OpReturnObject)
}

// hasSameInstructions reports whether only the contents of a switch table or of an array have changed.
func hasSameInstructions(c change) bool {
	old, method := c.old.Clone(), c.method.Clone()
	for _, m := range []*dex.Method{old, method} {
		editInstructions(m, func(insn *dex.Insn) {
			if insn.Payload != nil {
				insn.Payload = &dex.Payload{}
			}
		})
	}
	return dex.AreMethodsEqual(old, method)
}
