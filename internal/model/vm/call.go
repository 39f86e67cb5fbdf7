package vm

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// frame is the activation of method, or of a callee that was inlined into it.
type frame struct {
	method *Method
	outer  *frame // the frame that the copy was inlined into; nil if it is not inlined
	dex    *Dex   // the file that the code's indexes belong to
	code   *link.Code
	plan   *link.Plan
	regs   []Value
	at     int
	result Value // of the latest call, or the exception just caught
	free   []Value
	// mayCatch is set if the frame is inlined, and the method that replaces it has try blocks.
	mayCatch bool
	// staleTypes, of an outermost frame, maps a descriptor to the class that its stale index resolved to. Global value
	// numbering makes every later load of that type reuse the result.
	staleTypes map[string]*Class
}

func (f *frame) isCompiled() bool { return f.plan != nil && f.plan.Compiled }

func (f *frame) getOutermost() *frame {
	for f.outer != nil {
		f = f.outer
	}
	return f
}

var byName link.Site

func (f *frame) getSite() *link.Site {
	if f.plan == nil {
		return &byName
	}
	return &f.plan.Sites[f.at]
}

func (f *frame) needsAccessCheck(site *link.Site) bool {
	return site.Binding == link.Checked || f.method.Class.checksAccess && !f.isCompiled()
}

// stackChunk is the number of registers by which a thread's stack grows.
const stackChunk = 256

// pushFrame starts a frame with n zeroed registers.
func (t *Thread) pushFrame(m *Method, n int) *frame {
	if t.depth >= t.Process.limits.Depth && !t.limitsSuspended {
		t.throwAtLimit("Ljava/lang/StackOverflowError;", "")
	}
	if t.depth == len(t.frames) {
		batch := make([]frame, 8+t.depth/2)
		for i := range batch {
			t.frames = append(t.frames, &batch[i])
		}
	}
	if n > len(t.free) {
		t.AccountAllocation(valueBytes * n)
		t.free = make([]Value, max(n, stackChunk))
	}
	f := t.frames[t.depth]
	f.method, f.outer, f.code, f.plan, f.at, f.regs, f.free = m, nil, nil, nil, 0, t.free[:n:n], t.free
	f.mayCatch, f.staleTypes = false, nil
	clear(f.regs)
	t.depth, t.free = t.depth+1, t.free[n:]
	return f
}

func (t *Thread) popFrame(f *frame) { t.depth, t.free = t.depth-1, f.free }

// prepareMethod finds a method's body before its first call.
func (t *Thread) prepareMethod(m *Method) {
	p, c := t.Process, m.Class
	if c.link.IsBoot {
		m.native = p.Platform.natives[m.MethodDef]
	}
	if m.native == nil {
		m.code = m.Code()
	}
	switch {
	case m.link.Ambiguous:
		t.Throw(errChange, "Conflicting default method implementations %s", m)
	case m.native != nil:
	case m.code == nil && m.Flags&Native == 0:
		t.Throw("Ljava/lang/AbstractMethodError;", "abstract method %q", m)
	case m.code == nil && c.link.IsBoot:
		t.ExitForMissingAPI(m.link.Ref().FormatJava())
	case m.code == nil:
		t.Throw("Ljava/lang/UnsatisfiedLinkError;", "No implementation found for %s", m.link.Ref().FormatJava())
	case m.code.Err != nil:
		t.Throw(errVerify, "%s: %v", m, m.code.Err)
	case !c.link.IsBoot:
		m.plan = c.Dex.getPlan(m.link)
		if m.plan != nil && m.plan.Compiled && c.Dex.code.Damaged {
			t.raiseSegfault("the machine code of %s in %s is damaged", m, c.Dex.code.Oat)
		}
		m.code = patchFaultyInstructions(m)
		p.explainShadowed(c, m.MethodDef)
	}
	m.ready = true
}

// opFault replaces an instruction that Dalvik's verifier could not resolve. Its Index is into Class.faults.
const opFault dex.Opcode = 0xed

func patchFaultyInstructions(m *Method) *link.Code {
	code := m.code
	for i, fault := range m.Class.faults {
		if fault.Method != m.link {
			continue
		}
		if code == m.code {
			code = new(*code)
			code.Insns = slices.Clone(code.Insns)
		}
		code.Insns[fault.At].Op, code.Insns[fault.At].Index = opFault, uint32(i)
	}
	return code
}

// enterMethod pushes the frame of m, and also returns its argument registers.
func (t *Thread) enterMethod(m *Method) (*frame, []Value) {
	if !m.ready {
		t.prepareMethod(m)
	}
	if m.native != nil {
		f := t.pushFrame(m, m.Words)
		return f, f.regs
	}
	n := int(m.code.Item.Registers)
	f := t.pushFrame(m, n+1) // an unused operand refers to v0, even where there are no registers
	f.dex, f.code, f.plan = m.Class.Dex, m.code, m.plan
	return f, f.regs[n-m.Words : n]
}

// runFrame runs f, whose arguments are set, and pops it.
func (t *Thread) runFrame(f *frame) (result Value) {
	t.ConsumeSteps(1)
	switch m := f.method; {
	case f.code == nil:
		result = m.native(t, compactArguments(m, f.regs))
		if t.Process.killed.Load() {
			t.Exit(statusKill)
		}
	case len(f.code.Tries) == 0 && !f.mayCatch:
		result = t.interpretFrame(f)
	default:
		result = t.interpretWithHandlers(f)
	}
	t.popFrame(f)
	return result
}

// compactArguments drops the second register of each wide argument.
func compactArguments(m *Method, regs []Value) []Value {
	n := 1
	if m.IsStatic() {
		n = 0
	}
	if n+len(m.Params) == len(regs) {
		return regs
	}
	from := n
	for _, param := range m.Params {
		regs[n] = regs[from]
		n, from = n+1, from+dex.CountRegisters(param)
	}
	return regs[:n]
}

func (t *Thread) interpretWithHandlers(f *frame) (result Value) {
	for {
		exception := t.Try(func() { result = t.interpretFrame(f) })
		if exception == nil {
			return result
		}
		if !t.findHandler(f, exception) {
			t.ThrowObject(exception)
		}
		t.ConsumeSteps(16)
	}
}

// findHandler moves f to the catch clause for exception, and reports whether it has one.
func (t *Thread) findHandler(f *frame, exception *Object) (found bool) {
	at := 0
	if m := t.resolveInlinedMethod(f, true); f.outer != nil && m.MethodDef != f.plan.Method.MethodDef {
		at, found = t.findReplacedHandler(f, m, exception)
	} else {
		at, found = t.matchHandler(f.dex, f.method.Class, f.code.FindHandlers(f.at), exception)
	}
	if found {
		f.at, f.result = at, Ref(exception)
	}
	return found
}

// matchHandler returns the address of the first of handlers that catches exception. Their types are resolved in d for
// referrer, and a clause whose type is missing is skipped.
func (t *Thread) matchHandler(d *Dex, referrer *Class, handlers []dex.HandlerItem, exception *Object) (int, bool) {
	for _, handler := range handlers {
		matches := handler.Type == dex.NoIndex
		if !matches {
			t.Try(func() { matches = t.resolveType(d, referrer, handler.Type, false).IsInstance(exception) })
		}
		if matches {
			return handler.Addr, true
		}
	}
	return 0, false
}

func (t *Thread) callMethod(m *Method, receiver *Object, args []Value) Value {
	f, ins := t.enterMethod(m)
	if !m.IsStatic() {
		receiver.checkNotNull()
		ins[0], ins = Ref(receiver), ins[1:]
	}
	for i, param := range m.Params {
		ins[0], ins = args[i], ins[dex.CountRegisters(param):]
	}
	return t.runFrame(f)
}

// Call calls m without dispatch, with the receiver first in args. It initializes the class of a static method.
func (t *Thread) Call(m *Method, args ...Value) Value {
	if m.IsStatic() {
		t.InitClass(m.Class)
		return t.callMethod(m, nil, args)
	}
	return t.callMethod(m, args[0].Ref, args[1:])
}

// CallVirtual calls a method of o, such as "toString()Ljava/lang/String;".
func (t *Thread) CallVirtual(o *Object, method string, args ...Value) Value {
	t.checkPointer(o)
	name, sig := splitSignature(method)
	return t.callMethod(t.requireMethod(o.Class, name, sig), o, args)
}

// CallStatic calls a static method of a boot class.
func (t *Thread) CallStatic(descriptor, method string, args ...Value) Value {
	name, sig := splitSignature(method)
	return t.Call(t.requireMethod(t.RequireBootClass(descriptor), name, sig), args...)
}

// Dispatch returns the method that a virtual or interface call of m runs on o.
func (t *Thread) Dispatch(o *Object, m *Method) *Method {
	t.checkPointer(o)
	switch {
	case m.IsDirect():
		return m
	case m.Class.IsInterface():
		return t.findImplementation(o, m)
	}
	return t.requireVTableEntry(o.Class, m.link.Slot)
}

// findImplementation follows Class::FindVirtualMethodForInterface.
func (t *Thread) findImplementation(o *Object, m *Method) *Method {
	if !m.Class.IsAssignableFrom(o.Class) {
		t.Throw(errChange, "Class '%s' does not implement interface '%s' in call to '%s'", o.Class, m.Class, m)
	}
	target := o.Class.link.FindVirtual(m.Name, m.Sig)
	if target.Flags&Abstract != 0 && o.Class.link.IsBoot {
		t.ExitForMissingAPI(dex.MethodRef{Class: o.Class.Name, Name: m.Name, Proto: dex.Proto(m.Sig)}.FormatJava())
	}
	return o.Class.getVTableEntry(target.Slot)
}
