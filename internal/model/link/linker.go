package link

import (
	"strings"
	"sync"
	"sync/atomic"
)

// Platform describes the boot classes. It need not describe them all, or all their members.
type Platform interface {
	// Def returns the definition of a boot class, or nil if it does not describe the class.
	Def(descriptor string) *Def
	// Has reports whether the real platform has a class or member that Def omits. The member is
	// empty for the class itself, "name" for a field and "name(params)result" for a method.
	Has(class, member string) bool
}

// Linker links classes by the rules of one release, over one platform.
type Linker struct {
	*Rules
	platform Platform
	boot     sync.Map // descriptor to *Class
	bootIDs  atomic.Int32
}

// NewLinker returns a linker. The platform must define java.lang.Object.
func NewLinker(rules *Rules, platform Platform) *Linker {
	return &Linker{Rules: rules, platform: platform}
}

// FindBootClass returns a boot class, a primitive type or an array of either, or nil if the platform has
// none by that name. A class that the platform has but does not describe is Opaque.
func (l *Linker) FindBootClass(descriptor string) *Class {
	if c, ok := l.boot.Load(descriptor); ok {
		return c.(*Class)
	}
	c := l.createBootClass(descriptor)
	if c == nil {
		return nil
	}
	if c.Elem == nil {
		c.BootID = int(l.bootIDs.Add(1))
	}
	stored, _ := l.boot.LoadOrStore(c.Name, c)
	return stored.(*Class)
}

func (l *Linker) createBootClass(descriptor string) *Class {
	switch {
	case descriptor == "":
		return nil
	case descriptor[0] == '[':
		return l.GetArrayClass(l.FindBootClass(descriptor[1:]))
	case len(descriptor) == 1 && strings.ContainsAny(descriptor, "ZBSCIJFDV"):
		return &Class{Def: &Def{Name: strings.Clone(descriptor), Flags: Public | Final | Abstract}, IsBoot: true}
	}
	def := l.platform.Def(descriptor)
	if def == nil {
		if !l.platform.Has(descriptor, "") {
			return nil
		}
		return l.newOpaqueClass(strings.Clone(descriptor))
	}
	super := l.FindBootClass(def.SuperName)
	if super == nil && def.SuperName != "" {
		return l.newOpaqueClass(def.Name)
	}
	c, err := l.linkClass(def, super, l.findBootClasses(def.InterfaceNames...), false)
	if err != nil {
		return l.newOpaqueClass(def.Name)
	}
	c.IsBoot = true
	return c
}

// findBootClasses omits the descriptors that the platform does not have.
func (l *Linker) findBootClasses(descriptors ...string) (classes []*Class) {
	for _, descriptor := range descriptors {
		if c := l.FindBootClass(descriptor); c != nil {
			classes = append(classes, c)
		}
	}
	return classes
}

func (l *Linker) newOpaqueClass(descriptor string) *Class {
	c := l.newSubclass(&Def{Name: descriptor, SuperName: Object, Flags: Public}, l.FindBootClass(Object), nil)
	c.IsBoot, c.Opaque = true, true
	return c
}

// NewErroneousClass returns a class without members for def, which failed to link.
func (l *Linker) NewErroneousClass(def *Def) *Class {
	return l.newSubclass(def, l.FindBootClass(Object), nil)
}

// GetArrayClass returns the class of arrays of elem, or nil if elem is nil or void.
func (l *Linker) GetArrayClass(elem *Class) *Class {
	if elem == nil || elem.Name == "V" {
		return nil
	}
	if elem.array.Load() == nil {
		def := &Def{Name: "[" + elem.Name, SuperName: Object, Flags: elem.Flags&Public | Final | Abstract}
		c := l.newSubclass(def, l.FindBootClass(Object), l.findBootClasses("Ljava/lang/Cloneable;", "Ljava/io/Serializable;"))
		c.Elem, c.IsBoot = elem, elem.IsBoot
		elem.array.CompareAndSwap(nil, c)
	}
	return elem.array.Load()
}

// FindUndescribedOwner returns the boot class, among c and its supertypes, that has member on the real platform
// although Platform.Def omits it, or nil. member has the format of Platform.Has.
func (l *Linker) FindUndescribedOwner(c *Class, member string) *Class {
	has := func(c *Class) bool { return c.Opaque || c.IsBoot && c.Elem == nil && l.platform.Has(c.Name, member) }
	for k := c; k != nil; k = k.Super {
		if has(k) {
			return k
		}
		if strings.HasPrefix(member, "<init>") {
			return nil
		}
	}
	for _, k := range c.AllInterfaces {
		if has(k) {
			return k
		}
	}
	return nil
}
