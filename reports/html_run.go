package reports

import (
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// CertificateSummary is what the page of a certificate states first. Package certificate computes it.
type CertificateSummary struct {
	// Result is a word or two, Meaning explains it in a sentence, and Verdict chooses its color.
	Result  string        `json:"result"`
	Meaning string        `json:"meaning"`
	Verdict trial.Verdict `json:"verdict"`
	// Scope has pairs of a name and a value.
	Scope    [][2]string `json:"scope,omitempty"`
	Basis    string      `json:"basis,omitempty"`
	Problems []string    `json:"problems,omitempty"`
	Rejudged []string    `json:"rejudged,omitempty"`
	Failures []string    `json:"failures,omitempty"`
	Missing  []string    `json:"missing,omitempty"`
	// HasSelfCheck is whether SelfCheckDirectory has a page to link to.
	HasSelfCheck bool `json:"self_check,omitempty"`
}

// runView is the data of the page that is not of one trial.
type runView struct {
	Certificate *CertificateSummary `json:"certificate,omitempty"`
	Totals      string              `json:"totals"`
	Omissions   []string            `json:"omissions,omitempty"`
	Provenance  []string            `json:"provenance"`
	Superseded  []string            `json:"superseded,omitempty"` // the short form, then the long one
	Outdated    []string            `json:"outdated,omitempty"`
	Harness     string              `json:"harness"`
	Suite       string              `json:"suite"`
	Schemes     []schemeView        `json:"schemes"`
	Cases       []CaseDescription   `json:"cases"`
}

type schemeView struct {
	ID      string `json:"id"`
	Summary string `json:"about"`
	Claims  string `json:"claims"`
}

func (r *Results) newRunView() runView {
	v := runView{
		Certificate: r.Certificate, Totals: r.FormatTotals(), Omissions: r.describeOmissions(),
		Provenance: r.describeOrigin(), Outdated: r.listUnmatchedRules(), Harness: r.Run.Harness, Suite: r.Run.Suite,
		Schemes: []schemeView{}, Cases: r.describeCases(),
	}
	if r.Run.Certifies != nil && v.Certificate == nil {
		v.Certificate = &CertificateSummary{
			Result: "no result", Verdict: trial.Inconclusive,
			Meaning: "These trials are for a certificate, but this page was made without one.",
		}
	}
	if supersession := r.Run.FindSupersession(); supersession != nil {
		v.Superseded = []string{supersession.FormatSummary(), supersession.String()}
	}
	for _, scheme := range r.Run.Schemes {
		v.Schemes = append(v.Schemes, schemeView{scheme.ID, scheme.Summary, formatClaims(scheme.Claims)})
	}
	return v
}

func (v runView) formatTitle() string {
	if v.Certificate == nil || len(v.Schemes) != 1 {
		return "patchproof report"
	}
	return fmt.Sprintf("patchproof certificate for %s: %s", v.Schemes[0].ID, v.Certificate.Result)
}

func formatClaims(claims schemes.Claims) string {
	var levels, changes []string
	for _, levelRange := range claims.API {
		levels = append(levels, levelRange.String())
	}
	for _, change := range claims.Changes {
		changes = append(changes, string(change))
	}
	if levels == nil {
		return ""
	}
	text := fmt.Sprintf("API %s; %s", strings.Join(levels, ", "), strings.Join(changes, ", "))
	if claims.Hot {
		text += "; hot patches"
	}
	return text
}

// trySummaries describes the trials of `patchproof try`, which have no case.
var trySummaries = map[string]string{
	"try/restart":       "The prebuilt app shows its bug, receives the patch, and must show the fix after each restart.",
	"try/speed-profile": "The fix must survive compiling the app with the patched classes in its app image.",
	"try/speed":         "The fix must survive compiling the entire app.",
}

// describeCases describes each case that has a trial, if the run or a released suite has it.
func (r *Results) describeCases() []CaseDescription {
	suite, _ := fixtures.LoadRelease(r.Run.GetSuiteVersion()) // an unknown suite has no cases to describe
	isSameSuite := suite != nil && suite.Digest() == r.Run.Suite
	descriptions := []CaseDescription{}
	for _, id := range listKeys(r.listEntries(), func(e *Entry) string { return e.Case }) {
		description := CaseDescription{ID: id, Summary: trySummaries[id]}
		if own := r.Run.findOwnCase(id); own != nil {
			description = own.CaseDescription
		} else if c := suite.Find(id); c != nil {
			description = describeCase(c)
			if !isSameSuite { // its steps may have been others
				description.Steps = nil
			}
		}
		if description.Summary != "" {
			descriptions = append(descriptions, description)
		}
	}
	return descriptions
}
