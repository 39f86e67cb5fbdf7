package link

import (
	"fmt"
	"strings"
)

// IsSamePackage reports whether two descriptors name classes of one package.
func IsSamePackage(a, b string) bool {
	pkg := func(s string) string {
		s = strings.TrimLeft(s, "[")
		return s[:strings.LastIndexByte(s, '/')+1]
	}
	return pkg(a) == pkg(b)
}

// CanAccess reports whether code in c may use a member of owner that has flags; pass owner's own flags to test
// the class itself. sameLoader is true if one loader defined both classes.
func (c *Class) CanAccess(owner *Class, flags uint32, sameLoader bool) bool {
	switch {
	case flags&Public != 0, c == owner && sameLoader:
		return true
	case flags&Private != 0:
		return false
	case flags&Protected != 0 && c.Extends(owner):
		return true
	}
	return sameLoader && IsSamePackage(c.Name, owner.Name)
}

// FindStructuralChange is SimpleStructuralCheck. It compares the member counts of a superclass at compile time and
// at run time, and describes the first difference, or returns "".
func FindStructuralChange(compiled, loaded *Def) string {
	kinds := [...]string{"Virtual method", "Direct method", "Static field", "Instance field"}
	countMembers := func(def *Def) [len(kinds)]int {
		direct := countFunc(def.MethodDefs, func(m MethodDef) bool { return m.IsDirect() })
		static := countFunc(def.FieldDefs, func(f FieldDef) bool { return f.Flags&Static != 0 })
		return [...]int{len(def.MethodDefs) - direct, direct, static, len(def.FieldDefs) - static}
	}
	before, after := countMembers(compiled), countMembers(loaded)
	for i, kind := range kinds {
		if before[i] != after[i] {
			return fmt.Sprintf("%s count off: %d vs %d", kind, before[i], after[i])
		}
	}
	return ""
}

func countFunc[T any](items []T, matches func(T) bool) (count int) {
	for _, item := range items {
		if matches(item) {
			count++
		}
	}
	return count
}

// CheckUnexpectedDex is the check that dvmResolveClass makes when a pre-verified class is the first in its dex to
// resolve a type, except for const-class, instance-of, a catch clause or an annotation. sameDex is true if
// resolved came from the referrer's own open dex file.
func (r *Rules) CheckUnexpectedDex(resolved *Class, sameDex bool) *Error {
	if !r.Dalvik || resolved.IsBoot || sameDex {
		return nil
	}
	return newError(errAccess, "Class ref in pre-verified class resolved to unexpected implementation")
}
