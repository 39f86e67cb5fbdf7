package reports

import (
	"fmt"
	"html"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// Badge is a small SVG image of a result and its scope.
type Badge struct {
	Result string
	Scope  string
	// Verdict chooses the color.
	Verdict trial.Verdict
}

// Badge summarizes a run that has no certificate.
func (r *Results) Badge() Badge {
	b := Badge{Result: fmt.Sprintf("%d/%d pass", r.Count(trial.Pass), len(r.Entries)), Verdict: trial.Inconclusive}
	var scopes []string
	for _, group := range groupBy(r.listEntries(), func(e *Entry) string { return e.Kind }) {
		kind := strings.Replace(group[0].Kind, "builtin", "builtin (a model)", 1)
		scopes = append(scopes, fmt.Sprintf("API %s on %s", apilevel.Format(listLevels(group)), kind))
	}
	if len(r.Run.IncompleteReasons) > 0 {
		b.Result += ", incomplete"
	} else if r.listUnproven() != nil {
		b.Result += ", unproven"
	}
	judged := filterEntries(r.listEntries(), func(e *Entry) bool { return !e.Skipped })
	if r.Count(trial.Fail) > 0 || r.CheckConclusive() == nil && r.Count(trial.Pass) > 0 {
		b.Verdict = findWorstEntry(judged).Verdict
	}
	if supersession := r.Run.FindSupersession(); supersession != nil {
		scopes = append(scopes, supersession.FormatSummary())
	}
	b.Scope = strings.Join(scopes, "; ")
	return b
}

// Write writes the SVG. Certificates contain its hash, so its bytes never change.
func (b Badge) Write(out io.Writer) error {
	const characterWidth, padding = 6, 7 // in pixels; textLength scales any font to fit
	color := "#8a5a00"
	if isPassing(b.Verdict) {
		color = "#1a7f37"
	} else if b.Verdict == trial.Fail {
		color = "#b42318"
	}
	var shapes strings.Builder
	var x int
	var label []string
	for _, part := range [][2]string{{"patchproof", "#24292f"}, {b.Result, color}, {b.Scope, "#57606a"}} {
		text := textutil.StripControlCharacters(strings.ToValidUTF8(part[0], "?"))
		width := characterWidth * utf8.RuneCountInString(text)
		label = append(label, html.EscapeString(text))
		fmt.Fprintf(&shapes, `<rect x="%d" width="%d" height="20" fill="%s"/>`+
			`<text x="%d" y="14" textLength="%d" lengthAdjust="spacingAndGlyphs">%s</text>`,
			x, width+2*padding, part[1], x+padding, width, label[len(label)-1])
		x += width + 2*padding
	}
	_, err := fmt.Fprintf(out, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="20" role="img" `+
		`fill="#fff" font-family="Verdana,DejaVu Sans,sans-serif" font-size="11"><title>%s</title>%s</svg>`+"\n",
		x, strings.Join(label, ": "), shapes.String())
	return err
}
