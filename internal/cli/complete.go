package cli

import (
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/check"
	"github.com/patchproof/patchproof/runner/catalog"
)

var (
	completeFiles       = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveDefault)
	completeDirectories = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
)

// completions maps "COMMAND" to the completion of its arguments, and "COMMAND --FLAG" or "--FLAG" to
// that of a flag's value. An entry for a parent command is the default of its subcommands.
var completions = map[string]cobra.CompletionFunc{
	"check": completeFiles, "inspect": completeFiles, "try": completeFiles, "tree add": completeFiles,
	"verify": completeDirectories, "replay": completeDirectories, "report": completeDirectories,
	"scheme init": completeDirectories, "scheme show": completeFiles, "device serve": completeList(listServableSpecs),
	"image build": completeLevels(devices.Emulator), "image remove": completeLevels(devices.Emulator),
	"tree remove": completeLevels(devices.Headless), "--api": completeLevels(devices.Emulator),
	"--case": completeList(listCaseNames), "--scheme": addFileFallback(completeList(listSchemeNames)),
	"--device": completeList(listDeviceSpecs), "--expect-devices": completeList(listDeviceSpecs),
	"--technique": completeList(listTechniqueNames), "--known": completeFiles,
	"--out": completeDirectories, "--cases": completeDirectories, "--from": completeDirectories,
	"--mapping": completeFiles, "--profile": completeFiles, "--fix": completeFiles, "--test": completeFiles,
	"report apk": completeFiles, "case init": completeDirectories, "scheme run-hook --scheme": completeFiles,
	"scheme export --scheme": completeFiles, "try --scheme": completeFiles,
	"report --out": completeFiles, "report merge --out": completeDirectories,
}

// addCompletions registers the shell completion of the arguments and flags of cmd.
func addCompletions(cmd *cobra.Command) {
	name := strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" ")
	findCompletion := func(suffix string) cobra.CompletionFunc {
		for _, key := range []string{name + suffix, cmd.Parent().Name() + suffix, strings.TrimSpace(suffix)} {
			if complete := completions[key]; complete != nil {
				return complete
			}
		}
		return nil
	}
	cmd.ValidArgsFunction = findCompletion("")
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if complete := findCompletion(" --" + flag.Name); complete != nil {
			cobra.CheckErr(cmd.RegisterFlagCompletionFunc(flag.Name, complete))
		}
	})
}

// completeList completes the last item of a comma-separated list from words.
func completeList(words func() []string) cobra.CompletionFunc {
	return func(_ *cobra.Command, _ []string, typed string) (found []cobra.Completion, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		for _, word := range words() {
			if strings.HasPrefix(earlier+word, typed) {
				found = append(found, earlier+word)
			}
		}
		return found, cobra.ShellCompDirectiveNoFileComp
	}
}

// addFileFallback lets the shell complete paths if complete returns nothing.
func addFileFallback(complete cobra.CompletionFunc) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		found, _ := complete(cmd, args, typed)
		return found, cobra.ShellCompDirectiveDefault
	}
}

// listCaseNames omits the user's own cases, because loading those may start a compiler.
func listCaseNames() (names []string) {
	suite, _ := fixtures.Standard()
	for _, c := range suite {
		if !slices.Contains(names, c.Hazard()) {
			names = append(names, c.Hazard())
		}
		names = append(names, cobra.CompletionWithDesc(c.ID, c.Summary))
	}
	return names
}

func listSchemeNames() (names []string) {
	for _, scheme := range catalog.ReferenceSchemes() {
		description := scheme.Describe()
		names = append(names, cobra.CompletionWithDesc(description.ID, description.Summary))
	}
	return names
}

func listTechniqueNames() (names []string) {
	for _, technique := range check.Techniques() {
		names = append(names, string(technique))
	}
	return names
}

// listDeviceSpecs queries neither Docker nor an adb server, so that completion never waits for them.
func listDeviceSpecs() []string {
	kinds := []string{string(devices.Builtin), string(devices.Headless), string(devices.Emulator)}
	return slices.Concat(kinds, listServableSpecs(), formatLevels(devices.Emulator, "emulator:"), []string{"adb:"})
}

func listServableSpecs() []string {
	return append(formatLevels(devices.Builtin, "builtin:"), formatLevels(devices.Headless, "headless:")...)
}

func formatLevels(kind devices.Kind, prefix string) (words []string) {
	levels, _ := catalog.ListLevels(kind)
	for _, level := range levels {
		words = append(words, prefix+strconv.Itoa(level))
	}
	return words
}

func completeLevels(kind devices.Kind) cobra.CompletionFunc {
	return completeList(func() []string { return formatLevels(kind, "") })
}
