package page

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
)

// issueCertificate certifies scheme on API 19 and 21 from two trials on the model, which exit with runStatus.
func issueCertificate(t *testing.T, scheme string, runStatus int) (dir string) {
	t.Helper()
	source, dir := t.TempDir(), t.TempDir()
	runCommand(t, runStatus, "run --device builtin:19 --self-check --case loading/by-name,preverify/new-instance",
		"--scheme", scheme, "--out", source)
	runCommand(t, 1, "certify --api 19,21 --scheme "+scheme, "--from", source, "--out", dir)
	return dir
}

// regeneratePage returns a directory with the page that `report html` makes of the certificate in source.
func regeneratePage(t *testing.T, source string) (dir string) {
	t.Helper()
	dir = t.TempDir()
	runCommand(t, 0, "report html", source, "--out", filepath.Join(dir, reports.PageFile))
	return dir
}

func TestCertifiedCertificateOpensWithResultAndScope(t *testing.T) {
	p := openPage(t, regeneratePage(t, testutil.RepositoryPath("testdata/v1/certified")), "", desktopWidth)
	p.assertText("body", "patchproof certificate for merged-dex: certified", "✓ certified", "Scope", "API 19; x86",
		"self-reported", "patchproof verify", "trials: ", "suite 1, superseded", "Hazard by API level")
	p.assertTrue(isOnScreen("#certificate .panel.pass"), `document.title.endsWith(": certified")`)
	p.saveScreenshot("certified")
}

func TestPartialCertificateOpensWithWhatIsMissing(t *testing.T) {
	dir := issueCertificate(t, "merged-dex", 0)
	for _, width := range []int64{desktopWidth, phoneWidth} {
		p := openPage(t, dir, "", width)
		p.assertText("body", "? partial", "not certified", "Scope", "API 19, 21", "Missing evidence (2)",
			"API 19 ran only on the built-in model", "API 21 did not run", "self-check", "2 trials: 2 pass")
		p.assertTrue(isOnScreen("#certificate li"), hasNoOverflow)
		p.saveScreenshot("partial-" + p.evaluate("innerWidth"))
	}
	// A link to one trial must not hide that the scheme is not certified.
	p := openPage(t, dir, "#trial=loading/by-name&scheme=merged-dex&device=builtin:19", desktopWidth)
	p.assertText("body", "? partial", "loading/by-name with merged-dex on builtin:19", "✓ pass")
	runCommand(t, 1, "verify", dir)
}

func TestFailedCertificateLinksToItsFailures(t *testing.T) {
	p := openPage(t, issueCertificate(t, "prepend", 1), "", desktopWidth)
	p.assertText("#certificate", "✗ failed", "Scope", "Failed (1)", "preverify/new-instance with prepend",
		"Missing evidence")
	p.saveScreenshot("failed")
	p.click("#certificate h2 a")
	p.waitForHeading("1 trial,")
}

func TestPageOfEditedCertificateStatesNoResult(t *testing.T) {
	dir := issueCertificate(t, "merged-dex", 0)
	name := filepath.Join(dir, reports.CertificateFile)
	edited := bytes.Replace(testutil.Must(os.ReadFile(name)), []byte(`"partial"`), []byte(`"certified"`), 1)
	testutil.Check(t, os.WriteFile(name, edited, 0o644))
	openPage(t, regeneratePage(t, dir), "", desktopWidth).assertText("#certificate", "✗ not intact",
		`"result" does not match`)
	testutil.Check(t, os.Remove(name))
	openPage(t, regeneratePage(t, dir), "", desktopWidth).assertText("#certificate", "? no result")
}
