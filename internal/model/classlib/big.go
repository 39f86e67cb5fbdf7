package classlib

import (
	"math"
	"math/big"
	"slices"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// maxBigBits is far above any key size, and bounds the duration of one operation.
const maxBigBits = 1 << 14

func getBigInt(v vm.Value) *big.Int { return vm.GetData[*big.Int](v.Ref) }

func checkBitLength(t *vm.Thread, bits int) {
	if bits > maxBigBits {
		t.ExitForMissingAPI("java.math.BigInteger beyond 16384 bits")
	}
	t.ConsumeSteps(bits / 8)
}

func newBigInteger(t *vm.Thread, n *big.Int) vm.Value {
	checkBitLength(t, n.BitLen())
	return vm.Ref(newHandle(t, "Ljava/math/BigInteger;", n))
}

// countValueBits leaves out the sign bit of the two's complement.
func countValueBits(n *big.Int) int {
	if n.Sign() < 0 {
		n = new(big.Int).Not(n)
	}
	return n.BitLen()
}

func newPowerOfTwo(bits int) *big.Int { return new(big.Int).Lsh(big.NewInt(1), uint(bits)) }

func buildBigNatives() classTable {
	binary := func(op func(z, x, y *big.Int) *big.Int, invalidSigns ...int) vm.Func {
		return func(t *vm.Thread, a []vm.Value) vm.Value {
			checkDivisorSign(t, getBigInt(a[1]), invalidSigns...)
			return newBigInteger(t, op(new(big.Int), getBigInt(a[0]), getBigInt(a[1])))
		}
	}
	return classTable{"java.math.BigInteger": {
		"parse": parseBigInteger, "load": loadBigInteger, "modPow": computeModPow,
		"add": binary((*big.Int).Add), "subtract": binary((*big.Int).Sub), "multiply": binary((*big.Int).Mul),
		"divide": binary((*big.Int).Quo, 0), "remainder": binary((*big.Int).Rem, 0), "mod": binary((*big.Int).Mod, 0, -1),
		"and": binary((*big.Int).And), "or": binary((*big.Int).Or), "xor": binary((*big.Int).Xor),
		"valueOf":   func(t *vm.Thread, a []vm.Value) vm.Value { return newBigInteger(t, big.NewInt(a[0].Long())) },
		"signum":    func(_ *vm.Thread, a []vm.Value) vm.Value { return toInt(getBigInt(a[0]).Sign()) },
		"bitLength": func(_ *vm.Thread, a []vm.Value) vm.Value { return toInt(countValueBits(getBigInt(a[0]))) },
		"toString": func(t *vm.Thread, a []vm.Value) vm.Value {
			return newString(t, getBigInt(a[0]).Text(normalizeRadix(a[1])))
		},
		"longValue": func(_ *vm.Thread, a []vm.Value) vm.Value {
			return vm.Long(int64(new(big.Int).And(getBigInt(a[0]), new(big.Int).SetUint64(math.MaxUint64)).Uint64()))
		},
		"shiftLeft": func(t *vm.Thread, a []vm.Value) vm.Value {
			bits := int(a[1].Int())
			if bits < 0 {
				return newBigInteger(t, new(big.Int).Rsh(getBigInt(a[0]), uint(-bits)))
			}
			checkBitLength(t, bits)
			return newBigInteger(t, new(big.Int).Lsh(getBigInt(a[0]), uint(bits)))
		},
		"toByteArray": func(t *vm.Thread, a []vm.Value) vm.Value {
			out := make([]byte, countValueBits(getBigInt(a[0]))/8+1)
			return vm.Ref(t.NewBytes(new(big.Int).Mod(getBigInt(a[0]), newPowerOfTwo(8*len(out))).FillBytes(out)))
		},
	}}
}

func checkDivisorSign(t *vm.Thread, divisor *big.Int, invalidSigns ...int) {
	if slices.Contains(invalidSigns, divisor.Sign()) {
		throwException(t, "ArithmeticException", "BigInteger: bad divisor %v", divisor)
	}
}

func parseBigInteger(t *vm.Thread, a []vm.Value) vm.Value {
	digits := a[1].Ref.GetText()
	checkBitLength(t, len(digits))
	n, ok := new(big.Int).SetString(digits, normalizeRadix(a[2]))
	if !ok || normalizeRadix(a[2]) != int(a[2].Int()) {
		throwException(t, "NumberFormatException", "Invalid BigInteger: %s", digits)
	}
	a[0].Ref.Data = n
	return vm.Void
}

func loadBigInteger(t *vm.Thread, a []vm.Value) vm.Value {
	data := a[1].Ref.Bytes()
	checkBitLength(t, 8*len(data))
	n := new(big.Int).SetBytes(data)
	if sign := a[2].Int(); sign < 0 {
		n.Neg(n)
	} else if sign == 0 && int8(data[0]) < 0 {
		n.Sub(n, newPowerOfTwo(8*len(data)))
	}
	a[0].Ref.Data = n
	return vm.Void
}

func computeModPow(t *vm.Thread, a []vm.Value) vm.Value {
	exponent, modulus := getBigInt(a[1]), getBigInt(a[2])
	checkDivisorSign(t, modulus, 0, -1)
	t.ConsumeSteps(exponent.BitLen() * modulus.BitLen() / 8)
	n := new(big.Int).Exp(getBigInt(a[0]), exponent, modulus)
	if n == nil {
		throwException(t, "ArithmeticException", "BigInteger not invertible")
	}
	return newBigInteger(t, n)
}
