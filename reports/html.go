package reports

import (
	"bufio"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html"
	"io"
	"reflect"
	"strings"

	"github.com/patchproof/patchproof/runner/trial"
)

// The page is static. The run's data is JSON that the script displays through text nodes, and the content security
// policy lets nothing else run or load.
//
//go:embed page
var pageFiles embed.FS

// readPageFiles joins the files of the page with names.
func readPageFiles(names ...string) string {
	var text strings.Builder
	for _, name := range names {
		content, _ := pageFiles.ReadFile("page/" + name) // the files are embedded
		text.Write(content)
	}
	return strings.ReplaceAll(text.String(), "\r\n", "\n") // a browser does this before it hashes the text
}

// WriteHTML writes the report as one self-contained page. Its evidence links are relative to the results directory.
// The page of a certificate's run states r.Certificate.
func (r *Results) WriteHTML(out io.Writer) error {
	style := readPageFiles("page.css")
	script := `"use strict";` + readPageFiles("elements.js", "header.js", "tables.js", "trial.js", "navigation.js")
	policy := fmt.Sprintf("default-src 'none'; style-src '%s'; script-src '%s'", computeCSPHash(style),
		computeCSPHash(script))
	view := r.newRunView()
	placeholders := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{script}}", script,
		"{{title}}", html.EscapeString(view.formatTitle()))
	head, tail, _ := strings.Cut(readPageFiles("page.html"), "{{data}}")

	flaky := map[Key]bool{}
	for _, repeats := range r.groupFlakyTrials() {
		flaky[repeats[0].Key] = true
	}
	page := bufio.NewWriter(out) // Flush returns the first write error
	fmt.Fprint(page, placeholders.Replace(head), "[")
	encoder := json.NewEncoder(page) // it escapes <, so no string can close the script element
	if err := encoder.Encode(view); err != nil {
		return err
	}
	var previous trialView
	err := r.ForEachTrial(func(e *Entry, t *trial.Trial) error {
		r.readLog(t)
		v := newTrialView(e, t, r.Run.GetSuiteVersion() > 1)
		v.Known, v.IsFlaky = r.Run.KnownFailures.findReason(e), flaky[e.Key]
		if reflect.DeepEqual(v.Steps, previous.Steps) && reflect.DeepEqual(v.Preconditions, previous.Preconditions) {
			v.Steps, v.Preconditions, v.HasPreviousSteps = nil, nil, true
		} else {
			previous = v
		}
		fmt.Fprint(page, ",")
		return encoder.Encode(v)
	})
	if err != nil {
		return err
	}
	fmt.Fprint(page, "]", placeholders.Replace(tail))
	return page.Flush()
}

func computeCSPHash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "sha256-" + base64.StdEncoding.EncodeToString(sum[:])
}
