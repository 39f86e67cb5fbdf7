package cli

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
)

var printedCommand = regexp.MustCompile(`(?m)^ +(?:rerun +)?(patchproof .*)$`)

// findPrintedCommand returns the arguments of the last command in output, as a shell would split them.
func findPrintedCommand(t *testing.T, output string) []string {
	t.Helper()
	matches := printedCommand.FindAllStringSubmatch(output, -1)
	if matches == nil {
		t.Fatalf("no command in:\n%s", output)
	}
	return parseInvocations(t, matches[len(matches)-1][1])[0]
}

func TestCommandThatSchemeInitPrintsRunsNewScheme(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	for _, dir := range []string{"redirect", "Prepend+none", `a, b's`} {
		args := findPrintedCommand(t, assertExitStatus(t, 0, []string{"scheme", "init", dir}))
		assertExitStatus(t, 0, append(args, "--device", "builtin:19"), "example on builtin")
	}
}

func TestSchemeListMayContainPathWithComma(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "sdk,v2")
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	assertExitStatus(t, 0, []string{"scheme", "init", dir})
	assertExitStatus(t, 0, splitArguments("run --device builtin:19 --case loading/by-name --out", t.TempDir(),
		"--scheme", "prepend,"+dir+",merged-dex"), "3 trials: 3 pass")
}

func TestRerunCommandOfOwnCaseAndSchemeReproducesFailure(t *testing.T) {
	t.Chdir(t.TempDir())
	cases := filepath.Join(t.TempDir(), "my cases")
	testutil.Check(t, os.CopyFS(cases, os.DirFS(filepath.Join(v1Directory, "cases"))))
	scheme := writeScheme(t, "claims: {api: 19-, changes: method-body}\n"+
		"hooks: {patch: [patchproof, scheme, pack, --changed]}\n")
	out := t.TempDir()
	output := assertExitStatus(t, 1,
		splitArguments("run --device builtin:22 --case checkout --cases", cases, "--scheme", scheme, "--out", out))
	assertExitStatus(t, 1, findPrintedCommand(t, output), "checkout/rounding with mine on builtin:22: stale")
	assertNoFileContains(t, out, filepath.Dir(cases), filepath.Dir(scheme))
}

func TestResumeHintIsQuoted(t *testing.T) {
	out := filepath.Join(t.TempDir(), "my results")
	scheme := writeScheme(t, "claims: {api: 19-, changes: method-body}\nexported: by-hand\n")
	assertExitStatus(t, 2, splitArguments("run --device builtin:19 --case loading/by-name --scheme", scheme, "--out", out),
		"--resume --out '"+out+"' runs those again")
}

func TestExampleCaseIsUpToDate(t *testing.T) {
	testutil.Check(t, javac.CheckUpToDate("examplecase/base.dex"), javac.CheckUpToDate("examplecase/fix.dex"))
}

func TestCaseInitWritesCaseThatRunsWithoutJava(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("PATH", "")
	args := findPrintedCommand(t, assertExitStatus(t, 0, []string{"case", "init", "my cases"}))
	args = append(args, "--device", "builtin:19,builtin:25")
	assertExitStatus(t, 0, args, "2 trials: 2 pass")
	name := filepath.Join("my cases", "checkout", "rounding", "case.yaml")
	text := strings.Replace(string(testutil.Must(os.ReadFile(name))), `fix: "20"`, `fix: "21"`, 1)
	testutil.Check(t, os.WriteFile(name, []byte(text), 0o644))
	assertExitStatus(t, 1, args, `app.Cart.total returned "20", not "21"`)

	assertExitStatus(t, 2, []string{"case", "init", "my cases"}, "choose another --id")
	assertExitStatus(t, 0, []string{"case", "init", "my cases", "--id", "checkout/discount"})
	assertExitStatus(t, 0, []string{"list", "cases", "--cases", "my cases"}, "checkout/discount", "checkout/rounding")
	for _, id := range []string{"rounding", "../outside", "Loading/By-Name"} {
		assertExitStatus(t, 2, []string{"case", "init", "my cases", "--id", id}, "needs a new id")
	}
	assertExitStatus(t, 2, []string{"case", "init", ""}, "the directory name is empty")
}

func TestMisplacedOrMissingCasesAreErrors(t *testing.T) {
	t.Chdir(t.TempDir())
	assertExitStatus(t, 0, splitArguments("case init cases"))
	assertExitStatus(t, 2, splitArguments("list cases --cases cases/checkout"), "must be HAZARD/NAME/case.yaml")
	assertExitStatus(t, 2, splitArguments("list cases --cases csaes"), "csaes")
	assertExitStatus(t, 2, splitArguments("list cases --cases="), "--cases is empty")
	testutil.Check(t, os.CopyFS("cases/discount", os.DirFS("cases/checkout/rounding")))
	assertExitStatus(t, 2, splitArguments("list cases --cases cases"), "discount", "must be HAZARD/NAME/case.yaml")
}

func TestResumeAcceptsAddedCasesAndRejectsChangedOnes(t *testing.T) {
	cases, out := t.TempDir(), t.TempDir()
	testutil.Check(t, os.CopyFS(cases, os.DirFS(filepath.Join(v1Directory, "cases"))))
	run := splitArguments("run --scheme merged-dex --device builtin:22 --resume --out", out, "--case", "loading/by-name")
	withCases := slices.Concat(run, []string{"--case", "checkout", "--cases", cases})
	assertExitStatus(t, 0, run, "1 trial: 1 pass")
	assertExitStatus(t, 0, withCases, "2 trials: 2 pass")
	assertExitStatus(t, 0, run, "2 trials: 2 pass")
	assertExitStatus(t, 1, splitArguments("certify --scheme merged-dex --api 22 --from", out, "--out", t.TempDir()),
		"1 trial: 1 pass", "partial")

	name := filepath.Join(cases, "checkout", "rounding", "case.yaml")
	text := strings.Replace(string(testutil.Must(os.ReadFile(name))), "- restart", "- restart\n  - restart", 1)
	testutil.Check(t, os.WriteFile(name, []byte(text), 0o644))
	assertExitStatus(t, 2, withCases, `the case "checkout/rounding" has changed`)
}

func TestMistypedSchemeOfKnownFailureIsError(t *testing.T) {
	known := filepath.Join(t.TempDir(), "known.yaml")
	for scheme, expectedStatus := range map[string]int{"merged-dx": 2, "Merged-Dex": 0, "hack-class+none": 0} {
		text := "known:\n- {case: preverify, scheme: " + scheme + ", reason: no hack class}\n"
		testutil.Check(t, os.WriteFile(known, []byte(text), 0o644))
		assertExitStatus(t, expectedStatus, splitArguments(passingRun+" --known", known, "--out", t.TempDir()))
	}
}

func TestRunThatResultsCannotContainIsRejected(t *testing.T) {
	assertExitStatus(t, 2, splitArguments("run --repeat 1000 --out", t.TempDir()), "lower --repeat")
}

func TestReportJoinsAPKThatIsStoredInParts(t *testing.T) {
	out, app := t.TempDir(), filepath.Join(t.TempDir(), "app.apk")
	assertExitStatus(t, 0,
		splitArguments("run --scheme merged-dex --case loading/by-name --device builtin:19,builtin:25 --out", out))
	parts := testutil.Must(filepath.Glob(filepath.Join(out, "evidence", "*-base.apk.parts")))
	if len(parts) != 1 {
		t.Fatalf("the APKs in parts are %q, expected that of one of the two levels", parts)
	}
	assertExitStatus(t, 0, splitArguments("report apk", parts[0], "--out", app))
	testutil.Must(testutil.Must(apk.Open(testutil.Must(os.ReadFile(app)))).Verify(19))
	assertExitStatus(t, 2, splitArguments("report apk", parts[0], "--out", parts[0]), "would overwrite an input")
}

func TestTryStoresNoHostPath(t *testing.T) {
	inputs, out := filepath.Join(v1Directory, "results", "evidence"), t.TempDir()
	findInput := func(name string) string { return testutil.Must(filepath.Glob(filepath.Join(inputs, "*-"+name)))[0] }
	t.Chdir(t.TempDir())
	// The app has no such service, so the trial ends in an error and its details are printed.
	output := assertExitStatus(t, 2, splitArguments("try --scheme acme --device builtin:19 --expect fixed --apply true",
		"--start", "am startservice -n $PACKAGE/.Missing", "--out", out,
		findInput("base.apk"), findInput("patch-1.jar")), "rerun")
	assertExitStatus(t, 2, findPrintedCommand(t, output), "try/restart with acme")
	assertNoFileContains(t, out, inputs)
}
