package link

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// regType is what the verifier knows of a register. From firstRef on it indexes verifier.types.
type regType int32

const (
	unset regType = iota
	conflict
	zero // the constant, which is also null
	narrow
	wide
	wideHigh
	firstRef
)

// refType is a reference type. Its class is nil if it could not be resolved.
type refType struct {
	class     *Class
	name      string
	precise   bool
	allocated int // until its constructor has run: 1 + the index of its new-instance, or -1 for this
}

func (v *verifier) internType(t refType) regType {
	if c := t.class; c != nil && c.Flags&Final != 0 && c.Elem == nil {
		t.precise = true
	}
	i, known := v.laterTypes[t]
	if !known {
		i = slices.Index(v.types[:min(len(v.types), maxLinearSearch)], t)
	}
	if i < 0 {
		i, v.types = len(v.types), append(v.types, t)
		if i == maxLinearSearch {
			v.laterTypes = map[refType]int{}
		}
		if i >= maxLinearSearch {
			v.laterTypes[t] = i
		}
	}
	return firstRef + regType(i)
}

func (v *verifier) internClassType(c *Class, name string) regType {
	return v.internType(refType{class: c, name: name})
}

// getRegisterKind returns the register type of a descriptor, or firstRef for any reference.
func getRegisterKind(descriptor string) regType {
	switch {
	case descriptor == "" || descriptor == "V":
		return unset
	case IsReference(descriptor):
		return firstRef
	case dex.CountRegisters(descriptor) == 2:
		return wide
	}
	return narrow
}

// loadType loads a type of a signature. Dalvik's lookupClassByDescriptor substitutes Object for a missing class.
func (v *verifier) loadType(descriptor string) regType {
	return v.loadTypeFrom(v.method.Owner, descriptor)
}

// loadTypeFrom is like loadType, but uses the loader of owner.
func (v *verifier) loadTypeFrom(owner *Class, descriptor string) regType {
	if t := getRegisterKind(descriptor); t != firstRef {
		return t
	}
	var c *Class
	if owner.IsBoot || !v.ahead { // a compiler's scope has the boot classes too
		c = v.FindBootClass(descriptor)
	}
	if c == nil && !owner.IsBoot {
		c = v.scope.Find(owner, descriptor)
	}
	if c == nil && v.Dalvik {
		c = v.FindBootClass(Object)
		if descriptor[0] == '[' {
			c = v.GetArrayClass(c)
		}
		descriptor = c.Name
	}
	return v.internClassType(c, descriptor)
}

func (v *verifier) internBootType(descriptor string) regType {
	return v.internClassType(v.FindBootClass(descriptor), descriptor)
}

func (v *verifier) setRegister(r uint16, t regType) {
	if int(r) >= int(v.code.Item.Registers) || t == wide && int(r)+1 >= int(v.code.Item.Registers) {
		v.rejectMethod("register v%d is out of range", r)
	}
	v.regs[r] = t
	if t == wide {
		v.regs[r+1] = wideHigh
	}
}

// getReference returns the type of the reference in register r. The type of null has no name.
func (v *verifier) getReference(r uint16) refType {
	t := v.regs[r]
	if t == zero {
		return refType{}
	}
	if t < firstRef {
		v.rejectMethod("register v%d does not contain a reference", r)
	}
	return v.types[t-firstRef]
}

// checkRegister is RegisterLine::VerifyRegisterType.
func (v *verifier) checkRegister(r uint16, expected regType) {
	actual := v.regs[r]
	switch {
	case expected >= firstRef:
		have := v.getReference(r)
		if have.allocated != 0 {
			v.rejectMethod("register v%d contains an uninitialized reference", r)
		}
		v.checkAssignment(v.types[expected-firstRef], have)
	case expected == narrow && (actual == narrow || actual == zero):
	case expected == wide && actual == wide && v.regs[r+1] == wideHigh:
	default:
		v.rejectMethod("register v%d contains the wrong kind of value", r)
	}
}

func (v *verifier) checkAssignment(to, from refType) {
	if from.name == "" || to.name == Object || to.class == from.class && to.name == from.name ||
		to.class != nil && to.class.IsInterface() {
		return
	}
	if recorder, ok := v.scope.(assignmentRecorder); ok {
		recorder.recordAssignment(Assignment{From: from.name, To: to.name})
	}
	switch {
	case to.class == nil || from.class == nil:
		if to.name != "["+Object || from.name[0] != '[' {
			kind := NoClass
			if v.MissingReturnIsHard && v.code.Insns[v.at].isReturn() {
				kind = badType
			}
			v.recordFault(kind, "%s may not be a %s", FormatTypeName(from.name), FormatTypeName(to.name))
		}
	case !mayBeAssignable(to.class, from.class):
		v.recordFault(badType, "%s is not a %s", FormatTypeName(from.name), FormatTypeName(to.name))
	}
}

// mayBeAssignable accepts any interface, as verifiers do, and any class whose hierarchy is unknown.
func mayBeAssignable(to, from *Class) bool {
	for to.Elem != nil && from.Elem != nil {
		to, from = to.Elem, from.Elem
	}
	if to.IsPrimitive() || from.IsPrimitive() {
		return to == from
	}
	return to.IsInterface() || to.Opaque || from.FindOpaqueAncestor() != nil || to.IsAssignableFrom(from)
}

func (v *verifier) mergeTypes(a, b regType) regType {
	a, b = min(a, b), max(a, b)
	switch {
	case a == zero && b == narrow:
		return narrow
	case b < firstRef || a != zero && a < firstRef || v.types[b-firstRef].allocated != 0:
		return conflict
	case a == zero:
		return b
	}
	x, y := v.types[a-firstRef], v.types[b-firstRef]
	switch {
	case x.allocated != 0:
		return conflict
	case x.name == Object || y.name == Object:
		return v.internBootType(Object)
	case x.class == nil:
		return v.internClassType(nil, x.name)
	case y.class == nil:
		return v.internClassType(nil, y.name)
	}
	c := v.joinClasses(x.class, y.class)
	return v.internClassType(c, c.Name)
}

// joinClasses is RegType::ClassJoin.
func (v *verifier) joinClasses(a, b *Class) *Class {
	switch {
	case a.IsAssignableFrom(b):
		return a
	case b.IsAssignableFrom(a):
		return b
	case a.FindOpaqueAncestor() != nil:
		return a.FindOpaqueAncestor()
	case b.FindOpaqueAncestor() != nil:
		return b.FindOpaqueAncestor()
	case a.Elem != nil && b.Elem != nil && !a.Elem.IsPrimitive() && !b.Elem.IsPrimitive():
		return v.GetArrayClass(v.joinClasses(a.Elem, b.Elem))
	}
	for !b.Extends(a) {
		a = a.Super
	}
	return a
}

// getArithmeticKinds returns the kinds of an arithmetic instruction's result and its operands B and C.
func getArithmeticKinds(op dex.Opcode) (result, b, c regType) {
	kind := func(words byte) regType { return narrow + regType(words-'1') }
	switch {
	case op >= dex.OpCmplFloat && op <= dex.OpCmpgFloat:
		return narrow, narrow, narrow
	case op >= dex.OpCmplDouble && op <= dex.OpCmpLong:
		return narrow, wide, wide
	case op >= dex.OpNegInt && op <= dex.OpIntToShort:
		const results, operands = "112212212112122121111", "112212111222111222111"
		return kind(results[op-dex.OpNegInt]), kind(operands[op-dex.OpNegInt]), unset
	case op >= dex.OpAddInt && op <= dex.OpUshrInt, op >= dex.OpAddFloat && op <= dex.OpRemFloat:
		return narrow, narrow, narrow
	case op >= dex.OpShlLong && op <= dex.OpUshrLong:
		return wide, wide, narrow
	case op >= dex.OpAddLong && op <= dex.OpRemDouble:
		return wide, wide, wide
	case op >= dex.OpAddIntLit8 && op <= dex.OpUshrIntLit8:
		return narrow, narrow, unset
	}
	return unset, unset, unset
}
