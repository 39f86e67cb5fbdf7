package bench

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/check"
	"github.com/patchproof/patchproof/internal/testutil"
)

// newCPUJob returns a job that runs the program name and measures its CPU time. The program may report findings.
func newCPUJob(name string, args ...string) job {
	return func(b *testing.B) time.Duration {
		cmd := exec.CommandContext(b.Context(), name, args...)
		if err := cmd.Run(); err != nil && cmd.ProcessState.ExitCode() != exitFindings {
			b.Fatalf("%v: %v", cmd, err)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
}

// forEachReleasePair calls visit with the consecutive releases of each app. PATCHPROOF_RELEASES is a list of glob
// patterns, each of which matches the releases of one app in their order.
func forEachReleasePair(tb testing.TB, visit func(name, base, fixed string)) {
	patterns := filepath.SplitList(os.Getenv("PATCHPROOF_RELEASES"))
	if len(patterns) == 0 {
		tb.Skip("PATCHPROOF_RELEASES is not set")
	}
	for app, pattern := range patterns {
		releases := testutil.Must(filepath.Glob(pattern))
		if len(releases) < 2 {
			tb.Fatalf("the pattern %s matches %d releases, expected at least 2", pattern, len(releases))
		}
		for i := 1; i < len(releases); i++ {
			visit(fmt.Sprintf("app%d/release%d", app+1, i+1), releases[i-1], releases[i])
		}
	}
}

// With merged-dex the released build itself runs, so any linkage finding is false.
func TestReleasesLink(t *testing.T) {
	forEachReleasePair(t, func(name, base, fixed string) {
		t.Run(name, func(t *testing.T) {
			request := check.Request{BasePath: base, PatchPath: fixed, Technique: check.MergedDex}
			for _, f := range testutil.Must(check.CheckFiles(t.Context(), request)).Findings {
				if f.Kind == check.Dangling || f.Kind == check.Unlinkable || f.Kind == check.Unverifiable {
					t.Errorf("%s: %+v", fixed, f)
				}
			}
		})
	})
}

// BenchmarkCheckReleases compares CPU times. dexdump cannot read a bundle.
func BenchmarkCheckReleases(b *testing.B) {
	forEachReleasePair(b, func(name, base, fixed string) {
		for _, technique := range []string{"prepend", "merged-dex"} {
			b.Run(name+"/"+technique, func(b *testing.B) {
				c := comparison{subject: newCPUJob(buildBinary(b), "check", base, fixed, "--technique", technique)}
				if _, err := exec.LookPath("dexdump"); err == nil && filepath.Ext(base) == ".apk" {
					c.baselineName, c.baseline = "dexdump", newCPUJob("dexdump", "-d", base, fixed)
				}
				c.measure(b)
			})
		}
	})
}

// generateHierarchies returns rootCount classes with chainCount chains of depth subclasses each. Every class has a
// field, a new method, an override that calls its superclass, and a user. If isFixed, each root has other members.
func generateHierarchies(rootCount, chainCount, depth int, isFixed bool) (classes dex.Classes) {
	addClass := func(name, super string) *dex.Class {
		c := dex.NewClass(name+";", super)
		c.AddConstructor()
		field := c.AddField("count", "I", dex.AccPublic)
		for _, method := range []string{"get", fmt.Sprint("own", len(classes))} {
			c.AddMethod(method, "()I", dex.AccPublic, 1, func(b *dex.Builder) {
				if super != "" {
					b.EmitInvoke(dex.OpInvokeSuper, dex.MethodRef{Class: super, Name: "get", Proto: "()I"}, b.GetThisRegister())
				}
				b.EmitInsns(dex.Insn{Op: dex.OpIget, B: b.GetThisRegister(), Ref: field})
				b.EmitReturn("I", 0)
			})
		}
		user := dex.NewClass(name+"User;", "")
		user.AddMethod("run", "()V", dex.AccPublic|dex.AccStatic, 1, func(b *dex.Builder) {
			b.EmitRef(dex.OpNewInstance, 0, dex.TypeRef(c.Name))
			b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: c.Name, Name: "<init>", Proto: "()V"}, 0)
			b.EmitInvoke(dex.OpInvokeVirtual, dex.MethodRef{Class: c.Name, Name: "get", Proto: "()I"}, 0)
			b.EmitReturn("V", 0)
		})
		classes = append(classes, c, user)
		return c
	}
	for i := range rootCount {
		root := addClass(fmt.Sprint("Lapp/Root", i), "")
		if isFixed {
			root.AddField("added", "Ljava/lang/Object;", dex.AccPublic)
			root.AddMethod("added", "()V", dex.AccPublic, 0, func(b *dex.Builder) { b.EmitReturn("V", 0) })
		}
		for chain := range chainCount {
			for level, super := 0, root; level < depth; level++ {
				super = addClass(fmt.Sprintf("Lapp/Sub%d_%d_%d", i, chain, level), super.Name)
			}
		}
	}
	return classes
}

// BenchmarkCheckGrowth measures the CPU time of a complete check as the classes, the subclasses of a changed class, or
// the depth of the hierarchy grow tenfold.
func BenchmarkCheckGrowth(b *testing.B) {
	for name, getShape := range map[string]func(scale int) [3]int{
		"classes":    func(scale int) [3]int { return [3]int{200 * scale, 1, 1} },
		"subclasses": func(scale int) [3]int { return [3]int{1, 400 * scale, 1} },
		"depth":      func(scale int) [3]int { return [3]int{5, 1, 20 * scale} },
	} {
		b.Run(name, func(b *testing.B) {
			compareAtBothSizes(b, func(b *testing.B, scale int) comparison {
				writeBuild := func(isFixed bool) string {
					shape, path := getShape(scale), filepath.Join(b.TempDir(), "app.apk")
					files := testutil.Must(dex.WriteMultidex(generateHierarchies(shape[0], shape[1], shape[2], isFixed)))
					manifest := apk.NewElement("manifest", "package", "com.acme").AddChildren(apk.NewElement("application"))
					data := testutil.Must(apk.Pack(manifest, apk.NewDexEntries(files...), apk.LoadTestKey()))
					testutil.Check(b, os.WriteFile(path, data, 0o644))
					return path
				}
				return comparison{subject: newCPUJob(buildBinary(b), "check", writeBuild(false), writeBuild(true), "--json")}
			})
		})
	}
}
