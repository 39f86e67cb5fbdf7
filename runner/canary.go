package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/prepend"
)

// baselineCase has no hazard. The canary must fix it first; otherwise its failure in another case
// could come from a device on which the baseline patch does not load at all.
const baselineCase = "loading/by-name"

// canaryScheme is the baseline patch, under an id that gives its apps their own package names.
type canaryScheme struct{ schemes.Scheme }

func (c canaryScheme) Describe() schemes.Description {
	description := c.Scheme.Describe()
	description.ID = "canary"
	return description
}

func (canaryScheme) IsTargetIndependent() bool { return true }

var canary = canaryScheme{prepend.New()}

// checkCanaries records in t whether the hazard of c reproduces on the device, in an app that no
// scheme under test has modified. That depends only on the device, so each canary runs there once.
func (r *Runner) checkCanaries(ctx context.Context, slot *deviceSlot, c *fixtures.Case, t *trial.Trial) error {
	if c.Canary == "" {
		return nil
	}
	for _, id := range []string{baselineCase, c.Canary} {
		canaryCase := r.suite.Find(id)
		if canaryCase == nil {
			return fmt.Errorf("the suite has no case %s", id)
		}
		result, err := slot.canaries.getOrBuild(ctx, id, func() (trial.Trial, error) {
			result := r.runAttempt(ctx, slot, Job{Case: canaryCase, Scheme: canary})
			// The canary is part of the harness, so a violation is a fault, and must not be cached.
			if result.Verdict == trial.Error || result.Violation != "" {
				return result, errors.New(result.Reason)
			}
			return result, nil
		})
		if err != nil {
			return fmt.Errorf("canary %s: %w", id, err)
		}
		t.Files["canary.log"] = []byte(strings.Join(result.Log, "\n") + "\n")
		t.Preconditions = append(t.Preconditions, checkCanaryResult(canaryCase, &result))
		if !t.PreconditionsMet() {
			break
		}
	}
	return nil
}

// checkCanaryResult compares the canary's trial t with c.ExpectedFailure, or expects a pass if there is none.
func checkCanaryResult(c *fixtures.Case, t *trial.Trial) trial.PreconditionCheck {
	check := trial.NewCheck(trial.CanaryCheckPrefix+c.ID, string(trial.Fixed), string(t.Outcome))
	check.Satisfied = t.Verdict == trial.Pass
	if t.Verdict == trial.Inconclusive {
		check.Actual = "no result"
	}
	if t.Reason != "" {
		check.Actual += " (" + t.Reason + ")"
	}
	if failure := c.ExpectedFailure; failure != nil {
		check.Expected = strings.Join(failure.Outcomes, " or ")
		check.Satisfied = t.Verdict == trial.Fail && slices.Contains(failure.Outcomes, string(t.Outcome)) &&
			(t.Outcome != trial.Crash || strings.Contains(t.FirstFailedStep().Signature(), failure.Signature))
	}
	return check
}

func newClassesCheck(name string, expected, actual []string) trial.PreconditionCheck {
	formatClasses := func(classes []string) string {
		return cmp.Or(strings.Join(slices.Sorted(slices.Values(classes)), ", "), "none")
	}
	return trial.NewCheck(name, formatClasses(expected), formatClasses(actual))
}

// intersectClasses returns the elements of classes that are in others. It is nil only if classes is.
func intersectClasses(classes, others []string) []string {
	return slices.DeleteFunc(slices.Clone(classes), func(class string) bool { return !slices.Contains(others, class) })
}
