package cli

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/schemes/manifest"
)

const greenColor = "#1a7f37"

// v1Directory is resolved before any test changes the working directory or the PATH.
var v1Directory = testutil.RepositoryPath("testdata/v1")

// assertNoFileContains fails the test if a file below dir contains one of texts.
func assertNoFileContains(t *testing.T, dir string, texts ...string) {
	t.Helper()
	testutil.Check(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		for _, text := range texts {
			if strings.Contains(string(content), text) {
				t.Errorf("%s contains %q", entry.Name(), text)
			}
		}
		return err
	}))
}

// writeScheme writes the example scheme with its shim to a new directory, with a manifest that ends in text.
func writeScheme(t *testing.T, text string) (dir string) {
	t.Helper()
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	dir = t.TempDir()
	text = "id: mine\nshim: {class: com.example.ExampleShim, prebuilt: shim.dex}\n" + text
	testutil.Check(t, manifest.WriteExample(dir), os.WriteFile(filepath.Join(dir, manifest.FileName), []byte(text), 0o644))
	return dir
}

func TestRunThatProvesNothingIsNoSuccess(t *testing.T) {
	unclaimed := writeScheme(t, "claims: {api: 21-, changes: method-body}\nhooks: {patch: [patchproof, scheme, pack]}\n")
	for _, args := range [][]string{
		{"--case", "loading/by-name", "--scheme", unclaimed},
		{"--case", "native/library", "--scheme", "merged-dex"},
	} {
		out := t.TempDir()
		assertExitStatus(t, 2, append(splitArguments("run --device builtin:19 --out", out), args...), "nothing was proved")
		assertExitStatus(t, 0, splitArguments("report junit", out), `errors="1"`)
		if badge := assertExitStatus(t, 0, splitArguments("report badge", out)); strings.Contains(badge, greenColor) {
			t.Errorf("%q has a green badge", args)
		}
	}
}

func TestShardsThatProveNothingDoNotMergeIntoSuccess(t *testing.T) {
	scheme := writeScheme(t, "claims: {api: 21-, changes: method-body}\nhooks: {patch: [patchproof, scheme, pack]}\n")
	merge := splitArguments("report merge --out", t.TempDir())
	for _, shard := range []string{"1/2", "2/2"} {
		merge = append(merge, t.TempDir())
		assertExitStatus(t, 0, splitArguments("run --device builtin:19 --case loading/by-name,loading/new-class --shard",
			shard, "--scheme", scheme, "--out", merge[len(merge)-1]))
	}
	assertExitStatus(t, 2, merge, "nothing was proved")
}

func TestCaseThatModelCannotRunDoesNotFailRun(t *testing.T) {
	for _, scheme := range []string{"merged-dex", "redirect"} { // only the first claims the case
		out := t.TempDir()
		assertExitStatus(t, 0, splitArguments("run --device builtin:19 --case loading/by-name,native/library --scheme",
			scheme, "--out", out), "1 pass, 1 inconclusive", "Skipped")
		assertExitStatus(t, 0, splitArguments("report junit", out), `failures="0" errors="0" skipped="1"`)
		assertExitStatus(t, 0, splitArguments("report badge", out), greenColor)
	}
}

func TestNativeCaseWhoseControlLoadsNoLibraryDoesNotFailRun(t *testing.T) {
	assertExitStatus(t, 0, splitArguments("run --device builtin:19 --case loading/by-name,native/live-rollback",
		"--scheme", "merged-dex", "--out", t.TempDir()), "1 pass, 1 inconclusive", "Skipped")
}

func TestHookResponseCannotMakeHotClaimCold(t *testing.T) {
	// The hook responds with the effect cold, and the shim needs a restart.
	const text = "claims: {api: 19-, changes: [method-body, fields]}\nhooks: {patch: [patchproof, scheme, pack]}\n"
	run := splitArguments("run --device builtin:19 --case layout/field-added --scheme")
	assertExitStatus(t, 0, append(run, writeScheme(t, text), "--out", t.TempDir()))
	assertExitStatus(t, 1, append(run, writeScheme(t, text+"delivery: {effect: hot}\n"), "--out", t.TempDir()))
}

func TestNarrowerResumeRetainsGapAndTrials(t *testing.T) {
	dir := t.TempDir()
	run := splitArguments("run --scheme merged-dex --device builtin:19 --resume --out", dir, "--case")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	Main(cancelingContext{ctx, dir, cancel}, append(run, "layout"), new(strings.Builder), new(strings.Builder))
	assertExitStatus(t, 2, append(run, "layout/field-added"), "did not run")
	assertExitStatus(t, 0, append(run, "layout"))

	expected := len(loadResults(t, dir).Entries)
	testutil.Check(t, os.RemoveAll(filepath.Join(dir, "evidence")))
	assertExitStatus(t, 0, append(run, "layout/field-added"))
	if results := loadResults(t, dir); len(results.Entries) != expected || len(results.Run.Plan) > 0 {
		t.Errorf("%s and the plan %v, expected %d trials and no plan", results.FormatTotals(), results.Run.Plan, expected)
	}
}

func TestReportDoesNotReplaceItsInput(t *testing.T) {
	dir := t.TempDir()
	testutil.Check(t, os.CopyFS(dir, os.DirFS(testutil.RepositoryPath("testdata/v1/manifest-certificate"))))
	evidence := testutil.Must(filepath.Glob(filepath.Join(dir, "evidence", "*")))[0]
	for _, out := range []string{
		filepath.Join(dir, reports.ResultsFile), filepath.Join(dir, reports.JUnitFile), evidence,
		filepath.Join(dir, reports.SelfCheckDirectory, reports.ResultsFile),
	} {
		assertExitStatus(t, 2, splitArguments("report junit", dir, "--out", out), "would overwrite an input")
	}
	assertExitStatus(t, 1, splitArguments("verify", dir), "is intact")
}

func TestCheckFixDoesNotReplaceMapping(t *testing.T) {
	inputs := testutil.RepositoryPath("fixtures/loading/by-name")
	mapping := filepath.Join(t.TempDir(), "mapping.txt")
	testutil.Check(t, os.WriteFile(mapping, []byte("app.Price -> app.Price:\n"), 0o644))
	assertExitStatus(t, 2, splitArguments("check", filepath.Join(inputs, "base.dex"), filepath.Join(inputs, "fix.dex"),
		"--mapping", mapping, "--fix", mapping), "would overwrite an input")
}

func TestSchemeInitRejectsEmptyName(t *testing.T) {
	assertExitStatus(t, 2, []string{"scheme", "init", ""}, "the directory name is empty")
}
