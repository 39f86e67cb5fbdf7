package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/runner/trial"
)

// deviceExecutor is the stepExecutor for a device.
type deviceExecutor struct {
	trial     *trial.Trial
	artifacts *caseArtifacts
	device    *devices.Device
	app       *devices.App
	timeouts  Timeouts

	// mayBeRunning is whether a process of the app may be alive, or be restarted by the system.
	mayBeRunning bool
	installCount int
}

func (e *deviceExecutor) installBuild(ctx context.Context, build string) error {
	stopTimer := e.trial.StartTimer(trial.BuildPhase)
	prepared, err := e.artifacts.getInstallableBuild(ctx, build, e.trial.TargetSDK)
	stopTimer()
	if err != nil {
		return err
	}
	e.trial.Files[build+apkExtension], e.trial.Violation = prepared.apk, prepared.violation
	for i, split := range prepared.splits {
		e.trial.Files[fmt.Sprintf("%s.split%d%s", build, i+1, apkExtension)] = split
	}
	defer e.trial.StartTimer(trial.InstallPhase)()
	e.app.InstallProfile = findInstallProfile(e.artifacts.c, e.installCount, e.device.API)
	e.installCount++
	return trialstep.InstallAPK(ctx, e.device, e.app, prepared.apk, prepared.splits...)
}

func (e *deviceExecutor) deliverPatch(ctx context.Context, stepIndex int) (trial.Patch, string, error) {
	stopTimer := e.trial.StartTimer(trial.BuildPhase)
	patch, err := e.artifacts.buildPatch(ctx, stepIndex)
	stopTimer()
	record := trial.Patch{Build: e.artifacts.c.Steps[stepIndex].Object, Unsupported: patch.Unsupported}
	if err != nil || patch.Unsupported != "" {
		return record, "", err
	}
	isHot := patch.Hot || isClaimedHot(e.artifacts.scheme.Describe(), e.trial)
	if isHot && e.artifacts.c.JIT && e.device.IsJITDisabled() {
		return record, "", trial.ErrJITDisabled
	}
	record.File = fmt.Sprintf("patch-%d%s", len(e.trial.Patches)+1, patch.Extension)
	record.Bytes, record.Hot = len(patch.Data), patch.Hot
	e.trial.Files[record.File] = patch.Data
	return record, e.app.Path(record.File), e.app.Push(ctx, record.File, patch.Data)
}

func (e *deviceExecutor) compileApp(ctx context.Context, step fixtures.Step) (trial.PreconditionCheck, error) {
	defer e.trial.StartTimer(trial.CompilePhase)()
	if err := e.stopApp(ctx); err != nil {
		return trial.PreconditionCheck{}, err
	}
	return trialstep.CompileApp(ctx, e.device, e.app, newCompilation(step, e.device.API))
}

func (e *deviceExecutor) clearData(ctx context.Context) error { return e.app.ClearData(ctx) }

func (e *deviceExecutor) damageDeliveredFile(ctx context.Context, patch trial.Patch, fault string) error {
	if fault == fixtures.Removed {
		_, err := e.device.Shell(ctx, adb.Quote("rm", e.app.Path(patch.File)))
		return err
	}
	altered, err := corruptPatch(e.trial.Files[patch.File])
	if err != nil {
		return err
	}
	return e.app.Push(ctx, patch.File, altered)
}

// stopApp kills the app's processes, and waits for their last log lines so that those precede the next start.
func (e *deviceExecutor) stopApp(ctx context.Context) error {
	if !e.mayBeRunning {
		return nil
	}
	e.mayBeRunning = false
	if err := e.app.Stop(ctx); err != nil {
		return err
	}
	return e.app.SyncLog(ctx)
}

func (e *deviceExecutor) runApp(ctx context.Context, commands, service string) (trial.Start, []logcat.Line, error) {
	defer e.trial.StartTimer(trial.StartPhase)()
	if err := e.stopApp(ctx); err != nil {
		return trial.Start{}, nil, err
	}
	if err := e.app.Push(ctx, "orders", []byte(commands)); err != nil {
		return trial.Start{}, nil, err
	}
	start := trial.Start{Nonce: rand.Int32(), From: len(e.app.Log.Lines())}
	if err := e.app.StartService(ctx, service, map[string]int32{"nonce": start.Nonce}); err != nil {
		return start, nil, err
	}
	isDone, err := e.waitForProcessExit(ctx, &start)
	if err == nil && !isDone {
		// This call fails on a dying device, whose effect on the app is not the scheme's crash or hang.
		err = e.stopApp(ctx)
	}
	isExit := func(line logcat.Line) bool { _, ok := line.EndedProcess(); return ok }
	if err == nil && start.TimedOut && !slices.ContainsFunc(e.app.Log.Lines()[start.To:], isExit) {
		// A hung app has a process to stop. An app that died with the system server has none.
		err = fmt.Errorf("start %d timed out, and force-stop logged no process exit", len(e.trial.Starts)+1)
	}
	if err == nil {
		err = e.checkInterference(ctx, start)
	}
	if err == nil {
		// On a full disk a scheme refuses a valid patch, and ART interprets what it could not compile.
		err = e.device.CheckFreeSpace(ctx)
	}
	return start, e.app.Log.Lines()[start.From:start.To], err
}

// budgetHangPrefix starts the watchdog's only hang that depends on the device's speed.
const budgetHangPrefix = "start-up was not over"

// checkInterference returns an error if a process of start was killed from outside the app, or start timed out on an
// overloaded machine. The app must be stopped unless the probe has finished.
func (e *deviceExecutor) checkInterference(ctx context.Context, start trial.Start) error {
	lines := e.app.Log.Lines()[start.From:]
	log := parseStartLog(lines[:start.To-start.From], e.app.Package, len(e.trial.Starts)+1, start.Nonce)
	isTimeout := start.TimedOut || strings.HasPrefix(log.hang, trial.ANRHangPrefix) ||
		strings.HasPrefix(log.hang, budgetHangPrefix)
	if log.hang != "" && !isTimeout {
		return nil
	}
	if err := trialstep.CheckExternalKill(lines); err != nil {
		// The app's last line can follow the report of its death. A fault that the log names is more specific.
		syncErr := e.app.SyncLog(ctx)
		lines = e.app.Log.Lines()[start.From:]
		if err := cmp.Or(syncErr, trialstep.CheckDeviceFault(lines, true), trialstep.CheckExternalKill(lines)); err != nil {
			return err
		}
	}
	if !isTimeout {
		return nil
	}
	return trialstep.CheckOverload(ctx, e.app)
}

// waitForProcessExit advances start.To until the started process has exited or another has crashed, and
// reports whether the probe finished. An earlier restart would send the intent to a dying process.
func (e *deviceExecutor) waitForProcessExit(ctx context.Context, start *trial.Start) (isDone bool, err error) {
	deadline, isLogSynced := time.Now().Add(e.timeouts.Start), false
	alive := map[int]bool{}
	var mainPID, exitingPID int
	// The system may restart a second process that has died.
	defer func() { e.mayBeRunning = !isDone || len(alive) > 1 || alive[mainPID] }()
	for start.To = start.From; ; {
		line, err := trialstep.WaitForLine(ctx, e.app.Log, start.To, deadline)
		switch timedOut := errors.Is(err, trialstep.ErrTimeout); {
		case timedOut && (isDone || isLogSynced):
			start.TimedOut = exitingPID == 0
			return isDone, nil
		case timedOut:
			// The log may only be delayed, or the host may have been suspended.
			if err := e.app.SyncLog(ctx); err != nil {
				return isDone, err
			}
			isLogSynced = true
			if exitingPID == 0 {
				deadline = time.Now().Add(e.timeouts.Exit)
			}
			continue
		case err != nil:
			return isDone, err
		}
		start.To++
		if process, ok := line.EndedProcess(); ok && alive[process.PID] {
			alive[process.PID] = false
			if process.PID == mainPID || process.PID == exitingPID {
				return isDone, nil
			}
			continue
		}
		event, pid := parseStartLine(line, e.app.Package, len(e.trial.Starts)+1)
		if pid != 0 {
			alive[pid], mainPID = true, cmp.Or(mainPID, pid)
		}
		pid = cmp.Or(pid, line.PID)
		isDone = isDone || event.Name == probelog.Done
		if line.Tag == probelog.HangTag && alive[pid] && !isDone || line.IsDeviceFault() {
			return isDone, nil
		}
		if exitingPID == 0 && (event.Name == probelog.Done || event.Name == probelog.Hang ||
			alive[pid] && trialstep.IsFatal(line) || strings.HasPrefix(line.Message, "ANR in ")) {
			exitingPID, deadline = pid, time.Now().Add(e.timeouts.Exit)
		}
	}
}
