package bench

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/testutil"
)

// copiesInDex makes a dex of 2 MB, the size of a usual app of the time.
const copiesInDex = 160

// generateApp returns the path of an app with files dex files, each filled with copies of the probe's classes.
func generateApp(b *testing.B, files int) string {
	return ensureSharedFile(b, fmt.Sprintf("app%d.apk", files), func(path string) {
		probe, err := dex.Read(fixtures.ProbeDex())
		testutil.Check(b, err)
		service := dex.NewClass("Lcom/acme/Idle;", "Landroid/app/Service;")
		service.AddConstructor()
		contents := make([][]byte, files)
		for i := range contents {
			var classes dex.Classes
			if i == 0 {
				classes = dex.Classes{service}
			}
			for n := range copiesInDex {
				for _, class := range probe.Clone() {
					class.Rewrite(dex.Rewriter{Type: strings.NewReplacer("Lpatchproof/", fmt.Sprintf("Lcom/acme/d%d/c%d/", i,
						n)).Replace})
					classes = append(classes, class)
				}
			}
			contents[i], err = dex.Write(classes)
			testutil.Check(b, err)
		}
		manifest := apk.NewElement("manifest", "package", "com.acme").AddChildren(
			apk.NewElement("uses-sdk", "android:minSdkVersion", "19"),
			apk.NewElement("application").AddChildren(apk.NewElement("service", "android:name", ".Idle", "android:exported",
				"true")))
		data, err := apk.Pack(manifest, apk.NewDexEntries(contents...), apk.LoadTestKey())
		testutil.Check(b, err)
		testutil.Check(b, os.WriteFile(path, data, 0o644))
	})
}

// buildTenClassPatch makes a patch of ten classes spread over an app. Every method gets a new body, and every third
// class also a field and a virtual method that sort first.
func buildTenClassPatch(b *testing.B, app string) string {
	base, err := patchfile.Open(app)
	testutil.Check(b, err)
	load := func(name string) *dex.Class {
		class, err := base.LoadClass(name)
		testutil.Check(b, err)
		return class
	}
	names := slices.DeleteFunc(base.Classes(), func(name string) bool {
		class := load(name)
		return class.Access.HasAny(dex.AccInterface) || len(class.Methods) < 5
	})
	var classes dex.Classes
	for i := range 10 {
		class := load(names[len(names)*(2*i+1)/20])
		for _, m := range class.Methods {
			if m.Code != nil {
				testutil.Check(b, m.PrependCode(1, func(b *dex.Builder) { b.EmitConst(0, 7) }))
			}
		}
		if i%3 == 0 {
			class.AddField("$added", "Ljava/lang/Object;", dex.AccPrivate)
			class.AddMethod("$added", "()V", dex.AccPublic, 0, func(b *dex.Builder) { b.EmitReturn("V", 0) })
		}
		classes = append(classes, class)
	}
	data, err := dex.Write(classes)
	testutil.Check(b, err)
	data, err = apk.PackJar(apk.NewDexEntries(data), nil)
	testutil.Check(b, err)
	path := filepath.Join(b.TempDir(), "patch.jar")
	testutil.Check(b, os.WriteFile(path, data, 0o644))
	return path
}

// compareOnApps runs a comparison on the generated apps, and on each real app in the list PATCHPROOF_APPS.
func compareOnApps(b *testing.B, createComparison func(b *testing.B, app string) comparison) {
	compareAtBothSizes(b, func(b *testing.B, scale int) comparison { return createComparison(b, generateApp(b, scale)) })
	for _, app := range filepath.SplitList(os.Getenv("PATCHPROOF_APPS")) {
		b.Run(filepath.Base(app), func(b *testing.B) { createComparison(b, app).measure(b) })
	}
}

func BenchmarkCheck(b *testing.B) {
	compareOnApps(b, func(b *testing.B, app string) comparison {
		patch := buildTenClassPatch(b, app)
		return compareWithTool(newCommandJob(exitFindings, "check", app, patch), "dexdump", "-d", app, patch)
	})
}

func BenchmarkFix(b *testing.B) {
	compareOnApps(b, func(b *testing.B, app string) comparison {
		patch := buildTenClassPatch(b, app)
		return compareWithTool(newCommandJob(exitFindings, "check", app, patch, "--fix", newPathPlaceholder), "dexdump",
			"-d", app, patch)
	})
}

func BenchmarkInspect(b *testing.B) {
	compareOnApps(b, func(_ *testing.B, app string) comparison {
		return compareWithTool(newCommandJob(exitSuccess, "inspect", app), "dexdump", "-d", app)
	})
}

// BenchmarkTry takes an app through its three trials on the model. The probe sees the delivered file.
func BenchmarkTry(b *testing.B) {
	compareAtBothSizes(b, func(b *testing.B, scale int) comparison {
		app := generateApp(b, scale)
		return comparison{subject: newCommandJob(exitSuccess, "try", app, buildTenClassPatch(b, app), "--scheme", "acme",
			"--device", "builtin:25", "--out", newPathPlaceholder,
			"--start", "am startservice -n $PACKAGE/.Idle",
			"--probe", "if [ -e $PATCH ]; then echo new code; else echo old code; fi",
			"--bug", "old code", "--expect", "new code", "--settle", "1ms")}
	})
}
