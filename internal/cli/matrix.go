package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/reports/certificate"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
)

// matrixFlags are the flags that run and certify share.
type matrixFlags struct {
	matrix.Options
	schemeLists []string
}

// listSchemeNames returns the names in every --scheme flag.
func (f *matrixFlags) listSchemeNames() (names []string) {
	for _, list := range f.schemeLists {
		if list != "" {
			names = append(names, catalog.SplitSchemeList(list, ".")...)
		}
	}
	return names
}

// restoreSchemePath gives t, which is one of this run's, the path of its scheme as the user typed it.
func (f *matrixFlags) restoreSchemePath(t *trial.Trial) {
	for _, scheme := range f.Schemes {
		if description := scheme.Describe(); description.ID == t.Scheme {
			t.SchemePath = description.Path
		}
	}
}

func (f *matrixFlags) addFlags(cmd *cobra.Command, schemeUsage string) {
	flags := cmd.Flags()
	flags.StringArrayVar(&f.schemeLists, "scheme", nil, schemeUsage)
	flags.StringSliceVar(&f.Devices, "device", []string{catalog.DefaultDevice},
		"devices, such as builtin:19, headless, emulator:25 or adb:SERIAL")
	flags.StringVar(&f.OutputDirectory, "out", "", "the results `directory` (default: a new one in patchproof-out)")
	flags.BoolVar(&f.Resume, "resume", false, "continue the run in --out: run only what is missing or ended in an error")
	flags.IntVar(&f.Repeat, "repeat", 1, "run each trial this many times, to show flakiness")
}

// resolveOptions validates the flags, loads f.Schemes and applies the default output directory.
func (f *matrixFlags) resolveOptions(cmd *cobra.Command) (err error) {
	switch {
	case f.Repeat < 1 || f.Repeat > matrix.MaxRepeat:
		return fmt.Errorf("--repeat is %d, expected 1 to %d", f.Repeat, matrix.MaxRepeat)
	case f.Resume && f.OutputDirectory == "":
		return errors.New("--resume needs --out, the directory of the run to continue")
	case f.OutputDirectory == "":
		f.OutputDirectory, f.RemoveIfEmpty = newOutputDirectory(), !f.SelfCheck
	}
	if f.schemeLists == nil {
		f.Schemes = catalog.ReferenceSchemes()
		return nil
	}
	if f.Schemes, err = catalog.LoadSchemes(cmd.Context(), f.listSchemeNames(), "."); err != nil {
		return err
	}
	if len(f.Schemes) == 0 {
		return errors.New("--scheme names no scheme")
	}
	fmt.Fprint(cmd.ErrOrStderr(), catalog.DescribeSupersededExports(f.Schemes))
	return nil
}

// newOutputDirectory returns a directory path that is unique even among runs that start at the same time.
func newOutputDirectory() string {
	return filepath.Join("patchproof-out", fmt.Sprintf("%s-%d", time.Now().Format("2006-01-02-150405.000"), os.Getpid()))
}

func printSummary(out io.Writer, results *reports.Results) error {
	err := results.WriteText(out)
	page := filepath.Join(results.Dir, reports.PageFile)
	if _, statErr := os.Stat(page); statErr == nil {
		fmt.Fprintln(out, "Report:", page)
	}
	return err
}

// printRun prints the summary and the failures in the stored self-check, including those from before a resume.
func printRun(out io.Writer, results *reports.Results) (selfCheckFailed bool, err error) {
	if err := printSummary(out, results); err != nil {
		return false, err
	}
	selfCheck, err := results.LoadSelfCheck()
	if selfCheck == nil {
		return false, err
	}
	err = selfCheck.ForEachTrial(func(_ *reports.Entry, t *trial.Trial) error {
		if failure := certificate.DescribeSelfCheckFailure(t); failure != "" {
			selfCheckFailed = true
			fmt.Fprintln(out, textutil.StripControlCharacters(t.Device+" failed its self-check: "+failure))
		}
		return nil
	})
	return selfCheckFailed, err
}

// checkTrialErrors returns an error if a trial in results has the verdict Error.
func checkTrialErrors(results *reports.Results) error {
	if count := results.Count(trial.Error); count > 0 {
		return fmt.Errorf("%d of the trials ended in an error; the same command with --resume --out %s runs those again",
			count, adb.Quote(results.Dir))
	}
	return nil
}

// selectRunError is selectExitError, with an error for results that are incomplete, or that prove nothing and have
// no finding.
func selectRunError(err error, results *reports.Results, hasFindings bool) error {
	if err == nil && (!hasFindings || results.Run.IncompleteReasons != nil) {
		err = results.CheckConclusive()
	}
	return selectExitError(err, hasFindings)
}
