package vm

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// interpretFrame runs a frame from its current instruction until it returns or throws.
func (t *Thread) interpretFrame(f *frame) Value {
	insns, r, next := f.code.Insns, f.regs, f.at
	for {
		in := &insns[next]
		f.at = next
		next++
		taken := false
		switch in.Op {
		case dex.OpNop:
		case dex.OpMove, dex.OpMoveWide, dex.OpMoveObject:
			r[in.A] = r[in.B]
		case dex.OpMoveResult, dex.OpMoveResultWide, dex.OpMoveResultObject, dex.OpMoveException:
			r[in.A] = f.result
		case dex.OpReturnVoid:
			return Void
		case dex.OpReturn, dex.OpReturnWide, dex.OpReturnObject:
			return r[in.A]
		case dex.OpConst, dex.OpConstWide:
			r[in.A] = Long(in.Lit)
		case dex.OpConstString:
			if f.isCompiled() {
				r[in.A] = Ref(t.loadCompiledString(f, in.Index))
			} else {
				r[in.A] = Ref(t.resolveString(f.dex, in.Index))
			}
		case dex.OpArrayLength:
			r[in.A] = Long(int64(r[in.B].Ref.Len()))
		case dex.OpConstClass, dex.OpMonitorEnter, dex.OpMonitorExit, dex.OpCheckCast, dex.OpInstanceOf,
			dex.OpNewInstance, dex.OpNewArray, dex.OpFilledNewArray, dex.OpFillArrayData, dex.OpThrow:
			t.execObjectOp(f, in)
		case dex.OpGoto:
			taken = true
		case dex.OpSparseSwitch:
			table := &f.code.Switches[in.Target]
			if i, found := slices.BinarySearch(table.Keys, r[in.A].Int()); found {
				next = int(table.Targets[i])
				t.ConsumeSteps(1)
			}
		case dex.OpIfEq:
			taken = r[in.A] == r[in.B]
		case dex.OpIfNe:
			taken = r[in.A] != r[in.B]
		case dex.OpIfLt:
			taken = r[in.A].N < r[in.B].N
		case dex.OpIfGe:
			taken = r[in.A].N >= r[in.B].N
		case dex.OpIfGt:
			taken = r[in.A].N > r[in.B].N
		case dex.OpIfLe:
			taken = r[in.A].N <= r[in.B].N
		case dex.OpIfEqz:
			taken = r[in.A] == Void
		case dex.OpIfNez:
			taken = r[in.A] != Void
		case dex.OpIfLtz:
			taken = r[in.A].N < 0
		case dex.OpIfGez:
			taken = r[in.A].N >= 0
		case dex.OpIfGtz:
			taken = r[in.A].N > 0
		case dex.OpIfLez:
			taken = r[in.A].N <= 0
		case dex.OpAget, dex.OpAgetWide, dex.OpAgetObject, dex.OpAgetBoolean, dex.OpAgetByte, dex.OpAgetChar, dex.OpAgetShort:
			if array := r[in.B].Ref; array == nil || array.Class.Elem != nil {
				r[in.A] = array.GetElement(t.checkArrayIndex(array, r[in.C]))
			} else {
				r[in.A] = t.readNonArrayElement(array)
			}
		case dex.OpAput, dex.OpAputWide, dex.OpAputObject, dex.OpAputBoolean, dex.OpAputByte, dex.OpAputChar, dex.OpAputShort:
			array, v := r[in.B].Ref, r[in.A]
			i := t.checkArrayIndex(array, r[in.C])
			if v.Ref != nil && f.getSite().Binding != link.Dropped && !t.isInstance(v.Ref, array.Class.Elem) {
				t.Throw("Ljava/lang/ArrayStoreException;", "%s cannot be stored in an array of type %s", v.Ref.Class, array.Class)
			}
			array.SetElem(i, v)
		case dex.OpIget, dex.OpIgetWide, dex.OpIgetObject, dex.OpIgetBoolean, dex.OpIgetByte, dex.OpIgetChar, dex.OpIgetShort:
			o, at, access := t.locateInstanceField(f, in, accessType(in.Op-dex.OpIget))
			v, ok := loadValue(o.words, at, access)
			if !ok {
				v = t.readMismatchedValue(o, v, access)
			}
			r[in.A] = v
		case dex.OpIput, dex.OpIputWide, dex.OpIputObject, dex.OpIputBoolean, dex.OpIputByte, dex.OpIputChar, dex.OpIputShort:
			o, at, access := t.locateInstanceField(f, in, accessType(in.Op-dex.OpIput))
			if !storeValue(o.words, at, access, r[in.A]) {
				t.checkPointer(o)
				o.words = storeOutOfBounds(o.words, at, access, r[in.A])
			}
		case dex.OpSget, dex.OpSgetWide, dex.OpSgetObject, dex.OpSgetBoolean, dex.OpSgetByte, dex.OpSgetChar, dex.OpSgetShort:
			c, offset := t.locateStaticField(f, in)
			r[in.A] = t.loadStatic(c, offset, t.Process.adjustAccessType(accessType(in.Op-dex.OpSget)))
		case dex.OpSput, dex.OpSputWide, dex.OpSputObject, dex.OpSputBoolean, dex.OpSputByte, dex.OpSputChar, dex.OpSputShort:
			c, offset := t.locateStaticField(f, in)
			t.storeStatic(c, offset, t.Process.adjustAccessType(accessType(in.Op-dex.OpSput)), r[in.A])
		case dex.OpInvokeVirtual, dex.OpInvokeSuper, dex.OpInvokeDirect, dex.OpInvokeStatic, dex.OpInvokeInterface:
			f.result = t.execCall(f, in)
		case dex.OpAddInt:
			r[in.A] = Int(r[in.B].Int() + r[in.C].Int())
		case dex.OpAddIntLit8:
			r[in.A] = Int(r[in.B].Int() + int32(in.Lit))
		case opFault:
			fault := f.method.Class.faults[in.Index]
			t.Throw(fault.Kind.GetErrorClass(), "%s", fault.Message)
		case link.OpInvalid:
			t.raiseSegfault("%s runs past its instructions", f.method)
		default:
			r[in.A] = t.computeArithmetic(in, r[in.B], r[in.C])
		}
		if taken {
			next = int(in.Target)
			t.ConsumeSteps(1)
		}
	}
}

func (t *Thread) checkArrayIndex(array *Object, i Value) int {
	if n := array.Len(); uint64(i.N) >= uint64(n) {
		t.Throw("Ljava/lang/ArrayIndexOutOfBoundsException;", "length=%d; index=%d", n, i.N)
	}
	return int(i.N)
}

// locateInstanceField returns the object, offset and access type of an iget or iput.
func (t *Thread) locateInstanceField(f *frame, in *link.Insn, access accessType) (*Object, int, accessType) {
	o, site := f.regs[in.B].Ref, f.getSite()
	var offset int
	if site.Binding == link.Offset {
		offset = site.Field.Offset
		if o != nil && !o.Class.link.Extends(site.Field.Owner) {
			t.explainOffset(f, site.Field, o.Class)
		}
	} else {
		offset = t.resolveFieldOperand(f, in, site, false).Offset
	}
	if o == nil && !t.Process.rules.Dalvik {
		t.Throw(errNull, "Attempt to access field '%s' on a null object reference", f.dex.File.Field(in.Index).FormatJava())
	}
	o.checkNotNull()
	return o, offset - headerBytes, t.Process.adjustAccessType(access)
}

// locateStaticField returns the class and offset of an sget or sput.
func (t *Thread) locateStaticField(f *frame, in *link.Insn) (*Class, int) {
	site := f.getSite()
	if site.Binding != link.Storage {
		field := t.resolveFieldOperand(f, in, site, true)
		t.InitClass(field.Class)
		return field.Class, field.Offset
	}
	c := t.loadCompiledType(f, site.Type, site.Init)
	if c.link != site.Field.Owner {
		t.explainOffset(f, site.Field, c)
	}
	return c, site.Field.Offset
}

func (t *Thread) resolveFieldOperand(f *frame, in *link.Insn, site *link.Site, static bool) *Field {
	field := f.dex.fields.get(in.Index)
	if field == nil || (field.Flags&Static != 0) != static {
		field = t.resolveField(f.dex, f.method.Class, in.Index, static)
	}
	if f.needsAccessCheck(site) || field.Class != f.method.Class && field.Flags&Public == 0 &&
		t.hasMterpAccessCheck(f, in, static) {
		referrer, named := f.method.Class, f.dex.types.get(f.dex.File.FieldID(in.Index).Class)
		t.checkMemberAccess(referrer, named, field.Class, field.Flags, "Field", field.Name)
		if in.IsPut() && field.Flags&Final != 0 && field.Class != referrer {
			t.Throw(errAccess, "Final field '%s' cannot be written to by method '%s'", field.Name, f.method)
		}
	}
	return field
}

// hasMterpAccessCheck reports whether the interpreter delegates in to an entry point of compiled code, which checks
// access even in a verified method.
func (t *Thread) hasMterpAccessCheck(f *frame, in *link.Insn, static bool) bool {
	if f.isCompiled() || f.method.Class.link.IsBoot {
		return false
	}
	if static {
		return t.Process.rules.ChecksStatics && in.Op != dex.OpSputObject
	}
	return t.Process.rules.ChecksFieldReads && !in.IsPut()
}
