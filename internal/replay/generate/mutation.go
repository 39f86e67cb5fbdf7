package generate

import (
	"fmt"
	"slices"
	"strings"
)

// A mutation edits a class of the patch. apply returns false, and changes nothing, if it is not applicable.
type mutation struct {
	description string
	weight      int
	kinds       []kind
	apply       applyFunc
}

const throwingInitializer = "  static { if (Env.x > 0) throw new IllegalStateException(); }\n"

type applyFunc = func(g *generator, a *app, c *class) bool

var (
	classes   = []kind{concrete, abstract}
	mutations = []mutation{
		{"has new constants in its methods", 8, []kind{concrete, abstract, enum}, newEdit(replaceConstants)},
		{"has new method bodies", 4, classes, newEdit(replaceBodies)},
		{"gains a field", 6, classes, addField(false)},
		{"gains a static field", 4, classes, addField(true)},
		{"loses a field", 4, classes, func(g *generator, _ *app, c *class) bool { return removeRandom(g, &c.fields) }},
		{"has a field of another type", 2, classes,
			editField(func(g *generator, f *field) { f.typ = pickRandom(g, fieldTypes) })},
		{"has a field that changed between static and not", 1, classes,
			editField(func(_ *generator, f *field) { f.static = !f.static })},
		{"has a field made private", 1, classes, editField(func(_ *generator, f *field) { f.access = private })},
		{"gains a method", 6, classes, addMethod(false)},
		{"gains a static method", 2, classes, addMethod(true)},
		{"gains an override", 3, classes, (*generator).addOverride},
		{"loses a method", 4, []kind{concrete, abstract, iface},
			func(g *generator, _ *app, c *class) bool { return removeRandom(g, &c.methods) }},
		{"has a method that changed between static and not", 1, classes,
			editMethod(func(m *method) { m.static = !m.static })},
		{"has a method made private", 1, classes, editMethod(func(m *method) { m.access = private })},
		{"has a method made final", 1, classes, makeMethodFinal},
		{"is made final", 1, []kind{concrete}, newEdit(func(_ *generator, c *class) { c.final = true })},
		{"is made abstract", 1, []kind{concrete},
			newEdit(func(_ *generator, c *class) { c.kind, c.final = abstract, false })},
		{"extends a new class", 2, classes, insertSuper},
		{"loses its superclass", 1, classes,
			func(_ *generator, _ *app, c *class) bool { had := c.super != ""; c.super = ""; return had }},
		{"gains an interface", 2, classes, addInterface},
		{"loses an interface", 1, []kind{concrete, abstract, iface},
			func(g *generator, _ *app, c *class) bool { return removeRandom(g, &c.interfaces) }},
		{"has an initialiser that throws",
			1, classes, newEdit(func(_ *generator, c *class) { c.extra += throwingInitializer })},
		{"has many more strings", 3, classes, newEdit(padStrings)},
		{"gains a method", 8, []kind{iface}, addInterfaceMethod},
		{"gains a default method", 10, []kind{iface}, addDefaultMethod},
		{"has a method that no longer throws", 40, classes, editThrowingMethod(func(m *method) { m.body = nil })},
		{"has a method that catches what it threw", 15, classes, editThrowingMethod(catchExceptions)},
		{"gains a constant", 8, []kind{enum}, newEdit(addConstant)},
	}
)

func (g *generator) generatePatch() {
	a := g.base.clone()
	g.patch = a
	for _, name := range g.focus {
		for range pickRandom(g, []int{1, 1, 1, 2, 3}) {
			g.mutateClass(a, a.findClass(name))
		}
	}
	// A patch tool also ships classes that merely depend on a changed one.
	extra := pickRandom(g, []int{0, 0, 0, 25})
	for _, c := range a.classes {
		c.inPatch = c.inPatch || c.name != "Make" && c.name != "Env" && g.randomBool(extra)
	}
	for _, c := range filterSlice(a.classes, func(c *class) bool { return c.inPatch }) {
		g.repairClass(a, c)
	}
}

func (g *generator) mutateClass(a *app, c *class) {
	var choices []mutation
	for _, choice := range mutations {
		if slices.Contains(choice.kinds, c.kind) {
			choices = append(choices, slices.Repeat([]mutation{choice}, choice.weight)...)
		}
	}
	choice := pickRandom(g, choices)
	for !choice.apply(g, a, c) {
		choice = pickRandom(g, choices)
	}
	c.inPatch = true
	g.changes = append(g.changes, c.name+" "+choice.description+".")
	// New values distinguish the patched class from the base class in the output.
	if g.randomBool(50) {
		replaceConstants(g, c)
	}
}

// repairClass makes c, a class in the patch, compile against the others. Classes outside the patch need not compile.
func (g *generator) repairClass(a *app, c *class) {
	g.implementAbstractMethods(a, c)
	if c.kind <= abstract {
		for _, super := range a.listSupertypes(c)[1:] {
			super.final = false
			for _, m := range super.methods {
				if m.modifier == "final" && slices.ContainsFunc(c.methods, func(own *method) bool { return own.name == m.name }) {
					m.modifier = ""
				}
			}
		}
	}
	g.fillBodies(a, c)
}

func replaceConstants(g *generator, c *class) {
	for _, m := range c.methods {
		m.value = g.newValue()
	}
	for _, f := range c.fields {
		f.value = g.newValue()
	}
}

func replaceBodies(g *generator, c *class) {
	for _, m := range c.methods {
		m.value, m.body, m.throws = g.newValue(), nil, false
	}
}

// newEdit returns a mutation function for an edit that is always applicable.
func newEdit(edit func(*generator, *class)) applyFunc {
	return func(g *generator, _ *app, c *class) bool {
		edit(g, c)
		return true
	}
}

func addField(static bool) applyFunc {
	return newEdit(func(g *generator, c *class) { c.fields = append(c.fields, g.newField(static)) })
}

func addMethod(static bool) applyFunc {
	return newEdit(func(g *generator, c *class) { c.methods = append(c.methods, g.newMethod(static)) })
}

func removeRandom[T any](g *generator, list *[]T) bool {
	if len(*list) == 0 {
		return false
	}
	i := g.IntN(len(*list))
	*list = slices.Delete(*list, i, i+1)
	return true
}

// editRandom calls edit with a random item of list, and reports whether list has any.
func editRandom[T any](g *generator, list []T, edit func(T)) bool {
	if len(list) > 0 {
		edit(pickRandom(g, list))
	}
	return len(list) > 0
}

func editField(edit func(*generator, *field)) applyFunc {
	return func(g *generator, _ *app, c *class) bool {
		return editRandom(g, c.fields, func(f *field) { edit(g, f) })
	}
}

func editMethod(edit func(*method)) applyFunc {
	return func(g *generator, a *app, c *class) bool {
		isEditable := func(m *method) bool { return m.modifier != "abstract" && a.hasUniqueName(m) }
		return editRandom(g, filterSlice(c.methods, isEditable), edit)
	}
}

func makeMethodFinal(g *generator, _ *app, c *class) bool {
	methods := filterSlice(c.methods, func(m *method) bool { return m.isVirtual() && m.modifier == "" })
	return editRandom(g, methods, func(m *method) { m.modifier = "final" })
}

func insertSuper(g *generator, a *app, c *class) bool {
	super := &class{name: g.newName("N"), kind: abstract, super: c.super, inPatch: true}
	if g.randomBool(60) {
		super.fields = append(super.fields, g.newField(false))
	}
	if g.randomBool(60) {
		super.methods = append(super.methods, g.newMethod(false))
	}
	c.super = super.name
	a.classes = slices.Insert(a.classes, slices.Index(a.classes, c), super)
	return true
}

func addInterface(g *generator, a *app, c *class) bool {
	others := filterSlice(a.classes, func(other *class) bool { return other.kind == iface && !a.isSubtype(c, other) })
	if len(others) > 0 {
		c.interfaces = slices.Insert(c.interfaces, g.IntN(len(c.interfaces)+1), pickRandom(g, others).name)
	}
	return len(others) > 0
}

// padStrings makes a stale string index land inside the patch's table, where it is defined.
func padStrings(g *generator, c *class) {
	var padding []string
	for range g.randomInRange(100, 500) {
		padding = append(padding, fmt.Sprintf("%q", g.newName("")))
	}
	c.extra += fmt.Sprintf("  static Object %s() { return new String[] {%s}; }\n", g.newName("pad"),
		strings.Join(padding, ", "))
}

func addInterfaceMethod(g *generator, a *app, c *class) bool {
	c.methods = append(c.methods, g.newInterfaceMethod())
	if g.randomBool(60) {
		for _, implementer := range a.listConcreteSubtypes(c) {
			implementer.inPatch = true
		}
	}
	return true
}

func addDefaultMethod(g *generator, _ *app, c *class) bool {
	if g.hasDefaultMethods {
		c.methods = append(c.methods, g.newDefaultMethod())
	}
	return g.hasDefaultMethods
}

func editThrowingMethod(edit func(*method)) applyFunc {
	return func(g *generator, _ *app, c *class) bool {
		return editRandom(g, filterSlice(c.methods, func(m *method) bool { return m.throws }), func(m *method) {
			m.throws = false
			edit(m)
		})
	}
}

func catchExceptions(m *method) {
	body := m.body
	m.body = func(a *app, c *class, m *method) string {
		return "try { " + body(a, c, m) + " } catch (RuntimeException e) { return " + m.formatConstant() + "; }"
	}
}

func addConstant(g *generator, c *class) {
	c.constants = slices.Insert(c.constants, g.IntN(len(c.constants)+1), g.newName("K"))
}
