package classlib

import (
	"errors"
	"math"
	"math/bits"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/model/vm"
)

var numberNatives = classTable{
	"java.lang.Byte": {"valueOf": newBoxer("B")}, "java.lang.Short": {"valueOf": newBoxer("S")},
	"java.lang.Character": {"valueOf": newBoxer("C")}, "java.lang.Integer": {"valueOf": newBoxer("I")},
	"java.lang.Long": {
		"valueOf": newBoxer("J"),
		"parse":   parseInteger,
		"toString": func(t *vm.Thread, a []vm.Value) vm.Value {
			return newString(t, strconv.FormatInt(a[0].Long(), normalizeRadix(a[1])))
		},
		"toUnsigned": func(t *vm.Thread, a []vm.Value) vm.Value {
			return newString(t, strconv.FormatUint(uint64(a[0].Long()), normalizeRadix(a[1])))
		},
		"bitCount":              adaptBitFunction(bits.OnesCount64),
		"numberOfLeadingZeros":  adaptBitFunction(bits.LeadingZeros64),
		"numberOfTrailingZeros": adaptBitFunction(bits.TrailingZeros64),
		"reverse":               adaptBitFunction(bits.Reverse64),
		"reverseBytes":          adaptBitFunction(bits.ReverseBytes64),
	},
	"java.lang.Float": {
		"valueOf":    newBoxer("F"),
		"parseFloat": func(t *vm.Thread, a []vm.Value) vm.Value { return vm.Float(float32(parseFloat(t, a[0], 32))) },
		"toString": func(t *vm.Thread, a []vm.Value) vm.Value {
			return newString(t, formatFloat(float64(a[0].Float()), 32))
		},
		"floatToRawIntBits": func(_ *vm.Thread, a []vm.Value) vm.Value {
			return vm.Int(int32(math.Float32bits(a[0].Float())))
		},
		"intBitsToFloat": func(_ *vm.Thread, a []vm.Value) vm.Value {
			return vm.Float(math.Float32frombits(uint32(a[0].Int())))
		},
	},
	"java.lang.Double": {
		"valueOf":     newBoxer("D"),
		"parseDouble": func(t *vm.Thread, a []vm.Value) vm.Value { return vm.Double(parseFloat(t, a[0], 64)) },
		"toString": func(t *vm.Thread, a []vm.Value) vm.Value {
			return newString(t, formatFloat(a[0].Double(), 64))
		},
		"doubleToRawLongBits": func(_ *vm.Thread, a []vm.Value) vm.Value {
			return vm.Long(int64(math.Float64bits(a[0].Double())))
		},
		"longBitsToDouble": func(_ *vm.Thread, a []vm.Value) vm.Value {
			return vm.Double(math.Float64frombits(uint64(a[0].Long())))
		},
	},
	"java.util.Formatter": {
		"digits": func(t *vm.Thread, a []vm.Value) vm.Value {
			return newString(t, formatDigits(a[0].Double(), byte(a[1].Int()), int(a[2].Int()), t.Process.API))
		},
	},
	"java.lang.Math": buildMathNatives(),
}

// newBoxer returns the valueOf method of the box class of primitive.
func newBoxer(primitive string) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value { return boxValue(t, primitive, a[0]) }
}

func buildMathNatives() methodTable {
	own := methodTable{}
	for name, f := range map[string]func(float64) float64{
		"sqrt": math.Sqrt, "cbrt": math.Cbrt, "sin": math.Sin, "cos": math.Cos, "tan": math.Tan,
		"asin": math.Asin, "acos": math.Acos, "atan": math.Atan, "exp": math.Exp, "log": math.Log, "log10": computeLog10,
		"floor": math.Floor, "ceil": math.Ceil, "rint": math.RoundToEven, "abs": math.Abs,
	} {
		own[name] = func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Double(f(a[0].Double())) }
	}
	for name, f := range map[string]func(x, y float64) float64{
		"pow": math.Pow, "atan2": math.Atan2, "hypot": math.Hypot,
		"min": func(x, y float64) float64 { return min(x, y) }, "max": func(x, y float64) float64 { return max(x, y) },
	} {
		own[name] = func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Double(f(a[0].Double(), a[1].Double())) }
	}
	return own
}

// computeLog10 is exact for a power of ten, as Java requires and math.Log10 is not.
func computeLog10(x float64) float64 {
	approximation := math.Log10(x)
	if exponent := math.Round(approximation); math.Pow10(int(exponent)) == x && x > 0 {
		return exponent
	}
	return approximation
}

func adaptBitFunction[T int | uint64](f func(uint64) T) vm.Func {
	return func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Long(int64(f(uint64(a[0].Long())))) }
}

func normalizeRadix(v vm.Value) int {
	if v.Int() < 2 || v.Int() > 36 {
		return 10
	}
	return int(v.Int())
}

func parseInteger(t *vm.Thread, a []vm.Value) vm.Value {
	digits, base, size := "null", normalizeRadix(a[1]), int(a[2].Int())
	if a[0].Ref != nil {
		digits = a[0].Ref.GetText()
	}
	n, err := strconv.ParseInt(digits, base, size)
	switch {
	case err == nil && a[0].Ref != nil && base == int(a[1].Int()) && (digits[0] != '+' || t.Process.API >= apilevel.ART):
		return vm.Long(n)
	case t.Process.API >= apilevel.Nougat:
		return throwException(t, "NumberFormatException", `For input string: "%s"`, digits)
	case size == 64:
		return throwException(t, "NumberFormatException", `Invalid long: "%s"`, digits)
	}
	return throwException(t, "NumberFormatException", `Invalid int: "%s"`, digits)
}

var floatSyntax = sync.OnceValue(func() *regexp.Regexp {
	const digits = `[\d.]+(?:[eE][+-]?\d+)?|0[xX][[:xdigit:].]+[pP][+-]?\d+`
	return regexp.MustCompile(`^([+-]?)(?:(NaN|Infinity)|(` + digits + `)[fFdD]?)$`)
})

func parseFloat(t *vm.Thread, v vm.Value, size int) float64 {
	if parts := floatSyntax().FindStringSubmatch(strings.TrimSpace(v.Ref.GetText())); parts != nil {
		if parts[2] == "NaN" {
			return math.Float64frombits(0x7ff8 << 48)
		}
		if f, err := strconv.ParseFloat(parts[1]+parts[2]+parts[3], size); !errors.Is(err, strconv.ErrSyntax) {
			return f
		}
	}
	throwException(t, "NumberFormatException", `Invalid number: "%s"`, v.Ref.GetText())
	return 0
}

// formatFloat is Double.toString and Float.toString.
func formatFloat(f float64, size int) string {
	withPoint := func(digits string) string {
		if strings.Contains(digits, ".") {
			return digits
		}
		return digits + ".0"
	}
	switch magnitude := math.Abs(f); {
	case math.IsNaN(f):
		return "NaN"
	case math.IsInf(f, 0):
		return strings.TrimPrefix(strconv.FormatFloat(f, 'f', 0, 64), "+") + "inity"
	case magnitude == 0 || magnitude >= 1e-3 && magnitude < 1e7:
		return withPoint(strconv.FormatFloat(f, 'f', -1, size))
	}
	digits := strconv.FormatFloat(f, 'e', -1, size)
	if !strings.Contains(digits, ".") { // Java shows two digits at least, and the nearest two.
		digits = strconv.FormatFloat(f, 'e', 1, size)
	}
	mantissa, exponent, _ := strings.Cut(digits, "e")
	power, _ := strconv.Atoi(exponent)
	return mantissa + "E" + strconv.Itoa(power)
}

// formatDigits is %f and %e. Java rounds the shortest decimal form half up, where Go rounds the
// exact value half to even. Before API 24 ICU rounds the shortest form half to even.
func formatDigits(f float64, conversion byte, precision, api int) string {
	shortest, _, _ := strings.Cut(strconv.FormatFloat(f, conversion, -1, 64), "e")
	if _, fraction, _ := strings.Cut(shortest, "."); len(fraction) == precision+1 && fraction[precision] == '5' {
		direction := 2 * f
		digits := strings.Replace(shortest, ".", "", 1)
		if api < apilevel.Nougat && digits[len(digits)-2]%2 == 0 {
			direction = 0
		}
		f = math.Nextafter(f, direction)
	}
	return strconv.FormatFloat(f, conversion, precision, 64)
}
