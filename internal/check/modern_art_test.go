package check

import (
	"slices"
	"testing"

	"github.com/patchproof/patchproof/internal/android/artprofile"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

// newLargeGuardClass returns app.Bug, whose method get is too large to inline and ends with op.
func newLargeGuardClass(op dex.Opcode, padding int) *dex.Class {
	c := dex.NewClass("Lapp/Bug;", "")
	c.AddMethod("get", "()I", static, 1, func(b *dex.Builder) {
		for range padding {
			b.EmitConst(0, 0)
		}
		b.EmitInsns(dex.Insn{Op: op})
	})
	return c
}

func TestFixAddsCallersOfMethodThatStopsThrowing(t *testing.T) {
	caller := dex.NewClass("Lapp/Caller;", "")
	caller.AddMethod("get", "()I", static, 1, func(b *dex.Builder) {
		b.EmitInvoke(dex.OpInvokeStatic, dex.MethodRef{Class: "Lapp/Bug;", Name: "get", Proto: "()I"})
		b.EmitMoveResult("I", 0)
		b.EmitInsns(dex.Insn{Op: dex.OpNegInt})
		b.EmitReturn("I", 0)
	})
	app := buildApp(buildDexEntries(newLargeGuardClass(dex.OpThrow, 40), caller))
	for _, c := range []struct {
		op       dex.Opcode
		api      int
		expected []string
	}{{dex.OpReturn, 34, []string{"app.Caller"}}, {dex.OpReturn, 31, nil}, {dex.OpThrow, 34, nil}} {
		base, patch := openInputs(t, app, buildPatchJar(newLargeGuardClass(c.op, 41)))
		report := testutil.Must(Fix(t.Context(), base, patch, Options{APIs: []int{c.api}}, "out.jar"))
		if !slices.Equal(report.Fix.Added, c.expected) {
			t.Errorf("API %d, the fix ends with %s: added %v, expected %v", c.api, c.op, report.Fix.Added, c.expected)
		}
	}
}

func TestProfileDoesNotRuleOutRuntimeImage(t *testing.T) {
	base, patch := openInputs(t, buildApp(buildDexEntries(newBugClass(1))), buildPatchJar(newBugClass(2)))
	options := Options{APIs: []int{33, 34, 35}, Profile: &artprofile.Profile{Classes: []string{"Lapp/Other;"}}}
	actual := summarizeFindings(testutil.Must(Check(t.Context(), base, patch, options)))
	if expected := []string{"app-image app.Bug 34-35"}; !slices.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestMissingClassDoesNotLoadOthersFromAPI30(t *testing.T) {
	app := addCallingMethod(dex.NewClass("Lapp/App;", "Landroid/app/Application;"), "later", "()I", static, "Lapp/Bug;")
	addCallingMethod(app, "never", "()I", static, "Lapp/Missing;")
	base, patch := openInputs(t, buildApp(buildDexEntries(newBugClass(1), app), "android:name", "app.App"),
		buildPatchJar(newBugClass(2)))
	actual := summarizeFindings(testutil.Must(Check(t.Context(), base, patch, Options{APIs: []int{28, 30, 31, 34}})))
	if expected := "loaded-early app.Bug 28"; !slices.Contains(actual, expected) {
		t.Errorf("actual %q, expected %q among them", actual, expected)
	}
}
