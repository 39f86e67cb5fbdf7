package check

import (
	"archive/zip"
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/testutil"
)

// statement emits instructions that may use the registers 0 to 4.
type statement func(*dex.Builder)

// parseMethodRef parses "Lapp/A;->run()V".
func parseMethodRef(text string) dex.MethodRef {
	class, member, _ := strings.Cut(text, "->")
	name, proto, _ := strings.Cut(member, "(")
	return dex.MethodRef{Class: class, Name: name, Proto: dex.Proto("(" + proto)}
}

// addVoidMethod adds the method signature, such as "run()V", with the body statements.
func addVoidMethod(c *dex.Class, signature string, access dex.Access, statements ...statement) *dex.Class {
	ref := parseMethodRef("->" + signature)
	if strings.HasPrefix(ref.Name, "<") {
		access |= dex.AccConstructor
	}
	c.AddMethod(ref.Name, ref.Proto, access, 5, func(b *dex.Builder) {
		for _, emit := range statements {
			emit(b)
		}
		b.EmitReturn("V", 0)
	})
	return c
}

// newRunClass returns the class name with a constructor and the static method run.
func newRunClass(name string, statements ...statement) *dex.Class {
	c := dex.NewClass(name, "")
	c.AddConstructor()
	return addVoidMethod(c, "run()V", static, statements...)
}

// invokeWithNulls calls method with zero or null for each argument.
func invokeWithNulls(op dex.Opcode, method string) statement {
	return func(b *dex.Builder) {
		ref := parseMethodRef(method)
		count := ref.Proto.CountRegisters()
		if op != dex.OpInvokeStatic {
			count++
		}
		b.EmitConst(0, 0)
		b.EmitInvoke(op, ref, make([]uint16, count)...)
	}
}

func invokeStatic(method string) statement { return invokeWithNulls(dex.OpInvokeStatic, method) }

// instantiate leaves a new instance of class in register 1.
func instantiate(class string) statement {
	return func(b *dex.Builder) {
		b.EmitRef(dex.OpNewInstance, 1, dex.TypeRef(class))
		b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: class, Name: "<init>", Proto: "()V"}, 1)
	}
}

func emitRef(op dex.Opcode, register uint16, ref dex.Ref) statement {
	return func(b *dex.Builder) { b.EmitRef(op, register, ref) }
}

func emitConst(value int32) statement { return func(b *dex.Builder) { b.EmitConst(4, value) } }

var readSDKLevel = emitRef(dex.OpSget, 2, dex.FieldRef{Class: versionClass, Name: "SDK_INT", Type: "I"})

// skipIf runs body unless the comparison op of SDK_INT with level is true.
func skipIf(op dex.Opcode, level int32, body statement) statement {
	return func(b *dex.Builder) {
		end := b.NewLabel()
		readSDKLevel(b)
		b.EmitConst(3, level)
		b.EmitInsns(dex.Insn{Op: op, A: 2, B: 3, Target: end})
		body(b)
		b.BindLabel(end)
	}
}

// ruleCase is a base and a patch, with the findings of one kind that they must have. A sound twin expects none.
type ruleCase struct {
	base, patch []byte
	options     Options
	expected    []string
}

func runRuleCases(t *testing.T, kind Kind, cases map[string]ruleCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			base, patch := openInputs(t, c.base, c.patch)
			if c.options.APIs == nil {
				c.options.APIs = []int{22}
			}
			report := testutil.Must(Check(t.Context(), base, patch, c.options))
			report.Findings = filterSlice(report.Findings, func(f Finding) bool { return f.Kind == kind })
			actual := mapSlice(summarizeFindings(report), func(line string) string { return line[len(kind.name)+1:] })
			if !slices.Equal(actual, c.expected) {
				t.Errorf("actual   %q\nexpected %q", actual, c.expected)
			}
		})
	}
}

func buildAPK(classes ...*dex.Class) []byte { return buildApp(buildDexEntries(classes...)) }

func TestTooNewAPI(t *testing.T) {
	const job, helper = "Lapp/Job;", "Lapp/Helper;"
	optional, options := invokeStatic("Ljava/util/Optional;->empty()Ljava/util/Optional;"), Options{APIs: []int{21, 23,
		24}}
	callHelper, callJob := invokeStatic(helper+"->run()V"), invokeStatic(job+"->run()V")
	base, reported := buildAPK(newRunClass(job)), []string{"java.util.Optional app.Job.run() 21, 23"}
	patch := func(statements ...statement) []byte { return buildPatchJar(newRunClass(job, statements...)) }
	guardedHelper := buildAPK(newRunClass(job, skipIf(dex.OpIfLt, 24, callHelper)), newRunClass(helper, optional))
	predicate := dex.NewClass(helper, "")
	predicate.AddMethod("isNew", "()Z", static, 3, func(b *dex.Builder) { readSDKLevel(b); b.EmitReturn("Z", 2) })
	ifNew := func(b *dex.Builder) {
		end := b.NewLabel()
		invokeStatic(helper + "->isNew()Z")(b)
		b.EmitMoveResult("Z", 2)
		b.EmitIf(dex.OpIfEqz, 2, end)
		optional(b)
		b.BindLabel(end)
	}
	catch := func(exception string) statement {
		return func(b *dex.Builder) {
			start, end := b.NewLabel(), b.NewLabel()
			b.BindLabel(start)
			optional(b)
			b.BindLabel(end)
			b.AddTry(start, end, dex.Handler{Type: exception, Target: end})
		}
	}
	listener := newRunClass(helper)
	listener.Interfaces = []string{"Ljava/util/function/Supplier;"}
	runRuleCases(t, TooNewAPI, map[string]ruleCase{
		"unguarded":        {base, patch(optional), options, reported},
		"guarded":          {base, patch(skipIf(dex.OpIfLt, 24, optional)), options, nil},
		"guarded by if-le": {base, patch(skipIf(dex.OpIfLe, 23, optional)), options, nil},
		"guard is too low": {base, patch(skipIf(dex.OpIfLt, 23, optional)), options,
			[]string{"java.util.Optional app.Job.run() 23"}},
		"guard is inverted":   {base, patch(skipIf(dex.OpIfGe, 24, optional)), options, reported},
		"after the guard":     {base, patch(skipIf(dex.OpIfLt, 24, emitConst(1)), optional), options, reported},
		"guard is a method":   {base, buildPatchJar(newRunClass(job, ifNew), predicate), options, nil},
		"after that guard":    {base, buildPatchJar(newRunClass(job, ifNew, optional), predicate), options, reported},
		"error is caught":     {base, patch(catch("Ljava/lang/LinkageError;")), options, nil},
		"exception is caught": {base, patch(catch("Ljava/lang/Exception;")), options, reported},
		"caller is guarded": {buildAPK(newRunClass(job), newRunClass(helper, skipIf(dex.OpIfLt, 24, callJob))),
			patch(optional), options, nil},
		"guard is removed":    {guardedHelper, patch(callHelper), options, reported},
		"guard is retained":   {guardedHelper, patch(emitConst(1), skipIf(dex.OpIfLt, 24, callHelper)), options, nil},
		"already in the base": {buildAPK(newRunClass(job, optional)), patch(emitConst(1), optional), options, nil},
		"new overload": {base, patch(invokeWithNulls(dex.OpInvokeVirtual,
			"Landroid/os/Vibrator;->vibrate(Landroid/os/VibrationEffect;)V")),
			options, []string{"android.os.Vibrator.vibrate(android.os.VibrationEffect) app.Job.run() 21, 23-24"}},
		"old overload": {base, patch(invokeWithNulls(dex.OpInvokeVirtual, "Landroid/os/Vibrator;->vibrate(J)V")), options,
			nil},
		"new interface": {base, buildPatchJar(newRunClass(job, instantiate(helper)), listener), options,
			[]string{"java.util.function.Supplier app.Job.run() 21, 23"}},
	})
}

func TestMissingNativeMethod(t *testing.T) {
	native := newRunClass("Lapp/Codec;")
	native.Methods = append(native.Methods, &dex.Method{Name: "to_text", Proto: "(I)V", Access: static | dex.AccNative})
	withLibrary := func(text string, classes ...*dex.Class) []apk.Entry {
		library := newLibraryEntry("x86", 3)
		library.Data = append(library.Data, text...)
		return append(buildDexEntries(classes...), library)
	}
	const symbol = "Java_app_Codec_to_1text\x00"
	old, reported := newRunClass("Lapp/Codec;"), []string{"app.Codec.to_text(int) 22"}
	changed := native.Clone()
	addVoidMethod(changed, "more()V", static)
	runRuleCases(t, MissingNative, map[string]ruleCase{
		"no library": {base: buildAPK(old), patch: buildPatchJar(native), expected: reported},
		"other symbol": {base: buildApp(withLibrary("Java_app_Codec_run\x00", old)), patch: buildPatchJar(native),
			expected: reported},
		"in the base":      {base: buildApp(withLibrary(symbol, old)), patch: buildPatchJar(native)},
		"in the patch":     {base: buildAPK(old), patch: testutil.Must(apk.PackJar(withLibrary(symbol, native), nil))},
		"registered":       {base: buildApp(withLibrary("to_text\x00(I)V\x00", old)), patch: buildPatchJar(native)},
		"native as before": {base: buildAPK(native), patch: buildPatchJar(changed)},
	})
}

// orderSerialVersion is what the JDK's serialver prints for
// `public class Order implements Serializable { public int count; public static void run() {} }` in package app.
const orderSerialVersion = 4243968208850647719

func TestSerialVersion(t *testing.T) {
	newOrder := func(declaredID int64, statements ...statement) *dex.Class {
		c := newRunClass("Lapp/Order;", statements...)
		c.Interfaces = []string{serializable}
		c.AddField("count", "I", public)
		if declaredID != 0 {
			c.Fields = append(c.Fields, &dex.Field{Name: "serialVersionUID", Type: "J",
				Access: dex.AccPrivate | dex.AccStatic | dex.AccFinal, Value: &dex.Value{Kind: dex.ValueLong, Bits: declaredID}})
		}
		return c
	}
	withMethod := func(c *dex.Class, access dex.Access) []byte {
		return buildPatchJar(addVoidMethod(c, "more()V", access))
	}
	base, reported := buildAPK(newOrder(0)), []string{"app.Order 22"}
	newException := func() *dex.Class { return dex.NewClass("Lapp/Failure;", "Ljava/lang/Exception;") }
	runRuleCases(t, SerialVersion, map[string]ruleCase{
		"public method":        {base: base, patch: withMethod(newOrder(0), public), expected: reported},
		"private method":       {base: base, patch: withMethod(newOrder(0), dex.AccPrivate)},
		"method body":          {base: base, patch: buildPatchJar(newOrder(0, emitConst(1)))},
		"declared in both":     {base: buildAPK(newOrder(1)), patch: withMethod(newOrder(1), public)},
		"declared differently": {base: buildAPK(newOrder(1)), patch: buildPatchJar(newOrder(2)), expected: reported},
		"declares the default": {base: base, patch: withMethod(newOrder(orderSerialVersion), public)},
		"declares another":     {base: base, patch: buildPatchJar(newOrder(1)), expected: reported},
		"not serializable": {base: buildAPK(newRunClass("Lapp/Order;")),
			patch: withMethod(newRunClass("Lapp/Order;"), public)},
		"an exception": {base: buildAPK(newException()), patch: withMethod(newException(), public)},
	})
}

var installPatch = emitRef(dex.OpConstString, 0, dex.StringRef("dexElements"))

// buildStartingApp returns an APK with the Application app.App, the provider app.Boot if classes has it, and classes.
func buildStartingApp(attach, onCreate []statement, classes ...*dex.Class) []byte {
	app := dex.NewClass("Lapp/App;", "Landroid/app/Application;")
	app.AddConstructor()
	addVoidMethod(app, "attachBaseContext"+attachContextProto, public, attach...)
	addVoidMethod(app, "onCreate()V", public, onCreate...)
	application := apk.NewElement("application", "android:name", "app.App")
	if dex.Classes(classes).FindClass("Lapp/Boot;") != nil {
		application.AddChildren(apk.NewElement("provider", "android:name", "app.Boot", "android:authorities", "app.boot"))
	}
	manifest := apk.NewElement("manifest", "package", "app.shop").AddChildren(application)
	return testutil.Must(apk.Pack(manifest, buildDexEntries(append(classes, app)...), apk.LoadTestKey()))
}

func TestClassesLoadedBeforeThePatch(t *testing.T) {
	useBug, patch, reported := invokeStatic("Lapp/Bug;->get()I"), buildPatchJar(newBugClass(2)), []string{"app.Bug 22"}
	provider := dex.NewClass("Lapp/Boot;", "Landroid/content/ContentProvider;")
	provider.AddConstructor()
	addCallingMethod(provider, "onCreate", "()Z", public, "Lapp/Bug;")
	newTask := func(name string, statements ...statement) *dex.Class {
		c := dex.NewClass(name, "")
		c.Interfaces = []string{"Ljava/lang/Runnable;"}
		c.AddConstructor()
		return addVoidMethod(c, "run()V", public, statements...)
	}
	runTask := func(b *dex.Builder) {
		b.EmitInvoke(dex.OpInvokeInterface, parseMethodRef("Ljava/lang/Runnable;->run()V"), 1)
	}
	attach := func(statements ...statement) []byte {
		return buildStartingApp(statements, nil, newBugClass(1), newTask("Lapp/User;", useBug), newTask("Lapp/Idle;"))
	}
	forName := func(b *dex.Builder) {
		b.EmitRef(dex.OpConstString, 1, dex.StringRef("app.Bug"))
		b.EmitInvoke(dex.OpInvokeStatic, parseMethodRef("Ljava/lang/Class;->forName(Ljava/lang/String;)Ljava/lang/Class;"), 1)
	}
	install := []statement{installPatch}
	runRuleCases(t, LoadedEarly, map[string]ruleCase{
		"provider before the loader": {base: buildStartingApp(nil, install, newBugClass(1), provider), patch: patch,
			expected: reported},
		"provider after the loader": {base: buildStartingApp(install, nil, newBugClass(1), provider), patch: patch},
		"interface call": {base: attach(instantiate("Lapp/User;"), runTask, installPatch), patch: patch,
			expected: reported},
		"other implementation":  {base: attach(instantiate("Lapp/Idle;"), runTask, installPatch), patch: patch},
		"call after the loader": {base: attach(instantiate("Lapp/User;"), installPatch, runTask), patch: patch},
		"between two loaders":   {base: attach(installPatch, useBug, installPatch), patch: patch, expected: reported},
		"class literal": {base: attach(emitRef(dex.OpConstClass, 0, dex.TypeRef("Lapp/Bug;")), installPatch), patch: patch,
			expected: reported},
		"reflection":        {base: attach(forName, installPatch), patch: patch, expected: reported},
		"no visible loader": {base: buildStartingApp(nil, []statement{useBug}, newBugClass(1)), patch: patch},
		"a library's own loader": {patch: patch, base: buildStartingApp(nil, []statement{useBug,
			emitRef(dex.OpNewInstance, 0, dex.TypeRef("Ldalvik/system/DexClassLoader;"))}, newBugClass(1))},
		"multidex is no loader": {patch: patch, base: buildStartingApp(nil, []statement{useBug, invokeStatic("La;->run()V")},
			newBugClass(1), newRunClass("La;", emitRef(dex.OpConstString, 0, dex.StringRef("MultiDex")), installPatch))},
	})
}

func TestClassInTwoLoaders(t *testing.T) {
	const config = "Lapp/Config;"
	shared, value := dex.FieldRef{Class: "Lapp/Config;", Name: "shared", Type: link.Object}, emitConst(0)
	store, cast := emitRef(dex.OpSputObject, 1, shared), emitRef(dex.OpCheckCast, 4, dex.TypeRef(config))
	newCase := func(technique Technique, early []statement, later statement, expected ...string) ruleCase {
		build := func(statements ...statement) []byte {
			class := newRunClass(config)
			class.AddField(shared.Name, shared.Type, static)
			return buildStartingApp(append(early, installPatch), nil, class, newRunClass("Lapp/Job;", statements...))
		}
		return ruleCase{build(), build(value, later), Options{APIs: []int{22, 28}, Technique: technique}, expected}
	}
	stores := []statement{instantiate(config), store}
	runRuleCases(t, DuplicateClass, map[string]ruleCase{
		"cast": newCase(ParentLoader, stores, cast, "app.Config app.Job.run() 22, 28"),
		"static field": newCase(ParentLoader, stores, emitRef(dex.OpSgetObject, 0, shared),
			"app.Config.shared app.Job.run() 22, 28"),
		"instance not shared": newCase(ParentLoader, stores[:1], cast),
		"own instance":        newCase(ParentLoader, stores, instantiate(config)),
		"one loader":          newCase(Prepend, stores, cast),
		"left to the base":    newCase(MergedDex, stores, cast),
	})
}

func TestAccessFromSwappedMethod(t *testing.T) {
	newCase := func(technique Technique, memberAccess, classAccess dex.Access, callee string,
		expected ...string) ruleCase {
		build := func(statements ...statement) []byte {
			rates := addVoidMethod(dex.NewClass("Lapp/Rates;", ""), "get()V", memberAccess|dex.AccStatic)
			rates.Access = classAccess
			return buildAPK(rates, addVoidMethod(newRunClass("Lapp/Job;", statements...), "get()V", memberAccess|dex.AccStatic))
		}
		return ruleCase{build(), build(invokeStatic(callee + "->get()V")), Options{Technique: technique}, expected}
	}
	runRuleCases(t, SwappedAccess, map[string]ruleCase{
		"private method":         newCase(MethodSwap, dex.AccPrivate, public, "Lapp/Job;", "app.Job.get() app.Job.run() 22"),
		"package-private method": newCase(MethodSwap, 0, public, "Lapp/Rates;", "app.Rates.get() app.Job.run() 22"),
		"package-private class":  newCase(MethodSwap, public, 0, "Lapp/Rates;", "app.Rates.get() app.Job.run() 22"),
		"public method":          newCase(MethodSwap, public, public, "Lapp/Rates;"),
		"prepended":              newCase(Prepend, 0, 0, "Lapp/Rates;"),
	})
}

func TestRobustReflection(t *testing.T) {
	const rows = "Lapp/Rows;"
	class := addVoidMethod(newRunClass(rows), "fill(I)V", dex.AccPrivate|dex.AccStatic)
	class.AddField("count", "I", dex.AccPrivate|dex.AccStatic)
	helpers := dex.NewClass(robustHelpers, "")
	for _, ref := range []dex.MethodRef{robustCallRef, robustReadRef} {
		helpers.Methods = append(helpers.Methods,
			&dex.Method{Name: ref.Name, Proto: ref.Proto, Access: static | dex.AccNative})
	}
	base := buildAPK(class, helpers)
	newCase := func(call statement, name string, expected ...string) ruleCase {
		patch := buildPatchJar(newRunClass("Lfix/Patch;", emitRef(dex.OpConstString, 0, dex.StringRef(name)),
			emitRef(dex.OpConstClass, 1, dex.TypeRef(rows)), call))
		return ruleCase{base, patch, Options{Technique: Redirect}, expected}
	}
	callMethod := func(wrapper string) statement {
		return func(b *dex.Builder) {
			b.EmitConst(2, 1)
			b.EmitInsns(dex.Insn{Op: dex.OpNewArray, A: 3, B: 2, Ref: dex.TypeRef("[" + link.ClassType)})
			b.EmitRef(dex.OpSgetObject, 4, dex.FieldRef{Class: wrapper, Name: "TYPE", Type: link.ClassType})
			b.EmitConst(2, 0)
			b.EmitInsns(dex.Insn{Op: dex.OpAputObject, A: 4, B: 3, C: 2})
			b.EmitInvoke(dex.OpInvokeStatic, robustCallRef, 0, 1, 2, 3)
		}
	}
	readField := func(b *dex.Builder) { b.EmitInvoke(dex.OpInvokeStatic, robustReadRef, 0, 1) }
	runRuleCases(t, Dangling, map[string]ruleCase{
		"method":         newCase(callMethod("Ljava/lang/Integer;"), "fill"),
		"missing method": newCase(callMethod("Ljava/lang/Integer;"), "drain", "app.Rows.drain(int) fix.Patch.run() 22"),
		"other overload": newCase(callMethod("Ljava/lang/Long;"), "fill", "app.Rows.fill(long) fix.Patch.run() 22"),
		"field":          newCase(readField, "count"),
		"missing field":  newCase(readField, "size", "app.Rows.size fix.Patch.run() 22"),
	})
}

var (
	robustCallRef = parseMethodRef(robustHelpers + "->invokeReflectStaticMethod(Ljava/lang/String;Ljava/lang/Class;" +
		"[Ljava/lang/Object;[Ljava/lang/Class;)Ljava/lang/Object;")
	robustReadRef = parseMethodRef(robustHelpers +
		"->getStaticFieldValue(Ljava/lang/String;Ljava/lang/Class;)Ljava/lang/Object;")
)

func TestRenumberedLambdas(t *testing.T) {
	const first, second = "Lapp/Job$$ExternalSyntheticLambda0;", "Lapp/Job$$ExternalSyntheticLambda1;"
	newHost := func(inRun, inMore statement) *dex.Class {
		return addVoidMethod(newRunClass("Lapp/Job;", inRun), "more()V", static, inMore)
	}
	base := buildAPK(newHost(instantiate(first), instantiate(second)), newRunClass(first),
		newRunClass(second, emitConst(2)))
	shifted, moved := newHost(emitConst(0), instantiate(first)), newRunClass(first, emitConst(2))
	reported, hot := []string{"app.Job$$ExternalSyntheticLambda0 app.Job.more() 22"}, Options{Technique: Redirect}
	withBodies := func(values ...int32) []byte {
		c := newRunClass("Lapp/Job;")
		for i, value := range values {
			addVoidMethod(c, "lambda$run$"+string(rune('0'+i))+"()V", dex.AccStatic, emitConst(value))
		}
		return buildAPK(c)
	}
	runRuleCases(t, RenumberedLambda, map[string]ruleCase{
		"not shipped":         {base: base, patch: buildPatchJar(shifted), expected: reported},
		"shipped":             {base: base, patch: buildPatchJar(shifted, moved)},
		"last one is removed": {base: base, patch: buildPatchJar(newHost(instantiate(first), emitConst(0)))},
		"in a running app":    {base, buildAPK(shifted, moved), hot, reported},
		"method is inserted":  {withBodies(1), withBodies(2, 1), hot, []string{"app.Job.lambda$run$0() 22"}},
		"method is appended":  {withBodies(1), withBodies(1, 2), hot, nil},
		"method is fixed":     {withBodies(1), withBodies(2), hot, nil},
	})
}

func TestOnlyRunningCodeDangles(t *testing.T) {
	newPromo := func(access dex.Access) *dex.Class {
		c := newRunClass("Lapp/Promo;", invokeStatic("Lapp/Price;->run()V"))
		c.Access = access
		return c
	}
	main, emptyMain := newRunClass("Lapp/Main;", invokeStatic("Lapp/Promo;->run()V")), newRunClass("Lapp/Main;")
	price, emptyPrice := newRunClass("Lapp/Price;"), dex.NewClass("Lapp/Price;", "")
	base, reported := buildAPK(main, newPromo(public), price), []string{"app.Price.run() app.Promo.run() 22"}
	shape := dex.NewClass("Lapp/Shape;", "")
	shape.Access |= dex.AccAbstract
	shape.Methods = []*dex.Method{{Name: "draw", Proto: "()V", Access: public | dex.AccAbstract}}
	painter := newRunClass("Lapp/Painter;", invokeWithNulls(dex.OpInvokeVirtual, "Lapp/Shape;->draw()V"))
	dot, drawnDot := dex.NewClass("Lapp/Dot;", shape.Name), addVoidMethod(dex.NewClass("Lapp/Dot;", shape.Name),
		"draw()V", public)
	marker := newRunClass("Lapp/Marker;", emitRef(dex.OpConstString, 0, dex.StringRef("~~R8{}")))
	merged := Options{Technique: MergedDex}
	runRuleCases(t, Dangling, map[string]ruleCase{
		"caller is removed":          {base, buildAPK(emptyMain, emptyPrice), merged, nil},
		"caller is removed, prepend": {base: base, patch: buildAPK(emptyMain, emptyPrice)},
		"caller remains":             {base, buildAPK(main, newPromo(public), emptyPrice), merged, reported},
		"callee becomes private": {base, buildAPK(main, newPromo(public),
			addVoidMethod(dex.NewClass("Lapp/Price;", ""), "run()V", dex.AccPrivate|dex.AccStatic)), merged, reported},
		"jar with a public caller":  {base: base, patch: buildPatchJar(emptyMain, emptyPrice), expected: reported},
		"jar with an unused caller": {base: buildAPK(main, newPromo(0), price), patch: buildPatchJar(emptyMain, emptyPrice)},
		"jar with a used caller": {base: buildAPK(main, newPromo(0), price), patch: buildPatchJar(emptyPrice),
			expected: reported},
		"build drops an override": {buildAPK(shape, painter, drawnDot), buildAPK(shape, painter, dot), merged, nil},
		"R8's jar drops one":      {base: buildAPK(shape, painter, drawnDot, marker), patch: buildPatchJar(dot)},
		"another jar drops one": {base: buildAPK(shape, painter, drawnDot), patch: buildPatchJar(dot),
			expected: []string{"app.Dot.draw() app.Painter.run() 22"}},
	})
}

func TestTechniqueDeterminesHazards(t *testing.T) {
	newArray := func(b *dex.Builder) {
		b.EmitConst(0, 1)
		b.EmitInsns(dex.Insn{Op: dex.OpNewArray, Ref: dex.TypeRef("[Lapp/Bug;")})
	}
	patch, preResolved := buildPatchJar(newBugClass(2)), Options{APIs: []int{19}, Technique: PreResolve}
	base := buildAPK(newBugClass(1), newCallerClass())
	runRuleCases(t, PreverifiedCaller, map[string]ruleCase{
		"pre-resolved array": {buildAPK(newBugClass(1), newRunClass("Lapp/Job;", newArray)), patch, preResolved,
			[]string{"app.Bug app.Job.run() 19"}},
		"pre-resolved class": {base, patch, preResolved, nil},
	})
	runRuleCases(t, InAppImage, map[string]ruleCase{
		"same loader": {base, patch, Options{APIs: []int{23, 28}, Technique: StrippedDex}, []string{"app.Bug 28"}},
		"new loader":  {base, patch, Options{APIs: []int{23, 28}, Technique: MergedDex}, nil},
	})
}

func TestLargePatchIsSampledOnlyOnRequest(t *testing.T) {
	var old, current dex.Classes
	for i := range 2 * maxUnsampledClasses {
		name := "Lapp/Bug" + strings.Repeat("x", i)
		for n, classes := range []*dex.Classes{&old, &current} {
			bug := newBugClass(int32(n))
			bug.Name = name + ";"
			*classes = append(*classes, bug, addCallingMethod(dex.NewClass(name+"User;", ""), "get", "()I", static, bug.Name))
		}
	}
	base, patch := openInputs(t, buildAPK(old...), buildAPK(current...))
	for allowsSampling, expected := range map[bool]int{false: 2 * maxUnsampledClasses, true: sampledMethods} {
		report := testutil.Must(Check(t.Context(), base, patch, Options{APIs: []int{23}, AllowsSampling: allowsSampling}))
		hasNote := slices.ContainsFunc(report.Notes, func(note string) bool { return strings.Contains(note, "--all") })
		if len(report.Findings) != expected || hasNote != allowsSampling {
			t.Errorf("AllowsSampling %t: %d findings, expected %d; notes %q", allowsSampling, len(report.Findings), expected,
				report.Notes)
		}
	}
}

func TestFixedJarContainsWhatThePatchNeeds(t *testing.T) {
	listContents := func(jar []byte) (entries, classes []string) {
		for _, entry := range testutil.Must(zip.NewReader(bytes.NewReader(jar), int64(len(jar)))).File {
			entries = append(entries, entry.Name)
		}
		file, _ := openInputs(t, jar, jar)
		return mergeSorted(entries), mergeSorted(file.Classes())
	}
	fix := func(base *patchfile.File, patch *patchfile.Patch, technique Technique) []byte {
		report := testutil.Must(Fix(t.Context(), base, patch, Options{APIs: []int{22}, Technique: technique}, "out.jar"))
		if len(report.Findings) > 0 {
			t.Errorf("%s: findings %q, expected none", technique, summarizeFindings(report))
		}
		return report.Fix.Jar
	}
	idle, gone := newRunClass("Lapp/Idle;"), newRunClass("Lapp/Gone;")
	app := buildAPK(newBugClass(1), idle, gone)
	base, patch := openInputs(t, app, buildAPK(newBugClass(2), idle))
	if _, classes := listContents(fix(base, patch, ParentLoader)); !slices.Equal(classes,
		[]string{"Lapp/Bug;", idle.Name}) {
		t.Errorf("a parent loader gets %v, expected the entire fixed build", classes)
	}
	signed := apk.Entry{Name: "data/rates.txt", Data: []byte("7")}
	base, patch = openInputs(t, app,
		testutil.Must(apk.PackJar(append(buildDexEntries(newBugClass(2)), signed), apk.LoadOtherKey())))
	entries, _ := listContents(fix(base, patch, Prepend))
	if !slices.Contains(entries, signed.Name) ||
		slices.ContainsFunc(entries, func(name string) bool { return strings.HasSuffix(name, ".RSA") }) {
		t.Errorf("the jar has %v, expected %s and no signature", entries, signed.Name)
	}
}
