package engine

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/guest/engine"
	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
	"github.com/patchproof/patchproof/internal/testutil"
)

// runOnEveryEngine runs test with the programs installed on each built-in level, and on each tree in PATCHPROOF_HOME.
func runOnEveryEngine(t *testing.T, test func(*testing.T, engine.Engine)) {
	run := func(kind string, api int, open func(*testing.T) (engine.Engine, error)) {
		t.Run(fmt.Sprint(kind, api), func(t *testing.T) {
			e, err := open(t)
			testutil.Check(t, err)
			installPrograms(t, e)
			test(t, e)
		})
	}
	for _, api := range apilevel.Recorded() {
		run("builtin", api, func(*testing.T) (engine.Engine, error) { return New(api) })
	}
	if os.Getenv("PATCHPROOF_HOME") == "" {
		return
	}
	levels, _ := systemtree.ListLevels() // a home without trees has no levels
	for _, api := range levels {
		run("headless", api, func(t *testing.T) (engine.Engine, error) { return headlessengine.Open(t.Context(), api) })
	}
}

func expectProgramOutput(t *testing.T, e engine.Engine, expected string, args ...string) {
	t.Helper()
	p := startProgram(t, e, "", args...)
	if status := p.waitForExit(); status != 0 || strings.TrimSpace(p.out.String()) != expected {
		t.Errorf("%s: expected %q, got status %d and:\n%s", args[0], expected, status, p.readOutput())
	}
}

func TestSecondLockInOneProcess(t *testing.T) {
	runOnEveryEngine(t, func(t *testing.T, e engine.Engine) {
		expected := "overlapping granted true"
		if e.Release().API >= apilevel.Nougat {
			expected = "overlapping overlapping true"
		}
		expectProgramOutput(t, e, expected, "Locks", "/data/data/one/lock")
	})
}

func TestChangedDefaultSerialVersionIsRejected(t *testing.T) {
	classes := testutil.Must(dex.Read(testutil.Must(os.ReadFile("testdata/programs.dex"))))
	for name, access := range map[string]dex.Access{
		"PublicAdded": dex.AccPublic, "PrivateAdded": dex.AccPrivate, "DeclaredVersion": dex.AccPublic,
	} {
		classes.FindClass("LStoredObjects$"+name+";").AddMethod("added", "()V", access|dex.AccStatic, 0,
			func(b *dex.Builder) { b.EmitReturn("V", 0) })
	}
	const changedJar = "/data/app/changed.jar"
	changed := testutil.Must(apk.PackJar(apk.NewDexEntries(testutil.Must(dex.Write(classes))), nil))
	runOnEveryEngine(t, func(t *testing.T, e engine.Engine) {
		expectProgramOutput(t, e, "read read read read read", "StoredObjects", "/data/data/one")
		testutil.Check(t, e.Files().WriteFile(changedJar, changed, 0o644))
		expectProgramOutput(t, e, "read invalid invalid read read", "-Djava.class.path="+changedJar,
			"StoredObjects", "/data/data/one")
	})
}

func TestFormatRoundsTiesAsTheRelease(t *testing.T) {
	runOnEveryEngine(t, func(t *testing.T, e engine.Engine) {
		expected := "2.34 2.36 0"
		if e.Release().API >= apilevel.Nougat {
			expected = "2.35 2.36 1"
		}
		expectProgramOutput(t, e, expected, "Limitations", "rounding")
	})
}

func TestUnknownResultIsAMissingAPI(t *testing.T) {
	m := testutil.Must(New(apilevel.KitKat))
	installPrograms(t, m)
	for name, expected := range map[string]string{
		"weak-reference": "WeakReference after System.gc", "members": "java.util.HashMap.",
		"library-message": "wording of an exception's message",
	} {
		p := startProgram(t, m, "", "Limitations", name)
		if p.waitForExit(); p.out.Len() > 0 || !strings.Contains(p.log.String(), expected) {
			t.Errorf("%s: expected the missing API %q, got:\n%s", name, expected, p.readOutput())
		}
	}
	expectProgramOutput(t, m, "true", "Limitations", "own-message")
}
