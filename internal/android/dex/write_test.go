package dex

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/patchproof/patchproof/internal/testutil"
)

// newBranchingClass has a branch, a goto, a switch and a try range that each span a number of nops.
func newBranchingClass(nops int) *Class {
	c := NewClass("Lapp/A;", "")
	c.AddMethod("m", "(I)V", AccStatic, 1, func(b *Builder) {
		start, end, table := b.NewLabel(), b.NewLabel(), b.NewLabel()
		b.BindLabel(start)
		b.EmitInsns(Insn{Op: OpDebug, Debug: &DebugEvent{Kind: DebugLine, Line: 7}})
		b.EmitIf(OpIfEqz, b.GetParamRegister(0), end)
		b.EmitInsns(Insn{Op: OpSparseSwitch, A: b.GetParamRegister(0), Target: table})
		b.EmitInsns(make([]Insn, nops)...)
		b.EmitInsns(Insn{Op: OpGoto, Target: start})
		b.BindLabel(end)
		b.EmitInsns(Insn{Op: OpDebug, Debug: &DebugEvent{Kind: DebugLine, Line: 900}})
		b.EmitReturn("V", 0)
		b.BindLabel(table)
		b.EmitInsns(Insn{Op: OpSparseSwitchPayload, Payload: &Payload{Keys: []int32{-5, 9}, Targets: []Label{start, end}}})
		b.AddTry(start, end, Handler{"Ljava/lang/Error;", end}, Handler{"", end})
	})
	return c
}

func listOpcodes(m *Method) (list []Opcode) {
	insns, _ := m.Code.getEffectiveInsns()
	for _, in := range insns {
		list = append(list, in.Op)
	}
	return list
}

func TestWriteWidensBranches(t *testing.T) {
	for nops, expected := range map[int][]Opcode{
		0:     {OpIfEqz, OpSparseSwitch, OpGoto},
		1:     {OpIfEqz, OpSparseSwitch, OpGoto},
		200:   {OpIfEqz, OpSparseSwitch, OpGoto16},
		70000: {OpIfNez, OpGoto32, OpSparseSwitch, OpGoto32},
	} {
		f, loaded := writeAndReload(t, newBranchingClass(nops))
		if actual := listOpcodes(loaded[0].Methods[0]); !slices.Equal(actual[:len(actual)-2], expected) {
			t.Errorf("%d nops: %v, expected %v", nops, actual, expected)
		}
		data, _ := f.ReadClassData(f.ClassDef(0))
		code, _ := f.ReadCode(data.DirectMethods[0].CodeOff)
		tries, err := f.ReadTries(code)
		testutil.Check(t, err)
		end := tries[len(tries)-1].End
		if len(tries) != 1+nops/65536 || Opcode(code.Insns.At(end)) != OpReturnVoid {
			t.Errorf("%d nops: tries %v", nops, tries)
		}
		if f.FindLine(code, end-1) != 7 || f.FindLine(code, end) != 900 {
			t.Errorf("%d nops: lines %d and %d", nops, f.FindLine(code, end-1), f.FindLine(code, end))
		}
		var d DecodedInsn
		pc := 0
		for ; code.Insns.Decode(pc, &d) == nil && d.Op != OpSparseSwitch; pc += d.Size {
			if d.Op != OpIfNez && d.Target != end {
				t.Errorf("%d nops: %v goes to %d, expected %d", nops, d.Op, d.Target, end)
			}
		}
		table, err := code.Insns.ReadSwitchTable(d.Target)
		testutil.Check(t, err)
		if key, offset := table.GetCase(table.Len() - 1); key != 9 || pc+offset != end || d.Target%2 != 0 {
			t.Errorf("%d nops: payload at %d sends 9 to %d, expected %d", nops, d.Target, pc+offset, end)
		}
	}
}

func TestWriteHandlesIndexOverflow(t *testing.T) {
	c := NewClass("Lapp/A;", "")
	c.AddMethod("m", "()V", AccStatic, 1, func(b *Builder) {
		for i := range maxIDs {
			b.EmitRef(OpConstString, 0, StringRef(fmt.Sprintf("s%05d", i)))
		}
	})
	_, loaded := writeAndReload(t, c)
	actual := listOpcodes(loaded[0].Methods[0])
	if actual[0] != OpConstString || actual[len(actual)-1] != OpConstStringJumbo || !Equal(c, loaded[0]) {
		t.Errorf("strings load with %v to %v", actual[0], actual[len(actual)-1])
	}
	for i := range maxIDs + 1 {
		c.AddField(fmt.Sprint("f", i), "I", AccStatic)
	}
	if _, err := Write(Classes{c}); !errors.Is(err, errTooManyIDs) {
		t.Errorf("actual %v, expected errTooManyIDs", err)
	}
}

func TestWriteSelectsLowestVersion(t *testing.T) {
	call := MethodRef{"Ljava/lang/invoke/MethodHandle;", "invoke", "([Ljava/lang/Object;)Ljava/lang/Object;"}
	for expected, in := range map[int]Insn{
		35: {}, 37: {},
		38: {Op: OpInvokePolymorphic, Ref: call, Proto: "()V", Args: []uint16{0}},
		39: {Op: OpConstMethodType, Ref: Proto("()V")},
	} {
		c := NewClass("Lapp/A;", "")
		if expected == 37 {
			c.Access |= AccInterface | AccAbstract
		}
		c.AddMethod("m", "()V", AccPublic, 0, func(b *Builder) { b.EmitInsns(in, Insn{Op: OpReturnVoid}) })
		if f, loaded := writeAndReload(t, c); f.Version != expected || !Equal(c, loaded[0]) {
			t.Errorf("version %d, expected %d", f.Version, expected)
		}
	}
}

func TestWriteReportsInvalidInput(t *testing.T) {
	for expected, in := range map[string]Insn{
		"label 9 is not defined": {Op: OpGoto, Target: 9},
		"v16 does not fit":       {Op: OpMove, A: 16},
		"v99 is not among":       {Op: OpReturn, A: 99},
		"8 does not fit":         {Op: OpConst4, Lit: 8},
		"needs a type":           {Op: OpNewInstance, Ref: StringRef("x")},
		"not consecutive":        {Op: OpInvokeStaticRange, Ref: MethodRef{"La;", "m", "(II)V"}, Args: []uint16{1, 3}},
	} {
		c := NewClass("Lapp/Cart;", "")
		c.AddMethod("total", "(I[J)V", AccStatic, 20, func(b *Builder) { b.EmitInsns(in) })
		_, err := Write(Classes{c})
		if err == nil || !strings.Contains(err.Error(), expected) ||
			!strings.Contains(err.Error(), "app.Cart.total(int, long[])") {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
	if _, err := Write(Classes{NewClass("La;", "Lb;"), NewClass("Lb;", "La;")}); err == nil {
		t.Error("a cycle of superclasses was accepted")
	}
	if _, err := MergeClasses(Classes{newBranchingClass(0)}, Classes{newBranchingClass(1)}); err == nil {
		t.Error("a duplicate class was accepted")
	}
}

func TestRoundTripPreservesValues(t *testing.T) {
	rapid.Check(t, func(r *rapid.T) {
		n := rapid.Int64().Draw(r, "n")
		edges := rapid.SampledFrom([]uint16{0, 'a', 0x7ff, 0xd800, 0xdc00, 0xe000, 0xfffd, math.MaxUint16})
		a, b := rapid.SliceOf(edges).Draw(r, "a"), rapid.SliceOf(edges).Draw(r, "b")
		if actual := compareStrings(DecodeUTF16(a), DecodeUTF16(b)); actual != slices.Compare(a, b) {
			r.Fatalf("compareStrings = %d", actual)
		}
		c := NewClass("Lapp/A;", "")
		c.Annotations = []Annotation{{Type: "La;", Elements: []Element{{"v", Value{Kind: ValueArray, Array: []Value{
			{Kind: ValueLong, Bits: n}, {Kind: ValueDouble, Bits: n}, {Kind: ValueInt, Bits: int64(int32(n))},
			{Kind: ValueFloat, Bits: int64(uint32(n))}, {Kind: ValueChar, Bits: int64(uint16(n))},
			{Kind: ValueBoolean, Bits: n & 1}, {Kind: ValueString, Ref: StringRef(DecodeUTF16(a))},
		}}}}}}
		if _, loaded := writeAndReload(t, c); !Equal(c, loaded[0]) {
			r.Fatalf("actual %v", loaded[0].Annotations)
		}
	})
}
