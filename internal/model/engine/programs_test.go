package engine

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/guest/engine"
	headlessengine "github.com/patchproof/patchproof/internal/headless/engine"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
	"github.com/patchproof/patchproof/internal/testutil"
)

//go:generate go run ../../android/javac/gen testdata/programs.dex testdata/programs

const programsJar = "/data/app/programs.jar"

var record = flag.Bool("record", false, "write testdata/expected from the real VMs")

// installPrograms puts the test programs on a device, compiled as installd would.
func installPrograms(t *testing.T, e engine.Engine) {
	t.Helper()
	t.Cleanup(func() { testutil.Check(t, e.Close()) })
	dex, err := os.ReadFile("testdata/programs.dex")
	testutil.Check(t, err)
	jar, err := apk.PackJar(apk.NewDexEntries(dex), nil)
	testutil.Check(t, err)
	dirs := []string{"/data/app", "/data/dalvik-cache/" + e.Release().ISA, "/data/data/one", "/data/data/two"}
	for _, dir := range dirs {
		testutil.Check(t, e.Files().MkdirAll(dir, 0o755))
	}
	testutil.Check(t, e.Files().WriteFile(programsJar, jar, 0o644))
	startProgram(t, e, "", "Faults", "class", "Program").waitForExit()
}

// program is a running dalvikvm, with its output and log.
type program struct {
	engine.Process
	t        *testing.T
	mu       sync.Mutex
	out, log bytes.Buffer
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(data []byte) (int, error) { return f(data) }

func startProgram(t *testing.T, e engine.Engine, app string, args ...string) *program {
	t.Helper()
	p := &program{t: t}
	newWriter := func(buffer *bytes.Buffer) writerFunc {
		return func(data []byte) (int, error) {
			p.mu.Lock()
			defer p.mu.Unlock()
			return buffer.Write(data)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Minute)
	t.Cleanup(cancel)
	var err error
	p.Process, err = e.Start(ctx, &engine.Command{
		Args: append([]string{"dalvikvm", "-Djava.class.path=" + programsJar}, args...), App: app,
		Stdout: newWriter(&p.out), Stderr: newWriter(&p.log),
		Log: func(_ byte, tag, message string) { fmt.Fprintf(newWriter(&p.log), "%s: %s\n", tag, message) },
	})
	testutil.Check(t, err)
	return p
}

func (p *program) waitForExit() int {
	p.t.Helper()
	status, err := p.Wait()
	testutil.Check(p.t, err)
	return status
}

func runPrograms(t *testing.T, e engine.Engine, write bool) {
	installPrograms(t, e)
	files, err := filepath.Glob("testdata/expected/*.txt")
	if err != nil || len(files) == 0 {
		t.Fatal("no expected output", err)
	}
	for _, file := range files {
		name := strings.TrimSuffix(filepath.Base(file), ".txt")
		testutil.Check(t, e.Files().MkdirAll("/data/"+name, 0o755))
		p := startProgram(t, e, "", "Program", name, "/data/"+name)
		status := p.waitForExit()
		if e.Release().Kind != "builtin" && strings.Contains(p.out.String(), "NoSuchAlgorithmException") {
			t.Logf("%s is not confirmed: the tree has no security provider", name)
			continue
		}
		if write {
			testutil.Check(t, os.WriteFile(file, p.out.Bytes(), 0o644))
		}
		expected, err := os.ReadFile(file)
		testutil.Check(t, err)
		diff := cmp.Diff(strings.Split(string(expected), "\n"), strings.Split(p.out.String(), "\n"))
		if diff != "" || status != 0 {
			t.Errorf("%s ended with %d (-expected +actual):\n%s%s", name, status, diff, p.log.String())
		}
	}
}

func TestProgramsAreUpToDate(t *testing.T) {
	testutil.Check(t, javac.CheckUpToDate("testdata/programs.dex"))
}

// The expected output is that of the real VMs, which this test confirms wherever there are trees.
func TestProgramsOnRealVMs(t *testing.T) {
	levels, _ := systemtree.ListLevels()
	if os.Getenv("PATCHPROOF_HOME") == "" || len(levels) == 0 {
		t.Skip("set PATCHPROOF_HOME to a home with system trees")
	}
	for i, api := range levels {
		t.Run(fmt.Sprint(api), func(t *testing.T) {
			e, err := headlessengine.Open(t.Context(), api)
			testutil.Check(t, err)
			runPrograms(t, e, *record && i == 0)
		})
	}
}

func TestPrograms(t *testing.T) {
	for _, api := range apilevel.Recorded() {
		t.Run(fmt.Sprint(api), func(t *testing.T) {
			m, err := New(api)
			testutil.Check(t, err)
			runPrograms(t, m, false)
		})
	}
}
