package link

import (
	"fmt"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// Each of these rules was found by a generated program that a real runtime ran otherwise than the model.

func newAbstractClass(name string, access dex.Access, interfaces []string, methods ...string) *dex.Class {
	c := dex.NewClass(name, Object)
	c.Access, c.Interfaces = c.Access|access|dex.AccAbstract, interfaces
	for _, m := range methods {
		c.Methods = append(c.Methods, &dex.Method{Name: m, Proto: "()V", Access: dex.AccPublic | dex.AccAbstract})
	}
	return c
}

// newUserClass returns the class User, whose one method is static and returns after the body.
func newUserClass(proto dex.Proto, body func(*dex.Builder)) *dex.Class {
	c := dex.NewClass("LUser;", Object)
	c.AddMethod("m", proto, static, 3, func(b *dex.Builder) { body(b); b.EmitReturn("V", 0) })
	return c
}

func planUserMethod(t *testing.T, api int, filter string, classes ...*dex.Class) *Plan {
	d := buildDex(t, classes...)
	return compileDex(t, api, Options{Filter: filter}, d).GetPlan(d.FindDef("LUser;"), 0)
}

func hasBinding(plan *Plan, binding Binding) bool {
	return plan != nil && slices.ContainsFunc(plan.Sites, func(s Site) bool { return s.Binding == binding })
}

// runtimeScope is a Scope in which one class fails to load.
type runtimeScope struct {
	compilerScope
	failed       string
	incompatible bool
	asked        *[]string
}

func (s runtimeScope) Type(index uint32) *Class         { return s.Find(nil, s.dex.File.Type(index)) }
func (s runtimeScope) HasIncompatibleClassChange() bool { return s.incompatible }

func (s runtimeScope) Find(from *Class, name string) *Class {
	if from != nil && s.asked != nil {
		*s.asked = append(*s.asked, from.Name+name)
	}
	if name == s.failed {
		return nil
	}
	return s.findClass(name)
}

func verifyUserClass(t *testing.T, api int, s runtimeScope, classes ...*dex.Class) *Verdict {
	d := buildDex(t, classes...)
	s.compilerScope = compilerScope{compileDex(t, api, Options{Filter: "speed"}, d), d}
	return s.linker.Verify(s.findClass("LUser;"), s)
}

func TestMirandaSlotsAreReversedFromAPI24(t *testing.T) {
	for api, expected := range map[int]string{19: "ijk", 23: "ijk", 25: "kij", 28: "kij"} {
		d := buildDex(t, newAbstractClass("LJ;", dex.AccInterface, nil, "j"),
			newAbstractClass("LI;", dex.AccInterface, []string{"LJ;"}, "i"),
			newAbstractClass("LK;", dex.AccInterface, nil, "k"), newAbstractClass("LA;", 0, []string{"LI;", "LK;"}))
		actual := ""
		for _, m := range compileDex(t, api, Options{Filter: "speed"}, d).FindClass("LA;").VTable[1:] {
			actual += m.Name
		}
		if actual != expected {
			t.Errorf("API %d has the slots %s, expected %s", api, actual, expected)
		}
	}
}

func TestAPI22QuickensAMethodWithAnArrayStore(t *testing.T) {
	for _, stores := range []bool{false, true} {
		c := newUserClass("([Ljava/lang/Object;)V", func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: Object, Name: "hashCode", Proto: "()I"},
				b.GetParamRegister(0))
			b.EmitConst(0, 0)
			if stores {
				b.EmitInsns(dex.Insn{Op: dex.OpAputObject, B: b.GetParamRegister(0)})
			}
		})
		if actual := hasBinding(planUserMethod(t, 22, "interpret-only", c), Slot); actual != stores {
			t.Errorf("with a store %t: quickened is %t", stores, actual)
		}
	}
}

func TestAStoreIntoANewArrayIsNotChecked(t *testing.T) {
	const array = "[" + Object
	for _, isNew := range []bool{false, true} {
		c := newUserClass("("+array+String+")V", func(b *dex.Builder) {
			b.EmitConst(0, 0)
			b.EmitMove(array, 1, b.GetParamRegister(0))
			if isNew {
				b.EmitInsns(dex.Insn{Op: dex.OpNewArray, A: 1, Ref: dex.TypeRef(array)})
			}
			b.EmitInsns(dex.Insn{Op: dex.OpAputObject, A: b.GetParamRegister(1), B: 1})
		})
		if actual := hasBinding(planUserMethod(t, 22, "speed", c), Dropped); actual != isNew {
			t.Errorf("with a new array %t: dropped is %t", isNew, actual)
		}
	}
}

func TestMergeWithNullPreservesExactType(t *testing.T) {
	callee := dex.NewClass("LA;", Object)
	callee.AddConstructor()
	callee.AddMethod("n", "()V", dex.AccPublic, 0, func(b *dex.Builder) { b.EmitReturn("V", 0) })
	for _, other := range []string{"null", "an argument"} {
		c := newUserClass("(ILA;)V", func(b *dex.Builder) {
			join := b.NewLabel()
			b.EmitConst(0, 0)
			if other != "null" {
				b.EmitMove("LA;", 0, b.GetParamRegister(1))
			}
			b.EmitIf(dex.OpIfEqz, b.GetParamRegister(0), join)
			b.EmitRef(dex.OpNewInstance, 0, dex.TypeRef("LA;"))
			b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: "LA;", Name: "<init>", Proto: "()V"}, 0)
			b.BindLabel(join)
			b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: "LA;", Name: "n", Proto: "()V"}, 0)
		})
		if virtual := hasBinding(planUserMethod(t, 25, "speed", c, callee), Slot); virtual != (other != "null") {
			t.Errorf("merged with %s: the call stays virtual is %t", other, virtual)
		}
	}
}

func TestAMirandaCallNeedsTheNamedClass(t *testing.T) {
	for receiver, rejected := range map[string]bool{"LA;": false, "LB;": true} {
		c := newUserClass(dex.NewProto("V", receiver), func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: "LA;", Name: "i", Proto: "()V"}, b.GetParamRegister(0))
		})
		verdict := verifyUserClass(t, 22, runtimeScope{}, c,
			newAbstractClass("LI;", dex.AccInterface, nil, "i"), newAbstractClass("LA;", 0, []string{"LI;"}),
			newAbstractClass("LB;", 0, []string{"LI;"}))
		if (verdict.Rejected != "") != rejected {
			t.Errorf("on a %s: rejected for %q", receiver, verdict.Rejected)
		}
	}
}

func TestDalvikReportsLoadFailureKind(t *testing.T) {
	for incompatible, expected := range map[bool]FaultKind{false: NoClass, true: ClassChange} {
		c := newUserClass("()V", func(b *dex.Builder) { b.EmitRef(dex.OpConstClass, 0, dex.TypeRef("LA;")) })
		faults := verifyUserClass(t, 19, runtimeScope{failed: "LA;", incompatible: incompatible}, c).Faults
		if len(faults) != 1 || faults[0].Kind != expected {
			t.Errorf("incompatible %t: %v", incompatible, faults)
		}
	}
}

func TestDalvikDoesNotPreverifyAUserOfARedefinedBootClass(t *testing.T) {
	c := newUserClass("()V", func(b *dex.Builder) { b.EmitRef(dex.OpConstClass, 0, dex.TypeRef(Throwable)) })
	for api, expected := range map[int]Status{19: Unverified, 21: Verified} {
		d := buildDex(t, c, dex.NewClass(Throwable, Object))
		if actual := compileDex(t, api, Options{Filter: "speed"}, d).GetStatus(d.FindDef(c.Name)); actual != expected {
			t.Errorf("API %d gives status %d, expected %d", api, actual, expected)
		}
	}
}

func TestAFieldsTypeIsReadThroughTheLoaderOfItsClass(t *testing.T) {
	holder := dex.NewClass("LA;", Object)
	field := holder.AddField("f", "LB;", static)
	c := newUserClass("()V", func(b *dex.Builder) { b.EmitRef(dex.OpSgetObject, 0, field) })
	for api, expected := range map[int]string{19: "LUser;LB;", 25: "LA;LB;"} {
		var asked []string
		verifyUserClass(t, api, runtimeScope{asked: &asked}, c, holder, dex.NewClass("LB;", Object))
		if !slices.Equal(asked, []string{expected}) {
			t.Errorf("API %d asks %v, expected %s", api, asked, expected)
		}
	}
}

func TestUsingANewAbstractObjectRejectsBeforeAPI24(t *testing.T) {
	abstract := newAbstractClass("LA;", 0, nil)
	abstract.AddConstructor()
	c := newUserClass("()V", func(b *dex.Builder) {
		b.EmitRef(dex.OpNewInstance, 0, dex.TypeRef("LA;"))
		b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: "LA;", Name: "<init>", Proto: "()V"}, 0)
		b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: Object, Name: "hashCode", Proto: "()I"}, 0)
	})
	for api, expected := range map[int]Status{22: Rejected, 25: Unverified} {
		d := buildDex(t, c, abstract)
		if actual := compileDex(t, api, Options{Filter: "speed"}, d).GetStatus(d.FindDef(c.Name)); actual != expected {
			t.Errorf("API %d gives status %d, expected %d", api, actual, expected)
		}
	}
}

func TestReuseDiscardsVerdictsIfRulesDiffer(t *testing.T) {
	d := buildDex(t, newUserClass("()V", func(b *dex.Builder) {
		b.EmitRef(dex.OpConstClass, 0, dex.TypeRef("LMissing;"))
	}))
	earlier := compileDex(t, 27, Options{Filter: "speed"}, d)
	before := earlier.GetStatus(d.GetDef(0))
	earlier.linker.Rules, _ = GetRules(28)
	later, _ := earlier.linker.Compile(earlier.Dex, earlier.Options)
	later.Reuse(earlier)
	if before != Verified || later.GetStatus(d.GetDef(0)) != Unverified {
		t.Errorf("the statuses are %d and %d", before, later.GetStatus(d.GetDef(0)))
	}
}

func TestFindFieldVisitsDiamondsOnce(t *testing.T) {
	const depth = 80 // 10^16 paths
	classes := []*dex.Class{newAbstractClass("LI0;", dex.AccInterface, nil),
		newAbstractClass("LI1;", dex.AccInterface, nil)}
	for i := 2; i < depth; i++ {
		classes = append(classes, newAbstractClass(fmt.Sprintf("LI%d;", i), dex.AccInterface,
			[]string{classes[i-1].Name, classes[i-2].Name}))
	}
	for i := range 2 * maxLinearSearch {
		classes[0].AddField(fmt.Sprint("f", i), "I", static)
	}
	top := compileDex(t, 28, Options{Filter: "speed"}, buildDex(t, classes...)).FindClass(classes[depth-1].Name)
	if f := top.FindField("f40", "I"); f == nil || f.Name != "f40" || top.FindField("f40", "J") != nil {
		t.Errorf("found %v", f)
	}
}

func TestSupportedDexVersions(t *testing.T) {
	for version, expected := range map[int][2]int{35: {19, 37}, 36: {19, 20}, 37: {24, 37}, 38: {26, 37}, 39: {28, 37},
		40: {30, 37}} {
		for api := apilevel.Min(); api <= apilevel.Max(); api++ {
			if actual := newTestLinker(api).SupportsDexVersion(version); actual != (api >= expected[0] && api <= expected[1]) {
				t.Errorf("API %d opens 0%d: %t", api, version, actual)
			}
		}
	}
}
