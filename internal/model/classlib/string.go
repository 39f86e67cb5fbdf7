package classlib

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/text/cases"
	"golang.org/x/text/language"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/vm"
)

var stringNatives = classTable{
	"java.lang.String": {
		"fill": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			units := sliceChars(t, vm.GetData[[]uint16](a[1].Ref), a[2].Int(), a[2].Int()+a[3].Int())
			t.AccountAllocation(2 * len(units))
			a[0].Ref.SetChars(slices.Clone(units))
		}),
		"decode": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			units := decodeString(canonicalizeCharset(t, a[4]), sliceBytes(t, a[1:]))
			t.AccountAllocation(2 * len(units))
			a[0].Ref.SetChars(units)
		}),
		"encode": func(t *vm.Thread, a []vm.Value) vm.Value {
			return vm.Ref(t.NewBytes(encodeString(canonicalizeCharset(t, a[1]), a[0].Ref.Chars())))
		},
		"length": func(_ *vm.Thread, a []vm.Value) vm.Value { return toInt(len(a[0].Ref.Chars())) },
		"charAt": func(t *vm.Thread, a []vm.Value) vm.Value { return getChar(t, a[0].Ref.Chars(), a[1].Int()) },
		"equals": func(t *vm.Thread, a []vm.Value) vm.Value {
			other := a[1].Ref
			checkWording(t, a[0].Ref, other)
			return vm.Bool(other != nil && other.Class == a[0].Ref.Class && slices.Equal(a[0].Ref.Chars(), other.Chars()))
		},
		"hashCode": func(_ *vm.Thread, a []vm.Value) vm.Value {
			var hash int32
			for _, unit := range a[0].Ref.Chars() {
				hash = 31*hash + int32(unit)
			}
			return vm.Int(hash)
		},
		"compareTo": func(_ *vm.Thread, a []vm.Value) vm.Value {
			x, y := a[0].Ref.Chars(), a[1].Ref.Chars()
			for i := range min(len(x), len(y)) {
				if x[i] != y[i] {
					return toInt(int(x[i]) - int(y[i]))
				}
			}
			return toInt(len(x) - len(y))
		},
		"concat": func(t *vm.Thread, a []vm.Value) vm.Value {
			return vm.Ref(t.NewStringChars(slices.Concat(a[0].Ref.Chars(), a[1].Ref.Chars())))
		},
		"indexOf(II)": func(_ *vm.Thread, a []vm.Value) vm.Value {
			return findFirstIndex(a, encodeCodePoint(a[1].Int()))
		},
		"indexOf(LI)": func(t *vm.Thread, a []vm.Value) vm.Value {
			checkWording(t, a[0].Ref, a[1].Ref)
			return findFirstIndex(a, a[1].Ref.Chars())
		},
		"lastIndexOf(II)": func(_ *vm.Thread, a []vm.Value) vm.Value { return findLastIndex(a, encodeCodePoint(a[1].Int())) },
		"lastIndexOf(LI)": func(_ *vm.Thread, a []vm.Value) vm.Value { return findLastIndex(a, a[1].Ref.Chars()) },
		"startsWith": func(t *vm.Thread, a []vm.Value) vm.Value {
			checkWording(t, a[0].Ref, a[1].Ref)
			return vm.Bool(hasSubstringAt(a[0].Ref.Chars(), a[1].Ref.Chars(), int(a[2].Int())))
		},
		"substring": func(t *vm.Thread, a []vm.Value) vm.Value {
			units := a[0].Ref.Chars()
			if part := sliceChars(t, units, a[1].Int(), a[2].Int()); len(part) < len(units) {
				return vm.Ref(t.NewStringChars(part))
			}
			return a[0]
		},
		"replace": func(t *vm.Thread, a []vm.Value) vm.Value {
			units := slices.Clone(a[0].Ref.Chars())
			for i, unit := range units {
				if int32(unit) == a[1].Int() {
					units[i] = uint16(a[2].Int())
				}
			}
			return vm.Ref(t.NewStringChars(units))
		},
		"toLowerCase": adaptCaser(cases.Lower),
		"toUpperCase": adaptCaser(cases.Upper),
		"toCharArray": func(t *vm.Thread, a []vm.Value) vm.Value {
			array := t.NewArray(t.RequireBootClass("[C"), len(a[0].Ref.Chars()))
			copy(vm.GetData[[]uint16](array), a[0].Ref.Chars())
			return vm.Ref(array)
		},
		"intern":           func(t *vm.Thread, a []vm.Value) vm.Value { return vm.Ref(t.Intern(a[0].Ref)) },
		"splitAtCharacter": splitAtCharacter,
	},
	"java.nio.charset.Charset": {
		"canonical": func(t *vm.Thread, a []vm.Value) vm.Value { return newString(t, canonicalizeCharset(t, a[0])) },
	},
	"java.lang.Character": {
		"isDigit": adaptRunePredicate(unicode.IsDigit), "isLetter": adaptRunePredicate(unicode.IsLetter),
		"isUpperCase": adaptRunePredicate(unicode.IsUpper), "isLowerCase": adaptRunePredicate(unicode.IsLower),
		"isWhitespace": adaptRunePredicate(func(r rune) bool {
			return r >= 0x1c && r <= 0x1f || unicode.IsSpace(r) && !strings.ContainsRune("\u0085\u00a0\u2007\u202f", r)
		}),
		"toUpperCase": func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Int(unicode.ToUpper(a[0].Int())) },
		"toLowerCase": func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Int(unicode.ToLower(a[0].Int())) },
	},
}

func adaptRunePredicate(test func(rune) bool) vm.Func {
	return func(_ *vm.Thread, a []vm.Value) vm.Value { return vm.Bool(test(a[0].Int())) }
}

func adaptCaser(caser func(language.Tag, ...cases.Option) cases.Caser) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value {
		if changed := dex.EncodeUTF16(caser(language.Und).String(a[0].Ref.GetText())); !slices.Equal(changed,
			a[0].Ref.Chars()) {
			return vm.Ref(t.NewStringChars(changed))
		}
		return a[0]
	}
}

func getChar(t *vm.Thread, units []uint16, i int32) vm.Value {
	if i < 0 || int(i) >= len(units) {
		throwException(t, "StringIndexOutOfBoundsException", "length=%d; index=%d", len(units), i)
	}
	return vm.Int(int32(units[i]))
}

func sliceChars(t *vm.Thread, units []uint16, start, end int32) []uint16 {
	if start < 0 || start > end || int(end) > len(units) {
		throwException(t, "StringIndexOutOfBoundsException", "length=%d; regionStart=%d; regionLength=%d",
			len(units), start, end-start)
	}
	return units[start:end:end]
}

func encodeCodePoint(c int32) []uint16 {
	if c < 0 || c > 0xffff {
		high, low := utf16.EncodeRune(c)
		return []uint16{uint16(high), uint16(low)}
	}
	return []uint16{uint16(c)}
}

func hasSubstringAt(units, part []uint16, at int) bool {
	return at >= 0 && at <= len(units)-len(part) && slices.Equal(units[at:at+len(part)], part)
}

// findFirstIndex searches the string a[0] for part, starting at index a[2].
func findFirstIndex(a []vm.Value, part []uint16) vm.Value {
	units := a[0].Ref.Chars()
	for at := min(max(int(a[2].Int()), 0), len(units)); at <= len(units)-len(part); at++ {
		if hasSubstringAt(units, part, at) {
			return toInt(at)
		}
	}
	return toInt(-1)
}

func findLastIndex(a []vm.Value, part []uint16) vm.Value {
	units := a[0].Ref.Chars()
	at := min(int(a[2].Int()), len(units))
	for at >= 0 && !hasSubstringAt(units, part, at) {
		at--
	}
	return toInt(max(at, -1))
}

func splitAtCharacter(t *vm.Thread, a []vm.Value) vm.Value {
	const special = `\?*+[](){}^$.|`
	pattern, limit := a[1].Ref.Chars(), int(a[2].Int())
	escaped := len(pattern) == 2 && pattern[0] == '\\'
	if len(pattern) != 1 && !escaped || strings.ContainsRune(special, rune(pattern[len(pattern)-1])) != escaped {
		return vm.Void
	}
	var parts [][]uint16
	rest := a[0].Ref.Chars()
	for limit <= 0 || len(parts) < limit-1 {
		at := slices.Index(rest, pattern[len(pattern)-1])
		if at < 0 {
			break
		}
		parts, rest = append(parts, rest[:at:at]), rest[at+1:]
	}
	parts = append(parts, rest)
	for trim := limit == 0 && len(parts) > 1; trim && len(parts) > 0 && len(parts[len(parts)-1]) == 0; {
		parts = parts[:len(parts)-1]
	}
	return mapToArray(t, stringType, parts, t.NewStringChars)
}
