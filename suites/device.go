package suites

import (
	"context"
	"fmt"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/suites/internal/trialserver"
)

// Device is the device that a group of specs runs on.
type Device struct {
	target *runner.Target
	client *trialserver.Client
	trials trialRegistry
	labels Labels // of every group that Describe registers
}

// RunTrial runs and stores one trial, for the matchers of package match. schemeID names one of
// Options.Schemes or a reference scheme. An unknown id fails the spec.
func (d Device) RunTrial(ctx context.Context, caseID, schemeID string) trial.Trial {
	GinkgoHelper()
	t, err := d.client.RunTrial(ctx, d.target.Spec, caseID, schemeID)
	// The error has crossed a socket, and is only text.
	if err != nil && strings.Contains(err.Error(), runner.ErrSchemeCannotBuild.Error()) {
		AbortSuite(err.Error())
	}
	Expect(err).NotTo(HaveOccurred())
	AddReportEntry("trial", t.Name()+": "+string(t.Verdict), ReportEntryVisibilityNever)
	return t
}

// Describe is Ginkgo's Describe for specs that apply to apiRange, such as "19", "21-28", "24-" or "all".
func (d Device) Describe(text, apiRange string, body func(), decorators ...any) {
	GinkgoHelper()
	var levels apilevel.Range
	Expect(levels.UnmarshalText([]byte(apiRange))).To(Succeed())
	// The API level of an attached device is unknown until the first spec opens it.
	candidates := apilevel.All()
	if d.target.API != 0 {
		candidates = []int{d.target.API}
	}
	var labels Labels
	for _, api := range candidates {
		if levels.Contains(api) {
			labels = append(labels, formatAPILabel(api))
		}
	}
	if labels == nil {
		return
	}
	Describe(text, append(decorators, labels, d.labels, func() {
		if d.target.API == 0 {
			BeforeEach(func(ctx SpecContext) {
				api, err := d.client.QueryAPILevel(ctx, d.target.Spec)
				Expect(err).NotTo(HaveOccurred())
				if !levels.Contains(api) {
					Skip(fmt.Sprintf("the spec applies to API %s, and the device has API %d", levels, api))
				}
			})
		}
		body()
	})...)
}

// It registers a spec that passes the trial of caseID with schemeID to check. Unlike a spec that calls RunTrial, it
// has the labels "case:HAZARD.NAME" and "scheme:ID", and its trial can run while earlier specs do.
func (d Device) It(text, caseID, schemeID string, check func(trial.Trial)) {
	GinkgoHelper()
	It(text, d.trials.declare(caseID, schemeID), func(ctx SpecContext) { check(d.RunTrial(ctx, caseID, schemeID)) })
}

// expectTrial registers a spec that runs one trial and requires it to satisfy all of matchers.
func (d Device) expectTrial(text, caseID, schemeID string, matchers ...OmegaMatcher) {
	GinkgoHelper()
	d.It(text, caseID, schemeID, func(t trial.Trial) { Expect(t).To(And(matchers...)) })
}

// expectSupportedTrial is expectTrial for a case that needs more than some kinds of device have. It skips
// the spec on those.
func (d Device) expectSupportedTrial(text, caseID, schemeID string, matcher OmegaMatcher) {
	GinkgoHelper()
	d.It(text, caseID, schemeID, func(t trial.Trial) {
		if t.Verdict == trial.Inconclusive && (t.UnsupportedReason != "" || t.IsPlatformCheckMissing()) {
			Skip(t.Reason)
		}
		Expect(t).To(matcher)
	})
}
