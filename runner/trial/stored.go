package trial

// These strings are values of the stored format. `verify` looks them up in, or compares them with,
// the records of earlier releases, so they never change.
const (
	// CanaryCheckPrefix and a case's id form the name of the precondition check for that canary.
	CanaryCheckPrefix = "the plainest patch in "
	// CompilerFilterCheck is the name of the precondition check for a compile step.
	CompilerFilterCheck = "compiler filter"

	// TimeoutHang is Step.Hang when the start timed out.
	TimeoutHang = "no answer before the deadline"
	// ANRHangPrefix and the causes form Step.Hang when the system reported an ANR.
	ANRHangPrefix = "ANR: "
	// SilentExitCrash is Step.Crash when the process exited and logged no crash.
	SilentExitCrash = "the process ended without a word"
	// UnknownCauseCrash is Step.Crash when the logged crash has no cause.
	UnknownCauseCrash = "no cause was logged"
	// SchemeExitStatus is the status text of a scheme that exits the process to apply a patch.
	SchemeExitStatus = "ended the process"
)
