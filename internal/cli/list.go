package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/schemes"
)

func newListCommand() *cobra.Command {
	var asJSON bool
	var flags caseFlags
	cmd := &cobra.Command{
		Use:       "list cases|schemes|devices",
		Short:     "List the cases, the reference schemes, or the devices that this machine has",
		Example:   "  patchproof list cases\n  patchproof list schemes --json",
		ValidArgs: []string{"cases", "schemes", "devices"},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			var items any
			var rows [][]string
			switch args[0] {
			case "cases":
				suite, _, err := flags.loadCases(cmd.Context())
				if err != nil {
					return err
				}
				items, rows = suite, [][]string{{"CASE", "API", "DESCRIPTION"}}
				for _, c := range suite {
					rows = append(rows, []string{c.ID, c.API.String(), c.Summary})
				}
			case "schemes":
				var all []schemes.Description
				rows = [][]string{{"SCHEME", "TECHNIQUE"}}
				for _, scheme := range catalog.ReferenceSchemes() {
					description := scheme.Describe()
					all, rows = append(all, description), append(rows, []string{description.ID, description.Summary})
				}
				items = all
			case "devices":
				all := catalog.ListDevices(cmd.Context())
				items, rows = all, [][]string{{"DEVICE", "DESCRIPTION"}}
				for _, device := range all {
					rows = append(rows, []string{device.ID, device.Summary})
				}
			}
			return printRows(cmd.OutOrStdout(), asJSON, items, rows)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	addCasesFlag(cmd, &flags.caseDir)
	return cmd
}
