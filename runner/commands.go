package runner

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner/trial"
)

// timeBudget is the larger of floor and factor times the probe's control, which is compiling the app's APK.
type timeBudget struct {
	floor  time.Duration
	factor int
}

var (
	applyBudget   = timeBudget{floor: 15 * time.Second, factor: 10}
	startupBudget = timeBudget{floor: 2 * time.Second, factor: 2}
)

// String formats b for the command file.
func (b timeBudget) String() string { return fmt.Sprint(b.floor.Milliseconds(), b.factor) }

func formatMillis(duration time.Duration) string {
	return strconv.FormatInt(duration.Milliseconds(), 10)
}

// formatProbeCommands returns the command file that the probe's CommandFile class reads.
func (s *stepInterpreter) formatProbeCommands(startNumber int, p pendingStart, compilerFault string) (string, error) {
	var text strings.Builder
	writeLineIf := func(condition bool, words ...any) {
		if condition {
			fmt.Fprintln(&text, words...)
		}
	}
	fmt.Fprintf(&text, "start %d\nshim %s\n", startNumber, s.scheme.Shim)
	writeLineIf(!p.isRemote, "process", s.trial.Package)
	writeLineIf(p.isRemote, "process", s.trial.Package+":remote")
	writeLineIf(!s.isUserDataSeeded, "seed yes")
	writeLineIf(p.alteredMarker != 0, "stored", p.alteredMarker)
	first := p.actions[0]
	writeLineIf(first.measure == fixtures.Time && first.Action == trial.Probe, "start-up", startupBudget)
	writeLineIf(first.measure == fixtures.Storage, "storage yes")
	writeLineIf(p.fault != "", "during", p.fault)
	writeLineIf(s.c.Secondary != nil, "multidex yes")
	writeLineIf(compilerFault != "", "compiler", compilerFault)
	writeLineIf(compilerFault != "", "budget", s.c.StartupBudget.Milliseconds())
	writeLineIf(p.oatFault != "", "oat", p.oatFault)
	if s.appImageClasses != nil {
		classes, err := listDexClasses(s.c.Builds[s.installedBuild].Dex)
		if err != nil {
			return "", err
		}
		// The Application is loaded before the probe can check it.
		classes = slices.DeleteFunc(classes, func(class string) bool { return class == s.c.Application })
		fmt.Fprintln(&text, "image", strings.Join(classes, " "))
	}
	for _, a := range p.actions {
		writeLineIf(a.command != nil && a.isEarly, "early", strings.Join(a.command, " "))
		writeLineIf(a.command != nil && !a.isEarly, "do", strings.Join(a.command, " "))
	}
	return text.String(), nil
}
