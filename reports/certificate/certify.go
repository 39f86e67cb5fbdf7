package certificate

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
)

// Options configure Certify and NewPlan.
type Options struct {
	Scheme schemes.Scheme
	// Devices are device specs, such as "emulator:25". Nil means "builtin", which gives Partial at best.
	Devices []string
	// APIs restricts the certificate to some of the claimed API levels.
	APIs []apilevel.Range
	// Cases, if not nil, has the ids of the only cases that Certify runs. It then omits the self-check, so the result is
	// Failed or Partial. NewPlan ignores Cases, and so does Certify if From is set.
	Cases []string
	// OutputDirectory receives the results and the certificate. Certify requires it.
	OutputDirectory string
	// From is a results directory to copy the trials from. No device is used, and Resume and Repeat are ignored.
	From string
	// Resume continues the run in OutputDirectory.
	Resume bool
	// Repeat is the number of runs of each trial, at most 1000. Zero means 1.
	Repeat int
	// Progress, if not nil, is called before the first trial and after each one, never concurrently.
	// completed and total include the self-check; verdicts counts only the trials of Scheme.
	Progress func(completed, total int, verdicts map[trial.Verdict]int)
	// OnWarning, if not nil, receives each of the plan's Missing and Notes before the first trial, unless From is set.
	OnWarning func(text string)
	// OnResults, if not nil, receives the stored trials before the certificate is issued, even if the run stopped early.
	OnResults func(*reports.Results)
}

func newMatrix(o Options) (*matrix.Matrix, error) {
	if o.Scheme == nil {
		return nil, errors.New("certificate: Options.Scheme is nil")
	}
	levels, err := SelectLevels(o.Scheme.Describe().Claims, o.APIs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", o.Scheme.Describe().ID, err)
	}
	suite, err := catalog.SelectSuite([]schemes.Scheme{o.Scheme})
	if err != nil {
		return nil, err
	}
	if o.Devices == nil {
		o.Devices = []string{catalog.DefaultDevice}
	}
	m, err := matrix.New(matrix.Options{
		Suite: suite, Schemes: []schemes.Scheme{o.Scheme}, Devices: o.Devices, OutputDirectory: o.OutputDirectory,
		Resume: o.Resume, Repeat: o.Repeat, Progress: o.Progress, SelfCheck: true,
	})
	if err == nil {
		m.Run.Certifies = levels
	}
	return m, err
}

// Certify runs each device's self-check and the standard suite with options.Scheme, and writes the
// certificate with its evidence. A Result other than Certified is not an error. If only the release
// of a device fails, Certify returns both the certificate and the error.
func Certify(ctx context.Context, options Options) (_ *Certificate, err error) {
	if options.OutputDirectory == "" {
		return nil, errors.New("certificate: Options.OutputDirectory is empty")
	}
	m, err := newMatrix(options)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, m.Close()) }()
	var results *reports.Results
	if options.From != "" {
		results, err = importTrials(m, options.From)
	} else {
		results, err = runTrials(ctx, m, options)
	}
	if results != nil && options.OnResults != nil {
		options.OnResults(results)
	}
	if err != nil {
		return nil, err
	}
	return Issue(results.Dir, m.Suite)
}

// runTrials runs the cases in options.Cases or, if that is nil, the self-check and every case.
func runTrials(ctx context.Context, m *matrix.Matrix, options Options) (*reports.Results, error) {
	if options.OnWarning != nil {
		p, err := runPreflight(ctx, m, options.APIs)
		if err != nil {
			return nil, err
		}
		for _, warning := range p.listWarnings() {
			options.OnWarning(warning)
		}
	}
	caseIDs := options.Cases
	if caseIDs == nil {
		return m.Execute(ctx, m.Suite)
	}
	for _, id := range caseIDs {
		if m.Suite.Find(id) == nil {
			return nil, fmt.Errorf("certificate: Options.Cases has the unknown case %q", id)
		}
	}
	m.SelfCheck = false
	return m.Execute(ctx, slices.DeleteFunc(slices.Clone(m.Suite), func(c *fixtures.Case) bool {
		return !slices.Contains(caseIDs, c.ID)
	}))
}

// importTrials copies the scheme's trials at the certificate's API levels, and the self-check, from the run in dir.
func importTrials(m *matrix.Matrix, dir string) (*reports.Results, error) {
	source, err := reports.Load(dir)
	if err != nil {
		return nil, err
	}
	id := m.Run.Schemes[0].ID
	if _, actual := source.Run.FindScheme(id); !actual {
		return nil, fmt.Errorf("%s is not a run of %q", dir, id)
	}
	if err := m.Run.CheckCompatible(source.Run); err != nil {
		return nil, fmt.Errorf("since the run in %s, %w", dir, err)
	}
	source.Entries = slices.DeleteFunc(source.Entries, func(e reports.Entry) bool {
		isOwnCase := slices.ContainsFunc(source.Run.OwnCases, func(c reports.OwnCase) bool { return c.ID == e.Case })
		return e.Scheme != id || !slices.Contains(m.Run.Certifies, e.API) || isOwnCase
	})
	if len(source.Entries) == 0 {
		return nil, fmt.Errorf("%s has no trial of %q on API %s", dir, id, apilevel.Format(m.Run.Certifies))
	}
	selfCheck, err := source.LoadSelfCheck()
	if err != nil {
		return nil, err
	}
	m.Run.IncompleteReasons = source.Run.IncompleteReasons
	err = reports.Copy(m.OutputDirectory, m.Run, func(t *trial.Trial) bool {
		if c := m.Suite.Find(t.Case); c != nil && !t.Claimed && matrix.IsRequired(c) {
			t.Claimed = true
			t.Judge()
		}
		return true
	}, source)
	if err == nil && selfCheck != nil {
		err = reports.Copy(filepath.Join(m.OutputDirectory, reports.SelfCheckDirectory), selfCheck.Run, nil, selfCheck)
	}
	if err != nil {
		return nil, err
	}
	return reports.Load(m.OutputDirectory)
}
