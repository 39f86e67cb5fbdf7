package vm

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

func (t *Thread) execCall(f *frame, in *link.Insn) Value {
	site := f.getSite()
	result := t.execBoundCall(f, in, site)
	if site.NeverReturns {
		t.Process.logExplanation("`%s` has no code after its call of `%s`, which always throws in %s", f.formatMethod(),
			formatMember(site.Method.Owner, site.Method.Name), f.dex.getBaseName())
		t.raiseSegfault("a call returns into unrelated machine code")
	}
	return result
}

// execBoundCall calls the method that site selects for in.
func (t *Thread) execBoundCall(f *frame, in *link.Insn, site *link.Site) Value {
	var m *Method
	switch site.Binding {
	case link.Dropped:
		return Void
	case link.Folded:
		return Int(int32(site.Index))
	case link.Inlined:
		return t.execInlined(f, in, site)
	case link.Slot:
		class := t.getReceiver(f, in).Class
		if in.Op == dex.OpInvokeSuper {
			class = f.method.Class.Super
		}
		t.requireMethodTables(class)
		m = class.getVTableEntry(site.Method.Slot)
		if m == nil || m.MethodDef != site.Method.MethodDef {
			return t.callThroughSlot(f, in, site, class, m)
		}
	case link.IMTSlot:
		o := t.getReceiver(f, in)
		t.requireMethodTables(o.Class)
		t.checkPointer(o)
		if !o.Class.link.IsBoot {
			if found := t.Process.linker.LookUpIMT(o.Class.link, int(site.Index)); found != nil {
				return t.callThroughSlot(f, in, site, o.Class, o.Class.getVTableEntry(found.Slot))
			}
		}
		m = t.findCallTarget(f, in, site)
	case link.Sharp:
		m = t.resolveSharpenedCall(f, in, site)
	default:
		m = t.findCallTarget(f, in, site)
	}
	if site.Method != nil && m.Sig != site.Method.Sig {
		return t.callMismatchedMethod(f, in, site.Method, m)
	}
	return t.callWithOperands(f, in, m)
}

func (t *Thread) getReceiver(f *frame, in *link.Insn) *Object {
	o := f.regs[in.Args[0]].Ref
	if o == nil && !t.Process.rules.Dalvik {
		t.Throw(errNull, "Attempt to invoke %s method '%s' on a null object reference",
			callKinds[in.Op-dex.OpInvokeVirtual], f.dex.File.Method(in.Index).FormatJava())
	}
	o.checkNotNull()
	return o
}

// callWithOperands calls m with the arguments of in, even if m has other parameters.
func (t *Thread) callWithOperands(f *frame, in *link.Insn, m *Method) Value {
	callee, ins := t.enterMethod(m)
	if extra := len(ins) - len(in.Args); extra > 0 && !f.isCompiled() {
		ins = ins[extra:] // an interpreter fills the last registers
	}
	for i, r := range in.Args[:min(len(in.Args), len(ins))] {
		ins[i] = f.regs[r]
	}
	result := t.runFrame(callee)
	if f.outer != nil && !t.Process.rules.UsesNterp && !m.Class.link.IsBoot && (m.plan == nil || !m.plan.Compiled) {
		t.resolveInlinedMethod(f, true) // artQuickToInterpreterBridge looks for its caller
	}
	return result
}

// findCallTarget finds the method of a call by name.
func (t *Thread) findCallTarget(f *frame, in *link.Insn, site *link.Site) *Method {
	resolved := f.dex.methods.get(in.Index)
	if resolved == nil || f.plan != nil || f.method.Class.checksAccess {
		resolved = t.resolveCall(f, in, site)
	}
	if in.Op == dex.OpInvokeStatic {
		t.InitClass(resolved.Class)
		return resolved.Method
	}
	switch o := t.getReceiver(f, in); in.Op {
	case dex.OpInvokeVirtual:
		return t.requireVTableEntry(o.Class, resolved.slot)
	case dex.OpInvokeInterface:
		if resolved.receiver != o.Class {
			resolved.target = t.findInterfaceTarget(o, resolved.Method)
			resolved.receiver = o.Class
		}
		return resolved.target
	case dex.OpInvokeSuper:
		if resolved.slot >= 0 && f.outer == nil {
			if m := f.method.Class.Super.getVTableEntry(resolved.slot); m != nil {
				return m
			}
			t.Throw("Ljava/lang/NoSuchMethodError;", "%s", resolved.Name)
		}
	}
	return resolved.Method
}

// findInterfaceTarget follows FindMethodFromCode, which trusts the interface method table. An object
// whose class implements another loader's interface of the same name therefore passes.
func (t *Thread) findInterfaceTarget(o *Object, m *Method) *Method {
	if l := t.Process.linker; !l.Dalvik && !m.Class.link.IsBoot && !m.Class.IsAssignableFrom(o.Class) {
		if found := l.LookUpIMT(o.Class.link, l.ComputeIMTSlot(m.link)); found != nil {
			return o.Class.getVTableEntry(found.Slot)
		}
	}
	return t.Dispatch(o, m)
}

// isIntrinsic reports whether the compiler replaces a call of m with instructions.
func isIntrinsic(m *link.Method) bool {
	return m.Owner.Name == "Ljava/lang/Math;" &&
		(m.Name == "abs" || m.Sig == "(II)I" && (m.Name == "min" || m.Name == "max"))
}

// resolveCall resolves the method of a call as the interpreter or the compiled code does.
func (t *Thread) resolveCall(f *frame, in *link.Insn, site *link.Site) *resolvedMethod {
	rules, d := t.Process.rules, f.dex
	checked, slots := f.needsAccessCheck(site), &f.dex.dexCache
	if f.isCompiled() {
		slots = t.getCompiledCache(d)
	}
	resolved := slots.methods.get(in.Index)
	if resolved == nil && f.outer != nil {
		resolved = t.findCompiledMethod(d, in.Index)
	}
	// GetCodeAndMethodForDirectCall names an inherited method by the class that declares it.
	if m := site.Method; resolved == nil && m != nil &&
		rules.Backend < link.Optimizing && m.IsStatic() && m.Owner.Dex == d.link {
		resolved = slots.methods.get(m.Index)
	}
	if resolved != nil && !checked {
		return resolved
	}
	resolved, d = t.resolveUncachedCall(f, in, site)
	if d == f.dex {
		slots.methods.set(in.Index, resolved)
	}
	return resolved
}

// isLinkedCall reports whether compiled code reaches the target of site without the runtime.
func (t *Thread) isLinkedCall(f *frame, site *link.Site) bool {
	rules, m := t.Process.rules, site.Method
	if m == nil || m.Owner.IsBoot {
		return m != nil && (rules.LinksBootMethods || isIntrinsic(m))
	}
	return rules.LinksImageClasses && slices.Contains(f.dex.code.Image, m.Owner)
}

// resolveUncachedCall also returns the dex file whose index it resolved. For an inlined frame of a replaced method that
// is the index of the replacement's instruction at the same address.
func (t *Thread) resolveUncachedCall(f *frame, in *link.Insn, site *link.Site) (*resolvedMethod, *Dex) {
	rules, d, referrer, checked := t.Process.rules, f.dex, f.method.Class, f.needsAccessCheck(site)
	isLinked := f.isCompiled() && t.isLinkedCall(f, site)
	usesTrampoline := !isLinked && (in.Op != dex.OpInvokeInterface || site.Binding == link.Sharp)
	// From Android 12 the conflict trampoline of an interface call decodes the instruction too.
	if f.outer != nil && rules.LooksUpInlinedFrames() && (usesTrampoline || rules.Devirtualizes && !isLinked) {
		caller := t.resolveInlinedMethod(f, true)
		referrer = caller.Class
		if caller.MethodDef != f.plan.Method.MethodDef {
			d, in = referrer.Dex, t.findCallAtSamePC(caller, in)
		}
	}
	checked = checked || f.isCompiled() && rules.CheckedTrampoline && usesTrampoline
	resolved := t.resolveMethod(d, referrer, in.Index, in.Op, rules.LenientInterpreter && !checked && !f.isCompiled())
	if checked {
		named := d.types.get(d.File.MethodID(in.Index).Class)
		t.checkMemberAccess(referrer, named, resolved.Class, resolved.Flags, "Method", resolved.Name)
		if resolved.IsStatic() != (in.Op == dex.OpInvokeStatic) {
			t.Throw(errChange, "The method '%s' was expected to be of type %s", resolved, callKinds[in.Op-dex.OpInvokeVirtual])
		}
	}
	return resolved, d
}

// resolveSharpenedCall follows artQuickResolutionTrampoline for a virtual call that the compiler made direct:
// the first receiver decides the method.
func (t *Thread) resolveSharpenedCall(f *frame, in *link.Insn, site *link.Site) *Method {
	o := t.getReceiver(f, in)
	slots := t.getCompiledCache(f.dex)
	if known := t.findCompiledMethod(f.dex, site.Index); known != nil {
		return known.Method
	}
	if t.isLinkedCall(f, site) && !site.Method.Owner.IsBoot {
		return f.method.Class.Loader.FindLoadedClass(site.Method.Owner.Name).getMethod(site.Method.Pos)
	}
	resolved, d := t.resolveUncachedCall(f, in, site)
	m := resolved.Method
	if m.Class.IsInterface() && !m.Class.IsAssignableFrom(o.Class) {
		t.raiseAbort("Check failed: called != nullptr "+m.link.Ref().FormatJava(),
			"%s does not implement the %s that %s was compiled for", o.Class, m.Class, f.method)
	}
	m = t.Dispatch(o, m)
	if m.Flags&Abstract != 0 && t.Process.rules.TrampolineNeedsCode {
		t.raiseAbort("Check failed: method->IsInvokable() "+m.link.Ref().FormatJava(),
			"a direct call in %s resolves to the abstract %s", f.method, m)
	}
	index, isCached := site.Index, true
	if t.Process.rules.Devirtualizes { // MaybeUpdateBssMethodEntry fills the slot of the method that was found
		index, isCached = d.File.FindMethod(m.link.Ref())
	}
	if isCached && d == f.dex {
		slots.methods.set(index, &resolvedMethod{Method: m, slot: m.link.Slot})
	}
	return m
}

func (t *Thread) requireVTableEntry(c *Class, slot int) *Method {
	m := c.getVTableEntry(slot)
	if m == nil {
		t.failSlotOutOfRange(c, slot)
	}
	return m
}

// callThroughSlot calls m, the entry of class in the slot that site hard-codes. m is nil if the slot does not exist.
func (t *Thread) callThroughSlot(f *frame, in *link.Insn, site *link.Site, class *Class, m *Method) Value {
	expected := site.Method
	if m != nil && m.Name == expected.Name && m.Sig == expected.Sig {
		return t.callWithOperands(f, in, m)
	}
	// Compiled code and Dalvik's execute-inline read a string's fields without a call.
	if p := t.Process; expected.Owner.Name == link.String && (f.isCompiled() || p.rules.Dalvik) {
		return t.callWithOperands(f, in, p.getBootClass(expected.Owner).getInheritedMethod(expected))
	}
	t.explainSlot(f, site, class, m)
	if m == nil {
		t.failSlotOutOfRange(class, expected.Slot)
	}
	return t.callMismatchedMethod(f, in, expected, m)
}

// callMismatchedMethod calls m with the arguments of expected, and reads the result as expected's return type.
func (t *Thread) callMismatchedMethod(f *frame, in *link.Insn, expected *link.Method, m *Method) Value {
	if readsUnsetArgument(m, expected.Words, f.isCompiled()) {
		t.logUndefined("%s runs with registers that its caller never set", m)
	}
	result := t.callWithOperands(f, in, m)
	expectsRef := link.IsReference(expected.Return)
	switch next := f.code.Insns[f.at+1].Op; {
	case next < dex.OpMoveResult || next > dex.OpMoveResultObject:
	case m.Return == "V":
		t.logUndefined("the caller uses the result of %s, which returns none", m)
	case expectsRef && result.N != 0:
		return t.readMismatchedValue(nil, result, accessRef)
	case !expectsRef && result.Ref != nil:
		return t.readMismatchedValue(nil, result, accessInt)
	case next == dex.OpMoveResult:
		return Int(result.Int())
	}
	return result
}

// readsUnsetArgument reports whether m uses an argument register beyond the given count.
func readsUnsetArgument(m *Method, given int, compiled bool) bool {
	code := m.Code()
	if code == nil || m.Words <= given {
		return m.Words > given
	}
	first := int(code.Item.Registers) - m.Words
	if compiled {
		first += given
	}
	for r := first; r < first+m.Words-given; r++ {
		if slices.ContainsFunc(code.Insns, func(in link.Insn) bool { return in.UsesRegister(uint16(r)) }) {
			return true
		}
	}
	return false
}
