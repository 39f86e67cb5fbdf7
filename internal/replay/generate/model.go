// Package generate makes random programs for a corpus. A seed gives one program: a base, a patch, and
// runs for each API level. Recorded on real VMs, they test the built-in runtime on what it was not built from.
package generate

import "slices"

// app is one version of a program. Classes refer to each other by name, so a body can be generated for either version.
type app struct{ classes []*class }

type kind int

const (
	concrete kind = iota
	abstract
	iface
	enum
)

type class struct {
	name        string
	kind        kind
	final       bool
	super       string
	interfaces  []string
	constants   []string // of an enum
	fields      []*field
	methods     []*method
	extra       string // source that goes into the class unchanged
	inSecondDex bool
	inPatch     bool
}

type field struct {
	name, typ string
	access    string
	static    bool
	modifier  string // "volatile", "final" or none
	value     int
}

type method struct {
	name, typ    string
	access       string
	static       bool
	modifier     string // "final", "synchronized", "abstract", "default" or none
	hasParameter bool   // "int x"
	throws       bool   // the body throws for the argument of every call
	value        int
	// rank is the same for a method and its overrides. A body calls only lower ranks, so none recurses.
	rank int
	body bodyGenerator
}

// A bodyGenerator returns the statements of m, or "" if a lacks a member that they need.
type bodyGenerator func(a *app, c *class, m *method) string

func (a *app) clone() *app {
	var copied app
	for _, c := range a.classes {
		c := *c
		c.interfaces, c.constants = slices.Clone(c.interfaces), slices.Clone(c.constants)
		c.fields, c.methods = cloneEach(c.fields), cloneEach(c.methods)
		copied.classes = append(copied.classes, &c)
	}
	return &copied
}

func cloneEach[T any](list []*T) (copies []*T) {
	for _, item := range list {
		copies = append(copies, new(*item))
	}
	return copies
}

func findFirst[T any](list []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(list, match); i >= 0 {
		return list[i]
	}
	return nil
}

func filterSlice[T any](list []T, match func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !match(item) })
}

func (a *app) findClass(name string) *class {
	return findFirst(a.classes, func(c *class) bool { return c.name == name })
}

// listSupertypes lists a class, its superclasses, and then its interfaces.
func (a *app) listSupertypes(c *class) []*class {
	var all []*class
	for ; c != nil; c = a.findClass(c.super) {
		all = append(all, c)
	}
	for i := 0; i < len(all); i++ {
		for _, name := range all[i].interfaces {
			if implemented := a.findClass(name); !slices.Contains(all, implemented) {
				all = append(all, implemented)
			}
		}
	}
	return all
}

func (a *app) isSubtype(sub, super *class) bool { return slices.Contains(a.listSupertypes(sub), super) }

// listConcreteSubtypes lists the classes whose objects have a type.
func (a *app) listConcreteSubtypes(typ *class) []*class {
	return filterSlice(a.classes, func(c *class) bool { return c.kind == concrete && a.isSubtype(c, typ) })
}

// resolveMember returns the member that find selects first among the supertypes of through, or nil if it is
// private and so inaccessible to code in from.
func resolveMember[T any](a *app, from, through *class, find func(*class) *T, isPrivate func(*T) bool) *T {
	for _, c := range a.listSupertypes(through) {
		if member := find(c); member != nil {
			if isPrivate(member) && (c != from || c != through) {
				return nil
			}
			return member
		}
	}
	return nil
}

func (a *app) resolveMethod(from, through *class, name string) *method {
	find := func(c *class) *method { return findFirst(c.methods, func(m *method) bool { return m.name == name }) }
	return resolveMember(a, from, through, find, func(m *method) bool { return m.access == private })
}

func (a *app) resolveField(from, through *class, name string) *field {
	find := func(c *class) *field { return findFirst(c.fields, func(f *field) bool { return f.name == name }) }
	return resolveMember(a, from, through, find, func(f *field) bool { return f.access == private })
}

// listMembers lists what a class declares or inherits.
func (a *app) listMembers(through *class) (fields []*field, methods []*method) {
	for _, c := range a.listSupertypes(through) {
		fields, methods = append(fields, c.fields...), append(methods, c.methods...)
	}
	return fields, methods
}

func (m *method) isVirtual() bool { return !m.static && m.access != private }

// hasUniqueName reports whether a method neither overrides nor is overridden.
func (a *app) hasUniqueName(m *method) bool {
	return !slices.ContainsFunc(a.classes, func(c *class) bool {
		return slices.ContainsFunc(c.methods, func(other *method) bool { return other != m && other.name == m.name })
	})
}
