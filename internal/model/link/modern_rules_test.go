package link

import (
	"slices"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// The expected levels are those of the runtime's source. The programs m* of the corpus show each rule on real VMs.

func emitThrowOfNull(b *dex.Builder) {
	b.EmitConst(0, 0)
	b.EmitInsns(dex.Insn{Op: dex.OpThrow})
}

func wrapInTry(body func(*dex.Builder)) func(*dex.Builder) {
	return func(b *dex.Builder) {
		start, end := b.NewLabel(), b.NewLabel()
		b.BindLabel(start)
		body(b)
		b.BindLabel(end)
		b.AddTry(start, end, dex.Handler{Target: end})
	}
}

// newCalleeClass returns the class Callee, with one static method of each shape that the inliner distinguishes.
func newCalleeClass() *dex.Class {
	c := addGuardMethods(dex.NewClass("LCallee;", Object))
	field := c.AddField("f", "I", static)
	readField := func(b *dex.Builder) { b.EmitRef(dex.OpSget, 0, field) }
	for name, body := range map[string]func(*dex.Builder){
		"empty": func(*dex.Builder) {}, "reads": readField, "annotated": readField, "catches": wrapInTry(readField),
		"namesMissing": func(b *dex.Builder) { b.EmitRef(dex.OpConstClass, 0, dex.TypeRef("LMissing;")) },
		"callsMissing": func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: "LMissing;", Name: "m", Proto: "()V"})
		},
	} {
		c.AddMethod(name, "(I)V", static, 1, func(b *dex.Builder) { body(b); b.EmitReturn("V", 0) })
	}
	c.FindMethod("annotated", "(I)V").Annotations = []dex.Annotation{
		{Type: "Ldalvik/annotation/optimization/NeverInline;"},
	}
	return c
}

func TestInliningByCalleeAndCallSite(t *testing.T) {
	call := func(name string) func(*dex.Builder) {
		return func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: "LCallee;", Name: name, Proto: "(I)V"}, b.GetParamRegister(0))
		}
	}
	callAndThrow := func(name string) func(*dex.Builder) {
		return func(b *dex.Builder) {
			call(name)(b)
			emitThrowOfNull(b)
		}
	}
	for _, c := range []struct {
		name     string
		body     func(*dex.Builder)
		expected []int
	}{
		{"a callee with a try block", call("catches"), []int{34, 35}},
		{"a callee with a try block, inside try", wrapInTry(call("catches")), nil},
		{"a throwing branch, inside try", wrapInTry(call("throwIf")), []int{34, 35}},
		{"before a throw", callAndThrow("reads"), []int{30, 31, 33}},
		{"a pattern before a throw", callAndThrow("empty"), []int{30, 31, 33, 35}},
		{"NeverInline", call("annotated"), []int{30, 31, 33}},
		{"a missing class", call("namesMissing"), []int{33, 34, 35}},
		{"an unresolved call", call("callsMissing"), []int{33}},
	} {
		actual := slices.DeleteFunc([]int{30, 31, 33, 34, 35}, func(api int) bool {
			return !hasBinding(planUserMethod(t, api, "speed", newUserClass("(I)V", c.body), newCalleeClass()), Inlined)
		})
		if !slices.Equal(actual, c.expected) {
			t.Errorf("%s: inlined on %v, expected %v", c.name, actual, c.expected)
		}
	}
}

func TestCallWithKnownTargetBecomesDirect(t *testing.T) {
	top, sub := dex.NewClass("LTop;", Object), dex.NewClass("LSub;", "LTop;")
	top.AddMethod("n", "()V", dex.AccPublic, 1, emitThrowOfNull)
	top.AddMethod("sealed", "()V", dex.AccPublic|dex.AccFinal, 1, emitThrowOfNull)
	sub.AddMethod("n", "()V", dex.AccPublic|dex.AccFinal, 1, emitThrowOfNull)
	for _, c := range []struct {
		receiver, method string
		firstAPI         int // zero for none
	}{{"LTop;", "sealed", apilevel.S}, {"LSub;", "n", apilevel.VanillaIceCream}, {"LTop;", "n", 0}} {
		user := newUserClass(dex.NewProto("V", c.receiver), func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: "LTop;", Name: c.method, Proto: "()V"}, b.GetParamRegister(0))
		})
		for _, api := range []int{30, 31, 34, 35} {
			actual := hasBinding(planUserMethod(t, api, "speed", user, top, sub), Sharp)
			if expected := c.firstAPI != 0 && api >= c.firstAPI; actual != expected {
				t.Errorf("%s on a %s, API %d: direct is %t, expected %t", c.method, c.receiver, api, actual, expected)
			}
		}
	}
}

func TestResultOfSeveralReturnsHasDeclaredType(t *testing.T) {
	for returnCount, expected := range map[int]bool{1: false, 2: true} {
		callee := dex.NewClass("LA;", Object)
		callee.AddConstructor()
		callee.AddMethod("n", "()V", dex.AccPublic, 0, func(b *dex.Builder) { b.EmitReturn("V", 0) })
		callee.AddMethod("create", "(I)LA;", static, 1, func(b *dex.Builder) {
			end := b.NewLabel()
			b.EmitConst(0, 0)
			b.EmitIf(dex.OpIfEqz, b.GetParamRegister(0), end)
			b.EmitRef(dex.OpNewInstance, 0, dex.TypeRef("LA;"))
			b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: "LA;", Name: "<init>", Proto: "()V"}, 0)
			if returnCount > 1 {
				b.EmitReturn("LA;", 0)
			}
			b.BindLabel(end)
			b.EmitReturn("LA;", 0)
		})
		user := newUserClass("(I)V", func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: "LA;", Name: "create", Proto: "(I)LA;"}, b.GetParamRegister(0))
			b.EmitMoveResult("LA;", 0)
			b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: "LA;", Name: "n", Proto: "()V"}, 0)
		})
		if actual := hasBinding(planUserMethod(t, 34, "speed", user, callee), Slot); actual != expected {
			t.Errorf("with %d returns: the call stays virtual is %t, expected %t", returnCount, actual, expected)
		}
	}
}

func TestByteFieldsTakeSmallestGapFromAPI31(t *testing.T) {
	top, sub := dex.NewClass("LTop;", Object), dex.NewClass("LSub;", "LTop;")
	top.AddField("a", "B", dex.AccPublic) // ends at offset 9, which leaves gaps of 1, 2 and 4 bytes
	sub.AddField("b", "B", dex.AccPublic)
	sub.AddField("wide", "J", dex.AccPublic)
	for api, expected := range map[int]int{30: 12, 31: 9} {
		class := compileDex(t, api, Options{Filter: "speed"}, buildDex(t, top, sub)).FindClass("LSub;")
		if actual := class.FindField("b", "B").Offset; actual != expected {
			t.Errorf("API %d: offset %d, expected %d", api, actual, expected)
		}
	}
}

func TestStatusOfClassThatReferencesMissingClass(t *testing.T) {
	loadMissing := func(b *dex.Builder) { b.EmitRef(dex.OpConstClass, 0, dex.TypeRef("LMissing;")) }
	throwMissing := func(b *dex.Builder) { b.EmitInsns(dex.Insn{Op: dex.OpThrow, A: b.GetParamRegister(0)}) }
	for _, c := range []struct {
		body        func(*dex.Builder)
		api         int
		expected    Status
		assignments []Assignment
	}{
		{loadMissing, 28, Unverified, nil}, {loadMissing, 30, NeedsAccessChecks, nil}, {throwMissing, 30, Unverified, nil},
		{throwMissing, 31, NeedsTypeChecks, []Assignment{{From: "LMissing;", To: Throwable}}},
	} {
		d := buildDex(t, newUserClass("(LMissing;)V", c.body))
		compilation := compileDex(t, c.api, Options{Filter: "speed"}, d)
		if actual := compilation.GetStatus(d.GetDef(0)); actual != c.expected {
			t.Errorf("API %d: status %d, expected %d", c.api, actual, c.expected)
		}
		if actual := compilation.ListAssignments(d.GetDef(0)); c.assignments != nil && !slices.Equal(actual, c.assignments) {
			t.Errorf("API %d: assignments %v, expected %v", c.api, actual, c.assignments)
		}
	}
}
