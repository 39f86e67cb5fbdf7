// Package rewrite moves methods out of their classes, which is what lets a patch, or a class that is
// loaded later, supply their code.
package rewrite

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
)

const (
	objectType    = "Ljava/lang/Object;"
	stringType    = "Ljava/lang/String;"
	privatePrefix = "private$"
	superPrefix   = "super$"
	visibility    = dex.AccPublic | dex.AccProtected | dex.AccPrivate
)

// WidenAccess lets code in any package and any class loader do what the class's own code does.
func WidenAccess(class *dex.Class) {
	WidenFields(class)
	for _, method := range class.Methods {
		if !isPrivateVirtual(method) && method.Name != "<clinit>" {
			method.Access = method.Access&^visibility | dex.AccPublic
		}
	}
}

// WidenFields makes the class and its fields public, and leaves its methods as visible as they were.
// Private methods and calls to the superclass, which only the class's own code can make, get static accessors.
func WidenFields(class *dex.Class) {
	class.Access |= dex.AccPublic
	for _, field := range class.Fields {
		field.Access = field.Access&^visibility | dex.AccPublic
		if !field.Access.HasAny(dex.AccStatic) {
			field.Access &^= dex.AccFinal
		}
	}
	for _, method := range slices.Clone(class.Methods) {
		if isPrivateVirtual(method) {
			addAccessor(class, dex.OpInvokeDirect, method.ToRef(class), dex.AccPrivate)
		}
		for _, call := range findCalls(method) {
			if normalizeInvoke(call.Op) == dex.OpInvokeSuper {
				addAccessor(class, dex.OpInvokeSuper, call.Ref.(dex.MethodRef), dex.AccPublic)
			}
		}
	}
}

func isPrivateVirtual(method *dex.Method) bool {
	return method.Access.HasAny(dex.AccPrivate) && !method.Access.HasAny(dex.AccStatic|dex.AccConstructor)
}

// getAccessorRef returns the static method of class that makes the direct or super call op for other classes.
func getAccessorRef(class string, op dex.Opcode, callee dex.MethodRef) dex.MethodRef {
	prefix := privatePrefix
	if op == dex.OpInvokeSuper {
		prefix = superPrefix
	}
	return dex.MethodRef{Class: class, Name: prefix + callee.Name, Proto: prependReceiver(class, callee.Proto)}
}

func isAccessor(method *dex.Method) bool {
	return strings.HasPrefix(method.Name, privatePrefix) || strings.HasPrefix(method.Name, superPrefix)
}

// FindNewSuperCall names a method of the superclass that the holder's code calls, and for which the
// widened class has no accessor. It is empty if there is none.
func (h *Holder) FindNewSuperCall(widened *dex.Class) string {
	for _, method := range h.Class.Methods {
		for _, call := range findCalls(method) {
			callee := call.Ref.(dex.MethodRef)
			if name, ok := strings.CutPrefix(callee.Name, superPrefix); ok &&
				widened.FindMethod(callee.Name, callee.Proto) == nil {
				return name
			}
		}
	}
	return ""
}

func addAccessor(class *dex.Class, op dex.Opcode, callee dex.MethodRef, access dex.Access) {
	ref := getAccessorRef(class.Name, op, callee)
	if class.FindMethod(ref.Name, ref.Proto) == nil {
		class.AddMethod(ref.Name, ref.Proto, access|dex.AccStatic|dex.AccSynthetic, 2, func(b *dex.Builder) {
			EmitTailCall(b, op, callee, b.GetParamRegister(0), ref.Proto.CountRegisters())
		})
	}
}

// EmitTailCall calls callee with count registers from first, and returns its result through v0 and v1.
func EmitTailCall(b *dex.Builder, op dex.Opcode, callee dex.MethodRef, first uint16, count int) {
	b.EmitInvoke(op, callee, listRegisters(first, count)...)
	result := callee.Proto.GetReturnType()
	if result != "V" {
		b.EmitMoveResult(result, 0)
	}
	b.EmitReturn(result, 0)
}

func listRegisters(first uint16, count int) []uint16 {
	registers := make([]uint16, count)
	for i := range registers {
		registers[i] = first + uint16(i)
	}
	return registers
}

func prependReceiver(class string, proto dex.Proto) dex.Proto {
	return dex.NewProto(proto.GetReturnType(), append([]string{class}, proto.ListParams()...)...)
}

// findInstructions returns the method's instructions that match, to be changed in place.
func findInstructions(method *dex.Method, match func(dex.Opcode) bool) []*dex.Insn {
	var found []*dex.Insn
	for i := 0; method.Code != nil && i < len(method.Code.Insns); i++ {
		if in := &method.Code.Insns[i]; match(in.Op) {
			found = append(found, in)
		}
	}
	return found
}

func findCalls(method *dex.Method) []*dex.Insn {
	return findInstructions(method, func(op dex.Opcode) bool {
		return normalizeInvoke(op) >= dex.OpInvokeVirtual && normalizeInvoke(op) <= dex.OpInvokeInterface
	})
}

// normalizeInvoke returns the short form of a call in its /range form, and any other opcode as it is.
func normalizeInvoke(op dex.Opcode) dex.Opcode {
	if op >= dex.OpInvokeVirtualRange && op <= dex.OpInvokeInterfaceRange {
		return op - dex.OpInvokeVirtualRange + dex.OpInvokeVirtual
	}
	return op
}

// convertToStaticCall turns a call into one of a static method that takes the same registers.
func convertToStaticCall(call *dex.Insn, callee dex.MethodRef) {
	call.Op += dex.OpInvokeStatic - normalizeInvoke(call.Op)
	call.Ref = callee
}
