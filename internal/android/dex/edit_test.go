package dex

import (
	"reflect"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestRewriteReachesEveryReference(t *testing.T) {
	classes, err := Read(readCompiledDex(t))
	testutil.Check(t, err)
	moved := classes.Clone()
	rename := func(from, to string) {
		for _, c := range moved {
			c.Rewrite(Rewriter{Type: func(d string) string { return strings.Replace(d, from, to, 1) }})
		}
	}
	rename("Lapp/", "Lmoved/")
	f, _ := writeAndReload(t, moved...)
	for i := range uint32(f.CountIDs(IndexType)) {
		if strings.Contains(f.Type(i), "Lapp/") {
			t.Errorf("%s was not renamed", f.Type(i))
		}
	}
	if len(FindChangedClasses(classes, moved)) != len(classes) {
		t.Error("renaming the clones left a class as it was, or changed an original")
	}
	rename("Lmoved/", "Lapp/")
	if !reflect.DeepEqual(moved, classes) {
		t.Error("renaming back did not restore the classes")
	}
}

func TestEqualComparesCodeButNotDebugInfo(t *testing.T) {
	base := newBranchingClass(0)
	for name, tc := range map[string]struct {
		edit  func(c *Code)
		equal bool
	}{
		"line":    {func(c *Code) { c.Insns[1].Debug.Line++ }, true},
		"opcode":  {func(c *Code) { c.Insns[2].Op = OpIfNez }, false},
		"target":  {func(c *Code) { c.Insns[2].Target = c.Tries[0].Start }, false},
		"handler": {func(c *Code) { c.Tries[0].Handlers[0].Type = "La;" }, false},
		"key":     {func(c *Code) { c.Insns[len(c.Insns)-1].Payload.Keys[0]++ }, false},
	} {
		fix := base.Clone()
		tc.edit(fix.Methods[0].Code)
		if Equal(base, fix) != tc.equal {
			t.Errorf("after changing the %s, Equal is %v", name, !tc.equal)
		}
	}
}

func TestRewriteWidensConstants(t *testing.T) {
	c := NewClass("La;", "")
	c.AddMethod("m", "()I", AccStatic, 1, func(b *Builder) { b.EmitConst(0, 1); b.EmitReturn("I", 0) })
	c.Rewrite(Rewriter{Int: func(v int32) int32 { return v + 100000 }})
	if _, loaded := writeAndReload(t, c); loaded[0].Methods[0].Code.Insns[0].Lit != 100001 {
		t.Errorf("actual %+v", loaded[0].Methods[0].Code.Insns[0])
	}
}

func TestPrependMovesArgumentsBack(t *testing.T) {
	m := NewClass("La;", "").AddMethod("m", "(JI)I", AccPublic, 0, func(b *Builder) {
		b.EmitReturn("I", b.GetParamRegister(1))
	})
	testutil.Check(t, m.PrependCode(14, func(b *Builder) { b.EmitMove("I", 0, b.GetParamRegister(1)) }))
	expected := []Insn{
		{Op: OpMoveFrom16, A: 0, B: 17},
		{Op: OpMoveObject, A: 0, B: 14}, {Op: OpMoveWide, A: 1, B: 15}, {Op: OpMoveFrom16, A: 3, B: 17},
		{Op: OpReturn, A: 3},
	}
	if m.Code.Registers != 18 || !reflect.DeepEqual(m.Code.Insns, expected) {
		t.Errorf("%d registers, %+v", m.Code.Registers, m.Code.Insns)
	}
}
