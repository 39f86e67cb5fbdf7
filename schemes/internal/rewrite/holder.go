package rewrite

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes/internal/loader"
)

// RunProto is that of the loader's Bodies.run.
var RunProto = dex.NewProto(objectType, stringType, objectType, "["+objectType)

// Holder is a class with static copies of another's methods.
type Holder struct {
	*dex.Class
	// Dispatcher implements the loader's Bodies. It is Class itself, except after NewSiblingHolder.
	Dispatcher *dex.Class
	// From is the class that the methods come from, after WidenAccess.
	From *dex.Class
	// Methods contains the originals that Bodies.run can reach.
	Methods []*dex.Method
}

// DeriveClassName returns the descriptor class$$suffix, in the package of class.
func DeriveClassName(class, suffix string) string {
	return strings.TrimSuffix(class, ";") + "$$" + suffix + ";"
}

// FormatMethodKey returns the key that identifies method in Bodies.
func FormatMethodKey(method *dex.Method) string { return method.Name + string(method.Proto) }

// NewHolder returns an empty holder for a class's methods.
func NewHolder(from *dex.Class, suffix string) *Holder {
	class := dex.NewClass(DeriveClassName(from.Name, suffix), "")
	class.Interfaces, class.SourceFile = []string{loader.FormatDescriptor("Bodies")}, from.SourceFile
	class.AddConstructor()
	return &Holder{Class: class, Dispatcher: class, From: from}
}

// NewSiblingHolder returns an empty holder that extends the superclass of from. Its copies can therefore make any
// super call and use any protected member that from can. It has no instances, so its Dispatcher is another class.
func NewSiblingHolder(from *dex.Class, suffix string) *Holder {
	h := NewHolder(from, suffix+"Bodies")
	h.Class = dex.NewClass(DeriveClassName(from.Name, suffix), from.Super)
	h.Access, h.SourceFile = h.Access|dex.AccAbstract, from.SourceFile
	return h
}

// ListClasses returns the holder's class, and its Dispatcher if that is another one.
func (h *Holder) ListClasses() dex.Classes { return slices.Compact(dex.Classes{h.Class, h.Dispatcher}) }

// GetCopyRef returns the reference to the holder's copy of method. Its prefix prevents name collisions.
func (h *Holder) GetCopyRef(method *dex.Method) dex.MethodRef {
	ref := dex.MethodRef{Class: h.Name, Name: "static$" + method.Name, Proto: method.Proto}
	if !method.Access.HasAny(dex.AccStatic) {
		ref.Name, ref.Proto = "this$"+strings.Trim(method.Name, "<>"), prependReceiver(h.From.Name, method.Proto)
	}
	return ref
}

// CopyMethod copies a method that has code. The copy of a constructor leaves out the call that FindSuperCall finds.
func (h *Holder) CopyMethod(method *dex.Method) {
	ref, code := h.GetCopyRef(method), method.Clone().Code
	code.ParamNames = nil
	copied := &dex.Method{Name: ref.Name, Proto: ref.Proto, Access: dex.AccPublic | dex.AccStatic, Code: code}
	switch method.Name {
	case "<clinit>":
		copied.Name, copied.Access = method.Name, method.Access
	case "<init>":
		*FindSuperCall(h.From, copied) = dex.Insn{Op: dex.OpNop}
	}
	for _, call := range findCalls(copied) {
		callee, op := call.Ref.(dex.MethodRef), normalizeInvoke(call.Op)
		isSibling := h.Class != h.Dispatcher
		if op == dex.OpInvokeSuper && !isSibling || op == dex.OpInvokeDirect && callee.Name != "<init>" {
			convertToStaticCall(call, getAccessorRef(h.From.Name, op, callee))
		}
	}
	h.Class.Methods = append(h.Class.Methods, copied)
}

// FindSuperCall returns a constructor's first call, if that is to the superclass's constructor without arguments.
func FindSuperCall(class *dex.Class, constructor *dex.Method) *dex.Insn {
	all := findCalls(constructor)
	if len(all) > 0 && all[0].Ref == (dex.MethodRef{Class: class.Super, Name: "<init>", Proto: "()V"}) {
		return all[0]
	}
	return nil
}

// AddDispatchMethods adds the methods of Bodies.
func (h *Holder) AddDispatchMethods() {
	h.Dispatcher.AddMethod("has", dex.NewProto("Z", stringType), dex.AccPublic, 2, func(b *dex.Builder) {
		h.emitDispatch(b, func(*dex.Method) {
			b.EmitConst(0, 1)
			b.EmitReturn("Z", 0)
		})
		b.EmitConst(0, 0)
		b.EmitReturn("Z", 0)
	})
	// v0 to v3 are temporaries, and the arguments are unpacked from v4 on.
	const first = 4
	words := 1
	for _, method := range h.Methods {
		words = max(words, h.GetCopyRef(method).Proto.CountRegisters())
	}
	h.Dispatcher.AddMethod("run", RunProto, dex.AccPublic, first+words, func(b *dex.Builder) {
		h.emitDispatch(b, func(method *dex.Method) { h.emitInvocation(b, method, first) })
		b.EmitConst(0, 0)
		b.EmitReturn(objectType, 0)
	})
}

// emitDispatch emits, for each method, code that runs if the first parameter is its key.
func (h *Holder) emitDispatch(b *dex.Builder, found func(*dex.Method)) {
	for _, method := range h.Methods {
		next := b.NewLabel()
		b.EmitRef(dex.OpConstString, 0, dex.StringRef(FormatMethodKey(method)))
		b.EmitMove(stringType, 1, b.GetParamRegister(0))
		b.EmitInvoke(dex.OpInvokeVirtual,
			dex.MethodRef{Class: stringType, Name: "equals", Proto: dex.NewProto("Z", objectType)},
			0, 1)
		b.EmitMoveResult("Z", 0)
		b.EmitIf(dex.OpIfEqz, 0, next)
		found(method)
		b.BindLabel(next)
	}
}

func (h *Holder) emitInvocation(b *dex.Builder, method *dex.Method, first uint16) {
	next := first
	if !method.Access.HasAny(dex.AccStatic) {
		b.EmitMove(objectType, 0, b.GetParamRegister(1))
		b.EmitUnbox(h.From.Name, 0)
		b.EmitMove(objectType, first, 0)
		next++
	}
	b.EmitMove(objectType, 2, b.GetParamRegister(2))
	emitUnboxArguments(b, method.Proto, 2, 0, next)
	callee := h.GetCopyRef(method)
	b.EmitInvoke(dex.OpInvokeStatic, callee, listRegisters(first, callee.Proto.CountRegisters())...)
	if result := method.Proto.GetReturnType(); result == "V" {
		b.EmitConst(0, 0)
	} else {
		b.EmitMoveResult(result, 0)
		b.EmitBox(result, 0)
	}
	b.EmitReturn(objectType, 0)
}

// emitUnboxArguments unboxes the Object[] in array into the parameters of proto, in the registers from first. It
// overwrites temp and the register after it.
func emitUnboxArguments(b *dex.Builder, proto dex.Proto, array, temp, first uint16) {
	for i, descriptor := range proto.ListParams() {
		b.EmitConst(temp, int32(i))
		b.EmitInsns(dex.Insn{Op: dex.OpAgetObject, A: temp, B: array, C: temp})
		b.EmitUnbox(descriptor, temp)
		b.EmitMove(descriptor, first, temp)
		first += uint16(dex.CountRegisters(descriptor))
	}
}

// ForwardRegisters is how many registers EmitForward needs.
const ForwardRegisters = 7

// EmitForward calls a method with v0, the key, the receiver and the boxed arguments, and returns what it does.
func EmitForward(b *dex.Builder, method *dex.Method, op dex.Opcode, callee dex.MethodRef) {
	b.EmitRef(dex.OpConstString, 1, dex.StringRef(FormatMethodKey(method)))
	if method.Access.HasAny(dex.AccStatic) {
		b.EmitConst(2, 0)
	} else {
		b.EmitMove(objectType, 2, b.GetThisRegister())
	}
	b.BoxParams(3)
	b.EmitInvoke(op, callee, 0, 1, 2, 3)
	result := method.Proto.GetReturnType()
	if result != "V" {
		b.EmitMoveResult(objectType, 0)
		b.EmitUnbox(result, 0)
	}
	b.EmitReturn(result, 0)
}

// EmitForwardByName is EmitForward to the static method name of the loader class library, with the name of class in v0.
// A constructor first calls the constructor of super.
func EmitForwardByName(b *dex.Builder, method *dex.Method, super, class, library, name string) {
	if method.Name == "<init>" {
		b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: super, Name: "<init>", Proto: "()V"}, b.GetThisRegister())
	}
	b.EmitRef(dex.OpConstString, 0, dex.StringRef(dex.ToJavaName(class)))
	EmitForward(b, method, dex.OpInvokeStatic,
		dex.MethodRef{Class: loader.FormatDescriptor(library), Name: name, Proto: prependReceiver(stringType, RunProto)})
}

// CallRedirects maps methods to the static methods that replace them at call sites.
type CallRedirects map[dex.MethodRef]dex.MethodRef

// Add sends the calls of a method to the holder's copy, also those through an accessor.
func (m CallRedirects) Add(h *Holder, method *dex.Method) {
	m[method.ToRef(h.From)] = h.GetCopyRef(method)
	if isPrivateVirtual(method) {
		m[getAccessorRef(h.From.Name, dex.OpInvokeDirect, method.ToRef(h.From))] = h.GetCopyRef(method)
	}
}

// RewriteCalls redirects the calls in classes. A call may name a subclass, in all, of the declaring class.
func (m CallRedirects) RewriteCalls(classes, all dex.Classes) {
	names := map[string]bool{}
	for method := range m {
		names[method.Name] = true
	}
	for _, class := range classes {
		for _, method := range class.Methods {
			for _, call := range findCalls(method) {
				callee := call.Ref.(dex.MethodRef)
				if !names[callee.Name] {
					continue
				}
				callee.Class = findDeclaringClass(all, callee.Class, func(c *dex.Class) bool {
					return c.FindMethod(callee.Name, callee.Proto) != nil
				})
				if moved, ok := m[callee]; ok {
					convertToStaticCall(call, moved)
				}
			}
		}
	}
}

// findDeclaringClass returns the nearest of a class and its superclasses that declares a member, or else the class.
func findDeclaringClass(all dex.Classes, name string, declares func(*dex.Class) bool) string {
	var seen dex.Classes
	for class := all.FindClass(name); class != nil && !slices.Contains(seen, class); class = all.FindClass(class.Super) {
		if declares(class) {
			return class.Name
		}
		seen = append(seen, class)
	}
	return name
}
