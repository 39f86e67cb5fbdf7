package link

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
)

// Class is a definition linked to its supertypes.
type Class struct {
	*Def
	Super         *Class
	Interfaces    []*Class // the direct superinterfaces
	AllInterfaces []*Class // direct and inherited
	Elem          *Class   // of an array
	IsBoot        bool
	BootID        int  // numbers a linker's boot classes from 1, other than arrays
	Opaque        bool // a platform class of which only the name is known

	Fields  []Field  // parallel to FieldDefs
	Methods []Method // parallel to MethodDefs
	VTable  []*Method

	Size                     int // of an instance, in bytes
	StaticsStart, StaticsEnd int // offsets in the class object

	foreign bool                  // another loader defined Super
	copied  map[memberKey]*Method // from its interfaces
	array   atomic.Pointer[Class]

	fieldsOnce   sync.Once
	fieldsByName map[memberKey]*Field
	imtOnce      sync.Once
	imt          []*Method
	verified     atomic.Pointer[[]*verificationTrace]
}

// Field is a field with its offset.
type Field struct {
	*FieldDef
	Owner  *Class
	Pos    int // in Owner.Fields
	Offset int // in the instance, or for a static field in the class object
}

// Method is a method with its vtable slot. A method inherited from an interface is a copy with its own Slot.
type Method struct {
	*MethodDef
	Owner     *Class
	Pos       int  // in Owner.Methods
	Slot      int  // in the vtable; -1 if it has none
	Ambiguous bool // several interfaces declare a default method
}

type memberKey struct{ name, sig string }

func (f *Field) String() string { return FormatTypeName(f.Owner.Name) + "." + f.Name }

func (m *Method) String() string { return FormatTypeName(m.Owner.Name) + "." + m.Name }

// Error is a failure that the runtime reports by throwing.
type Error struct {
	Class   string // the descriptor of the Throwable
	Message string
}

func (e *Error) Error() string { return FormatTypeName(e.Class) + ": " + e.Message }

func newError(class, format string, args ...any) *Error {
	return &Error{class, fmt.Sprintf(format, args...)}
}

// IsInterface reports whether the class is an interface.
func (c *Class) IsInterface() bool { return c.Flags&Interface != 0 }

// IsPrimitive reports whether c is a primitive type or void.
func (c *Class) IsPrimitive() bool { return len(c.Name) == 1 }

// Extends reports whether super is c or one of its superclasses.
func (c *Class) Extends(super *Class) bool {
	for ; c != nil; c = c.Super {
		if c == super {
			return true
		}
	}
	return false
}

// IsAssignableFrom reports whether an instance of sub is an instance of c.
func (c *Class) IsAssignableFrom(sub *Class) bool {
	switch {
	case c.IsInterface():
		return c == sub || slices.Contains(sub.AllInterfaces, c)
	case c.Elem != nil:
		return sub.Elem != nil && c.Elem.IsAssignableFrom(sub.Elem)
	}
	return sub.Extends(c)
}

// FindOpaqueAncestor returns the nearest opaque class among c and its superclasses, or nil.
func (c *Class) FindOpaqueAncestor() *Class {
	for c != nil && !c.Opaque {
		c = c.Super
	}
	return c
}

// maxCachedResults limits the results of Link and Verify that are cached for one class.
const maxCachedResults = 8

// Link lays out def over its resolved supertypes. foreign is true if another loader defined super. The result
// is cached.
func (l *Linker) Link(def *Def, super *Class, interfaces []*Class, foreign bool) (*Class, *Error) {
	def.mu.Lock()
	defer def.mu.Unlock()
	for _, c := range def.linked {
		if c.Super == super && c.foreign == foreign && slices.Equal(c.Interfaces, interfaces) {
			return c, nil
		}
	}
	if err := l.checkSupertypes(def, super, interfaces, foreign); err != nil {
		return nil, err
	}
	c, err := l.linkClass(def, super, interfaces, foreign)
	if err != nil {
		return nil, err
	}
	if len(def.linked) == maxCachedResults {
		def.linked = slices.Delete(def.linked, 0, 1)
	}
	def.linked = append(def.linked, c)
	return c, nil
}

// checkSupertypes follows dvmLinkClass and ClassLinker::LinkSuperClass.
func (l *Linker) checkSupertypes(def *Def, super *Class, interfaces []*Class, foreign bool) *Error {
	name := FormatTypeName(def.Name)
	switch {
	case def.Err != nil:
		return newError("Ljava/lang/ClassFormatError;", "%v", def.Err)
	case super == nil:
		return newError("Ljava/lang/LinkageError;", "No superclass defined for class %s", name)
	case super.Flags&Final != 0 && l.Dalvik:
		return newError(l.FinalSuperError, "superclass is final")
	case super.Flags&Final != 0:
		return newError(l.FinalSuperError, "Superclass %s of %s is declared final", FormatTypeName(super.Name), name)
	case super.IsInterface():
		return newError(errChange, "Superclass %s of %s is an interface", FormatTypeName(super.Name), name)
	case super.Flags&Public == 0 && (foreign || !IsSamePackage(def.Name, super.Name)):
		return newError(errAccess, "Class %s extended by class %s is inaccessible", FormatTypeName(super.Name), name)
	}
	for _, c := range interfaces {
		if !c.IsInterface() && !c.Opaque {
			return newError(errChange, "Class %s implements non-interface class %s", name, FormatTypeName(c.Name))
		}
	}
	return nil
}

// newSubclass returns a class that has only its inherited state.
func (l *Linker) newSubclass(def *Def, super *Class, interfaces []*Class) *Class {
	c := &Class{Def: def, Super: super, Interfaces: interfaces, Size: objectHeader}
	if super != nil {
		c.Size, c.VTable, c.AllInterfaces = super.Size, slices.Clip(super.VTable), slices.Clip(super.AllInterfaces)
	}
	for _, direct := range interfaces {
		added := append([]*Class{direct}, direct.AllInterfaces...)
		if l.DefaultMethods { // FillIfTable puts an interface after those that it extends.
			added = append(added[1:], direct)
		}
		for _, k := range added {
			if !slices.Contains(c.AllInterfaces, k) {
				c.AllInterfaces = append(c.AllInterfaces, k)
			}
		}
	}
	return c
}

func (l *Linker) linkClass(def *Def, super *Class, interfaces []*Class, foreign bool) (*Class, *Error) {
	c := l.newSubclass(def, super, interfaces)
	c.foreign = foreign
	c.Methods = make([]Method, len(def.MethodDefs))
	for i := range c.Methods {
		c.Methods[i] = Method{MethodDef: &def.MethodDefs[i], Owner: c, Pos: i, Slot: -1}
	}
	if !c.IsInterface() {
		if err := l.buildVTable(c); err != nil {
			return nil, err
		}
	}
	l.layOutFields(c)
	return c, nil
}
