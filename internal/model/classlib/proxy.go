package classlib

import (
	"path"
	"slices"
	"strconv"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/vm"
)

const (
	proxyType   = "Ljava/lang/reflect/Proxy;"
	handlerType = "Ljava/lang/reflect/InvocationHandler;"
)

type proxyKey struct {
	loader     *vm.Loader
	interfaces string
}

// proxyMethods, in Class.Data, are the methods that a proxy class passes to its handler, by number.
type proxyMethods []*vm.Method

var proxyNatives = classTable{"java.lang.reflect.Proxy": {
	"define": defineProxy,
	"isProxyClass": adaptClassMethod(func(_ *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
		_, ok := c.Data.(proxyMethods)
		return vm.Bool(ok)
	}),
	"method": func(t *vm.Thread, a []vm.Value) vm.Value {
		return vm.Ref(newMethodObject(t, a[0].Ref.Class.Data.(proxyMethods)[a[1].Int()], false))
	},
}}

// defineProxy treats the boot loader as an ordinary loader, because no class can be added to the boot class path.
func defineProxy(t *vm.Thread, a []vm.Value) vm.Value {
	s, key := getState(t), proxyKey{loader: t.Process.GetLoader(a[0].Ref)}
	var interfaces []*vm.Class
	dir := "."
	for _, o := range a[1].Ref.Refs() {
		c := o.AsClass()
		interfaces, key.interfaces = append(interfaces, c), key.interfaces+c.Name
		if c.Flags&vm.Public == 0 {
			dir = path.Dir(c.Name[1:])
		}
	}
	if class := s.proxies[key]; class != nil {
		return toClassValue(class)
	}
	name := "L" + path.Join(dir, "$Proxy"+strconv.Itoa(len(s.proxies))) + ";"
	handled := listProxyMethods(t, interfaces)
	data, err := dex.Write(dex.Classes{buildProxyClass(name, interfaces, handled)})
	if err != nil {
		throwException(t, "IllegalArgumentException", "%v", err)
	}
	class := t.DefineClass(key.loader, t.OpenDexBytes(data)[0], name)
	class.Data = handled
	s.proxies[key] = class
	return toClassValue(class)
}

func listProxyMethods(t *vm.Thread, interfaces []*vm.Class) proxyMethods {
	object := t.RequireBootClass(objectType)
	handled := proxyMethods{
		object.FindMethod("equals(" + objectType + ")Z"), object.FindMethod("hashCode()I"), object.FindMethod("toString()" +
			stringType),
	}
	for _, c := range interfaces {
		for _, owner := range listSupertypes(c) {
			for _, m := range owner.ListMethods() {
				same := func(other *vm.Method) bool { return other.Name == m.Name && other.Sig == m.Sig }
				if m.Flags&vm.Static == 0 && !slices.ContainsFunc(handled, same) {
					handled = append(handled, m)
				}
			}
		}
	}
	return handled
}

// buildProxyClass writes a class whose methods all call Proxy.dispatch.
func buildProxyClass(name string, interfaces []*vm.Class, handled proxyMethods) *dex.Class {
	c := dex.NewClass(name, proxyType)
	c.Access |= dex.AccFinal
	for _, implemented := range interfaces {
		c.Interfaces = append(c.Interfaces, implemented.Name)
	}
	super := dex.MethodRef{Class: proxyType, Name: "<init>", Proto: "(" + handlerType + ")V"}
	c.AddMethod(super.Name, super.Proto, dex.AccPublic|dex.AccConstructor, 0, func(b *dex.Builder) {
		b.EmitInvoke(dex.OpInvokeDirect, super, b.GetThisRegister(), b.GetParamRegister(0))
		b.EmitReturn("V", 0)
	})
	const dispatchProto = "(" + proxyType + "I[" + objectType + ")" + objectType
	dispatch := dex.MethodRef{Class: proxyType, Name: "dispatch", Proto: dispatchProto}
	for i, m := range handled {
		c.AddMethod(m.Name, dex.Proto(m.Sig), dex.AccPublic|dex.AccFinal, 6, func(b *dex.Builder) {
			b.BoxParams(2)
			b.EmitMove(name, 0, b.GetThisRegister())
			b.EmitConst(1, int32(i))
			b.EmitInvoke(dex.OpInvokeStatic, dispatch, 0, 1, 2)
			if m.Return != "V" {
				b.EmitMoveResult(objectType, 0)
				b.EmitUnbox(m.Return, 0)
			}
			b.EmitReturn(m.Return, 0)
		})
	}
	return c
}
