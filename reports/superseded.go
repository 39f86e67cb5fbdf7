package reports

import (
	"errors"
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/textutil"
)

// Supersession describes how the current suite extends the earlier one that a run used.
type Supersession struct {
	SuiteVersion   int      `json:"suite"`
	CurrentVersion int      `json:"by"`
	AddedCases     []string `json:"added_cases"`
}

// GetSuiteVersion returns the version of the run's suite, or 0 if the run used no suite.
func (r Run) GetSuiteVersion() int {
	if r.SuiteVersion == 0 && r.Suite != "" {
		return 1
	}
	return r.SuiteVersion
}

// FindSupersession returns nil unless the run used an earlier suite than the current one.
func (r Run) FindSupersession() *Supersession {
	version := r.GetSuiteVersion()
	if version >= fixtures.Version {
		return nil
	}
	earlier, earlierErr := fixtures.LoadRelease(version)
	current, currentErr := fixtures.Standard()
	if errors.Join(earlierErr, currentErr) != nil { // version names no suite
		return nil
	}
	s := &Supersession{SuiteVersion: version, CurrentVersion: fixtures.Version, AddedCases: []string{}}
	for _, c := range current {
		if earlier.Find(c.ID) == nil {
			s.AddedCases = append(s.AddedCases, c.ID)
		}
	}
	return s
}

// String returns one sentence that names both suites and every added case.
func (s *Supersession) String() string {
	text := fmt.Sprintf("Suite %d is superseded by suite %d", s.SuiteVersion, s.CurrentVersion)
	if len(s.AddedCases) == 0 {
		return text + "."
	}
	return fmt.Sprintf("%s, which adds %s: %s.",
		text, textutil.Pluralize(len(s.AddedCases), "case"), strings.Join(s.AddedCases, ", "))
}

// FormatSummary returns the short form that a badge shows.
func (s *Supersession) FormatSummary() string {
	return fmt.Sprintf("suite %d, superseded by suite %d (+%s)",
		s.SuiteVersion, s.CurrentVersion, textutil.Pluralize(len(s.AddedCases), "case"))
}
