package link

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// Binding specifies how an instruction finds the item that it references.
type Binding uint8

// The bindings.
const (
	ByName  Binding = iota // resolved at run time
	Checked                // by name, with the access checks that the compiler could not make
	Offset                 // the instance field at Field.Offset
	Storage                // the static field at Field.Offset, in the class that Type names
	Slot                   // the method in vtable slot Method.Slot
	IMTSlot                // the method in slot Index of the interface method table
	Sharp                  // a virtual or interface call made direct: resolved once, then cached at method Index
	Inlined                // Body runs in place of the call
	Folded                 // a call of String.length on a literal, whose result is Index
	Dropped                // a cast or array store check that cannot fail, or a call of Object's empty constructor
)

// OwnClass as a Site's Type is the class of the outermost method, which needs no lookup.
const OwnClass = dex.NoIndex

// Site is what the compiler hard-coded into one instruction. Field and Method are those of compile time.
type Site struct {
	Binding Binding
	Init    bool   // the class that Type names is resolved and initialized first
	Type    uint32 // a type index
	Index   uint32
	Field   *Field
	Method  *Method
	Body    *Plan
	// NeverReturns marks a call of Method, which always throws, after which the compiler has emitted no code.
	NeverReturns bool
}

// Plan is the output of dexopt or dex2oat for one method.
type Plan struct {
	Method   *Method
	Compiled bool   // machine code; otherwise quickened bytecode
	Sites    []Site // parallel to the method's Insns
}

// hugeMethod is the size in code units from which dex2oat leaves a method to the interpreter.
const hugeMethod = 10000

// GetPlan returns the plan of def.MethodDefs[pos], or nil if the method is neither compiled nor quickened.
func (c *Compilation) GetPlan(def *Def, pos int) *Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	return getOrCompute(c.plans, &def.MethodDefs[pos], func(*MethodDef) *Plan { return c.planMethodDef(def, pos) })
}

// BuildPlan is like GetPlan, but does not cache the result.
func (c *Compilation) BuildPlan(def *Def, pos int) *Plan {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.planMethodDef(def, pos)
}

func (c *Compilation) planMethodDef(def *Def, pos int) *Plan {
	if class, code := c.findClassByDef(def), def.MethodDefs[pos].Code(); class != nil && code != nil && code.Err == nil {
		return c.buildPlan(&class.Methods[pos])
	}
	return nil
}

// buildPlan follows CompilerDriver::CompileMethod.
func (c *Compilation) buildPlan(m *Method) *Plan {
	l, status := c.linker, c.getPlanningStatus(m.Owner)
	switch {
	case status == Rejected, c.Trusting && !l.Dalvik && c.getVerdict(m).rejected != "":
		return nil
	case c.shouldCompile(m):
		return c.compileMethod(m)
	case status != Verified, !l.Quickens, c.NoOptimize:
		return nil
	case c.level < quicken && (c.level != assumeVerified || !l.QuickensUnverified):
		return nil
	case l.KeepsStoredDex && (m.Owner.Dex.Stored || c.Debuggable):
		return nil
	case l.QuickenNeedsCast && !c.getVerdict(m).hasCast:
		return nil
	}
	return c.quickenMethod(m)
}

func (c *Compilation) shouldCompile(m *Method) bool {
	switch {
	case c.level < compileHot, m.Name == "<clinit>", m.Code().Item.Insns.Len() >= hugeMethod:
		return false
	case c.level == compileHot && !c.hot[m.Owner.Name+"->"+m.Name+m.Sig]:
		return false
	}
	return c.linker.Backend < Optimizing || c.canCompile(c.getVerdict(m))
}

func (c *Compilation) compileMethod(m *Method) *Plan {
	plan := c.bindMethod(m, m, true)
	unresolved := slices.ContainsFunc(plan.Sites, func(s Site) bool { return s.Binding == Checked })
	// OptimizingCompiler::Compile delegates these methods to Quick.
	needsQuick := unresolved || len(m.Code().Tries) > 0 || len(c.getVerdict(m).faults) > 0
	if backend := c.linker.Backend; backend == Quick || backend == EarlyOptimizing && needsQuick {
		c.inlineSpecialMethods(plan)
	} else {
		c.optimizePlan(plan)
	}
	return plan
}

// quickenMethod follows optimizeMethod and DexCompiler::Compile.
func (c *Compilation) quickenMethod(m *Method) *Plan {
	l, insns := c.linker, m.Code().Insns
	plan := &Plan{Method: m, Sites: make([]Site, len(insns))}
	for i := range insns {
		in, site := &insns[i], &plan.Sites[i]
		switch {
		case in.Op == dex.OpCheckCast && !l.Dalvik && c.level >= quicken && c.getVerdict(m).facts[i].safeCast:
			site.Binding = Dropped
		case in.Op >= dex.OpIgetBoolean && in.Op <= dex.OpIgetShort && !l.QuickensNarrowGets:
		case in.Op >= dex.OpIget && in.Op <= dex.OpIputShort:
			if f, _ := c.resolveField(m, in); f != nil && f.Flags&Volatile == 0 {
				*site = Site{Binding: Offset, Field: f}
			}
		case in.Op == dex.OpInvokeVirtual, in.Op == dex.OpInvokeSuper && l.Dalvik:
			if target, _ := c.resolveMethod(m, in); target != nil && target.Slot >= 0 {
				*site = Site{Binding: Slot, Method: target}
			}
		}
	}
	return plan
}

// resolveField returns the field of in, if m may access it. exists is also true for a field that the platform has but
// does not describe.
func (c *Compilation) resolveField(m *Method, in *Insn) (f *Field, exists bool) {
	ref := m.Owner.Dex.File.Field(in.Index)
	class := c.findClass(ref.Class)
	if class == nil {
		return nil, false
	}
	f = class.FindField(ref.Name, ref.Type)
	if f == nil {
		return nil, c.linker.FindUndescribedOwner(class, ref.Name) != nil
	}
	if (f.Flags&Static != 0) != in.isStaticAccess() || !m.Owner.CanAccess(f.Owner, f.Flags, !f.Owner.IsBoot) {
		return nil, false
	}
	return f, true
}

// resolveMethod is like resolveField, for a call.
func (c *Compilation) resolveMethod(m *Method, in *Insn) (target *Method, exists bool) {
	ref := m.Owner.Dex.File.Method(in.Index)
	class := c.findClass(ref.Class)
	if class == nil {
		return nil, false
	}
	target, kindMatches := c.linker.LookUpMethod(class, in.Op, ref.Name, string(ref.Proto))
	if !kindMatches {
		return nil, c.linker.FindUndescribedOwner(class, ref.Name+string(ref.Proto)) != nil
	}
	if class.Elem == nil && !m.Owner.CanAccess(target.Owner, target.Flags, !target.Owner.IsBoot) {
		return nil, false
	}
	return target, true
}

// bindMethod returns the plan of m before inlining. outer is the outermost method, and outermost is true if m is
// not inlined into it.
func (c *Compilation) bindMethod(m, outer *Method, outermost bool) *Plan {
	insns, verdict := m.Code().Insns, c.getVerdict(m)
	plan := &Plan{Method: m, Compiled: true, Sites: make([]Site, len(insns))}
	for i := range insns {
		in, site := &insns[i], &plan.Sites[i]
		var known instructionTypeInfo
		if len(verdict.faults) == 0 && verdict.rejected == "" {
			known = verdict.facts[i]
		}
		switch {
		case in.IsFieldAccess():
			*site = c.bindField(m, in, outer)
		case in.IsInvoke():
			*site = c.bindCall(m, in)
			if outermost && c.linker.Backend < Optimizing {
				c.sharpenCall(m, in, site, known)
			}
		case known.safeCast:
			site.Binding = Dropped
		case in.Op.Info().Index == dex.IndexType:
			class := c.findClass(m.Owner.Dex.File.Type(in.Index))
			if class == nil || !m.Owner.CanAccess(class, class.Flags, !class.IsBoot) {
				site.Binding = Checked
			} else if class == outer.Owner {
				site.Type = OwnClass
			}
		}
	}
	return plan
}

func (c *Compilation) bindField(m *Method, in *Insn, outer *Method) Site {
	f, exists := c.resolveField(m, in)
	switch {
	case !exists:
		return Site{Binding: Checked}
	case f == nil:
		return Site{}
	case !in.isStaticAccess():
		return Site{Binding: Offset, Field: f}
	case f.Owner.IsBoot:
		return Site{}
	case f.Owner == outer.Owner:
		return Site{Binding: Storage, Type: OwnClass, Field: f}
	}
	index, ok := m.Owner.Dex.File.FindType(f.Owner.Name)
	if !ok {
		return Site{Binding: Checked}
	}
	assumed := c.linker.Backend == Optimizing && (c.assumesInitialized(outer, f.Owner) || c.assumesInitialized(m, f.Owner))
	return Site{Binding: Storage, Type: index, Init: !assumed, Field: f}
}

// assumesInitialized is HInstructionBuilder::IsInitialized: code of m uses class without an initialization check.
func (c *Compilation) assumesInitialized(m *Method, class *Class) bool {
	if !m.Owner.Extends(class) {
		return false
	}
	return !c.linker.ChecksOwnClassInit || m.Owner == class && (m.IsStatic() || m.Name == "<init>") ||
		hasTrivialInitialization(class)
}

// hasTrivialInitialization reports whether the initializers of class and its superclasses only store constants and
// primitive arrays in their own fields.
func hasTrivialInitialization(class *Class) bool {
	for ; !class.IsBoot; class = class.Super {
		m := class.FindDeclaredMethod("<clinit>", "()V")
		if m == nil || m.Code() == nil {
			continue
		}
		for _, in := range m.Code().Insns {
			switch op, file := in.Op, class.Dex.File; {
			case op == dex.OpNop, op == OpInvalid, op == dex.OpReturnVoid, op == dex.OpFillArrayData:
			case op == dex.OpConst, op == dex.OpConstWide, op == dex.OpConstString:
			case op >= dex.OpAput && op <= dex.OpAputShort && op != dex.OpAputObject:
			case op == dex.OpNewArray && len(file.Type(in.Index)) == len("[I"):
			case in.isStaticAccess() && in.IsPut() && file.Field(in.Index).Class == class.Name:
			default:
				return false
			}
		}
	}
	return true
}

func (c *Compilation) bindCall(m *Method, in *Insn) Site {
	target, exists := c.resolveMethod(m, in)
	switch {
	case !exists:
		return Site{Binding: Checked}
	case target == nil:
		return Site{}
	case in.Op == dex.OpInvokeVirtual:
		return Site{Binding: Slot, Method: target}
	case in.Op == dex.OpInvokeInterface && !target.Owner.IsBoot:
		return Site{Binding: IMTSlot, Index: uint32(c.linker.ComputeIMTSlot(target)), Method: target}
	case in.Op == dex.OpInvokeSuper && !target.Owner.IsInterface():
		return Site{Method: m.Owner.Super.FindVirtual(target.Name, target.Sig)}
	}
	return Site{Method: target}
}

// sharpenCall follows CompilerDriver::IsFastInvoke, which makes a call direct if the method is final
// or the verifier knew the receiver's class.
func (c *Compilation) sharpenCall(m *Method, in *Insn, site *Site, known instructionTypeInfo) {
	if site.Binding != Slot && site.Binding != IMTSlot {
		return
	}
	target, index := site.Method, in.Index
	if !target.isFinal() {
		class := known.receiver
		if class == nil || class.Flags&Abstract != 0 || !target.Owner.IsAssignableFrom(class) {
			return
		}
		target = class.FindVirtual(target.Name, target.Sig)
		if target == nil || target.Flags&Abstract != 0 || !known.precise && !target.isFinal() {
			return
		}
		// GetCodeAndMethodForDirectCall needs an index for the target in the caller's dex.
		var ok bool
		index, ok = m.Owner.Dex.File.FindMethod(target.Ref())
		if !ok {
			return
		}
	}
	if target.Owner.Dex == m.Owner.Dex {
		index = target.Index
	}
	*site = Site{Binding: Sharp, Index: index, Method: target}
}

func (m *Method) isFinal() bool { return (m.Flags|m.Owner.Flags)&Final != 0 }

// Ref names the method as a dex file does.
func (m *Method) Ref() dex.MethodRef {
	return dex.MethodRef{Class: m.Owner.Name, Name: m.Name, Proto: dex.Proto(m.Sig)}
}
