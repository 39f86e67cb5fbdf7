package check

import (
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// classResolver links the classes of one process: the platform's, and the definitions that findDef returns.
type classResolver struct {
	linker  *link.Linker
	findDef func(name string) *link.Def
	classes map[string]*link.Class
	// failures has the reason that a class cannot be linked, unless the reason is an unlinkable supertype.
	failures map[string]linkFailure
	depth    int
}

type linkFailure struct{ super, reason string }

func newClassResolver(linker *link.Linker, findDef func(string) *link.Def) *classResolver {
	return &classResolver{linker: linker, findDef: findDef, classes: map[string]*link.Class{},
		failures: map[string]linkFailure{}}
}

// resolveClass returns a linked class, or nil.
func (w *classResolver) resolveClass(name string) *link.Class {
	class, seen := w.classes[name]
	if seen || name == "" || w.depth > link.MaxHierarchy {
		return class
	}
	w.classes[name] = nil // terminates a cyclic hierarchy
	w.depth++
	if name[0] == '[' {
		class = w.linker.GetArrayClass(w.resolveClass(name[1:]))
	} else if boot := w.linker.FindBootClass(name); boot != nil {
		class = boot
	} else {
		class = w.linkClass(name)
	}
	w.depth--
	w.classes[name] = class
	return class
}

func (w *classResolver) linkClass(name string) *link.Class {
	def := w.findDef(name)
	if def == nil {
		return nil
	}
	var supers []*link.Class
	for _, super := range listDirectSupertypes(def) {
		class := w.resolveClass(super)
		if class == nil {
			if w.findDef(super) == nil {
				w.failures[name] = linkFailure{super, "NoClassDefFoundError"}
			}
			return nil
		}
		if class.Flags&link.Public == 0 && !link.IsSamePackage(name, super) {
			w.failures[name] = linkFailure{super, "IllegalAccessError"}
			return nil
		}
		supers = append(supers, class)
	}
	class, err := w.linker.Link(def, supers[0], supers[1:], supers[0].IsBoot)
	if err != nil {
		w.failures[name] = linkFailure{def.SuperName, err.Message}
	}
	return class
}

func listDirectSupertypes(def *link.Def) []string {
	return append([]string{def.SuperName}, def.InterfaceNames...)
}

// listAllSupertypes returns the superclasses of class, nearest first, and then all its interfaces.
func listAllSupertypes(class *link.Class) (supers []*link.Class) {
	for super := class.Super; super != nil; super = super.Super {
		supers = append(supers, super)
	}
	return append(supers, class.AllInterfaces...)
}

func getClassName(class *link.Class) string { return class.Name }

func (w *classResolver) resolveField(ref dex.FieldRef) *link.Field {
	return w.resolveClass(ref.Class).FindField(ref.Name, ref.Type)
}

// resolveVirtual returns the method that an instance of class runs for m, or nil.
func (w *classResolver) resolveVirtual(class string, m *link.Method) *link.Method {
	return w.resolveClass(class).FindVirtual(m.Name, m.Sig)
}

// resolveMethod returns the method that ref names, regardless of the invoke kind, or nil.
func (w *classResolver) resolveMethod(ref dex.MethodRef) *link.Method {
	class := w.resolveClass(ref.Class)
	if class == nil {
		return nil
	}
	if m := class.FindDeclaredMethod(ref.Name, string(ref.Proto)); m != nil {
		return m
	}
	m, _ := w.linker.LookUpMethod(class, dex.OpInvokeVirtual, ref.Name, string(ref.Proto))
	return m
}

func isConcrete(c *link.Class) bool { return c != nil && c.Flags&(link.Interface|link.Abstract) == 0 }

// verifierScope is a link.Scope over a classResolver. It calls loaded, if set, for each class that verification
// loads.
type verifierScope struct {
	*classResolver
	file   *dex.File
	loaded func(*link.Class)
}

func (s verifierScope) Type(index uint32) *link.Class    { return s.Find(nil, s.file.Type(index)) }
func (s verifierScope) HasIncompatibleClassChange() bool { return false }
func (s verifierScope) HasSameLoader(c *link.Class) bool { return !c.IsBoot }

func (s verifierScope) Find(_ *link.Class, name string) *link.Class {
	class := s.resolveClass(name)
	if class != nil && s.loaded != nil {
		s.loaded(class)
	}
	return class
}
