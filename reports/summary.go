package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/docker/go-units"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// Count returns the number of trials with verdict.
func (r *Results) Count(verdict trial.Verdict) int {
	return len(filterByVerdict(r.listEntries(), verdict))
}

// Findings lists the trials that failed, were inconclusive or ended in an error, apart from the
// skipped trials and the known failures.
func (r *Results) Findings() []*Entry {
	return filterEntries(r.listEntries(), func(e *Entry) bool {
		return !isPassing(e.Verdict) && !e.Skipped && r.Run.KnownFailures.findReason(e) == ""
	})
}

func (r *Results) listKnownFailures() []*Entry {
	return filterEntries(r.listEntries(), func(e *Entry) bool { return r.Run.KnownFailures.findReason(e) != "" })
}

func (r *Results) listSkipped() []*Entry {
	return filterEntries(r.listEntries(), func(e *Entry) bool {
		return e.Skipped && r.Run.KnownFailures.findReason(e) == ""
	})
}

// FormatTotals returns the number of trials with each verdict, as text.
func (r *Results) FormatTotals() string {
	var parts []string
	for _, verdict := range verdicts {
		if n := r.Count(verdict); n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", n, verdict))
		}
	}
	text := strings.TrimSuffix(textutil.Pluralize(len(r.Entries), "trial")+": "+strings.Join(parts, ", "), ": ")
	if n := len(r.listKnownFailures()); n > 0 {
		text += fmt.Sprintf(" (%d known)", n)
	}
	return text
}

// summaryTable is a table of hazard by API level, for one scheme on one kind of device.
type summaryTable struct {
	title string
	rows  [][]string // the first has the headings
}

const legend = "ok: all passed. FAIL n/m: n of m trials failed; likewise ERROR and ? (inconclusive). " +
	"unclaimed: outside the claims, with no regression. -: no trial."

func (r *Results) buildTables() (all []summaryTable) {
	for _, group := range groupBy(r.listEntries(), func(e *Entry) [2]string { return [2]string{e.Scheme, e.Kind} }) {
		hazards, title := listKeys(group, (*Entry).Hazard), group[0].Scheme+" on "+cmp.Or(group[0].Kind, "a device")
		if size, start := formatMedians(group); size != "-" {
			title += fmt.Sprintf(" (median patch %s, start-up %s)", size, start)
		}
		m := summaryTable{title, [][]string{{"API"}}}
		for _, hazard := range hazards {
			m.rows = append(m.rows, []string{hazard})
		}
		// Adjacent API levels with equal cells share a column, which counts the trials of them all.
		var columns [][]int
		for _, api := range listLevels(group) {
			last := len(columns) - 1
			if last >= 0 && slices.Equal(formatColumn(group, hazards, api), formatColumn(group, hazards, columns[last][0])) {
				columns[last] = append(columns[last], api)
			} else {
				columns = append(columns, []int{api})
			}
		}
		for _, levels := range columns {
			for i, text := range append([]string{apilevel.Format(levels)}, formatColumn(group, hazards, levels...)...) {
				m.rows[i] = append(m.rows[i], text)
			}
		}
		all = append(all, m)
	}
	return all
}

// formatColumn returns the cell of each of hazards, for the entries on the API levels in levels.
func formatColumn(entries []*Entry, hazards []string, levels ...int) (cells []string) {
	entries = filterEntries(entries, func(e *Entry) bool { return slices.Contains(levels, e.API) })
	for _, hazard := range hazards {
		cells = append(cells, formatCell(filterEntries(entries, func(e *Entry) bool { return e.Hazard() == hazard })))
	}
	return cells
}

func formatCell(entries []*Entry) string {
	var parts []string
	labels := []string{"FAIL", "ERROR", "?"}
	for i, verdict := range []trial.Verdict{trial.Fail, trial.Error, trial.Inconclusive} {
		if count := len(filterByVerdict(entries, verdict)); count > 0 {
			parts = append(parts, fmt.Sprintf("%s %d/%d", labels[i], count, len(entries)))
		}
	}
	switch passCount := len(filterByVerdict(entries, trial.Pass)); {
	case len(entries) == 0:
		return "-"
	case parts != nil:
		return strings.Join(parts, " ")
	case passCount == 0:
		return "unclaimed"
	case passCount < len(entries):
		return fmt.Sprintf("ok %d/%d", passCount, len(entries))
	}
	return "ok"
}

// formatMedians returns the median patch size, and the median attach time of the passing trials. The model's clock is
// simulated, so its attach times are excluded.
func formatMedians(entries []*Entry) (size, start string) {
	var sizes, starts []int
	for _, e := range entries {
		if e.PatchBytes > 0 {
			sizes = append(sizes, e.PatchBytes)
		}
		if e.AttachMicros > 0 && e.Verdict == trial.Pass && e.Kind != "builtin" {
			starts = append(starts, e.AttachMicros)
		}
	}
	size, start = "-", "not timed"
	if sizes != nil {
		size = units.HumanSizeWithPrecision(computeMedian(sizes), 3)
	}
	if starts != nil {
		start = fmt.Sprintf("%.1f ms", computeMedian(starts)/1000)
	}
	return size, start
}

func computeMedian(values []int) float64 {
	return float64(slices.Sorted(slices.Values(values))[len(values)/2])
}

// summarySection is a titled list in a summary.
type summarySection struct {
	title string
	items []string
}

// buildSections lists the trials that did not pass. Errors come first, because they leave the run undecided.
func (r *Results) buildSections() []summarySection {
	findings := r.Findings()
	getReason := func(e *Entry) string { return e.Reason }
	return slices.DeleteFunc([]summarySection{
		{"Errors", describeEntries(filterByVerdict(findings, trial.Error), getReason)},
		{"Failures", describeEntries(filterByVerdict(findings, trial.Fail), getReason)},
		{"Inconclusive", describeEntries(filterByVerdict(findings, trial.Inconclusive), getReason)},
		{"Skipped: outside the claims, or this kind of device cannot run the case",
			describeEntries(r.listSkipped(), getReason)},
		{"Missing APIs, by the number of trials that needed them first", describeMissingAPIs(r.listEntries())},
		{"Flaky", r.describeFlakyTrials()},
		{"Known failures", describeEntries(r.listKnownFailures(), r.Run.KnownFailures.findReason)},
		{"Rules of known failures that no longer match one", r.listUnmatchedRules()},
		{"Notes", r.describeUnknownLevels()},
		{"Time by phase, summed over concurrent trials", r.describePhases()},
	}, func(s summarySection) bool { return s.items == nil })
}

// describeEntries returns one line for each case that has the same result on several devices, with the first reason.
func describeEntries(entries []*Entry, reason func(*Entry) string) (lines []string) {
	getKey := func(e *Entry) [4]string { return [4]string{e.Case, e.Scheme, e.Kind, e.formatVerdict()} }
	for _, group := range groupBy(entries, getKey) {
		e, device := group[0], group[0].Device
		if slices.ContainsFunc(group, func(other *Entry) bool { return other.Device != e.Device }) {
			device = e.Kind + " " + apilevel.Format(listLevels(group))
		}
		label := string(e.Verdict)
		if e.Outcome.ExplainsVerdict(e.Verdict) {
			label = string(e.Outcome)
		}
		lines = append(lines, fmt.Sprintf("%s with %s on %s: %s: %s", e.Case, e.Scheme, device, label,
			truncateReason(reason(e))))
	}
	return lines
}

// truncateReason shortens reason to one line. Of a crash it retains the first cause and the root cause.
func truncateReason(reason string) string {
	causes := strings.Split(reason, trial.CauseSeparator)
	if len(causes) > 2 {
		causes = []string{causes[0], "...", causes[len(causes)-1]}
	}
	for i, cause := range causes {
		causes[i] = textutil.TruncateText(cause)
	}
	return strings.Join(causes, trial.CauseSeparator)
}

// groupFlakyTrials returns the repeats of each trial whose results differ.
func (r *Results) groupFlakyTrials() [][]*Entry {
	return slices.DeleteFunc(groupBy(r.listEntries(), func(e *Entry) Key { return e.Key }), func(repeats []*Entry) bool {
		return !slices.ContainsFunc(repeats, func(e *Entry) bool { return e.formatVerdict() != repeats[0].formatVerdict() })
	})
}

func (r *Results) describeFlakyTrials() (lines []string) {
	for _, repeats := range r.groupFlakyTrials() {
		var parts []string
		for _, group := range groupBy(repeats, (*Entry).formatVerdict) {
			parts = append(parts, fmt.Sprintf("%d %s", len(group), group[0].formatVerdict()))
		}
		lines = append(lines, repeats[0].String()+": "+strings.Join(parts, ", "))
	}
	return lines
}
