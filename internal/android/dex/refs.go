package dex

import (
	"slices"
	"strings"
)

// maxArgs is the maximum number of argument registers of a call.
const maxArgs = 255

// Ref is a symbolic entry of an id table: a StringRef, TypeRef, Proto, FieldRef, MethodRef,
// MethodHandle or *CallSite.
type Ref interface{ Kind() IndexKind }

type StringRef string

// TypeRef is a type descriptor, such as "Lapp/Cart;".
type TypeRef string

// Proto is a method descriptor, such as "(ILjava/lang/String;)V".
type Proto string

// FieldRef names a field. Class and Type are descriptors.
type FieldRef struct{ Class, Name, Type string }

// MethodRef names a method. Class is a descriptor.
type MethodRef struct {
	Class, Name string
	Proto       Proto
}

// MethodHandle is a method_handle_item. Member is a FieldRef for types 0 to 3, else a MethodRef.
type MethodHandle struct {
	Type   uint16
	Member Ref
}

// CallSite is a call_site_item: the bootstrap method handle, a name, a method type and further
// arguments. Each call site is linked separately, so it is identified by its pointer.
type CallSite struct {
	Values []Value
	index  uint32 // in the source file; preserves the order of call sites
	weight int
}

func (StringRef) Kind() IndexKind    { return IndexString }
func (TypeRef) Kind() IndexKind      { return IndexType }
func (Proto) Kind() IndexKind        { return IndexProto }
func (FieldRef) Kind() IndexKind     { return IndexField }
func (MethodRef) Kind() IndexKind    { return IndexMethod }
func (MethodHandle) Kind() IndexKind { return IndexMethodHandle }
func (*CallSite) Kind() IndexKind    { return IndexCallSite }

func NewProto(returns string, params ...string) Proto {
	return Proto("(" + strings.Join(params, "") + ")" + returns)
}

func (p Proto) GetReturnType() string {
	_, returns, _ := strings.Cut(string(p), ")")
	return returns
}

// ListParams returns the descriptors of the parameters.
func (p Proto) ListParams() []string {
	n := 0
	for range p.IterateParams {
		n++
	}
	return slices.AppendSeq(slices.Grow([]string(nil), n), p.IterateParams)
}

// IterateParams is ListParams as an iterator, which does not allocate.
func (p Proto) IterateParams(yield func(descriptor string) bool) {
	for s := strings.TrimPrefix(string(p), "("); s != "" && s[0] != ')'; {
		n := 0
		for n < len(s)-1 && s[n] == '[' {
			n++
		}
		if s[n] == 'L' {
			n += max(strings.IndexByte(s[n:], ';'), 0)
		}
		if !yield(s[:n+1]) {
			return
		}
		s = s[n+1:]
	}
}

// GetShorty returns the short form: one letter for the return type and one for each parameter.
func (p Proto) GetShorty() string {
	b := []byte{getShortyChar(p.GetReturnType())}
	for t := range p.IterateParams {
		b = append(b, getShortyChar(t))
	}
	return string(b)
}

// CountRegisters returns the number of registers that the parameters occupy, without the receiver.
func (p Proto) CountRegisters() (n int) {
	for t := range p.IterateParams {
		n += CountRegisters(t)
	}
	return n
}

func getShortyChar(descriptor string) byte {
	if len(descriptor) != 1 {
		return 'L'
	}
	return descriptor[0]
}

// CountRegisters returns the number of registers that a value of the type descriptor occupies.
func CountRegisters(descriptor string) int {
	switch descriptor {
	case "V":
		return 0
	case "J", "D":
		return 2
	}
	return 1
}

// primitives maps each primitive descriptor to its name in Java and to its wrapper class.
var primitives = map[string]struct{ name, box string }{
	"V": {"void", "Ljava/lang/Void;"},
	"Z": {"boolean", "Ljava/lang/Boolean;"},
	"B": {"byte", "Ljava/lang/Byte;"},
	"S": {"short", "Ljava/lang/Short;"},
	"C": {"char", "Ljava/lang/Character;"},
	"I": {"int", "Ljava/lang/Integer;"},
	"J": {"long", "Ljava/lang/Long;"},
	"F": {"float", "Ljava/lang/Float;"},
	"D": {"double", "Ljava/lang/Double;"},
}

// ToJavaName converts descriptor to the name in Java source: "[Lapp/Cart;" is "app.Cart[]".
func ToJavaName(descriptor string) string {
	element := strings.TrimLeft(descriptor, "[")
	dimensions := strings.Repeat("[]", len(descriptor)-len(element))
	if p, ok := primitives[element]; ok {
		return p.name + dimensions
	}
	element = strings.TrimSuffix(strings.TrimPrefix(element, "L"), ";")
	return strings.ReplaceAll(element, "/", ".") + dimensions
}

// ToDescriptor converts className, such as "app.Cart", to a descriptor.
func ToDescriptor(className string) string {
	return "L" + strings.ReplaceAll(className, ".", "/") + ";"
}

// String returns the form that smali and profiles use: "Lapp/Cart;->total(I)I".
func (r MethodRef) String() string { return r.Class + "->" + r.Name + string(r.Proto) }

// FormatJava returns the Java form: "app.Cart.total(int)".
func (r MethodRef) FormatJava() string {
	params := r.Proto.ListParams()
	for i, p := range params {
		params[i] = ToJavaName(p)
	}
	return ToJavaName(r.Class) + "." + r.Name + "(" + strings.Join(params, ", ") + ")"
}

// String returns the form that smali uses: "Lapp/Cart;->count:I".
func (r FieldRef) String() string { return r.Class + "->" + r.Name + ":" + r.Type }

// FormatJava returns the Java form: "app.Cart.count".
func (r FieldRef) FormatJava() string { return ToJavaName(r.Class) + "." + r.Name }
