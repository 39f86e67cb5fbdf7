package check

import (
	"cmp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/android/proguard"
)

// Report is the result of a check.
type Report struct {
	Version   int              `json:"version"`
	Base      string           `json:"base"`
	Patch     string           `json:"patch"`
	Format    patchfile.Format `json:"format"`
	Technique Technique        `json:"technique"`
	inputNames
	Changed []string `json:"changed"` // the classes that the patch adds or changes
	APIs    []int    `json:"apis"`
	// SourceOnly are the levels whose rules come from the runtime's source and have no recordings.
	SourceOnly []int       `json:"source_only"`
	Findings   []Finding   `json:"findings"`
	Known      []Finding   `json:"known,omitempty"` // the findings that --known accepts
	Notes      []string    `json:"notes"`
	Fix        *FixedPatch `json:"fix,omitempty"`

	sourceMapping *proguard.Mapping // for the positions of names in the source
	early         map[string]bool   // classes that some level loads before the patch
}

func (c *checker) buildReport(levels []*levelChecker) *Report {
	r := &Report{
		Version: 1, Base: c.base.Path, Patch: c.patch.Path, Format: c.patchFile.Format, Technique: c.Technique, APIs: c.APIs,
		Changed:    mapSlice(c.editedClasses, c.getSourceName),
		SourceOnly: filterSlice(c.APIs, func(api int) bool { return !slices.Contains(apilevel.Recorded(), api) }),
		Findings:   []Finding{}, early: map[string]bool{}, sourceMapping: cmp.Or(c.FixedMapping, c.Mapping),
	}
	merged := findingSet{list: r.Findings}
	for _, l := range levels {
		merged.add(l.findings)
		for name := range l.earlyClasses {
			r.early[name] = true
		}
		r.Notes = mergeSorted(r.Notes, l.notes)
	}
	r.Findings = merged.list
	slices.SortFunc(r.Findings, compareFindings)
	return r
}

// compareFindings orders findings by effect, then by remedy, and then by location.
func compareFindings(a, b Finding) int {
	if a.Kind != b.Kind || a.Advice != b.Advice {
		return cmp.Or(cmp.Compare(a.Effect, b.Effect), cmp.Compare(a.Kind.name, b.Kind.name),
			cmp.Compare(a.Advice, b.Advice))
	}
	if order := cmp.Or(strings.Compare(a.Class, b.Class), strings.Compare(a.Member, b.Member)); order != 0 {
		return order
	}
	return cmp.Or(slices.Compare(a.APIs, b.APIs), strings.Compare(a.Detail, b.Detail),
		slices.Compare(a.Filters, b.Filters),
		strings.Compare(a.CallerRef, b.CallerRef))
}
