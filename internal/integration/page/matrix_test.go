package page

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

const (
	hasNoOverflow = "document.documentElement.scrollWidth <= innerWidth"
	stalledTrial  = "#trial=dex2oat/stalled&scheme=merged-dex&device=builtin:25"
)

// getMatrix returns the results of four schemes, which it runs for the first test that asks.
func getMatrix(t *testing.T) (dir string) {
	t.Helper()
	dir = filepath.Join(sharedDirectory, "matrix")
	if _, err := os.Stat(dir); err != nil {
		runCommand(t, 1, "run --scheme prepend,merged-dex,redirect,hack-class --device builtin:19,builtin:25 "+
			"--case inlining,layout,dex2oat/stalled,integrity/altered,preverify/new-instance --out", dir)
	}
	return dir
}

func TestTrialExplainsCaseSchemeFaultsAndWhatWasAllowed(t *testing.T) {
	p := openPage(t, getMatrix(t), stalledTrial, desktopWidth)
	p.assertText("main", "✓ pass", "Case", "the compiler never finishes", "github.com/Tencent/tinker/issues/867",
		"Scheme", "Claims: API", "Outcome", "fixed: The probe observed the fix.",
		"probe base", "control", "checks passed", "apply fix", "restart", "probe fix", "✓ as expected",
		"oat removed", "injected fault", "compiler stalled", "injected fault", "never finishes",
		"probe fix", "or of base if the scheme reports", "these are the values of base", "✓ allowed",
		"compiler normal", "settle", "probe fix", "Preconditions", "canary in dex2oat/stalled", "Evidence", "Rerun")
	p.assertTrue(`!document.querySelector("main").innerText.includes(", not \"")`, "!"+query("tr.failed"))
	p.saveScreenshot("trial")

	p = openPage(t, getMatrix(t), "#trial=integrity/altered&scheme=redirect&device=builtin:25", desktopWidth)
	p.assertText("table.steps", "apply fix", "the same process is probed too", "injected fault",
		"altered after it was built",
		"Expects the last patch to be refused")
}

func TestEveryRecordedStepIsShownOnceAndInOrder(t *testing.T) {
	openPage(t, getMatrix(t), "", desktopWidth).assertTrue(`trials.filter((t) => t.steps).every((t) => {
		const rows = mergeSteps(t.steps, cases.get(t.case).steps);
		const describe = (steps) => steps.map((step) => [step.start, step.do, step.build]).join();
		return describe(rows.filter((row) => row.start)) === describe(t.steps) &&
			(t.verdict !== "pass" || rows.every((row) => row.state !== "unreached"));
	})`)
}

func TestFailingStepIsRedOnlyInsideClaims(t *testing.T) {
	p := openPage(t, getMatrix(t), "#trial=layout/field-added&scheme=redirect&device=builtin:25", desktopWidth)
	p.assertText("main", "○ unclaimed", "outside the claims", "○ not claimed")
	p.assertTrue("!" + query("main :is(.fail, .failed)"))
	p.saveScreenshot("unclaimed")
	p = openPage(t, getMatrix(t), "#trial=inlining/constant&scheme=prepend&device=builtin:25", desktopWidth)
	p.assertText("main", "✗ fail", "stale: Old code ran.", "inlined copy")
	p.assertText("tr.failed", `app.Cart.total = "10", not "`, "✗ failed")
	p.saveScreenshot("failure")
}

func TestTrialSurvivesReloadAndReturnFromItsLog(t *testing.T) {
	p := openPage(t, getMatrix(t), "#view=trials", desktopWidth)
	p.click("#more")
	const row = "#trials a:nth-child(130)"
	p.evaluate(query(row) + `.scrollIntoView({block: "center"})`)
	listPosition := p.evaluate("scrollY")
	p.click(row)
	p.waitUntil("!!" + query("#evidence"))
	heading := p.getText("main h2")
	openPage(t, getMatrix(t), p.evaluate("location.hash"), desktopWidth).waitForHeading(heading)

	p.runActions(chromedp.EmulateViewport(desktopWidth, 400))
	p.evaluate("scrollTo(0, 200)")
	p.waitUntil("history.state?.scrollY === 200")
	p.runActions(chromedp.Reload())
	p.waitForHeading(heading)
	p.waitUntil("scrollY === 200")

	p.click("#evidence a")
	p.waitUntil(`location.pathname.endsWith("log.txt") && document.body.innerText.includes("patchproof")`)
	p.goBack()
	p.waitForHeading(heading)
	p.waitUntil("scrollY === 200")

	p.runActions(chromedp.EmulateViewport(desktopWidth, viewportHeight))
	p.goBack()
	p.waitUntil(fmt.Sprintf("scrollY === %s && document.activeElement === %s", listPosition, query(row)))
}

func TestBackReturnsToPreviousView(t *testing.T) {
	p := openPage(t, getMatrix(t), "#view=matrix", desktopWidth)
	p.saveScreenshot("matrix")
	p.click(`a.cell[href*="scheme=prepend&hazard=preverify"][href*="api=19"]`)
	p.waitForHeading("1 trial,")
	p.setFilter("scheme", "")
	p.waitForHeading("4 trials,")
	for _, text := range []string{"h", "ha", "hack-class"} {
		p.setFilter("text", text)
	}
	for _, heading := range []string{"4 trials,", "1 trial,", "Hazard by API level"} {
		p.goBack()
		p.waitForHeading(heading)
	}
}

func TestSchemesCompareSideBySideWithTotalsAndCharts(t *testing.T) {
	p := openPage(t, getMatrix(t), "", desktopWidth)
	p.assertText("table.counts", "hack-class\tmerged-dex\tprepend\tredirect", "total", "dex2oat")
	p.saveScreenshot("compare")
	for _, id := range []string{"prepend", "merged-dex", "redirect"} {
		p.click("#compare-" + id)
	}
	p = openPage(t, getMatrix(t), p.evaluate("location.hash"), desktopWidth)
	p.assertTrue(`document.querySelectorAll("th[scope=col]").length === 3`,
		`document.querySelectorAll(".bar").length === 3`)
	counts := map[trial.Verdict]int{}
	for _, e := range testutil.Must(reports.Load(getMatrix(t))).Entries {
		if e.Scheme == "prepend" {
			counts[e.Verdict]++
		}
	}
	p.assertText(`.total a[href*="scheme=prepend"]`, fmt.Sprint("✗", counts[trial.Fail]),
		fmt.Sprint("✓", counts[trial.Pass]))
	p.assertText("main", "Patch size", "B", "Start-up cost", "Not measured")
}

func TestFilterHasVisibleResult(t *testing.T) {
	for _, view := range []string{"#view=compare", "#view=matrix"} {
		p := openPage(t, getMatrix(t), view, desktopWidth)
		p.setFilter("hazard", "dex2oat")
		p.assertText("table.counts", "dex2oat/stalled")
		p.assertTrue(isOnScreen("table.counts"), `!document.querySelector("main").innerText.includes("layout")`)
		p.setFilter("verdict", "fail")
		p.assertTrue(isOnScreen("#trials .fail"), "!"+query("#trials .pass"))
	}
}

func TestFilterValueThatReportLacksMatchesNone(t *testing.T) {
	for _, address := range []string{
		"#scheme=tinker", "#api=33", "#verdict=error", "#verdict=steps", "#view=compare&compare=tinker",
		"#trial=inlining/constant&scheme=tinker&device=builtin:25",
	} {
		p := openPage(t, getMatrix(t), address, desktopWidth)
		p.assertText("main", "None of this report's trials matches")
		p.assertTrue("!" + query("main :is(.row, .cell)"))
	}
}

func TestSearchFindsEveryTrialThatShowsText(t *testing.T) {
	p := openPage(t, getMatrix(t), "#view=trials", desktopWidth)
	for _, word := range []string{"inlined", "unexpected", "stalled"} {
		expected := p.evaluate(fmt.Sprintf(`trials.filter((t) =>
			createElement("div", {}, createTrialView(t)).textContent.toLowerCase().includes(%q)).length`, word))
		p.setFilter("text", strings.ToUpper(word))
		if actual := p.getText("#count"); expected == "0" || !strings.HasPrefix(actual, expected+" of ") {
			t.Errorf("%q matches %s, expected %s", word, actual, expected)
		}
	}
}

func TestKeyboardFocusFollowsResult(t *testing.T) {
	p := openPage(t, getMatrix(t), "#view=matrix", desktopWidth)
	for range 20 {
		if p.evaluate(`document.activeElement.matches(".cell")`) != "true" {
			p.runActions(chromedp.KeyEvent(kb.Tab))
		}
	}
	cell := p.evaluate("document.activeElement.href")
	p.runActions(chromedp.KeyEvent(kb.Enter))
	p.waitUntil(`document.activeElement.matches("h2") && document.activeElement.textContent.includes("the worst first")`)
	p.runActions(chromedp.KeyEvent(kb.Tab))
	p.assertTrue("document.activeElement === " + query("#trials a"))
	p.runActions(chromedp.KeyEvent(kb.Enter))
	p.waitUntil(`document.activeElement.matches("h2") && document.activeElement.textContent.includes(" with ")`)
	p.evaluate("history.go(-2)")
	p.waitUntil(fmt.Sprintf("document.activeElement.href === %q", cell))

	p.evaluate("document.forms[0].text.focus()")
	p.runActions(chromedp.KeyEvent("stalled redirect"))
	p.assertTrue(`document.activeElement.value === "stalled redirect"`)
	p.waitForHeading("2 trials,")
}

func TestPhoneShowsEveryViewWithinItsWidth(t *testing.T) {
	for name, address := range map[string]string{
		"compare": "", "cases": "#view=matrix&hazard=layout", "list": "#view=trials&hazard=dex2oat", "terms": "#view=terms",
		"trial": stalledTrial, "crash": "#trial=preverify/new-instance&scheme=prepend&device=builtin:19",
	} {
		p := openPage(t, getMatrix(t), address, phoneWidth)
		p.assertTrue(hasNoOverflow)
		p.saveScreenshot("phone-" + name)
	}
	p := openPage(t, getMatrix(t), "", 300)
	p.evaluate(query(".scroller") + ".scrollTo(1000, 0)")
	p.assertTrue(query(".scroller")+".scrollLeft > 0", query(".total th")+".getBoundingClientRect().left >= 0")
}

func TestOwnCaseIsDescribedWithoutItsDirectory(t *testing.T) {
	cases, dir := t.TempDir(), t.TempDir()
	runCommand(t, 0, "case init", cases)
	runCommand(t, 0, "run --scheme merged-dex --device builtin:19 --case checkout --cases", cases, "--out", dir)
	testutil.Check(t, os.RemoveAll(cases))
	openPage(t, regeneratePage(t, dir), "#trial=checkout/rounding&scheme=merged-dex&device=builtin:19", desktopWidth).
		assertText("main", "A rounding bug", "restart", "--cases PATH/TO/", "Replace PATH/TO")
}
