package generate

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
)

//go:embed templates
var templates embed.FS

// loadTemplates returns the lines of an embedded file. Each is a Java template, repeated to make it more likely.
func loadTemplates(name string) []string {
	text, _ := templates.ReadFile("templates/" + name + ".txt")
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

// newTemplateBody expands text, in which $K is the method's constant, $X an opaque int and $T the return type.
func newTemplateBody(text string) bodyGenerator {
	return func(_ *app, _ *class, m *method) string {
		return strings.NewReplacer("$K", m.formatConstant(), "$X", m.formatOpaqueInt(), "$T", m.typ).Replace(text)
	}
}

// The shapes that decide whether a compiler inlines a method.
var (
	anyShapes      = loadTemplates("any_bodies")
	intShapes      = loadTemplates("int_bodies")
	throwingShapes = loadTemplates("throwing_bodies")
	// callShapes put a call where a compiler treats it differently. $S is its setup, $C the call and $E its result.
	callShapes = loadTemplates("call_sites")
	// additions make a method's size fall around the inliners' limits, in code units and in instructions.
	additions = []int{1, 2, 3, 4, 6, 7, 8, 9, 10, 13, 14, 14, 15, 15, 16, 17, 18, 19, 20, 30, 47, 48, 49, 50, 51}
)

func (g *generator) pickBody(a *app, c *class, m *method) bodyGenerator {
	var found bodyGenerator
	switch roll := g.IntN(100); {
	case roll < 14:
		found = g.pickMemberUse(a, c, c, m)
	case roll < 36:
		found = g.pickMemberUse(a, c, pickRandom(g, g.listTargetClasses(a)), m)
	case roll < 39 && m.isVirtual():
		found = callSuper
	case roll < 52 && m.typ == "int":
		found = newTemplateBody("int y = $X + $K; " + strings.Repeat("y += 7; ", pickRandom(g, additions)) + "return y;")
	case roll < 78 && m.typ == "int":
		found = newTemplateBody(pickRandom(g, intShapes))
	}
	if found == nil {
		return newTemplateBody(pickRandom(g, anyShapes))
	}
	return found
}

func callSuper(a *app, c *class, m *method) string {
	if inherited := a.resolveMethod(c, a.findClass(c.super), m.name); inherited == nil ||
		inherited.modifier == "abstract" {
		return ""
	}
	return fmt.Sprintf("return super.%s(%s)%s;", m.name, includeIf(m.hasParameter, "x"),
		includeIf(m.typ == "int", " + "+m.formatConstant()))
}

// pickMemberUse picks a body that uses a member of a class, or gives nil. A method without a type takes the member's.
func (g *generator) pickMemberUse(a *app, from, through *class, m *method) bodyGenerator {
	isCompatible := func(typ string) bool {
		typ, _ = makePrintable(typ, "")
		return m.typ == "" || m.typ == typ
	}
	fields, methods := a.listMembers(through)
	fields = filterSlice(fields,
		func(f *field) bool { return isCompatible(f.typ) && a.resolveField(from, through, f.name) != nil })
	methods = filterSlice(methods, func(callee *method) bool {
		return isCompatible(callee.typ) && callee.rank < m.rank && a.resolveMethod(from, through, callee.name) != nil
	})
	r := g.pickReceiver(a, through)
	switch n := len(fields) + min(len(methods), 12); {
	case n == 0:
		return nil
	case g.IntN(n) < len(fields):
		f := pickRandom(g, fields)
		m.typ, _ = makePrintable(f.typ, "")
		return newFieldReadBody(r, f.name, g.randomBool(15))
	}
	callee := pickRandom(g, methods)
	m.typ = callee.typ
	return g.newCallBody(r, callee.name, g.randomBool(30))
}

// receiver is a way to get an object of one class under the type of another.
type receiver struct{ typ, instance, form string }

// receiverForms differ in what a compiler and a verifier know about the object. $T is its type and $I its class.
var receiverForms = loadTemplates("receivers")

func (g *generator) pickReceiver(a *app, typ *class) receiver {
	r := receiver{typ: typ.name, form: pickRandom(g, receiverForms)}
	if instances := filterSlice(a.listConcreteSubtypes(typ),
		func(c *class) bool { return g.base.findClass(c.name) != nil }); len(instances) > 0 {
		r.instance = pickRandom(g, instances).name
	}
	return r
}

// formatAccess returns the setup statements and the qualifier for an access to a member through r.
func (r receiver) formatAccess(a *app, c *class, m *method, static bool) (setup, prefix string, ok bool) {
	switch instance := a.findClass(r.instance); {
	case static:
		return "", r.typ + ".", true
	case r.typ == c.name && !m.static:
		return "", "", true
	case instance == nil || instance.kind != concrete || !a.isSubtype(instance, a.findClass(r.typ)):
		return "", "", false
	}
	return strings.NewReplacer("$T", r.typ, "$I", r.instance).Replace(r.form) + " ", "r.", true
}

// newFieldReadBody returns a field, after a write to it if write is set. Statics are never written, since
// the desktop JVM forgets them at each loader step.
func newFieldReadBody(r receiver, name string, write bool) bodyGenerator {
	return func(a *app, c *class, m *method) string {
		f := a.resolveField(c, a.findClass(r.typ), name)
		if f == nil {
			return ""
		}
		setup, prefix, ok := r.formatAccess(a, c, m, f.static)
		typ, expression := makePrintable(f.typ, prefix+name)
		if !ok || typ != m.typ {
			return ""
		}
		if write && !f.static && f.modifier != "final" {
			setup += fmt.Sprintf("%s%s = %s; ", prefix, name, formatLiteral(f.typ, m.value))
		}
		return setup + "return " + expression + ";"
	}
}

func (g *generator) newCallBody(r receiver, name string, add bool) bodyGenerator {
	shape, hasConstantArgument := "$Sreturn $E;", g.randomBool(15)
	if g.randomBool(30) {
		shape = pickRandom(g, callShapes)
	}
	return func(a *app, c *class, m *method) string {
		callee := a.resolveMethod(c, a.findClass(r.typ), name)
		if callee == nil || callee.typ != m.typ {
			return ""
		}
		setup, prefix, ok := r.formatAccess(a, c, m, callee.static)
		operand := m.formatOpaqueInt()
		if hasConstantArgument {
			operand = strconv.Itoa(argument)
		}
		call := fmt.Sprintf("%s%s(%s)", prefix, name, includeIf(callee.hasParameter, operand))
		result := call + includeIf(add && m.typ == "int", " + $K")
		text := strings.NewReplacer("$S", setup, "$C", call, "$E", result).Replace(shape)
		return includeIf(ok, newTemplateBody(text)(a, c, m))
	}
}

// typeUses name a class without any of its members. $T is the class and $I one of its objects' classes.
var typeUses = loadTemplates("type_uses")

// enumUses go through the methods that javac adds to an enum. $E is one of its constants.
var enumUses = loadTemplates("enum_uses")

// pickTypeUse picks an int body that names a class.
func (g *generator) pickTypeUse(a *app, typ *class) bodyGenerator {
	if typ.kind == enum {
		return newTemplateBody(strings.NewReplacer("$T", typ.name, "$E",
			pickRandom(g, typ.constants)).Replace(pickRandom(g, enumUses)))
	}
	r := g.pickReceiver(a, typ)
	text := newTemplateBody(strings.NewReplacer("$T", r.typ, "$I", r.instance).Replace(pickRandom(g, typeUses)))
	return func(a *app, c *class, m *method) string {
		_, _, ok := r.formatAccess(a, c, m, false)
		return includeIf(ok, text(a, c, m))
	}
}
