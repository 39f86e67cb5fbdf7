// Package page tests the HTML report in headless Chromium, opened from a file.
package page

import (
	"context"
	"flag"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/patchproof/patchproof/internal/cli"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
)

var screenshotDirectory = flag.String("screenshots", "", "write a PNG of each tested view to this `directory`")

const (
	desktopWidth, phoneWidth, viewportHeight = 1280, 390, 800
	conditionTimeout                         = time.Minute
)

var (
	browser context.Context // nil without Chromium
	// sharedDirectory contains the results that several tests read.
	sharedDirectory string
)

func TestMain(m *testing.M) {
	sharedDirectory = testutil.Must(os.MkdirTemp("", "patchproof-page-"))
	defer os.RemoveAll(sharedDirectory)
	if path, err := exec.LookPath("chromium"); err == nil {
		// The sandbox cannot start as root, and the page is trusted. No host name resolves.
		allocator, cancel := chromedp.NewExecAllocator(context.Background(),
			append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.NoSandbox,
				chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND"), chromedp.WSURLReadTimeout(3*time.Minute))...)
		defer cancel()
		browser, _ = chromedp.NewContext(allocator)
		defer func() { _ = chromedp.Cancel(browser) }() // lets the browser end its children before its profile is removed
	}
	m.Run()
}

var startBrowser = sync.OnceValue(func() error {
	_, err := chromedp.Run(browser, chromedp.Navigate("about:blank"))
	return err
})

func requireBrowser(t *testing.T) {
	t.Helper()
	if browser == nil {
		t.Skip("chromium is not on PATH")
	}
	testutil.Check(t, startBrowser())
}

// runCommand runs patchproof with the words of command and moreArgs, and fails the test unless it exits with status.
func runCommand(t *testing.T, status int, command string, moreArgs ...string) {
	t.Helper()
	requireBrowser(t)
	var stdout, stderr strings.Builder
	if actual := cli.Main(t.Context(), append(strings.Fields(command), moreArgs...), &stdout, &stderr); actual != status {
		t.Fatalf("%s: status %d, expected %d:\n%s%s", command, actual, status, &stdout, &stderr)
	}
}

// tab is a page in a browser tab of its own.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// openPage opens the page in the results directory dir, at the address after #.
func openPage(t *testing.T, dir, address string, width int64) tab {
	t.Helper()
	requireBrowser(t)
	ctx, cancel := chromedp.NewContext(browser)
	t.Cleanup(cancel)
	p := tab{t, ctx}
	location := url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(dir, reports.PageFile))}
	p.runActions(chromedp.EmulateViewport(width, viewportHeight), chromedp.Navigate(location.String()+address))
	return p
}

func (p tab) runActions(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	for _, action := range actions {
		_, err := chromedp.Run(p.ctx, action)
		testutil.Check(p.t, err)
	}
}

func (p tab) tryEvaluate(expression string) (string, error) {
	return chromedp.Run(p.ctx, chromedp.Evaluate[string]("String(("+expression+"))"))
}

func (p tab) evaluate(expression string) string {
	p.t.Helper()
	text, err := p.tryEvaluate(expression)
	testutil.Check(p.t, err)
	return text
}

// waitUntil evaluates condition until it is true. It may throw while the browser navigates.
func (p tab) waitUntil(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(conditionTimeout); ; time.Sleep(20 * time.Millisecond) {
		if actual, err := p.tryEvaluate(condition); actual == "true" {
			return
		} else if time.Now().After(deadline) {
			p.t.Fatalf("%s is %s, %v, at %s:\n%.2000s", condition, actual, err, p.evaluate("location.href"), p.getText("body"))
		}
	}
}

func (p tab) waitForHeading(text string) {
	p.t.Helper()
	p.waitUntil(fmt.Sprintf(`document.querySelector("main h2").textContent.startsWith(%q)`, text))
}

func (p tab) assertTrue(conditions ...string) {
	p.t.Helper()
	for _, condition := range conditions {
		if actual := p.evaluate(condition); actual != "true" {
			p.t.Errorf("%s is %s", condition, actual)
		}
	}
}

func query(selector string) string { return fmt.Sprintf("document.querySelector(%q)", selector) }

func (p tab) getText(selector string) string {
	p.t.Helper()
	return p.evaluate(query(selector) + "?.innerText")
}

// assertText requires the visible text of the element selector to contain parts, in their order.
func (p tab) assertText(selector string, parts ...string) {
	p.t.Helper()
	text := p.getText(selector)
	for rest, i := text, 0; i < len(parts); i++ {
		var found bool
		if _, rest, found = strings.Cut(rest, parts[i]); !found {
			p.t.Errorf("%s has no %q at its expected position:\n%.4000s", selector, parts[i], text)
			return
		}
	}
}

// isOnScreen returns the condition that the top of the element selector is in the viewport.
func isOnScreen(selector string) string {
	return "(({top}) => top >= 0 && top < innerHeight - 20)(" + query(selector) + ".getBoundingClientRect())"
}

func (p tab) click(selector string) {
	p.t.Helper()
	p.evaluate(query(selector) + ".click()")
}

func (p tab) setFilter(name, value string) {
	p.t.Helper()
	p.evaluate(fmt.Sprintf(
		`(control => (control.value = %q, control.dispatchEvent(new Event("input", {bubbles: true}))))(document.forms[0].%s)`,
		value, name))
}

func (p tab) goBack() {
	p.t.Helper()
	p.evaluate("history.back()")
}

func (p tab) saveScreenshot(name string) {
	p.t.Helper()
	if *screenshotDirectory != "" {
		image, err := chromedp.Run(p.ctx, chromedp.FullScreenshot(100))
		testutil.Check(p.t, err, os.WriteFile(filepath.Join(*screenshotDirectory, name+".png"), image, 0o644))
	}
}
