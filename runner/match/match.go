// Package match contains Gomega matchers for a trial.Trial. None of them, negated or not, is
// satisfied by a trial that was inconclusive or ended in an error.
package match

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/onsi/gomega/gcustom"
	"github.com/onsi/gomega/types"

	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/runner/trial"
)

// BeFixed matches a trial in which every probe met its expectation, and the last one observed the fix.
func BeFixed() types.GomegaMatcher {
	return newMatcher("be fixed", func(t *trial.Trial) bool {
		return t.Outcome == trial.Fixed && t.FirstFailedStep() == nil
	})
}

// BeRefused matches a trial in which the scheme declined a patch, and the app was left intact.
func BeRefused() types.GomegaMatcher { return matchOutcome("be refused", trial.Refused) }

// BeStale matches a trial in which old code ran although the scheme accepted the patch.
func BeStale() types.GomegaMatcher { return matchOutcome("run the old code", trial.Stale) }

// BeCorrupt matches a trial whose probe observed neither the old code nor the new.
func BeCorrupt() types.GomegaMatcher { return matchOutcome("return a corrupt value", trial.Corrupt) }

// CrashWith matches a crash of which one cause contains all of texts.
func CrashWith(texts ...string) types.GomegaMatcher {
	return newMatcher(fmt.Sprintf("crash with %q", texts), func(t *trial.Trial) bool {
		return t.Outcome == trial.Crash && hasLineWithAll(t.FirstFailedStep().Crash, texts)
	})
}

// HangWith matches a hang whose description contains all of texts.
func HangWith(texts ...string) types.GomegaMatcher {
	return newMatcher(fmt.Sprintf("hang with %q", texts), func(t *trial.Trial) bool {
		return t.Outcome == trial.Hang && hasLineWithAll([]string{t.FirstFailedStep().Hang}, texts)
	})
}

// HaveObserved matches a trial in whose first failed step, or else last step, a probe returned exactly value.
func HaveObserved(value string) types.GomegaMatcher {
	return newMatcher(fmt.Sprintf("have observed %q", value), func(t *trial.Trial) bool {
		step := cmp.Or(t.FirstFailedStep(), &t.Steps[len(t.Steps)-1])
		return slices.Contains(slices.Collect(maps.Values(step.ObservedValues)), value)
	})
}

// HaveLogged matches a trial whose log has a line that contains all of texts.
func HaveLogged(texts ...string) types.GomegaMatcher {
	return newMatcher(fmt.Sprintf("have logged %q", texts), func(t *trial.Trial) bool {
		return hasLineWithAll(t.Log, texts)
	})
}

// HaveProbeEvent matches a trial in which the probe reported the event called name with exactly text.
// start counts the app's starts from 1.
func HaveProbeEvent(start int, name, text string) types.GomegaMatcher {
	return newMatcher(fmt.Sprintf("report %s %q in start %d", name, text, start), func(t *trial.Trial) bool {
		return slices.ContainsFunc(t.Log, func(logText string) bool {
			line, _ := logcat.Parse(logText)
			event, ok := probelog.ParseEvent(line)
			return ok && event == probelog.Event{Package: t.Package, Start: start, Name: name, Text: text}
		})
	})
}

// Pass matches the verdict pass.
func Pass() types.GomegaMatcher {
	return newMatcher("pass", func(t *trial.Trial) bool { return t.Verdict == trial.Pass })
}

// SatisfyClaims matches a trial that passed, or that is outside the scheme's claims and left the app intact.
func SatisfyClaims() types.GomegaMatcher {
	return newMatcher("pass or be unclaimed", func(t *trial.Trial) bool { return t.Verdict != trial.Fail })
}

func matchOutcome(description string, outcome trial.Outcome) types.GomegaMatcher {
	return newMatcher(description, func(t *trial.Trial) bool { return t.Outcome == outcome })
}

func hasLineWithAll(lines, texts []string) bool {
	return slices.ContainsFunc(lines, func(line string) bool {
		return !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(line, text) })
	})
}

func newMatcher(description string, predicate func(*trial.Trial) bool) types.GomegaMatcher {
	formatMessage := func(to string, t trial.Trial) string {
		return fmt.Sprintf("Expected the trial %s %s:\n%s", to, description, t.FormatDetails())
	}
	return gcustom.MakeMatcher(func(t trial.Trial) (bool, error) {
		if t.Verdict == trial.Inconclusive || t.Verdict == trial.Error || len(t.Steps) == 0 {
			return false, fmt.Errorf("expected the trial to %s, but it has no result:\n%s", description, t.FormatDetails())
		}
		return predicate(&t), nil
	}).WithTemplate("{{call .Data .To .Actual}}", formatMessage)
}
