package certificate

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/runner/trial"
)

// canaryLog is the evidence file with the log of a trial's last canary.
const canaryLog = "canary.log"

// parsedLog is a log, parsed to validate the fields that runner.Recheck copies from the record: the device, the
// canary's outcome and the number of starts.
type parsedLog struct {
	lines []logcat.Line
	// lastStart is the number of the last app start. The fields below describe that start.
	lastStart      int
	observedValues trial.Values
	done           bool
}

func parseLog(log []string) *parsedLog {
	parsed := &parsedLog{observedValues: trial.Values{}}
	for _, text := range log {
		line, ok := logcat.Parse(text)
		if !ok {
			continue
		}
		parsed.lines = append(parsed.lines, line)
		switch event, _ := probelog.ParseEvent(line); {
		case event.Name == probelog.Begin && event.Start != parsed.lastStart:
			parsed.lastStart, parsed.observedValues, parsed.done = event.Start, trial.Values{}, false
		case event.Name == probelog.Observed:
			call, value, _ := strings.Cut(event.Text, " ")
			parsed.observedValues[call] = value
		case event.Name == probelog.Done:
			parsed.done = true
		}
	}
	return parsed
}

// validateAgainstLogs returns an error if stored contradicts its log or canary.log. rechecked is the result of
// runner.Recheck.
func (a *assessment) validateAgainstLogs(c *fixtures.Case, stored, rechecked *trial.Trial) error {
	trialLog, canary := parseLog(stored.Log), parseLog(strings.Split(string(stored.Files[canaryLog]), "\n"))
	if err := cmp.Or(trialLog.validateDevice(stored), canary.validateDevice(stored)); err != nil {
		return err
	}
	// An error may occur before its start is recorded, and a scheme that forges events may log any start number. Neither
	// verdict counts in the scheme's favor.
	if trialLog.lastStart > len(rechecked.Starts) && stored.Verdict != trial.Error && stored.Verdict != trial.Fail {
		return fmt.Errorf("the log continues to start %d, which the record omits", trialLog.lastStart)
	}
	for build, markerValue := range stored.MarkerValues {
		if markerValue < 1e8 || markerValue >= 1e9 {
			return fmt.Errorf("%d is not a valid marker value for the build %q", markerValue, build)
		}
	}
	// The precondition check at index 1 has the canary's outcome.
	checks, canaryCase := rechecked.Preconditions, a.suite.Find(c.Canary)
	if canaryCase != nil && len(checks) > 1 && checks[1].Satisfied {
		outcome, _, _ := strings.Cut(checks[1].Actual, " ")
		if !canary.hasExpectedFailure(canaryCase, trial.Outcome(outcome)) {
			return fmt.Errorf("%s does not contain the expected failure %q of case %s", canaryLog, outcome, canaryCase.ID)
		}
	}
	return nil
}

// validateDevice returns an error if t has a device kind that can certify, and the log contradicts that device.
func (parsed *parsedLog) validateDevice(t *trial.Trial) error {
	if !CanCertify(devices.Kind(t.Kind)) {
		return nil
	}
	var started, threaded bool
	for _, line := range parsed.lines {
		if _, ok := line.StartedProcess(); ok {
			started, threaded = true, threaded || line.TID != line.PID
		}
		if line.Tag == "dalvikvm" && t.API >= apilevel.ART {
			return fmt.Errorf("the record has API %d, but the log is from Dalvik", t.API)
		}
	}
	// Android serves `am startservice` on a binder thread. The stub framework has only a main thread.
	if started && !threaded {
		return fmt.Errorf("the device kind is %q, but the log is from the built-in model or a headless VM", t.Kind)
	}
	return nil
}

// hasExpectedFailure reports whether outcome is an expected failure of c, and this canary log confirms it.
func (parsed *parsedLog) hasExpectedFailure(c *fixtures.Case, outcome trial.Outcome) bool {
	if c.ExpectedFailure == nil || !slices.Contains(c.ExpectedFailure.Outcomes, string(outcome)) || parsed.lastStart == 0 {
		return false
	}
	hasBaseValues := maps.Equal(parsed.observedValues, trial.Values(c.ExpectedValues(fixtures.Base, 0)))
	switch crashes := logcat.ParseCrashes(parsed.lines); outcome {
	case trial.Crash:
		signature := c.ExpectedFailure.Signature
		return !parsed.done && signature == "" || slices.ContainsFunc(crashes, func(crash logcat.Crash) bool {
			return strings.Contains((&trial.Step{Crash: crash.Causes}).Signature(), signature)
		})
	case trial.Hang:
		return !parsed.done || slices.ContainsFunc(crashes, func(crash logcat.Crash) bool { return crash.Kind == logcat.ANR })
	case trial.Stale:
		return hasBaseValues || len(c.Builds) > 2 // the values of an earlier fix are not stored
	default:
		return !hasBaseValues && len(parsed.observedValues) > 0
	}
}

// releasePattern captures the version in "BRAND/PRODUCT/DEVICE:RELEASE/ID/INCREMENTAL:TYPE/TAGS".
var releasePattern = regexp.MustCompile(`^[^:]*:((\d+)(?:\.\d+)?)[^/]*/`)

// describeFingerprintFault returns "" if the fingerprint is consistent with d. A certificate identifies a device by
// its fingerprint, and a custom ROM may use that of another release.
func (d Device) describeFingerprintFault() string {
	match := releasePattern.FindStringSubmatch(d.Fingerprint)
	switch {
	case d.Fingerprint == "":
		return noFingerprint
	case strings.HasPrefix(d.Fingerprint, "patchproof/"):
		return modelFingerprint
	case match == nil:
		return ""
	}
	levels := apilevel.Select(func(level apilevel.Level) bool { return slices.Contains(match[1:], level.Release) })
	if len(levels) > 0 && !slices.Contains(levels, d.API) {
		return fmt.Sprintf(otherReleaseFingerprint, match[1], d.API)
	}
	return ""
}
