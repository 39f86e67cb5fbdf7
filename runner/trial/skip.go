package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices"
)

// IsSkipped reports whether t is inconclusive for a reason that does not count against its scheme: the case is
// outside the claims, or the model or the stub framework cannot run it without the scheme either.
// Such a trial is no pass, and does not fail a run.
func (t *Trial) IsSkipped() bool {
	return t.Verdict == Inconclusive && (!t.Claimed || t.HasStubFramework() && t.isCaseUnsupported())
}

// HasStubFramework reports whether t ran on the built-in model or a headless VM.
func (t *Trial) HasStubFramework() bool {
	return t.Kind == string(devices.Builtin) || t.Kind == string(devices.Headless)
}

// IsPlatformCheckMissing reports whether t ran on a headless VM that does not enforce the restriction which its
// platform case probes for. A Linux build of ART hides no members, and loads a writable dex.
func (t *Trial) IsPlatformCheckMissing() bool {
	return t.Kind == string(devices.Headless) && strings.HasPrefix(t.Case, "platform/") &&
		t.Control != nil && !t.Control.Complete
}

func (t *Trial) isCaseUnsupported() bool {
	return t.Control != nil && t.Control.UnsupportedReason != "" || t.UnsupportedReason == ErrJITDisabled.Error() ||
		t.IsPlatformCheckMissing() ||
		t.ChangesNativeCode && t.Kind == string(devices.Builtin) && t.UnsupportedReason != "" ||
		slices.ContainsFunc(t.Preconditions, func(check PreconditionCheck) bool {
			return strings.HasPrefix(check.Name, CanaryCheckPrefix) &&
				strings.HasPrefix(check.Actual, "no result ("+devices.ErrUnsupported.Error())
		})
}

// ErrJITDisabled ends the trial of a hot patch whose case needs the JIT, on a device that has it off.
var ErrJITDisabled = fmt.Errorf("%w: the case needs the JIT for a hot patch, and it is off", devices.ErrUnsupported)
