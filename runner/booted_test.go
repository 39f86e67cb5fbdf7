package runner_test

// These tests give the guest the behavior of a booted Android that a trial must withstand.

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/guest/system"
	"github.com/patchproof/patchproof/internal/testutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes/mergeddex"
	"github.com/patchproof/patchproof/schemes/prepend"
)

// setGuestProperty makes every device of r start with the system property name set to value, and adbd not as root.
func (r *testHarness) setGuestProperty(name, value string) {
	for _, target := range r.targets {
		if kind := target.Kind(); kind != devices.Builtin && kind != devices.Headless {
			r.t.Skipf("%s has no property %s", target.Spec, name)
		}
		open := target.Open
		target.Open = func(ctx context.Context) (*devices.Device, error) {
			first, err := open(ctx)
			testutil.Check(r.t, err)
			testutil.Must(first.Shell(ctx, adb.Quote("setprop", name, value)))
			if name != system.RootAccessProperty {
				return first, nil
			}
			testutil.Check(r.t, first.ADB().Unroot(ctx))
			return devices.Open(ctx, first.ADB(), devices.Options{Spec: first.Spec, Release: first.Close})
		}
	}
}

func TestRestartedProcessDoesNotAttachScheme(t *testing.T) {
	r, scheme, ctx := newTestHarness(t, nil), maliciousScheme{shim: "cheats.Flawed$CrashesUnpatched"}, t.Context()
	r.setGuestProperty(system.ServiceRestartProperty, "0s")
	stored := r.runTrials(scheme, "loading/by-name")[0]
	device := testutil.Must(r.targets[0].Open(ctx))
	defer device.Close()
	app := testutil.Must(device.NewApp(ctx, stored.Package))
	defer func() { testutil.Check(t, app.Remove(ctx)) }()
	testutil.Check(t, app.Install(ctx, stored.Files["base.apk"]))
	commands := fmt.Sprintf("start 1\nshim %s\nprocess %s\n", scheme.Describe().Shim, stored.Package)
	testutil.Check(t, app.Push(ctx, "orders", []byte(commands)))
	testutil.Check(t, app.StartService(ctx, fixtures.ProbeService, nil))

	var processCount, beginCount int
	for index, isCanceled := 0, false; !isCanceled; index++ {
		line := testutil.Must(app.Log.WaitForLine(ctx, index))
		if _, ok := line.StartedProcess(); ok {
			processCount++
		}
		if event, _ := probelog.ParseEvent(line); event.Name == probelog.Begin {
			beginCount++
		}
		isCanceled = strings.HasPrefix(line.Message, "Canceling start item")
	}
	if processCount != 3 || beginCount != 1 {
		t.Errorf("%d processes started and %d attached the scheme, expected 3 and 1", processCount, beginCount)
	}
}

// merged-dex drops a crashing patch at the fourth start.
func TestRestartsGiveSchemeNoExtraStart(t *testing.T) {
	const id = "lifecycle/crashing-patch"
	for within, verdict := range map[int]trial.Verdict{3: trial.Fail, 4: trial.Pass} {
		r := newTestHarness(t, map[string]func(*fixtures.Case){id: func(c *fixtures.Case) {
			c.Steps[slices.IndexFunc(c.Steps, func(step fixtures.Step) bool { return step.Within > 0 })].Within = within
		}})
		r.setGuestProperty(system.ServiceRestartProperty, "0s")
		expectVerdict(t, r.runTrials(mergeddex.New(), id), verdict, "")
	}
}

func TestUpgradeWaitsForItsLateBroadcast(t *testing.T) {
	r := newTestHarness(t, nil)
	r.targets = testutil.Must(catalog.ParseTargets([]string{"builtin:28"}))
	r.setGuestProperty(system.BroadcastDelayProperty, "300ms")
	stored := r.runTrials(mergeddex.New(), "lifecycle/upgrade")[0]
	index := slices.IndexFunc(stored.Log, func(line string) bool { return strings.HasSuffix(line, "pkg removed") })
	if stored.Verdict != trial.Pass || index < 0 || index >= stored.Starts[len(stored.Starts)-1].From {
		t.Errorf("the broadcast is line %d of %s", index, stored.FormatDetails())
	}
}

func TestProfileNeedsNoRootFromAPI28(t *testing.T) {
	r := newTestHarness(t, nil)
	r.targets = testutil.Must(catalog.ParseTargets(testutil.DeviceSpecs("builtin:28")))
	r.setGuestProperty(system.RootAccessProperty, "0")
	ids := []string{"appimage/all", "appimage/background-compile", "inlining/profile"}
	expectVerdict(t, r.runTrials(mergeddex.New(), ids...), trial.Pass, "")
	expectVerdict(t, r.runTrials(prepend.New(), "appimage/all"), trial.Fail, "start 2")
	// The profile is installed at first, and must not take effect before the case compiles by it.
	expectVerdict(t, r.runTrials(prepend.New(), "appimage/background-compile"), trial.Fail, "start 3")
}

func TestRefusedRootIsKnownBeforeAnyTrial(t *testing.T) {
	r := newTestHarness(t, nil)
	r.targets = testutil.Must(catalog.ParseTargets([]string{"builtin:25"}))
	r.setGuestProperty(system.RootAccessProperty, "0")
	for id, verdict := range map[string]trial.Verdict{"appimage/all": trial.Inconclusive, "loading/by-name": trial.Pass} {
		job := runner.Job{Target: r.targets[0], Case: r.suite.Find(id), Scheme: mergeddex.New()}
		reason := testutil.Must(r.FindUnsupported(t.Context(), []runner.Job{job}))[0]
		if actual := testutil.Must(r.RunTrial(t.Context(), job)); actual.Verdict != verdict ||
			strings.Contains(fmt.Sprint(reason), "root access is disabled") != (verdict == trial.Inconclusive) {
			t.Errorf("%s: the reason is %v for %s", id, reason, actual.FormatDetails())
		}
	}
}

func TestExternalKillIsAnError(t *testing.T) {
	scheme := maliciousScheme{shim: "cheats.Flawed$IsKilledFromOutside"}
	expectVerdict(t, newTestHarness(t, nil).runTrials(scheme, "loading/by-name"), trial.Error, "killed from outside")
}
