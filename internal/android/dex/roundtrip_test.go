package dex

import (
	"bytes"
	"hash/adler32"
	"os"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// readCompiledDex returns a dex file that dx built from one of the corpus programs.
func readCompiledDex(t testing.TB) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/generated.dex")
	testutil.Check(t, err)
	return data
}

func writeAndReload(t testing.TB, classes ...*Class) (*File, Classes) {
	t.Helper()
	data, err := Write(classes)
	testutil.Check(t, err)
	f, err := Parse(data)
	testutil.Check(t, err)
	testutil.Check(t, f.VerifyChecksum())
	loaded, err := f.LoadClasses()
	testutil.Check(t, err)
	return f, loaded
}

func TestRoundTripPreservesClassesAndIndexes(t *testing.T) {
	original, err := Parse(readCompiledDex(t))
	testutil.Check(t, err)
	classes, err := original.LoadClasses()
	testutil.Check(t, err)
	f, loaded := writeAndReload(t, classes...)
	if !slices.Equal(loaded.ListNames(), classes.ListNames()) || len(FindChangedClasses(classes, loaded)) > 0 {
		t.Errorf("classes %v, changed %v; expected %v",
			loaded.ListNames(), FindChangedClasses(classes, loaded).ListNames(), classes.ListNames())
	}
	for kind := IndexString; kind < indexKinds; kind++ {
		for i := range uint32(original.CountIDs(kind)) {
			expected, _ := original.ResolveRef(kind, i)
			if actual, _ := f.ResolveRef(kind, i); actual != expected {
				t.Fatalf("%v %d is %v, and dx has %v", kind, i, actual, expected)
			}
		}
	}
	for i := range uint32(f.CountIDs(IndexMethod)) {
		if actual, ok := f.FindMethod(f.Method(i)); !ok || actual != i {
			t.Errorf("FindMethod(%v) = %d, %v; expected %d", f.Method(i), actual, ok, i)
		}
	}

	slices.Reverse(loaded)
	for _, c := range loaded {
		slices.Reverse(c.Methods)
		slices.Reverse(c.Fields)
	}
	if again, _ := writeAndReload(t, loaded...); !bytes.Equal(again.Bytes(), f.Bytes()) {
		t.Error("the order of classes and members changed the output")
	}
}

func TestCorruptFileIsRejected(t *testing.T) {
	data := readCompiledDex(t)
	for n := range data {
		if _, err := Parse(data[:n]); err == nil {
			t.Fatalf("a file cut to %d bytes was accepted", n)
		}
	}
	data[20]++
	f, err := Parse(data)
	testutil.Check(t, err)
	if f.VerifyChecksum() == nil {
		t.Error("a changed byte passed the checksum")
	}
}

func TestDecodeDoesNotAllocate(t *testing.T) {
	f, err := Parse(readCompiledDex(t))
	testutil.Check(t, err)
	data, err := f.ReadClassData(f.ClassDef(f.NumClasses() - 1))
	testutil.Check(t, err)
	allocations := testing.AllocsPerRun(10, func() {
		code, err := f.ReadCode(data.DirectMethods[0].CodeOff)
		var d DecodedInsn
		for pc := 0; pc < code.Insns.Len() && err == nil; pc += d.Size {
			err = code.Insns.Decode(pc, &d)
		}
		testutil.Check(t, err)
	})
	if allocations > 0 {
		t.Errorf("%v allocations", allocations)
	}
}

// newModernClass has what dx does not write: a call site, a method handle, and annotations on every kind of target.
func newModernClass() *Class {
	c := newBranchingClass(2)
	method, field := c.Methods[0].ToRef(c), c.AddField("f", "J", AccStatic)
	c.Fields[0].Value = &Value{Kind: ValueLong, Bits: -7}
	annotations := []Annotation{{Type: "La;", Elements: []Element{{"v", Value{Kind: ValueArray, Array: []Value{
		{Kind: ValueEnum, Ref: field}, {Kind: ValueString, Ref: StringRef("\x00é😀")},
		{Kind: ValueAnnotation, Annotation: &Annotation{Type: "Lb;"}},
	}}}}}}
	site := &CallSite{Values: []Value{
		{Kind: ValueMethodHandle, Ref: MethodHandle{4, method}}, {Kind: ValueString, Ref: StringRef("run")},
		{Kind: ValueMethodType, Ref: Proto("()V")},
	}}
	m := c.AddMethod("n", "(I)V", AccStatic, 1, func(b *Builder) {
		b.EmitInsns(Insn{Op: OpInvokeCustom, Ref: site})
		b.EmitInsns(Insn{Op: OpConstMethodHandle, Ref: MethodHandle{1, field}}, Insn{Op: OpReturnVoid})
	})
	c.Annotations, c.Fields[0].Annotations, m.Annotations = annotations, annotations, annotations
	m.ParamAnnotations = [][]Annotation{annotations}
	return c
}

// FuzzRead checks that rewriting a valid file produces a file that verifies and loads.
func FuzzRead(f *testing.F) {
	f.Add(readCompiledDex(f))
	small, _ := writeAndReload(f, newModernClass())
	f.Add(small.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := Parse(bytes.Clone(data))
		if err != nil {
			return
		}
		le.PutUint32(file.data[8:], adler32.Checksum(file.data[12:]))
		classes, err := file.LoadClasses()
		if err != nil {
			return
		}
		if _, err := Write(classes.Clone()); err != nil || file.Verify() != nil {
			return
		}
		again, loaded := writeAndReload(t, classes...)
		testutil.Check(t, again.Verify())
		if len(loaded) != len(classes) {
			t.Errorf("%d classes became %d", len(classes), len(loaded))
		}
	})
}

// BenchmarkScan visits every instruction, as a static check does.
func BenchmarkScan(b *testing.B) {
	data := readCompiledDex(b)
	b.SetBytes(int64(len(data)))
	for b.Loop() {
		f, err := Parse(data)
		testutil.Check(b, err)
		for i := range f.NumClasses() {
			class, _ := f.ReadClassData(f.ClassDef(i))
			for _, m := range append(class.DirectMethods, class.VirtualMethods...) {
				code, _ := f.ReadCode(m.CodeOff)
				var d DecodedInsn
				for pc := 0; pc < code.Insns.Len() && code.Insns.Decode(pc, &d) == nil; {
					pc += d.Size
				}
			}
		}
	}
}
