package classlib

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/model/vm"
)

const (
	fieldType       = "Ljava/lang/reflect/Field;"
	methodType      = "Ljava/lang/reflect/Method;"
	constructorType = "Ljava/lang/reflect/Constructor;"
	invokableType   = "Ljava/lang/reflect/Invokable;"
	// javaFlags are the access flags that Java has; dex adds higher ones.
	javaFlags = 0xffff
)

// adaptClassMethod adapts f to a method of java.lang.Class. f receives the remaining arguments.
func adaptClassMethod(f func(t *vm.Thread, c *vm.Class, a []vm.Value) vm.Value) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value { return f(t, a[0].Ref.AsClass(), a[1:]) }
}

func toClassValue(c *vm.Class) vm.Value {
	if c == nil {
		return vm.Void
	}
	return vm.Ref(c.Object())
}

func newClassArray(t *vm.Thread, classes []*vm.Class) vm.Value {
	return mapToArray(t, classType, classes, (*vm.Class).Object)
}

// adaptClassGetter adapts f to a method of java.lang.Class that has no parameters.
func adaptClassGetter(f func(t *vm.Thread, c *vm.Class) vm.Value) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value { return f(t, a[0].Ref.AsClass()) }
}

var classNatives = classTable{"java.lang.Class": {
	"forName(L)": func(t *vm.Thread, a []vm.Value) vm.Value {
		return toClassValue(loadClassByName(t, a[0].Ref.GetText(), true, t.GetCaller(1).Class.Loader))
	},
	"forName(LZL)": func(t *vm.Thread, a []vm.Value) vm.Value {
		loader := a[2].Ref
		if loader == nil && t.Process.API < apilevel.Marshmallow {
			loader = t.CallStatic(loaderType, "getSystemClassLoader()"+loaderType).Ref
		}
		return toClassValue(loadClassByName(t, a[0].Ref.GetText(), a[1].Bool(), getLoader(t, loader)))
	},
	"primitive": func(t *vm.Thread, a []vm.Value) vm.Value { return toClassValue(t.RequireBootClass(string(a[0].Int()))) },

	"getName": adaptClassGetter(func(t *vm.Thread, c *vm.Class) vm.Value { return newString(t, vm.ToJavaName(c.Name)) }),

	"getModifiers":     adaptClassGetter(func(_ *vm.Thread, c *vm.Class) vm.Value { return toInt(int(getModifiers(c))) }),
	"getComponentType": adaptClassGetter(func(_ *vm.Thread, c *vm.Class) vm.Value { return toClassValue(c.Elem) }),
	"getInterfaces": adaptClassGetter(func(t *vm.Thread, c *vm.Class) vm.Value {
		return newClassArray(t, c.Interfaces)
	}),
	"isInterface":    adaptClassGetter(func(_ *vm.Thread, c *vm.Class) vm.Value { return vm.Bool(c.IsInterface()) }),
	"isPrimitive":    adaptClassGetter(func(_ *vm.Thread, c *vm.Class) vm.Value { return vm.Bool(c.IsPrimitive()) }),
	"definingLoader": adaptClassGetter(func(_ *vm.Thread, c *vm.Class) vm.Value { return vm.Ref(c.Loader.Object) }),
	"isInstance": adaptClassMethod(func(_ *vm.Thread, c *vm.Class, a []vm.Value) vm.Value {
		return vm.Bool(a[0].Ref != nil && c.IsInstance(a[0].Ref))
	}),
	"isAssignableFrom": adaptClassMethod(func(_ *vm.Thread, c *vm.Class, a []vm.Value) vm.Value {
		return vm.Bool(c.IsAssignableFrom(a[0].Ref.AsClass()))
	}),
	"getSuperclass": adaptClassMethod(func(t *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
		if c.IsInterface() {
			return vm.Void
		}
		if c.Super != nil && c.Super.Name == invokableType {
			t.ExitForMissingAPI("the runtime's own fields of " + vm.ToJavaName(c.Name) + ", such as artMethod")
		}
		return toClassValue(c.Super)
	}),
	"desiredAssertionStatus": adaptClassMethod(func(t *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
		// ART ignores -ea.
		return vm.Bool(getState(t).Assertions && t.Process.API < apilevel.ART && c.Loader != t.Process.Boot)
	}),
	"newInstance": adaptClassMethod(newInstance),
	"getField":    adaptClassMethod(public.getField), "getDeclaredField": adaptClassMethod(declared.getField),
	"getFields": adaptClassMethod(public.getFields), "getDeclaredFields": adaptClassMethod(declared.getFields),
	"getMethod": adaptClassMethod(public.getMethod), "getDeclaredMethod": adaptClassMethod(declared.getMethod),
	"getMethods": adaptClassMethod(public.getMethods), "getDeclaredMethods": adaptClassMethod(declared.getMethods),
	"getConstructor":          adaptClassMethod(public.getConstructor),
	"getConstructors":         adaptClassMethod(public.getConstructors),
	"getDeclaredConstructor":  adaptClassMethod(declared.getConstructor),
	"getDeclaredConstructors": adaptClassMethod(declared.getConstructors),
}}

// parseBinaryName turns the name that Class.forName takes into a descriptor, if it is well formed.
func parseBinaryName(name string) (string, bool) {
	element := strings.TrimLeft(name, "[")
	if element != name {
		if isPrimitive(element) {
			return name, boxTypes[element] != "" && len(name) <= 256
		}
		if !strings.HasPrefix(element, "L") || !strings.HasSuffix(element, ";") {
			return "", false
		}
		element = element[1 : len(element)-1]
	}
	if element == "" || strings.ContainsAny(element, "/;[ ") || strings.Contains("."+element+".", "..") {
		return "", false
	}
	if name[0] != '[' {
		name = "L" + name + ";"
	}
	return strings.ReplaceAll(name, ".", "/"), true
}

// loadClassByName wraps any failure in a ClassNotFoundException, as dvmFindClassByName and ART's
// Class_classForName do, except the errors that Class.forName unwraps on this API level.
func loadClassByName(t *vm.Thread, name string, initialize bool, loader *vm.Loader) *vm.Class {
	descriptor, ok := parseBinaryName(name)
	if !ok {
		throwException(t, "ClassNotFoundException", "Invalid name: %s", name)
	}
	api := t.Process.API
	var class *vm.Class
	thrown := t.Try(func() {
		class = t.FindClass(loader, descriptor)
		if initialize && api < apilevel.ART {
			t.InitClass(class)
		}
	})
	if thrown != nil {
		if isInstance(t, thrown, "ExceptionInInitializerError") ||
			api >= apilevel.ART && isInstance(t, thrown, "LinkageError") {
			t.ThrowObject(thrown)
		}
		throwWithCause(t, "java.lang.ClassNotFoundException", name, thrown)
	}
	if initialize {
		t.InitClass(class)
	}
	return class
}

func getModifiers(c *vm.Class) uint32 {
	const visibility = vm.Public | vm.Private | vm.Protected
	switch {
	case c.IsPrimitive():
		return vm.Public | vm.Abstract | vm.Final
	case c.IsArray():
		return getModifiers(c.Elem)&visibility | vm.Abstract | vm.Final
	}
	if flags := findSystemElement(readAnnotations(c).Class, "InnerClass", "accessFlags"); flags != nil {
		return uint32(flags.Bits) & javaFlags
	}
	return c.Flags & javaFlags
}

func newInstance(t *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
	name := vm.ToJavaName(c.Name)
	if c.IsPrimitive() || c.IsArray() || c.Flags&(vm.Interface|vm.Abstract) != 0 {
		throwException(t, "InstantiationException", "can't instantiate class %s", name)
	}
	if t.Process.API < apilevel.ART { // Dalvik_java_lang_Class_newInstance initializes before it checks.
		t.InitClass(c)
	}
	constructor := c.FindMethod("<init>()V")
	if constructor == nil || constructor.Class != c {
		abortIfUnimplemented(t, []*vm.Class{c}, "<init>()")
		throwException(t, "InstantiationException", "can't instantiate class %s; no empty constructor", name)
	}
	caller := t.GetCaller(1).Class
	if c.Flags&vm.Public == 0 && !c.IsSamePackage(caller) {
		throwException(t, "IllegalAccessException", "access to class not allowed")
	}
	if !isAccessible(caller, c, constructor.Flags) {
		throwException(t, "IllegalAccessException", "access to constructor not allowed")
	}
	instance := vm.Ref(t.New(c))
	t.Call(constructor, instance)
	return instance
}

// isAccessible reports whether caller may access a member of owner that has the access flags.
func isAccessible(caller, owner *vm.Class, flags uint32) bool {
	switch {
	case flags&vm.Public != 0 || caller == owner:
		return true
	case flags&vm.Private != 0:
		return false
	}
	return caller.IsSamePackage(owner) || flags&vm.Protected != 0 && owner.IsAssignableFrom(caller)
}

// listSupertypes lists a class, its superclasses and then all their interfaces.
func listSupertypes(c *vm.Class) []*vm.Class {
	all := []*vm.Class{c}
	for super := c.Super; super != nil && !c.IsInterface(); super = super.Super {
		all = append(all, super)
	}
	for i := 0; i < len(all); i++ {
		for _, next := range all[i].Interfaces {
			if !slices.Contains(all, next) {
				all = append(all, next)
			}
		}
	}
	return all
}

// resolveType loads descriptor with the class loader of c.
func resolveType(t *vm.Thread, c *vm.Class, descriptor string) (class *vm.Class) {
	if isPrimitive(descriptor) || c.Loader == t.Process.Boot {
		return t.RequireBootClass(descriptor)
	}
	if thrown := t.Try(func() { class = t.FindClass(c.Loader, descriptor) }); thrown != nil {
		if isInstance(t, thrown, "java.lang.ClassNotFoundException") {
			throwWithCause(t, "java.lang.NoClassDefFoundError", descriptor[1:len(descriptor)-1], thrown)
		}
		t.ThrowObject(thrown)
	}
	return class
}
