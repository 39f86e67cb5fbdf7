package reports

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

var kindDescriptions = map[string]string{
	"builtin":  "the built-in runtime, a model of Dalvik and ART, which certifies nothing",
	"headless": "a real VM with a stub framework, which certifies nothing",
	"emulator": "an emulator",
	"adb":      "an attached device",
}

// FormatProvenance describes the kinds of device that trials ran on.
func FormatProvenance(trials []trial.Trial) string {
	var entries []*Entry
	for _, t := range trials {
		entries = append(entries, &Entry{Kind: t.Kind, API: t.API})
	}
	return strings.Join(describeDevices(entries), "\n")
}

// describeDevices returns one sentence for each kind of device in entries.
func describeDevices(entries []*Entry) (lines []string) {
	for _, group := range groupBy(entries, func(e *Entry) string { return e.Kind }) {
		lines = append(lines, fmt.Sprintf("%s on API %s ran on %s.", textutil.Pluralize(len(group), "trial"),
			apilevel.Format(listLevels(group)), cmp.Or(kindDescriptions[group[0].Kind], "a device of unknown kind")))
	}
	if lines == nil {
		return []string{"No trial ran."}
	}
	return lines
}

// describeProvenance describes the run's devices, its shard, its incomplete parts and a superseded suite.
func (r *Results) describeProvenance() []string {
	lines := append(r.describeOrigin(), r.describeOmissions()...)
	if supersession := r.Run.FindSupersession(); supersession != nil {
		lines = append(lines, supersession.String())
	}
	return lines
}

// describeOrigin describes the run's devices and its shard.
func (r *Results) describeOrigin() []string {
	lines := describeDevices(r.listEntries())
	if shard := r.Run.Shard; shard.Count > 0 {
		lines = append(lines, fmt.Sprintf("This is shard %d of %d.", shard.Index, shard.Count))
	}
	return lines
}

// describeOmissions returns a sentence for each reason why the run is no success, even without a finding.
func (r *Results) describeOmissions() (lines []string) {
	for _, reason := range r.Run.IncompleteReasons {
		lines = append(lines, "Incomplete: "+reason+".")
	}
	for _, reason := range r.listUnproven() {
		lines = append(lines, "No success: "+reason+".")
	}
	return lines
}
