// Package trialstep is the step and fault handling that the runner and `patchproof try` share. It
// separates what a scheme did from what the device did.
package trialstep

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// NewTrial starts the record of a trial of scheme on device.
func NewTrial(device *devices.Device, scheme schemes.Description) trial.Trial {
	return trial.Trial{
		Scheme: scheme.ID, SchemePath: scheme.Path, StartTime: time.Now(), Files: map[string][]byte{},
		Device: device.Spec, API: device.API, Kind: string(device.Kind), Fingerprint: device.Fingerprint, ABI: device.ABI,
		MinorAPI: device.MinorAPI, PageSize: device.PageSize,
	}
}

// FinishTrial judges t, whose steps ended with err. A devices.ErrUnsupported makes t inconclusive.
func FinishTrial(t *trial.Trial, err error) {
	if errors.Is(err, devices.ErrUnsupported) {
		t.UnsupportedReason = err.Error()
	} else if err != nil {
		t.Error = err.Error()
	}
	t.Seconds = time.Since(t.StartTime).Seconds()
	t.Judge()
}

// deviceStateFailure matches the package manager's codes that describe the device's state, not the APK.
var deviceStateFailure = regexp.MustCompile(`^INSTALL_FAILED_(INSUFFICIENT_STORAGE|INTERNAL_ERROR|ALREADY_EXISTS|` +
	`UID_CHANGED|CONTAINER_ERROR|MEDIA_UNAVAILABLE|INVALID_URI|VERIFICATION_TIMEOUT)`)

// InstallAPK installs apk and splits as app. If a working device rejects apk, the error is a devices.ErrUnsupported.
func InstallAPK(ctx context.Context, device *devices.Device, app *devices.App, apk []byte, splits ...[]byte) error {
	err := app.Install(ctx, apk, splits...)
	if failure, ok := errors.AsType[*devices.InstallError](err); ok && !deviceStateFailure.MatchString(failure.Code) {
		// The compiler fails on a full disk with the same code as on an APK that it rejects.
		return cmp.Or(device.CheckFreeSpace(ctx), fmt.Errorf("%w: %w", devices.ErrUnsupported, err))
	}
	return err
}

// CompileApp compiles app and reads its filter back. A different filter on a full disk is an error.
func CompileApp(ctx context.Context, device *devices.Device, app *devices.App, c devices.Compilation) (
	trial.PreconditionCheck, error,
) {
	actual, err := app.Compile(ctx, c)
	if err == nil && actual != c.Filter {
		err = device.CheckFreeSpace(ctx)
	}
	return trial.NewCheck(trial.CompilerFilterCheck, c.Filter, actual), err
}

// ErrTimeout is the error of WaitForLine when its deadline has passed.
var ErrTimeout = errors.New("timed out waiting for a log line")

// WaitForLine waits for the line of log at index. A line that has arrived is returned even after deadline.
func WaitForLine(ctx context.Context, log *devices.Log, index int, deadline time.Time) (logcat.Line, error) {
	ctx, cancel := context.WithDeadlineCause(ctx, deadline, ErrTimeout)
	defer cancel()
	return log.WaitForLine(ctx, index)
}

// IsFatal reports whether line announces the end of a process: a crash, an ANR or a missing API.
func IsFatal(line logcat.Line) bool {
	return line.Tag == probelog.MissingAPITag || len(logcat.ParseCrashes([]logcat.Line{line})) > 0
}

// ConvertCrash returns crash as trial.Step records it: an ANR is a hang, and anything else has causes.
func ConvertCrash(crash logcat.Crash) (causes []string, hang string) {
	switch {
	case crash.Kind == logcat.ANR:
		return nil, trial.ANRHangPrefix + strings.Join(crash.Causes, "; ")
	case len(crash.Causes) == 0:
		return []string{trial.UnknownCauseCrash}, ""
	}
	return crash.Causes, ""
}

// CheckMissingAPI returns a devices.ErrUnsupported if lines report an API that the guest does not implement.
func CheckMissingAPI(lines []logcat.Line) error {
	for _, line := range slices.Backward(lines) {
		if line.Tag == probelog.MissingAPITag {
			return fmt.Errorf("%w: %s%s%s", devices.ErrUnsupported, missingAPIPrefix, line.Message, missingAPISuffix)
		}
	}
	return nil
}

const missingAPIPrefix, missingAPISuffix = "the app uses ", ", which is not implemented"

// ParseMissingAPI returns the name of the API in a reason that contains an error of CheckMissingAPI, or "".
func ParseMissingAPI(reason string) string {
	_, rest, _ := strings.Cut(reason, missingAPIPrefix)
	if name, _, found := strings.Cut(rest, missingAPISuffix); found {
		return name
	}
	return ""
}

// killedDexopt matches the message of dvmOptimizeDexFile for a child that SIGKILL terminated.
var killedDexopt = regexp.MustCompile(`^DexOpt: --- END .* --- status=0x0009`)

// CheckDeviceFault returns an error if lines show a device fault. A scheme that forges such a line gets
// an error, which never passes. A killed compiler is a fault unless isCompilerFaultInjected, because
// ART then interprets the patch, which hides the effect of compiling it.
func CheckDeviceFault(lines []logcat.Line, isCompilerFaultInjected bool) error {
	for _, line := range lines {
		isCompilerKilled := line.Tag == probelog.KilledTag || killedDexopt.MatchString(line.Message)
		if line.IsDeviceFault() || isCompilerKilled && !isCompilerFaultInjected {
			return fmt.Errorf("device fault: %s", line.Message)
		}
	}
	return nil
}

// CheckSystemKill returns an error if the activity manager killed a process in a line that isRelevant
// accepts. It is for a step that has no result, crash or hang.
func CheckSystemKill(lines []logcat.Line, isRelevant func(line logcat.Line, pid int) bool) error {
	for _, line := range lines {
		process, ok := line.EndedProcess()
		if ok && isSystemKill(line) && isRelevant(line, process.PID) {
			return fmt.Errorf("the system killed the app: %s", line.Message)
		}
	}
	return nil
}

func isSystemKill(line logcat.Line) bool { return strings.HasPrefix(line.Message, "Killing ") }

// CheckExternalKill returns an error if lines show the start and the death of a process, and no cause: no crash, no
// exit, and no signal from the app or the activity manager. The kernel's low-memory killer leaves no line in the log.
func CheckExternalKill(lines []logcat.Line) error {
	var deaths []logcat.Process
	isUnexplained := map[int]bool{}
	for _, line := range lines {
		if process, ok := line.StartedProcess(); ok {
			isUnexplained[process.PID] = true
		} else if process, ok := line.EndedProcess(); ok && isSystemKill(line) {
			delete(isUnexplained, process.PID)
		} else if ok {
			deaths = append(deaths, process)
		}
	}
	for _, process := range deaths {
		hasCause := func(line logcat.Line) bool { return line.IsVoluntaryExit(process.PID) || IsFatal(line) }
		if isUnexplained[process.PID] && !slices.ContainsFunc(lines, hasCause) {
			return fmt.Errorf("%s (pid %d) was killed from outside the app, or ended by native code: the log has no cause",
				process.Name, process.PID)
		}
	}
	return nil
}
