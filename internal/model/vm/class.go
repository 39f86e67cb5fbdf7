package vm

import (
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

type classState uint8

const (
	loading classState = iota
	unlinkable
	loaded
	verified
	initializing
	initialized
	failed
)

// Class is a class as one process has loaded it.
type Class struct {
	Name       string
	Flags      uint32
	Super      *Class
	Interfaces []*Class
	Elem       *Class // of an array
	Loader     *Loader
	Dex        *Dex // nil unless a dex file defines it
	Data       any  // reserved for the class library

	link    *link.Class
	process *Process
	state   classState
	owner   *Thread // the thread that is loading or initializing it
	failure *Object

	preverified  bool
	checksAccess bool
	rejected     bool // by the verifier
	fromImage    bool
	dexOpen      int          // how many dex files the process had opened when it was defined
	faults       []link.Fault // Dalvik's verifier replaced these instructions

	statics []Value
	fields  []Field
	methods []*Method
	vtable  []*Method
	object  *Object
	array   *Class
}

// Method is a method of a loaded class.
type Method struct {
	*link.MethodDef
	Class *Class

	link   *link.Method
	ready  bool // the fields below are set
	native Func
	code   *link.Code
	plan   *link.Plan
}

// String returns the name of the class as Java source writes it.
func (c *Class) String() string { return link.FormatTypeName(c.Name) }

func (m *Method) String() string { return m.link.String() }

// Replace overwrites m with other, as copying the runtime's struct does. The code then runs in other's class.
func (m *Method) Replace(other *Method) { *m = *other }

// IsInterface reports whether the class is an interface.
func (c *Class) IsInterface() bool { return c.Flags&Interface != 0 }

// IsArray reports whether c is an array class.
func (c *Class) IsArray() bool { return c.Elem != nil }

// IsPrimitive reports whether c is a primitive type or void.
func (c *Class) IsPrimitive() bool { return len(c.Name) == 1 }

// Def returns the class's definition in Dex.File, or nil.
func (c *Class) Def() *dex.ClassDef {
	if c.Dex == nil {
		return nil
	}
	return &c.link.Source
}

// IsSamePackage reports whether two classes share a loader and a package.
func (c *Class) IsSamePackage(other *Class) bool {
	return c.Loader == other.Loader && link.IsSamePackage(c.Name, other.Name)
}

func (c *Class) canAccess(owner *Class, flags uint32) bool {
	return c.link.CanAccess(owner.link, flags, c.Loader == owner.Loader)
}

// IsAssignableFrom reports whether an instance of sub is an instance of c.
func (c *Class) IsAssignableFrom(sub *Class) bool {
	switch {
	case c == sub:
		return true
	case c.Elem != nil:
		return sub.Elem != nil && c.Elem.IsAssignableFrom(sub.Elem)
	}
	return c.link.IsAssignableFrom(sub.link) && (c.link.IsBoot || sub.findSupertype(c.link) == c)
}

// IsInstance reports whether o is an instance of the class, which null is not.
func (c *Class) IsInstance(o *Object) bool { return o != nil && c.IsAssignableFrom(o.Class) }

// findSupertype returns the class, among c and its supertypes, that was loaded from target.
func (c *Class) findSupertype(target *link.Class) *Class {
	for ; c != nil; c = c.Super {
		if c.link == target {
			return c
		}
		for _, k := range c.Interfaces {
			if target.IsInterface() && target.IsAssignableFrom(k.link) {
				return k.findSupertype(target)
			}
		}
	}
	return nil
}

// Object returns the java.lang.Class of the class.
func (c *Class) Object() *Object {
	if c.object == nil {
		meta := c.process.getBootClass(c.process.linker.FindBootClass(link.ClassType))
		c.object = &Object{Class: meta, Data: c, words: newWords(meta.link.Size - headerBytes)}
	}
	return c.object
}

func (c *Class) getField(i int) *Field {
	if c.fields == nil {
		c.fields = make([]Field, len(c.link.Fields))
	}
	f := &c.fields[i]
	if from := &c.link.Fields[i]; f.Class == nil {
		access := c.process.adjustAccessType(getAccessType(from.Type))
		*f = Field{FieldDef: from.FieldDef, Class: c, Offset: from.Offset, access: access}
	}
	return f
}

func (c *Class) getMethod(i int) *Method {
	if c.methods == nil {
		c.methods = make([]*Method, len(c.link.Methods))
	}
	if c.methods[i] == nil {
		from := &c.link.Methods[i]
		c.methods[i] = &Method{MethodDef: from.MethodDef, Class: c, link: from}
	}
	return c.methods[i]
}

// getInheritedMethod returns the loaded form of a method of c or its supertypes.
func (c *Class) getInheritedMethod(m *link.Method) *Method {
	if m == nil {
		return nil
	}
	if m.Ambiguous {
		return &Method{MethodDef: m.MethodDef, Class: c, link: m}
	}
	return c.findSupertype(m.Owner).getMethod(m.Pos)
}

// getVTableEntry returns the method in a vtable slot, or nil past the end.
func (c *Class) getVTableEntry(slot int) *Method {
	if uint(slot) < uint(len(c.vtable)) && c.vtable[slot] != nil {
		return c.vtable[slot]
	}
	if uint(slot) >= uint(len(c.link.VTable)) || c == c.process.invalidClass {
		return nil
	}
	if c.vtable == nil {
		c.vtable = make([]*Method, len(c.link.VTable))
	}
	c.vtable[slot] = c.getInheritedMethod(c.link.VTable[slot])
	return c.vtable[slot]
}

// ListFields returns the declared fields, in dex order.
func (c *Class) ListFields() []*Field {
	list := make([]*Field, len(c.link.Fields))
	for i := range list {
		list[i] = c.getField(i)
	}
	return list
}

// ListMethods returns the declared methods and constructors, in dex order.
func (c *Class) ListMethods() []*Method {
	list := make([]*Method, len(c.link.Methods))
	for i := range list {
		list[i] = c.getMethod(i)
	}
	return list
}

// FindField returns a declared or inherited field, or nil.
func (c *Class) FindField(name string) *Field { return c.getInheritedField(c.link.FindField(name, "")) }

func (c *Class) getInheritedField(f *link.Field) *Field {
	if f == nil {
		return nil
	}
	return c.findSupertype(f.Owner).getField(f.Pos)
}

// FindMethod returns a declared or inherited method, such as "length()I", or nil.
func (c *Class) FindMethod(method string) *Method { return c.findMethod(splitSignature(method)) }

func (c *Class) findMethod(name, sig string) *Method {
	op := dex.OpInvokeVirtual
	if name == "<init>" {
		op = dex.OpInvokeDirect
	}
	m, _ := c.process.linker.LookUpMethod(c.link, op, name, sig)
	return c.getInheritedMethod(m)
}

// requireMethod returns a method that the runtime itself calls.
func (t *Thread) requireMethod(c *Class, name, sig string) *Method {
	m := c.findMethod(name, sig)
	if m == nil {
		t.ExitForMissingAPI(dex.MethodRef{Class: c.Name, Name: name, Proto: dex.Proto(sig)}.FormatJava())
	}
	return m
}

// exitIfUnimplemented terminates the process if c has member, "name" or "name(params)", only on the real platform.
func (t *Thread) exitIfUnimplemented(c *Class, member string) {
	if owner := t.Process.linker.FindUndescribedOwner(c.link, member); owner != nil {
		t.ExitForMissingAPI(link.FormatTypeName(owner.Name) + "." + member)
	}
}
