package certificate

// These strings are values of certificate.json. Verify computes the certificate again and compares
// every member, so rewording one would invalidate stored certificates. They never change, and
// neither do Trial.Name, Scope.String and the badge's SVG, which a certificate also contains.
const (
	selfReported = "self-reported: the evidence can be checked for consistency, not for honesty"
	madeByHand   = "; the patches were made by hand, so the fixes' values were known before the run"
	hotEffect    = "hot"
	coldEffect   = "cold"

	missingRealDevice = "API %s ran only on the built-in model or a headless VM; " +
		"it takes an emulator or an attached device"
	missingAPILevel         = "API %s did not run; add a device, or narrow the certificate with --api"
	missingCase             = "%s did not run on API %d, %s"
	missingChangeKind       = "no case with a change of the kind %q passed on API %d, %s"
	missingValidDevice      = "%s does not count: %s"
	missingSelfCheck        = "%s has no self-check; `patchproof run` makes one with --self-check"
	missingSelfCheckPass    = "the self-check of %s: %s"
	undecidedFormat         = "%s: %s: %s"
	selfCheckNotRun         = "%s did not run %s"
	noFingerprint           = "it has no fingerprint"
	modelFingerprint        = "its fingerprint is that of the built-in model"
	otherReleaseFingerprint = "its fingerprint is that of Android %s, which is not API %d"
	selfCheckWrongVerdict   = "%s must %s %s, and the verdict is %s: %s"
)
