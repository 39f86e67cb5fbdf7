package classlib

import (
	"cmp"
	"math"
	"reflect"
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/vm"
)

// elementsPerStep is the number of elements that a native processes at the cost of one instruction.
const elementsPerStep = 64

var arrayNatives = classTable{
	"java.lang.System": {"arraycopy": copyArray},
	"java.lang.reflect.Array": addAccessors(methodTable{
		"newInstance": func(t *vm.Thread, a []vm.Value) vm.Value {
			element := a[0].Ref.AsClass()
			if element.Name == "V" {
				throwException(t, "IllegalArgumentException", "Can't allocate an array of void")
			}
			return vm.Ref(newArray(t, t.GetArrayClass(element), a[1].Int()))
		},
		"getLength": func(t *vm.Thread, a []vm.Value) vm.Value { return toInt(requireArray(t, a[0].Ref).Len()) },
	}, findArrayElement),
	"java.util.Arrays": {
		"slice": func(t *vm.Thread, a []vm.Value) vm.Value {
			from, start := a[0].Ref, a[1].Int()
			checkRange(t, from.Len(), start, 0)
			to := newArray(t, from.Class, a[2].Int())
			copyElements(from, int(start), to, 0, min(to.Len(), from.Len()-int(start)))
			return vm.Ref(to)
		},
		"same": func(_ *vm.Thread, a []vm.Value) vm.Value {
			x, y := a[0].Ref, a[1].Ref
			if x == nil || y == nil || x == y {
				return vm.Bool(x == y)
			}
			return vm.Bool(x.Len() == y.Len() && (x.Len() == 0 || reflect.DeepEqual(x.Data, y.Data)))
		},
		"checkBounds": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			checkBounds(t, int(a[0].Int()), a[1].Int(), a[2].Int())
		}),
		"sortPrimitives": sortPrimitives, "search": searchPrimitives,
	},
}

func newArray(t *vm.Thread, class *vm.Class, length int32) *vm.Object {
	if length < 0 {
		throwException(t, "NegativeArraySizeException", "%d", length)
	}
	return t.NewArray(class, int(length))
}

func checkBounds(t *vm.Thread, length int, start, end int32) {
	if start > end && (t.Process.API >= apilevel.Nougat || start >= 0 && int(end) <= length) {
		throwException(t, "IllegalArgumentException", "start > end: %d > %d", start, end)
	}
	checkRange(t, length, start, end-start)
}

func requireArray(t *vm.Thread, o *vm.Object) *vm.Object {
	if o == nil {
		throwException(t, "NullPointerException", "array == null")
	} else if !o.Class.IsArray() {
		throwException(t, "IllegalArgumentException", "Not an array: class %s", vm.ToJavaName(o.Class.Name))
	}
	return o
}

func findArrayElement(t *vm.Thread, a []vm.Value, _ bool) variable {
	array, i := requireArray(t, a[0].Ref), int(a[1].Int())
	if i < 0 || i >= array.Len() {
		throwException(t, "ArrayIndexOutOfBoundsException", "length=%d; index=%d", array.Len(), i)
	}
	return variable{
		descriptor: array.Class.Elem.Name,
		class:      func() *vm.Class { return array.Class.Elem },
		get:        func() vm.Value { return array.GetElement(i) },
		set:        func(v vm.Value) { array.SetElem(i, v) },
	}
}

func copyArray(t *vm.Thread, a []vm.Value) vm.Value {
	from, start, to, at, count := a[0].Ref, int(a[1].Int()), a[2].Ref, int(a[3].Int()), int(a[4].Int())
	switch {
	case from == nil:
		throwException(t, "NullPointerException", "src == null")
	case to == nil:
		throwException(t, "NullPointerException", "dst == null")
	case !from.Class.IsArray():
		throwException(t, "ArrayStoreException", "source of type %s is not an array", link.FormatTypeName(from.Class.Name))
	case !to.Class.IsArray():
		throwException(t, "ArrayStoreException", "destination of type %s is not an array", link.FormatTypeName(to.Class.Name))
	case start < 0 || at < 0 || count < 0 || start > from.Len()-count || at > to.Len()-count:
		throwException(t, "ArrayIndexOutOfBoundsException", "src.length=%d srcPos=%d dst.length=%d dstPos=%d length=%d",
			from.Len(), start, to.Len(), at, count)
	case from.Class != to.Class && (from.Class.Elem.IsPrimitive() || to.Class.Elem.IsPrimitive()):
		throwException(t, "ArrayStoreException", "%s and %s are incompatible array types",
			link.FormatTypeName(from.Class.Name), link.FormatTypeName(to.Class.Name))
	}
	t.ConsumeSteps(count / elementsPerStep)
	if from.Class == to.Class || to.Class.IsAssignableFrom(from.Class) {
		copyElements(from, start, to, at, count)
		return vm.Void
	}
	for i, o := range from.Refs()[start:][:count] {
		if o != nil && !to.Class.Elem.IsInstance(o) {
			throwException(t, "ArrayStoreException", "source[%d] of type %s cannot be stored in destination array of type %s",
				start+i, link.FormatTypeName(o.Class.Name), link.FormatTypeName(to.Class.Name))
		}
		to.Refs()[at+i] = o
	}
	return vm.Void
}

// copyElements copies count elements between two arrays with the same element representation.
func copyElements(from *vm.Object, start int, to *vm.Object, at, count int) {
	switch source := from.Data.(type) {
	case []byte:
		copy(to.Bytes()[at:], source[start:][:count])
	case []*vm.Object:
		copy(to.Refs()[at:], source[start:][:count])
	default:
		reflect.Copy(reflect.ValueOf(to.Data).Slice(at, at+count), reflect.ValueOf(source).Slice(start, start+count))
	}
}

func sortPrimitives(t *vm.Thread, a []vm.Value) vm.Value {
	array, start, end := a[0].Ref, a[1].Int(), a[2].Int()
	checkBounds(t, array.Len(), start, end)
	t.ConsumeSteps(int(end - start))
	values := make([]vm.Value, end-start)
	for i := range values {
		values[i] = array.GetElement(int(start) + i)
	}
	slices.SortFunc(values, getElementOrder(array))
	for i, v := range values {
		array.SetElem(int(start)+i, v)
	}
	return vm.Void
}

// compareFloats is Double.compare: NaN comes last, and -0 before 0.
func compareFloats(x, y float64) int {
	return cmp.Or(cmp.Compare(-y, -x), cmp.Compare(math.Copysign(1, x), math.Copysign(1, y)))
}

// getElementOrder returns the natural order of the elements of the primitive array.
func getElementOrder(array *vm.Object) func(x, y vm.Value) int {
	switch array.Class.Elem.Name {
	case "J":
		return func(x, y vm.Value) int { return cmp.Compare(x.Long(), y.Long()) }
	case "F":
		return func(x, y vm.Value) int { return compareFloats(float64(x.Float()), float64(y.Float())) }
	case "D":
		return func(x, y vm.Value) int { return compareFloats(x.Double(), y.Double()) }
	}
	return func(x, y vm.Value) int { return cmp.Compare(x.Int(), y.Int()) }
}

// searchPrimitives probes the same indexes as Java, which decides the result among equal elements.
func searchPrimitives(t *vm.Thread, a []vm.Value) vm.Value {
	array, low, high, key := a[0].Ref, int(a[1].Int()), int(a[2].Int())-1, a[3].Ref.GetElement(0)
	checkBounds(t, array.Len(), a[1].Int(), a[2].Int())
	for compare := getElementOrder(array); low <= high; {
		middle := (low + high) / 2
		switch sign := compare(array.GetElement(middle), key); {
		case sign < 0:
			low = middle + 1
		case sign > 0:
			high = middle - 1
		default:
			return toInt(middle)
		}
	}
	return toInt(^low)
}
