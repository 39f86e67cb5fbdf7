package cli

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/reports/certificate"
)

type certifyFlags struct {
	matrixFlags
	apis         levelsFlag
	from         string
	plan, asJSON bool
}

func newCertifyCommand() *cobra.Command {
	var flags certifyFlags
	cmd := &cobra.Command{
		Use:   "certify --scheme S",
		Short: "Verify a scheme against its claims, and write a certificate with its evidence",
		Long: "Run each device's self-check and then every case, and write a certificate with its evidence.\n\n" +
			"The result is certified, partial or failed, and only certified exits with 0. That requires an\n" +
			"emulator or an attached device for each claimed API level.",
		Example: "  patchproof certify --scheme ./my-scheme --device emulator --plan\n" +
			"  patchproof certify --scheme ./my-scheme --device emulator --out certificate\n" +
			"  patchproof certify --scheme merged-dex --api 19 --device adb:127.0.0.1:5555",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return flags.runCommand(cmd) },
	}
	flags.addFlags(cmd, "a reference scheme, or the path of a scheme.yaml")
	cmd.Flags().Var(&flags.apis, "api", "certify only these of the claimed API `levels`, such as 19,24-28")
	cmd.Flags().StringVar(&flags.from, "from", "", "copy the trials from this results `directory`, and use no device")
	cmd.Flags().BoolVar(&flags.plan, "plan", false, "list the trials and what is missing, and run nothing")
	cmd.Flags().BoolVar(&flags.asJSON, "json", false, "print the plan as JSON")
	for _, name := range []string{"device", "resume", "repeat", "plan"} {
		cmd.MarkFlagsMutuallyExclusive("from", name)
	}
	return cmd
}

func (f *certifyFlags) runCommand(cmd *cobra.Command) error {
	ctx, out := cmd.Context(), cmd.OutOrStdout()
	if len(f.listSchemeNames()) != 1 {
		return errors.New("a certificate is for one scheme: name it with --scheme")
	}
	if f.asJSON && !f.plan {
		return errors.New("--json requires --plan; the certificate is always written as JSON")
	}
	if err := f.resolveOptions(cmd); err != nil {
		return err
	}
	var printErr, trialErr error
	bar := &trialProgress{out: cmd.ErrOrStderr()}
	defer bar.closeBar()
	options := certificate.Options{
		Scheme: f.Schemes[0], Devices: f.Devices, APIs: f.apis, OutputDirectory: f.OutputDirectory,
		From: f.from, Resume: f.Resume, Repeat: f.Repeat, Progress: bar.updateBar,
		OnWarning: func(text string) {
			fmt.Fprintf(cmd.ErrOrStderr(), "Warning: %s.\n", textutil.StripControlCharacters(text))
		},
		OnResults: func(results *reports.Results) {
			bar.closeBar()
			results.RestoreHostPaths = f.restoreSchemePath
			_, printErr = printRun(out, results)
			trialErr = checkTrialErrors(results)
			if trialErr != nil && f.from != "" {
				trialErr = fmt.Errorf("trials in %s ended in an error; resume the run that made them", f.from)
			}
		},
	}
	if f.plan {
		plan, err := certificate.NewPlan(ctx, options)
		if err != nil {
			return err
		}
		return printResult(out, f.asJSON, plan, func(out io.Writer) error { return printPlan(out, plan) })
	}
	c, err := certificate.Certify(ctx, options)
	if c == nil {
		return errors.Join(err, printErr)
	}
	fmt.Fprintf(out, "Certificate: %s\n\n", filepath.Join(f.OutputDirectory, reports.CertificateFile))
	c.Failures = nil // the summary lists them
	err = errors.Join(err, printErr, c.WriteText(out))
	if c.Result == certificate.Partial {
		err = errors.Join(err, trialErr)
	}
	return selectExitError(err, c.Result != certificate.Certified)
}

func printPlan(out io.Writer, plan *certificate.Plan) error {
	fmt.Fprintf(out, "%s on API %s: %d trials, after each device's self-check.\n",
		textutil.StripControlCharacters(plan.Scheme), apilevel.Format(plan.APIs), len(plan.Trials))
	if len(plan.Missing) > 0 {
		fmt.Fprintf(out, "Missing: %s.\nThe result can be partial at best.\n", strings.Join(plan.Missing, ".\nMissing: "))
	}
	for _, note := range plan.Notes {
		fmt.Fprintf(out, "Note: %s.\n", textutil.StripControlCharacters(note))
	}
	fmt.Fprintln(out)
	levels, requirements := map[string][]int{}, map[string]string{}
	for _, t := range plan.Trials {
		levels[t.Case], requirements[t.Case] = append(levels[t.Case], t.API), t.Requirement
	}
	rows := [][]string{{"CASE", "NEED", "API"}}
	for _, id := range slices.Sorted(maps.Keys(levels)) {
		rows = append(rows, []string{id, requirements[id], apilevel.Format(levels[id])})
	}
	return printTable(out, rows)
}
