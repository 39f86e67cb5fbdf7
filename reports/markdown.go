package reports

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

func writeTable(out io.Writer, rows [][]string) {
	for i, row := range rows {
		for _, text := range row {
			fmt.Fprintf(out, "| %s ", textutil.EscapeMarkdown(text))
		}
		fmt.Fprintln(out, "|")
		if i == 0 {
			fmt.Fprintf(out, "%s|\n", strings.Repeat("|---", len(row)))
		}
	}
}

func (r *Results) writeProvenance(out io.Writer) {
	fmt.Fprintf(out, "\n%s\n", textutil.EscapeMarkdown(strings.Join(r.describeProvenance(), " ")))
}

// WriteMarkdown writes the summary for a job summary or a pull request.
func (r *Results) WriteMarkdown(out io.Writer) error {
	text := bufio.NewWriter(out)
	fmt.Fprintf(text, "## patchproof: %s\n", r.FormatTotals())
	r.writeProvenance(text)
	for _, m := range r.buildTables() {
		fmt.Fprintf(text, "\n### %s\n\n", textutil.EscapeMarkdown(m.title))
		writeTable(text, m.rows)
	}
	fmt.Fprintf(text, "\n%s\n", legend)
	writeSections(text, r.buildSections())
	return text.Flush()
}

func writeSections(out io.Writer, sections []summarySection) {
	for _, s := range sections {
		fmt.Fprintf(out, "\n### %s\n\n", s.title)
		for _, item := range textutil.TruncateList(s.items) {
			fmt.Fprintf(out, "- %s\n", textutil.EscapeMarkdown(item))
		}
	}
}

// WriteTechniques writes a Markdown table of scheme by hazard, with what each scheme costs.
func (r *Results) WriteTechniques(out io.Writer) error {
	hazards := listKeys(r.listEntries(), (*Entry).Hazard)
	rows := [][]string{slices.Concat([]string{"Scheme"}, hazards, []string{"Patch", "Start-up"})}
	for _, entries := range groupBy(r.listEntries(), func(e *Entry) string { return e.Scheme }) {
		row := []string{entries[0].Scheme}
		for _, hazard := range hazards {
			row = append(row, summarizeCases(filterEntries(entries, func(e *Entry) bool { return e.Hazard() == hazard })))
		}
		size, start := formatMedians(entries)
		rows = append(rows, append(row, size, start))
	}
	text := bufio.NewWriter(out)
	writeTable(text, rows)
	fmt.Fprintln(text, "\nn/m: n cases passed, of the m that were claimed or failed. A case passed if it passed on a",
		"device and failed on none. n?: n cases were undecided on every device. Patch is the median size, and",
		"start-up is the scheme's median attach time.")
	r.writeProvenance(text)
	return text.Flush()
}

// summarizeCases counts the cases in entries, which are the trials of one scheme under one hazard.
func summarizeCases(entries []*Entry) string {
	var passed, failed, undecided int
	for _, trials := range groupBy(entries, func(e *Entry) string { return e.Case }) {
		switch {
		case filterByVerdict(trials, trial.Fail) != nil:
			failed++
		case filterByVerdict(trials, trial.Pass) != nil:
			passed++
		case filterByVerdict(trials, trial.Unclaimed) == nil:
			undecided++
		}
	}
	var parts []string
	if passed+failed > 0 {
		parts = append(parts, fmt.Sprintf("%d/%d", passed, passed+failed))
	}
	if failed > 0 {
		parts = append(parts, "fails on "+apilevel.Format(listLevels(filterByVerdict(entries, trial.Fail))))
	}
	if undecided > 0 {
		parts = append(parts, fmt.Sprintf("%d?", undecided))
	}
	if len(entries) == 0 {
		return "-"
	}
	return cmp.Or(strings.Join(parts, "; "), "unclaimed")
}
