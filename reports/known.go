package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/yamlfile"
	"github.com/patchproof/patchproof/runner/trial"
)

// KnownFailures lists the failures that a run expects. It changes no verdict and no certificate.
type KnownFailures []KnownFailure

// KnownFailure is a rule that covers the failures that match all of its non-empty fields.
type KnownFailure struct {
	// Case is an id, a hazard, or a pattern such as "inlining/*".
	Case   string         `yaml:"case" json:"case"`
	Scheme string         `yaml:"scheme" json:"scheme,omitempty"`
	API    apilevel.Range `yaml:"api" json:"api,omitzero"`
	// Outcome is that of the failure, or "inconclusive" to cover that verdict instead.
	Outcome string `yaml:"outcome" json:"outcome,omitempty"`
	Reason  string `yaml:"reason" json:"reason"`
}

var knownOutcomes = []string{
	string(trial.Fixed), string(trial.Refused), string(trial.Stale), string(trial.Corrupt),
	string(trial.Crash), string(trial.Hang), string(trial.Inconclusive),
}

// ReadKnownFailures reads a file of known failures. A rule for a case that suite lacks, or for a scheme that is not in
// schemeIDs, is an error. catalog.ListSchemeIDs returns those of a run.
func ReadKnownFailures(name string, suite fixtures.Suite, schemeIDs []string) (KnownFailures, error) {
	in, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	content, err := io.ReadAll(io.LimitReader(in, 1<<20)) // above Decode's limit, so a truncated file is rejected
	if err != nil {
		return nil, err
	}
	var file struct {
		Version int           `yaml:"version"`
		Known   KnownFailures `yaml:"known"`
	}
	if err := yamlfile.Decode(name, content, &file); err != nil {
		return nil, err
	}
	if file.Version > Version {
		return nil, fmt.Errorf("%s: the version is %d, expected %d", name, file.Version, Version)
	}
	for i := range file.Known {
		rule := &file.Known[i]
		rule.Outcome, rule.Reason = strings.ToLower(rule.Outcome), strings.TrimSpace(rule.Reason)
		rule.Scheme, rule.Outcome = strings.TrimSpace(rule.Scheme), strings.TrimSpace(rule.Outcome)
		if err := rule.validate(suite, schemeIDs); err != nil {
			err = yamlfile.WrapAtPath(fmt.Sprint("known.", i), fmt.Errorf("rule %d: %w", i+1, err))
			return nil, yamlfile.AddPosition(name, content, err)
		}
	}
	return file.Known, nil
}

func (r KnownFailure) validate(suite fixtures.Suite, schemeIDs []string) error {
	isRuleScheme := func(id string) bool { return strings.EqualFold(id, r.Scheme) }
	switch {
	case r.Case == "":
		return errors.New(`the rule needs a case; "*" is every case`)
	case r.Reason == "":
		return errors.New("the rule needs a reason")
	case r.Outcome != "" && !slices.Contains(knownOutcomes, r.Outcome):
		return fmt.Errorf("the outcome %q is none of %s", r.Outcome, strings.Join(knownOutcomes, ", "))
	case !slices.ContainsFunc(suite, func(c *fixtures.Case) bool { return MatchCase(r.Case, c.ID) }):
		return fmt.Errorf("%q matches no case", r.Case)
	case r.Scheme != "" && !slices.ContainsFunc(schemeIDs, isRuleScheme):
		return fmt.Errorf("the scheme %q is not the id of a scheme of this run, or of a reference scheme", r.Scheme)
	}
	return nil
}

// MatchCase reports whether a pattern matches a case's id or its hazard, in any letter case.
// A malformed pattern matches nothing.
func MatchCase(pattern, id string) bool {
	pattern, id = strings.ToLower(strings.TrimSpace(pattern)), strings.ToLower(id)
	matchesID, _ := path.Match(pattern, id)
	matchesHazard, _ := path.Match(pattern, path.Dir(id))
	return matchesID || matchesHazard
}

// String returns the rule's conditions and its reason.
func (r KnownFailure) String() string {
	text := r.Case
	if r.Scheme != "" {
		text += " with " + r.Scheme
	}
	if r.API != (apilevel.Range{}) {
		text += " on API " + r.API.String()
	}
	if r.Outcome != "" {
		text += ", " + r.Outcome
	}
	return text + ": " + r.Reason
}

// matchesTrial reports whether the rule's case, scheme and API level match e, whatever its verdict.
func (r KnownFailure) matchesTrial(e *Entry) bool {
	return r.API.Contains(e.API) && (r.Scheme == "" || strings.EqualFold(r.Scheme, e.Scheme)) && MatchCase(r.Case, e.Case)
}

func (r KnownFailure) coversFailure(e *Entry) bool {
	if r.Outcome == string(trial.Inconclusive) {
		return e.Verdict == trial.Inconclusive && r.matchesTrial(e)
	}
	return e.Verdict == trial.Fail && (r.Outcome == "" || r.Outcome == string(e.Outcome)) && r.matchesTrial(e)
}

// FindTrialReason returns the reason of the first rule that covers t, or "".
func (k KnownFailures) FindTrialReason(t *trial.Trial) string {
	return k.findReason(new(newEntry(t, 0, 0)))
}

// findReason returns the reason of the first rule that covers e, or "".
func (k KnownFailures) findReason(e *Entry) string {
	if i := slices.IndexFunc(k, func(r KnownFailure) bool { return r.coversFailure(e) }); i >= 0 {
		return k[i].Reason
	}
	return ""
}

// listUnmatchedRules returns the rules whose trials ran without a failure that the rule covers.
func (r *Results) listUnmatchedRules() (rules []string) {
	for _, rule := range r.Run.KnownFailures {
		matches := filterEntries(r.listEntries(), rule.matchesTrial)
		if len(matches) > len(filterByVerdict(matches, trial.Error)) && !slices.ContainsFunc(matches, rule.coversFailure) {
			rules = append(rules, rule.String())
		}
	}
	return rules
}
