// Package matrix runs cases with schemes on devices and stores the trials, for `run`, `certify` and `doctor`.
package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// MaxRepeat is the largest valid Options.Repeat.
const MaxRepeat = 1000

// maxTrials is the number of records of 4 KiB, twice the usual size, in the largest file that reports.Load accepts.
const maxTrials = fsutil.MaxFileSize / (4 << 10)

// Options configure a Matrix. certificate.Options documents the fields that it shares.
type Options struct {
	Suite           fixtures.Suite
	Schemes         []schemes.Scheme
	Devices         []string
	OutputDirectory string
	Resume          bool
	Repeat          int
	Progress        func(completed, total int, verdicts map[trial.Verdict]int)
	SelfCheck       bool // also run each device's self-check
	RemoveIfEmpty   bool // remove OutputDirectory if no trial was stored
}

// Matrix is one run. It owns the devices that it opens.
type Matrix struct {
	Options
	// Run is stored with the trials. Its Shard, KnownFailures and Certifies may be set before Execute.
	Run     reports.Run
	targets []*runner.Target
	runner  *runner.Runner
	// selfCheckCases has a private copy of each self-check job's case. The pointer distinguishes
	// that job from a job of the run with the same case and reference scheme.
	selfCheckCases map[*fixtures.Case]bool
	// deviceInfos has the properties of each device that had to be opened to learn its API level.
	deviceInfos map[*runner.Target]devices.Info
}

// New validates options. It opens no device.
func New(options Options) (*Matrix, error) {
	if options.Repeat < 0 || options.Repeat > MaxRepeat {
		return nil, fmt.Errorf("the repeat count is %d, expected 1 to %d", options.Repeat, MaxRepeat)
	}
	targets, err := catalog.ParseTargets(options.Devices)
	if err != nil {
		return nil, err
	}
	return &Matrix{
		Options: options, Run: reports.NewRun(options.Suite, options.Schemes), targets: targets,
		runner: runner.New(options.Suite, catalog.MaxOpenDevices(targets)), selfCheckCases: map[*fixtures.Case]bool{},
		deviceInfos: map[*runner.Target]devices.Info{},
	}, nil
}

// Close releases the devices.
func (m *Matrix) Close() error { return m.runner.Close() }

// IdentifyDevices returns each device's kind and API level. It opens a device only if its spec has no level.
func (m *Matrix) IdentifyDevices(ctx context.Context) (infos []devices.Info, err error) {
	for _, target := range m.targets {
		info, isOpened := m.deviceInfos[target]
		if !isOpened {
			info = devices.Info{Spec: target.Spec, Kind: target.Kind(), API: target.API}
		}
		if info.API == 0 {
			if info, err = m.runner.DeviceInfo(ctx, target); err != nil {
				return nil, err
			}
			m.deviceInfos[target] = info
		}
		target.API = info.API
		infos = append(infos, info)
	}
	return infos, nil
}

// ListJobs returns the jobs for cases. If Run.Certifies is set, it omits the devices of other API
// levels and marks the required jobs.
func (m *Matrix) ListJobs(ctx context.Context, cases fixtures.Suite) ([]runner.Job, error) {
	if _, err := m.IdentifyDevices(ctx); err != nil {
		return nil, err
	}
	m.targets = slices.DeleteFunc(m.targets, func(target *runner.Target) bool {
		return m.Run.Certifies != nil && !slices.Contains(m.Run.Certifies, target.API)
	})
	jobs, err := m.runner.Plan(ctx, m.targets, cases, m.Schemes)
	for i := range jobs {
		jobs[i].Required = m.Run.Certifies != nil && IsRequired(jobs[i].Case)
	}
	return jobs, err
}

// Execute runs and stores the trials of cases. If the run stops early, it returns the stored results with the error.
func (m *Matrix) Execute(ctx context.Context, cases fixtures.Suite) (*reports.Results, error) {
	jobs, err := m.ListJobs(ctx, cases)
	switch {
	case err != nil:
	case len(m.targets) == 0:
		err = fmt.Errorf("no device has an API level that the certificate is for: %s", apilevel.Format(m.Run.Certifies))
	case len(jobs) == 0:
		err = errors.New("there is no trial to run: no case is for the devices' API levels; see `patchproof list cases`")
	case m.Run.Shard.Count > 0:
		jobs, err = selectShard(jobs, &m.Run.Shard)
	}
	if trialCount := len(jobs) * m.Repeat; err == nil && trialCount > maxTrials {
		err = fmt.Errorf("the run has %d trials, and a results directory can contain %d: lower --repeat, or narrow --case",
			trialCount, maxTrials)
	}
	if err != nil {
		return nil, err
	}
	m.Run.Plan = reports.Plan{}
	for _, job := range jobs {
		m.Run.Plan.AddTrials(newKey(job), job.Target.API, max(m.Repeat, 1))
	}
	dir := m.OutputDirectory
	store, err := m.openStore(dir, m.Run)
	if err != nil {
		return nil, err
	}
	if err = m.runPendingJobs(ctx, store, jobs); err != nil && ctx.Err() != nil {
		err = fmt.Errorf("interrupted: %w", ctx.Err())
	}
	err = errors.Join(err, store.Close())
	results, loadErr := reports.Load(dir)
	if errors.Is(loadErr, reports.ErrNoResults) && m.RemoveIfEmpty {
		err = errors.Join(err, os.RemoveAll(dir))
		_ = os.Remove(filepath.Dir(dir)) // fails if the parent contains other runs
	}
	// A changed scheme cannot resume a run.
	if err != nil && loadErr == nil && !errors.Is(err, runner.ErrSchemeCannotBuild) {
		err = fmt.Errorf("%w\nThe same command with --resume --out %s continues", err, adb.Quote(dir))
	}
	return results, cmp.Or(err, loadErr)
}

func (m *Matrix) openStore(dir string, run reports.Run) (*reports.Store, error) {
	if m.Resume {
		return reports.ResumeStore(dir, run)
	}
	return reports.CreateStore(dir, run)
}

// runPendingJobs runs the jobs that are not in store. A device's self-check precedes its trials in
// the same call of runJobs, so that the device boots once.
func (m *Matrix) runPendingJobs(ctx context.Context, store *reports.Store, jobs []runner.Job) (err error) {
	pending := selectPendingJobs(store, jobs, max(m.Repeat, 1))
	var selfCheckStore *reports.Store
	if m.SelfCheck {
		// A shard may have no job for some of the devices.
		m.targets = slices.DeleteFunc(m.targets, func(target *runner.Target) bool {
			return !slices.ContainsFunc(jobs, func(job runner.Job) bool { return job.Target == target })
		})
		selfCheckJobs, reference, planErr := m.listSelfCheckJobs(ctx)
		if planErr != nil {
			return planErr
		}
		dir := filepath.Join(m.OutputDirectory, reports.SelfCheckDirectory)
		if selfCheckStore, err = m.openStore(dir, reports.NewRun(m.Suite, reference)); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, selfCheckStore.Close()) }()
		pending = append(selectPendingJobs(selfCheckStore, selfCheckJobs, 1), pending...)
	}
	return m.runJobs(ctx, pending, func(job runner.Job, t trial.Trial) error {
		if m.selfCheckCases[job.Case] {
			return selfCheckStore.Add(t)
		}
		if !catalog.IsLoadable(job.Scheme) {
			t.Command = fmt.Sprintf("# in the Go program that has %s, call certificate.Certify with Cases: []string{%q}",
				t.Scheme, t.Case)
		}
		return store.Add(t)
	})
}

func newKey(job runner.Job) reports.Key {
	return reports.Key{Case: job.Case.ID, Scheme: job.Scheme.Describe().ID, Device: job.Target.Spec}
}

// selectPendingJobs returns the repeats of jobs that are not in store, and makes store expect them.
func selectPendingJobs(store *reports.Store, jobs []runner.Job, repeatCount int) (pending []runner.Job) {
	completed := store.CountCompleted()
	for round := range repeatCount {
		for _, job := range jobs {
			if round >= completed[newKey(job)] {
				pending = append(pending, job)
			}
		}
	}
	store.Expect(len(pending))
	return pending
}

// runJobs runs jobs, reports the progress, and passes each trial to onTrial.
func (m *Matrix) runJobs(ctx context.Context, jobs []runner.Job, onTrial func(runner.Job, trial.Trial) error) error {
	completed, verdicts := 0, map[trial.Verdict]int{}
	reportProgress := func() {
		if m.Progress != nil && len(jobs) > 0 {
			m.Progress(completed, len(jobs), maps.Clone(verdicts))
		}
	}
	reportProgress()
	return m.runner.Run(ctx, jobs, func(job runner.Job, t trial.Trial) error {
		// Ctrl-C may also kill the app's process, which would be stored as a crash of the scheme.
		if ctx.Err() != nil && t.Verdict != trial.Error {
			return context.Cause(ctx)
		}
		if !m.selfCheckCases[job.Case] {
			verdicts[t.Verdict]++
		}
		completed++
		reportProgress()
		return onTrial(job, t)
	})
}
