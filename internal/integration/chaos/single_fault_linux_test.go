package chaos

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
)

// The tests in this file inject one fault each, at an exact point.

const (
	baselineCase     = "loading/by-name"
	startCommandText = "startservice"
	// syncLogTag is in the command by which the runner waits for the log.
	syncLogTag = "patchproof.check"
)

// runTrial runs one trial on a Dalvik whose connections go through p.
func (p *adbProxy) runTrial(t *testing.T, caseID, schemeID string, start time.Duration) trial.Trial {
	suite, err := fixtures.Standard()
	testutil.Check(t, err)
	scheme, err := catalog.FindReferenceScheme(schemeID)
	testutil.Check(t, err)
	r := runner.New(suite, 1)
	defer func() { testutil.Check(t, r.Close()) }()
	r.Timeouts.Start, r.Timeouts.Exit, r.Timeouts.DeviceCall = start, max(start, 3*time.Second), time.Minute
	target := newTarget(apilevel.KitKat, time.Minute, p.wrapConn)
	actual, err := r.RunTrial(t.Context(), runner.Job{Target: target, Case: suite.Find(caseID), Scheme: scheme})
	testutil.Check(t, err)
	return actual
}

// expectPassAfterErrors checks that the trial passed after attempts that had these errors.
func expectPassAfterErrors(t *testing.T, actual trial.Trial, errors ...string) {
	t.Helper()
	if actual.Verdict != trial.Pass || len(actual.Attempts) != len(errors) {
		t.Fatalf("after %d attempts: %s", len(actual.Attempts), actual.FormatDetails())
	}
	for i, attempt := range actual.Attempts {
		if !strings.Contains(attempt.Error, errors[i]) {
			t.Errorf("expected %q, got %s", errors[i], attempt.FormatDetails())
		}
	}
}

// The app of the first attempt runs to its end, while the runner learns neither that it started nor
// what it logged. Its whole report, with its own nonce, then comes as late as the runner lets it.
func TestAnEarlierAttemptsReportIsNotAForgery(t *testing.T) {
	p, died := &adbProxy{}, make(chan struct{})
	var starts atomic.Int32
	var ended atomic.Bool
	p.log = func(text string) string {
		if strings.Contains(text, "has died") && !ended.Swap(true) {
			close(died)
		}
		return text
	}
	p.response = func(text string) string {
		if starts.Load() == 1 {
			return strings.Replace(text, "Starting service", "Error: no answer", 1)
		}
		return text
	}
	p.command = func(text string) {
		switch {
		case strings.Contains(text, startCommandText):
			p.setLogPaused(starts.Add(1) == 1)
		case strings.Contains(text, syncLogTag):
			p.setLogPaused(false)
		case strings.Contains(text, "uninstall"):
			<-died
		}
	}
	expectPassAfterErrors(t, p.runTrial(t, baselineCase, "prepend", time.Minute), "no answer")
}

func TestALateLogIsNotAHang(t *testing.T) {
	var late string
	p := &adbProxy{command: func(string) {}}
	// From the second start's probe on, nothing comes until the runner asks for it.
	p.log = func(text string) (passed string) {
		for line := range strings.Lines(text) {
			switch {
			case strings.Contains(line, syncLogTag):
				passed, late = passed+late+line, ""
			case late != "" || strings.Contains(line, " 2 saw "):
				late += line
			default:
				passed += line
			}
		}
		return passed
	}
	expectPassAfterErrors(t, p.runTrial(t, baselineCase, "prepend", time.Second/10))
}

func TestDeviceFaultIsNotASchemeFailure(t *testing.T) {
	const (
		begin = `(?m)^(.* )I .* 2 begin .*\n`
		done  = `(?m)^(.{18}) .*: (\S+) 2 done .*\n`
		death = `(?m)^(.*): Process (\S+) \(pid (\d+)\) has died.*\n`
	)
	// Each makes its edits, as pairs of a pattern and its replacement, to the second start's log.
	for expected, edits := range map[string][]string{
		"lost probe results":        {`(?m)^.* 2 saw .*\n`, ""},
		"the system killed the app": {done, "", death, "$1: Killing $3:$2/u0a0 (adj 9): too many background\n"},
		"no process exit":           {done, "", death, ""},
		"to free 9kB":               {done, "$1    90    90 I lowmemorykiller: Kill '$2' (1), uid 10000 to free 9kB\n"},
		"status=0x0009": {
			begin, "${0}${1}W dalvikvm: DexOpt: --- END 'a.jar' --- status=0x0009, process failed\n",
		},
		"No space left": {begin, "${0}${1}W System  : write failed: ENOSPC (No space left on device)\n"},
	} {
		t.Run(expected, func(t *testing.T) {
			var starts atomic.Int32
			p := &adbProxy{command: func(text string) { starts.Add(int32(strings.Count(text, startCommandText))) }}
			p.log = func(text string) string {
				for i := 0; i < len(edits) && starts.Load() == 2; i += 2 {
					text = regexp.MustCompile(edits[i]).ReplaceAllString(text, edits[i+1])
				}
				return text
			}
			expectPassAfterErrors(t, p.runTrial(t, baselineCase, "prepend", time.Second/10), expected)
		})
	}
}

func TestADiskThatFillsInAnyStartIsAnError(t *testing.T) {
	const caseID, scheme = "integrity/altered", "merged-dex"
	var starts atomic.Int32
	count := func(text string) int32 { return starts.Add(int32(strings.Count(text, startCommandText))) }
	counter := &adbProxy{command: func(text string) { count(text) }}
	expectPassAfterErrors(t, counter.runTrial(t, caseID, scheme, time.Minute))
	for at := range starts.Load() {
		starts.Store(0)
		p := &adbProxy{}
		p.command = func(text string) {
			if strings.Contains(text, startCommandText) && count(text) == at+1 {
				fillDeviceDisk(p.model.Load().files, 0)
			}
		}
		expectPassAfterErrors(t, p.runTrial(t, caseID, scheme, time.Minute), "disk is full")
	}
}

// Otherwise trials that overlap go on ending each other's logs until their attempts are used up.
func TestLogFailureDoesNotAffectNextLog(t *testing.T) {
	p := &adbProxy{command: func(string) {}}
	device, err := newTarget(apilevel.KitKat, time.Minute, p.wrapConn).Open(t.Context())
	testutil.Check(t, err)
	defer device.Close()
	before, err := device.NewApp(t.Context(), devices.PackagePrefix+"before")
	testutil.Check(t, err, p.client.Close())
	if _, err := before.Log.WaitForLine(t.Context(), 0); err == nil {
		t.Fatal("the log has outlived its connection")
	}
	after, err := device.NewApp(t.Context(), devices.PackagePrefix+"after")
	testutil.Check(t, err)
	if before.SyncLog(t.Context()) == nil {
		t.Error("a log with a gap is reported as complete")
	}
	testutil.Check(t, after.SyncLog(t.Context()))
}
