// Package stored tests that every stored format of a released version still opens, with its exact result.
// The files in testdata/v1 were written by that version, and are never regenerated.
package stored

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/reports/certificate"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

const v1SuiteDigest = "d897be06652ac5914a483e33536e40b4961022a6944b42283e1a337ff98aa94f"

var (
	v1     = testutil.RepositoryPath("testdata/v1")
	suite  = testutil.Must(fixtures.Standard())
	suite1 = testutil.Must(fixtures.LoadRelease(1))
)

// assertRoundTrip fails if decoded, encoded again, differs from the JSON file at path.
func assertRoundTrip(t *testing.T, path string, decoded any) {
	t.Helper()
	var expected, actual any
	testutil.Check(t,
		json.Unmarshal(testutil.Must(os.ReadFile(path)), &expected),
		json.Unmarshal(testutil.Must(json.Marshal(decoded)), &actual))
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("%s (-stored +decoded):\n%s", path, diff)
	}
}

func loadScheme(t *testing.T, name string) schemes.Scheme {
	t.Helper()
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	loaded, err := catalog.LoadSchemes(t.Context(), []string{name}, v1)
	testutil.Check(t, err)
	return loaded[0]
}

func runTrial(t *testing.T, suite fixtures.Suite, caseID string, scheme schemes.Scheme, spec string) trial.Trial {
	t.Helper()
	r := runner.New(suite, 1)
	defer r.Close()
	target := testutil.Must(catalog.ParseTargets([]string{spec}))[0]
	result, err := r.RunTrial(t.Context(), runner.Job{Target: target, Case: suite.Find(caseID), Scheme: scheme})
	testutil.Check(t, err)
	return result
}

func TestSuiteDigestIsUnchanged(t *testing.T) {
	if actual := suite1.Digest(); actual != v1SuiteDigest {
		t.Errorf("the suite digest is %s, expected %s", actual, v1SuiteDigest)
	}
}

func TestResultsOpen(t *testing.T) {
	for name, expectedTotals := range map[string]string{
		"results":              "15 trials: 4 pass, 2 inconclusive, 9 fail (1 known)",
		"results/self-check":   "10 trials: 5 pass, 5 fail",
		"certificate":          "15 trials: 4 pass, 2 inconclusive, 9 fail",
		"manifest-certificate": "2 trials: 1 pass, 1 fail",
	} {
		dir := filepath.Join(v1, name)
		results, err := reports.Load(dir)
		testutil.Check(t, err)
		if actual := results.FormatTotals(); actual != expectedTotals {
			t.Errorf("%s has %q, expected %q", name, actual, expectedTotals)
		}
		var trials []*trial.Trial
		testutil.Check(t, results.ForEachTrial(func(_ *reports.Entry, record *trial.Trial) error {
			trials = append(trials, record)
			return results.ReadEvidence(record)
		}))
		decoded := map[string]any{"version": 1, "run": results.Run, "trials": trials}
		assertRoundTrip(t, filepath.Join(dir, reports.ResultsFile), decoded)

		for _, write := range []func(io.Writer) error{
			results.WriteHTML, results.WriteJUnit, results.WriteMarkdown, results.WriteText,
		} {
			var out bytes.Buffer
			testutil.Check(t, write(&out))
			if !strings.Contains(out.String(), trials[0].Hazard()) {
				t.Errorf("a report of %s does not contain %s", name, trials[0].Hazard())
			}
		}
		if diff, err := reports.Compare(results, results); err != nil || diff.Unchanged != len(trials) {
			t.Errorf("%s compared with itself: %+v, %v", name, diff, err)
		}
	}
}

func TestCertificatesAreIntact(t *testing.T) {
	for name, expected := range map[string]certificate.Result{
		"certified":            certificate.Certified,
		"certificate":          certificate.Failed,
		"manifest-certificate": certificate.Failed,
	} {
		dir := filepath.Join(v1, name)
		verification, err := certificate.Verify(dir, suite)
		testutil.Check(t, err)
		if !verification.Intact || verification.Result != expected {
			t.Fatalf("%s: %+v, expected an intact certificate with the result %s", name, verification, expected)
		}
		assertRoundTrip(t, filepath.Join(dir, reports.CertificateFile), verification.Certificate)
	}
}

func TestSchemeDigestIsUnchanged(t *testing.T) {
	const expected = "e08df8e5fe0d8a9683b29c5d9c55b80201cf5267bf97edfee7dd923667562ef9"
	run := reports.NewRun(suite, []schemes.Scheme{loadScheme(t, "manifest-scheme")})
	if actual := run.Schemes[0].Digest(); actual != expected {
		t.Errorf("the scheme digest is %s, expected %s: %+v", actual, expected, run.Schemes[0])
	}
}

func TestKnownFailuresOpen(t *testing.T) {
	known, err := reports.ReadKnownFailures(filepath.Join(v1, "known.yaml"), suite, catalog.ListSchemeIDs(nil))
	testutil.Check(t, err)
	if diff := cmp.Diff(testutil.Must(reports.Load(filepath.Join(v1, "results"))).Run.KnownFailures, known); diff != "" {
		t.Errorf("known.yaml (-stored +decoded):\n%s", diff)
	}
}

func TestSchemeCaseAndExportGiveTheirVerdicts(t *testing.T) {
	t.Setenv("PATH", filepath.Dir(testutil.BuildCommand(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	ownCases := filepath.Join(v1, "cases")
	for _, test := range []struct {
		scheme, caseID, device string
		outcome                trial.Outcome
		verdict                trial.Verdict
	}{
		{"example-scheme", "layout/field-added", "builtin:19", trial.Fixed, trial.Pass},
		{"example-scheme", "appimage/all", "builtin:25", trial.Stale, trial.Fail},
		{"export", "loading/by-name", "builtin:19", trial.Fixed, trial.Pass},
		{"prepend", "checkout/rounding", "builtin:22", trial.Stale, trial.Fail},
		{"merged-dex", "checkout/rounding", "builtin:22", trial.Fixed, trial.Pass},
	} {
		scheme := loadScheme(t, test.scheme)
		extended, err := testutil.Must(catalog.SelectSuite([]schemes.Scheme{scheme})).With(t.Context(), ownCases)
		testutil.Check(t, err)
		actual := runTrial(t, extended, test.caseID, scheme, test.device)
		if actual.Outcome != test.outcome || actual.Verdict != test.verdict {
			t.Errorf("%s: %s %s (%s), expected %s %s",
				actual.Name(), actual.Outcome, actual.Verdict, actual.Reason, test.outcome, test.verdict)
		}
	}
}
