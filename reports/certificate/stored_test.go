package certificate

import (
	"testing"

	"github.com/patchproof/patchproof/runner/trial"
)

// Stored certificates and results contain these strings, so a change would invalidate them.
func TestStoredStringsAreUnchanged(t *testing.T) {
	for _, test := range []struct{ actual, expected string }{
		{selfReported, "self-reported: the evidence can be checked for consistency, not for honesty"},
		{madeByHand, "; the patches were made by hand, so the fixes' values were known before the run"},
		{hotEffect, "hot"},
		{coldEffect, "cold"},
		{missingRealDevice,
			"API %s ran only on the built-in model or a headless VM; it takes an emulator or an attached device"},
		{missingAPILevel, "API %s did not run; add a device, or narrow the certificate with --api"},
		{missingCase, "%s did not run on API %d, %s"},
		{missingChangeKind, "no case with a change of the kind %q passed on API %d, %s"},
		{missingValidDevice, "%s does not count: %s"},
		{missingSelfCheck, "%s has no self-check; `patchproof run` makes one with --self-check"},
		{missingSelfCheckPass, "the self-check of %s: %s"},
		{undecidedFormat, "%s: %s: %s"},
		{selfCheckNotRun, "%s did not run %s"},
		{noFingerprint, "it has no fingerprint"},
		{modelFingerprint, "its fingerprint is that of the built-in model"},
		{otherReleaseFingerprint, "its fingerprint is that of Android %s, which is not API %d"},
		{selfCheckWrongVerdict, "%s must %s %s, and the verdict is %s: %s"},
		{trial.CanaryCheckPrefix, "the plainest patch in "},
		{trial.CompilerFilterCheck, "compiler filter"},
		{trial.TimeoutHang, "no answer before the deadline"},
		{trial.ANRHangPrefix, "ANR: "},
		{trial.SilentExitCrash, "the process ended without a word"},
		{trial.UnknownCauseCrash, "no cause was logged"},
		{trial.SchemeExitStatus, "ended the process"},
	} {
		if test.actual != test.expected {
			t.Errorf("actual %q, expected %q", test.actual, test.expected)
		}
	}
}
