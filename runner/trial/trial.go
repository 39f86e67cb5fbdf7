// Package trial is the record of one case, one scheme and one device, and the one rule that
// turns what was observed into an outcome and a verdict.
package trial

import (
	"fmt"
	"strings"
	"time"
)

// Outcome is what happened.
type Outcome string

// The outcomes. A trial that never got as far as the patch has none.
const (
	Fixed   Outcome = "fixed"
	Refused Outcome = "refused" // the scheme reported a refusal, and the probe found the app intact
	Stale   Outcome = "stale"   // old code ran
	Corrupt Outcome = "corrupt" // a value that is neither old nor new, or the two mixed
	Crash   Outcome = "crash"
	Hang    Outcome = "hang"
)

// Verdict is what the outcome means.
type Verdict string

// The verdicts.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Unclaimed    Verdict = "unclaimed"    // outside the scheme's claims, and the app is intact
	Inconclusive Verdict = "inconclusive" // no control, an unmet precondition, or unsupported on the device
	Error        Verdict = "error"        // the harness or the device failed
)

// Trial is the record of one trial. Judge fills in Outcome, Verdict and Reason from the rest.
type Trial struct {
	Case      string  `json:"case"`
	Scheme    string  `json:"scheme"`
	Device    string  `json:"device"`
	API       int     `json:"api"`
	TargetSDK int     `json:"target_sdk"`
	Outcome   Outcome `json:"outcome"`
	Verdict   Verdict `json:"verdict"`
	// Reason explains in a sentence why the verdict is not a pass.
	Reason string `json:"reason,omitempty"`
	// Evidence lists the trial's files, relative to the results directory.
	Evidence []string `json:"evidence"`

	// Kind, Fingerprint and ABI are the properties that the device reported.
	Kind        string `json:"kind"`
	Fingerprint string `json:"fingerprint,omitempty"`
	ABI         string `json:"abi,omitempty"`
	// MinorAPI and PageSize are those of devices.Info.
	MinorAPI int    `json:"api_minor,omitempty"`
	PageSize int    `json:"page_size,omitempty"`
	Package  string `json:"package,omitempty"`
	// SchemePath is the manifest that the scheme came from, as the user named it.
	SchemePath string `json:"scheme_path,omitempty"`
	// CasesPath is the directory of the user's own cases, if the case is one of them.
	CasesPath string `json:"cases_path,omitempty"`
	// Command runs the trial again, if `patchproof run` cannot.
	Command string `json:"command,omitempty"`
	// Claimed is whether the scheme claims this API level and every kind of change in the case.
	Claimed bool `json:"claimed"`
	// ChangesNativeCode is whether the case's fix changes a native library, which its control need not load.
	ChangesNativeCode bool `json:"changes_native,omitempty"`

	// MarkerValues has the random marker value of each build, and Values what its probes return.
	MarkerValues map[string]int32  `json:"marks,omitempty"`
	Values       map[string]Values `json:"values,omitempty"`

	Preconditions []PreconditionCheck `json:"arming,omitempty"`
	Patches       []Patch             `json:"patches,omitempty"`
	Starts        []Start             `json:"starts,omitempty"`
	Steps         []Step              `json:"steps,omitempty"`
	// Control is the case's control without the scheme, on the same device. It runs only if the control failed.
	Control *Trial `json:"control,omitempty"`
	// Complete is whether the case's last step was reached.
	Complete bool `json:"complete"`

	// UnsupportedReason is why the device cannot run the trial.
	UnsupportedReason string `json:"obstacle,omitempty"`
	// Violation is how the scheme interfered with the harness.
	Violation string `json:"violation,omitempty"`
	// Error is how the harness or the device failed.
	Error string `json:"error,omitempty"`
	// Explanations are the causes that the built-in runtime reports; a real device reports none.
	Explanations []string `json:"why,omitempty"`

	StartTime time.Time `json:"began"`
	Seconds   float64   `json:"seconds"`
	// Phases has the seconds that each phase took, on a booted Android.
	Phases map[Phase]float64 `json:"phases,omitempty"`
	// Attempts are the earlier runs of this trial, each of which ended in an error.
	Attempts []Trial `json:"attempts,omitempty"`

	// Log has the app's lines of the device's log, and Files are the APKs and patches by name.
	// They are stored beside the record, as its evidence.
	Log   []string          `json:"-"`
	Files map[string][]byte `json:"-"`
}

// Values maps each probe's call to what it returned.
type Values map[string]string

// PreconditionCheck is one precondition of a trial, as read back from the device.
type PreconditionCheck struct {
	Name      string `json:"what"`
	Expected  string `json:"want"`
	Actual    string `json:"found"`
	Satisfied bool   `json:"holds"`
}

// NewCheck returns a check that is satisfied if actual equals expected.
func NewCheck(name, expected, actual string) PreconditionCheck {
	return PreconditionCheck{Name: name, Expected: expected, Actual: actual, Satisfied: actual == expected}
}

// DisplayName returns c.Name as it is shown to users. The check of a canary is "canary in CASE".
func (c PreconditionCheck) DisplayName() string {
	if caseID, isCanary := strings.CutPrefix(c.Name, CanaryCheckPrefix); isCanary {
		return "canary in " + caseID
	}
	return c.Name
}

// Patch is what the scheme built for one delivery.
type Patch struct {
	Build string `json:"build"`
	File  string `json:"file,omitempty"`
	Bytes int    `json:"bytes"`
	// Hot is whether the scheme reports or claims that the patch works without a restart.
	Hot bool `json:"hot,omitempty"`
	// Unsupported is the scheme's reason for building none.
	Unsupported string `json:"unsupported,omitempty"`
}

// Start is one start of the app.
type Start struct {
	Nonce int32 `json:"nonce"`
	// From and To bound its lines in the log.
	From int `json:"from"`
	To   int `json:"to"`
	// TimedOut is whether the process was still running at the start timeout.
	TimedOut bool `json:"timed_out,omitempty"`
	// AttachMicros is how long the scheme took at start-up, by the app's clock.
	AttachMicros int `json:"attach_micros"`
}

// The values of Step.Action.
const (
	Probe    = "probe"
	Apply    = "apply"
	RollBack = "roll-back"
	Settle   = "settle"
	Wait     = "wait"
)

// Step is one action inside the app, with its result.
type Step struct {
	Action string `json:"do"`
	// Start counts the app's starts from 1.
	Start int `json:"start"`
	// Build is the build that was applied, or that the probe must find.
	Build       string      `json:"build,omitempty"`
	Expectation Expectation `json:"want,omitzero"`

	// SchemeStatus is what the scheme reported. It can turn a failure into a refusal, but proves no fix.
	SchemeStatus   *SchemeStatus `json:"said,omitempty"`
	ObservedValues Values        `json:"saw,omitempty"`
	// FailedChecks has "NAME: PROBLEM" for each check of the app's state that failed at a probe.
	FailedChecks []string `json:"failed_checks,omitempty"`
	// Timed is whether the apply, or the start-up before the probe, had a budget. Overrun describes how it exceeded that.
	Timed   bool   `json:"timed,omitempty"`
	Overrun string `json:"overrun,omitempty"`
	// StoredBytes is the size of the app's data, if the step measured it.
	StoredBytes int `json:"stored_bytes,omitempty"`
	// Crash lists the causes of a crash, outermost first.
	Crash []string `json:"crash,omitempty"`
	Hang  string   `json:"hang,omitempty"`
	// Retried is whether the case allowed, and the app got, another start to meet this step.
	Retried bool `json:"retried,omitempty"`
}

// Expectation qualifies what a probe must find.
type Expectation struct {
	// Or is a build that is also accepted if the scheme reports that its patch is not in effect.
	Or string `json:"or,omitempty"`
	// Refused requires that the scheme declined the last patch.
	Refused bool `json:"refused,omitempty"`
	// Crash requires a crash whose signature contains this text: a bug that kills the app.
	Crash string `json:"crash,omitempty"`
}

// SchemeStatus is what a scheme reports: whether it accepted a patch, or whether one is in effect.
type SchemeStatus struct {
	Active bool   `json:"active"`
	Text   string `json:"text,omitempty"`
}

// CauseSeparator separates the causes in a crash's signature.
const CauseSeparator = "; caused by "

// Signature returns a crash's causes on one line.
func (s *Step) Signature() string { return strings.Join(s.Crash, CauseSeparator) }

// Name identifies the trial in messages.
func (t *Trial) Name() string { return fmt.Sprintf("%s with %s on %s", t.Case, t.Scheme, t.Device) }

// Hazard returns the group that the trial's case belongs to.
func (t *Trial) Hazard() string {
	hazard, _, _ := strings.Cut(t.Case, "/")
	return hazard
}
