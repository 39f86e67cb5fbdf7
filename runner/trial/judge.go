package trial

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Judge sets the outcome, the verdict and the reason from the rest of the record.
func (t *Trial) Judge() {
	result := t.evaluateSteps()
	t.Outcome = result.outcome
	t.Verdict, t.Reason = t.computeVerdict(result)
}

func (t *Trial) computeVerdict(r evaluation) (Verdict, string) {
	unmetIndex := t.findUnmetPrecondition()
	unbuiltIndex := slices.IndexFunc(t.Patches, func(patch Patch) bool { return patch.Unsupported != "" })
	switch {
	case t.Violation != "":
		return Fail, t.Violation
	case t.UnsupportedReason != "":
		return Inconclusive, t.UnsupportedReason
	case unmetIndex >= 0:
		check := t.Preconditions[unmetIndex]
		return Inconclusive, fmt.Sprintf("precondition not met: %s: expected %s, got %s",
			check.DisplayName(), check.Expected, check.Actual)
	case r.failedStep != nil && !r.patched && t.passesWithoutScheme():
		return Fail, "the scheme breaks the unpatched app: " + r.reason
	case r.failedStep != nil && !r.patched && t.Error != "":
		return Error, t.Error
	case r.failedStep != nil && !r.patched:
		return Inconclusive, "no control: " + r.reason
	// A failed step takes precedence over any later error, so no retry can turn it into a pass.
	case r.failedStep != nil && (t.Claimed || r.outcome != Refused && r.outcome != Fixed):
		return Fail, r.reason
	// A patch that never reached the app tests neither the app's refusal of it nor its recovery from it.
	case t.Claimed && unbuiltIndex >= 0:
		return Fail, fmt.Sprintf("the scheme declined to build patch %d, so the app never received it: %s",
			unbuiltIndex+1, t.Patches[unbuiltIndex].Unsupported)
	case r.failedStep == nil && t.Error != "":
		return Error, t.Error
	case r.failedStep == nil && r.outcome == "":
		return Error, "the trial ended before its last probe"
	case !t.Claimed:
		return Unclaimed, "outside the scheme's claims"
	default:
		return Pass, ""
	}
}

func (t *Trial) passesWithoutScheme() bool { return t.Control != nil && t.Control.Complete }

// NeedsControl reports whether the verdict depends on t.Control, because only the control has failed.
func (t *Trial) NeedsControl() bool {
	r := t.evaluateSteps()
	return r.failedStep != nil && !r.patched && t.Violation == "" && t.UnsupportedReason == "" && t.PreconditionsMet()
}

// FirstFailedStep returns the first step that did not meet its expectation, or nil.
func (t *Trial) FirstFailedStep() *Step { return t.evaluateSteps().failedStep }

// evaluation is the combined result of the steps.
type evaluation struct {
	outcome    Outcome
	failedStep *Step
	reason     string
	patched    bool // whether the control passed and a patch was then delivered
}

// appState is the state of the app after the steps so far.
type appState struct {
	running       string // the build that the last probe found
	expectedCrash string // text in the crash that is that build's own bug
	patchBuild    string // the build of the last patch
	declined      bool   // whether the scheme refused that patch
}

func (t *Trial) evaluateSteps() evaluation {
	var r evaluation
	var app appState
	var last Outcome
	for i := range t.Steps {
		step := &t.Steps[i]
		if step.Action == Apply {
			r.patched = app.running != ""
			app.patchBuild, app.declined = step.Build, step.SchemeStatus != nil && !step.SchemeStatus.Active
		}
		outcome, reason := t.evaluateStep(step, app)
		if reason == "" {
			outcome, reason = t.evaluateChecks(i, outcome)
		}
		switch {
		case reason != "" && step.Retried && step.FailedChecks == nil && (i+1 < len(t.Steps) || t.Error != ""):
		case reason != "":
			r.failedStep, r.reason = step, fmt.Sprintf("start %d: %s", step.Start, reason)
			if r.patched || t.passesWithoutScheme() {
				r.outcome = outcome
			}
			return r
		case step.Action == Probe:
			app.running, app.expectedCrash = cmp.Or(t.findBuild(step.ObservedValues), step.Build), step.Expectation.Crash
			if r.patched {
				last = outcome
			}
		}
	}
	if t.Complete {
		r.outcome = last
	}
	return r
}

// evaluateStep returns the outcome of step, and a reason if step did not meet its expectation.
func (t *Trial) evaluateStep(step *Step, app appState) (Outcome, string) {
	switch {
	case step.Expectation.Crash != "" && strings.Contains(step.Signature(), step.Expectation.Crash):
		return "", ""
	case app.declined && app.expectedCrash != "" && strings.Contains(step.Signature(), app.expectedCrash):
		return Refused, "the scheme declined the patch: " + t.findRefusalReason(step)
	case step.Crash != nil:
		return Crash, "the app crashed: " + step.Signature()
	case step.Hang != "":
		return Hang, "the app hung: " + step.Hang
	case step.Action != Probe:
		return "", ""
	case step.Expectation.Crash != "":
		return Corrupt, fmt.Sprintf("the app did not crash with %q", step.Expectation.Crash)
	}
	actualBuild := t.findBuild(step.ObservedValues)
	declined := app.declined || step.SchemeStatus != nil && !step.SchemeStatus.Active
	switch {
	case actualBuild == "":
		return Corrupt, t.describeMismatch(step)
	case actualBuild == step.Build && !step.Expectation.Refused:
		return Fixed, ""
	case actualBuild == step.Build && declined, actualBuild == step.Expectation.Or && declined:
		return Refused, ""
	case actualBuild == step.Build:
		return Stale, "the scheme accepted a patch that it had to refuse, and the old code ran"
	case actualBuild == app.patchBuild && step.Expectation.Refused:
		return Fixed, "the scheme applied a patch that it had to refuse"
	case actualBuild == app.running && actualBuild != app.patchBuild && app.declined:
		return Refused, "the scheme declined the patch: " + t.findRefusalReason(step)
	case actualBuild == app.running && actualBuild != app.patchBuild && declined:
		return Refused, "the scheme accepted the patch, and then reported that it is not in effect: " +
			t.findRefusalReason(step)
	default:
		return Stale, t.describeMismatch(step)
	}
}

// findBuild returns the name of the build whose values equal observed, or "".
func (t *Trial) findBuild(observed Values) string {
	for _, build := range slices.Sorted(maps.Keys(t.Values)) {
		if len(observed) > 0 && maps.Equal(observed, t.Values[build]) {
			return build
		}
	}
	return ""
}

func (t *Trial) describeMismatch(step *Step) string {
	var parts []string
	expected := t.Values[step.Build]
	for _, call := range slices.Sorted(maps.Keys(expected)) {
		if observed := step.ObservedValues[call]; observed != expected[call] {
			parts = append(parts, fmt.Sprintf("%s returned %q, not %q", call, observed, expected[call]))
		}
	}
	return cmp.Or(strings.Join(parts, "; "), "the probe's values match no build")
}

// findRefusalReason returns the scheme's first reason why the last patch up to lastStep is not in effect.
func (t *Trial) findRefusalReason(lastStep *Step) string {
	var text string
	for i := range t.Steps {
		step := &t.Steps[i]
		if step.Action == Apply {
			text = ""
		}
		if step.SchemeStatus != nil && !step.SchemeStatus.Active {
			text = cmp.Or(text, step.SchemeStatus.Text)
		}
		if step == lastStep {
			break
		}
	}
	return cmp.Or(text, "no reason given")
}

// PreconditionsMet reports whether every precondition check is satisfied.
func (t *Trial) PreconditionsMet() bool { return t.findUnmetPrecondition() < 0 }

func (t *Trial) findUnmetPrecondition() int {
	return slices.IndexFunc(t.Preconditions, func(check PreconditionCheck) bool { return !check.Satisfied })
}
