//go:build unix

package cli

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/shirou/gopsutil/v4/process"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

const runBaseline = "run --device builtin:19 --case loading/by-name --scheme"

// writeScriptScheme returns a scheme whose hook is script, which gets the output directory and the base APK as its
// arguments. keys is the start of the mapping hooks, and ends with the hook's name.
func writeScriptScheme(t *testing.T, keys, script string, moreLines ...string) (dir string) {
	t.Helper()
	dir = writeScheme(t, "claims: {api: 19-, changes: [method-body, fields, methods, classes, hierarchy]}\n"+
		"hooks: {"+keys+": [sh, hook.sh, '${out}', '${base.apk}']}\n"+strings.Join(moreLines, "\n"))
	testutil.Check(t, os.WriteFile(filepath.Join(dir, "hook.sh"), []byte(script), 0o644))
	return dir
}

// waitForFile returns the content of name once it ends with a newline.
func waitForFile(t *testing.T, name string) string {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if content, _ := os.ReadFile(name); strings.HasSuffix(string(content), "\n") {
			return strings.TrimSpace(string(content))
		}
	}
	t.Errorf("%s was not written", name)
	return ""
}

func TestHookThatFailsInEveryCaseStopsRun(t *testing.T) {
	for _, hook := range []string{"base", "patch"} {
		scheme, out := writeScriptScheme(t, hook, "echo no license; exit 1"), t.TempDir()
		assertExitStatus(t, 2, splitArguments("run --device builtin:19 --scheme", scheme, "--out", out),
			"Running the "+hook+" hook of mine", "(attempt 2 of 3)", "fails to build every case", "scheme run-hook")
		results := loadResults(t, out)
		if results.Run.IncompleteReasons == nil || results.Count(trial.Error) < 2 {
			t.Errorf("%s hook: %s, with the gaps %q", hook, results.FormatTotals(), results.Run.IncompleteReasons)
		}
	}
}

func TestHookThatFailsInSomeCasesDoesNotStopRun(t *testing.T) {
	// Only the cases of layout, which run first, have this class.
	scheme := writeScriptScheme(t, "base", `test ! -e "${2%/*}/sources/Cart.java" && cp "$2" "$1"`)
	out := t.TempDir()
	assertExitStatus(t, 2, splitArguments("run --device builtin:19 --scheme", scheme, "--out", out,
		"--case", "layout/field-added,layout/field-removed,loading/by-name,loading/new-class"), "2 pass, 2 error")
	if results := loadResults(t, out); len(results.Entries) != 4 || results.Run.IncompleteReasons != nil {
		t.Errorf("%s, with the gaps %q", results.FormatTotals(), results.Run.IncompleteReasons)
	}
}

func TestFirstHookFailureIsShownAtOnceAndSurvivesInterrupt(t *testing.T) {
	state, out := t.TempDir(), t.TempDir()
	scheme := writeScriptScheme(t, "patch",
		fmt.Sprintf("mkdir %[1]s/first && { echo no license; exit 1; }; echo > %[1]s/second; sleep 60", state))
	stderr := testutil.Must(os.Create(filepath.Join(state, "stderr")))
	defer stderr.Close()
	ctx, cancel := context.WithCancel(t.Context())
	var shown []byte
	go func() {
		defer cancel()
		waitForFile(t, filepath.Join(state, "second"))
		shown, _ = os.ReadFile(stderr.Name())
	}()
	status := Main(ctx, splitArguments(runBaseline, scheme, "--out", out), io.Discard, stderr)
	<-ctx.Done()
	if status != 2 || !strings.Contains(string(shown), "no license") {
		t.Errorf("status %d, and during the second attempt the output was:\n%s", status, shown)
	}
	if entries := loadResults(t, out).Entries; len(entries) != 1 || !strings.Contains(entries[0].Reason, "no license") {
		t.Errorf("stored %+v, expected the first attempt", entries)
	}
}

func TestHookEndsWithHarness(t *testing.T) {
	binary := testutil.BuildCommand(t)
	for _, signal := range []syscall.Signal{syscall.SIGHUP, syscall.SIGKILL} {
		pidFile, out := filepath.Join(t.TempDir(), "pid"), t.TempDir()
		scheme := writeScriptScheme(t, "patch", "sleep 1; sleep 60 & echo $! > "+pidFile+"; wait")
		harness := exec.CommandContext(t.Context(), binary, splitArguments(runBaseline, scheme, "--out", out)...)
		harness.Env = append(os.Environ(), "TMPDIR="+t.TempDir())
		testutil.Check(t, harness.Start())
		child := process.Process{Pid: int32(testutil.Must(strconv.Atoi(waitForFile(t, pidFile))))}
		testutil.Check(t, harness.Process.Signal(signal))
		_ = harness.Wait() // the status depends on the signal, and on whether the test runs under nohup
		for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(10 * time.Millisecond) {
			if status, err := child.Status(); err != nil || slices.Contains(status, process.Zombie) {
				break
			} else if time.Now().After(deadline) {
				t.Fatalf("the hook's child is still running after %s", signal)
			}
		}
	}
}

func TestExportPrintsNoTerminalEscapes(t *testing.T) {
	scheme := writeScriptScheme(t, "base", `printf '\033]0;title\007\033[31mno license\033[0m'; exit 1`, "exported: out")
	var output strings.Builder
	status := Main(t.Context(), splitArguments("scheme export --api 19 --case loading/by-name --scheme", scheme),
		&output, &output)
	if status != 2 || !strings.Contains(output.String(), "\nno license") || strings.Contains(output.String(), "\x1b") {
		t.Errorf("status %d: %q", status, &output)
	}
}

func TestRunHookKeepsDirectoryAndPrintsCommandThatRepeatsCall(t *testing.T) {
	for hook, expected := range map[string]string{"base": "prepared.apk", "patch": "built a cold patch"} {
		scheme := writeScriptScheme(t, hook, `cat > request-copy; printf '\033[1mcopying\n'; cp "$2" "$1"`)
		dir := filepath.Join(t.TempDir(), "a call")
		args := splitArguments("scheme run-hook "+hook+" --case inlining/constant --scheme", scheme, "--out", dir)
		output := assertExitStatus(t, 0, args, expected, "\ncopying\n")
		assertExitStatus(t, 2, args, "is not empty")

		written := []string{filepath.Join(dir, "out", "app.apk"), filepath.Join(dir, "scheme", "request-copy")}
		testutil.Check(t, os.Remove(written[0]), os.Remove(written[1]))
		testutil.Check(t, exec.Command("sh", "-c", regexp.MustCompile(`\(cd .*`).FindString(output)).Run())
		testutil.Must(os.Stat(written[0]))
		if request := string(testutil.Must(os.ReadFile(written[1]))); !strings.Contains(request, `"target_sdk": 21`) {
			t.Errorf("the request of the %s hook is %s, expected one for the case's first level", hook, request)
		}
	}
}

func TestRunHookReportsFailure(t *testing.T) {
	scheme := writeScriptScheme(t, "patch", "echo no license; exit 3")
	for flags, texts := range map[string][]string{
		"patch --case loading/by-name":            {"no license", "exit status 3", "(cd "},
		"base --case loading/by-name":             {"has no hooks.base"},
		"patch --case loading":                    {"expected one such as loading/"},
		"patch --case loading/by-nme":             {"matches no case"},
		"patch --case inlining/constant --api 19": {"--api is 19"},
	} {
		assertExitStatus(t, 2, splitArguments("scheme run-hook "+flags+" --scheme", scheme, "--out", t.TempDir()), texts...)
	}
}

func TestFailedWriteLeavesEarlierReport(t *testing.T) {
	page := filepath.Join(t.TempDir(), reports.PageFile)
	testutil.Check(t, os.WriteFile(page, []byte("earlier"), 0o644))
	// The limit on the file size makes the write fail after one block, as a full disk does.
	err := exec.Command("sh", "-c", `ulimit -f 1; exec "$@"`, "sh", testutil.BuildCommand(t),
		"report", "html", filepath.Join(v1Directory, "results"), "--out", page).Run()
	files := testutil.Must(os.ReadDir(filepath.Dir(page)))
	if content := string(testutil.Must(os.ReadFile(page))); err == nil || content != "earlier" || len(files) != 1 {
		t.Errorf("error %v, %d files, and the page has %d bytes", err, len(files), len(content))
	}
}
