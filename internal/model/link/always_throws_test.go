package link

import (
	"slices"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// addGuardMethods adds the static methods throwAlways and throwIf, which throws for a nonzero argument.
func addGuardMethods(c *dex.Class) *dex.Class {
	emitThrow := func(b *dex.Builder) {
		b.EmitConst(0, 0)
		b.EmitInsns(dex.Insn{Op: dex.OpThrow})
	}
	c.AddMethod("throwAlways", "()V", static, 1, emitThrow)
	c.AddMethod("throwIf", "(I)V", static, 1, func(b *dex.Builder) {
		end := b.NewLabel()
		b.EmitIf(dex.OpIfEqz, b.GetParamRegister(0), end)
		emitThrow(b)
		b.BindLabel(end)
		b.EmitReturn("V", 0)
	})
	return c
}

func TestCodeAfterAlwaysThrowingCallIsPruned(t *testing.T) {
	callFail := func(class string) func(*dex.Builder) {
		return func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: class, Name: "throwAlways", Proto: "()V"})
		}
	}
	callOwn := callFail("LUser;")
	wrapInBranch := func(body func(*dex.Builder)) func(*dex.Builder) {
		return func(b *dex.Builder) {
			end := b.NewLabel()
			b.EmitIf(dex.OpIfEqz, b.GetParamRegister(0), end)
			body(b)
			b.BindLabel(end)
		}
	}
	for _, c := range []struct {
		name     string
		body     func(*dex.Builder)
		firstAPI int // zero for none
	}{
		{"alone in its branch", wrapInBranch(callOwn), apilevel.Pie},
		{"unconditional", callOwn, apilevel.UpsideDownCake},
		{"before the return", func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: "LUser;", Name: "throwAlways", Proto: "()V"})
			b.EmitReturn("V", 0)
		}, 0},
		{"after an initialization check", wrapInBranch(callFail("LGuard;")), apilevel.UpsideDownCake},
		{"before an assignment", wrapInBranch(func(b *dex.Builder) {
			callOwn(b)
			b.EmitConst(0, 1)
		}), apilevel.UpsideDownCake},
		{"with a constant argument", func(b *dex.Builder) {
			b.EmitConst(0, 1)
			b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: "LUser;", Name: "throwIf", Proto: "(I)V"}, 0)
		}, apilevel.UpsideDownCake},
		{"inside try", func(b *dex.Builder) {
			start, end := b.NewLabel(), b.NewLabel()
			b.BindLabel(start)
			wrapInBranch(callOwn)(b)
			b.BindLabel(end)
			b.AddTry(start, end, dex.Handler{Target: end})
		}, 0},
	} {
		for _, api := range []int{apilevel.OreoMR1, apilevel.Pie, apilevel.S, apilevel.UpsideDownCake} {
			user := addGuardMethods(newUserClass("(I)V", func(b *dex.Builder) {
				c.body(b)
				b.EmitInsns(dex.Insn{Op: dex.OpNegInt, B: b.GetParamRegister(0)})
			}))
			guard := addGuardMethods(dex.NewClass("LGuard;", Object))
			plan := planUserMethod(t, api, "speed", user, guard)
			actual := slices.ContainsFunc(plan.Sites, func(s Site) bool { return s.NeverReturns })
			if expected := c.firstAPI != 0 && api >= c.firstAPI; actual != expected {
				t.Errorf("call %s on API %d: NeverReturns is %t, expected %t", c.name, api, actual, expected)
			}
		}
	}
}
