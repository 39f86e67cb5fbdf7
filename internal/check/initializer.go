package check

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// checkInitializers reports a static initializer that can throw only after the patch, if that makes other classes
// fail. Before API 26 the runtime cannot look up a class whose initializer has failed. In a full build its users are
// verified and resolved by then; a patched app may verify them later, and then rejects them for referencing it.
func (l *levelChecker) checkInitializers() {
	if l.FindsFailedClasses || l.traits.recompiles {
		return
	}
	for _, name := range l.listEdits((*classEdit).isReplacement) {
		if canInitializerThrow(l.live.resolveClass(name)) && !canInitializerThrow(l.before.resolveClass(name)) &&
			l.isReferencedLate(name) {
			l.addFinding(FailingInitializer, l.nameMethod(dex.MethodRef{Class: name, Name: "<clinit>", Proto: "()V"}), noCaller,
				"the initializer can throw, and unlike in a full build, classes that only reference its class then fail too")
		}
	}
}

// canInitializerThrow reports whether the static initializer of class has an uncaught throw instruction.
func canInitializerThrow(class *link.Class) bool {
	if class == nil || class.FindDeclaredMethod("<clinit>", "()V") == nil {
		return false
	}
	m := class.FindDeclaredMethod("<clinit>", "()V")
	for i, in := range decodeInsns(m.MethodDef) {
		if in.Op == dex.OpThrow && m.Code().FindHandlers(i) == nil {
			return true
		}
	}
	return false
}

// isReferencedLate reports whether class or a subtype is referenced by code that stays in the base, or by a class
// that is not verified at install because it is in the patch.
func (l *levelChecker) isReferencedLate(class string) bool {
	isLate := func(b methodBody) bool {
		old := l.base.findDef(b.getClassName())
		return l.isLive(b) && (!l.patch.Defines(b.getClassName()) || !l.isVerified(l.patch, b.getClassDef()) &&
			(old == nil || l.isVerified(l.base, old)))
	}
	if !slices.ContainsFunc(l.base.Classes(),
		func(name string) bool { return !l.patch.Defines(name) && !l.isRemoved(name) }) {
		return false // the patch is a full build
	}
	hasLateParameter := func(b methodBody) bool {
		return slices.Contains(b.getRef().Proto.ListParams(), class) && isLate(b)
	}
	subtypes := l.addSubtypes(class)
	for _, s := range []*dexInput{l.base, l.patch} {
		if slices.ContainsFunc(subtypes, func(name string) bool { return s.findUses(name, isLate) != nil }) {
			return true
		}
		for _, x := range s.indexes {
			if slices.ContainsFunc(x.users, hasLateParameter) {
				return true
			}
		}
	}
	return false
}
