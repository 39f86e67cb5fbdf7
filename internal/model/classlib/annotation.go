package classlib

import (
	"math"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/vm"
)

const annotationType = "Ljava/lang/annotation/Annotation;"

var valueTypes = map[dex.ValueKind]string{
	dex.ValueBoolean: "Z", dex.ValueByte: "B", dex.ValueChar: "C", dex.ValueShort: "S",
	dex.ValueInt: "I", dex.ValueLong: "J", dex.ValueFloat: "F", dex.ValueDouble: "D",
}

var annotationNatives = classTable{
	"java.lang.Class": {
		"getDeclaredAnnotations": getDeclaredAnnotations,
		"attribute": adaptClassMethod(func(t *vm.Thread, c *vm.Class, a []vm.Value) vm.Value {
			value := findSystemElement(readAnnotations(c).Class, a[0].Ref.GetText(), a[1].Ref.GetText())
			return decodeConstant(t, c, value, t.RequireBootClass(objectType))
		}),
	},
	"patchproof.builtin.Generics": {
		"signature": func(t *vm.Thread, a []vm.Value) vm.Value {
			_, list := findAnnotations(a[0].Ref)
			pieces := findSystemElement(list, "Signature", "value")
			if pieces == nil {
				return vm.Void
			}
			var signature strings.Builder
			for _, piece := range pieces.Array {
				part, _ := piece.Ref.(dex.StringRef)
				signature.WriteString(string(part))
			}
			return newString(t, signature.String())
		},
		"resolve": func(t *vm.Thread, a []vm.Value) vm.Value {
			owner, _ := findAnnotations(a[0].Ref)
			return toClassValue(resolveType(t, owner, a[1].Ref.GetText()))
		},
	},
	"java.lang.reflect.AccessibleObject": {"getDeclaredAnnotations": getDeclaredAnnotations},
	"java.lang.reflect.Invokable": {
		"getExceptionTypes": adaptMemberGetter(func(t *vm.Thread, m *vm.Method) vm.Value {
			annotations := readAnnotations(m.Class).Methods[findMethodIndex(m)]
			if thrown := findSystemElement(annotations, "Throws", "value"); thrown != nil {
				return decodeConstant(t, m.Class, thrown, t.RequireBootClass("["+classType))
			}
			return newClassArray(t, nil)
		}),
		"getParameterAnnotations": adaptMemberGetter(func(t *vm.Thread, m *vm.Method) vm.Value {
			lists := make([][]dex.Annotation, len(m.Params))
			copy(lists, readAnnotations(m.Class).Params[findMethodIndex(m)])
			return mapToArray(t, "["+annotationType, lists, func(list []dex.Annotation) *vm.Object {
				return newAnnotationArray(t, m.Class, list).Ref
			})
		}),
	},
	"java.lang.reflect.Method": {
		"getDefaultValue": adaptMemberGetter(func(t *vm.Thread, m *vm.Method) vm.Value {
			defaults := findSystemElement(readAnnotations(m.Class).Class, "AnnotationDefault", "value")
			if defaults == nil || defaults.Annotation == nil {
				return vm.Void
			}
			return decodeConstant(t, m.Class, findElement(*defaults.Annotation, m.Name), resolveType(t, m.Class, m.Return))
		}),
	},
}

// findAnnotations returns the class and the annotations of a Class, Field, Method or Constructor.
func findAnnotations(o *vm.Object) (*vm.Class, []dex.Annotation) {
	switch member := o.Data.(type) {
	case *vm.Field:
		return member.Class, findFieldAnnotations(member)
	case *vm.Method:
		return member.Class, readAnnotations(member.Class).Methods[findMethodIndex(member)]
	}
	return o.AsClass(), readAnnotations(o.AsClass()).Class
}

func getDeclaredAnnotations(t *vm.Thread, a []vm.Value) vm.Value {
	owner, list := findAnnotations(a[0].Ref)
	return newAnnotationArray(t, owner, list)
}

// readAnnotations is empty for a class that has no dex, or whose annotations are malformed.
func readAnnotations(c *vm.Class) (all dex.Annotations) {
	if def := c.Def(); def != nil {
		all, _ = c.Dex.File.ReadAnnotations(*def)
	}
	return all
}

func findMethodIndex(m *vm.Method) uint32 {
	if m.Class.Dex != nil {
		ref := dex.MethodRef{Class: m.Class.Name, Name: m.Name, Proto: dex.Proto(m.Sig)}
		if i, ok := m.Class.Dex.File.FindMethod(ref); ok {
			return i
		}
	}
	return dex.NoIndex
}

func findFieldAnnotations(f *vm.Field) []dex.Annotation {
	for i, list := range readAnnotations(f.Class).Fields {
		if f.Class.Dex.File.Field(i).Name == f.Name {
			return list
		}
	}
	return nil
}

// findSystemElement finds an element of one of the annotations in dalvik.annotation.
func findSystemElement(list []dex.Annotation, annotation, element string) *dex.Value {
	for _, a := range list {
		if a.Type == "Ldalvik/annotation/"+annotation+";" {
			return findElement(a, element)
		}
	}
	return nil
}

func findElement(a dex.Annotation, name string) *dex.Value {
	if i := slices.IndexFunc(a.Elements, func(e dex.Element) bool { return e.Name == name }); i >= 0 {
		return &a.Elements[i].Value
	}
	return nil
}

// newAnnotationArray instantiates the runtime-visible annotations in list, except those whose class is missing.
func newAnnotationArray(t *vm.Thread, owner *vm.Class, list []dex.Annotation) vm.Value {
	var made []*vm.Object
	for _, a := range list {
		if a.Visibility == dex.VisibilityRuntime && t.Try(func() { resolveType(t, owner, a.Type) }) == nil {
			made = append(made, newAnnotation(t, owner, a).Ref)
		}
	}
	return vm.Ref(t.NewRefs("["+annotationType, made))
}

func newAnnotation(t *vm.Thread, owner *vm.Class, a dex.Annotation) vm.Value {
	class := resolveType(t, owner, a.Type)
	var pairs []*vm.Object
	for _, m := range class.ListMethods() {
		if value := findElement(a, m.Name); value != nil {
			pairs = append(pairs, t.NewString(m.Name), decodeConstant(t, owner, value, resolveType(t, class, m.Return)).Ref)
		}
	}
	return t.CallStatic("Ljava/lang/reflect/AnnotationHandler;", "create("+classType+"["+objectType+")"+objectType,
		toClassValue(class), vm.Ref(t.NewRefs("["+objectType, pairs)))
}

// decodeConstant converts the encoded value v to an object. If v is an array, its class is expectedType.
func decodeConstant(t *vm.Thread, owner *vm.Class, v *dex.Value, expectedType *vm.Class) vm.Value {
	if v == nil {
		return vm.Void
	}
	switch ref := v.Ref.(type) {
	case dex.StringRef:
		return newString(t, string(ref))
	case dex.TypeRef:
		return toClassValue(resolveType(t, owner, string(ref)))
	case dex.FieldRef:
		class := resolveType(t, owner, ref.Class)
		t.InitClass(class)
		f := class.FindField(ref.Name)
		if f == nil || f.Flags&vm.Static == 0 {
			throwException(t, "NoSuchFieldError", "%s", ref.FormatJava())
		}
		return boxValue(t, f.Type, f.GetStatic())
	case dex.MethodRef:
		m := resolveType(t, owner, ref.Class).FindMethod(ref.Name + string(ref.Proto))
		if m == nil {
			throwException(t, "NoSuchMethodError", "%s", ref.FormatJava())
		}
		return vm.Ref(newMethodObject(t, m, false))
	}
	switch v.Kind {
	case dex.ValueNull:
		return vm.Void
	case dex.ValueAnnotation:
		return newAnnotation(t, owner, *v.Annotation)
	case dex.ValueArray:
		return decodeConstantArray(t, owner, v.Array, expectedType)
	case dex.ValueFloat:
		return boxValue(t, "F", vm.Float(math.Float32frombits(uint32(v.Bits))))
	}
	return boxValue(t, valueTypes[v.Kind], vm.Long(v.Bits))
}

func decodeConstantArray(t *vm.Thread, owner *vm.Class, values []dex.Value, class *vm.Class) vm.Value {
	if !class.IsArray() {
		class = t.GetArrayClass(t.RequireBootClass(objectType))
	}
	array := t.NewArray(class, len(values))
	for i := range values {
		element, ok := unboxValue(decodeConstant(t, owner, &values[i], class.Elem).Ref, class.Elem)
		if !ok {
			t.ExitForMissingAPI("java.lang.annotation.AnnotationTypeMismatchException")
		}
		array.SetElem(i, element)
	}
	return vm.Ref(array)
}
