package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// The evidence of Trial.Control in Trial.Files: its log, and its own files under a prefix.
const (
	controlLogFile    = "control.log"
	controlFilePrefix = "control-"
)

// noScheme builds a case's app without any scheme.
type noScheme struct{}

func (noScheme) Describe() schemes.Description {
	return schemes.Description{ID: "no-scheme", Shim: fixtures.ProbePackage + ".NoShim"}
}

func (noScheme) Prepare(_ context.Context, base schemes.Build) ([]byte, error) { return base.APK() }

func (noScheme) Patch(context.Context, schemes.Fix) (schemes.Patch, error) {
	return schemes.Patch{}, errors.ErrUnsupported
}

// truncateToControl returns c with only the steps before its first patch.
func truncateToControl(c *fixtures.Case) *fixtures.Case {
	control := *c
	control.Canary = ""
	control.Steps = c.Steps[:slices.IndexFunc(c.Steps, func(s fixtures.Step) bool { return s.Verb == fixtures.DoApply })]
	return &control
}

// runControl records in t whether the control of c passes without a scheme. That depends only on the
// device, so it runs there once.
func (r *Runner) runControl(ctx context.Context, slot *deviceSlot, c *fixtures.Case, t *trial.Trial) error {
	key := artifactsKey{c: c, targetSDK: t.TargetSDK}
	control, err := slot.controls.getOrBuild(ctx, key, func() (trial.Trial, error) {
		control := trialstep.NewTrial(slot.device, noScheme{}.Describe())
		control.Case, control.TargetSDK = c.ID, t.TargetSDK
		trialstep.FinishTrial(&control, r.runCase(ctx, slot, Job{Case: truncateToControl(c), Scheme: noScheme{}}, &control))
		if control.Error != "" {
			return control, errors.New(control.Error)
		}
		return control, nil
	})
	if err != nil {
		return fmt.Errorf("the control without the scheme: %w", err)
	}
	t.Files[controlLogFile] = []byte(strings.Join(control.Log, "\n") + "\n")
	for name, data := range control.Files {
		t.Files[controlFilePrefix+name] = data
	}
	t.Control = summarizeControl(control)
	return nil
}

// recheckControl executes the control of c again on the evidence of stored.Control.
func recheckControl(c *fixtures.Case, stored *trial.Trial) (*trial.Trial, error) {
	if stored.Control == nil {
		return nil, errors.New("the control failed, and the record has no control without the scheme")
	}
	control := *stored.Control
	control.Log = strings.FieldsFunc(string(stored.Files[controlLogFile]), func(r rune) bool { return r == '\n' })
	control.Files = map[string][]byte{}
	for name, data := range stored.Files {
		if ownName, found := strings.CutPrefix(name, controlFilePrefix); found {
			control.Files[ownName] = data
		}
	}
	control, err := replaySteps(truncateToControl(c), noScheme{}.Describe(), control, false)
	if err != nil {
		return nil, fmt.Errorf("the control without the scheme: %w", err)
	}
	return summarizeControl(control), nil
}

// summarizeControl returns control as Trial.Control stores it. It has no patch, and so no verdict.
func summarizeControl(control trial.Trial) *trial.Trial {
	control.Verdict, control.Reason, control.Log, control.Files = "", "", nil, nil
	return &control
}
