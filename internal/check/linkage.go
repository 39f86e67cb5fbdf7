package check

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// linkageChecker finds failures that occur on any VM: references that resolve in the base but not after the patch.
type linkageChecker struct {
	*levelChecker
	fromPatch *classResolver // the classes that are visible to the patch's code
	// runsFullBuild is true if the classes in use are those of one complete build. Its compiler has checked the changed
	// ones, and a shrinker leaves faults in code that it has proved unreachable. So only a lost member is reported, and
	// the faults of unchanged classes, which may come from a prebuilt library.
	runsFullBuild bool
	isShrunk      bool                               // R8 built the base
	orphans       map[string]bool                    // the results of isOrphan
	usersByType   map[string]map[string][]methodBody // the results of groupUsersByType
}

func (l *levelChecker) checkLinkage() {
	k := linkageChecker{levelChecker: l, fromPatch: l.live, orphans: map[string]bool{},
		usersByType:   map[string]map[string][]methodBody{},
		runsFullBuild: l.patchFile.IsFullBuild() && (!l.traits.isolated || l.patchFile.Build != nil)}
	if l.traits.isolated && !k.runsFullBuild {
		k.fromPatch = newClassResolver(l.Linker, l.patch.findDef)
	}
	k.isShrunk = !k.runsFullBuild && (l.Mapping != nil || l.base.containsText("~~R8{", "r8-map-id-"))
	own, affected := l.editedClasses, l.listEdits(func(e *classEdit) bool { return e.changesDeclarations })
	if l.traits.ownLoader && !k.runsFullBuild {
		own, affected = l.patch.Classes(), l.patch.Classes()
	}
	if !l.traits.shadowsClasses {
		affected = nil
	}
	affected = l.addSubtypes(affected...)
	var callers bodySet
	for i := 0; i < len(own) && !k.runsFullBuild; i++ {
		callers.add(l.patch.listBodies(own[i])...)
	}
	for _, class := range affected {
		for _, u := range append(l.base.findUses(class, l.isLive), l.patch.findUses(class, l.isLive)...) {
			if k.runsFullBuild && !k.isLost(u.file, u.kind, u.id) {
				u.users = slices.DeleteFunc(u.users, func(b methodBody) bool { return l.edits[b.getClassName()] != nil })
			}
			callers.add(u.users...)
		}
	}
	var operands []dex.IndexOperand
	for _, caller := range callers.list {
		operands = caller.listOperands(operands)
		k.checkReferences(caller, operands)
	}
	for _, name := range mergeSorted(own, affected) {
		if !k.runsFullBuild || l.edits[name] == nil {
			k.checkClass(name)
		}
	}
}

// isLost reports whether id is a member that a class of the base declares, and that no longer resolves.
func (k linkageChecker) isLost(file *dex.File, kind dex.IndexKind, id uint32) bool {
	switch kind {
	case dex.IndexField:
		if ref := file.Field(id); k.live.resolveField(ref) == nil {
			old := k.before.resolveField(ref)
			return old != nil && !old.Owner.IsBoot
		}
	case dex.IndexMethod:
		if ref := file.Method(id); k.live.resolveMethod(ref) == nil {
			old := k.before.resolveMethod(ref)
			return old != nil && !old.Owner.IsBoot
		}
	}
	return false
}

// isLive reports whether b belongs to the definition of its class that is in use.
func (l *levelChecker) isLive(b methodBody) bool {
	name := b.getClassName()
	if d := l.patch.findDex(name); d != nil {
		return d == b.dex
	}
	return l.base.findDex(name) == b.dex && !l.isRemoved(name)
}

// isOrphan reports whether class is a non-public class of the base that only replaced code references. A patch cannot
// delete a class, so this is how one that the fix deletes appears.
func (k linkageChecker) isOrphan(class string) bool {
	if isOrphan, isKnown := k.orphans[class]; isKnown {
		return isOrphan
	}
	k.orphans[class] = false // terminates a cycle
	def := k.base.findDef(class)
	if def == nil || def.Flags&link.Public != 0 || k.patch.Defines(class) || len(k.subtypes[class]) > 0 {
		return false
	}
	isOutside := func(b methodBody) bool { return b.getClassName() != class }
	k.orphans[class] = k.base.findUses(class, isOutside) != nil &&
		!slices.ContainsFunc(k.findLiveUsers(class), func(b methodBody) bool {
			return isOutside(b) && !k.isOrphan(b.getClassName())
		})
	return k.orphans[class]
}

// findLiveUsers returns the live methods of the base and the patch that reference one of classes.
func (l *levelChecker) findLiveUsers(classes ...string) []methodBody {
	var users bodySet
	for _, class := range classes {
		for _, u := range append(l.base.findUses(class, l.isLive), l.patch.findUses(class, l.isLive)...) {
			users.add(u.users...)
		}
	}
	return users.list
}

func (k linkageChecker) selectResolver(def *link.Def) *classResolver {
	if slices.Contains(k.patch.linked, def.Dex) {
		return k.fromPatch
	}
	return k.live
}

func (k linkageChecker) checkReferences(caller methodBody, operands []dex.IndexOperand) {
	def, file := caller.getClassDef(), caller.dex.File
	w := k.selectResolver(def)
	self := w.resolveClass(def.Name)
	if self == nil || k.traits.swapsMethods && !k.isRewritten(&self.Methods[caller.pos]) &&
		k.edits[def.Name].isReplacement() {
		return
	}
	for _, operand := range operands {
		in, kind := toInsn(operand), operand.Op.Info().Index
		if !file.HasIndex(dex.IndexType, getOwnerType(file, kind, in.Index)) {
			continue
		}
		fault := k.findResolutionError(w, self, file, &in)
		if k.runsFullBuild && (fault == noClass || fault == noField || fault == noMethod) &&
			!k.isLost(file, kind, in.Index) {
			continue
		}
		if fault != "" &&
			!k.isPreexistingFault(self, file, &in, fault) && !k.isOrphan(def.Name) {
			f := k.addFinding(Dangling, k.nameReference(file, kind, in.Index), caller.getRef(), "a dangling reference: %s",
				fault)
			// Code that was verified against the old class skips these checks, and may crash or misbehave.
			// If the class is in the patch it throws, as it would in a full build.
			if fault != noClass && fault != noField && fault != noMethod {
				f.classToAdd = def.Name
			}
		}
	}
}

// toInsn returns the instruction of operand in normal form, without its registers.
func toInsn(operand dex.IndexOperand) link.Insn {
	in := link.Insn{Op: operand.Op, Index: operand.Index}
	if in.Op >= dex.OpInvokeVirtualRange && in.Op <= dex.OpInvokeInterfaceRange {
		in.Op -= dex.OpInvokeVirtualRange - dex.OpInvokeVirtual
	}
	return in
}

const (
	noClass  = "the class is missing (NoClassDefFoundError)"
	noMethod = "the method is missing (NoSuchMethodError)"
	noField  = "the field is missing (NoSuchFieldError)"
)

// findResolutionError returns why the instruction in of the class self fails to resolve in w, or "".
func (k linkageChecker) findResolutionError(w *classResolver, self *link.Class, file *dex.File, in *link.Insn) string {
	name := file.Type(getOwnerType(file, in.Op.Info().Index, in.Index))
	class := w.resolveClass(name)
	switch {
	case class == nil && w.findDef(strings.TrimLeft(name, "[")) == nil:
		return noClass
	case class == nil, class.IsBoot:
		return "" // checkClass reports an unlinkable class, and the patch cannot change a boot class
	case !k.canAccess(self, class, class.Flags):
		return "the class is not accessible (IllegalAccessError)"
	case in.Op == dex.OpNewInstance && !isConcrete(class):
		return "the class is abstract (InstantiationError)"
	case in.IsFieldAccess():
		return k.findFieldError(self, class, file.Field(in.Index), in)
	case in.IsInvoke() && class.Elem == nil:
		return k.findMethodError(self, class, file.Method(in.Index), in.Op)
	}
	return ""
}

func (k linkageChecker) findFieldError(self, class *link.Class, ref dex.FieldRef, in *link.Insn) string {
	switch f := class.FindField(ref.Name, ref.Type); {
	case f == nil && mayInheritNewerMember(class, ref.Name, ref.Type):
	case f == nil:
		return noField
	case (f.Flags&link.Static != 0) != (in.Op >= dex.OpSget):
		return "the field and the instruction differ in being static (IncompatibleClassChangeError)"
	case !k.canAccess(self, f.Owner, f.Flags):
		return "the field is not accessible (IllegalAccessError)"
	case in.IsPut() && f.Flags&link.Final != 0 && f.Owner.Name != self.Name:
		return "the field is final (IllegalAccessError)"
	}
	return ""
}

func (k linkageChecker) findMethodError(self, class *link.Class, ref dex.MethodRef, op dex.Opcode) string {
	m, matchesKind := k.LookUpMethod(class, op, ref.Name, string(ref.Proto))
	switch {
	case m == nil && mayInheritNewerMember(class, ref.Name, string(ref.Proto)):
	case m == nil, ref.Name == "<init>" && m.Owner != class:
		return noMethod
	case !matchesKind && !m.Owner.IsBoot:
		return "the method does not match the kind of the invoke (IncompatibleClassChangeError)"
	case !k.canAccess(self, m.Owner, m.Flags):
		return "the method is not accessible (IllegalAccessError)"
	case op == dex.OpInvokeSuper && m.Flags&link.Abstract != 0 && !m.Owner.IsBoot:
		return "the method is abstract (AbstractMethodError)"
	}
	return ""
}

func (k linkageChecker) canAccess(self, owner *link.Class, flags uint32) bool {
	for owner.Elem != nil {
		owner = owner.Elem
	}
	// A tool that is given replacements for redirect rewrites their accesses.
	inOtherLoader := k.traits.ownLoader && (k.traits.isolated || !k.base.Defines(self.Name)) &&
		slices.Contains(k.patch.linked, self.Dex) != slices.Contains(k.patch.linked, owner.Dex)
	return owner.IsBoot || self.CanAccess(owner, flags, !inOtherLoader)
}

// isPreexistingFault reports whether fault is independent of the patch. The base may reference a class that only some
// devices have or that a loader supplies, or a member of a platform that is newer than the record.
func (k linkageChecker) isPreexistingFault(self *link.Class, file *dex.File, in *link.Insn, fault string) bool {
	if old := k.before.resolveClass(self.Name); old != nil {
		self = old
	}
	if k.findResolutionError(k.before, self, file, in) != fault {
		return false
	}
	kind := in.Op.Info().Index
	name := file.Type(getOwnerType(file, kind, in.Index))
	if k.patchFile.IsFullBuild() {
		return true
	}
	if fault != noClass && k.live.resolveClass(name).FindOpaqueAncestor() != nil {
		return true
	}
	return slices.ContainsFunc(k.base.Dex, func(d patchfile.Dex) (named bool) {
		switch {
		case fault == noClass:
			_, named = d.FindType(strings.TrimLeft(name, "["))
		case kind == dex.IndexField:
			_, named = d.FindField(file.Field(in.Index))
		case kind == dex.IndexMethod:
			_, named = d.FindMethod(file.Method(in.Index))
		}
		return named
	})
}

// checkClass reports the class name if it fails to link or verify after the patch, or lacks a method that is called.
func (k linkageChecker) checkClass(name string) {
	def := k.live.findDef(name)
	if def == nil {
		return
	}
	w, old := k.selectResolver(def), k.before.resolveClass(name)
	class := w.resolveClass(name)
	if failure, ok := w.failures[name]; ok && !k.isPreexistingFailure(name, failure) && !k.isOrphan(name) {
		k.addFinding(Unlinkable, k.nameClass(failure.super), selectEntryMethod(def),
			"a dangling supertype: %s cannot be linked (%s)", k.getSourceName(name), failure.reason)
	}
	if class == nil || class.IsBoot || k.runsFullBuild {
		return
	}
	if k.edits[name] != nil && !k.traits.swapsMethods {
		k.checkVerification(w, class, old)
	}
	if isConcrete(class) {
		k.checkAbstractMethods(class, old)
	}
	if old != nil {
		k.checkSupertypes(class, old)
	}
}

// isPreexistingFailure reports whether the base has failure too: in the class name, or in any class whose missing
// supertype is the same, as one from an optional library is.
func (k linkageChecker) isPreexistingFailure(name string, failure linkFailure) bool {
	if k.before.failures[name] == failure || k.runsFullBuild && k.live.findDef(failure.super) == nil {
		return true
	}
	return k.live.findDef(failure.super) == nil && slices.ContainsFunc(k.subtypes[failure.super], func(sub string) bool {
		old := k.base.findDef(sub)
		return old != nil && slices.Contains(listDirectSupertypes(old), failure.super)
	})
}

func (k linkageChecker) checkVerification(w *classResolver, class, old *link.Class) {
	verdict := k.Verify(class, verifierScope{classResolver: w, file: class.Dex.File})
	if verdict.Rejected == "" || len(verdict.Faults) > 0 {
		return
	}
	if old == nil || k.Verify(old, verifierScope{classResolver: k.before, file: old.Dex.File}).Rejected == "" {
		k.addFinding(Unverifiable, k.nameClass(class.Name), selectEntryMethod(class.Def),
			"using the class throws VerifyError: %s", verdict.Rejected)
	}
}

// checkAbstractMethods reports each abstract method that the concrete class does not implement and that has a caller.
func (k linkageChecker) checkAbstractMethods(class, old *link.Class) {
	for _, m := range class.VTable {
		if m.Flags&link.Abstract == 0 || class.FindOpaqueAncestor() != nil {
			continue
		}
		// Platform interfaces gain methods in each release, so an app is not expected to implement all of them.
		old := old.FindVirtual(m.Name, m.Sig)
		if old != nil && old.Flags&link.Abstract != 0 || m.Owner.IsBoot && old == nil {
			continue
		}
		inherited := &link.Method{MethodDef: m.MethodDef, Owner: class}
		callers := slices.Concat(k.findVirtualCallers(k.base, inherited, k.isLive),
			k.findVirtualCallers(k.patch, inherited, k.isLive))
		usesClass := func(b methodBody) bool { return slices.Contains(listMentionedTypes(b), class.Name) }
		if k.edits[class.Name] != nil && k.isShrunk {
			// R8 drops an override that its own build never calls, so only code of the base can call it.
			callers = filterSlice(callers, func(b methodBody) bool { return !k.patch.Defines(b.getClassName()) && usesClass(b) })
		}
		if len(callers) == 0 && (!m.Owner.IsBoot || k.isShrunk) || k.isOrphan(class.Name) {
			continue
		}
		caller := selectEntryMethod(class.Def)
		if len(callers) > 0 {
			caller = callers[max(slices.IndexFunc(callers, usesClass), 0)].getRef()
		}
		k.addFinding(Dangling, k.nameMethod(inherited.Ref()), caller,
			"a dangling reference: the class does not implement %s (AbstractMethodError)", k.nameMethod(m.Ref()))
	}
}

// checkSupertypes reports unchanged code that uses class together with a supertype that only old has.
func (k linkageChecker) checkSupertypes(class, old *link.Class) {
	isSameName := func(a, b *link.Class) bool { return a.Name == b.Name }
	if slices.EqualFunc(listAllSupertypes(class), listAllSupertypes(old), isSameName) {
		return
	}
	for _, super := range listAllSupertypes(old) {
		if current := k.live.resolveClass(super.Name); current == nil || current.IsAssignableFrom(class) {
			continue
		}
		users := slices.Concat(k.groupUsersByType(class.Name)[super.Name], k.groupUsersByType(super.Name)[class.Name])
		for _, user := range users {
			if k.edits[user.getClassName()] == nil {
				k.addFinding(Dangling, k.nameClass(class.Name), user.getRef(),
					"a dangling supertype: the caller may use the class as a %s", k.getSourceName(super.Name))
			}
		}
	}
}

// groupUsersByType returns the live users of class, under each class that they mention.
func (k linkageChecker) groupUsersByType(class string) map[string][]methodBody {
	if k.usersByType[class] == nil {
		k.usersByType[class] = map[string][]methodBody{}
		for _, user := range k.findLiveUsers(class) {
			for _, name := range listMentionedTypes(user) {
				k.usersByType[class][name] = append(k.usersByType[class][name], user)
			}
		}
	}
	return k.usersByType[class]
}

// listMentionedTypes returns the element types in the signature of b and in the references in its code.
func listMentionedTypes(b methodBody) []string {
	m, file := b.getMethodDef(), b.dex.File
	types := append([]string{m.Return}, m.Params...)
	for _, operand := range b.listOperands(nil) {
		kind := operand.Op.Info().Index
		types = append(types, file.Type(getOwnerType(file, kind, operand.Index)))
		switch kind {
		case dex.IndexField:
			types = append(types, file.Field(operand.Index).Type)
		case dex.IndexMethod:
			proto := file.Method(operand.Index).Proto
			types = slices.AppendSeq(append(types, proto.GetReturnType()), proto.IterateParams)
		}
	}
	return mergeSorted(mapSlice(types, func(name string) string { return strings.TrimLeft(name, "[") }))
}
