package classlib

import (
	"strings"

	"github.com/patchproof/patchproof/internal/model/vm"
)

var boxTypes = map[string]string{
	"Z": "Ljava/lang/Boolean;", "B": "Ljava/lang/Byte;", "C": "Ljava/lang/Character;", "S": "Ljava/lang/Short;",
	"I": "Ljava/lang/Integer;", "J": "Ljava/lang/Long;", "F": "Ljava/lang/Float;", "D": "Ljava/lang/Double;",
}

// widenings lists the types that each primitive type converts to without a cast.
var widenings = map[string]string{
	"Z": "Z", "B": "BSIJFD", "C": "CIJFD", "S": "SIJFD",
	"I": "IJFD", "J": "JFD", "F": "FD", "D": "D",
}

// primitiveNames are the words in the names of accessors such as Field.getInt.
var primitiveNames = map[string]string{
	"Z": "Boolean", "B": "Byte", "C": "Char", "S": "Short", "I": "Int", "J": "Long", "F": "Float", "D": "Double",
}

type boxKey struct {
	primitive byte
	value     int8
}

func isPrimitive(descriptor string) bool { return len(descriptor) == 1 }

// boxValue turns a value of any type into an object. Small integers share one box, as valueOf promises.
func boxValue(t *vm.Thread, descriptor string, v vm.Value) vm.Value {
	switch {
	case descriptor == "V":
		return vm.Void
	case !isPrimitive(descriptor):
		return vm.Ref(v.Ref)
	case descriptor == "Z":
		return t.CallStatic(boxTypes["Z"], "valueOf(Z)Ljava/lang/Boolean;", v)
	}
	n := v.Long()
	if descriptor != "J" {
		n = int64(v.Int())
	}
	s, key := getState(t), boxKey{descriptor[0], int8(n)}
	shared := n == int64(key.value) && descriptor != "F" && descriptor != "D"
	if shared && s.boxes[key] != nil {
		return vm.Ref(s.boxes[key])
	}
	o := t.New(t.RequireBootClass(boxTypes[descriptor]))
	o.SetField("value", v)
	if shared {
		s.boxes[key] = o
	}
	return vm.Ref(o)
}

// widenPrimitive converts between primitive types, or reports that Java would need a cast.
func widenPrimitive(v vm.Value, from, to string) (vm.Value, bool) {
	if !isPrimitive(to) || !strings.Contains(widenings[from], to) {
		return vm.Void, false
	}
	n := v.Long()
	if from != "J" {
		n = int64(v.Int())
	}
	switch {
	case from == to:
		return v, true
	case from == "F":
		return vm.Double(float64(v.Float())), true
	case to == "F":
		return vm.Float(float32(n)), true
	case to == "D":
		return vm.Double(float64(n)), true
	}
	return vm.Long(n), true
}

// unboxValue converts an object for a variable of a class, as reflection does.
func unboxValue(o *vm.Object, to *vm.Class) (vm.Value, bool) {
	if !to.IsPrimitive() {
		return vm.Ref(o), o == nil || to.IsInstance(o)
	}
	for primitive, class := range boxTypes {
		if o != nil && o.Class.Name == class {
			return widenPrimitive(o.GetField("value"), primitive, to.Name)
		}
	}
	return vm.Void, false
}

// variable is a field or an array element that reflection reads or writes.
type variable struct {
	descriptor string
	class      func() *vm.Class
	get        func() vm.Value
	set        func(vm.Value)
}

// addAccessors adds get, set and their typed variants to own. find resolves their first two arguments.
func addAccessors(own methodTable, find func(t *vm.Thread, a []vm.Value, write bool) variable) methodTable {
	checkConversion := func(t *vm.Thread, v variable) func(vm.Value, bool) vm.Value {
		return func(converted vm.Value, ok bool) vm.Value {
			if !ok {
				throwException(t, "IllegalArgumentException", "invalid value for type %s", vm.ToJavaName(v.descriptor))
			}
			return converted
		}
	}
	own["get"] = func(t *vm.Thread, a []vm.Value) vm.Value {
		v := find(t, a, false)
		return boxValue(t, v.descriptor, v.get())
	}
	own["set"] = adaptVoid(func(t *vm.Thread, a []vm.Value) {
		v := find(t, a, true)
		v.set(checkConversion(t, v)(unboxValue(a[2].Ref, v.class())))
	})
	for primitive, name := range primitiveNames {
		own["get"+name] = func(t *vm.Thread, a []vm.Value) vm.Value {
			v := find(t, a, false)
			return checkConversion(t, v)(widenPrimitive(v.get(), v.descriptor, primitive))
		}
		own["set"+name] = adaptVoid(func(t *vm.Thread, a []vm.Value) {
			v := find(t, a, true)
			v.set(checkConversion(t, v)(widenPrimitive(a[2], primitive, v.descriptor)))
		})
	}
	return own
}
