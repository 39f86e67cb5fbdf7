package reports

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// maxDetailedFindings is the largest number of findings that are printed in detail, as for a rerun of one trial.
const maxDetailedFindings = 2

// WriteText writes the summary for a terminal: the tables, the findings with their reasons, and the provenance.
func (r *Results) WriteText(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, m := range r.buildTables() {
		fmt.Fprintln(table, textutil.StripControlCharacters(m.title))
		for _, row := range m.rows {
			row[0] = textutil.StripControlCharacters(row[0])
			fmt.Fprintf(table, "  %s\n", strings.Join(row, "\t"))
		}
		fmt.Fprintln(table)
	}
	if r.Count(trial.Pass) < len(r.Entries) {
		fmt.Fprintf(table, "%s\n\n", legend)
	}
	for _, s := range r.buildSections() {
		textutil.WriteList(table, s.title, textutil.TruncateList(s.items))
	}
	if err := r.writeDetails(table); err != nil {
		return err
	}
	for _, line := range slices.Insert(r.describeProvenance(), 0, r.FormatTotals()+".") {
		fmt.Fprintln(table, textutil.StripControlCharacters(line))
	}
	return table.Flush()
}

func (r *Results) writeDetails(out io.Writer) error {
	findings := r.Findings()
	if len(findings) > maxDetailedFindings {
		return nil
	}
	return r.visitTrials(findings, func(_ *Entry, t *trial.Trial) error {
		r.readLog(t)
		if r.RestoreHostPaths != nil {
			r.RestoreHostPaths(t)
		}
		for line := range strings.SplitSeq(t.FormatDetails()+"\n", "\n") {
			fmt.Fprintln(out, textutil.StripControlCharacters(line))
		}
		return nil
	})
}
