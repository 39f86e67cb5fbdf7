package check

import (
	"fmt"
	"io"
	"strings"

	"github.com/patchproof/patchproof/internal/textutil"
)

// WriteMarkdown writes the report to w as GitHub Flavored Markdown. Unless showsAll is true it is as short as the text
// report, so that it fits in a comment.
func (r *Report) WriteMarkdown(w io.Writer, showsAll bool) error {
	groups := groupFindings(r.Findings)
	return writeLines(w, selectLines(showsAll, func(limits listLimits) []string {
		return r.formatMarkdown(groups, limits)
	}))
}

func (r *Report) formatMarkdown(groups []findingGroup, limits listLimits) []string {
	escape := textutil.EscapeMarkdown
	lines := []string{"## patchproof check: " + textutil.Pluralize(len(r.Findings), "finding"), "",
		escape(strings.Join(append([]string{r.formatTitle() + "."}, r.formatInputs()...), " "))}
	groups, omittedCount := truncateList(groups, limits.groups)
	for i, g := range groups {
		lines = append(lines, "", "### "+escape(g.formatHeading()), escape(g.Advice))
		subjects, omittedCount := limits.listSubjects(g, i)
		if len(subjects) > 0 {
			lines = append(lines, "", "| Location | What happens | Callers |", "|---|---|---|")
		}
		for _, s := range subjects {
			callers, omittedCount := truncateList(s.callers, min(limits.callers, max(3, limits.subjects)))
			callers = mapSlice(callers, escape)
			if omittedCount > 0 {
				callers = append(callers, fmt.Sprintf("and %d more", omittedCount))
			}
			lines = append(lines, fmt.Sprintf("| %s | %s | %s |", escape(s.formatHeading()), escape(s.Detail),
				strings.Join(callers, "<br>")))
		}
		if omittedCount > 0 && len(subjects) > 0 {
			lines = append(lines, "| "+formatOmission(omittedCount, "location")+" | | |")
		}
	}
	var items []string
	if omittedCount > 0 {
		items = append(items, formatOmission(omittedCount, "group"))
	}
	known, omittedCount := truncateList(r.Known, limits.notes)
	items = append(items, mapSlice(known, func(f Finding) string { return "Known: " + f.formatKnown() })...)
	if omittedCount > 0 {
		items = append(items, formatOmission(omittedCount, "known finding"))
	}
	items = append(items, r.formatNotes(limits.notes)...)
	if len(items) > 0 {
		lines = append(append(lines, ""), mapSlice(items, func(item string) string { return "- " + escape(item) })...)
	}
	return append(lines, "", escape(strings.Join(r.formatTotals(limits.detailedGroups < len(groups)), " ")))
}
