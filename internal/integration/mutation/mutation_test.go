// Package mutation measures the standard suite: every scheme with a single flaw must fail it. See docs/mutation.md.
package mutation

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"sync"
	"testing"
	"text/tabwriter"

	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/devices/headless"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/model/engine"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/reports/certificate"
	"github.com/patchproof/patchproof/runner/trial"
)

var update = flag.Bool("update", false, "search the suite for the mutants without a kill, and rewrite "+killsFile)

// baselineCase is one that any working scheme passes.
const baselineCase = "loading/by-name"

func TestMain(m *testing.M) {
	engine.TuneGC()
	m.Run()
}

func listMutants() (mutants []mutant) {
	for _, kind := range slices.Sorted(maps.Keys(mutationsByKind)) {
		for _, m := range mutationsByKind[kind] {
			for _, technique := range []technique{cold, hot} {
				if m.appliesTo&technique != 0 {
					mutants = append(mutants, mutant{m, technique, true})
				}
			}
		}
	}
	return mutants
}

func TestCatalogIsComplete(t *testing.T) {
	ids := map[string]bool{}
	for _, m := range listMutants() {
		if ids[m.getID()] || m.description == "" || m.source == "" {
			t.Errorf("%s: expected a unique name, a description and a source", m.getID())
		}
		ids[m.getID()] = true
	}
	for _, k := range readKills() {
		if !ids[k.mutantID] {
			t.Errorf("%s has the unknown mutant %s", killsFile, k.mutantID)
		}
	}
}

// The control of a mutant runs only the cases that kill it, so this test runs all of them with each sound scheme.
func TestSoundSchemesHaveNoFailure(t *testing.T) {
	t.Parallel()
	controls := []mutant{{mutation{name: "unmutated"}, cold, false}, {mutation{name: "unmutated"}, hot, false}}
	runSubtests(t, controls, func(t *testing.T, control mutant) {
		if actual, _ := certifyMutant(t, control, nil); actual.Result != certificate.Partial {
			t.Errorf("expected %s, got %s: %q", certificate.Partial, actual.Result, actual.Failures)
		}
	})
}

// runSubtests runs more subtests at once than t.Parallel would, because many trials mostly wait.
func runSubtests(t *testing.T, mutants []mutant, test func(*testing.T, mutant)) {
	var group errgroup.Group
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for _, m := range mutants {
		group.Go(func() error {
			t.Run(m.getID(), func(t *testing.T) { test(t, m) })
			return nil
		})
	}
	testutil.Check(t, group.Wait())
}

func TestMutants(t *testing.T) {
	t.Parallel()
	recorded := readKills()
	var mu sync.Mutex
	results := map[string][]kill{} // of each mutant that ran; empty for a survivor
	t.Cleanup(func() {
		printScore(results)
		if *update {
			kills := slices.DeleteFunc(recorded, func(k kill) bool { return results[k.mutantID] != nil })
			testutil.Check(t, writeKills(slices.Concat(append(slices.Collect(maps.Values(results)), kills)...)))
		}
	})
	runSubtests(t, listMutants(), func(t *testing.T, m mutant) {
		if levels, _ := headless.Levels(); m.needsRealVM && !slices.Contains(levels, m.getAPI()) {
			t.Skipf("only a real VM shows the flaw, and there is no system tree for API %d", m.getAPI())
		}
		var kills []kill
		defer func() {
			mu.Lock()
			defer mu.Unlock()
			results[m.getID()] = kills
		}()
		kills = killMutant(t, m, listCaseIDs(selectKills(recorded, m.getID())))
	})
}

// killMutant returns the kills of m in caseIDs, or nil unless m is a valid mutant that each of these cases fails.
func killMutant(t *testing.T, m mutant, caseIDs []string) (kills []kill) {
	if caseIDs == nil && *update {
		caseIDs = findFailingCase(t, m)
	}
	if caseIDs == nil {
		t.Fatalf("survived, or %s has no case for it and -update is not set: %s", killsFile, m.description)
	}
	selected := slices.Clone(caseIDs)
	if !m.preventsBaseline {
		selected = append(selected, baselineCase)
	}
	actual, trials := certifyMutant(t, m, selected)
	if actual.Result != certificate.Failed {
		t.Errorf("expected the result %s, got %s: %s", certificate.Failed, actual.Result, m.description)
	}
	if !m.preventsBaseline && !hasObservedFix(trials[baselineCase]) {
		t.Errorf("the mutant does not work at all: %s", trials[baselineCase].FormatDetails())
	}
	_, controls := certifyMutant(t, m.newControl(), caseIDs)
	for _, id := range caseIDs {
		if trials[id].Verdict != trial.Fail {
			t.Errorf("expected the mutant to fail: %s", trials[id].FormatDetails())
		}
		if verdict := controls[id].Verdict; verdict != trial.Pass && verdict != trial.Unclaimed {
			t.Errorf("expected the control to pass: %s", controls[id].FormatDetails())
		}
		kills = append(kills, newKill(m.getID(), id, trials[id].Reason))
	}
	if t.Failed() {
		return nil
	}
	return kills
}

func hasObservedFix(t *trial.Trial) bool {
	return slices.ContainsFunc(t.Steps, func(step trial.Step) bool {
		return len(step.ObservedValues) > 0 && maps.Equal(step.ObservedValues, t.Values["fix"])
	})
}

// findFailingCase returns the id of the first case that m fails, or nil.
func findFailingCase(t *testing.T, m mutant) []string {
	for _, c := range testutil.Must(fixtures.Standard()) {
		if c.API.Contains(m.getAPI()) {
			if actual, _ := certifyMutant(t, m, []string{c.ID}); actual.Result == certificate.Failed {
				return []string{c.ID}
			}
		}
	}
	return nil
}

// certifyMutant runs the cases in caseIDs, or all if that is nil. It returns the certificate, and the trials by case.
func certifyMutant(t *testing.T, m mutant, caseIDs []string) (*certificate.Certificate, map[string]*trial.Trial) {
	trials := map[string]*trial.Trial{}
	actual, err := certificate.Certify(t.Context(), certificate.Options{
		Scheme: m, Devices: []string{m.getDeviceSpec()}, Cases: caseIDs, OutputDirectory: t.TempDir(),
		OnResults: func(results *reports.Results) {
			testutil.Check(t, results.ForEachTrial(func(entry *reports.Entry, stored *trial.Trial) error {
				trials[entry.Case] = new(*stored)
				if stored.Verdict == trial.Error {
					t.Error(stored.FormatDetails())
				}
				return nil
			}))
		},
	})
	testutil.Check(t, err)
	for _, id := range caseIDs {
		if trials[id] == nil {
			t.Fatalf("the case %s is not for API %d", id, m.getAPI())
		}
	}
	return actual, trials
}

func printScore(results map[string][]kill) {
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "MUTANT\tDEVICE\tKILLED BY\tREASON")
	mutants, killedCount := listMutants(), 0
	for _, m := range mutants {
		kills, hasRun := results[m.getID()]
		if kills != nil {
			killedCount++
		} else if hasRun {
			kills = []kill{{caseID: "NOT KILLED", reason: m.description}}
		}
		for _, k := range kills {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", m.getID(), m.getDeviceSpec(), k.caseID, k.reason)
		}
	}
	table.Flush()
	fmt.Printf("Mutation score: %d%% (%d of %d mutants killed, %d not run)\n",
		100*killedCount/cmp.Or(len(results), 1), killedCount, len(results), len(mutants)-len(results))
}
