package dex

import (
	"cmp"
	"fmt"
	"slices"
)

// Read parses dex files and loads all their classes. A class defined twice is an error.
func Read(files ...[]byte) (Classes, error) {
	lists := make([]Classes, len(files))
	for i, data := range files {
		f, err := Parse(data)
		if err != nil {
			return nil, err
		}
		if lists[i], err = f.LoadClasses(); err != nil {
			return nil, err
		}
	}
	return MergeClasses(lists...)
}

// LoadClasses loads every class, in the file's order.
func (f *File) LoadClasses() (Classes, error) {
	return f.LoadClassesFunc(func(string) bool { return true })
}

// LoadClassesFunc loads the classes whose descriptors match, in the file's order.
func (f *File) LoadClassesFunc(match func(descriptor string) bool) (Classes, error) {
	l := f.newLoader()
	var classes Classes
	for i := range f.NumClasses() {
		if !match(f.Type(f.ClassDef(i).Type)) {
			continue
		}
		class, err := l.loadClass(i)
		if err != nil {
			return nil, err
		}
		classes = append(classes, class)
	}
	return classes, nil
}

// LoadClass builds the model of class definition i. Each call returns a new copy.
func (f *File) LoadClass(i int) (*Class, error) {
	l := f.newLoader()
	if f.loaded[f.getClassPosition(i)].Load() {
		return l.loadClass(i)
	}
	// Classes that are loaded individually share one budget, like those that are loaded together.
	l.budget.remaining -= f.spent.Load()
	before := l.budget.remaining
	class, err := l.loadClass(i)
	if err == nil && !f.loaded[f.getClassPosition(i)].Swap(true) {
		f.spent.Add(before - l.budget.remaining)
	}
	return class, err
}

type loader struct {
	*File
	budget *Budget
	refs   map[uint64]Ref // by kind and index

	// Buffers that are reused for each method.
	insns             []Insn
	events            []DebugEvent
	addrs, eventAddrs []int
}

func (f *File) newLoader() *loader {
	return &loader{File: f, budget: f.NewBudget(), refs: map[uint64]Ref{}}
}

// resolveRef returns entry i of the id table kind. It caches the result, because a call site is identified by its
// pointer.
func (l *loader) resolveRef(kind IndexKind, i uint32) (Ref, error) {
	key := uint64(kind)<<32 | uint64(i)
	if ref, ok := l.refs[key]; ok {
		return ref, nil
	}
	ref, err := l.ResolveRef(kind, i)
	if err == nil {
		l.refs[key] = ref
	}
	return ref, err
}

func (l *loader) loadClass(i int) (*Class, error) {
	def := l.ClassDef(i)
	c := &Class{Name: l.Type(def.Type), Access: def.Access, Super: l.Type(def.Super), SourceFile: l.String(def.SourceFile)}
	interfaces, err1 := l.ReadInterfaces(def)
	data, err2 := l.ReadClassData(def)
	values, err3 := l.readStaticValues(def, l.budget)
	annotations, err4 := l.readAnnotations(def, l.budget)
	err5 := l.budget.ConsumeItems(interfaces.Len() + data.Len())
	if err := cmp.Or(err1, err2, err3, err4, err5); err != nil {
		return nil, fmt.Errorf("class %s: %w", ToJavaName(c.Name), err)
	}
	c.Interfaces, c.Annotations = l.resolveTypes(interfaces), annotations.Class
	for i, member := range slices.Concat(data.StaticFields, data.InstanceFields) {
		ref := l.Field(member.Index)
		field := &Field{Name: ref.Name, Type: ref.Type, Access: member.Access, Annotations: annotations.Fields[member.Index]}
		if i < len(values) && i < len(data.StaticFields) {
			field.Value = &values[i]
		}
		c.Fields = append(c.Fields, field)
	}
	for _, member := range slices.Concat(data.DirectMethods, data.VirtualMethods) {
		ref := l.Method(member.Index)
		m := &Method{
			Name: ref.Name, Proto: ref.Proto, Access: member.Access,
			Annotations: annotations.Methods[member.Index], ParamAnnotations: annotations.Params[member.Index],
		}
		if member.CodeOff != 0 {
			var err error
			if m.Code, err = l.loadCode(member.CodeOff); err != nil {
				return nil, fmt.Errorf("method %s: %w", ref.FormatJava(), err)
			}
			if l.Version >= versionDefaultMethods && slices.ContainsFunc(m.Code.Insns, l.mayCallInterface) {
				c.version = versionDefaultMethods
			}
		}
		c.Methods = append(c.Methods, m)
	}
	return c, nil
}

// mayCallInterface reports whether an instruction could call a static or default method of an interface,
// which ART's verifier allows only from version 037. The opcode does not distinguish the two.
func (f *File) mayCallInterface(in Insn) bool {
	switch in.Op {
	case OpInvokeStatic, OpInvokeStaticRange, OpInvokeSuper, OpInvokeSuperRange:
		i, ok := f.FindClass(in.Ref.(MethodRef).Class)
		return !ok || f.ClassDef(i).Access.HasAny(AccInterface)
	}
	return false
}
