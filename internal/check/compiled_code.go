package check

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// planWalker checks the compilation plan of one method, including the methods inlined into it.
type planWalker struct {
	candidateScanner
	caller    methodBody
	quickened bool // the plan is of quickened bytecode, not of machine code

	instantiated    []*link.Class   // the classes that caller instantiates
	resolved        map[string]bool // the types that caller has resolved so far
	affectsInliners bool            // a method that inlines this one may be affected too
	hasFinding      bool
	depth           int // of the inlined method that is being walked
}

func (w *planWalker) reportCaller(kind Kind, subject symbolName, format string, args ...any) {
	// Every link of a chain of inlined methods has findings of its own, so a caller needs only the first.
	if w.depth > 1 && w.hasFinding {
		return
	}
	f := w.addFinding(kind, subject, w.caller.getRef(), format, args...)
	f.Filters, w.affectsInliners, w.hasFinding = []string{w.state.Filter}, true, true
	if w.quickened {
		f.APIs = filterSlice(f.APIs, func(api int) bool { return getRules(api).Quickens })
	}
}

func (w *planWalker) walkPlan(plan *link.Plan, f inlineFrame) {
	code, file := plan.Method.Code().Insns, plan.Method.Owner.Dex.File
	for i := range code {
		if code[i].Op == dex.OpNewInstance {
			if class := w.compiled.resolveClass(file.Type(code[i].Index)); class != nil {
				w.instantiated = append(w.instantiated, class)
				w.affectsInliners = w.affectsInliners || w.extendsReplacedClass(class)
			}
		}
	}
	for i := range code {
		in, site := &code[i], &plan.Sites[i]
		if w.traits.shadowsClasses {
			w.checkIndex(f, file, in, site)
		}
		w.checkPrunedCall(site)
		switch {
		case site.Binding == link.Inlined:
			w.checkInlined(f, file.Method(in.Index), in, site)
		case !w.traits.shadowsClasses:
		case site.Binding == link.Offset, site.Binding == link.Storage:
			w.checkField(file.Field(in.Index), site.Field)
		case site.Binding == link.Slot:
			w.checkSlot(plan.Method, file.Method(in.Index), in, site.Method)
		case site.Binding == link.IMTSlot:
			w.checkInterfaceSlot(file.Method(in.Index), site)
		case site.Binding == link.Sharp:
			w.checkDirectCall(site.Method)
		case plan.Compiled && (in.Op == dex.OpInstanceOf || in.Op == dex.OpCheckCast):
			w.checkTypeTest(file.Type(in.Index))
		}
	}
}

func (w *planWalker) extendsReplacedClass(class *link.Class) bool {
	for ; class != nil; class = class.Super {
		if w.stale.replaced[class.Name] {
			return true
		}
	}
	return false
}

// hasFieldMoved reports whether code compiled for the field old fails to access current, which may be nil.
func (s candidateScanner) hasFieldMoved(old, current *link.Field) bool {
	switch {
	case old.Owner.IsBoot:
		return false
	case current == nil:
		return true
	case old.Flags&link.Static != 0:
		// A vtable entry is twice as wide on a 64-bit device, where padding does not absorb an added entry.
		return old.Offset != current.Offset || old.Owner.Name != current.Owner.Name ||
			old.Owner.StaticsStart != current.Owner.StaticsStart
	}
	return old.Offset != current.Offset || !link.IsReference(old.Type) && hasUnknownPadding(old.Owner) &&
		computeReferenceEnd(old.Owner) != computeReferenceEnd(current.Owner)
}

// hasUnknownPadding reports whether the fields of c follow those of a platform class, whose size differs between
// devices. Padding that hides a shift in the recorded layout may then be absent.
func hasUnknownPadding(c *link.Class) bool {
	for !c.IsBoot {
		c = c.Super
	}
	return c.Name != link.Object
}

func computeReferenceEnd(c *link.Class) int {
	end := c.Super.Size
	for _, f := range c.FieldDefs {
		if f.Flags&link.Static == 0 && link.IsReference(f.Type) {
			end += 4
		}
	}
	return end
}

func (w *planWalker) checkField(ref dex.FieldRef, old *link.Field) {
	class := w.live.resolveClass(ref.Class)
	if class == nil || !w.hasFieldMoved(old, w.live.resolveField(ref)) {
		return
	}
	kind, reaches := FieldOffset, "whatever is at that offset"
	if old.Flags&link.Static != 0 {
		kind, class = StaticOffset, w.live.resolveClass(old.Owner.Name)
	}
	for ; class != nil; class = class.Super {
		for i := range class.Fields {
			f := &class.Fields[i]
			if f.Offset == old.Offset && f.Flags&link.Static == old.Flags&link.Static && f.Name != old.Name && !class.IsBoot {
				reaches = w.nameField(f).String()
			}
		}
		if kind == StaticOffset || class.Super != nil && class.Super.Size <= old.Offset {
			break
		}
	}
	w.reportCaller(kind, w.nameField(old), "the caller uses the field's old offset, and silently accesses %s", reaches)
}

func (w *planWalker) checkSlot(in *link.Method, ref dex.MethodRef, insn *link.Insn, old *link.Method) {
	receiver := ref.Class
	switch insn.Op {
	case dex.OpInvokeSuper:
		receiver = in.Owner.SuperName
	case dex.OpInvokeInterface:
		receiver = old.Owner.Name
		if old.Owner.IsInterface() { // the slot is that of a class's copy of a default method
			receiver = w.findCopyOwner(old)
		}
	}
	class := w.live.resolveClass(receiver)
	if current := class.FindVirtual(old.Name, old.Sig); class == nil || current != nil && current.Slot == old.Slot {
		return
	}
	outcome := "crashes, because the slot is past the end of the vtable"
	if old.Slot < len(class.VTable) {
		outcome = "silently runs " + w.nameMethod(class.VTable[old.Slot].Ref()).String()
	}
	w.reportCaller(VTableSlot, w.nameMethod(old.Ref()), "the caller uses the method's old vtable slot, and %s", outcome)
}

// findCopyOwner returns a class whose vtable contains m, a copy of an interface's method, or "".
func (w *planWalker) findCopyOwner(m *link.Method) string {
	for _, name := range w.addSubtypes(m.Owner.Name) {
		if w.compiled.resolveVirtual(name, m) == m {
			return name
		}
	}
	return ""
}

// checkInterfaceSlot reports an implementing class whose interface method table has another method in the slot that
// site was compiled for. An empty or conflicting slot sends the call to the runtime, which resolves it correctly.
func (w *planWalker) checkInterfaceSlot(ref dex.MethodRef, site *link.Site) {
	old := site.Method
	if current := w.live.resolveMethod(ref); current != nil && w.ComputeIMTSlot(current) == int(site.Index) {
		return
	}
	for _, name := range w.addSubtypes(ref.Class) {
		class := w.live.resolveClass(name)
		if !isConcrete(class) {
			continue
		}
		if m := w.LookUpIMT(class, int(site.Index)); m != nil && (m.Name != old.Name || m.Sig != old.Sig) {
			w.reportCaller(InterfaceSlot, w.nameMethod(old.Ref()),
				"the caller uses the method's old interface slot, and silently runs %s", w.nameMethod(m.Ref()))
			return
		}
	}
}

// checkTypeTest reports a type test that was compiled for the old definition of name: an equality test for a final
// class, a walk of the superclasses for a non-interface, or a constant for an object that the caller instantiates
// (TypeCheckHasKnownOutcome).
func (w *planWalker) checkTypeTest(name string) {
	old, current := w.compiled.resolveClass(name), w.live.resolveClass(name)
	if old == nil || current == nil {
		return
	}
	extended := old.Flags&link.Final != 0 && current.Flags&link.Final == 0 && len(w.subtypes[name]) > 0
	if extended || old.IsInterface() != current.IsInterface() {
		w.reportCaller(TypeTest, w.nameClass(name),
			"the caller's type test assumes the old class, and can give a wrong result")
	}
	for _, class := range w.instantiated {
		if liveClass := w.live.resolveClass(class.Name); w.Backend > link.Quick && liveClass != nil &&
			old.IsAssignableFrom(class) != current.IsAssignableFrom(liveClass) {
			w.reportCaller(TypeTest, w.nameClass(class.Name), "the caller's test for the type %s may be compiled to a constant",
				w.nameClass(name))
		}
	}
}

// checkDirectCall reports a virtual call of old that was made direct, if its receiver overrides old after the patch.
// The runtime finds the override, unless a direct call on another receiver has already cached old.
func (w *planWalker) checkDirectCall(old *link.Method) {
	if w.checkOverridden(old) || !w.Devirtualizes {
		return
	}
	stillRunsOld := func(name string) bool {
		current := w.live.resolveVirtual(name, old)
		return isConcrete(w.live.resolveClass(name)) && current != nil && current.Owner.Name == old.Owner.Name
	}
	receivers := filterSlice(w.instantiated, func(class *link.Class) bool { return old.Owner.IsAssignableFrom(class) })
	if len(receivers) > 0 && slices.ContainsFunc(w.addSubtypes(old.Owner.Name), stillRunsOld) {
		w.checkReceivers(old, mapSlice(receivers, getClassName))
	}
}

// checkOverridden reports a call that was devirtualized because old was final, if the patch overrides old.
func (w *planWalker) checkOverridden(old *link.Method) bool {
	if (old.Flags|old.Owner.Flags)&link.Final == 0 || !w.stale.replaced[old.Owner.Name] {
		return false
	}
	return w.checkReceivers(old, w.addSubtypes(old.Owner.Name))
}

// checkReceivers reports the first of classes that ran old, or is added, and runs another class's method after the
// patch. It returns true if there is one.
func (w *planWalker) checkReceivers(old *link.Method, classes []string) bool {
	for _, name := range classes {
		previous, current := w.compiled.resolveVirtual(name, old), w.live.resolveVirtual(name, old)
		if current != nil && current.Owner.Name != old.Owner.Name &&
			(previous == nil || previous.MethodDef == old.MethodDef) {
			w.reportCaller(Devirtualized, w.nameMethod(current.Ref()), "the caller was bound to %s, and still runs that",
				w.nameMethod(old.Ref()))
			return true
		}
	}
	return false
}

func (w *planWalker) checkInlined(f inlineFrame, ref dex.MethodRef, in *link.Insn, site *link.Site) {
	callee := site.Method
	replaced := w.isReplaced(w.stale, callee.Owner.Name)
	w.affectsInliners = w.affectsInliners || replaced
	if replaced && w.isRewritten(callee) {
		w.reportCaller(InlinedCopy, w.nameMethod(callee.Ref()),
			"the caller contains a copy of the old method, and silently runs it")
		return
	}
	if w.traits.shadowsClasses && w.checkInlinedTarget(ref, in, site) {
		return
	}
	w.depth++
	w.walkPlan(site.Body, w.enterFrame(f, callee, replaced))
	w.depth--
}

// checkInlinedTarget reports an unchanged inlined method whose call has another target, or must run a static
// initializer, after the patch. It returns true if it adds a finding.
func (w *planWalker) checkInlinedTarget(ref dex.MethodRef, in *link.Insn, site *link.Site) bool {
	callee := site.Method
	if in.Op == dex.OpInvokeVirtual || in.Op == dex.OpInvokeInterface {
		subclasses := filterSlice(w.instantiated, func(class *link.Class) bool { return class.Extends(callee.Owner) })
		receivers := append([]string{ref.Class}, mapSlice(subclasses, getClassName)...)
		receivers = filterSlice(receivers, func(name string) bool { return w.compiled.resolveVirtual(name, callee) != nil })
		return w.checkReceivers(callee, receivers) || w.checkOverridden(callee)
	}
	if current := w.live.resolveMethod(ref); current != nil && current.Owner.Name != callee.Owner.Name {
		w.reportCaller(Devirtualized, w.nameMethod(current.Ref()), "the caller contains a copy of %s, and still runs that",
			w.nameMethod(callee.Ref()))
		return true
	}
	current := w.live.resolveClass(callee.Owner.Name)
	if !callee.IsStatic() || site.Init || current == nil ||
		w.compiled.resolveClass(w.caller.getClassName()).Extends(callee.Owner) {
		return false
	}
	if w.Backend == link.Quick && current.FindDeclaredMethod("<clinit>", "()V") != nil &&
		callee.Owner.FindDeclaredMethod("<clinit>", "()V") == nil {
		w.reportCaller(InlinedCopy, w.nameMethod(callee.Ref()),
			"the caller contains a copy of the method, so the call skips the class's new static initializer")
		return true
	}
	return false
}
