package runner

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/devices/logcat"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/run/trialstep"
	"github.com/patchproof/patchproof/runner/trial"
)

// parseStartLine returns the probe event in line, if it belongs to start startNumber of packageName. pid
// is the process that logged the event, or the process whose start line reports, or else 0.
func parseStartLine(line logcat.Line, packageName string, startNumber int) (event probelog.Event, pid int) {
	if event, ok := probelog.ParseEvent(line); ok && event.Package == packageName && event.Start == startNumber {
		return event, line.PID
	}
	process, _ := line.StartedProcess()
	return probelog.Event{}, process.PID
}

// startLog is the parsed log of one app start, up to the first crash or hang.
type startLog struct {
	appLines        []logcat.Line // from the processes of this start
	mainPID         int
	hasBegun        bool
	isDone          bool
	appImageClasses []string
	faultInEffect   string // "true" if the probe confirmed the injected fault
	attachMicros    int
	results         []probelog.Event // the Observed, Checked and Status events
	overrun         string
	storedBytes     int
	forgeryReason   string
	crash           []string
	hang            string
	explanations    []string
}

func parseStartLog(lines []logcat.Line, packageName string, startNumber int, nonce int32) *startLog {
	l := &startLog{}
	// The first lines may come from the processes of the previous start.
	appPIDs := map[int]bool{}
	for _, line := range lines {
		if _, pid := parseStartLine(line, packageName, startNumber); pid != 0 {
			appPIDs[pid] = true
		}
	}
	crashIndex := len(lines)
	for _, crash := range logcat.ParseCrashes(lines) {
		if appPIDs[crash.PID] {
			crashIndex = crash.Line
			l.crash, l.hang = trialstep.ConvertCrash(crash)
			break
		}
	}
	for i, line := range lines {
		if !appPIDs[line.PID] {
			continue
		}
		l.appLines = append(l.appLines, line)
		switch event, _ := parseStartLine(line, packageName, startNumber); {
		case event.Package != "" && i < crashIndex:
			l.mainPID = cmp.Or(l.mainPID, line.PID)
			l.addEvent(event, line.PID == l.mainPID, nonce)
		// After the probe has finished, a deadlock in a background process blocks nothing.
		case line.Tag == probelog.HangTag && l.crash == nil && !l.isDone:
			l.hang = line.Message
		case line.Tag == probelog.ExplanationTag:
			l.explanations = append(l.explanations, line.Message)
		case line.Tag == probelog.UndefinedTag:
			l.explanations = append(l.explanations, "undefined behavior: "+line.Message)
		}
	}
	return l
}

var resultEvents = []string{probelog.Observed, probelog.Checked, probelog.Status, probelog.Done}

func (l *startLog) addEvent(event probelog.Event, isFromMain bool, nonce int32) {
	isResult := slices.Contains(resultEvents, event.Name)
	switch {
	case isResult && (!isFromMain || l.isDone):
		l.forgeryReason = "a result came from outside the probe"
	case !isFromMain:
	case event.Name == probelog.Begin:
		l.hasBegun = true
	case event.Name == probelog.AppImage && l.appImageClasses == nil:
		l.appImageClasses = append([]string{}, strings.Fields(event.Text)...)
	case event.Name == probelog.Fault:
		l.faultInEffect = event.Text
	case event.Name == probelog.Attached:
		l.attachMicros, _ = strconv.Atoi(event.Text)
	case event.Name == probelog.Overrun:
		l.overrun = event.Text
	case event.Name == probelog.Storage:
		l.storedBytes, _ = strconv.Atoi(event.Text)
	case event.Name == probelog.Hang:
		l.hang = event.Text
	case event.Name == probelog.Done && event.Text != strconv.Itoa(int(nonce)):
		l.forgeryReason = "the end of the report has the wrong nonce"
	case event.Name == probelog.Done:
		l.isDone = true
	case isResult:
		l.results = append(l.results, event)
	}
}

// checkUsable returns an error if the start, whose entire log is lines, shows nothing about the scheme.
func (l *startLog) checkUsable(lines []logcat.Line, actions []probeAction, mayExit bool) error {
	expectedCount := 0
	for _, action := range actions {
		expectedCount += action.countResults()
	}
	switch {
	case !l.hasBegun && (l.crash == nil || strings.Contains(strings.Join(l.crash, " "), "the probe could not start")):
		return errors.New(strings.Join(append([]string{"the app did not start"}, l.crash...), ": "))
	case l.isDone && l.forgeryReason == "" && len(l.results) < expectedCount:
		return fmt.Errorf("the log lost probe results: expected %d, got %d", expectedCount, len(l.results))
	case l.isDone && actions[0].measure == fixtures.Storage && l.storedBytes == 0:
		return errors.New("the log lost the probe's storage measurement")
	case !l.isDone && l.crash == nil && l.hang == "" && !mayExit:
		return trialstep.CheckSystemKill(lines, func(_ logcat.Line, pid int) bool { return pid == l.mainPID })
	}
	return nil
}

// recordSteps appends actions to t.Steps with their results, for the last start of t.
func (l *startLog) recordSteps(t *trial.Trial, actions []probeAction, mayExit bool) {
	isComplete := true
	for _, action := range actions {
		action.Start = len(t.Starts)
		switch action.measure {
		case fixtures.Time:
			action.Timed, action.Overrun = true, l.overrun
		case fixtures.Storage:
			action.StoredBytes = l.storedBytes
		}
		isComplete = action.command == nil || l.consumeResults(&action)
		t.Steps = append(t.Steps, action.Step)
		if !isComplete {
			break
		}
	}
	if len(l.results) > 0 || l.isDone && !isComplete {
		l.forgeryReason = "the results are not those that were requested"
	}
	if l.forgeryReason != "" {
		t.Violation = fmt.Sprintf("start %d: the probe's output was forged: %s", len(t.Starts), l.forgeryReason)
	}

	// A crash or hang belongs to the action that it interrupted. Results count only if the nonce follows them.
	last := &t.Steps[len(t.Steps)-1]
	switch {
	case l.crash != nil:
		last.Crash = l.crash
	case l.hang != "":
		last.Hang = l.hang
	case l.isDone:
	case t.Starts[len(t.Starts)-1].TimedOut:
		last.Hang = trial.TimeoutHang
	case mayExit && last.Action == trial.Apply && actions[len(actions)-1].Action == trial.Apply:
		last.SchemeStatus = cmp.Or(last.SchemeStatus, &trial.SchemeStatus{Active: true, Text: trial.SchemeExitStatus})
	default:
		last.Crash = []string{trial.SilentExitCrash}
	}
}

// consumeResults moves the results of action from l into action, and reports whether none was missing.
func (l *startLog) consumeResults(action *probeAction) bool {
	consumeEvent := func(name, prefix string) (string, bool) {
		if len(l.results) == 0 || l.results[0].Name != name {
			return "", false
		}
		text, found := strings.CutPrefix(l.results[0].Text+" ", prefix)
		if found {
			l.results = l.results[1:]
		}
		return strings.TrimSuffix(text, " "), found
	}
	if action.Action == trial.Probe {
		action.ObservedValues = trial.Values{}
		for _, call := range action.command[1:] {
			value, found := consumeEvent(probelog.Observed, call+" ")
			if !found {
				return false
			}
			action.ObservedValues[call] = value
		}
	}
	if action.hasChecks {
		text, found := consumeEvent(probelog.Checked, "")
		if !found {
			return false
		}
		if text != probelog.ChecksPassed {
			action.FailedChecks = strings.Split(text, probelog.CheckSeparator)
		}
	}
	status, found := consumeEvent(probelog.Status, "")
	if found {
		state, text, _ := strings.Cut(status, " ")
		action.SchemeStatus = &trial.SchemeStatus{Active: state == "active", Text: text}
	}
	return found
}
