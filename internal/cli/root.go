// Package cli is the patchproof command.
package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/reports"
)

// errFindings is returned by a command that completed and has already printed its findings.
var errFindings = errors.New("findings")

// selectExitError returns err if it is not nil, and otherwise errFindings if hasFindings.
func selectExitError(err error, hasFindings bool) error {
	if err == nil && hasFindings {
		return errFindings
	}
	return err
}

// Main runs the command line and returns its exit status: 0 for success, 1 for a finding, 2 for an error.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	switch err := root.ExecuteContext(activity.WithOutput(ctx, stderr)); {
	case err == nil:
		return 0
	case errors.Is(err, errFindings):
		return 1
	default:
		fmt.Fprintln(stderr, "patchproof:", textutil.StripTerminalEscapes(strings.TrimSpace(err.Error())))
		return 2
	}
}

func newRootCommand() *cobra.Command {
	_, version, _ := strings.Cut(reports.HarnessVersion(), "@")
	root := &cobra.Command{
		Use:   "patchproof",
		Short: "Prove whether an Android hot-fix scheme works",
		Long: "Prove whether an Android hot-fix scheme works.\n\n" +
			"The exit status is 0 for success, 1 for a finding, and 2 if the command could not complete.\n" +
			"Trees, downloads and caches are kept in PATCHPROOF_HOME, by default in your cache directory.",
		Example: "  patchproof run --scheme prepend,merged-dex --case inlining\n" +
			"  patchproof scheme init my-scheme\n" +
			"  patchproof check app.apk patch.jar",
		Version:          version,
		PersistentPreRun: tuneGCForModel,
		SilenceUsage:     true,
		SilenceErrors:    true,
	}
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.SetFlagErrorFunc(newUsageError)
	root.AddCommand(
		newRunCommand(),
		newListCommand(),
		newImageCommand(),
		newCertifyCommand(),
		newVerifyCommand(),
		newReportCommand(),
		newTreeCommand(),
		newDeviceCommand(),
		newReplayCommand(),
		newSchemeCommand(),
		newCaseCommand(),
		newCheckCommand(),
		newInspectCommand(),
		newTryCommand(),
		newDoctorCommand(),
	)
	configureSubcommands(root)
	return root
}

// configureSubcommands adds shell completion and usage errors to the commands below parent.
func configureSubcommands(parent *cobra.Command) {
	for _, cmd := range parent.Commands() {
		if cmd.HasSubCommands() {
			cmd.Args, cmd.RunE, cmd.Example = cobra.ArbitraryArgs, requireSubcommand, joinFirstExamples(cmd)
			configureSubcommands(cmd)
			continue
		}
		addCompletions(cmd)
		validate := cmd.Args
		cmd.Args = func(cmd *cobra.Command, args []string) error {
			if err := cmp.Or(validate(cmd, args), rejectEmptyPaths(cmd)); err != nil {
				return newUsageError(cmd, err)
			}
			return nil
		}
	}
}

// rejectEmptyPaths returns an error for a flag whose empty value, as from an unset variable, would drop an input.
func rejectEmptyPaths(cmd *cobra.Command) error {
	for _, name := range []string{"cases", "from"} {
		if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty, expected a directory", name)
		}
	}
	return nil
}

// requireSubcommand returns an error where cobra would print the help and exit with 0, which a script reads as success.
func requireSubcommand(cmd *cobra.Command, args []string) error {
	var names []string
	for _, sub := range cmd.Commands() {
		names = append(names, sub.Name())
	}
	err := fmt.Errorf("%s takes one of %s", cmd.Name(), strings.Join(names, ", "))
	if len(args) > 0 {
		err = fmt.Errorf("%w, not %q", err, args[0])
	}
	return fmt.Errorf("%w\nSee `%s --help`", err, cmd.CommandPath())
}

func joinFirstExamples(parent *cobra.Command) string {
	var lines []string
	for _, cmd := range parent.Commands() {
		line, _, _ := strings.Cut(cmd.Example, "\n")
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func newUsageError(cmd *cobra.Command, err error) error {
	return fmt.Errorf("%w\nUsage: %s\nSee `%s --help`", err, cmd.UseLine(), cmd.CommandPath())
}
