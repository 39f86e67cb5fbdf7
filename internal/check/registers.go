package check

import (
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

type valueKind uint8

// The kinds of registerValue, with the meaning of its number.
const (
	unknownValue  valueKind = iota
	intValue                // the constant
	stringValue             // a string index
	classValue              // a type index
	primitiveType           // the character of the descriptor of a primitive's Class object
	arrayValue              // the index of the new-array instruction
	sdkLevel                // none: the value is Build.VERSION.SDK_INT
	sdkDependent            // none: the value was computed from the platform's version
	varyingInt              // none: the value is one of several int constants
)

// registerValue is what constant propagation knows about a register.
type registerValue struct {
	kind   valueKind
	number int32
}

func mergeRegisterValues(a, b registerValue) registerValue {
	isInt := func(v registerValue) bool { return v.kind == intValue || v.kind == varyingInt }
	switch {
	case a == b:
		return a
	case a.dependsOnSDK() || b.dependsOnSDK():
		return registerValue{kind: sdkDependent}
	case isInt(a) && isInt(b):
		return registerValue{kind: varyingInt}
	}
	return registerValue{}
}

func (v registerValue) dependsOnSDK() bool { return v.kind == sdkLevel || v.kind == sdkDependent }

// writesRegister reports whether in stores a new value in its register A.
func writesRegister(in *link.Insn) bool {
	switch op := in.Op; {
	case op >= dex.OpMove && op <= dex.OpMoveException, op >= dex.OpConst4 && op <= dex.OpConstClass,
		op >= dex.OpInstanceOf && op <= dex.OpNewArray, op >= dex.OpCmplFloat && op <= dex.OpCmpLong,
		op >= dex.OpAget && op < dex.OpAput, op >= dex.OpNegInt && op <= dex.OpUshrIntLit8,
		op == dex.OpConstMethodHandle, op == dex.OpConstMethodType:
		return true
	}
	return in.IsFieldAccess() && !in.IsPut()
}

// propagateConstants computes the registers of code, which must be valid, and returns false if it is too large. It
// calls visit with the registers before each reachable instruction, last with their final values. visit returns the
// value of a field read, or the result of a call or of filled-new-array.
func propagateConstants(code *link.Code, visit func(i int, regs []registerValue) registerValue) bool {
	result := int(code.Item.Registers) + 1 // an additional register, for move-result
	return link.Propagate(code, make([]registerValue, result+1), mergeRegisterValues, func(i int, regs []registerValue) {
		in, value := &code.Insns[i], visit(i, regs)
		switch op := in.Op; {
		case op == dex.OpMove, op == dex.OpMoveObject:
			value = regs[in.B]
		case op == dex.OpMoveResult, op == dex.OpMoveResultObject:
			value = regs[result]
		case op == dex.OpConst:
			value = registerValue{intValue, int32(in.Lit)}
		case op == dex.OpConstString:
			value = registerValue{stringValue, int32(in.Index)}
		case op == dex.OpConstClass:
			value = registerValue{classValue, int32(in.Index)}
		case op == dex.OpNewArray:
			value = registerValue{arrayValue, int32(i)}
		case op >= dex.OpAddInt && op <= dex.OpUshrIntLit8 &&
			(regs[in.B].dependsOnSDK() || op < dex.OpAddIntLit16 && regs[in.C].dependsOnSDK()):
			value = registerValue{kind: sdkDependent}
		}
		regs[result] = value
		if writesRegister(in) {
			regs[in.A] = value
		}
	})
}
