package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// Recheck executes c again on the log and files of stored, with no device, and returns the resulting
// trial. From stored it trusts only what the evidence cannot show: the random values, the log range of
// each start, and the precondition checks that were read over adb. required is as in Job.
func Recheck(c *fixtures.Case, scheme schemes.Description, stored trial.Trial, required bool) (trial.Trial, error) {
	t, err := replaySteps(c, scheme, stored, required)
	if err == nil && t.NeedsControl() && c.HasChecks() {
		t.Control, err = recheckControl(c, &stored)
		t.Judge()
	}
	return t, err
}

// replaySteps is Recheck without Trial.Control.
func replaySteps(c *fixtures.Case, scheme schemes.Description, stored trial.Trial, required bool) (trial.Trial, error) {
	t := stored
	t.Control = nil
	t.Preconditions, t.Patches, t.Starts, t.Steps, t.Explanations, t.Complete = nil, nil, nil, nil, nil, false
	t.Claimed = required || scheme.Claims.Covers(t.API, c.Changes)
	t.Values = computeExpectedValues(c, t.MarkerValues)
	if stored.Verdict == trial.Error || stored.Starts == nil && stored.Verdict != trial.Pass {
		t.Preconditions = stored.Preconditions
		t.Judge()
		return t, nil
	}

	executor := &evidenceExecutor{stored: &stored, trial: &t, c: c, scheme: scheme}
	for i, text := range stored.Log {
		line, ok := logcat.Parse(text)
		if !ok {
			return t, fmt.Errorf("line %d of the log is not a log line", i+1)
		}
		executor.lines = append(executor.lines, line)
	}
	if c.Canary != "" {
		for _, id := range []string{baselineCase, c.Canary} {
			check, err := executor.getNextCheck(trial.CanaryCheckPrefix + id)
			if err != nil {
				return t, err
			}
			t.Preconditions = append(t.Preconditions, check)
		}
	}
	err := executor.installBuild(context.Background(), fixtures.Base)
	if err == nil {
		err = executeSteps(context.Background(), c, scheme, &t, executor)
	}
	if errors.Is(err, devices.ErrUnsupported) || errors.Is(err, errRecordEnds) && t.UnsupportedReason != "" {
		err = nil
	}
	t.Judge()
	return t, err
}

var errRecordEnds = errors.New("the record ends before the case does")

// evidenceExecutor is the stepExecutor that reads its results from a stored trial.
type evidenceExecutor struct {
	stored, trial *trial.Trial
	c             *fixtures.Case
	scheme        schemes.Description
	lines         []logcat.Line
}

func (e *evidenceExecutor) deliverPatch(context.Context, int) (trial.Patch, string, error) {
	if len(e.trial.Patches) == len(e.stored.Patches) {
		return trial.Patch{}, "", errRecordEnds
	}
	patch := e.stored.Patches[len(e.trial.Patches)]
	if data, found := e.stored.Files[patch.File]; patch.Unsupported == "" && (!found || len(data) != patch.Bytes) {
		return patch, "", fmt.Errorf("%s is not the patch that was delivered", patch.File)
	}
	return patch, patch.File, nil
}

func (e *evidenceExecutor) runApp(context.Context, string, string) (trial.Start, []logcat.Line, error) {
	index := len(e.trial.Starts)
	if index == len(e.stored.Starts) {
		return trial.Start{}, nil, errRecordEnds
	}
	start := e.stored.Starts[index]
	if start.From < 0 || start.From > start.To || start.To > len(e.lines) ||
		index > 0 && start.From < e.trial.Starts[index-1].To {
		return start, nil, fmt.Errorf("start %d has the invalid log range %d to %d", index+1, start.From, start.To)
	}
	return start, e.lines[start.From:start.To], nil
}

func (e *evidenceExecutor) compileApp(_ context.Context, step fixtures.Step) (trial.PreconditionCheck, error) {
	check, err := e.getNextCheck(trial.CompilerFilterCheck)
	return trial.NewCheck(check.Name, apilevel.CompilerFilterName(e.stored.API, step.Object), check.Actual), err
}

// getNextCheck returns the next stored precondition check, which must be called name.
func (e *evidenceExecutor) getNextCheck(name string) (trial.PreconditionCheck, error) {
	if i := len(e.trial.Preconditions); i < len(e.stored.Preconditions) && e.stored.Preconditions[i].Name == name {
		return e.stored.Preconditions[i], nil
	}
	missing := trial.PreconditionCheck{Name: name}
	return missing, fmt.Errorf("%w: no precondition check for %s", errRecordEnds, missing.DisplayName())
}

func (e *evidenceExecutor) installBuild(_ context.Context, build string) error {
	violation, err := inspectAPK(e.stored.Files[build+apkExtension], e.c, e.scheme, e.stored.Package, e.stored.TargetSDK)
	if err != nil {
		return fmt.Errorf("%s%s: %w", build, apkExtension, err)
	}
	e.trial.Violation = cmp.Or(violation, e.trial.Violation)
	return nil
}

func (e *evidenceExecutor) clearData(context.Context) error { return nil }

func (e *evidenceExecutor) damageDeliveredFile(context.Context, trial.Patch, string) error {
	return nil
}
