package classlib

import (
	"slices"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// stringBuilder is the text of a StringBuilder or StringBuffer.
type stringBuilder struct{ units []uint16 }

func getStringBuilder(o *vm.Object) *stringBuilder {
	b, ok := o.Data.(*stringBuilder)
	if !ok {
		b = &stringBuilder{units: make([]uint16, 0, 48)}
		o.Data = b
	}
	return b
}

// ensureCapacity grows b to fit more additional code units, and charges the allocation to the heap.
func (b *stringBuilder) ensureCapacity(t *vm.Thread, more int) {
	if more > cap(b.units)-len(b.units) {
		t.AccountAllocation(2 * (len(b.units) + more))
		b.units = slices.Grow(b.units, len(b.units)+more)
	}
}

func appendASCII(t *vm.Thread, receiver vm.Value, ascii string) vm.Value {
	b := getStringBuilder(receiver.Ref)
	b.ensureCapacity(t, len(ascii))
	for i := range len(ascii) {
		b.units = append(b.units, uint16(ascii[i]))
	}
	return receiver
}

var appendNatives = methodTable{
	"append(L)": func(t *vm.Thread, a []vm.Value) vm.Value {
		if a[1].Ref == nil {
			return appendASCII(t, a[0], "null")
		}
		b, more := getStringBuilder(a[0].Ref), a[1].Ref.Chars()
		b.ensureCapacity(t, len(more))
		b.units = append(b.units, more...)
		return a[0]
	},
	"append(C)": func(t *vm.Thread, a []vm.Value) vm.Value {
		b := getStringBuilder(a[0].Ref)
		b.ensureCapacity(t, 1)
		b.units = append(b.units, uint16(a[1].Int()))
		return a[0]
	},
	"append(I)": func(t *vm.Thread, a []vm.Value) vm.Value { return appendASCII(t, a[0], strconv.Itoa(int(a[1].Int()))) },
	"append(J)": func(t *vm.Thread, a []vm.Value) vm.Value {
		return appendASCII(t, a[0], strconv.FormatInt(a[1].Long(), 10))
	},
}

var builderNatives = classTable{
	"java.lang.StringBuilder": appendNatives,
	"java.lang.StringBuffer":  appendNatives,
	"java.lang.AbstractStringBuilder": {
		"length": func(_ *vm.Thread, a []vm.Value) vm.Value { return toInt(len(getStringBuilder(a[0].Ref).units)) },
		"charAt": func(t *vm.Thread, a []vm.Value) vm.Value {
			return getChar(t, getStringBuilder(a[0].Ref).units, a[1].Int())
		},
		"toString": func(t *vm.Thread, a []vm.Value) vm.Value {
			return vm.Ref(t.NewStringChars(slices.Clone(getStringBuilder(a[0].Ref).units)))
		},
		"setLength": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			b, length := getStringBuilder(a[0].Ref), int(a[1].Int())
			if length < 0 {
				throwException(t, "StringIndexOutOfBoundsException", "length < 0: %d", length)
			}
			more := max(length-len(b.units), 0)
			b.ensureCapacity(t, more)
			b.units = append(b.units, make([]uint16, more)...)[:length]
		}),
		"splice": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			b, with := getStringBuilder(a[0].Ref), a[3].Ref.Chars()
			start, end := a[1].Int(), min(a[2].Int(), int32(len(b.units)))
			sliceChars(t, b.units, start, end)
			b.ensureCapacity(t, len(with))
			b.units = slices.Replace(b.units, int(start), int(end), with...)
		}),
		"reverseText": adaptVoid(func(_ *vm.Thread, a []vm.Value) {
			units := getStringBuilder(a[0].Ref).units
			slices.Reverse(units)
			for i := 0; i+1 < len(units); i++ {
				if utf16.DecodeRune(rune(units[i+1]), rune(units[i])) != utf8.RuneError {
					units[i], units[i+1] = units[i+1], units[i]
					i++
				}
			}
		}),
	},
}
