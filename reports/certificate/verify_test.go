package certificate

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes/prepend"
)

func assertRejected(t *testing.T, dir string, suite fixtures.Suite, problem string) {
	t.Helper()
	actual, err := Verify(dir, suite)
	testutil.Check(t, err)
	if actual.Intact || actual.Result == Certified || !strings.Contains(strings.Join(actual.Problems, "\n"), problem) {
		t.Errorf("expected a problem with %q, actual %+v", problem, actual)
	}
}

func editFile(t *testing.T, name, pattern, replacement string) {
	t.Helper()
	text, err := os.ReadFile(name)
	testutil.Check(t, err)
	edited := regexp.MustCompile(pattern).ReplaceAllString(string(text), replacement)
	if edited == string(text) {
		t.Fatalf("no %s in %s", pattern, name)
	}
	testutil.Check(t, os.WriteFile(name, []byte(edited), 0o644))
}

func TestVerifyDetectsEditedOrMissingFiles(t *testing.T) {
	f := runSuite(t, newSmallSuite(t), validScheme).forgeEmulatorRun()
	dir := f.assertCertificate(t, Certified, "")
	actual, err := Verify(dir, f.suite)
	testutil.Check(t, err)
	names := append(listSortedKeys(actual.Certificate.Evidence), reports.CertificateFile)
	for _, expected := range []string{"log.txt", "base.apk", "patch-1", "canary.log", "self-check/results.json",
		"index.html", "junit.xml", "badge.svg"} {
		if !strings.Contains(strings.Join(names, " "), expected) {
			t.Errorf("the certificate lists no %s", expected)
		}
	}
	for _, name := range names {
		path := filepath.Join(dir, name)
		content, err := os.ReadFile(path)
		testutil.Check(t, err)
		edited := slices.Clone(content)
		edited[len(edited)/2] ^= 1
		testutil.Check(t, os.WriteFile(path, edited, 0o644))
		assertRejected(t, dir, f.suite, "")
		testutil.Check(t, os.Remove(path))
		assertRejected(t, dir, f.suite, "")
		testutil.Check(t, os.WriteFile(path, content, 0o644))
	}
}

func TestVerifyRejectsTampering(t *testing.T) {
	f := runSuite(t, newSmallSuite(t), validScheme).forgeEmulatorRun()
	inCertificate := func(pattern, replacement string) func(*testing.T, string) {
		return func(t *testing.T, dir string) {
			editFile(t, filepath.Join(dir, reports.CertificateFile), pattern, replacement)
		}
	}
	for problem, tamper := range map[string]func(*testing.T, string){
		`"covers"`:       inCertificate(`("apis": \[\s*19)`, "$1, 21"),
		`"scheme"`:       inCertificate(`"id": "vendor"`, `"id": "rival"`),
		`"suite_sha256"`: inCertificate(`"suite_sha256": "`, "${0}0"),
		`"devices"`:      inCertificate(`"fingerprint": "`, "${0}google/"),
		`"audited"`:      inCertificate(`"basis":`, `"audited": true, $0`),
		"has been altered": func(t *testing.T, dir string) { // two files swapped
			logs, _ := filepath.Glob(filepath.Join(dir, "evidence", "*-log.txt"))
			testutil.Check(t, os.Rename(logs[0], logs[0]+"~"))
			testutil.Check(t, os.Rename(logs[1], logs[0]))
			testutil.Check(t, os.Rename(logs[0]+"~", logs[1]))
		},
		"not the badge": func(t *testing.T, dir string) { // with its hash updated
			before, err := hashFile(dir, reports.BadgeFile)
			testutil.Check(t, err)
			editFile(t, filepath.Join(dir, reports.BadgeFile), "API 19", "API 19-35")
			after, err := hashFile(dir, reports.BadgeFile)
			testutil.Check(t, err)
			inCertificate(before, after)(t, dir)
		},
		"one has been dropped": func(t *testing.T, dir string) {
			editFile(t, filepath.Join(dir, reports.ResultsFile), `(?m)^\{"case":"`+optionalCase+`.*\n`, "")
		},
		"has not ended": func(t *testing.T, dir string) {
			store, err := reports.ResumeStore(dir, f.run)
			testutil.Check(t, err)
			t.Cleanup(func() { testutil.Check(t, store.Close()) })
			testutil.Check(t, os.WriteFile(filepath.Join(dir, reports.CertificateFile), []byte(`{"result":"certified"}`), 0o644))
		},
	} {
		t.Run(problem, func(t *testing.T) {
			dir := f.assertCertificate(t, Certified, "")
			tamper(t, dir)
			assertRejected(t, dir, f.suite, problem)
		})
	}
	t.Run("another suite", func(t *testing.T) {
		dir := f.assertCertificate(t, Certified, "")
		actual, err := Verify(dir, f.suite[1:])
		if err != nil || actual.Intact || actual.Result != Unverified || actual.Stated.Result != Certified {
			t.Fatalf("actual %+v, %v", actual, err)
		}
		editFile(t, filepath.Join(dir, reports.JUnitFile), "<testsuites", " $0")
		assertRejected(t, dir, f.suite[1:], "junit.xml does not match its hash")
	})
}

// forgeCertificate stores the run with a certificate that says certified and has correct hashes.
func forgeCertificate(t *testing.T, f *runFixture) string {
	t.Helper()
	dir := f.writeResults(t)
	a, err := newAssessment(dir, f.suite)
	testutil.Check(t, err)
	a.Result, a.Failures, a.Missing = Certified, nil, nil
	testutil.Check(t, fsutil.WriteFileAtomically(filepath.Join(dir, reports.BadgeFile), a.Badge().Write))
	a.hashFiles()
	text, err := json.Marshal(a.Certificate)
	testutil.Check(t, err)
	testutil.Check(t, os.WriteFile(filepath.Join(dir, reports.CertificateFile), text, 0o644))
	return dir
}

func TestVerifyRejectsForgeryWithValidHashes(t *testing.T) {
	suite := newSmallSuite(t)
	model := runSuite(t, suite, validScheme)
	bad := runSuite(t, suite, schemeWithClaims{prepend.New(), validScheme.changes}).forgeEmulatorRun()
	hazard := matrix.ListSelfChecks(suite, testAPI)[0].Case.ID
	if actual, err := Verify(forgeCertificate(t, model.forgeEmulatorRun()), suite); err != nil || !actual.Intact {
		t.Fatalf("an unmodified run is rejected: %+v, %v", actual, err)
	}
	for _, c := range []struct {
		name, problem string
		change        func(*runFixture)
	}{
		{"a model's run", `"result"`, func(f *runFixture) { *f = *model.clone() }},
		{"a model's run of another kind", `not run on a device of the kind "emulator"`, func(f *runFixture) {
			f.findTrial(basicCase).Device = "builtin:19"
		}},
		{"a model's run, relabeled", "the log is from the built-in model", func(f *runFixture) {
			*f = *model.relabelAsEmulator()
		}},
		{"a model's fingerprint", `"result"`, func(f *runFixture) {
			for _, trials := range [][]trial.Trial{f.trials, f.check} {
				for i := range trials {
					trials[i].Fingerprint = model.trials[0].Fingerprint
				}
			}
		}},
		{"a model's canary", "the log is from the built-in model", func(f *runFixture) {
			f.findTrial(hazard).Files[canaryLog] = model.findTrial(hazard).Files[canaryLog]
		}},
		{"no canary", "does not contain the expected failure", func(f *runFixture) {
			delete(f.findTrial(hazard).Files, canaryLog)
		}},
		{"a canary without the expected failure", "does not contain the expected failure", func(f *runFixture) {
			f.findTrial(hazard).Files[canaryLog] = []byte(strings.Join(f.findTrial(basicCase).Log, "\n"))
		}},
		{"a failure as a trial that never started", "which the record omits", func(f *runFixture) {
			*f.findTrial(hazard) = *bad.findTrial(hazard)
			hidden := f.findTrial(hazard)
			hidden.Starts, hidden.Steps, hidden.UnsupportedReason, hidden.Verdict = nil, nil, "no root", trial.Inconclusive
		}},
		{"a failure as a trial with an unmet precondition", "which the record omits", func(f *runFixture) {
			*f.findTrial(hazard) = *bad.findTrial(hazard)
			hidden := f.findTrial(hazard)
			hidden.Starts, hidden.Steps, hidden.Preconditions = nil, nil, []trial.PreconditionCheck{{Name: "anything"}}
			hidden.Judge()
		}},
		{"a number chosen afterwards", "is not a valid marker value", func(f *runFixture) {
			one := f.findTrial(basicCase)
			for i, line := range one.Log {
				one.Log[i] = strings.ReplaceAll(line, fmt.Sprint(one.MarkerValues["fix"]), "7")
			}
			one.MarkerValues = map[string]int32{"fix": 7}
			again, err := runner.Recheck(suite.Find(basicCase), validScheme.Describe(), *one, false)
			testutil.Check(t, err)
			*one = again
		}},
		{"a failure", `"result"`, func(f *runFixture) { *f.findTrial(hazard) = *bad.findTrial(hazard) }},
		{"a failure left out", `"result"`, func(f *runFixture) { f.deleteTrial(hazard) }},
		{"a verdict", "the record has pass", func(f *runFixture) {
			*f.findTrial(hazard) = *bad.findTrial(hazard)
			f.findTrial(hazard).Verdict, f.findTrial(hazard).Outcome = trial.Pass, trial.Fixed
		}},
		{"a failure as an attempt", "run again after the verdict fail", func(f *runFixture) {
			f.findTrial(hazard).Attempts = []trial.Trial{*bad.findTrial(hazard)}
		}},
		{"a failure as an unsupported trial", "the evidence shows a failure", func(f *runFixture) {
			*f.findTrial(hazard) = *bad.findTrial(hazard)
			f.findTrial(hazard).UnsupportedReason, f.findTrial(hazard).Verdict = "no root", trial.Inconclusive
		}},
		{"the log of a failure", hazard, func(f *runFixture) { f.findTrial(hazard).Log = bad.findTrial(hazard).Log }},
		{"no log", hazard, func(f *runFixture) { f.findTrial(hazard).Log = nil }},
		{"no starts", hazard, func(f *runFixture) { f.findTrial(hazard).Starts = nil }},
		{"no preconditions", hazard, func(f *runFixture) { f.findTrial(hazard).Preconditions = nil }},
		{"no files", "base.apk", func(f *runFixture) { f.findTrial(basicCase).Files = nil }},
		{"the base of another trial", "the record has pass", func(f *runFixture) {
			f.findTrial(basicCase).Files = maps.Clone(f.findTrial(basicCase).Files)
			f.findTrial(basicCase).Files["base.apk"] = f.findTrial(hazard).Files["base.apk"]
		}},
		{"one trial for two cases", "the log is also that of", func(f *runFixture) {
			*f.findTrial(optionalCase) = *f.findTrial(basicCase)
			f.trials[0].Case, f.trials[0].Verdict = optionalCase, trial.Unclaimed
		}},
		{"a trial of another scheme", "another scheme", func(f *runFixture) {
			f.findTrial(basicCase).Scheme = matrix.KnownGood
		}},
		{"another targetSdk", "targetSdk", func(f *runFixture) { f.findTrial(basicCase).TargetSDK++ }},
		{"a self-check", "the record has fail", func(f *runFixture) {
			f.check[0] = *f.findTrial(hazard)
			f.check[0].Scheme, f.check[0].Verdict = matrix.KnownBad, trial.Fail
			f.check[0].Log = append(slices.Clip(f.check[0].Log), f.check[0].Log[0])
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			f := model.forgeEmulatorRun()
			c.change(f)
			assertRejected(t, forgeCertificate(t, f), suite, c.problem)
		})
	}
}

func TestVerifyRejectsDirectoryWithoutCertificate(t *testing.T) {
	if _, err := Verify(t.TempDir(), newSmallSuite(t)); err == nil {
		t.Error("no error")
	}
}
