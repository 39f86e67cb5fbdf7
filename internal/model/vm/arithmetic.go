package vm

import (
	"cmp"
	"math"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// computeArithmetic runs a comparison, a conversion or an arithmetic instruction on its operands b and c.
func (t *Thread) computeArithmetic(in *link.Insn, b, c Value) Value {
	op := in.Op
	if op >= dex.OpAddIntLit8 && op <= dex.OpUshrIntLit8 {
		op, c = op-dex.OpAddIntLit8+dex.OpAddInt, Long(in.Lit)
		if op == dex.OpSubInt {
			b, c = c, b
		}
	}
	switch {
	case op >= dex.OpAddInt && op <= dex.OpUshrLong:
		if c.N == 0 && (op == dex.OpDivInt || op == dex.OpRemInt || op == dex.OpDivLong || op == dex.OpRemLong) {
			t.Throw("Ljava/lang/ArithmeticException;", "divide by zero")
		}
		if op <= dex.OpUshrInt {
			return Int(link.ComputeIntOp(op, b.Int(), c.Int()))
		}
		return Long(link.ComputeIntOp(op, b.N, c.N))
	case op >= dex.OpAddFloat && op <= dex.OpRemFloat:
		return Float(computeFloatOp(op-dex.OpAddFloat, b.Float(), c.Float()))
	case op >= dex.OpAddDouble && op <= dex.OpRemDouble:
		return Double(computeFloatOp(op-dex.OpAddDouble, b.Double(), c.Double()))
	case op >= dex.OpNegInt && op <= dex.OpIntToShort:
		return computeUnaryOp(op, b)
	case op == dex.OpCmpLong:
		return Long(int64(cmp.Compare(b.N, c.N)))
	case op == dex.OpCmplFloat, op == dex.OpCmpgFloat:
		return compareFloats(float64(b.Float()), float64(c.Float()), op == dex.OpCmpgFloat)
	case op == dex.OpCmplDouble, op == dex.OpCmpgDouble:
		return compareFloats(b.Double(), c.Double(), op == dex.OpCmpgDouble)
	}
	t.ExitForMissingAPI("the instruction " + op.String())
	return Void
}

// computeFloatOp computes the nth of add, sub, mul, div and rem.
func computeFloatOp[T float32 | float64](n dex.Opcode, a, b T) T {
	switch n {
	case 0:
		return a + b
	case 1:
		return a - b
	case 2:
		return a * b
	case 3:
		return a / b
	}
	return T(math.Mod(float64(a), float64(b)))
}

func compareFloats(a, b float64, nanIsGreater bool) Value {
	switch {
	case a == b:
		return Int(0)
	case a > b, nanIsGreater && !(a < b):
		return Int(1)
	}
	return Int(-1)
}

func computeUnaryOp(op dex.Opcode, v Value) Value {
	switch op {
	case dex.OpNegInt:
		return Int(-v.Int())
	case dex.OpNotInt, dex.OpNotLong:
		return Long(^v.N)
	case dex.OpNegLong:
		return Long(-v.N)
	case dex.OpNegFloat:
		return Float(-v.Float())
	case dex.OpNegDouble:
		return Double(-v.Double())
	case dex.OpIntToLong, dex.OpLongToInt:
		return Int(v.Int())
	case dex.OpIntToFloat, dex.OpLongToFloat:
		return Float(float32(v.N))
	case dex.OpIntToDouble, dex.OpLongToDouble:
		return Double(float64(v.N))
	case dex.OpFloatToInt:
		return truncateFloat(float64(v.Float()), math.MaxInt32)
	case dex.OpFloatToLong:
		return truncateFloat(float64(v.Float()), math.MaxInt64)
	case dex.OpFloatToDouble:
		return Double(float64(v.Float()))
	case dex.OpDoubleToInt:
		return truncateFloat(v.Double(), math.MaxInt32)
	case dex.OpDoubleToLong:
		return truncateFloat(v.Double(), math.MaxInt64)
	case dex.OpDoubleToFloat:
		return Float(float32(v.Double()))
	case dex.OpIntToByte:
		return Long(int64(int8(v.N)))
	case dex.OpIntToChar:
		return Long(int64(uint16(v.N)))
	}
	return Long(int64(int16(v.N)))
}

// truncateFloat converts x as Java does: NaN becomes zero, and a value out of range is clamped to limit.
func truncateFloat(x float64, limit int64) Value {
	switch {
	case math.IsNaN(x):
		return Long(0)
	case x >= float64(limit):
		return Long(limit)
	case x <= float64(-limit-1):
		return Long(-limit - 1)
	}
	return Long(int64(x))
}
