package page

import (
	"fmt"
	"testing"
	"time"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

// newTrial returns a passing trial on a headless VM, after edit has been applied to it.
func newTrial(caseID, scheme string, edit func(*trial.Trial)) trial.Trial {
	base, fix := trial.Values{"app.Cart.total": "10"}, trial.Values{"app.Cart.total": "123456789"}
	status := func() *trial.SchemeStatus { return &trial.SchemeStatus{Active: true, Text: "loaded"} }
	t := trial.Trial{
		Case: caseID, Scheme: scheme, Device: "headless:19", Kind: "headless", API: 19, TargetSDK: 19, Claimed: true,
		Complete: true, StartTime: time.Now(), Seconds: 0.3, Values: map[string]trial.Values{"base": base, "fix": fix},
		Patches: []trial.Patch{{Build: "fix", Bytes: 2000}}, Starts: []trial.Start{{}, {AttachMicros: 1500}},
		Steps: []trial.Step{
			{Action: trial.Probe, Start: 1, Build: "base", ObservedValues: base, SchemeStatus: &trial.SchemeStatus{}},
			{Action: trial.Apply, Start: 1, Build: "fix", SchemeStatus: status()},
			{Action: trial.Probe, Start: 2, Build: "fix", ObservedValues: fix, SchemeStatus: status()},
		},
	}
	if edit != nil {
		edit(&t)
	}
	t.Judge()
	return t
}

func makeStale(t *trial.Trial) { t.Steps[2].ObservedValues = t.Values["base"] }
func makeError(t *trial.Trial) { t.Steps, t.Complete, t.Error = nil, false, "the device was lost" }

func storeTrials(t *testing.T, run reports.Run, trials ...trial.Trial) (dir string) {
	t.Helper()
	requireBrowser(t)
	dir = t.TempDir()
	store := testutil.Must(reports.CreateStore(dir, run))
	for _, one := range trials {
		testutil.Check(t, store.Add(one))
	}
	testutil.Check(t, store.Close())
	return dir
}

func formatAddress(caseID string) string { return "#trial=" + caseID + "&scheme=s&device=headless:19" }

func TestErrorsRepeatsAndKnownFailures(t *testing.T) {
	run := reports.Run{IncompleteReasons: []string{"3 planned trials did not run"}, KnownFailures: reports.KnownFailures{
		{Case: "a/known", Reason: "ART inlines it"}, {Case: "a/retried", Reason: "fixed since"},
	}}
	dir := storeTrials(t, run, newTrial("a/known", "s", makeStale), newTrial("b/lost", "s", makeError),
		newTrial("a/retried", "s", func(t *trial.Trial) { t.Attempts = []trial.Trial{newTrial(t.Case, "s", makeError)} }),
		newTrial("c/flaky", "s", nil), newTrial("c/flaky", "s", makeStale))
	p := openPage(t, dir, "", desktopWidth)
	p.assertText("body", "5 trials: 2 pass, 1 error, 2 fail (1 known)", "Incomplete: 3 planned trials did not run",
		"no longer match", "a/retried: fixed since", "total", "✗1", "!1", "◇1", "✓2")
	p.saveScreenshot("errors")
	for verdict, heading := range map[string]string{"fail": "2 trials", "known": "1 trial", "flaky": "2 trials"} {
		p.setFilter("verdict", verdict)
		p.waitForHeading(heading)
	}
	for caseID, texts := range map[string][]string{
		"a/known":   {"✗ fail", "Known failure", "ART inlines it"},
		"b/lost":    {"! error", "the device was lost", "proves nothing"},
		"a/retried": {"✓ pass", "Earlier attempts", "the device was lost", "log.txt"},
	} {
		openPage(t, dir, formatAddress(caseID), desktopWidth).assertText("main", texts...)
	}
	p = openPage(t, dir, formatAddress("c/flaky"), desktopWidth)
	p.assertText("main", "✓ pass", "Flaky", "1: pass", "2: fail")
	p.click(`a[href$="repeat=2"]`)
	p.waitUntil("!!" + query("tr.failed"))
	p.saveScreenshot("repeats")
}

func TestChecksAndControlAreShown(t *testing.T) {
	failedCheck := newTrial("a/check", "s", func(t *trial.Trial) { t.Steps[2].FailedChecks = []string{"user-data: gone"} })
	brokenApp := newTrial("a/control", "s", func(t *trial.Trial) {
		t.Control = &trial.Trial{Complete: true, Values: t.Values, Steps: t.Steps[:1]}
		t.Steps = []trial.Step{{Action: trial.Probe, Start: 1, Build: "base", Crash: []string{"java.lang.VerifyError"}}}
	})
	dir := storeTrials(t, reports.Run{SuiteVersion: fixtures.Version}, failedCheck, brokenApp)
	p := openPage(t, dir, formatAddress("a/check"), desktopWidth)
	p.assertText("main", "checks passed", "failed check user-data: gone", "✗ failed", "the user's files")
	p = openPage(t, dir, formatAddress("a/control"), desktopWidth)
	p.assertText("main", "breaks the unpatched app", "crash: java.lang.VerifyError", "The control without the scheme",
		"the cause is in the scheme", `app.Cart.total = "10"`, "✓ as expected")
	p.saveScreenshot("control")
}

func TestChartBarsAreProportionalToMedians(t *testing.T) {
	withCost := func(bytes, micros int) func(*trial.Trial) {
		return func(t *trial.Trial) { t.Patches[0].Bytes, t.Starts[1].AttachMicros = bytes, micros }
	}
	p := openPage(t, storeTrials(t, reports.Run{},
		newTrial("a/x", "large", withCost(900, 1000)), newTrial("a/y", "large", withCost(8000, 2000)),
		newTrial("a/z", "large", withCost(50_000, 9000)), newTrial("a/x", "small", withCost(2000, 4000)),
		newTrial("a/x", "failing", makeStale)), "", desktopWidth)
	p.assertText("main", "Patch size", "small\t2 kB", "large\t8 kB",
		"Start-up cost", "large\t2.0 ms", "small\t4.0 ms", "failing\tnot measured")
	p.assertTrue(`[...document.querySelectorAll(".bar")].map((bar) => bar.style.width).join() === "25%,25%,100%,50%,100%"`)
}

func TestUsersTextStaysText(t *testing.T) {
	const markup = `</script></title><img src=x onerror="document.title='owned'"><!--<script>{{data}}`
	failing := newTrial("a/x", markup, func(t *trial.Trial) {
		makeStale(t)
		t.Log, t.Steps[2].SchemeStatus.Text = []string{"FATAL EXCEPTION " + markup}, "<i>loaded</i>"
	})
	own := reports.OwnCase{ID: "a/x", Summary: markup, ReportURL: "javascript:alert(1)",
		Steps: []reports.StepDescription{}}
	run := reports.Run{Certifies: []int{19}, Schemes: []reports.Scheme{{ID: markup}}, OwnCases: []reports.OwnCase{own}}
	p := openPage(t, storeTrials(t, run, failing), "#view=trials", desktopWidth)
	p.click("#trials a")
	p.waitForHeading("a/x with " + markup)
	p.assertText("body", "certificate for "+markup, `yes ("<i>loaded</i>")`, "FATAL EXCEPTION "+markup,
		"--scheme '</script>")
	p.assertTrue(`document.title !== "owned"`, "!"+query("img, i, a[href^=javascript]"), "document.scripts.length === 2",
		`performance.getEntriesByType("resource").length === 0`, `getComputedStyle(document.forms[0]).flexWrap === "wrap"`)
}

func TestListOfTenThousandTrialsIsLazy(t *testing.T) {
	requireBrowser(t)
	var trials []trial.Trial
	for i := range 10_000 {
		trials = append(trials, newTrial(fmt.Sprintf("h%d/case-%d", i%10, i%1000), fmt.Sprint("s", i/1000), nil))
	}
	p := openPage(t, storeTrials(t, reports.Run{}, trials...), "#view=trials", desktopWidth)
	p.assertTrue(query("#trials") + ".children.length === 100")
	p.click("#more")
	p.assertTrue(query("#trials") + ".children.length === 200")
	p.setFilter("text", "CASE-742 s1")
	p.waitForHeading("1 trial,")
}
