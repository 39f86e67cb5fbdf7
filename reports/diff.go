package reports

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// Diff is how one run differs from an earlier one. A repeated trial counts with its worst verdict.
type Diff struct {
	Version int `json:"version"`
	// Regressions ended worse than before, or passed before and did not run.
	Regressions  []Change `json:"regressions"`
	Improvements []Change `json:"improvements"`
	// Others are new, are gone, or fail in another way.
	Others    []Change `json:"others"`
	Unchanged int      `json:"unchanged"`
	// Origin describes the devices of each run.
	Origin []string `json:"origin"`
}

// Change is one trial in both runs. Before or After is "absent" if that run lacks it.
type Change struct {
	Case   string `json:"case"`
	Scheme string `json:"scheme"`
	Device string `json:"device"`
	Before string `json:"before"`
	After  string `json:"after"`
	Reason string `json:"reason,omitempty"`
}

// Compare matches the trials of two runs by case, scheme and device. If the runs have no device
// in common, it matches them by API level, which compares one kind of device with another.
func Compare(before, after *Results) (*Diff, error) {
	devices := map[string]bool{}
	for _, e := range before.Entries {
		devices[e.Device] = true
	}
	getKey := func(e *Entry) Key { return e.Key }
	if !slices.ContainsFunc(after.Entries, func(e Entry) bool { return devices[e.Device] }) {
		getKey = func(e *Entry) Key { return Key{e.Case, e.Scheme, fmt.Sprintf("API %d", e.API)} }
	}
	d := &Diff{Version: Version, Regressions: []Change{}, Improvements: []Change{}, Others: []Change{}, Origin: []string{
		"Before: " + strings.Join(before.describeProvenance(), " "),
		"After: " + strings.Join(after.describeProvenance(), " "),
	}}
	earlier := groupBy(before.listEntries(), getKey)
	unmatched := map[Key]*Entry{}
	for _, repeats := range earlier {
		unmatched[getKey(repeats[0])] = findWorstEntry(repeats)
	}
	for _, repeats := range groupBy(after.listEntries(), getKey) {
		key := getKey(repeats[0])
		d.addChange(key, unmatched[key], findWorstEntry(repeats))
		delete(unmatched, key)
	}
	if len(unmatched) == len(earlier) {
		return nil, errors.New("the runs have no trial in common")
	}
	for _, repeats := range earlier {
		if key := getKey(repeats[0]); unmatched[key] != nil {
			d.addChange(key, unmatched[key], nil)
		}
	}
	return d, nil
}

func (d *Diff) addChange(key Key, before, after *Entry) {
	change := Change{Case: key.Case, Scheme: key.Scheme, Device: key.Device, Before: "absent", After: "absent"}
	if before != nil {
		change.Before = before.formatVerdict()
	}
	if after != nil {
		change.After, change.Reason = after.formatVerdict(), after.Reason
	}
	list := &d.Others
	switch {
	case change.Before == change.After:
		d.Unchanged++
		return
	case before == nil:
	case after == nil:
		if before.Verdict == trial.Pass {
			list = &d.Regressions
		}
	case rankVerdict(after.Verdict) > rankVerdict(before.Verdict):
		list = &d.Regressions
	case isPassing(after.Verdict):
		list = &d.Improvements
	}
	*list = append(*list, change)
}

func (d *Diff) buildSections() (sections []summarySection) {
	addSection := func(title string, changes []Change) {
		var lines []string
		for _, c := range changes {
			key, reason := Key{c.Case, c.Scheme, c.Device}, truncateReason(c.Reason)
			lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s: %s -> %s: %s", key, c.Before, c.After, reason), ": "))
		}
		if lines != nil {
			sections = append(sections, summarySection{title, lines})
		}
	}
	addSection("Regressions", d.Regressions)
	addSection("Improvements", d.Improvements)
	addSection("Other changes", d.Others)
	return sections
}

func (d *Diff) formatTotals() string {
	return fmt.Sprintf("%s, %s, %s, %d unchanged", textutil.Pluralize(len(d.Regressions), "regression"),
		textutil.Pluralize(len(d.Improvements), "improvement"), textutil.Pluralize(len(d.Others), "other change"),
		d.Unchanged)
}

// WriteText writes every change, one per line.
func (d *Diff) WriteText(out io.Writer) error {
	text := bufio.NewWriter(out)
	for _, section := range d.buildSections() {
		textutil.WriteList(text, section.title, section.items)
	}
	fmt.Fprintf(text, "%s.\n", d.formatTotals())
	for _, line := range d.Origin {
		fmt.Fprintln(text, textutil.StripControlCharacters(line))
	}
	return text.Flush()
}

// WriteMarkdown writes the changes for a job summary or a pull request.
func (d *Diff) WriteMarkdown(out io.Writer) error {
	text := bufio.NewWriter(out)
	fmt.Fprintf(text, "## Since the earlier run: %s\n", d.formatTotals())
	writeSections(text, d.buildSections())
	for _, line := range d.Origin {
		fmt.Fprintf(text, "\n%s\n", textutil.EscapeMarkdown(line))
	}
	return text.Flush()
}
