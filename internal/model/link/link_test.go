package link

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

// stubPlatform has Object and a few empty classes, and claims an undescribed android.app.Activity.
type stubPlatform struct{}

func (stubPlatform) Has(class, _ string) bool { return class == "Landroid/app/Activity;" }

func (stubPlatform) Def(name string) *Def {
	switch name {
	case Object:
		return &Def{Name: name, Flags: Public, MethodDefs: []MethodDef{NewMethodDef("<init>", "()V", Public),
			NewMethodDef("hashCode", "()I", Public)}}
	case String, Throwable, ClassType:
		return &Def{Name: name, SuperName: Object, Flags: Public}
	}
	return nil
}

func newTestLinker(api int) *Linker {
	rules, _ := GetRules(api)
	return NewLinker(rules, stubPlatform{})
}

func buildDex(t testing.TB, classes ...*dex.Class) *Dex {
	t.Helper()
	data := testutil.Must(dex.Write(classes))
	file := testutil.Must(dex.Parse(data))
	return NewDex(file, file.Checksum(), false)
}

func compileDex(t testing.TB, api int, options Options, files ...*Dex) *Compilation {
	t.Helper()
	return testutil.Must(newTestLinker(api).Compile(files, options))
}

func linkFields(t *testing.T, l *Linker, super *Class, types string) *Class {
	t.Helper()
	def := &Def{Name: "LA;", Flags: Public}
	for i, letter := range types {
		typ := string(letter)
		if letter == 'L' {
			typ = Object
		}
		def.FieldDefs = append(def.FieldDefs, FieldDef{Name: fmt.Sprintf("f%02d", i), Type: typ})
	}
	c, err := l.Link(def, super, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestFieldOffsets(t *testing.T) {
	for _, test := range []struct {
		api      int
		types    string
		expected []int
	}{
		{19, "IIIL", []int{20, 12, 16, 8}}, // the reference changes places with the first int
		{19, "JLI", []int{16, 8, 12}},
		{21, "ZIL", []int{12, 16, 8}},
		{22, "ZIL", []int{16, 12, 8}},
		{23, "ZSJL", []int{14, 12, 16, 8}},
		{28, "BCIJL", []int{26, 24, 12, 16, 8}},
	} {
		l := newTestLinker(test.api)
		var actual []int
		for _, f := range linkFields(t, l, l.FindBootClass(Object), test.types).Fields {
			actual = append(actual, f.Offset)
		}
		if !slices.Equal(actual, test.expected) {
			t.Errorf("API %d lays %s out at %v, expected %v", test.api, test.types, actual, test.expected)
		}
	}
}

func TestFieldsAreAlignedAndDisjoint(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		l := newTestLinker(apilevel.Min() + random.IntN(10))
		c, used := l.FindBootClass(Object), map[int]bool{}
		for range 3 {
			types := make([]byte, random.IntN(7))
			for i := range types {
				types[i] = "ZBSCIFJDL"[random.IntN(9)]
			}
			c = linkFields(t, l, c, string(types))
			for _, f := range c.Fields {
				width := l.GetFieldWidth(f.Type)
				for at := f.Offset; at < f.Offset+width; at++ {
					if used[at] || at < objectHeader || at >= c.Size || f.Offset%width != 0 {
						t.Fatalf("API %d puts %s of %s at %d", l.API, f.Name, types, f.Offset)
					}
					used[at] = true
				}
			}
		}
	}
}

const static = dex.AccPublic | dex.AccStatic

// newAdderClass returns a class whose static m takes the given number of additions.
func newAdderClass(name string, additions int) *dex.Class {
	c := dex.NewClass(name, Object)
	c.AddMethod("m", "(I)I", static, 0, func(b *dex.Builder) {
		for range additions {
			b.EmitInsns(dex.Insn{Op: dex.OpAddIntLit8, A: b.GetParamRegister(0), B: b.GetParamRegister(0), Lit: 1})
		}
		b.EmitReturn("I", b.GetParamRegister(0))
	})
	return c
}

// newCallerClass returns a class whose static m calls the m of another.
func newCallerClass(name, callee string) *dex.Class {
	c := dex.NewClass(name, Object)
	c.AddMethod("m", "(I)I", static, 0, func(b *dex.Builder) {
		b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: callee, Name: "m", Proto: "(I)I"}, b.GetParamRegister(0))
		b.EmitMoveResult("I", b.GetParamRegister(0))
		b.EmitReturn("I", b.GetParamRegister(0))
	})
	return c
}

func measureInlineDepth(plan *Plan) int {
	if plan == nil || plan.Sites[0].Binding != Inlined {
		return 0
	}
	return 1 + measureInlineDepth(plan.Sites[0].Body)
}

func TestInliningBySize(t *testing.T) {
	for _, test := range []struct {
		api, additions     int
		otherDex, expected bool
	}{
		{21, 0, false, true}, {21, 0, true, false}, {21, 1, false, false},
		{23, 49, true, true}, {23, 50, false, false},
		{25, 15, true, true}, {25, 16, false, false},
		{28, 15, true, true}, {28, 16, false, false},
	} {
		a, b := newCallerClass("LA;", "LB;"), newAdderClass("LB;", test.additions)
		files := []*Dex{buildDex(t, a, b)}
		if test.otherDex {
			files = []*Dex{buildDex(t, a), buildDex(t, b)}
		}
		for _, options := range []Options{{Filter: "speed"}, {Filter: "speed", Debuggable: true}, {Filter: "quicken"}} {
			expected := test.expected && options == Options{Filter: "speed"}
			actual := measureInlineDepth(compileDex(t, test.api, options, files...).GetPlan(files[0].FindDef("LA;"), 0)) == 1
			if actual != expected {
				t.Errorf("%+v with %+v: inlined is %t", test, options, actual)
			}
		}
	}
}

func TestInliningByDepth(t *testing.T) {
	classes := []*dex.Class{newAdderClass("LC6;", 0)}
	for i := range 6 {
		classes = append(classes, newCallerClass(fmt.Sprintf("LC%d;", i), fmt.Sprintf("LC%d;", i+1)))
	}
	d := buildDex(t, classes...)
	for api, expected := range map[int]int{22: 0, 23: 0, 25: 3, 28: 6} {
		actual := measureInlineDepth(compileDex(t, api, Options{Filter: "speed"}, d).GetPlan(d.FindDef("LC0;"), 0))
		if actual != expected {
			t.Errorf("API %d inlines %d levels, expected %d", api, actual, expected)
		}
	}
}

func TestStatus(t *testing.T) {
	mentions := func(name, other string) *dex.Class {
		c := dex.NewClass(name, Object)
		c.AddMethod("m", "()V", static, 1, func(b *dex.Builder) {
			b.EmitRef(dex.OpConstClass, 0, dex.TypeRef(other))
			b.EmitReturn("V", 0)
		})
		return c
	}
	broken := dex.NewClass("LBroken;", Object)
	broken.AddMethod("m", "(I)Ljava/lang/Object;", static, 0, func(b *dex.Builder) {
		b.EmitReturn(Object, b.GetParamRegister(0))
	})
	d := buildDex(t, mentions("LHacked;", "LHack;"), mentions("LScreen;", "Landroid/app/Activity;"),
		dex.NewClass("LKid;", "LHacked;"), broken)
	for api, expected := range map[int][4]Status{
		19: {Unverified, Verified, Verified, Unverified},
		25: {Verified, Verified, Verified, Rejected},
		28: {Unverified, Verified, Unverified, Rejected},
	} {
		c := compileDex(t, api, Options{Filter: "speed"}, d)
		for i, name := range []string{"LHacked;", "LScreen;", "LKid;", "LBroken;"} {
			if actual := c.GetStatus(d.FindDef(name)); actual != expected[i] {
				t.Errorf("API %d gives %s status %d, expected %d", api, name, actual, expected[i])
			}
		}
	}
}

func TestImageDropsAClassWithoutItsSuperclass(t *testing.T) {
	d := buildDex(t, dex.NewClass("LBase;", Object), dex.NewClass("LKid;", "LBase;"), dex.NewClass("LAlone;", Object))
	image := compileDex(t, 25, Options{Filter: "speed-profile",
		Profile: &Profile{Classes: []string{"LKid;", "LAlone;"}}}, d).ListImageClasses()
	if len(image) != 1 || image[0].Name != "LAlone;" {
		t.Errorf("the image has %d classes, expected only Alone", len(image))
	}
}

func TestAcceptsOatFile(t *testing.T) {
	base, patch := OpenDex{buildDex(t, newAdderClass("LA;", 0)), "base.apk"},
		OpenDex{buildDex(t, newAdderClass("LA;", 1)), "patch.jar"}
	for _, test := range []struct {
		api             int
		context, loader string
		expected        bool
	}{
		{23, "", "Ldalvik/system/PathClassLoader;", true},
		{25, "", "Ldalvik/system/PathClassLoader;", false},
		{25, SkipCheck, "Ldalvik/system/PathClassLoader;", true},
		{25, "", "Lapp/Loader;", false},
		{28, "PCL[]", "Ldalvik/system/DexClassLoader;", false},
		{28, "PCL[]", "Lapp/Loader;", true},
	} {
		o := OpenContext{Context: test.context, Dex: []OpenDex{patch}, Chain: []LoaderPath{{test.loader, []OpenDex{base}}},
			Compiled: []OpenDex{base}}
		if actual, _ := newTestLinker(test.api).AcceptsOatFile(o); actual != test.expected {
			t.Errorf("%+v: accepted is %t", test, actual)
		}
	}
}

// FuzzCompile checks that no dex file, however wrong its code, stops the verifier or a compiler.
func FuzzCompile(f *testing.F) {
	holder := dex.NewClass("LC;", "LB;")
	field := holder.AddField("x", "J", static)
	holder.AddConstructor()
	holder.AddMethod("n", "()J", dex.AccPublic, 2, func(b *dex.Builder) {
		b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: "LC;", Name: "n", Proto: "()J"}, b.GetThisRegister())
		b.EmitRef(dex.OpSgetWide, 0, field)
		b.EmitReturn("J", 0)
	})
	f.Add(buildDex(f, newCallerClass("LA;", "LB;"), newAdderClass("LB;", 2), holder).File.Bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := dex.Parse(data)
		if err != nil {
			return
		}
		d := NewDex(file, 0, false)
		for _, api := range []int{19, 21, 23, 28} {
			c := compileDex(t, api, Options{Filter: "speed"}, d)
			for i := range file.NumClasses() {
				for pos := range d.GetDef(i).MethodDefs {
					c.GetPlan(d.GetDef(i), pos)
				}
			}
		}
	})
}
