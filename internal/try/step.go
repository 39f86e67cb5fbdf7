package try

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/runner/trial"
)

// beginStart kills the app's processes, records another start, and returns the index of its first log line.
func (s *installSession) beginStart(ctx context.Context) (int, error) {
	if err := s.app.Stop(ctx); err != nil {
		return 0, err
	}
	from, err := s.syncLog(ctx)
	storedIndex := len(s.formatLog())
	s.Starts = append(s.Starts, trial.Start{From: storedIndex, To: storedIndex})
	return from, err
}

// syncLog waits until every line that was logged so far has arrived, and returns the line count.
func (s *installSession) syncLog(ctx context.Context) (int, error) {
	err := s.app.SyncLog(ctx)
	return len(s.app.Log.Lines()), err
}

// amFailure matches an error message of am, which exits with 0 on most errors.
var amFailure = regexp.MustCompile(`(?m)^(Error\b|java\.lang\.SecurityException).*`)

func (s *installSession) launchApp(ctx context.Context) error {
	output, err := s.runCommands(ctx, s.Start)
	if failure := amFailure.FindString(output); err == nil && failure != "" {
		err = fmt.Errorf("%s: %s", s.Start, strings.TrimSpace(failure))
	}
	return err
}

func (s *installSession) startAndProbe(ctx context.Context, build string) error {
	from, err := s.beginStart(ctx)
	if err != nil {
		return err
	}
	if s.Test != nil {
		return s.runInstrumentation(ctx, build, from)
	}
	err = s.launchApp(ctx)
	if err == nil && build == fixBuild && s.Reapply {
		from, err = s.applyPatch(ctx, from) // the code that ran before the patch is old by design
	}
	if err != nil {
		return err
	}
	return s.runProbe(ctx, build, from)
}

func (s *installSession) deliverPatch(ctx context.Context) error {
	s.Patches = append(s.Patches, trial.Patch{Build: fixBuild, File: s.PatchName, Bytes: len(s.Patch), Hot: s.Hot})
	from, err := s.beginStart(ctx)
	if err != nil {
		return err
	}
	if err := s.device.ADB().Push(ctx, s.getPatchPath(), s.Patch, 0o644); err != nil {
		return err
	}
	if err := s.launchApp(ctx); err != nil {
		return err
	}
	if from, err = s.applyPatch(ctx, from); err != nil || !s.Hot || s.Test != nil {
		return err // an instrumentation test always gets a new process
	}
	if s.Commands == nil { // without probe commands, only a second launch makes the app run its code again
		if err := s.launchApp(ctx); err != nil {
			return err
		}
	}
	return s.runProbe(ctx, fixBuild, from)
}

// applyPatch makes the running app apply the patch, and returns the index of the next log line.
func (s *installSession) applyPatch(ctx context.Context, from int) (int, error) {
	if _, err := s.runCommands(ctx, s.Apply...); err != nil {
		return 0, err
	}
	var patterns []*regexp.Regexp
	if s.Applied != nil {
		patterns = []*regexp.Regexp{s.Applied, s.Refused}
	}
	lines, err := s.waitForMatch(ctx, from, "", patterns...)
	if err != nil {
		return 0, err
	}
	step := trial.Step{Action: trial.Apply, Build: fixBuild}
	if line, ok := findMatch(s.Refused, "", lines...); ok {
		step.SchemeStatus = &trial.SchemeStatus{Text: line}
	} else if line, ok := findMatch(s.Applied, "", lines...); ok {
		step.SchemeStatus = &trial.SchemeStatus{Active: true, Text: line}
	}
	// The app is not yet patched when it starts, so its own bug may still crash it.
	return from + len(lines), s.recordStep(step, lines, step.SchemeStatus != nil, s.Steps[0].Expectation.Crash != "")
}

func (s *installSession) runProbe(ctx context.Context, build string, from int) error {
	output, commandErr := s.runCommands(ctx, s.Commands...)
	if output != "" {
		s.saveOutput("probe", output)
	}
	lines, err := s.waitForMatch(ctx, from, output, s.Expect, s.Bug)
	if err != nil {
		return err
	}
	if commandErr != nil && len(logcat.ParseCrashes(lines)) == 0 {
		return commandErr
	}
	step := trial.Step{Action: trial.Probe, Build: build}
	_, hasFix := findMatch(s.Expect, output, lines...)
	_, hasBug := findMatch(s.Bug, output, lines...)
	switch {
	case hasFix && hasBug:
		step.ObservedValues = trial.Values{probeCall: "both " + observedBug + " and " + observedFix}
	case hasFix:
		step.ObservedValues = trial.Values{probeCall: observedFix}
	case hasBug, s.Bug == nil:
		step.ObservedValues = trial.Values{probeCall: observedBug}
	default:
		observed := fmt.Sprintf("something else: neither --expect nor --bug matched within %s", s.MatchTimeout)
		step.ObservedValues = trial.Values{probeCall: observed}
	}
	return s.recordStep(step, lines, hasFix || hasBug, build == baseBuild && hasBug)
}

// saveOutput adds output to the evidence. It copies s.Files, which an earlier trial still refers to.
func (s *installSession) saveOutput(prefix, output string) {
	s.Files = maps.Clone(s.Files)
	s.Files[fmt.Sprintf("%s-%d.txt", prefix, len(s.Starts))] = []byte(output)
}

// recordStep appends step, with the first crash in lines. Unless hasResult, a kill by the system is an error.
// If crashIsBug, a crash is the app's own bug, whose signature the first step defines.
func (s *installSession) recordStep(step trial.Step, lines []logcat.Line, hasResult, crashIsBug bool) error {
	step.Start, s.Starts[len(s.Starts)-1].To = len(s.Starts), len(s.formatLog())
	if crashes := logcat.ParseCrashes(lines); len(crashes) > 0 {
		step.ObservedValues = nil
		step.Crash, step.Hang = trialstep.ConvertCrash(crashes[0])
		if crashIsBug && len(s.Steps) > 0 {
			step.Expectation.Crash = s.Steps[0].Expectation.Crash
		} else if crashIsBug && step.Crash != nil {
			step.Expectation.Crash, _, _ = strings.Cut(step.Crash[len(step.Crash)-1], ":")
		}
	} else if !hasResult {
		// The user's commands and `am instrument` may force-stop the app.
		isUnrequested := func(line logcat.Line, _ int) bool { return !strings.Contains(line.Message, ": stop ") }
		if err := trialstep.CheckSystemKill(lines, isUnrequested); err != nil {
			return err
		}
	}
	s.Steps = append(s.Steps, step)
	if s.FirstFailedStep() != nil {
		return errStepFailed
	}
	return nil
}

// waitForMatch waits until output or a log line matches one of patterns, the app crashes, or MatchTimeout
// elapses. After a further SettleDelay it returns the lines that start at index from. It returns an error
// for a device fault or a missing API.
func (s *installSession) waitForMatch(ctx context.Context, from int, output string, patterns ...*regexp.Regexp) (
	[]logcat.Line, error,
) {
	hasMatch := func(output string, lines ...logcat.Line) bool {
		return slices.ContainsFunc(patterns, func(p *regexp.Regexp) bool {
			_, ok := findMatch(p, output, lines...)
			return ok
		})
	}
	deadline := time.Now().Add(s.MatchTimeout)
	for index, isOver := from, patterns == nil || hasMatch(output); !isOver; index++ {
		line, err := trialstep.WaitForLine(ctx, s.app.Log, index, deadline)
		if err != nil && !errors.Is(err, trialstep.ErrTimeout) {
			return nil, err
		}
		isOver = err != nil || hasMatch("", line) || trialstep.IsFatal(line) || line.IsDeviceFault()
	}
	select {
	case <-time.After(s.SettleDelay):
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	to, err := s.syncLog(ctx)
	lines := s.app.Log.Lines()[from:to]
	return lines, cmp.Or(err, trialstep.CheckMissingAPI(lines), trialstep.CheckDeviceFault(lines, false),
		s.device.CheckFreeSpace(ctx))
}

// findMatch returns the first of lines that pattern matches, as "TAG: message", or else its match in output.
func findMatch(pattern *regexp.Regexp, output string, lines ...logcat.Line) (string, bool) {
	if pattern == nil {
		return "", false
	}
	for _, line := range lines {
		if text := line.Tag + ": " + line.Message; line.Tag != devices.SyncTag && pattern.MatchString(text) {
			return text, true
		}
	}
	return pattern.FindString(output), output != "" && pattern.MatchString(output)
}
