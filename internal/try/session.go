package try

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/runner/trial"
)

// The names of the builds, of the probe's one call and of its values, as a trial records them.
const (
	baseBuild   = "base"
	fixBuild    = "fix"
	probeCall   = "probe"
	observedBug = "the bug"
	observedFix = "the fix"
)

// installSession is one installation of the app on one device.
type installSession struct {
	*Plan
	trial.Trial
	device   *devices.Device
	app      *devices.App
	cleanups []func(context.Context) error
}

// Run executes p on device, and calls onResult with each trial: try/restart, and from API 24
// try/speed-profile and try/speed. A later trial includes the steps of the earlier ones, and the run
// ends at the first that does not pass. The error is that of onResult, of ctx, or of a cleanup.
func (p *Plan) Run(ctx context.Context, device *devices.Device, onResult func(trial.Trial) error) (err error) {
	s := &installSession{Plan: p, device: device, Trial: trialstep.NewTrial(device, p.Scheme)}
	s.Package, s.TargetSDK, s.Files[p.PatchName] = p.Base.Manifest.Package, p.Base.Manifest.TargetSDK, p.Patch
	s.Claimed = len(p.Scheme.Claims.API) == 0 || p.Scheme.Claims.ContainsAPI(device.API)
	s.Values = map[string]trial.Values{baseBuild: {probeCall: observedBug}, fixBuild: {probeCall: observedFix}}
	s.Trial.Command = FormatCommand(p.Command, device.Spec)
	defer func() {
		for _, cleanup := range slices.Backward(s.cleanups) {
			err = errors.Join(err, cleanup(context.WithoutCancel(ctx)))
		}
	}()
	for _, name := range []string{"restart", profileFilter, "speed"} {
		var stepErr error
		if name == "restart" {
			stepErr = s.patchAndRestart(ctx)
		} else {
			stepErr = s.compileAndProbe(ctx, name)
		}
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		s.finishTrial(name, stepErr)
		canContinue := s.API >= apilevel.Profiles && (s.Verdict == trial.Pass || errors.Is(stepErr, errNoProfile))
		if err := onResult(s.Trial); err != nil || !canContinue {
			return err
		}
	}
	return nil
}

// FormatCommand returns the command line that runs the arguments args of `patchproof try` on the device spec.
func FormatCommand(args []string, spec string) string {
	return adb.Quote(append(slices.Clip(args), "--device", spec)...)
}

var (
	// errNoProfile makes a trial inconclusive, and leaves the app unchanged for the next.
	errNoProfile = fmt.Errorf("%w: writing a profile needs root before API 28", devices.ErrUnsupported)
	// errStepFailed ends a trial at the step that has decided it.
	errStepFailed = errors.New("a step failed")
)

func (s *installSession) finishTrial(name string, err error) {
	s.Case, s.Complete, s.UnsupportedReason = "try/"+name, err == nil, ""
	if errors.Is(err, errStepFailed) {
		err = nil
	}
	if s.app != nil {
		s.Log = s.formatLog()
	}
	trialstep.FinishTrial(&s.Trial, err)
}

// formatLog returns the app's log for the evidence, without the harness's synchronization markers.
func (s *installSession) formatLog() (texts []string) {
	for _, line := range s.app.Log.Lines() {
		if line.Tag != devices.SyncTag {
			texts = append(texts, line.String())
		}
	}
	return texts
}

func (s *installSession) patchAndRestart(ctx context.Context) (err error) {
	if s.Push != "" {
		err = s.reservePatchPath(ctx)
	}
	for _, file := range []*patchfile.File{s.Base, s.Test} {
		if err == nil && file != nil {
			err = s.installAPK(ctx, file)
		}
	}
	if err == nil {
		_, err = s.runCommands(ctx, s.SetUp...)
	}
	if err == nil {
		err = s.startAndProbe(ctx, baseBuild)
	}
	if err == nil {
		err = s.deliverPatch(ctx)
	}
	for i := 0; i < s.Restarts && err == nil; i++ {
		err = s.startAndProbe(ctx, fixBuild)
	}
	return err
}

// installAPK installs file, and sets s.app on its first call. It rejects a package that the device knows,
// even as the retained data of an uninstalled app, since the cleanup would delete that data.
func (s *installSession) installAPK(ctx context.Context, file *patchfile.File) error {
	// Without --user, listing a work profile throws from API 33.
	listed, err := s.device.Shell(ctx, "pm list packages -u --user 0; pm list packages --user 0")
	if err != nil {
		return err
	}
	if slices.Contains(strings.Fields(listed), "package:"+file.Manifest.Package) {
		return fmt.Errorf("%s is already on %s and will not be replaced: uninstall it first", file.Manifest.Package, s.Device)
	}
	app, err := s.device.NewApp(ctx, file.Manifest.Package)
	if err != nil {
		return err
	}
	s.app, s.cleanups = cmp.Or(s.app, app), append(s.cleanups, app.Remove)
	// With root the profile is written later, where a `pm clear` in the set-up cannot remove it.
	if app == s.app && s.device.CheckRoot() != nil {
		app.InstallProfile = new(s.newCompilation(profileFilter))
	}
	return trialstep.InstallAPK(ctx, s.device, app, file.Archive.Bytes())
}

// reservePatchPath checks that s.Push does not exist, and registers the removal of it and its new directories.
func (s *installSession) reservePatchPath(ctx context.Context) error {
	var missing []string
	for name := s.Push; name != "/"; name = path.Dir(name) {
		_, err := s.device.ADB().Stat(ctx, name)
		if err == nil {
			break
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		missing = append(missing, name)
	}
	if len(missing) == 0 {
		return fmt.Errorf("%s is already on %s and will not be replaced", s.Push, s.Device)
	}
	// The app may have moved the file, or created others beside it, so these commands may fail.
	commands := []string{adb.Quote("rm", s.Push)}
	for _, directory := range missing[1:] {
		commands = append(commands, adb.Quote("rmdir", directory))
	}
	s.cleanups = append(s.cleanups, func(ctx context.Context) error {
		_, err := s.device.Shell(ctx, strings.Join(commands, "; ")+"; echo")
		return err
	})
	return nil
}

func (s *installSession) getPatchPath() string { return cmp.Or(s.Push, s.app.Path(s.PatchName)) }

// runCommands runs the user's commands in the device's shell, and returns their output.
func (s *installSession) runCommands(ctx context.Context, commands ...string) (output string, err error) {
	variables := fmt.Sprintf("PACKAGE=%s; PATCH=%s; SCRATCH=%s; ",
		adb.Quote(s.Package), adb.Quote(s.getPatchPath()), adb.Quote(path.Clean(s.app.Path(""))))
	for _, command := range commands {
		text, err := s.device.Shell(ctx, variables+command)
		output += text
		if err != nil {
			return output, err
		}
	}
	return output, nil
}

const profileFilter = "speed-profile"

func (s *installSession) newCompilation(filter string) devices.Compilation {
	return devices.Compilation{Filter: filter, Classes: s.profileClasses, Hot: true}
}

func (s *installSession) compileAndProbe(ctx context.Context, filter string) error {
	if err := s.app.Stop(ctx); err != nil {
		return err
	}
	check, err := trialstep.CompileApp(ctx, s.device, s.app, s.newCompilation(filter))
	if errors.Is(err, devices.ErrUnsupported) && filter == profileFilter {
		return errNoProfile
	}
	if err != nil {
		return err
	}
	s.Preconditions = append(s.Preconditions, check)
	if !check.Satisfied {
		return errStepFailed
	}
	return s.startAndProbe(ctx, fixBuild)
}
