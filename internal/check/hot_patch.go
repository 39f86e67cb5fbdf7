package check

import (
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// lastAndFixAPI is the last level that AndFix has native code for.
const lastAndFixAPI = apilevel.Nougat

// checkHotPatch reports the changes that replacing method bodies in a running app cannot make.
func (l *levelChecker) checkHotPatch() {
	if l.traits.shadowsClasses {
		return
	}
	unsupportedAPIs := filterSlice(l.apis, func(api int) bool { return api > lastAndFixAPI })
	if l.patchFile.Format == patchfile.AndFix && len(unsupportedAPIs) > 0 {
		l.addPatchFinding(Unsupported, "AndFix supports the runtime's method structure only up to API %d",
			lastAndFixAPI).APIs = unsupportedAPIs
	}
	for _, name := range l.listEdits((*classEdit).isReplacement) {
		e, initializer := l.edits[name], dex.MethodRef{Class: name, Name: "<clinit>", Proto: "()V"}
		if e.changesDeclarations && !slices.Equal(listLayoutInputs(e.oldDef), listLayoutInputs(e.newDef)) {
			l.addFinding(SwappedShape, l.nameClass(name), noCaller,
				"the supertypes, fields or virtual methods change, and the running class keeps the old ones")
		}
		if i := e.newDef.FindMethodIndex(initializer.Name, "()V"); i >= 0 && !e.keptBodies[i] && l.swappedMethods == nil {
			l.addFinding(SwappedShape, l.nameMethod(initializer), noCaller,
				"the static initializer changes, and the running class has already run the old one")
		}
	}
	// Sophix gives a replacement the name and the loader of the class that it replaces.
	if l.traits.swapsMethods && l.patchFile.Format != patchfile.Sophix {
		for _, b := range l.listNewBodies() {
			if l.swappedMethods == nil || l.swappedMethods[b.getRef()] || !l.edits[b.getClassName()].isReplacement() {
				l.checkSwappedAccess(b)
			}
		}
	}
}

// listLayoutInputs returns the supertypes and members that determine the offsets and slots of def.
func listLayoutInputs(def *link.Def) []string {
	shape := listDirectSupertypes(def)
	for _, f := range def.FieldDefs {
		shape = append(shape, f.Name+":"+f.Type)
	}
	for _, m := range def.MethodDefs {
		if !m.IsDirect() {
			shape = append(shape, m.Name+m.Sig)
		}
	}
	return shape
}

// checkSwappedAccess reports the non-public classes and members of the base that b uses. The runtime checks access
// from the class that contains the replacement, which has another name and another loader. Only the fields of the
// replaced class are made public.
func (l *levelChecker) checkSwappedAccess(b methodBody) {
	self, file := l.live.resolveClass(b.getClassName()), b.dex.File
	if self == nil {
		return
	}
	for _, operand := range b.listOperands(nil) {
		kind := operand.Op.Info().Index
		class := l.before.resolveClass(file.Type(getOwnerType(file, kind, operand.Index)))
		for class != nil && class.Elem != nil {
			class = class.Elem
		}
		// AndFix renames the class in its own code, which therefore uses the copies of its members.
		if class == nil || class.IsBoot || class.Name == self.Name && l.patchFile.Format == patchfile.AndFix {
			continue
		}
		owner, flags := class, link.Public
		switch kind {
		case dex.IndexField:
			if f := l.before.resolveField(file.Field(operand.Index)); f != nil && f.Owner.Name != self.Name {
				owner, flags = f.Owner, f.Flags
			}
		case dex.IndexMethod:
			if m := l.before.resolveMethod(file.Method(operand.Index)); m != nil {
				owner, flags = m.Owner, m.Flags
			}
		}
		isInherited := flags&link.Protected != 0 &&
			slices.ContainsFunc(listAllSupertypes(self), func(super *link.Class) bool { return super.Name == owner.Name })
		if class.Flags&link.Public == 0 && class.Name != self.Name || flags&link.Public == 0 && !isInherited {
			l.addFinding(SwappedAccess, l.nameReference(file, kind, operand.Index), b.getRef(),
				"the replacement runs in another class and class loader, which may not access this (IllegalAccessError)")
		}
	}
}
