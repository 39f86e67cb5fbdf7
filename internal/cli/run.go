package cli

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
)

// runFlags adds the flags that certify lacks: a certificate needs the entire standard suite, and no known failures.
type runFlags struct {
	matrixFlags
	caseFlags
	shard, known string
}

func newRunCommand() *cobra.Command {
	var flags runFlags
	cmd := &cobra.Command{
		Use:   "run",
		Short: "Run cases with schemes on devices",
		Long: "Run cases with schemes on devices, and store each trial as it ends.\n\n" +
			"The exit status is 1 if a trial failed, or was inconclusive inside the claims in a case that the device\n" +
			"can run. It is 2 if a trial ended in an error, or if the run is incomplete or proved nothing.",
		Example: "  patchproof run --scheme merged-dex\n" +
			"  patchproof run --scheme ./my-scheme --device emulator:19,emulator:25 --case 'inlining/*' --out results",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.runCommand(cmd) },
	}
	flags.addFlags(cmd, "reference schemes or paths of scheme.yaml (default: every reference scheme)")
	flags.addCaseFlags(cmd)
	cmd.Flags().StringVar(&flags.shard, "shard", "", "run only part I of N, as `I/N`; I counts from 1")
	cmd.Flags().StringVar(&flags.known, "known", "", "a YAML `file` of known failures, which then do not fail the run")
	cmd.Flags().BoolVar(&flags.SelfCheck, "self-check", false, "also run each device's self-check, for certify --from")
	return cmd
}

func (f *runFlags) runCommand(cmd *cobra.Command) error {
	ctx := cmd.Context()
	if err := f.resolveOptions(cmd); err != nil {
		return err
	}
	suite, cases, err := f.loadCases(ctx, f.Schemes...)
	if err != nil {
		return err
	}
	bar := &trialProgress{out: cmd.ErrOrStderr()}
	f.Suite, f.Progress = suite, bar.updateBar
	m, err := matrix.New(f.Options)
	if err == nil && f.known != "" {
		m.Run.KnownFailures, err = reports.ReadKnownFailures(f.known, f.Suite, catalog.ListSchemeIDs(f.Schemes))
	}
	if err == nil && cmd.Flags().Changed("shard") {
		m.Run.Shard, err = reports.ParseShard(f.shard)
	}
	if err != nil {
		return err
	}
	results, err := m.Execute(ctx, cases)
	bar.closeBar()
	if results == nil {
		return errors.Join(err, m.Close())
	}
	results.RestoreHostPaths = func(t *trial.Trial) {
		f.restoreSchemePath(t)
		if c := suite.Find(t.Case); c != nil {
			t.CasesPath = c.Directory
		}
	}
	selfCheckFailed, printErr := printRun(cmd.OutOrStdout(), results)
	err = errors.Join(cmp.Or(errors.Join(err, printErr), checkTrialErrors(results)), m.Close())
	if errors.Is(err, runner.ErrSchemeCannotBuild) {
		err = fmt.Errorf("%w\nTo run one hook alone, see `patchproof scheme run-hook --help`", err)
	}
	return selectRunError(err, results, len(results.Findings()) > 0 || selfCheckFailed)
}
