package try

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// runInstrumentation probes with the user's test, which starts the app itself.
func (s *installSession) runInstrumentation(ctx context.Context, build string, from int) error {
	args := []string{"am", "instrument", "-w", "-r"}
	if s.TestClass != "" {
		args = append(args, "-e", "class", s.TestClass)
	}
	output, err := s.device.Shell(ctx, adb.Quote(append(args, s.testRunner)...))
	s.saveOutput("instrument", output)
	observed, parseErr := parseTestOutput(output)
	step := trial.Step{Action: trial.Probe, Build: build}
	switch {
	case errors.Is(err, context.DeadlineExceeded) && ctx.Err() == nil:
		step.Hang = "the instrumentation test did not end"
	case parseErr != nil:
		return cmp.Or(err, parseErr)
	default:
		step.ObservedValues = trial.Values{probeCall: observed}
	}
	lines, err := s.waitForMatch(ctx, from, "")
	if err != nil {
		return err
	}
	return s.recordStep(step, lines, observed == observedFix, build == baseBuild)
}

// The output of `am instrument -r`. A test ends with status 0 if it passes, -1 or -2 if it fails, and -3 or -4
// if it is skipped. The whole run ends with Activity.RESULT_OK, which is -1.
var (
	testsEnded       = regexp.MustCompile(`(?m)^INSTRUMENTATION_CODE: (-?\d+)`)
	testFailed       = regexp.MustCompile(`(?m)^(INSTRUMENTATION_(STATUS_CODE: -[12]\s*$|RESULT: shortMsg=)|FAILURES!!!)`)
	testPassed       = regexp.MustCompile(`(?m)^INSTRUMENTATION_STATUS_CODE: 0\s*$`)
	testRunnerOutput = regexp.MustCompile(`(?m)^(INSTRUMENTATION_STATUS: numtests=|OK \(\d+ test)`)
)

// parseTestOutput returns observedFix if the tests in output passed, and observedBug if they failed.
func parseTestOutput(output string) (string, error) {
	switch end := testsEnded.FindStringSubmatch(output); {
	case end == nil:
		return "", fmt.Errorf("am instrument: %s", textutil.TruncateText(strings.TrimSpace(output)))
	case end[1] != "-1", testFailed.MatchString(output):
		return observedBug, nil
	case testRunnerOutput.MatchString(output) && !testPassed.MatchString(output):
		return "", errors.New("am instrument ran no test")
	}
	return observedFix, nil
}
