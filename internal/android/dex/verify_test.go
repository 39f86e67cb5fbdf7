package dex

import (
	"bytes"
	"hash/adler32"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func TestVerifyRejectsMalformedFiles(t *testing.T) {
	valid, err := Parse(readCompiledDex(t))
	testutil.Check(t, err)
	testutil.Check(t, valid.Verify())
	swap := func(off, size uint32) func([]byte) []byte {
		return func(b []byte) []byte {
			copy(b[off:], slices.Concat(b[off+size:][:size], b[off:][:size]))
			return b
		}
	}
	corruptions := map[string]func([]byte) []byte{
		"but there are":      func(b []byte) []byte { return append(b, 0) },
		"a header of":        func(b []byte) []byte { b[36] += 8; return b },
		"the map's":          swap(le.Uint32(valid.data[52:])+4, 12),
		"not Modified UTF-8": func(b []byte) []byte { return bytes.Replace(b, []byte("Object;"), []byte("Objec\xff;"), 1) },
		"disagree":           func(b []byte) []byte { b[96]--; return b },
		"defined twice": func(b []byte) []byte {
			copy(b[valid.classes.Offset:][:4], b[valid.classes.Offset+classDefSize:])
			return b
		},
	}
	for kind := IndexString; kind <= IndexMethod; kind++ {
		corruptions[kind.String()+" 1 is out of order"] = swap(valid.ids[kind].Offset, idSizes[kind])
	}
	for expected, corrupt := range corruptions {
		data := corrupt(readCompiledDex(t))
		le.PutUint32(data[8:], adler32.Checksum(data[12:len(valid.data)]))
		f, err := Parse(data)
		testutil.Check(t, err)
		if err := f.Verify(); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
}

func TestSpaceInNameRequiresVersion40(t *testing.T) {
	c := NewClass("Lapp/A;", "")
	c.AddMethod("adds two items", "()V", AccStatic, 0, func(b *Builder) { b.EmitReturn("V", 0) })
	f, loaded := writeAndReload(t, c)
	if f.Version != 40 || !Equal(c, loaded[0]) {
		t.Errorf("version %d", f.Version)
	}
	_, err := Parse(bytes.Replace(f.data, []byte("040"), []byte("041"), 1))
	if err == nil || !strings.Contains(err.Error(), "container") {
		t.Errorf("version 041 gives %v", err)
	}
}

// R8 gives many methods one debug item, which maps each address of the longest to a line.
func TestMethodsMayShareLongDebugInformation(t *testing.T) {
	c := NewClass("Lapp/A;", "")
	add := func(name string, length int) {
		c.AddMethod(name, "()V", AccStatic, 0, func(b *Builder) {
			for line := range length {
				b.EmitInsns(Insn{Op: OpDebug, Debug: &DebugEvent{Kind: DebugLine, Line: line}}, Insn{Op: OpReturnVoid})
			}
		})
	}
	add("a", 5000)
	for i := range 1000 {
		add("b"+strings.Repeat("x", i%30)+strings.Repeat("y", i/30), 1)
	}
	f, _ := writeAndReload(t, c)
	members, err := f.ReadClassData(f.ClassDef(0))
	testutil.Check(t, err)
	data := bytes.Clone(f.data)
	for _, m := range members.DirectMethods {
		copy(data[m.CodeOff+8:][:4], data[members.DirectMethods[0].CodeOff+8:])
	}
	if classes, err := Read(data); err != nil || !Equal(classes[0], c) {
		t.Errorf("the class changed, or %v", err)
	}
}
