package reports

import (
	"encoding/xml"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// markupText is text that each format could interpret as markup.
const markupText = "</script><img src=x onerror=\"document.title='owned'\"> | [a](http://b) *c* ]]> &amp; \x1b[2J\x00"

func storeMixedVerdicts(t testing.TB, run Run) *Results {
	t.Helper()
	return storeTrials(t, run,
		newFakeTrial("a/x", "s", 19, trial.Fail), newFakeTrial("a/x", "s", 19, trial.Pass),
		newFakeTrial("a/x", "s", 21, trial.Pass), newFakeTrial("a/x", "s", 22, trial.Pass),
		newFakeTrial("b/x", "s", 19, trial.Inconclusive), newFakeTrial("b/y", "s", 19, trial.Error),
		newFakeTrial("c/x", "s", 19, trial.Unclaimed),
	)
}

func TestWriteTextShowsTableAndFailures(t *testing.T) {
	assertContains(t, renderText(t, storeMixedVerdicts(t, Run{}).WriteText),
		`s on builtin (median patch 2.05kB, start-up not timed)
  API  19               21-22
  a    FAIL 1/2         ok
  b    ERROR 1/2 ? 1/2  -
  c    unclaimed        -
`,
		`a/x with s on builtin:19: stale: start 2: app.Cart.total returned "10", not "123456789"`,
		"Flaky\n  a/x with s on builtin:19: 1 fail (stale), 1 pass",
		"7 trials: 3 pass, 1 unclaimed, 1 inconclusive, 1 error, 1 fail.")
}

func TestWriteTextPrintsDetailsOfSingleFailure(t *testing.T) {
	assertContains(t, renderText(t, storeTrials(t, Run{}, newFakeTrial("a/x", "s", 19, trial.Fail)).WriteText),
		`scheme reported yes ("loaded")`, "unexpected DEX", "patchproof run --case a/x --scheme s --device builtin:19")
}

func TestColumnOfSeveralLevelsCountsAllItsTrials(t *testing.T) {
	r := storeTrials(t, Run{}, newFakeTrial("a/x", "s", 21, trial.Fail), newFakeTrial("a/x", "s", 22, trial.Fail))
	assertContains(t, renderText(t, r.WriteText), "API  21-22\n  a    FAIL 2/2\n")
}

func TestSummaryLineEndsWithRootCause(t *testing.T) {
	crashed := newFakeTrial("a/x", "s", 19, trial.Pass)
	crashed.Steps[2].Crash = []string{"RuntimeException: " + strings.Repeat("x", 400), "Wrapper", "IllegalAccessError: y"}
	crashed.Judge()
	assertContains(t, renderText(t, storeTrials(t, Run{}, crashed).WriteMarkdown),
		"x...; caused by ...; caused by IllegalAccessError: y\n")
}

func TestFailureIsNotLabeledFixed(t *testing.T) {
	applied := newFakeTrial("a/x", "s", 19, trial.Pass)
	applied.Steps[2].Build, applied.Steps[2].Expectation.Refused = "base", true
	applied.Judge()
	text := renderText(t, storeTrials(t, Run{}, applied).WriteText)
	assertContains(t, text, "builtin:19: fail: start 2: the scheme applied a patch that it had to refuse")
	if strings.Contains(text, "fixed") {
		t.Errorf("a failure is called fixed:\n%s", text)
	}
}

func TestLostPatchIsNotCalledDeclined(t *testing.T) {
	lost := newFakeTrial("a/x", "s", 19, trial.Fail)
	lost.Steps[2].SchemeStatus = &trial.SchemeStatus{Text: "no patch"}
	lost.Judge()
	assertContains(t, lost.Reason, "accepted the patch, and then reported that it is not in effect: no patch")
}

func TestWriteTechniques(t *testing.T) {
	timed := newFakeTrial("a/x", "t", 19, trial.Pass)
	timed.Kind = "headless"
	assertContains(t, renderText(t, storeTrials(t, Run{},
		append(readTrials(t, storeMixedVerdicts(t, Run{})), timed)...).WriteTechniques),
		"| Scheme | a | b | c | Patch | Start-up |\n|---|---|---|---|---|---|\n",
		"| s | 0/1; fails on 19 | 2? | unclaimed | 2.05kB | not timed |\n", "| t | 1/1 | - | - | 2.05kB | 1.5 ms |\n")
}

type junitSuites struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
	Cases    []struct {
		Name    string   `xml:"name,attr"`
		Class   string   `xml:"classname,attr"`
		Failure []string `xml:"failure"`
	} `xml:"testsuite>testcase"`
}

func parseJUnit(t testing.TB, r *Results) (suites junitSuites) {
	t.Helper()
	testutil.Check(t, xml.Unmarshal([]byte(renderText(t, r.WriteJUnit)), &suites))
	return suites
}

func TestJUnitCountsMatchTrials(t *testing.T) {
	actual := parseJUnit(t, storeMixedVerdicts(t, Run{}))
	if actual.Tests != 7 || len(actual.Cases) != 7 || actual.Failures != 2 || actual.Errors != 1 || actual.Skipped != 1 ||
		actual.Cases[0].Name == actual.Cases[1].Name {
		t.Fatalf("actual %+v", actual)
	}
	assertContains(t, actual.Cases[0].Failure[0], "unexpected DEX", "patchproof run --case a/x")
}

func TestEveryFormatEscapesMarkup(t *testing.T) {
	failing := newFakeTrial("a/x", markupText, 19, trial.Fail)
	failing.Reason, failing.Log[0] = markupText+"\n# heading", "FATAL EXCEPTION "+markupText
	r := storeTrials(t, Run{}, failing)
	if text := renderText(t, r.WriteText); strings.ContainsAny(text, "\x1b\x00") {
		t.Errorf("control characters in %q", text)
	}
	for _, text := range []string{renderText(t, r.WriteMarkdown), renderText(t, r.WriteTechniques)} {
		assertContains(t, text, `\</script\>\<img src=x`, `\| \[a\](http:/\/b) \*c\* \]\]\> \&amp;`)
		if strings.Contains(text, "\n# heading") {
			t.Errorf("a heading in %s", text)
		}
	}
	readable, _, _ := strings.Cut(markupText, "\x1b")
	assertContains(t, parseJUnit(t, r).Cases[0].Class, readable)
	var svg struct {
		Texts []string `xml:"text"`
	}
	testutil.Check(t, xml.Unmarshal([]byte(renderText(t, Badge{Scope: markupText}.Write)), &svg))
	assertContains(t, svg.Texts[2], readable)
}

func TestDiff(t *testing.T) {
	before := storeTrials(t, Run{}, newFakeTrial("a/broken", "s", 19, trial.Pass),
		newFakeTrial("a/flaky", "s", 19, trial.Pass),
		newFakeTrial("a/gone", "s", 19, trial.Pass), newFakeTrial("a/fixed", "s", 19, trial.Fail),
		newFakeTrial("a/same", "s", 19, trial.Fail),
		newFakeTrial("a/undecided", "s", 19, trial.Fail))
	later := []trial.Trial{newFakeTrial("a/broken", "s", 19, trial.Inconclusive),
		newFakeTrial("a/flaky", "s", 19, trial.Fail), newFakeTrial("a/flaky", "s", 19, trial.Pass),
		newFakeTrial("a/fixed", "s", 19, trial.Pass), newFakeTrial("a/new", "s", 19, trial.Pass),
		newFakeTrial("a/same", "s", 19, trial.Fail),
		newFakeTrial("a/undecided", "s", 19, trial.Inconclusive)}
	for _, device := range []string{"builtin:19", "emulator:19"} {
		for i := range later {
			later[i].Device = device
		}
		diff, err := Compare(before, storeTrials(t, Run{}, later...))
		testutil.Check(t, err)
		assertContains(t, renderText(t, diff.WriteText), "19: pass -> inconclusive", "19: pass -> fail (stale)",
			"19: pass -> absent",
			"3 regressions, 1 improvement, 2 other changes, 1 unchanged.")
		assertContains(t, renderText(t, diff.WriteMarkdown), "## Since the earlier run: 3 regressions",
			"### Regressions\n\n- a/broken with s on ")
	}
	_, err := Compare(before, storeTrials(t, Run{}, newFakeTrial("z/z", "s", 19, trial.Pass)))
	assertErrorContains(t, err, "no trial in common")
}

var knownSuite = fixtures.Suite{{ID: "a/x"}, {ID: "b/x"}, {ID: "b/y"}}

func TestKnownFailures(t *testing.T) {
	known, err := ReadKnownFailures(writeFile(t, t.TempDir(), "known.yaml", "\uFEFFknown:\r\n"+
		"- {case: A, scheme: S, api: 19, outcome: Stale, reason: inlined}\r\n"+
		"- {case: 'b/*', reason: covers neither an error nor an inconclusive trial}\r\n"+
		"- {case: a/x, api: 21-, reason: fixed since}\r\n"+
		"- {case: a/x, outcome: crash, reason: another outcome}\r\n"+
		"- {case: '*', api: 30, reason: did not run}\r\n"), knownSuite, []string{"s"})
	testutil.Check(t, err)
	r := storeMixedVerdicts(t, Run{KnownFailures: known})
	if len(r.Findings()) != 2 || r.Count(trial.Fail) != 1 || len(r.listUnmatchedRules()) != 3 ||
		parseJUnit(t, r).Failures != 1 {
		t.Errorf("%d findings, outdated %q", len(r.Findings()), r.listUnmatchedRules())
	}
	assertContains(t, renderText(t, r.WriteText), "Known failures\n  a/x with s on builtin:19: stale: inlined",
		"a/x on API 21-: fixed since", "(1 known)")

	r.Run.KnownFailures[1].Outcome = "inconclusive"
	if findings := r.Findings(); len(findings) != 1 || findings[0].Verdict != trial.Error {
		t.Errorf("findings: %v", findings)
	}
}

func TestInvalidKnownFailuresAreRejected(t *testing.T) {
	for rule, text := range map[string]string{
		"{case: a/x}":                            "known.yaml:2: rule 1: the rule needs a reason",
		"{case: a/x, scheme: t, reason: r}":      `the scheme "t" is not`,
		"{reason: r}":                            "needs a case",
		"{case: a/z, reason: r}":                 "matches no case",
		"{case: a/x, outcome: error, reason: r}": `outcome "error"`,
		"{case: a/x, api: new, reason: r}":       "API levels",
		"{case: a/x, sheme: s, reason: r}":       "sheme",
	} {
		_, err := ReadKnownFailures(writeFile(t, t.TempDir(), "known.yaml", "known:\n- "+rule), knownSuite,
			[]string{"s"})
		assertErrorContains(t, err, text)
	}
}

func TestShardsCountFromOne(t *testing.T) {
	if shard, err := ParseShard("2/2"); err != nil || shard != (Shard{Index: 2, Count: 2}) {
		t.Errorf("actual %v, %v", shard, err)
	}
	for _, text := range []string{"0/2", "3/2", "1", "1/2/3", "", "-1/-1"} {
		_, err := ParseShard(text)
		assertErrorContains(t, err, "counts from 1")
	}
}
