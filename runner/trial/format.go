package trial

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/adb"
)

const maxDiagnosticLines = 14

// diagnosticTexts are what a runtime logs when a patch goes wrong. Searching for each is many times faster than one
// regular expression.
var diagnosticTexts = []string{
	"unexpected DEX", "pre-verification", "FATAL EXCEPTION", "AndroidRuntime: Caused by", "Fatal signal", "Abort message",
	"ANR in", "Check failed", "crossed dex file", "structural change", "duplicate class", "Failed execv",
	"DEX parse failed", "ODEX file is stale", "status=0x", "Unable to resolve superclass", "patchproof.lacks: ",
	"patchproof.hang: ", "patchproof.killed: ", "patchproof.why: ", "patchproof.undefined: ",
}

var (
	exceptionPattern = regexp.MustCompile(`AndroidRuntime: [\w.$]+(Error|Exception)`)
	hangPattern      = regexp.MustCompile(` \d+ hang `)
)

func isDiagnostic(line string) bool {
	return slices.ContainsFunc(diagnosticTexts, func(text string) bool { return strings.Contains(line, text) }) ||
		exceptionPattern.MatchString(line) || strings.Contains(line, " hang ") && hangPattern.MatchString(line)
}

// DiagnosticLogLines returns the log lines that explain a failure.
func (t *Trial) DiagnosticLogLines() []string {
	var lines []string
	for _, line := range t.Log {
		if len(lines) < maxDiagnosticLines && isDiagnostic(line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// RerunCommand returns the command that runs this one trial again.
func (t *Trial) RerunCommand() string {
	if t.Command != "" {
		return t.Command
	}
	args := []string{"patchproof", "run", "--case", t.Case}
	if t.CasesPath != "" {
		args = append(args, "--cases", t.CasesPath)
	}
	return adb.Quote(append(args, "--scheme", cmp.Or(t.SchemePath, t.Scheme), "--device", t.Device)...)
}

// ExplainsVerdict reports whether o is worth stating beside verdict. Fixed is not beside a finding, whose cause is
// then something else, such as a patch that had to be refused.
func (o Outcome) ExplainsVerdict(verdict Verdict) bool {
	return o != "" && (o != Fixed || verdict == Pass || verdict == Unclaimed)
}

// FormatDetails describes the trial in a few lines, for a failure message.
func (t *Trial) FormatDetails() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s (API %d, %s): %s", t.Name(), t.API, t.Kind, t.Verdict)
	if t.Outcome.ExplainsVerdict(t.Verdict) {
		fmt.Fprintf(&text, ", %s", t.Outcome)
	}
	writeSection := func(title string, lines ...string) {
		if len(lines) > 0 && lines[0] != "" {
			fmt.Fprintf(&text, "\n  %-7s %s", title, strings.Join(lines, "\n          "))
		}
	}
	writeSection("reason", t.Reason)
	writeSection("cause", t.Explanations...)
	var steps []string
	for _, step := range t.Steps {
		steps = append(steps, step.String())
	}
	writeSection("steps", steps...)
	writeSection("log", t.DiagnosticLogLines()...)
	writeSection("rerun", t.RerunCommand())
	return text.String()
}

// String describes the step on one line.
func (s *Step) String() string {
	var parts []string
	for _, call := range slices.Sorted(maps.Keys(s.ObservedValues)) {
		parts = append(parts, fmt.Sprintf("probe observed %s = %q", call, s.ObservedValues[call]))
	}
	for _, check := range s.FailedChecks {
		parts = append(parts, "failed check "+check)
	}
	if s.Overrun != "" {
		parts = append(parts, s.Overrun)
	}
	if s.StoredBytes != 0 {
		parts = append(parts, fmt.Sprintf("%d bytes stored", s.StoredBytes))
	}
	if s.SchemeStatus != nil {
		parts = append(parts, "scheme reported "+s.SchemeStatus.String())
	}
	if s.Crash != nil {
		parts = append(parts, "crashed")
	}
	if s.Hang != "" {
		parts = append(parts, "hung")
	}
	return fmt.Sprintf("start %d, %s: %s", s.Start, strings.TrimSpace(s.Action+" "+s.Build), strings.Join(parts, "; "))
}

// String formats the status with its text.
func (s *SchemeStatus) String() string {
	if s.Active {
		return fmt.Sprintf("yes (%q)", s.Text)
	}
	return fmt.Sprintf("no (%q)", s.Text)
}
