package check

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/textutil"
)

// maxReportLines is the length of the default text report.
const maxReportLines = 60

// findingGroup is the findings that have one remedy.
type findingGroup struct {
	Finding  // the first
	count    int
	apis     []int
	subjects []findingSubject // those with the most findings first
}

// findingSubject is the findings of a group that differ only in the caller.
type findingSubject struct {
	Finding // the first
	count   int
	callers []string
}

// groupFindings groups findings, which must be in the order of compareFindings.
func groupFindings(findings []Finding) (groups []findingGroup) {
	for i, f := range findings {
		if i == 0 || f.Kind != findings[i-1].Kind || f.Advice != findings[i-1].Advice {
			groups = append(groups, findingGroup{Finding: f})
		}
		g := &groups[len(groups)-1]
		if g.count == 0 || !f.hasSameSubject(findings[i-1]) {
			g.subjects, g.apis = append(g.subjects, findingSubject{Finding: f}), mergeSorted(g.apis, f.APIs)
		}
		subject := &g.subjects[len(g.subjects)-1]
		g.count, subject.count = g.count+1, subject.count+1
		if f.Caller != "" {
			subject.callers = append(subject.callers, f.Caller)
		}
	}
	for _, g := range groups {
		slices.SortStableFunc(g.subjects, func(a, b findingSubject) int { return b.count - a.count })
	}
	slices.SortStableFunc(groups, func(a, b findingGroup) int {
		return cmp.Or(cmp.Compare(a.Effect, b.Effect), b.count-a.count)
	})
	return groups
}

func (f Finding) hasSameSubject(other Finding) bool {
	return f.Class == other.Class && f.Member == other.Member && f.Detail == other.Detail &&
		slices.Equal(f.APIs, other.APIs) && slices.Equal(f.Filters, other.Filters)
}

// listLimits are the numbers of items that a report shows of each kind of list.
type listLimits struct {
	groups, subjects, callers, notes, levels int
	detailedGroups                           int // the groups whose subjects are shown
}

// listSubjects returns the subjects to show of g, the group at index, and the number of the others.
func (limits listLimits) listSubjects(g findingGroup, index int) (shown []findingSubject, omittedCount int) {
	if index >= limits.detailedGroups {
		return nil, len(g.subjects)
	}
	return truncateList(g.subjects, limits.subjects)
}

// truncateList returns the first limit of items, and the number of the others.
func truncateList[T any](items []T, limit int) (shown []T, omittedCount int) {
	limit = min(limit, len(items))
	return items[:limit], len(items) - limit
}

// fitLines returns the result of format for the largest limits at which it has at most maxLines lines.
func fitLines(maxLines int, format func(listLimits) []string) []string {
	limits := listLimits{maxLines, maxLines, maxLines, maxLines, maxLines, maxLines}
	// Each step lowers one limit towards its minimum, until the lines fit.
	for _, step := range []struct {
		limit   *int
		minimum int
	}{
		{&limits.callers, 2}, {&limits.levels, 8}, {&limits.notes, 8}, {&limits.subjects, 2}, {&limits.callers, 1},
		{&limits.subjects, 1}, {&limits.levels, 0}, {&limits.notes, 4}, {&limits.detailedGroups, 0},
		{&limits.groups, 1},
	} {
		maximum := *step.limit
		*step.limit = maximum - sort.Search(maximum-step.minimum, func(reduction int) bool {
			*step.limit = maximum - reduction
			return len(format(limits)) <= maxLines
		})
	}
	return format(limits)
}

// WriteText writes the report to w, in at most maxReportLines lines unless showsAll is true.
func (r *Report) WriteText(w io.Writer, showsAll bool) error {
	groups, levelLines := groupFindings(r.Findings), r.formatLevels()
	format := func(limits listLimits) []string { return r.formatText(groups, levelLines, limits, showsAll) }
	return writeLines(w, mapSlice(selectLines(showsAll, format), textutil.StripControlCharacters))
}

func selectLines(showsAll bool, format func(listLimits) []string) []string {
	if showsAll {
		const unlimited = 1 << 30
		return format(listLimits{unlimited, unlimited, unlimited, unlimited, unlimited, unlimited})
	}
	return fitLines(maxReportLines, format)
}

func writeLines(w io.Writer, lines []string) error {
	_, err := io.WriteString(w, strings.Join(lines, "\n")+"\n")
	return err
}

func (r *Report) formatText(groups []findingGroup, levelLines []string, limits listLimits, showsAll bool) []string {
	lines := append([]string{r.formatTitle()}, r.formatInputs()...)
	groups, omittedCount := truncateList(groups, limits.groups)
	for i, g := range groups {
		lines = append(lines, "", g.formatHeading(), "  Advice: "+g.Advice)
		subjects, omittedCount := limits.listSubjects(g, i)
		lastDetail := ""
		for _, s := range subjects {
			if s.Detail != lastDetail {
				lines, lastDetail = append(lines, "  "+capitalize(s.Detail)+":"), s.Detail
			}
			lines = append(lines, "    "+s.formatHeading())
			callers, omittedCount := truncateList(s.callers, limits.callers)
			lines = append(lines, mapSlice(callers, func(caller string) string { return "      caller: " + caller })...)
			if omittedCount > 0 {
				lines[len(lines)-1] += fmt.Sprintf(", and %d more", omittedCount)
			}
		}
		if omittedCount > 0 && len(subjects) > 0 {
			lines = append(lines, "    "+formatOmission(omittedCount, "location"))
		}
	}
	lines = append(lines, "")
	if omittedCount > 0 {
		lines = append(lines, formatOmission(omittedCount, "group"), "")
	}
	if showsAll {
		lines = append(lines, mapSlice(r.Known, func(f Finding) string { return "Known: " + f.formatKnown() })...)
	}
	lines = append(lines, r.formatNotes(limits.notes)...)
	if len(levelLines) <= limits.levels {
		lines = append(lines, levelLines...)
	}
	return append(lines, r.formatTotals(limits.detailedGroups < len(groups))...)
}

func capitalize(text string) string {
	if word, _, _ := strings.Cut(text, " "); word == "" || strings.ContainsAny(word, "./:_-") { // a name keeps its case
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func formatOmission(count int, noun string) string {
	return "... and " + textutil.Pluralize(count, "more "+noun) + " (--all lists them)"
}

func (r *Report) formatTitle() string {
	return fmt.Sprintf("%s on %s: %s, checked as %s, changes %s", r.Patch, r.Base, r.Format, r.Technique,
		formatClassCount(len(r.Changed)))
}

// formatInputs returns a line that names the mappings and the profile, if there are any.
func (r *Report) formatInputs() []string {
	var inputs []string
	for _, input := range [][2]string{{"mapping", r.Mapping}, {"fixed mapping", r.FixedMapping}, {"profile", r.Profile}} {
		if input[1] != "" {
			inputs = append(inputs, input[0]+" "+input[1])
		}
	}
	if inputs == nil {
		return nil
	}
	return []string{"Read the " + strings.Join(inputs, ", the ") + "."}
}

func (g findingGroup) formatHeading() string {
	return fmt.Sprintf("%s: %s (%s), %s on API %s", strings.ToUpper(g.Effect.String()), g.Kind.name, g.Hazard,
		textutil.Pluralize(g.count, "finding"), apilevel.Format(g.apis))
}

func (f Finding) formatSubject() string {
	return cmp.Or(symbolName{f.Class, f.Member}.String(), "the patch")
}

func (f Finding) formatHeading() string {
	text := f.formatSubject() + ", API " + apilevel.Format(f.APIs)
	if len(f.Filters) > 0 {
		text += " (" + strings.Join(f.Filters, ", ") + ")"
	}
	return text
}

func (f Finding) formatKnown() string {
	text := f.Kind.name + " " + f.formatHeading()
	if f.Caller != "" {
		text += ", caller " + f.Caller
	}
	return text + ": " + f.Reason
}

func (r *Report) formatNotes(limit int) []string {
	notes, omittedCount := truncateList(r.Notes, limit)
	lines := mapSlice(notes, func(note string) string { return "Note: " + note })
	if omittedCount > 0 {
		lines = append(lines, formatOmission(omittedCount, "note"))
	}
	return lines
}

// formatLevels returns a line for each run of levels with the same hazard counts.
func (r *Report) formatLevels() []string {
	counts := map[int]map[string]int{}
	for _, f := range r.Findings {
		for _, api := range f.APIs {
			if counts[api] == nil {
				counts[api] = map[string]int{}
			}
			counts[api][f.Hazard]++
		}
	}
	describe := func(api int) string {
		parts := mapSlice(slices.Sorted(maps.Keys(counts[api])), func(hazard string) string {
			return fmt.Sprint(hazard, " ", counts[api][hazard])
		})
		return cmp.Or(strings.Join(parts, ", "), "no finding")
	}
	return mapSlice(groupConsecutive(r.APIs, describe), func(apis []int) string {
		return fmt.Sprintf("API %-10s %s", apilevel.Format(apis), describe(apis[0]))
	})
}

// formatTotals returns the last lines of a report. omitsLocations is true if the report has a group without locations.
func (r *Report) formatTotals(omitsLocations bool) []string {
	total := textutil.Pluralize(len(r.Findings), "finding") + ", predicted without a device."
	if len(r.Known) > 0 {
		total += fmt.Sprintf(" --known accepts %d more.", len(r.Known))
	}
	if omitsLocations {
		total += " --all lists their locations."
	}
	lines := []string{total}
	if len(r.SourceOnly) > 0 {
		lines = append(lines, "The rules of API "+apilevel.Format(r.SourceOnly)+" come from the runtime's source alone.")
	}
	if r.Fix != nil {
		lines = append(lines, fmt.Sprintf("Wrote %s: %s that changed and %d that they require.", r.Fix.Path,
			formatClassCount(len(r.Fix.Changed)), len(r.Fix.Added)), "The findings above are those that remain in it.")
	}
	return lines
}

func formatClassCount(n int) string {
	if n == 1 {
		return "1 class"
	}
	return fmt.Sprint(n, " classes")
}
