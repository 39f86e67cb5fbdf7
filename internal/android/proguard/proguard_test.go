package proguard

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

const sample = `# compiler: R8
# pg_map_id: abc
shop.Cart -> a.a:
# {"id":"sourceFile","fileName":"Cart.kt"}
    int count -> a
    shop.Item first -> a
    int total(int) -> a
    1:3:void add(shop.Item[],long):20:22 -> a
    4:4:int shop.Util.clamp(int):7:7 -> b
    4:4:int size():31 -> b
    1:1:void reset(boolean):40:40 -> c
    1:1:void reset(shop.Item):41:41 -> e
      # {"id":"com.android.tools.r8.residualsignature","signature":"()V"}
    2:2:void reset(long):42:42 -> e
shop.Item -> a.b:
    1:1:void shop.Util.log():9:9 -> d
shop.Cart$$ExternalSyntheticLambda0 -> a.c:
    1:2:void shop.Cart.lambda$add$0():21:21 -> run
    1:2:void run():0 -> run
    3:3:void shop.Till.lambda$ring$0():5:5 -> run
    3:3:void Cart$$ExternalSyntheticLambda0.run():0 -> run
shop.Gone -> R8$$REMOVED$$CLASS$$0:
`

func TestDeobfuscatesNames(t *testing.T) {
	for _, text := range []string{sample, "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")} {
		m, err := Parse(strings.NewReader(text))
		if err != nil {
			t.Fatal(err)
		}
		method := func(name string, proto dex.Proto) string {
			return m.DeobfuscateMember("La/a;", name, string(proto)).FormatMember()
		}
		merged, _ := m.FindMergedFrame(dex.MethodRef{Class: "La/c;", Name: "run", Proto: "()V"}, "shop.Till$Drawer")
		for _, c := range [][2]string{
			{merged.Name, "lambda$ring$0"},
			{m.DeobfuscateClass("[[La/b;"), "shop.Item[][]"},
			{m.DeobfuscateClass("La/z;"), "a.z"},
			{m.DeobfuscateMember("La/a;", "a", "I").Name, "count"},
			{m.DeobfuscateMember("La/a;", "a", "La/b;").Name, "first"},
			{method("a", "(I)I"), "total(int)"},
			{method("a", "([La/b;J)V"), "add(shop.Item[],long)"},
			{method("b", "()I"), "size()"},
			{method("c", "()V"), "reset(boolean)"},
			{method("e", "()V"), "reset(shop.Item)"},
			{fmt.Sprint(m.DeobfuscateMember("La/b;", "d", "()V").Symbol), "{shop.Util log ()}"},
			{fmt.Sprint(m.DeobfuscateMember("La/c;", "run", "()V").Symbol), "{shop.Cart lambda$add$0 ()}"},
			{fmt.Sprint(m.ObfuscateClass("shop.Gone")), "Lshop/Gone;false"},
			{m.FindSourceFile("shop.Cart$1"), "shop/Cart.kt"},
			{m.ID, "abc"},
			{method("kept", "(La/b;)V"), "kept(shop.Item)"},
		} {
			if c[0] != c[1] {
				t.Errorf("actual %s, expected %s", c[0], c[1])
			}
		}
	}
}

func TestRejectsOtherText(t *testing.T) {
	for text, expected := range map[string]string{"": "no class", "a -> b:\nhello\n": "line 2",
		"    int a -> b\n": "line 1"} {
		if _, err := Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q gives %v, expected %q", text, err, expected)
		}
	}
}

func TestFindMembersWithCode(t *testing.T) {
	m := testutil.Must(Parse(strings.NewReader(sample)))
	var actual []string
	for _, member := range m.FindMembersWithCode(map[string]bool{"shop.Util": true}) {
		actual = append(actual, member.Class+member.Name+member.Descriptor)
	}
	if expected := []string{"La/a;b()I", "La/b;d()V"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestClassesSpanBlocks(t *testing.T) {
	var text strings.Builder
	const classCount = blockSize / 4
	for i := range classCount {
		fmt.Fprintf(&text, "shop.C%d -> c%[1]d:\n    int field%[1]d -> a\n", i)
	}
	m := testutil.Must(Parse(strings.NewReader(text.String())))
	for i := 0; i < classCount; i += 37 {
		if actual := m.DeobfuscateMember(fmt.Sprintf("Lc%d;", i), "a", "I").Name; actual != fmt.Sprint("field", i) {
			t.Fatalf("class %d has the field %s", i, actual)
		}
	}
}

func TestListMapIDs(t *testing.T) {
	class := dex.NewClass("La;", "")
	for _, name := range []string{`~~D8{"version":"1"}`, `~~R8{"pg-map-id":"abc","version":"1"}`, "r8-map-id-def", "z"} {
		class.AddMethod(fmt.Sprint("m", len(class.Methods)), "()V", dex.AccStatic, 1, func(b *dex.Builder) {
			b.EmitRef(dex.OpConstString, 0, dex.StringRef(name))
			b.EmitReturn("V", 0)
		})
	}
	actual := ListMapIDs(testutil.Must(dex.Parse(testutil.Must(dex.Write(dex.Classes{class})))))
	if expected := []string{"abc", "def"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, text string) {
		m, err := Parse(strings.NewReader(text))
		if err != nil {
			return
		}
		if m.DeobfuscateMember("La/a;", "a", "()V").Params == "" && m.FindMember("La/a;", "a", "()V") == nil {
			t.Error("a method without parameters")
		}
		m.FindSourceFile("shop.Cart$1")
		for _, member := range m.FindMembersWithCode(map[string]bool{"shop.Util": true, "shop.Cart": true}) {
			member.FindSourceFrame().FormatDescriptor()
		}
	})
}
