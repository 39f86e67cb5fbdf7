package link

import (
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// verifyInstruction follows Dalvik's verifyInstruction and MethodVerifier::CodeFlowVerifyInstruction.
func (v *verifier) verifyInstruction(in *Insn) {
	result := v.result
	v.result = unset
	switch op := in.Op; {
	case op == dex.OpNop, op == dex.OpGoto:
	case op == OpInvalid:
		v.rejectMethod("control reaches 0x%x, which is not an instruction", in.PC)
	case op <= dex.OpMoveObject:
		v.checkMoveKind(v.regs[in.B], int(op-dex.OpMove)/3)
		v.setRegister(in.A, v.regs[in.B])
	case op <= dex.OpMoveResultObject:
		v.checkMoveKind(result, int(op-dex.OpMoveResult))
		v.setRegister(in.A, result)
	case op == dex.OpMoveException:
		v.setRegister(in.A, v.getCaughtType())
	case op <= dex.OpReturnObject:
		v.verifyReturn(in)
	case op == dex.OpConst && in.Lit == 0:
		v.setRegister(in.A, zero)
	case op == dex.OpConst:
		v.setRegister(in.A, narrow)
	case op == dex.OpConstWide:
		v.setRegister(in.A, wide)
	case op <= dex.OpThrow:
		v.verifyObjectOp(in)
	case op == dex.OpSparseSwitch:
		v.checkRegister(in.A, narrow)
	case op >= dex.OpIfEq && op <= dex.OpIfLez:
		if v.regs[in.A] < firstRef {
			v.checkRegister(in.A, narrow)
		}
	case op >= dex.OpAget && op <= dex.OpAputShort:
		v.verifyArrayAccess(in)
	case in.IsFieldAccess():
		v.verifyFieldAccess(in)
	case in.IsInvoke():
		v.verifyInvoke(in)
	default:
		v.verifyArithmetic(in)
	}
}

// checkMoveKind checks a moved value against the narrow (0), wide (1) or object (2) form of a move.
func (v *verifier) checkMoveKind(t regType, form int) {
	if ok := [...]bool{t == zero || t == narrow, t == wide, t == zero || t >= firstRef}; !ok[form] && t != conflict {
		v.rejectMethod("a move of the wrong kind at 0x%x", v.code.Insns[v.at].PC)
	}
}

func (v *verifier) verifyArithmetic(in *Insn) {
	result, b, c := getArithmeticKinds(in.Op)
	if result == unset { // method handles and call sites, which are not modeled
		v.recordFault(ClassChange, "%s is not supported", in.Op)
		v.result = conflict
		return
	}
	v.checkRegister(in.B, b)
	if c != unset {
		v.checkRegister(in.C, c)
	}
	v.setRegister(in.A, result)
}

func (v *verifier) verifyReturn(in *Insn) {
	if (in.Op == dex.OpReturnVoid) != (v.method.Return == "V") {
		v.rejectMethod("%s not expected", in.Op)
	}
	if in.Op != dex.OpReturnVoid {
		v.checkRegister(in.A, v.loadType(v.method.Return))
	}
}

// resolveClass is dvmOptResolveClass and MethodVerifier::ResolveClassAndCheckAccess.
func (v *verifier) resolveClass(index uint32) refType {
	t := refType{class: v.scope.Type(index), name: v.file.Type(index)}
	switch c := t.class; {
	case t.name == "":
		v.rejectMethod("bad type index %d", index)
	case c == nil && v.Dalvik && v.scope.HasIncompatibleClassChange():
		v.recordFault(ClassChange, "%s", FormatTypeName(t.name))
	case c == nil && v.Dalvik:
		v.recordFault(NoClass, "%s", FormatTypeName(t.name))
	case c == nil && v.MissingClassIsSoft:
		v.recordFault(NoAccess, "(possibly) illegal class access to %s", FormatTypeName(t.name))
	case c != nil && !v.canAccess(c, c.Flags):
		v.recordFault(NoAccess, "tried to access class %s from class %s", FormatTypeName(c.Name),
			FormatTypeName(v.method.Owner.Name))
	}
	return t
}

func (v *verifier) canAccess(owner *Class, flags uint32) bool {
	return flags&Public != 0 || v.method.Owner.CanAccess(owner, flags, v.scope.HasSameLoader(owner))
}

// getCaughtType is getCaughtExceptionType.
func (v *verifier) getCaughtType() regType {
	t := zero
	for _, try := range v.code.Tries {
		for _, handler := range try.Handlers {
			switch {
			case handler.Addr != v.at:
			case handler.Type == dex.NoIndex:
				return v.internBootType(Throwable)
			case !v.Dalvik || v.scope.Type(handler.Type) != nil:
				one := v.resolveClass(handler.Type)
				if one.class == nil {
					v.recordFault(NoClass, "unresolved exception class %s", FormatTypeName(one.name))
				}
				if next := v.internType(one); next != t {
					t = v.mergeTypes(t, next)
				}
			}
		}
	}
	if t == zero {
		v.rejectMethod("unable to find exception handler")
	}
	return t
}

func (v *verifier) verifyObjectOp(in *Insn) {
	switch in.Op {
	case dex.OpConstString:
		v.setRegister(in.A, v.internBootType(String))
	case dex.OpConstClass:
		v.resolveClass(in.Index)
		v.setRegister(in.A, v.internBootType(ClassType))
	case dex.OpMonitorEnter, dex.OpMonitorExit, dex.OpFillArrayData:
		v.getReference(in.A)
	case dex.OpCheckCast:
		to, from := v.resolveClass(in.Index), v.getReference(in.A)
		v.hasCast = true
		if v.facts != nil {
			v.facts[v.at].safeCast = from.name == "" ||
				to.class != nil && from.class != nil && to.class.IsAssignableFrom(from.class)
		}
		v.setRegister(in.A, v.internType(to))
	case dex.OpInstanceOf:
		v.resolveClass(in.Index)
		v.getReference(in.B)
		v.setRegister(in.A, narrow)
	case dex.OpArrayLength:
		v.getElementType(in.B)
		v.setRegister(in.A, narrow)
	case dex.OpNewInstance:
		t := v.resolveClass(in.Index)
		if t.class != nil && t.class.Flags&(Interface|Abstract) != 0 {
			v.recordFault(NoInstance, "%s", FormatTypeName(t.name))
		}
		t.precise, t.allocated = true, v.at+1
		v.setRegister(in.A, v.internType(t))
	case dex.OpNewArray:
		v.checkRegister(in.B, narrow)
		v.setRegister(in.A, v.resolveNewArrayType(in.Index))
	case dex.OpFilledNewArray:
		v.result = v.resolveNewArrayType(in.Index)
	case dex.OpThrow:
		v.checkRegister(in.A, v.internBootType(Throwable))
	}
}

func (v *verifier) resolveNewArrayType(index uint32) regType {
	t := v.resolveClass(index)
	t.precise = true
	return v.internType(t)
}

// getElementType returns the element type of the array in a register, which has no name for null.
func (v *verifier) getElementType(r uint16) refType {
	t := v.getReference(r)
	name, isArray := strings.CutPrefix(t.name, "[")
	if t.name != "" && !isArray {
		v.rejectMethod("register v%d does not contain an array", r)
	}
	if t.class == nil {
		return refType{name: name}
	}
	return refType{class: t.class.Elem, name: name}
}

// getAccessKind returns the kind of value that an array or field instruction moves.
func getAccessKind(op dex.Opcode) regType {
	return [...]regType{narrow, wide, firstRef, narrow, narrow, narrow, narrow}[(op-dex.OpAget)%7]
}

func (v *verifier) verifyArrayAccess(in *Insn) {
	elem, t := v.getElementType(in.B), getAccessKind(in.Op)
	v.hasCast = v.hasCast || in.Op == dex.OpAputObject // as in ComputeWidthsAndCountOps
	v.checkRegister(in.C, narrow)
	if elem.name != "" && getRegisterKind(elem.name) != t {
		v.rejectMethod("%s on an array of %s", in.Op, FormatTypeName(elem.name))
	}
	switch get := in.Op < dex.OpAput; {
	case !get && t == firstRef:
		if stored := v.getReference(in.A).class; v.facts != nil {
			v.facts[v.at].safeCast = v.getReference(in.B).precise && elem.class != nil && stored != nil &&
				elem.class.IsAssignableFrom(stored)
		}
	case !get:
		v.checkRegister(in.A, t)
	case t != firstRef:
		v.setRegister(in.A, t)
	case elem.name == "":
		v.setRegister(in.A, zero)
	default:
		v.setRegister(in.A, v.internType(elem))
	}
}

func (v *verifier) verifyFieldAccess(in *Insn) {
	ref := v.file.Field(in.Index)
	if getRegisterKind(ref.Type) != getAccessKind(in.Op) {
		v.rejectMethod("%s on a field of type %s", in.Op, FormatTypeName(ref.Type))
	}
	declarer := v.method.Owner
	if c := v.resolveClass(v.file.FieldID(in.Index).Class).class; c != nil {
		f := c.FindField(ref.Name, ref.Type)
		v.checkField(in, c, f, ref)
		if f != nil && !v.Dalvik {
			declarer = f.Owner
		}
	}
	switch {
	case v.throws:
	case in.IsPut():
		v.checkRegister(in.A, v.loadTypeFrom(declarer, ref.Type))
	default:
		v.setRegister(in.A, v.loadTypeFrom(declarer, ref.Type))
	}
}

func (v *verifier) checkField(in *Insn, c *Class, f *Field, ref dex.FieldRef) {
	switch {
	case f == nil:
		// ART leaves a missing field to the instruction itself.
		if v.Dalvik && v.FindUndescribedOwner(c, ref.Name) == nil {
			v.recordFault(NoField, "%s", ref.FormatJava())
		}
	case !v.canAccess(f.Owner, f.Flags), in.IsPut() && f.Flags&Final != 0 && f.Owner != v.method.Owner:
		v.recordFault(NoAccess, "tried to access field %s from class %s", f, FormatTypeName(v.method.Owner.Name))
	case (f.Flags&Static != 0) != in.isStaticAccess():
		v.recordFault(ClassChange, "%s", ref.FormatJava())
	case !in.isStaticAccess():
		v.checkHolder(f, v.getReference(in.B))
	}
}

// checkHolder is the last test of getInstField and MethodVerifier::GetInstanceField.
func (v *verifier) checkHolder(f *Field, holder refType) {
	const format = "cannot access instance field %s from object of type %s"
	switch {
	case holder.name == "", holder.class != nil && mayBeAssignable(f.Owner, holder.class):
	case !v.WrongHolderIsHard:
		v.recordFault(NoField, format, f, FormatTypeName(holder.name))
	case v.ahead && holder.class == nil:
		v.recordFault(NoClass, format, f, FormatTypeName(holder.name))
	default:
		v.rejectMethod(format, f, FormatTypeName(holder.name))
	}
}

func (v *verifier) verifyInvoke(in *Insn) {
	ref := v.file.Method(in.Index)
	owner := v.resolveClass(v.file.MethodID(in.Index).Class)
	declarer := v.method.Owner
	if owner.class != nil {
		if m := v.checkMethod(in, owner, ref); m != nil {
			// A miranda method counts as the named class's own.
			declarer = m.Owner
			if !m.Owner.IsInterface() {
				owner = refType{class: m.Owner, name: m.Owner.Name}
			}
		}
	}
	if v.throws && v.Dalvik {
		return
	}
	args, isStatic := in.Args, in.Op == dex.OpInvokeStatic
	if extra := len(args) - ref.Proto.CountRegisters(); isStatic && extra != 0 || !isStatic && extra != 1 {
		v.rejectMethod("wrong number of arguments for %s", ref.FormatJava())
	}
	if !isStatic {
		v.verifyReceiver(in, owner, ref.Name == "<init>")
		args = args[1:]
	}
	for param := range ref.Proto.IterateParams {
		if v.Dalvik {
			v.checkRegister(args[0], v.loadTypeFrom(declarer, param))
		} else {
			v.checkRegister(args[0], v.loadType(param))
		}
		args = args[dex.CountRegisters(param):]
	}
	v.result = v.loadTypeFrom(declarer, ref.Proto.GetReturnType())
}

// checkMethod returns the method of a call, or nil if it is unknown or cannot be called.
func (v *verifier) checkMethod(in *Insn, owner refType, ref dex.MethodRef) *Method {
	m, kindMatches := v.LookUpMethod(owner.class, in.Op, ref.Name, string(ref.Proto))
	switch direct := in.Op == dex.OpInvokeDirect || in.Op == dex.OpInvokeStatic; {
	case !kindMatches && v.FindUndescribedOwner(owner.class, ref.Name+string(ref.Proto)) != nil:
	case m == nil, !kindMatches && direct && !m.IsDirect() && !v.Dalvik && !v.LenientInterpreter:
		v.recordFault(NoMethod, "%s.%s", FormatTypeName(ref.Class), ref.Name)
	case m.IsStatic() == (in.Op == dex.OpInvokeStatic) && !v.canAccess(m.Owner, m.Flags) && owner.class.Elem == nil:
		v.recordFault(NoAccess, "tried to access method %s:%s from class %s", m, m.Sig, FormatTypeName(v.method.Owner.Name))
	case !kindMatches:
		v.recordFault(ClassChange, "%s.%s", FormatTypeName(ref.Class), ref.Name)
	default:
		return m
	}
	return nil
}

func (v *verifier) verifyReceiver(in *Insn, owner refType, constructs bool) {
	this := v.getReference(in.Args[0])
	if constructs != (this.allocated != 0) {
		v.rejectMethod("the receiver at 0x%x is constructed twice, or never", in.PC)
	}
	if v.facts != nil {
		v.facts[v.at] = instructionTypeInfo{receiver: this.class, precise: this.precise}
	}
	if in.Op != dex.OpInvokeInterface {
		v.checkAssignment(owner, this)
	}
	if !constructs {
		return
	}
	if this.class == nil && v.MissingNewIsSoft {
		v.recordFault(NoClass, "'this' argument %s is unresolved", FormatTypeName(this.name))
	}
	before := v.regs[in.Args[0]]
	// RegTypeCache::FromUninitialized: an object of an abstract class cannot be used at all.
	isNew := this.allocated > 0
	this.allocated = 0
	after := v.internType(this)
	if v.AbstractNewIsHard && isNew && this.class != nil && this.class.Flags&(Interface|Abstract) != 0 {
		after = conflict
	}
	for r, t := range v.regs {
		if t == before {
			v.regs[r] = after
		}
	}
}
