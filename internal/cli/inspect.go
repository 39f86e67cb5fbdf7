package cli

import (
	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/internal/check"
)

func newInspectCommand() *cobra.Command {
	var request check.InspectRequest
	var asJSON, summary bool
	cmd := &cobra.Command{
		Use:   "inspect FILE",
		Short: "List the dex files, classes, pre-verify flags and signer of an app or a patch",
		Example: `  patchproof inspect app.apk --summary
  patchproof inspect app.apk --api 19 --json`,
		Args: cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Path = args[0]
			inspection, err := check.InspectFile(request)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), inspection)
			}
			return inspection.Print(cmd.OutOrStdout(), !summary)
		},
	}
	flags := cmd.Flags()
	flags.IntVar(&request.API, "api", 0, "the API level that installs FILE (default: the lowest that can)")
	flags.StringVar(&request.BasePath, "base", "", "read FILE as a patch for this app, as a Tinker patch requires")
	flags.StringVar(&request.MappingPath, "mapping", "", "the ProGuard or R8 mapping of FILE")
	flags.BoolVar(&summary, "summary", false, "omit the list of classes")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	return cmd
}
