package replay

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/internal/android/probelog"
)

const (
	// runTimeout covers a run and the compiles of its jars on a slow, busy machine.
	runTimeout = 3 * time.Minute
	// probeTimeout is the time after which a probe on a real VM counts as a crash.
	probeTimeout = 10 * time.Second
	// jarDirectory is where the jars go among the app's pushed files.
	jarDirectory = "jars"
	// signalStatusBase plus the signal number is the exit status of a killed process.
	signalStatusBase = 128
)

// executeRun runs a script in a fresh process, whose heap starts with shift objects.
func (in *installation) executeRun(ctx context.Context, run *Run, shift int) *Result {
	result := &Result{Run: run, Err: in.err}
	if result.Err == nil {
		ctx, cancel := context.WithTimeoutCause(ctx, runTimeout, fmt.Errorf("timed out after %s", runTimeout))
		defer cancel()
		if result.Err = in.pushFiles(ctx, run); result.Err == nil {
			result.Err = in.executeScript(ctx, run.Script, shift, result)
		}
		in.needsReinstall = result.Err != nil
	}
	if result.Err != nil {
		result.Err = fmt.Errorf("%s on %s: %w", run, in.device.Spec, result.Err)
	}
	return result
}

func (in *installation) executeScript(ctx context.Context, script Script, shift int, result *Result) error {
	in.runCount++
	end := fmt.Sprintf("%s end %d", in.app.Package, in.runCount)
	// What the VM compiled for an earlier run is in scratch or, from API 26, in oat.
	directory := in.app.Path(jarDirectory)
	output, err := in.device.ADB().Shell(ctx, fmt.Sprintf(
		"rm -r %[1]s/scratch %[1]s/oat 2>/dev/null; mkdir -p %[1]s/scratch && %[2]s; status=$?; %[3]s; exit $status",
		directory, adb.Quote(in.buildCommand(script, directory, shift)...), adb.Quote("log", "-t", probelog.Tag, end)))
	if err != nil {
		return err
	}
	log, err := in.readLogUntil(ctx, end)
	if err != nil {
		return err
	}
	other := result.readOutput(script, output.Text())
	if err := result.readLog(script, in.app.Package, log); err != nil {
		return err
	}
	result.Died = output.Status > signalStatusBase
	if !result.Died && (output.Status != 0 || len(result.Lines) < len(script.listProbeIndexes())) {
		return fmt.Errorf("the VM ended with status %d after %d lines: %.1000s", output.Status, len(result.Lines),
			strings.Join(append(other, result.log...), "; "))
	}
	return nil
}

// buildCommand sets java.class.path and not -cp. An app's runtime has no class path, and with one API 25
// rejects a patch's compiled code, which hides faults.
func (in *installation) buildCommand(script Script, directory string, shift int) []string {
	args := []string{"dalvikvm", "-Xmx256m", "-Djava.class.path=" + in.driver}
	if script.API < apilevel.ART {
		args = append(args, "-Xint:fast")
	} else if script.API >= apilevel.Marshmallow {
		args = append(args, "-Xusejit:false")
	}
	// A call that returns where the compiler removed the code can loop forever. The model reports that itself.
	if script.API >= apilevel.Pie && in.device.Kind != devices.Builtin {
		args = append(args, fmt.Sprint("-Dreplay.probeTimeoutMillis=", probeTimeout.Milliseconds()))
	}
	if sdk := script.State.TargetSDK; sdk != 0 {
		args = append(args, "-Xtarget-sdk-version:"+strconv.Itoa(sdk))
	}
	args = append(args, "patchproof.replay.Driver", in.app.Package, in.path, directory, strconv.Itoa(shift))
	for _, step := range script.Steps {
		args = append(args, string(step))
	}
	return args
}

// readLogUntil returns the app's log since the last call, up to a marker.
func (in *installation) readLogUntil(ctx context.Context, marker string) ([]logcat.Line, error) {
	var lines []logcat.Line
	for {
		line, err := in.app.Log.WaitForLine(ctx, in.logIndex)
		if err != nil {
			return nil, fmt.Errorf("read the log: %w", err)
		}
		in.logIndex++
		if line.Tag == probelog.Tag && strings.TrimSpace(line.Message) == marker {
			return lines, nil
		}
		lines = append(lines, line)
	}
}

// readOutput picks the driver's lines from what the process printed, and returns the others.
func (r *Result) readOutput(script Script, output string) (other []string) {
	r.Lines = []string{}
	probes := script.listProbeIndexes()
	for line := range strings.Lines(output) {
		line = strings.TrimRight(line, "\r\n")
		if len(probes) > 0 && isStepOutput(line, script.Steps[probes[0]]) {
			r.Lines, probes = append(r.Lines, line), probes[1:]
		} else {
			other = append(other, line)
		}
	}
	return other
}

func isStepOutput(line string, step Step) bool {
	rest, found := strings.CutPrefix(line, string(step))
	return found && (strings.HasPrefix(rest, " = ") || strings.HasPrefix(rest, " ! "))
}

// readLog attributes each report of undefined behavior to the step that the driver logged last.
func (r *Result) readLog(script Script, name string, log []logcat.Line) (err error) {
	r.Undefined, r.log = map[int]string{}, []string{}
	probes, current := script.listProbeIndexes(), -1
	for _, line := range log {
		number, announced := strings.CutPrefix(line.Message, name+" step ")
		switch {
		case announced:
			step, _ := strconv.Atoi(strings.TrimSpace(number))
			current = slices.Index(probes, step)
		case line.Tag == probelog.UndefinedTag:
			if current >= 0 && !r.isUndefined(current) {
				r.Undefined[current] = line.Message
			}
		case line.Tag == probelog.MissingAPITag:
			err = errors.Join(err, fmt.Errorf("the built-in runtime lacks %s", line.Message))
		case line.Tag == probelog.HangTag:
			err = errors.Join(err, fmt.Errorf("the program hangs: %s", line.Message))
		default:
			r.addDiagnostic(line)
		}
	}
	return err
}

const maxLogLines, maxLogLineLength = 6, 200

var (
	// diagnosticPattern matches the VMs' messages about linkage errors.
	diagnosticPattern = regexp.MustCompile(`Fatal signal \d+|(Check failed|Class resolved by|Could not find|VFY: ` +
		`|Link of class|Unable to resolve|` +
		`Failed resolving|Incompatible structural|Rejecting|Inlined method|Found duplicate|ClassLoaderContext).*`)
	// volatilePattern matches addresses and directories.
	volatilePattern = regexp.MustCompile(`[(:]?\b0x[0-9a-f]{6,}\)?|/data/[^\s:']*/`)
)

// addDiagnostic stores line in the recording's log if it matches diagnosticPattern, up to maxLogLines.
func (r *Result) addDiagnostic(line logcat.Line) {
	text := volatilePattern.ReplaceAllString(diagnosticPattern.FindString(line.Message), "")
	text = strings.ToValidUTF8(text[:min(len(text), maxLogLineLength)], "")
	if text != "" && (len(r.log) < maxLogLines || line.Priority == 'F' && len(r.log) < 2*maxLogLines) &&
		!slices.Contains(r.log, text) {
		r.log = append(r.log, text)
	}
}
