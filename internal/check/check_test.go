package check

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/artprofile"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/testutil"
)

const public, static = dex.AccPublic, dex.AccPublic | dex.AccStatic

// newBugClass returns a class whose small method get returns n.
func newBugClass(n int32) *dex.Class {
	c := dex.NewClass("Lapp/Bug;", "")
	c.AddMethod("get", "()I", static, 1, func(b *dex.Builder) { b.EmitConst(0, n); b.EmitReturn("I", 0) })
	return c
}

func addCallingMethod(c *dex.Class, name string, proto dex.Proto, access dex.Access, callee string) *dex.Class {
	c.AddMethod(name, proto, access, 1, func(b *dex.Builder) {
		b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: callee, Name: "get", Proto: "()I"})
		b.EmitMoveResult("I", 0)
		b.EmitReturn(proto.GetReturnType(), 0)
	})
	return c
}

func newCallerClass() *dex.Class {
	return addCallingMethod(dex.NewClass("Lapp/Caller;", ""), "get", "()I", static, "Lapp/Bug;")
}

func buildDexEntries(classes ...*dex.Class) []apk.Entry {
	return apk.NewDexEntries(testutil.Must(dex.Write(classes)))
}

func buildApp(entries []apk.Entry, application ...string) []byte {
	manifest := apk.NewElement("manifest", "package", "app.shop").AddChildren(
		apk.NewElement("uses-sdk", "android:minSdkVersion", "19"), apk.NewElement("application", application...))
	return testutil.Must(apk.Pack(manifest, entries, apk.LoadTestKey()))
}

func openInputs(t *testing.T, baseData, patchData []byte) (*patchfile.File, *patchfile.Patch) {
	dir := t.TempDir()
	testutil.Check(t, os.WriteFile(filepath.Join(dir, "base"), baseData, 0o644))
	testutil.Check(t, os.WriteFile(filepath.Join(dir, "patch"), patchData, 0o644))
	base := testutil.Must(patchfile.Open(filepath.Join(dir, "base")))
	return base, testutil.Must(patchfile.OpenPatch(filepath.Join(dir, "patch"), base))
}

func summarizeFindings(r *Report) (lines []string) {
	for _, f := range r.Findings {
		lines = append(lines, strings.Join(strings.Fields(fmt.Sprint(f.Kind.name, " ", symbolName{f.Class, f.Member}, " ",
			f.Caller, " ", apilevel.Format(f.APIs))), " "))
	}
	slices.Sort(lines)
	return lines
}

func newLibraryEntry(abi string, machine byte) apk.Entry {
	header := append([]byte("\x7fELF\x01\x01\x01"), make([]byte, 45)...)
	header[16], header[18], header[20] = 3, machine, 1
	return apk.Entry{Name: "lib/" + abi + "/libpay.so", Data: header}
}

func buildAndFixPatch(key *apk.Key, method string, edit func(*dex.Class)) []byte {
	c := newBugClass(2)
	c.Name = "Lapp/Bug_CF;"
	text := func(name, value string) dex.Element {
		return dex.Element{Name: name, Value: dex.Value{Kind: dex.ValueString, Ref: dex.StringRef(value)}}
	}
	c.Methods[0].Annotations = []dex.Annotation{{
		Visibility: dex.VisibilityRuntime, Type: "Lcom/alipay/euler/andfix/annotation/MethodReplace;",
		Elements: []dex.Element{text("clazz", "app.Bug"), text("method", method)},
	}}
	edit(c)
	return testutil.Must(apk.PackJar(append(buildDexEntries(c), apk.Entry{Name: "META-INF/PATCH.MF",
		Data: []byte("Patch-Name: fix\r\n")}), key))
}

func TestCheck(t *testing.T) {
	const arm, x86 = 40, 3
	base, fix, include := buildApp(buildDexEntries(newBugClass(1),
		newCallerClass())), buildPatchJar(newBugClass(2)), func(*dex.Class) {}
	const preverified = "preverified-caller app.Bug.get() app.Caller.get() 19"
	const inlined = "inlined-copy app.Bug.get() app.Caller.get() "
	on := func(apis ...int) Options { return Options{APIs: apis} }

	loader := addCallingMethod(dex.NewClass("Lapp/App;", "Landroid/app/Application;"), "<init>", "()V",
		public|dex.AccConstructor, "Lapp/Bug;")
	hacked := addCallingMethod(dex.NewClass("Lapp/App;", "Landroid/app/Application;"), "later", "()I", static, "Lapp/Bug;")
	addCallingMethod(hacked, "never", "()I", static, "Lapp/Missing;")
	ids := func(id int64) *dex.Class {
		c := dex.NewClass("Lapp/R$id;", "")
		c.Fields = []*dex.Field{{Name: "pay", Type: "I", Access: static | dex.AccFinal, Value: &dex.Value{Kind: dex.ValueInt,
			Bits: id}}}
		return c
	}
	sealed := newBugClass(1)
	sealed.Access |= dex.AccFinal
	tester := dex.NewClass("Lapp/Tester;", "")
	tester.AddMethod("is", "(Ljava/lang/Object;)Z", static, 1, func(b *dex.Builder) {
		b.EmitInsns(dex.Insn{Op: dex.OpInstanceOf, B: b.GetParamRegister(0), Ref: dex.TypeRef(sealed.Name)})
		b.EmitReturn("Z", 0)
	})
	screen := func(callee string) *dex.Class {
		c := dex.NewClass("Lapp/Screen;", "Landroid/app/Activity;")
		c.AddMethod("show", "()V", public, 0, func(b *dex.Builder) {
			b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: c.Name, Name: callee, Proto: "()Z"}, b.GetThisRegister())
			b.EmitReturn("V", 0)
		})
		return c
	}
	secondary := append(buildDexEntries(dex.NewClass("Lapp/Main;", "")), apk.Entry{Name: "assets/more.jar",
		Data: buildPatchJar(newBugClass(1), newCallerClass())})
	withLibraries := buildApp(append(buildDexEntries(newBugClass(1)), newLibraryEntry("armeabi-v7a", arm),
		newLibraryEntry("x86", x86)))

	for name, c := range map[string]struct {
		base, patch []byte
		options     Options
		expected    []string
	}{
		"every level": {base, fix, Options{}, []string{"app-image app.Bug 24-37", inlined + "21-37", preverified}},
		"the fixed APK": {base, buildApp(buildDexEntries(newBugClass(2), newCallerClass())), on(19),
			[]string{preverified}},
		"no longer final": {buildApp(buildDexEntries(sealed, tester)), buildPatchJar(newBugClass(1),
			dex.NewClass("Lapp/Sub;",
				sealed.Name)), on(19, 23), []string{"type-test app.Bug app.Tester.is(java.lang.Object) 23"}},
		"a bare dex": {buildDexEntries(newBugClass(1), newCallerClass())[0].Data,
			buildDexEntries(newBugClass(2))[0].Data, on(19), []string{preverified}},
		"with its caller": {base, buildPatchJar(newBugClass(2), newCallerClass()), on(19, 21, 23), nil},
		"debuggable": {buildApp(buildDexEntries(newBugClass(1), newCallerClass()), "android:debuggable", "true"),
			fix, on(22, 23, 28), []string{inlined + "22"}},
		"an unknown level": {base, buildPatchJar(newBugClass(2), newCallerClass()), on(99), []string{"app-image app.Bug 99"}},
		"pre-resolved":     {base, fix, Options{APIs: []int{19}, Technique: PreResolve}, nil},
		"merged":           {base, fix, Options{Technique: MergedDex}, nil},
		"in an asset":      {buildApp(secondary), fix, on(19), []string{preverified}},
		"not in the image": {base, buildPatchJar(newBugClass(2), newCallerClass()),
			Options{APIs: []int{28}, Profile: &artprofile.Profile{Classes: []string{"Lapp/Other;"}}}, nil},
		"in the image": {base, buildPatchJar(newBugClass(2), newCallerClass()), Options{APIs: []int{28},
			Profile: &artprofile.Profile{Classes: []string{"Lapp/Bug;"}}}, []string{"app-image app.Bug 28"}},
		"an isolated parent": {base, buildPatchJar(addCallingMethod(newCallerClass(), "more", "()I", static, "Lapp/Bug;")),
			Options{APIs: []int{21}, Technique: ParentLoader}, []string{"dangling app.Bug.get() app.Caller.get() 21",
				"dangling app.Bug.get() app.Caller.more() 21"}},
		"an omitted class": {base, buildPatchJar(addCallingMethod(newCallerClass(), "more", "()I", static, "Lapp/New;")),
			on(21), []string{"dangling app.New.get() app.Caller.more() 21"}},
		"newer platform API": {buildApp(buildDexEntries(screen("isChild"))), buildPatchJar(screen("isInMultiWindowMode")),
			on(21), []string{"too-new-api android.app.Activity.isInMultiWindowMode() app.Screen.show() 21"}},
		"no platform API": {buildApp(buildDexEntries(screen("isChild"))), buildPatchJar(screen("isPaid")), on(21),
			[]string{"dangling app.Screen.isPaid() app.Screen.show() 21"}},
		"another app": {base, buildPatchJar(dex.NewClass("Lother/A;", "")), on(21), []string{"wrong-base 21"}},
		"another signer": {base, testutil.Must(apk.PackJar(buildDexEntries(newBugClass(2), newCallerClass()),
			apk.LoadOtherKey())), on(21), []string{"wrong-signer 21"}},
		"resource ids": {buildApp(buildDexEntries(ids(1))), buildApp(buildDexEntries(ids(2))), on(21),
			[]string{"resource-id app.R$id.pay 21"}},
		"used at start-up": {buildApp(buildDexEntries(newBugClass(1), loader), "android:name", "app.App"), fix, on(21),
			[]string{"loaded-early app.Bug 21"}},
		"named as loaded": {base, buildPatchJar(newBugClass(2)), Options{APIs: []int{19}, Loaded: []string{"Lapp/Bug;"}},
			[]string{"loaded-early app.Bug 19"}},
		"loaded by the verifier": {
			buildApp(buildDexEntries(newBugClass(1), hacked), "android:name", "app.App"), fix, on(19, 22),
			[]string{"inlined-copy app.Bug.get() app.App.later() 22", "loaded-early app.Bug 19"},
		},
		"all ABIs": {withLibraries, testutil.Must(apk.PackJar([]apk.Entry{newLibraryEntry("armeabi-v7a", arm),
			newLibraryEntry("x86", x86)}, nil)), on(21), nil},
		"one ABI of two": {withLibraries, testutil.Must(apk.PackJar([]apk.Entry{newLibraryEntry("x86", x86)}, nil)),
			on(21), []string{"abi libpay.so 21"}},
		"a library of another ABI": {withLibraries, testutil.Must(apk.PackJar([]apk.Entry{newLibraryEntry("armeabi-v7a", x86),
			newLibraryEntry("x86", x86)}, nil)), on(21), []string{"abi libpay.so 21"}},
		"AndFix": {base, buildAndFixPatch(apk.LoadTestKey(), "get", include), on(19, 21, 25),
			[]string{inlined + "21, 25", "unsupported 25"}},
		"AndFix unsigned": {base, buildAndFixPatch(nil, "get", include), on(19), []string{"wrong-signer 19"}},
		"AndFix for another base": {base, buildAndFixPatch(apk.LoadTestKey(), "gone", include), on(19),
			[]string{"wrong-base app.Bug.gone() 19"}},
		"AndFix with a field": {base, buildAndFixPatch(apk.LoadTestKey(), "get", func(c *dex.Class) {
			c.AddField("n", "I", public)
		}), on(19), []string{"swapped-shape app.Bug 19"}},
		"de-obfuscated": {
			base, fix, Options{APIs: []int{19},
				Mapping: testutil.Must(proguard.Parse(strings.NewReader("shop.Cart -> app.Bug:\n    int total() -> get\n" +
					"shop.Till -> app.Caller:\n    int ring() -> get\n")))},
			[]string{"preverified-caller shop.Cart.total() shop.Till.ring() 19"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			base, patch := openInputs(t, c.base, c.patch)
			if actual := summarizeFindings(testutil.Must(Check(t.Context(), base, patch, c.options))); !slices.Equal(actual,
				c.expected) {
				t.Errorf("actual   %q\nexpected %q", actual, c.expected)
			}
		})
	}
}

func TestThrowingInitializerFailsOtherClasses(t *testing.T) {
	top := dex.NewClass("Lapp/Top;", "")
	field := top.AddField("n", "I", public)
	sub := func(op dex.Opcode) *dex.Class {
		c := dex.NewClass("Lapp/Sub;", top.Name)
		c.AddMethod("<clinit>", "()V", dex.AccStatic|dex.AccConstructor, 1, func(b *dex.Builder) {
			b.EmitConst(0, 0)
			b.EmitInsns(dex.Insn{Op: op})
		})
		return c
	}
	reader := dex.NewClass("Lapp/Reader;", "")
	reader.AddMethod("read", "(Lapp/Sub;)I", static, 1, func(b *dex.Builder) {
		b.EmitInsns(dex.Insn{Op: dex.OpIget, B: b.GetParamRegister(0), Ref: field})
		b.EmitReturn("I", 0)
	})
	reader.AddMethod("up", "(Lapp/Sub;)Lapp/Top;", static, 0, func(b *dex.Builder) {
		b.EmitReturn(top.Name, b.GetParamRegister(0))
	})
	// The patch omits reader, contains reader without top, and contains both.
	for i, expected := range []string{"21-25", "21-25", ""} {
		classes := dex.Classes{sub(dex.OpThrow), reader, top}[:i+1]
		base, patch := openInputs(t, buildApp(buildDexEntries(top, sub(dex.OpReturnVoid), reader)), buildPatchJar(classes...))
		options, actual := Options{APIs: []int{21, 22, 23, 24, 25, 26}}, ""
		for _, f := range testutil.Must(Check(t.Context(), base, patch, options)).Findings {
			if f.Kind == FailingInitializer {
				actual = apilevel.Format(f.APIs)
			}
		}
		if actual != expected {
			t.Errorf("with %v in the patch: on %q, expected %q", classes.ListNames(), actual, expected)
		}
	}
}

func TestFixAddsOnlyRequiredClasses(t *testing.T) {
	outer := addCallingMethod(dex.NewClass("Lapp/Outer;", ""), "get", "()I", static, "Lapp/Caller;")
	idle := dex.NewClass("Lapp/Idle;", "")
	base, patch := openInputs(t, buildApp(buildDexEntries(newBugClass(1), newCallerClass(), outer, idle)),
		buildPatchJar(newBugClass(2), idle))
	// Quick inlines one level, while every pre-verified caller requires its own callers.
	for api, expected := range map[int][]string{21: {"app.Caller"}, 19: {"app.Caller", "app.Outer"}} {
		r := testutil.Must(Fix(t.Context(), base, patch, Options{APIs: []int{api}}, "out.jar"))
		if len(r.Findings) > 0 || !slices.Equal(r.Fix.Changed, []string{"app.Bug"}) || !slices.Equal(r.Fix.Added, expected) {
			t.Errorf("API %d: %v and %v, with %v", api, r.Fix.Changed, r.Fix.Added, summarizeFindings(r))
		}
	}
}

func TestInspect(t *testing.T) {
	loose := addCallingMethod(dex.NewClass("Lapp/Loose;", ""), "get", "()I", static, "Lapp/Missing;")
	entries := apk.NewDexEntries(testutil.Must(dex.Write(dex.Classes{newBugClass(1), loose})),
		testutil.Must(dex.Write(dex.Classes{newCallerClass()})))
	base, _ := openInputs(t, buildApp(entries, "android:debuggable", "true"), buildPatchJar(newBugClass(2)))
	in := testutil.Must(Inspect(base, 19, nil))
	expected := []ClassInfo{
		{Name: "Lapp/Bug;", Dex: "classes.dex", Verified: true, Preverified: true},
		{Name: "Lapp/Loose;", Dex: "classes.dex"},
		{Name: "Lapp/Caller;", Dex: "classes2.dex"},
	}
	if !slices.Equal(in.Classes, expected) || !in.Debuggable || in.Signer == nil {
		t.Errorf("actual %+v", in)
	}
}

func TestProfileMustNameTheApp(t *testing.T) {
	base, _ := openInputs(t, buildApp(buildDexEntries(newBugClass(1))), buildPatchJar(newBugClass(2)))
	for text, ok := range map[string]bool{"Lapp/Bug;\r\n": true, "": false, "Lother/A;\n": false, "Lapp/**;\n": true,
		"pro\x00015\x00": false} {
		if _, err := ParseProfile([]byte(text), base, nil); (err == nil) != ok {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
