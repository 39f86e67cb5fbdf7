package vm_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/guest/disk"
	"github.com/patchproof/patchproof/internal/model/classlib"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/oat"
	"github.com/patchproof/patchproof/internal/model/vm"
	"github.com/patchproof/patchproof/internal/testutil"
)

//go:generate go run ../../android/javac/gen testdata/programs.dex testdata/programs

// fakeHost collects a process's log and output, and holds its clock.
type fakeHost struct {
	strings.Builder
	classlib.System
	now time.Duration
}

func (h *fakeHost) Log(_ byte, tag, message string) { h.WriteString(tag + ": " + message + "\n") }
func (h *fakeHost) Now() time.Duration              { return h.now }
func (h *fakeHost) Access(string, int) bool         { return true }

func (h *fakeHost) Exec(*vm.Thread, []string, []string) (int, error) { return 0, errors.ErrUnsupported }

// runToExit runs a process to its end, and moves the clock whenever it only waits. It gives nil for a deadlock.
func (h *fakeHost) runToExit(p *vm.Process) *vm.Exit {
	pause := p.Run()
	for ; pause.Exit == nil && pause.Timed; pause = p.Run() {
		h.now = pause.Wake
	}
	return pause.Exit
}

func startProgram(t *testing.T, api int, main string, args ...string) (*vm.Process, *fakeHost) {
	t.Helper()
	programs := testutil.Must(os.ReadFile("testdata/programs.dex"))
	return startWithClassPath(t, api, [][]byte{programs}, main, args...)
}

// startWithClassPath starts a program whose class path has the given dex files, each compiled alone.
func startWithClassPath(t *testing.T, api int, classPath [][]byte, main string, args ...string) (*vm.Process,
	*fakeHost) {
	t.Helper()
	library := testutil.Must(classlib.New(api))
	platform := testutil.Must(vm.NewPlatform(api, library))
	files, h := disk.NewMemory(1<<24), new(fakeHost)
	var paths []string
	for i, data := range classPath {
		name := fmt.Sprintf("/data/app%d.dex", i)
		job := oat.Job{Input: name, Output: fmt.Sprintf("/data/dalvik-cache/arm/data@app%d.dex", i), Context: link.SkipCheck}
		testutil.Check(t, files.MkdirAll("/data/dalvik-cache/arm", 0o755), files.WriteFile(name, data, 0o644),
			platform.Compiler.Compile(files, job))
		paths = append(paths, name)
	}
	p := platform.NewProcess(vm.Config{Host: h, Files: files, ISA: "arm",
		Limits: vm.Limits{Steps: 1 << 20, Heap: 8 << 20}})
	classlib.StartMainThread(p, classlib.LaunchOptions{Main: main, Args: args,
		Properties: map[string]string{"java.class.path": strings.Join(paths, ":")}, Stdout: h, Stderr: h, System: h})
	return p, h
}

func TestProgramsAreUpToDate(t *testing.T) {
	if err := javac.CheckUpToDate("testdata/programs.dex"); err != nil {
		t.Error(err)
	}
}

func TestLanguage(t *testing.T) {
	for _, api := range apilevel.Recorded() {
		p, h := startProgram(t, api, "Language")
		if exit := h.runToExit(p); exit == nil || *exit != (vm.Exit{}) {
			t.Errorf("API %d ends with %+v:\n%s", api, exit, h)
		}
	}
}

func TestLimits(t *testing.T) {
	for name, expected := range map[string]vm.Exit{
		"loop":    {Status: 137, Exhausted: true},
		"stack":   {Status: 3},
		"heap":    {Status: 3},
		"garbage": {},
		"lacks":   {Status: 125, MissingAPI: "android.webkit.WebView"},
	} {
		p, h := startProgram(t, 19, "Limits", name)
		if exit := h.runToExit(p); exit == nil || *exit != expected {
			t.Errorf("%s ends with %+v, expected %+v:\n%s", name, exit, expected, h)
		}
	}
}

func TestSleepWaitsForTheHostsClock(t *testing.T) {
	p, h := startProgram(t, 28, "Limits", "sleep")
	pause := p.Run()
	if pause != (vm.RunResult{Wake: time.Hour, Timed: true}) {
		t.Fatalf("pauses with %+v:\n%s", pause, h)
	}
	h.now = pause.Wake
	if exit := p.Run().Exit; exit == nil || *exit != (vm.Exit{}) {
		t.Errorf("ends with %+v:\n%s", exit, h)
	}
}

func TestKillLeavesNoGoroutine(t *testing.T) {
	before := runtime.NumGoroutine()
	p, _ := startProgram(t, 23, "Limits", "sleep")
	p.Run()
	p.Kill()
	if exit := p.Run().Exit; exit == nil || exit.Status != 137 || runtime.NumGoroutine() > before {
		t.Errorf("ends with %+v and %d goroutines, from %d", exit, runtime.NumGoroutine(), before)
	}
}

func TestOtherLevelsAreRefused(t *testing.T) {
	if _, err := vm.NewPlatform(26, vm.Library{}); err == nil || !strings.Contains(err.Error(), "emulator:26") {
		t.Errorf("got %v", err)
	}
}
