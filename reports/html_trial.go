package reports

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/runner/trial"
)

// trialView is one trial as the page shows it.
type trialView struct {
	Case          string        `json:"case"`
	Scheme        string        `json:"scheme"`
	Device        string        `json:"device"`
	Kind          string        `json:"kind"`
	API           int           `json:"api"`
	TargetSDK     int           `json:"target"`
	Verdict       trial.Verdict `json:"verdict"`
	Outcome       trial.Outcome `json:"outcome,omitempty"`
	Reason        string        `json:"reason,omitempty"`
	Known         string        `json:"known,omitempty"`
	IsFlaky       bool          `json:"flaky,omitempty"`
	IsSkipped     bool          `json:"skipped,omitempty"`
	HasChecks     bool          `json:"checked,omitempty"`
	Seconds       float32       `json:"seconds"`
	PatchBytes    int           `json:"bytes,omitempty"`
	AttachMicros  int           `json:"micros,omitempty"`
	Preconditions [][]string    `json:"preconditions,omitempty"`
	Steps         []stepView    `json:"steps,omitempty"`
	// HasPreviousSteps replaces Steps and Preconditions that equal those of the preceding trial, as on adjacent levels.
	HasPreviousSteps bool         `json:"same_steps,omitempty"`
	Control          *controlView `json:"control,omitempty"`
	Explanations     []string     `json:"why,omitempty"`
	Log              []string     `json:"log,omitempty"`
	Attempts         [][]string   `json:"attempts,omitempty"` // the error, then the evidence
	Evidence         []string     `json:"evidence,omitempty"`
	Rerun            string       `json:"rerun"`
}

// controlView is the control that ran without the scheme.
type controlView struct {
	Result string     `json:"result"`
	Steps  []stepView `json:"steps,omitempty"`
}

type stepView struct {
	Start        int               `json:"start"`
	Action       string            `json:"do"`
	Build        string            `json:"build,omitempty"`
	Expectation  trial.Expectation `json:"want,omitzero"`
	SchemeStatus string            `json:"status,omitempty"`
	Observations []string          `json:"observed,omitempty"`
	IsRetried    bool              `json:"retried,omitempty"`
	// State is a key of stepResults in trial.js, or empty for a step that has no result of its own.
	State string `json:"state,omitempty"`
}

// newTrialView returns the view of t, whose entry is e. hasChecks is whether the probe of its suite checks the app.
func newTrialView(e *Entry, t *trial.Trial, hasChecks bool) trialView {
	v := trialView{
		Case: t.Case, Scheme: t.Scheme, Device: t.Device, Kind: t.Kind, API: t.API, TargetSDK: t.TargetSDK,
		Verdict: t.Verdict, Reason: t.Reason, Seconds: float32(t.Seconds), PatchBytes: e.PatchBytes,
		Explanations: t.Explanations, Log: t.DiagnosticLogLines(), Evidence: filterEvidencePaths(t.Evidence),
		Rerun: t.RerunCommand(), IsSkipped: e.Skipped, HasChecks: hasChecks,
	}
	if t.Outcome.ExplainsVerdict(t.Verdict) {
		v.Outcome = t.Outcome
	}
	if t.Kind != string(devices.Builtin) { // the model's clock is simulated
		v.AttachMicros = e.AttachMicros
	}
	for _, check := range t.Preconditions {
		satisfied := map[bool]string{true: "yes", false: "NO"}[check.Satisfied]
		v.Preconditions = append(v.Preconditions, []string{check.DisplayName(), check.Expected, check.Actual, satisfied})
	}
	failedState := map[trial.Verdict]string{trial.Fail: "failed", trial.Unclaimed: "unclaimed"}[t.Verdict]
	v.Steps = newStepViews(t, cmp.Or(failedState, "undecided"), hasChecks)
	if control := t.Control; control != nil {
		v.Control = &controlView{describeControl(control), newStepViews(control, "undecided", hasChecks)}
	}
	for _, attempt := range t.Attempts {
		v.Attempts = append(v.Attempts, append([]string{attempt.Reason}, filterEvidencePaths(attempt.Evidence)...))
	}
	return v
}

func describeControl(control *trial.Trial) string {
	switch {
	case control.Complete:
		return "Without the scheme, the control passes on this device. So the cause is in the scheme."
	case control.UnsupportedReason != "":
		return "The control cannot run without the scheme either: " + control.UnsupportedReason
	}
	return "The control fails without the scheme too. So the cause is in the case or the device."
}

// filterEvidencePaths returns the paths that are safe to link to.
func filterEvidencePaths(paths []string) []string {
	return slices.DeleteFunc(paths, func(path string) bool { return !evidencePath.MatchString(path) })
}

// newStepViews returns the steps of t. The one that failed gets failedState, and those after it are not judged.
func newStepViews(t *trial.Trial, failedState string, hasChecks bool) (views []stepView) {
	failedStep, isJudged := t.FirstFailedStep(), true
	for i := range t.Steps {
		step := &t.Steps[i]
		v := stepView{
			Start: step.Start, Action: step.Action, Build: step.Build, Expectation: step.Expectation, IsRetried: step.Retried,
		}
		expected := t.Values[step.Build]
		switch {
		case step == failedStep:
			v.State, isJudged = failedState, false
		case step.Retried:
			v.State = "retried"
		case !isJudged || step.Action != trial.Probe:
		case step.Expectation.Or != "" && !maps.Equal(step.ObservedValues, expected):
			v.State, expected = "allowed", t.Values[step.Expectation.Or]
		default:
			v.State = "met"
		}
		if step.SchemeStatus != nil {
			v.SchemeStatus = step.SchemeStatus.String()
		}
		v.Observations = listObservations(step, expected, hasChecks)
		if v.State == "allowed" {
			v.Observations = slices.Insert(v.Observations, len(step.ObservedValues),
				"these are the values of "+step.Expectation.Or)
		}
		views = append(views, v)
	}
	return views
}

func listObservations(step *trial.Step, expected trial.Values, hasChecks bool) (lines []string) {
	for _, call := range slices.Sorted(maps.Keys(step.ObservedValues)) {
		line := fmt.Sprintf("%s = %q", call, step.ObservedValues[call])
		if value, isKnown := expected[call]; isKnown && value != step.ObservedValues[call] {
			line += fmt.Sprintf(", not %q", value)
		}
		lines = append(lines, line)
	}
	for _, check := range step.FailedChecks {
		lines = append(lines, "failed check "+check)
	}
	// The probe reports the scheme's status after the checks.
	if hasChecks && step.Action == trial.Probe && step.SchemeStatus != nil && step.FailedChecks == nil {
		lines = append(lines, "checks passed")
	}
	if step.Overrun != "" {
		lines = append(lines, "over budget: "+step.Overrun)
	} else if step.Timed {
		lines = append(lines, "within budget")
	}
	if step.StoredBytes != 0 {
		lines = append(lines, fmt.Sprintf("%d bytes stored", step.StoredBytes))
	}
	if step.Crash != nil {
		lines = append(lines, "crash: "+step.Signature())
	}
	if step.Hang != "" {
		lines = append(lines, "hang: "+step.Hang)
	}
	return lines
}
