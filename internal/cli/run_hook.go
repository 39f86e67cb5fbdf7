package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/manifest"
)

type runHookFlags struct {
	caseFlags
	scheme, caseID, outputDirectory string
	api                             int
}

func newRunHookCommand() *cobra.Command {
	var f runHookFlags
	cmd := &cobra.Command{
		Use:   "run-hook base|patch --scheme PATH --case ID --out DIR",
		Short: "Run one hook for one case, and keep its directory",
		Long: "Run one hook for one case, with no device and no cache, and keep its request, inputs and outputs.\n" +
			"The hook's output is shown as it arrives, and is not redacted. The patch is the case's first.",
		Example:   "  patchproof scheme run-hook patch --scheme my-scheme --case loading/by-name --out hook",
		ValidArgs: []string{manifest.BaseHook, manifest.PatchHook},
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		RunE:      func(cmd *cobra.Command, args []string) error { return f.runCommand(cmd, args[0]) },
	}
	flags := cmd.Flags()
	flags.StringVar(&f.scheme, "scheme", "", "the `path` of scheme.yaml, or of its directory")
	flags.StringVar(&f.caseID, "case", "", "the case's `id`")
	flags.StringVar(&f.outputDirectory, "out", "", "a new or empty `directory` for the call")
	flags.IntVar(&f.api, "api", 0, "build for a device of this API `level` (default: the case's first claimed one)")
	addCasesFlag(cmd, &f.caseDir)
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("scheme"), cmd.MarkFlagRequired("case"), cmd.MarkFlagRequired("out")))
	return cmd
}

func (f *runHookFlags) runCommand(cmd *cobra.Command, hookName string) error {
	ctx := cmd.Context()
	scheme, err := manifest.Load(ctx, f.scheme)
	if err != nil {
		return err
	}
	f.patterns = []string{f.caseID}
	_, cases, err := f.loadCases(ctx, scheme)
	if err != nil {
		return err
	}
	if len(cases) > 1 {
		return fmt.Errorf("--case %q matches %d cases, expected one such as %s", f.caseID, len(cases), cases[0].ID)
	}
	targetSDK, err := f.selectTargetSDK(cases[0], scheme.Describe().Claims)
	if err != nil {
		return err
	}
	reader, writer := io.Pipe()
	var copier errgroup.Group
	copier.Go(func() error { return copyWithoutEscapes(cmd.ErrOrStderr(), reader) })
	run, err := scheme.RunHook(hookName, f.outputDirectory, writer, func(s schemes.Scheme) error {
		_, err := runner.BuildArtifacts(ctx, cases[0], s, targetSDK)
		return err
	})
	err = errors.Join(err, writer.Close(), copier.Wait())
	if run.Args == nil {
		return err
	}
	out := bufio.NewWriter(cmd.OutOrStdout())
	if err == nil {
		fmt.Fprintln(out, textutil.StripControlCharacters(describeHookResult(run)))
	}
	fmt.Fprintf(out, "The call's files are in %s. To repeat it with your own environment:\n\n  (cd %s && %s <%s)\n",
		f.outputDirectory, adb.Quote(run.WorkingDirectory), adb.Quote(run.Args...), adb.Quote(run.RequestFile))
	return errors.Join(err, out.Flush())
}

// selectTargetSDK returns the targetSdk that a run gives the app of c on the level of --api.
func (f *runHookFlags) selectTargetSDK(c *fixtures.Case, claims schemes.Claims) (int, error) {
	levels := apilevel.Select(func(level apilevel.Level) bool { return c.API.Contains(level.API) })
	if len(levels) == 0 || f.api != 0 && !slices.Contains(levels, f.api) {
		return 0, fmt.Errorf("--api is %d, expected a supported level of %s, which is for API %s", f.api, c.ID, c.API)
	}
	return cmp.Or(claims.TargetSDK, f.api, levels[max(slices.IndexFunc(levels, claims.ContainsAPI), 0)]), nil
}

func describeHookResult(run manifest.HookRun) string {
	switch {
	case run.PreparedAPK != "":
		return "The base hook succeeded. The app that a run would install is " + run.PreparedAPK + "."
	case run.Patch.Unsupported != "":
		return "The patch hook declined the change: " + run.Patch.Unsupported
	}
	effect := map[bool]string{true: "hot", false: "cold"}[run.Patch.Hot]
	return fmt.Sprintf("The patch hook built a %s patch of %s.", effect, textutil.Pluralize(len(run.Patch.Data), "byte"))
}

// copyWithoutEscapes copies each line of in to out as it arrives, without terminal escapes. It reads in to its end.
func copyWithoutEscapes(out io.Writer, in io.Reader) error {
	lines := bufio.NewReader(in)
	for {
		line, err := lines.ReadSlice('\n')
		fmt.Fprint(out, textutil.StripTerminalEscapes(strings.ToValidUTF8(string(line), "?")))
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return err
		}
	}
}
