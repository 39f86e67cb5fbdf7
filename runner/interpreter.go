package runner

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// stepExecutor performs the operations of a case: on a device, or on the evidence of a stored trial.
type stepExecutor interface {
	// deliverPatch puts the patch of the case's step at stepIndex where the app can read it.
	deliverPatch(ctx context.Context, stepIndex int) (patch trial.Patch, path string, err error)
	// runApp starts service with the probe's command file, and waits until its process exits.
	runApp(ctx context.Context, commands, service string) (trial.Start, []logcat.Line, error)
	// compileApp forces a compile state and reads it back.
	compileApp(ctx context.Context, step fixtures.Step) (trial.PreconditionCheck, error)
	installBuild(ctx context.Context, build string) error
	clearData(ctx context.Context) error
	// damageDeliveredFile alters or removes the file of patch on the device, as fault says.
	damageDeliveredFile(ctx context.Context, patch trial.Patch, fault string) error
}

// stepInterpreter turns a case's steps into app starts, and their log into the trial's steps.
type stepInterpreter struct {
	c        *fixtures.Case
	scheme   schemes.Description
	trial    *trial.Trial
	executor stepExecutor

	installedBuild   string
	compilerFault    string
	appImageClasses  []string // the classes that must be in the app image, or nil if none is forced
	isUserDataSeeded bool
	pending          pendingStart
}

// pendingStart collects what the app is to do in its next start.
type pendingStart struct {
	actions       []probeAction
	oatFault      string
	alteredMarker int32          // the marker value to alter in the stored patch, or 0
	fault         fixtures.Fault // to inject during the delivery of a patch
	isRemote      bool
}

// probeAction is a step that happens inside the app.
type probeAction struct {
	trial.Step
	command   []string // nil for a patch that the scheme declined to build
	isEarly   bool
	hasChecks bool
	measure   fixtures.Quantity // only the first action of a start has one
}

// countResults returns the number of results that the probe reports: a value for each call, the
// checks, then a status.
func (a probeAction) countResults() int {
	if a.hasChecks {
		return len(a.command) + 1
	}
	if a.Action == trial.Probe {
		return len(a.command)
	}
	return min(len(a.command), 1)
}

// executeSteps runs the steps of c until the last one, or the first that decides t.
func executeSteps(ctx context.Context, c *fixtures.Case, scheme schemes.Description, t *trial.Trial,
	executor stepExecutor,
) error {
	s := &stepInterpreter{c: c, scheme: scheme, trial: t, executor: executor, installedBuild: fixtures.Base}
	for i, step := range c.Steps {
		if s.needsNewStart(step) {
			if err := s.flushActions(ctx); err != nil || s.isDecided() {
				return err
			}
		}
		if err := s.executeStep(ctx, i); err != nil || s.isDecided() {
			return err
		}
	}
	err := s.flushActions(ctx)
	t.Complete = err == nil && !s.isDecided()
	return err
}

func (s *stepInterpreter) isDecided() bool {
	t := s.trial
	return t.UnsupportedReason != "" || t.Violation != "" || !t.PreconditionsMet() || t.FirstFailedStep() != nil
}

var inAppVerbs = []fixtures.Verb{
	fixtures.DoProbe, fixtures.DoApply, fixtures.DoRollBack, fixtures.DoSettle, fixtures.DoWait,
}

// needsNewStart reports whether step cannot join the pending start.
func (s *stepInterpreter) needsNewStart(step fixtures.Step) bool {
	// Only a probe with Within may be retried, so it shares its start with no other probe.
	hasProbe := slices.ContainsFunc(s.pending.actions, func(a probeAction) bool { return a.Action == trial.Probe })
	return !slices.Contains(inAppVerbs, step.Verb) || step.Early || step.During != "" || step.Measure != "" ||
		step.Remote != s.pending.isRemote || step.Within > 0 && hasProbe
}

func (s *stepInterpreter) executeStep(ctx context.Context, index int) error {
	switch step := s.c.Steps[index]; step.Verb {
	case fixtures.DoProbe:
		return s.executeProbe(ctx, step)
	case fixtures.DoApply:
		return s.executeApply(ctx, index)
	case fixtures.DoRollBack:
		s.addAction(probeAction{Action: trial.RollBack, command: []string{trial.RollBack}})
		if step.Object != fixtures.LiveRollBack {
			return s.flushActions(ctx)
		}
	case fixtures.DoWait:
		s.addAction(probeAction{Action: trial.Wait, command: []string{trial.Wait, formatMillis(step.Duration())}})
	case fixtures.DoStored:
		s.pending.alteredMarker = s.trial.MarkerValues[s.getLastPatch().Build]
	case fixtures.DoDelivered:
		if patch := s.getLastPatch(); patch.Unsupported == "" {
			return s.executor.damageDeliveredFile(ctx, patch, step.Object)
		}
	case fixtures.DoSettle:
		s.addAction(probeAction{Action: trial.Settle, command: []string{trial.Settle}})
	case fixtures.DoCompiler:
		s.compilerFault = strings.TrimPrefix(step.Object, fixtures.NormalCompiler)
	case fixtures.DoOat:
		s.pending.oatFault = step.Object
	case fixtures.DoCompile:
		return s.executeCompile(ctx, step)
	case fixtures.DoUpgrade:
		s.installedBuild, s.appImageClasses = step.Object, nil
		return s.executor.installBuild(ctx, step.Object)
	case fixtures.DoClear:
		s.isUserDataSeeded = false
		return s.executor.clearData(ctx)
	}
	return nil
}

func (s *stepInterpreter) getLastPatch() trial.Patch { return s.trial.Patches[len(s.trial.Patches)-1] }

func (s *stepInterpreter) addAction(a probeAction) { s.pending.actions = append(s.pending.actions, a) }

func (s *stepInterpreter) addProbe(step fixtures.Step) {
	command := []string{trial.Probe}
	for _, probe := range s.c.Probes {
		command = append(command, probe.Call)
	}
	expectation := trial.Expectation{Or: step.Or, Refused: step.Refused, Crash: step.Crash}
	s.addAction(probeAction{
		Action: trial.Probe, Build: step.Object, Expectation: expectation,
		command: command, hasChecks: s.c.HasChecks(), measure: step.Measure,
	})
	s.pending.isRemote = step.Remote
}

func (s *stepInterpreter) executeProbe(ctx context.Context, step fixtures.Step) error {
	s.addProbe(step)
	if step.Within == 0 && step.Crash == "" {
		return nil
	}
	for retriesLeft := step.Within - 1; ; retriesLeft-- {
		if err := s.flushActions(ctx); err != nil {
			return err
		}
		failed := s.trial.FirstFailedStep()
		if retriesLeft <= 0 || failed != &s.trial.Steps[len(s.trial.Steps)-1] || failed.Action != trial.Probe ||
			failed.FailedChecks != nil {
			return nil
		}
		failed.Retried = true
		s.addProbe(step)
	}
}

func (s *stepInterpreter) executeApply(ctx context.Context, index int) error {
	step := s.c.Steps[index]
	patch, path, err := s.executor.deliverPatch(ctx, index)
	if err != nil {
		return err
	}
	patch.Hot = patch.Hot || isClaimedHot(s.scheme, s.trial)
	s.trial.Patches = append(s.trial.Patches, patch)
	a := probeAction{Action: trial.Apply, Build: step.Object, command: []string{trial.Apply, path}, isEarly: step.Early}
	if step.Measure != "" {
		a.measure, a.command = step.Measure, append(a.command, applyBudget.String())
	}
	if patch.Unsupported != "" {
		a.command, a.SchemeStatus = nil, &trial.SchemeStatus{Text: patch.Unsupported}
	} else {
		s.pending.fault = step.During
	}
	s.addAction(a)
	if step.Early {
		return nil
	}
	if !patch.Hot || s.c.Stateful || step.During != "" {
		return s.flushActions(ctx)
	}
	// A hot patch must also work in this process, whatever the following steps do.
	rest := s.c.Steps[index+1:]
	next := slices.IndexFunc(rest, func(step fixtures.Step) bool { return step.Verb == fixtures.DoProbe })
	switch {
	case next <= 0 || rest[next].Within != 0:
	case rest[next].Object == step.Object:
		s.addProbe(fixtures.Step{Object: step.Object, Or: rest[next].Or})
	case rest[next].Refused && s.c.HasChecks():
		// Nor may a patch that has to be refused take effect in this process.
		s.addProbe(fixtures.Step{Object: rest[next].Object, Refused: true})
	}
	return nil
}

// isClaimedHot reports whether scheme claims that every patch of t works in the process that applies it.
func isClaimedHot(scheme schemes.Description, t *trial.Trial) bool {
	return scheme.Claims.Hot && t.Claimed
}

func (s *stepInterpreter) executeCompile(ctx context.Context, step fixtures.Step) error {
	check, err := s.executor.compileApp(ctx, step)
	if err != nil {
		return err
	}
	s.addCheck(check)
	s.appImageClasses = nil
	if step.Image == nil {
		return nil
	}
	// A scheme that omits a class from its APK has removed the hazard for that class.
	defined, err := listAPKClasses(s.trial.Files[s.installedBuild+apkExtension])
	s.appImageClasses = intersectClasses(step.Image, defined)
	return err
}

func (s *stepInterpreter) addCheck(check trial.PreconditionCheck) {
	s.trial.Preconditions = append(s.trial.Preconditions, check)
}

// flushActions starts the app if any action is pending, and records the results.
func (s *stepInterpreter) flushActions(ctx context.Context) error {
	pending, t := s.pending, s.trial
	if len(pending.actions) == 0 {
		return nil
	}
	s.pending = pendingStart{}
	startNumber, service, compilerFault := len(t.Starts)+1, fixtures.ProbeService, s.compilerFault
	if pending.isRemote {
		service = fixtures.RemoteService
	}
	if pending.fault == fixtures.Kill {
		compilerFault = "stalled"
	}
	commands, err := s.formatProbeCommands(startNumber, pending, compilerFault)
	if err != nil {
		return err
	}
	start, lines, err := s.executor.runApp(ctx, commands, service)
	if err != nil {
		return err
	}
	s.isUserDataSeeded = true
	log := parseStartLog(lines, t.Package, startNumber, start.Nonce)
	start.AttachMicros = log.attachMicros
	t.Starts = append(t.Starts, start)
	for _, explanation := range log.explanations {
		if !slices.Contains(t.Explanations, explanation) {
			t.Explanations = append(t.Explanations, explanation)
		}
	}
	err = cmp.Or(trialstep.CheckMissingAPI(log.appLines), trialstep.CheckDeviceFault(lines, compilerFault != ""),
		log.checkUsable(lines, pending.actions, s.scheme.Exits))
	if err != nil {
		return err
	}
	if s.appImageClasses != nil && log.hasBegun {
		name := fmt.Sprintf("classes in the app image at start %d", startNumber)
		s.addCheck(newClassesCheck(name, s.appImageClasses, log.appImageClasses))
	}
	// The probe confirms every fault but a kill, so a missing confirmation fails the precondition.
	if log.faultInEffect != "" || log.isDone && pending.fault != "" && pending.fault != fixtures.Kill {
		s.addCheck(trial.NewCheck(string(pending.fault), "true", log.faultInEffect))
	}
	log.recordSteps(t, pending.actions, s.scheme.Exits)
	return nil
}
