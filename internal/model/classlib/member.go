package classlib

import (
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/vm"
)

const synthetic = uint32(dex.AccSynthetic)

// adaptMemberGetter adapts a function of the field or method behind a reflection object.
func adaptMemberGetter[T *vm.Field | *vm.Method](f func(t *vm.Thread, member T) vm.Value) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value { return f(t, vm.GetData[T](a[0].Ref)) }
}

func isSameMember(_ *vm.Thread, a []vm.Value) vm.Value {
	return vm.Bool(a[1].Ref != nil && a[1].Ref.Class == a[0].Ref.Class && a[1].Ref.Data == a[0].Ref.Data)
}

var memberNatives = classTable{
	"java.lang.reflect.Field": addAccessors(methodTable{
		"equals":            isSameMember,
		"getDeclaringClass": adaptMemberGetter(func(_ *vm.Thread, f *vm.Field) vm.Value { return toClassValue(f.Class) }),
		"getName":           adaptMemberGetter(func(t *vm.Thread, f *vm.Field) vm.Value { return newString(t, f.Name) }),
		"getModifiers": adaptMemberGetter(func(_ *vm.Thread, f *vm.Field) vm.Value {
			return vm.Int(int32(f.Flags & javaFlags))
		}),
		"getType": adaptMemberGetter(func(t *vm.Thread, f *vm.Field) vm.Value {
			return toClassValue(resolveType(t, f.Class, f.Type))
		}),
	}, findFieldVariable),
	"java.lang.reflect.Invokable": {
		"equals":            isSameMember,
		"getDeclaringClass": adaptMemberGetter(func(_ *vm.Thread, m *vm.Method) vm.Value { return toClassValue(m.Class) }),
		"getParameterTypes": adaptMemberGetter(func(t *vm.Thread, m *vm.Method) vm.Value {
			return newClassArray(t, resolveParameterTypes(t, m))
		}),
		"getName": adaptMemberGetter(func(t *vm.Thread, m *vm.Method) vm.Value {
			if m.Name == "<init>" {
				return newString(t, vm.ToJavaName(m.Class.Name))
			}
			return newString(t, m.Name)
		}),
		"getModifiers": adaptMemberGetter(func(_ *vm.Thread, m *vm.Method) vm.Value {
			flags := m.Flags
			if dex.Access(flags).HasAny(dex.AccDeclaredSynchronized) {
				flags |= vm.Synchronized
			}
			return vm.Int(int32(flags & javaFlags))
		}),
	},
	"java.lang.reflect.Method": {
		"getReturnType": adaptMemberGetter(func(t *vm.Thread, m *vm.Method) vm.Value {
			return toClassValue(resolveType(t, m.Class, m.Return))
		}),
		"invoke": invokeMethod,
	},
	"java.lang.reflect.Constructor": {"newInstance": invokeConstructor},
}

// hasAccessOverride reports whether setAccessible(true) was called.
func hasAccessOverride(member *vm.Object) bool { return member.GetField("flag").Bool() }

func checkAccess(t *vm.Thread, member *vm.Object, owner *vm.Class, flags uint32, kind string) {
	if !hasAccessOverride(member) && !isAccessible(t.GetCaller(1).Class, owner, flags) {
		throwException(t, "IllegalAccessException", "access to %s denied", kind)
	}
}

func checkReceiver(t *vm.Thread, o *vm.Object, owner *vm.Class) {
	if o == nil {
		throwException(t, "NullPointerException", "null receiver")
	}
	if !owner.IsInstance(o) {
		throwException(t, "IllegalArgumentException", "Expected receiver of type %s, but got %s",
			link.FormatTypeName(owner.Name), link.FormatTypeName(o.Class.Name))
	}
}

func findFieldVariable(t *vm.Thread, a []vm.Value, write bool) variable {
	f, o := vm.GetData[*vm.Field](a[0].Ref), a[1].Ref
	v := variable{descriptor: f.Type, get: f.GetStatic, set: f.SetStatic}
	v.class = func() *vm.Class { return resolveType(t, f.Class, f.Type) }
	if !hasAccessOverride(a[0].Ref) {
		checkFieldAccess(t, f, o, write)
	}
	if f.Flags&vm.Static != 0 {
		t.InitClass(f.Class)
	} else {
		checkReceiver(t, o, f.Class)
		v.get, v.set = func() vm.Value { return o.Get(f) }, func(value vm.Value) { o.Set(f, value) }
	}
	return v
}

// checkFieldAccess follows Dalvik's validateFieldAccess. From another package, a protected field
// can be reached only in an object of the caller's class; ART lets a null one pass.
func checkFieldAccess(t *vm.Thread, f *vm.Field, o *vm.Object, write bool) {
	if write && f.Flags&vm.Final != 0 {
		throwException(t, "IllegalAccessException", "field is marked 'final'")
	}
	caller := t.GetCaller(1).Class
	denied := f.Flags&vm.Protected != 0 && !caller.IsSamePackage(f.Class) &&
		!caller.IsInstance(o) && (o != nil || t.Process.API < apilevel.ART)
	if denied || !isAccessible(caller, f.Class, f.Flags) {
		throwException(t, "IllegalAccessException", "access to field not allowed")
	}
}

func invokeMethod(t *vm.Thread, a []vm.Value) vm.Value {
	m, receiver := vm.GetData[*vm.Method](a[0].Ref), a[1].Ref
	var args []vm.Value
	if m.Flags&vm.Static != 0 {
		t.InitClass(m.Class)
	} else {
		checkReceiver(t, receiver, m.Class)
		args = append(args, vm.Ref(receiver))
	}
	args = appendArguments(t, m, args, a[2].Ref)
	checkAccess(t, a[0].Ref, m.Class, m.Flags, "method")
	if m.Flags&(vm.Static|vm.Private) == 0 {
		m = t.Dispatch(receiver, m)
	}
	return boxValue(t, m.Return, callTarget(t, m, args))
}

func invokeConstructor(t *vm.Thread, a []vm.Value) vm.Value {
	m := vm.GetData[*vm.Method](a[0].Ref)
	c := m.Class
	if c.Flags&(vm.Interface|vm.Abstract) != 0 {
		throwException(t, "InstantiationException", "Can't instantiate %s", vm.ToJavaName(c.Name))
	}
	// From Android 6 Constructor_newInstance checks the class too, but exempts DexPathList$Element.
	if t.Process.API >= apilevel.Marshmallow && c.Name != "Ldalvik/system/DexPathList$Element;" {
		checkAccess(t, a[0].Ref, c, c.Flags&vm.Public, "class")
	}
	instance := vm.Ref(t.New(c))
	args := appendArguments(t, m, []vm.Value{instance}, a[1].Ref)
	checkAccess(t, a[0].Ref, c, m.Flags, "constructor")
	callTarget(t, m, args)
	return instance
}

// appendArguments appends the contents of an Object[] to args, converted for a method's parameters.
func appendArguments(t *vm.Thread, m *vm.Method, args []vm.Value, array *vm.Object) []vm.Value {
	var given []*vm.Object
	if array != nil {
		given = array.Refs()
	}
	if len(given) != len(m.Params) {
		throwException(t, "IllegalArgumentException", "Wrong number of arguments; expected %d, got %d",
			len(m.Params), len(given))
	}
	for i, class := range resolveParameterTypes(t, m) {
		v, ok := unboxValue(given[i], class)
		if !ok {
			actual := "null"
			if given[i] != nil {
				actual = link.FormatTypeName(given[i].Class.Name)
			}
			throwException(t, "IllegalArgumentException", "argument %d should have type %s, got %s",
				i+1, link.FormatTypeName(class.Name), actual)
		}
		args = append(args, v)
	}
	return args
}

func callTarget(t *vm.Thread, m *vm.Method, args []vm.Value) (result vm.Value) {
	if thrown := t.Try(func() { result = t.Call(m, args...) }); thrown != nil {
		t.ThrowObject(t.Construct("Ljava/lang/reflect/InvocationTargetException;", "("+throwableType+")V", vm.Ref(thrown)))
	}
	return result
}
