package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/guest/engine"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
	"github.com/patchproof/patchproof/internal/testutil"
)

//go:generate go run ../../android/javac/gen testdata/checks.dex testdata/checks

const checksJar = "/data/app/checks.jar"

func TestDexFilesAreUpToDate(t *testing.T) {
	if err := errors.Join(javac.CheckUpToDate("smoke.dex"), javac.CheckUpToDate("testdata/checks.dex")); err != nil {
		t.Fatal(err)
	}
}

// runOnEachTree runs a test on an engine of each stored tree, with Checks installed.
func runOnEachTree(t *testing.T, test func(*testing.T, *Engine)) {
	if os.Getenv("PATCHPROOF_HOME") == "" {
		t.Skip("set PATCHPROOF_HOME to a home with system trees")
	}
	levels, err := systemtree.ListLevels()
	testutil.Check(t, err)
	if len(levels) == 0 {
		t.Skip("PATCHPROOF_HOME has no system tree")
	}
	dex, err := os.ReadFile("testdata/checks.dex")
	testutil.Check(t, err)
	for _, api := range levels {
		t.Run(fmt.Sprint(api), func(t *testing.T) {
			e, err := Open(t.Context(), api)
			testutil.Check(t, err)
			defer e.Close()
			testutil.Check(t, e.installApp(t.Context(), checksJar, buildJar(dex)),
				e.files.WriteFile("/data/local/tmp/patch.jar", buildJar(dex), 0o644))
			test(t, e)
		})
	}
}

func newChecksCommand(args ...string) *engine.Command {
	return &engine.Command{Args: append([]string{"dalvikvm", "-Djava.class.path=" + checksJar, "Checks"}, args...)}
}

func expectOutputLine(t *testing.T, e *Engine, expected string, args ...string) {
	t.Helper()
	output, err := e.runCommand(t.Context(), newChecksCommand(args...))
	if err != nil || !slices.Contains(strings.Split(output, "\n"), expected) {
		t.Errorf("%v: expected the line %q, actual:\n%v", args, expected, cmp.Or[any](err, output))
	}
}

func TestCoreLibrary(t *testing.T) {
	runOnEachTree(t, func(t *testing.T, e *Engine) {
		expectOutputLine(t, e, "42 000ff s 1.50 1,234,567 7 8", "format")
		expectOutputLine(t, e, "Thu 1 Jan 1970 08:00", "date")
		expectOutputLine(t, e, "a-b2truex", "text")
		if len(e.tree.Stripped) == 0 {
			// The faults come after a JNI library is loaded, when ART checks its signal handler.
			target := "21"
			if e.tree.API >= apilevel.Oreo {
				target = "26"
			}
			expectOutputLine(t, e, "e3true null overflow", "crypto", target)
		}
	})
}

func TestOnlyInvalidPointerCausesNativeCrash(t *testing.T) {
	runOnEachTree(t, func(t *testing.T, e *Engine) {
		expectOutputLine(t, e, " null overflow", "faults")
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		if status, err := testutil.Must(e.startProcess(ctx, newChecksCommand("wild"))).Wait(); status != 128+11 {
			t.Errorf("a read through an invalid pointer ended with %d (%v), expected SIGSEGV", status, err)
		}
	})
}

func TestAppWritePermissions(t *testing.T) {
	runOnEachTree(t, func(t *testing.T, e *Engine) {
		expectOutputLine(t, e, "----/data", "writable", "/", "/dev", "/system/bin", "/system/framework", "/data")
		if e.tree.API >= apilevel.ART {
			expectOutputLine(t, e, "--", "writable", "/data/dalvik-cache", getCacheDirectory(e.tree))
		}
		if err := e.files.WriteFile("/system/bin/written", nil, 0o644); err == nil {
			t.Error("the guest wrote to the stored tree")
		}
	})
}

func TestAppRunsPrograms(t *testing.T) {
	runOnEachTree(t, func(t *testing.T, e *Engine) {
		if !e.tree.IsLinuxBuild {
			expectOutputLine(t, e, "7", "exec", "sh", "-c", "sh -c 'exit 3'; exit $(($? + 4))")
		}
		if e.tree.API < apilevel.ART {
			return
		}
		const oat = "/data/local/tmp/own.oat"
		args := []string{"dex2oat", "--dex-file=/data/local/tmp/patch.jar", "--oat-file=" + oat,
			"--instruction-set=" + e.tree.ISA()}
		if e.tree.HasAPEXLayout() {
			args = buildCommandLine(e.tree, args) // the default boot image is not the engine's
		}
		expectOutputLine(t, e, "0", append([]string{"exec"}, args...)...)
		if data, err := e.files.ReadFile(oat); !bytes.HasPrefix(data, []byte("\x7fELF")) {
			t.Errorf("dex2oat wrote no oat file: %v", err)
		}
	})
}

func skipUnlessLoaderCompiles(t *testing.T, e *Engine) {
	if e.tree.API >= apilevel.Q {
		t.Skip("from API 29 a class loader runs no compiler")
	}
}

func TestKillTerminatesStoppedCompiler(t *testing.T) {
	runOnEachTree(t, func(t *testing.T, e *Engine) {
		skipUnlessLoaderCompiles(t, e)
		script := []byte("#!/system/bin/sh\necho $$ > /data/pid\nkill -STOP $$\n")
		testutil.Check(t, e.files.MkdirAll("/data/fault/bin", 0o755),
			e.files.WriteFile("/data/fault/bin/dexopt", script, 0o755),
			e.files.WriteFile("/data/fault/bin/dex2oat", script, 0o755))
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		app, err := e.Start(ctx, newChecksCommand("load", "/data/fault", "/data/local/tmp/patch.jar", "/data/fault"))
		testutil.Check(t, err)
		var pid []byte
		for ; len(pid) == 0; time.Sleep(10 * time.Millisecond) {
			testutil.Check(t, ctx.Err())
			pid, _ = e.files.ReadFile("/data/pid")
		}
		alive := []string{"exec", "sh", "-c", "test -d /proc/" + strings.TrimSpace(string(pid))}
		expectOutputLine(t, e, "0", alive...)
		app.Kill()
		if status, err := app.Wait(); status != 128+9 {
			t.Errorf("status %d (%v), expected SIGKILL", status, err)
		}
		expectOutputLine(t, e, "1", alive...)
	})
}

func TestKilledCompilerIsLogged(t *testing.T) {
	runOnEachTree(t, func(t *testing.T, e *Engine) {
		skipUnlessLoaderCompiles(t, e)
		for ending, expected := range map[string]bool{"kill -KILL $$": true, "exit 137": false} {
			script := []byte("#!/system/bin/sh\n" + ending + "\n")
			testutil.Check(t, e.files.MkdirAll("/data/fault/bin", 0o755),
				e.files.WriteFile("/data/fault/bin/dexopt", script, 0o755),
				e.files.WriteFile("/data/fault/bin/dex2oat", script, 0o755))
			// Whether the load then succeeds differs between Dalvik and ART.
			output, _ := e.runCommand(t.Context(),
				newChecksCommand("load", "/data/fault", "/data/local/tmp/patch.jar", "/data/fault"))
			if strings.Contains(output, "W/patchproof.killed: ") != expected {
				t.Errorf("after %q:\n%s", ending, output)
			}
		}
	})
}

// BenchmarkStart reports how much longer a program takes through the engine than from its fork
// to its exit.
func BenchmarkStart(b *testing.B) {
	e, err := Open(b.Context(), 19)
	if err != nil {
		b.Skip(err)
	}
	defer e.Close()
	testutil.Check(b, e.installApp(b.Context(), checksJar, buildJar(smokeDex)))
	var bare time.Duration
	for b.Loop() {
		command := &engine.Command{Args: []string{"dalvikvm", "-cp", checksJar, smokeClass}}
		process := testutil.Must(e.startProcess(b.Context(), command))
		status, err := process.Wait()
		if status != 0 || err != nil {
			b.Fatal(status, err)
		}
		bare += process.Lifetime()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(bare), "x-bare")
}
