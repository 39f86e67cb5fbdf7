package stored

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/cli"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/reports/certificate"
)

const (
	supersededText = "Suite 1 is superseded by suite 2, which adds "
	addedCase      = "integrity/unsigned"
)

// runCommand runs patchproof with args, checks its status and that it printed texts, and returns its standard output.
func runCommand(t *testing.T, status int, args []string, texts ...string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	if actual := cli.Main(t.Context(), args, &stdout, &stderr); actual != status {
		t.Fatalf("%q: status %d, expected %d:\n%s%s", args, actual, status, &stdout, &stderr)
	}
	for _, text := range texts {
		if !strings.Contains(stdout.String()+stderr.String(), text) {
			t.Errorf("%q did not print %q:\n%s%s", args, text, &stdout, &stderr)
		}
	}
	return stdout.String()
}

func copyDirectory(t *testing.T, name string) string {
	t.Helper()
	dir := t.TempDir()
	testutil.Check(t, os.CopyFS(dir, os.DirFS(filepath.Join(v1, name))))
	return dir
}

// replaceText replaces the first occurrence of old in the file at path, and returns the file's hashes before and after.
func replaceText(t *testing.T, path, old, replacement string) (sumBefore, sumAfter string) {
	t.Helper()
	before := testutil.Must(os.ReadFile(path))
	if !strings.Contains(string(before), old) {
		t.Fatalf("%s does not contain %q", path, old)
	}
	after := []byte(strings.Replace(string(before), old, replacement, 1))
	testutil.Check(t, os.WriteFile(path, after, 0o644))
	return fmt.Sprintf("%x", sha256.Sum256(before)), fmt.Sprintf("%x", sha256.Sum256(after))
}

// rewriteResults is replaceText in the results file called name, and updates its hash in the certificate.
func rewriteResults(t *testing.T, dir, old, replacement string) {
	t.Helper()
	before, after := replaceText(t, filepath.Join(dir, reports.ResultsFile), old, replacement)
	replaceText(t, filepath.Join(dir, reports.CertificateFile), before, after)
}

func TestSuite1RequirementsAreUnchanged(t *testing.T) {
	var text strings.Builder
	for _, c := range suite1 {
		fmt.Fprintln(&text, c.ID, matrix.IsRequired(c))
	}
	for _, api := range apilevel.All() {
		for _, check := range matrix.ListSelfChecks(suite1, api) {
			fmt.Fprintln(&text, api, check.Case.ID, check.Scheme)
		}
	}
	const expected = "cdbe7cd465bcdd2df52c33363ded79cf1594019fe8502f89f5c7f8be99f47fa2"
	if actual := fmt.Sprintf("%x", sha256.Sum256([]byte(text.String()))); actual != expected || len(suite1) != 92 {
		t.Errorf("the required cases and self-checks have the digest %s, expected %s:\n%s", actual, expected, &text)
	}
}

func TestEveryFormatReportsSupersededSuite(t *testing.T) {
	for name, status := range map[string]int{"certified": 0, "certificate": 1, "manifest-certificate": 1} {
		dir := filepath.Join(v1, name)
		runCommand(t, status, []string{"verify", dir}, "is intact", supersededText, addedCase)
		var v certificate.Verification
		testutil.Check(t, json.Unmarshal([]byte(runCommand(t, status, []string{"verify", "--json", dir})), &v))
		if s := v.Superseded; s == nil || s.SuiteVersion != 1 || s.CurrentVersion != 2 || v.Rejudged != nil ||
			!slices.Contains(s.AddedCases, addedCase) || slices.Contains(s.AddedCases, "loading/by-name") {
			t.Errorf("%s: %+v, superseded %+v", name, v, s)
		}
		runCommand(t, 0, []string{"report", "html", dir}, supersededText, addedCase)
		runCommand(t, 0, []string{"report", "badge", dir}, "suite 1, superseded by suite 2", addedCase)
	}
}

func TestTamperingWithVersion1CertificateIsDetected(t *testing.T) {
	for name, tamper := range map[string]func(dir string){
		"result": func(dir string) {
			replaceText(t, filepath.Join(dir, reports.CertificateFile), `"result": "failed"`, `"result": "certified"`)
		},
		"verdict": func(dir string) {
			replaceText(t, filepath.Join(dir, reports.ResultsFile), `"verdict":"fail"`, `"verdict":"pass"`)
		},
		"verdict and hash": func(dir string) {
			rewriteResults(t, dir, `"verdict":"fail"`, `"verdict":"pass"`)
		},
		"step and hash": func(dir string) {
			rewriteResults(t, dir, `"active":true`, `"active":false`)
		},
		"log": func(dir string) {
			replaceText(t, testutil.Must(filepath.Glob(filepath.Join(dir, "evidence", "*-log.txt")))[0], " I ", " W ")
		},
		"claim of hot patches": func(dir string) {
			replaceText(t, filepath.Join(dir, reports.CertificateFile), `"covers": {`, `"covers": {"effect": "hot",`)
		},
	} {
		t.Log(name)
		dir := copyDirectory(t, "manifest-certificate")
		tamper(dir)
		runCommand(t, 1, []string{"verify", dir}, "NOT intact")
	}
}

func TestUnknownSuiteIsUnverified(t *testing.T) {
	for _, replacement := range []string{`"suite":"0`, `"suite_version":2,"suite":"`, `"suite_version":3,"suite":"`} {
		dir := copyDirectory(t, "manifest-certificate")
		rewriteResults(t, dir, `"suite":"`, replacement)
		runCommand(t, 2, []string{"verify", dir}, "NOT verified")
	}
}

// The record represents one that an earlier rule passed: the current rule never passes a trial with an error.
func TestWorseVerdictLeavesCertificateIntactAndFailsVerify(t *testing.T) {
	dir := copyDirectory(t, "certified")
	rewriteResults(t, dir, `"verdict":"pass"`, `"verdict":"pass","error":"device lost"`)
	runCommand(t, 1, []string{"verify", dir}, "is intact", ": certified", "Judged worse", ": error, not pass: device lost")
	badge := runCommand(t, 0, []string{"report", "badge", dir}, "1 trial now judged worse")
	if strings.Contains(badge, "#1a7f37") {
		t.Errorf("the badge is green: %s", badge)
	}
}

func TestBetterVerdictChangesNothing(t *testing.T) {
	dir := copyDirectory(t, "manifest-certificate")
	replaceText(t, filepath.Join(dir, reports.ResultsFile), `"verdict":"pass"`, `"verdict":"fail"`)
	issued := testutil.Must(certificate.Issue(dir, suite))
	v := testutil.Must(certificate.Verify(dir, suite))
	if !v.Intact || v.Result != certificate.Failed || v.Rejudged != nil || len(issued.Failures) != 2 {
		t.Errorf("%+v with the failures %q, expected an intact certificate with both", v, issued.Failures)
	}
}

func TestVersion1ExportRunsUnderSuite1(t *testing.T) {
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	scheme, out := copyDirectory(t, "export"), t.TempDir()
	selection := []string{"--scheme", scheme, "--case", "loading/by-name"}
	runCommand(t, 0, append([]string{"run", "--device", "builtin:19", "--out", out}, selection...),
		"1 trial: 1 pass", supersededText, "To export anew")
	if run := testutil.Must(reports.Load(out)).Run; run.SuiteVersion != 1 || run.Suite != v1SuiteDigest {
		t.Errorf("the run has suite %d with the digest %s, expected suite 1", run.SuiteVersion, run.Suite)
	}
	export := append([]string{"scheme", "export"}, selection...)
	runCommand(t, 0, export, "To export anew", "without a patch: 0")

	replaceText(t, filepath.Join(scheme, "scheme.yaml"), "by-hand", "anew")
	runCommand(t, 0, export, "without a patch: 1")
	if actual := loadScheme(t, scheme).Describe().SuiteVersion; actual != 2 {
		t.Errorf("the new export is for suite %d, expected 2", actual)
	}
}

func TestResultsOfTwoSuitesCannotBeCombined(t *testing.T) {
	const message = "trials of suite 1 and of suite 2 cannot be combined"
	earlier, current := copyDirectory(t, "results"), t.TempDir()
	run := []string{"run", "--scheme", "merged-dex", "--device", "builtin:19", "--case", "loading/by-name", "--out"}
	runCommand(t, 0, append(run, current))
	runCommand(t, 2, []string{"report", "merge", "--out", t.TempDir(), earlier, current}, message)
	runCommand(t, 2, append(run, earlier, "--resume"), message)
	runCommand(t, 2, []string{"certify", "--scheme", "prepend", "--from", earlier, "--out", t.TempDir()}, message)
	runCommand(t, 0, []string{"report", "merge", "--out", t.TempDir(), earlier}, supersededText)
}
