// Package module tests the public Go API from a separate module.
package module

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

const modulePath = "github.com/patchproof/patchproof"

// createModule copies testdata/vendormodule to a temporary directory. Its go.mod has our own
// requirements, so that building it needs no network.
func createModule(t *testing.T) string {
	dir := t.TempDir()
	readFile := func(name string) []byte { return testutil.Must(os.ReadFile(testutil.RepositoryPath(name))) }
	goMod := strings.Replace(string(readFile("go.mod")), "module "+modulePath, "module example.com/acme", 1) +
		"require " + modulePath + " v0.0.0\nreplace " + modulePath + ` => "` + testutil.RepositoryPath(".") + "\"\n"
	testutil.Check(t,
		os.CopyFS(dir, os.DirFS("testdata/vendormodule")),
		os.WriteFile(filepath.Join(dir, "go.mod"), []byte(filepath.ToSlash(goMod)), 0o644),
		os.WriteFile(filepath.Join(dir, "go.sum"), readFile("go.sum"), 0o644),
		os.WriteFile(filepath.Join(dir, "shim.dex"), readFile("schemes/manifest/example/shim.dex"), 0o644))
	return dir
}

func TestGinkgoRunSucceedsOnlyIfComplete(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "suites.test")
	testutil.Check(t, exec.CommandContext(t.Context(), "go", "test", "-c", "-o", binary, modulePath+"/suites").Run())
	runSpecs := func(scheme string, args ...string) (dir, output string, err error) {
		dir = t.TempDir()
		command := exec.CommandContext(t.Context(), binary, args...)
		command.Env = append(os.Environ(), "PATCHPROOF_DEVICE=builtin:22", "PATCHPROOF_SCHEME="+scheme, "PATCHPROOF_OUT="+dir)
		text, err := command.CombinedOutput()
		return dir, string(text), err
	}
	if _, output, err := runSpecs("", "--ginkgo.label-filter=inlinng"); err == nil {
		t.Errorf("a run of no spec passed:\n%s", output)
	}
	if _, output, err := runSpecs("merged-dex", "--ginkgo.label-filter=native"); err == nil ||
		!strings.Contains(output, "nothing was proved") {
		t.Errorf("a run of only skipped specs: %v\n%s", err, output)
	}
	dir, output, err := runSpecs("merged-dex", "--ginkgo.focus=native/library|loading/by-name")
	if err != nil || testutil.Must(reports.Load(dir)).CheckConclusive() != nil {
		t.Errorf("a run with a skipped spec and a pass is not conclusive: %v\n%s", err, output)
	}
	dir, output, _ = runSpecs("prepend", "--ginkgo.label-filter=inlining", "--ginkgo.fail-fast")
	if reasons := testutil.Must(reports.Load(dir)).Run.IncompleteReasons; len(reasons) != 1 {
		t.Errorf("a run that stopped at its first failure has the gaps %q, expected one:\n%s", reasons, output)
	}
	dir, output, _ = runSpecs("merged-dex", "--ginkgo.timeout=300ms")
	if results, err := reports.Load(dir); err == nil && results.CheckConclusive() == nil {
		t.Errorf("a run that timed out is conclusive:\n%s", output)
	}

	t.Run("own cases and known failures", func(t *testing.T) {
		t.Setenv("PATCHPROOF_CASES", "testdata/v1/cases")
		if _, output, err := runSpecs(""); err == nil || !strings.Contains(output, "no spec would run the cases") {
			t.Errorf("own cases without a scheme: %v\n%s", err, output)
		}
		const focus = "--ginkgo.focus=checkout/rounding|loading/by-name"
		if _, output, err := runSpecs("prepend", focus); err == nil ||
			!strings.Contains(output, "--case checkout/rounding --cases testdata/v1/cases --scheme prepend") {
			t.Errorf("a failure in an own case: %v\n%s", err, output)
		}
		known := filepath.Join(t.TempDir(), "known.yaml")
		t.Setenv("PATCHPROOF_KNOWN", known)
		testutil.Check(t, os.WriteFile(known, []byte("known: [{case: checkout, reason: inlined}]"), 0o644))
		dir, output, err := runSpecs("prepend", focus)
		if err != nil || testutil.Must(reports.Load(dir)).FormatTotals() != "2 trials: 1 pass, 1 fail (1 known)" {
			t.Errorf("a known failure in an own case: %v\n%s", err, output)
		}
		testutil.Check(t, os.WriteFile(known, []byte("known: [{case: checkout, scheme: prepnd, reason: r}]"), 0o644))
		if _, output, err := runSpecs("prepend", focus); err == nil || !strings.Contains(output, `"prepnd"`) {
			t.Errorf("a mistyped scheme: %v\n%s", err, output)
		}
	})
}

func TestSeparateModuleRunsSuitesAndCertifies(t *testing.T) {
	dir := createModule(t)
	command := exec.CommandContext(t.Context(),
		"go", "tool", "ginkgo", "-p", "--procs=2", "--label-filter=layout || acme", "--fail-on-empty", "./suite")
	command.Dir = dir
	command.Env = append(os.Environ(), "PATCHPROOF_DEVICE=builtin:22", "PATCHPROOF_OUT=results")
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("ginkgo: %v\n%s", err, output)
	}
	results, err := reports.Load(filepath.Join(dir, "results"))
	testutil.Check(t, err)
	if results.Run.Schemes[0].ID != "acme" || results.Count(trial.Pass) < 10 || results.Count(trial.Fail) != 1 {
		t.Errorf("%s of %s, expected the layout cases to pass and the extra spec's trial to fail",
			results.FormatTotals(), results.Run.Schemes[0].ID)
	}
	var summary strings.Builder
	const rerun = "PATCHPROOF_DEVICE=builtin:22 go test ./suite '-ginkgo.label-filter=case:"
	if err := results.WriteText(&summary); err != nil || !strings.Contains(summary.String(), rerun) {
		t.Errorf("no %q in the summary: %v\n%s", rerun, err, &summary)
	}

	command = exec.CommandContext(t.Context(), "go", "run", "./certify", "certificate")
	command.Dir = dir
	// The scheme checks no signature, so it fails the integrity cases.
	const expected = "result=failed intact=true\n"
	if output, err := command.CombinedOutput(); err != nil || !strings.HasSuffix(string(output), expected) {
		t.Errorf("certify: %v\n%s\nexpected %q", err, output, expected)
	}
}
