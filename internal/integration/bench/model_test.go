package bench

import (
	"strconv"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices/builtin"
)

// BenchmarkModel is the four hazards with three schemes on the model, against the real VM, when the
// APKs are built and the devices open. It fails if an outcome differs.
func BenchmarkModel(b *testing.B) {
	for _, api := range builtin.Levels() {
		b.Run(strconv.Itoa(api), func(b *testing.B) {
			if !hasTree(api) {
				b.Skip(needsTree)
			}
			createComparison := func(kind string) *workload {
				return newWorkload(b, parseTarget(b, kind+":"+strconv.Itoa(api)), []string{"preverify", "inlining", "appimage",
					"dex2oat"}, tenSchemes[:3]...)
			}
			modeled, observed := createComparison("builtin"), createComparison("headless")
			comparison{modeled.runRound, "headless", func(b *testing.B) time.Duration {
				elapsed := observed.runRound(b)
				for i, t := range observed.trials {
					if m := modeled.trials[i]; m.Outcome != t.Outcome {
						b.Errorf("%s: %s, but %s on the model", t.Name(), t.Outcome, m.Outcome)
					}
				}
				return elapsed
			}}.measure(b)
		})
	}
}
