package dex

import (
	"encoding/binary"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// compareWithModel requires Comparer and Equal to agree on every class that a and b both define and can load.
func compareWithModel(t *testing.T, a, b *File) (equalCount int) {
	for i := range a.NumClasses() {
		j, ok := b.FindClass(a.Type(a.ClassDef(i).Type))
		if !ok {
			continue
		}
		comparer := NewComparer(a, b)
		actual := comparer.AreClassesEqual(i, j)
		x, errX := a.LoadClass(i)
		y, errY := b.LoadClass(j)
		if errX != nil || errY != nil || comparer.Err != nil {
			continue
		}
		if actual && !Equal(x, y) || !actual && Equal(x, y) && b.Verify() == nil {
			t.Errorf("%s: actual %t, and Equal returns the opposite", x.Name, actual)
		}
		if actual {
			equalCount++
		}
	}
	return equalCount
}

func TestComparerAgreesWithEqual(t *testing.T) {
	original := testutil.Must(Parse(readCompiledDex(t)))
	for name, edit := range map[string]func(*Class){
		"none":       func(*Class) {},
		"flags":      func(c *Class) { c.Access ^= AccFinal },
		"field":      func(c *Class) { c.AddField("added", "I", AccPublic) },
		"annotation": func(c *Class) { c.Annotations = append(c.Annotations, Annotation{Type: "Lapp/Added;"}) },
		"code": func(c *Class) {
			testutil.Check(t, c.Methods[0].PrependCode(1, func(b *Builder) { b.EmitConst(0, 7) }))
		},
	} {
		classes := testutil.Must(original.LoadClasses())
		edit(classes[slices.IndexFunc(classes,
			func(c *Class) bool { return len(c.Methods) > 0 && c.Methods[0].Code != nil })])
		shifting := NewClass("La;", "") // changes every index
		shifting.AddField("a", "La;", AccPublic)
		shifting.AddConstructor()
		edited, _ := writeAndReload(t, append(classes, shifting)...)
		expected := original.NumClasses() - 1
		if name == "none" {
			expected++
		}
		if actual := compareWithModel(t, original, edited); actual != expected {
			t.Errorf("edit %q: %d classes are equal, expected %d", name, actual, expected)
		}
	}
}

func TestComparerIgnoresBranchWidth(t *testing.T) {
	near, _ := writeAndReload(t, newBranchingClass(0))
	far, _ := writeAndReload(t, newBranchingClass(300))
	if compareWithModel(t, near, far) != 1 {
		t.Error("the classes differ only in nops, expected them to be equal")
	}
}

func TestSelectClasses(t *testing.T) {
	f := testutil.Must(Parse(readCompiledDex(t)))
	first, last := f.Type(f.ClassDef(0).Type), f.Type(f.ClassDef(f.NumClasses()-1).Type)
	view := f.SelectClasses(func(descriptor string) bool { return descriptor == last })
	_, hasFirst := view.FindClass(first)
	if names := testutil.Must(view.LoadClasses()).ListNames(); hasFirst || !slices.Equal(names, []string{last}) {
		t.Errorf("the view defines %v, expected only %s", names, last)
	}
}

// FuzzCompare changes a few bytes of a file, and compares it with the original.
func FuzzCompare(f *testing.F) {
	data := readCompiledDex(f)
	original := testutil.Must(Parse(data))
	f.Add([]byte{0, 32, 1})
	f.Fuzz(func(t *testing.T, edits []byte) {
		edited := slices.Clone(data)
		for ; len(edits) >= 3; edits = edits[3:] {
			edited[int(binary.LittleEndian.Uint16(edits))%len(edited)] = edits[2]
		}
		if file, err := Parse(edited); err == nil {
			compareWithModel(t, original, file)
		}
	})
}
