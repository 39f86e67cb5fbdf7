package certificate

import (
	"context"
	"errors"

	"github.com/patchproof/patchproof/reports"
)

// Plan lists the trials that Certify would run. Missing lists what would prevent the result Certified.
type Plan struct {
	Version int      `json:"version"`
	Scheme  string   `json:"scheme"`
	APIs    []int    `json:"apis"`
	Missing []string `json:"missing"`
	// Notes name the claimed levels and the devices that the certificate leaves out.
	Notes  []string       `json:"notes,omitempty"`
	Trials []PlannedTrial `json:"trials"`
}

// PlannedTrial is one case on one device. Requirement is "required", "claimed" or "unclaimed".
type PlannedTrial struct {
	Case        string `json:"case"`
	Device      string `json:"device"`
	API         int    `json:"api"`
	Requirement string `json:"need"`
}

// NewPlan runs no trial and writes no file. It opens a device only if its spec has no API level.
func NewPlan(ctx context.Context, options Options) (_ *Plan, err error) {
	m, err := newMatrix(options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	p, err := runPreflight(ctx, m, options.APIs)
	if err != nil {
		return nil, err
	}
	scheme := m.Run.Schemes[0]
	plan := &Plan{
		Version: reports.Version, Scheme: scheme.ID, APIs: m.Run.Certifies, Missing: append([]string{}, p.missing...),
		Notes: p.notes, Trials: []PlannedTrial{},
	}
	jobs, err := m.ListJobs(ctx, m.Suite)
	for _, job := range jobs {
		requirement := "unclaimed"
		if job.Required {
			requirement = "required"
		} else if scheme.Claims.Covers(job.Target.API, job.Case.Changes) {
			requirement = "claimed"
		}
		plan.Trials = append(plan.Trials, PlannedTrial{job.Case.ID, job.Target.Spec, job.Target.API, requirement})
	}
	return plan, err
}
