package generate

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// generator makes one program.
type generator struct {
	*rand.Rand
	pkg         string
	base, patch *app
	// focus names the classes that the patch changes, and that most probes are about.
	focus   []string
	probes  []string // as Class.method
	changes []string // in words
	// size multiplies the numbers of classes and probes. A bigger program gets more from one start of a VM.
	size int
	// hasDefaultMethods is set if every API level of the program can run them without desugaring.
	hasDefaultMethods bool
	nameCount         int
	valueCounter      int
}

func pickRandom[T any](g *generator, list []T) T { return list[g.IntN(len(list))] }

func (g *generator) randomBool(percent int) bool { return g.IntN(100) < percent }

func (g *generator) randomInRange(low, high int) int { return low + g.IntN(high-low+1) }

// newName returns a unique name with a random sort position, since dex order and field layout depend on names.
func (g *generator) newName(prefix string) string {
	g.nameCount++
	return fmt.Sprintf("%s%c%d", prefix, 'a'+rune(g.IntN(26)), g.nameCount)
}

// newValue returns a unique value. Values increase, so a program has both 16-bit and 32-bit constants.
func (g *generator) newValue() int {
	g.valueCounter += g.randomInRange(1, 40)
	return unit * (150 + g.valueCounter)
}

// listTargetClasses lists the classes that probes are about, as opposed to the callers and helpers.
func (g *generator) listTargetClasses(a *app) []*class {
	return filterSlice(a.classes,
		func(c *class) bool { return strings.ContainsRune("CIN", rune(c.name[0])) || c.kind == enum })
}

func (a *app) appendClass(c *class) *class {
	a.classes = append(a.classes, c)
	return c
}

func (g *generator) generateBase() {
	a := &app{}
	g.base, g.size = a, pickRandom(g, []int{1, 2, 3, 3})
	for i := range g.IntN(3 + g.size) {
		g.addInterface(a, "I"+strconv.Itoa(i))
	}
	for i := range g.size * g.randomInRange(3, 6) {
		g.addClass(a, "C"+strconv.Itoa(i))
	}
	if g.randomBool(35) {
		c := a.appendClass(&class{name: "E0", kind: enum})
		for range g.randomInRange(2, 4) {
			c.constants = append(c.constants, g.newName("K"))
		}
		c.methods = append(c.methods, g.newMethod(true))
	}
	subjects := g.listTargetClasses(a)
	for _, c := range subjects {
		g.fillBodies(a, c)
	}
	for range g.size * g.randomInRange(1, 2) {
		g.focus = append(g.focus, pickRandom(g, subjects).name)
	}
	for _, name := range g.focus {
		if c := a.findClass(name); c.kind <= abstract && g.randomBool(25) {
			g.addThrowingMethod(c)
		}
	}
	g.addCallers(a)
	g.addHelpers(a)
}

// addThrowingMethod adds a method that throws for the argument that every caller passes.
func (g *generator) addThrowingMethod(c *class) {
	m := g.newMethod(g.randomBool(60))
	m.access, m.throws, m.body = public, true, newTemplateBody(pickRandom(g, throwingShapes))
	c.methods = append(c.methods, m)
}

func (g *generator) addInterface(a *app, name string) {
	c := &class{name: name, kind: iface}
	if len(a.classes) > 0 && g.randomBool(30) {
		c.interfaces = []string{pickRandom(g, a.classes).name}
	}
	// The big ones fill ART's table of interface methods, which has 64 slots, or 43 from API 26.
	for range pickRandom(g, []int{0, 1, 2, 2, 3, 3, 4, 5, 6, 8, 20, g.randomInRange(40, 70)}) {
		c.methods = append(c.methods, g.newInterfaceMethod())
	}
	if g.hasDefaultMethods && g.randomBool(60) {
		for range g.randomInRange(1, 5) {
			c.methods = append(c.methods, g.newDefaultMethod())
		}
	}
	if g.randomBool(20) {
		c.fields = append(c.fields, &field{name: g.newName("s"), typ: "int[]", static: true, value: g.newValue()})
	}
	a.appendClass(c)
}

func (g *generator) newInterfaceMethod() *method {
	return &method{name: g.newName("m"), typ: "int", access: public, modifier: "abstract", hasParameter: true,
		rank: g.nameCount}
}

func (g *generator) newDefaultMethod() *method {
	m := g.newInterfaceMethod()
	m.modifier, m.value = "default", g.newValue()
	return m
}

func (g *generator) addClass(a *app, name string) {
	c := &class{name: name}
	if supers := filterSlice(a.classes, (*class).canExtend); len(supers) > 0 && g.randomBool(60) {
		c.super = pickRandom(g, supers).name
	}
	for _, other := range a.classes {
		if other.kind == iface && g.randomBool(30) {
			c.interfaces = append(c.interfaces, other.name)
		}
	}
	if g.randomBool(15) {
		c.kind = abstract
	} else {
		c.final = g.randomBool(15)
	}
	// No compiler inlines a constructor with a try block, so its stores go by the class's real layout.
	c.extra = includeIf(g.randomBool(50),
		"  public "+name+"() { try { \"\".length(); } catch (RuntimeException e) { Env.sink = 3; } }\n")
	a.appendClass(c)
	for range g.IntN(7) {
		c.fields = append(c.fields, g.newField(false))
	}
	// A class without static fields has no initializer, which compilers treat differently.
	for range max(g.randomInRange(-3, 4), 0) {
		c.fields = append(c.fields, g.newField(true))
	}
	for range g.IntN(3) {
		g.addOverride(a, c)
	}
	for range g.randomInRange(1, 5) {
		c.methods = append(c.methods, g.newMethod(false))
	}
	for range g.IntN(4) {
		c.methods = append(c.methods, g.newMethod(true))
	}
	if c.kind == abstract && g.randomBool(60) {
		c.methods = append(c.methods, g.newInterfaceMethod())
	}
	g.implementAbstractMethods(a, c)
}

func (c *class) canExtend() bool { return c.kind <= abstract && !c.final && c.name[0] == 'C' }

func (g *generator) pickAccess() string {
	return pickRandom(g, []string{public, public, public, public, public, public, public, "protected", "", private})
}

func (g *generator) newField(static bool) *field {
	f := &field{name: g.newName("f"), typ: pickRandom(g, fieldTypes), access: g.pickAccess(), static: static,
		value: g.newValue()}
	if g.randomBool(12) {
		f.modifier = pickRandom(g, []string{"volatile", "final"})
	}
	return f
}

// newMethod returns a method without a body. Most virtual methods share a signature, so a stale slot returns a value.
func (g *generator) newMethod(static bool) *method {
	m := &method{name: g.newName("m"), typ: "int", access: g.pickAccess(), static: static, hasParameter: true,
		value: g.newValue(), rank: g.IntN(1000)}
	if g.randomBool(12) || static && g.randomBool(50) {
		m.typ, m.hasParameter = pickRandom(g, []string{"int", "int", "String", "String", "long"}), g.randomBool(40)
	}
	if !static && g.randomBool(20) || g.randomBool(3) {
		m.modifier = pickRandom(g, []string{"final", "final", "final", "synchronized"})
	}
	return m
}

// addOverride makes a class override one of the methods that it inherits, if there is any.
func (g *generator) addOverride(a *app, c *class) bool {
	_, methods := a.listMembers(c)
	methods = filterSlice(methods, func(m *method) bool {
		return m.isVirtual() && m.modifier != "final" && a.resolveMethod(c, c, m.name) == m && !slices.Contains(c.methods, m)
	})
	return editRandom(g, methods, func(m *method) { g.implementMethod(c, m) })
}

func (g *generator) implementMethod(c *class, inherited *method) {
	m := *inherited
	m.modifier, m.value, m.body, m.throws = "", g.newValue(), nil, false
	c.methods = append(c.methods, &m)
}

// implementAbstractMethods gives a concrete class the methods that it must have.
func (g *generator) implementAbstractMethods(a *app, c *class) {
	_, methods := a.listMembers(c)
	for _, m := range methods {
		if found := a.resolveMethod(c, c, m.name); c.kind == concrete && found != nil && found.modifier == "abstract" {
			g.implementMethod(c, m)
		}
	}
}

func (g *generator) fillBodies(a *app, c *class) {
	for _, m := range c.methods {
		if m.body == nil && m.modifier != "abstract" {
			m.body = g.pickBody(a, c, m)
		}
	}
}

// pickTargetClass picks a class for a probe: mostly one that is, extends or is extended by a class in focus.
func (g *generator) pickTargetClass(a *app) *class {
	focus := a.findClass(pickRandom(g, g.focus))
	switch subjects := g.listTargetClasses(a); g.IntN(10) {
	case 0:
		return pickRandom(g, subjects)
	case 1, 2, 3, 4:
		return pickRandom(g,
			filterSlice(subjects, func(c *class) bool { return a.isSubtype(c, focus) || a.isSubtype(focus, c) }))
	}
	return focus
}

// addCallers adds the classes of the probes, and one that some probes go through in several hops.
func (g *generator) addCallers(a *app) {
	hops := a.appendClass(&class{name: "Hops"})
	var callers []*class
	for i := range g.size * g.randomInRange(1, 3) {
		callers = append(callers, a.appendClass(&class{name: "Probes" + strconv.Itoa(i)}))
	}
	for range g.size * g.randomInRange(30, 40) {
		caller, home := pickRandom(g, callers), hops
		m := &method{name: g.newName("p"), access: public, static: true, value: g.newValue(), rank: math.MaxInt}
		depth := pickRandom(g, []int{0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 2, 3, 4, g.randomInRange(5, 9)})
		if depth == 0 {
			home = caller
		}
		subject := g.pickTargetClass(a)
		if subject.kind != enum && g.randomBool(88) || g.randomBool(20) {
			m.body = g.pickMemberUse(a, home, subject, m)
		}
		if m.body == nil {
			m.typ, m.body = "int", g.pickTypeUse(a, subject)
		}
		for ; depth > 0; depth-- {
			hops.methods = append(hops.methods, m)
			m = &method{name: g.newName("p"), typ: m.typ, access: public, static: true, value: g.newValue(),
				body: g.newCallBody(receiver{typ: hops.name}, m.name, g.randomBool(20))}
		}
		caller.methods = append(caller.methods, m)
		g.probes = append(g.probes, caller.name+"."+m.name)
	}
}

// hackUses name a class that the APK lacks, which keeps a class from being verified at install.
var hackUses = loadTemplates("hack_uses")

// addHelpers adds the factory and the shared statics, and spreads the classes over the dex files.
func (g *generator) addHelpers(a *app) {
	factory := &class{name: "Make"}
	opaque := g.randomBool(60)
	for _, c := range filterSlice(g.listTargetClasses(a), func(c *class) bool { return c.kind == concrete }) {
		statements := "return new " + c.name + "();"
		if opaque {
			statements = "try { " + statements + " } catch (ArithmeticException e) { return null; }"
		}
		factory.extra += fmt.Sprintf("  static %[1]s of%[1]s() { %[2]s }\n  static Object any%[1]s() { %[2]s }\n", c.name,
			statements)
	}
	a.appendClass(factory)
	hacked, second := pickRandom(g, []int{0, 0, 25, 60, 100}), pickRandom(g, []int{0, 0, 0, 25, 50})
	for _, c := range a.classes {
		// Dalvik stops at the first use of a patched class unless its user is not pre-verified.
		if c.kind != iface && (g.randomBool(hacked) || c == factory && g.randomBool(70)) {
			c.extra += "  " + strings.Replace(pickRandom(g, hackUses), "hack()", "hack"+c.name+"()", 1) + "\n"
		}
		c.inSecondDex = g.randomBool(second)
	}
	a.appendClass(&class{name: "Env", extra: fmt.Sprintf(
		"  static int x = %d, sink;\n  static Object kept;\n  static void touch() { try { sink /= x; } catch "+
			"(ArithmeticException e) { sink = 0; } }\n", argument)})
}
