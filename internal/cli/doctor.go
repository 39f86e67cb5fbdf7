package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/cli/doctor"
	"github.com/patchproof/patchproof/internal/run/matrix"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/reports/certificate"
	"github.com/patchproof/patchproof/runner/trial"
)

func newDoctorCommand() *cobra.Command {
	var specs []string
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check what this machine, or a device, can run",
		Long: "Check what emulator and headless devices need from this machine, and say how to fix each fault.\n" +
			"With --device, run a known-bad and a known-good scheme under each hazard on that device instead.",
		Example: "  patchproof doctor\n  patchproof doctor --device emulator:25",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if cmd.Flags().Changed("device") {
				return runSelfCheck(cmd, specs)
			}
			findings := slices.Concat(doctor.CheckEmulatorHost(cmd.Context()), doctor.CheckHeadlessHost(cmd.Context()))
			return printHostFindings(cmd.OutOrStdout(), findings)
		},
	}
	cmd.Flags().StringSliceVar(&specs, "device", nil, "devices to examine")
	return cmd
}

func printHostFindings(out io.Writer, findings []doctor.Finding) error {
	rows := [][]string{{"STATE", "FOR", "CHECK", "FOUND"}}
	for _, f := range findings {
		rows = append(rows, []string{string(f.State), string(f.For), f.Check, f.Detail})
		if f.Remedy != "" {
			rows = append(rows, []string{"", "", "", f.Remedy})
		}
	}
	err := printTable(out, append(rows, []string{"\nbuiltin and adb devices need none of these."}))
	hasFault := slices.ContainsFunc(findings, func(f doctor.Finding) bool { return f.State == doctor.Fault })
	return selectExitError(err, hasFault)
}

// runSelfCheck runs only the self-check on the devices in specs, and prints the result of each trial.
func runSelfCheck(cmd *cobra.Command, specs []string) error {
	suite, err := fixtures.Standard()
	if err != nil {
		return err
	}
	bar := &trialProgress{out: cmd.ErrOrStderr()}
	m, err := matrix.New(matrix.Options{Suite: suite, Devices: specs, Progress: bar.updateBar})
	if err != nil {
		return err
	}
	trials, err := m.RunSelfCheck(cmd.Context())
	bar.closeBar()
	err = errors.Join(err, m.Close())
	if len(trials) == 0 {
		return cmp.Or(err, errors.New("no hazard has a case for these devices"))
	}
	rows, failed := [][]string{{"DEVICE", "CASE", "SCHEME", "FOUND"}}, false
	for _, t := range trials {
		status := fmt.Sprintf("%s (%s), as expected", t.Verdict, t.Outcome)
		if failure := certificate.DescribeSelfCheckFailure(&t); failure != "" {
			status, failed = "FAULT: "+textutil.StripControlCharacters(failure), true
		}
		rows = append(rows, []string{t.Device, t.Case, t.Scheme, status})
	}
	slices.SortFunc(rows[1:], slices.Compare)
	newest := slices.MaxFunc(trials, func(a, b trial.Trial) int { return a.API - b.API })
	if notice := apilevel.DescribeUnknown(newest.API); notice != "" {
		rows = append(rows, []string{"\n" + notice + "."})
	}
	rows = append(rows, []string{"\n" + reports.FormatProvenance(trials)})
	return selectExitError(errors.Join(err, printTable(cmd.OutOrStdout(), rows)), failed)
}
