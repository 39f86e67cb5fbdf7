package certificate

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/trial"
)

var resultMeanings = map[Result]string{
	Certified: "The scheme met every requirement within this scope, on emulators or attached devices.",
	Partial:   "The scheme is not certified. No trial failed, but evidence is missing.",
	Failed:    "The scheme is not certified, because a trial failed.",
}

// writePage replaces the page of the results with one that states the certificate.
func (a *assessment) writePage() error {
	a.results.Certificate = a.summarize()
	a.results.Certificate.HasSelfCheck = a.selfCheck != nil // a.Evidence is still empty
	return fsutil.WriteFileAtomically(filepath.Join(a.results.Dir, reports.PageFile), a.results.WriteHTML)
}

func (c *Certificate) summarize() *reports.CertificateSummary {
	scheme := []string{c.Scheme.ID}
	for _, name := range listSortedKeys(c.Scheme.Versions) {
		scheme = append(scheme, name+" "+c.Scheme.Versions[name])
	}
	var devices []string
	for _, d := range c.Devices {
		devices = append(devices, fmt.Sprintf("%s (API %d, %s)", d.Spec, d.API, d.ABI))
	}
	_, hasSelfCheck := c.Evidence[reports.SelfCheckDirectory+"/"+reports.PageFile]
	return &reports.CertificateSummary{
		Result: string(c.Result), Meaning: resultMeanings[c.Result], Verdict: c.Badge().Verdict, Basis: c.Basis,
		Failures: c.Failures, Missing: c.Missing, HasSelfCheck: hasSelfCheck,
		Scope: [][2]string{
			{"Scheme", strings.Join(scheme, ", ")}, {"Scope", c.Covers.String()}, {"Devices", strings.Join(devices, ", ")},
			{"Date", fmt.Sprintf("%s, with suite %d", c.Date.Format(time.DateOnly), max(c.SuiteVersion, 1))},
		},
	}
}

// Summarize returns the value of reports.Results.Certificate for a page that states the verified certificate.
func (v Verification) Summarize() *reports.CertificateSummary {
	switch {
	case v.Stated != nil:
		summary := v.Stated.summarize()
		summary.Meaning = fmt.Sprintf("The certificate states %q, but this patchproof does not know its suite.",
			summary.Result)
		summary.Result, summary.Verdict = string(Unverified), trial.Inconclusive
		return summary
	case !v.Intact:
		return &reports.CertificateSummary{
			Result: "not intact", Verdict: trial.Fail, Problems: v.Problems,
			Meaning: "The certificate does not match its evidence, and proves nothing.",
		}
	}
	summary := v.Certificate.summarize()
	summary.Rejudged, summary.Verdict = v.Rejudged, v.Badge().Verdict
	if len(v.Rejudged) > 0 {
		summary.Meaning += " The current verdict rule judges some of its trials worse."
	}
	return summary
}
