package cli

import (
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"mvdan.cc/sh/v3/syntax"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/manifest"
)

func newSchemeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "scheme", Short: "Set up a scheme of your own"}
	cmd.AddCommand(newSchemeInitCommand(), newSchemeShowCommand(), newSchemeExportCommand(), newSchemePackCommand(),
		newRunHookCommand())
	return cmd
}

func newSchemeInitCommand() *cobra.Command {
	var sdk string
	cmd := &cobra.Command{
		Use:     "init DIR",
		Short:   "Write a working example of a scheme, or the adapter for an SDK, to a new directory",
		Example: "  patchproof scheme init my-scheme\n  patchproof scheme init my-tinker --sdk tinker",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			quoted, err := syntax.Quote(catalog.FormatSchemePath(args[0]), syntax.LangBash)
			if err != nil {
				return err
			}
			if cmd.Flags().Changed("sdk") {
				return writeAdapter(cmd.OutOrStdout(), args[0], quoted, sdk)
			}
			if err := manifest.WriteExample(args[0]); err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "Wrote %s and a shim to %s. For a first verdict:\n\n"+
				"  patchproof run --scheme %s --case layout\n", manifest.FileName, args[0], quoted)
			return err
		},
	}
	cmd.Flags().StringVar(&sdk, "sdk", "", "write the adapter for this `SDK`: "+strings.Join(manifest.ListSDKs(), " or "))
	return cmd
}

// writeAdapter writes the adapter for sdk to dir, and prints the next steps. quotedDir is dir, quoted for a shell.
func writeAdapter(out io.Writer, dir, quotedDir, sdk string) error {
	artifactList, err := manifest.WriteAdapter(dir, sdk)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "Wrote %s, a shim and hooks to %s.\n\n%s\nThen, for a first verdict:\n\n"+
		"  patchproof run --scheme %s --case layout --device builtin:28\n", manifest.FileName, dir, artifactList, quotedDir)
	return err
}

func newSchemeShowCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "show PATH",
		Short:   "Check a manifest, and print the scheme as a certificate would name it",
		Example: "  patchproof scheme show my-scheme",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			scheme, err := manifest.Load(cmd.Context(), args[0])
			if err != nil {
				return err
			}
			return printJSON(cmd.OutOrStdout(), scheme.Describe())
		},
	}
}

func newSchemePackCommand() *cobra.Command {
	var onlyChanged bool
	cmd := &cobra.Command{
		Use:   "pack",
		Short: "Act as a patch hook that packs the fixed app's classes in a jar",
		Long: "Act as a patch hook: read a request on standard input, and pack the fixed app's classes in a jar.\n" +
			"In scheme.yaml, that is `patch: [patchproof, scheme, pack]`.",
		Example: "  patchproof scheme pack --changed <request.json",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return manifest.PackPatch(cmd.InOrStdin(), onlyChanged) },
	}
	cmd.Flags().BoolVar(&onlyChanged, "changed", false, "pack only the classes that the fix adds or changes")
	return cmd
}

type exportFlags struct {
	caseFlags
	scheme string
	levels levelsFlag
}

func newSchemeExportCommand() *cobra.Command {
	var flags exportFlags
	cmd := &cobra.Command{
		Use:   "export --scheme PATH",
		Short: "Write each patch's inputs, for a tool that is run by hand",
		Long: "Write each patch's inputs to the directory that the manifest names in `exported`, and list the\n" +
			"out directories that still lack a patch. Inputs and patches that are already there stay.",
		Example: "  patchproof scheme export --scheme my-scheme --case inlining --api 25",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return flags.runCommand(cmd) },
	}
	cmd.Flags().StringVar(&flags.scheme, "scheme", "", "the `path` of scheme.yaml, or of its directory")
	cmd.Flags().Var(&flags.levels, "api",
		"the API `levels` of the devices, such as 19,24-28; needed unless the manifest claims a target_sdk")
	flags.addCaseFlags(cmd)
	_ = cmd.MarkFlagRequired("scheme") // the flag exists
	return cmd
}

func (f *exportFlags) runCommand(cmd *cobra.Command) error {
	ctx := cmd.Context()
	scheme, err := manifest.Load(ctx, f.scheme)
	if err != nil {
		return err
	}
	claimed := scheme.Describe().Claims.TargetSDK
	if claimed == 0 && len(f.levels) == 0 {
		return errors.New("--api is required: without claims.target_sdk, the apps are built for each device's level")
	} else if slices.ContainsFunc(f.levels.listLevels(), func(level int) bool { return level < apilevel.Min() }) {
		return fmt.Errorf("--api takes levels from %d on", apilevel.Min())
	}
	fmt.Fprint(cmd.ErrOrStderr(), catalog.DescribeSupersededExports([]schemes.Scheme{scheme}))
	_, cases, err := f.loadCases(ctx, scheme)
	if err != nil {
		return err
	}
	var appCount, pendingCount int
	for _, c := range cases {
		for _, target := range f.listTargetSDKs(c, claimed) {
			dir := path.Join("target-"+strconv.Itoa(target), c.ID)
			pending, err := scheme.Export(dir, func(s schemes.Scheme) (map[string]int32, error) {
				return runner.BuildArtifacts(ctx, c, s, target)
			})
			if err != nil {
				return fmt.Errorf("export %s: %w", c.ID, err)
			}
			for _, out := range pending {
				fmt.Fprintln(cmd.OutOrStdout(), out)
			}
			appCount, pendingCount = appCount+1, pendingCount+len(pending)
		}
	}
	if appCount == 0 {
		return errors.New("no case is for these API levels; see `patchproof list cases`")
	}
	fmt.Fprintf(cmd.ErrOrStderr(),
		"Apps exported: %d. Out directories without a patch: %d; the inputs are next to each.\n", appCount, pendingCount)
	return nil
}

// listTargetSDKs returns the targetSdk of each app that c needs.
func (f *exportFlags) listTargetSDKs(c *fixtures.Case, claimed int) []int {
	levels := slices.DeleteFunc(f.levels.listLevels(), func(level int) bool { return !c.API.Contains(level) })
	if claimed != 0 && (len(levels) > 0 || len(f.levels) == 0) {
		return []int{claimed}
	}
	return levels
}
