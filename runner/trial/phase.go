package trial

import "time"

// Phase is a part of a trial's duration.
type Phase string

// The phases. Only the first trial on a device has BootPhase, which is not part of Trial.Seconds.
const (
	BootPhase    Phase = "boot"    // opening the device
	CanaryPhase  Phase = "canary"  // running the canaries, or waiting for another trial to
	BuildPhase   Phase = "build"   // building APKs and patches
	InstallPhase Phase = "install" // installing and upgrading
	CompilePhase Phase = "compile" // forcing a compile state
	StartPhase   Phase = "start"   // starting, running and stopping the app
	RemovePhase  Phase = "remove"  // uninstalling
)

// StartTimer returns a function that adds the time since this call to phase.
func (t *Trial) StartTimer(phase Phase) (stop func()) {
	startTime := time.Now()
	return func() { t.AddDuration(phase, time.Since(startTime)) }
}

// AddDuration adds duration to phase, unless the device has a stub framework.
func (t *Trial) AddDuration(phase Phase, duration time.Duration) {
	if t.HasStubFramework() || duration == 0 {
		return
	}
	if t.Phases == nil {
		t.Phases = map[Phase]float64{}
	}
	t.Phases[phase] += duration.Seconds()
}
