package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/internal/try"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
	"github.com/patchproof/patchproof/runner/trial"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/manifest"
)

type tryFlags struct {
	try.Plan
	scheme, test, out string
	specs             []string
	// localCommand is Plan.Command with the host's paths.
	localCommand []string
}

func newTryCommand() *cobra.Command {
	var f tryFlags
	cmd := &cobra.Command{
		Use:   "try BASE.apk PATCH",
		Short: "Run a prebuilt app and its patch on devices, judged by your own probe",
		Long: `Try installs the app, reproduces the bug, delivers the patch, restarts the app and, from API 24,
compiles it as the background job would. After each step your probe reports whether the fix is in effect.
Commands run in the device's shell, with $PACKAGE, $PATCH and $SCRATCH set. Patterns are regular
expressions, matched against the app's log lines ("TAG: message") and the output of --probe.`,
		Example: `  patchproof try app.apk patch.apk --scheme tinker --device adb:SERIAL \
      --apply 'am broadcast -n $PACKAGE/.PatchReceiver --es path $PATCH' --bug 'total=41' --expect 'total=42'`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.preparePlan(cmd, args[0], args[1]); err != nil {
				return err
			}
			return f.runPlan(cmd)
		},
	}
	flags := cmd.Flags()
	addPatternFlag := func(to **regexp.Regexp, name, usage string) { flags.Var(patternFlag{to}, name, usage) }
	flags.StringVar(&f.scheme, "scheme", "", "the scheme's manifest or name (tinker, andfix and robust have defaults)")
	flags.StringSliceVar(&f.specs, "device", nil, "devices, such as adb:SERIAL or emulator:25")
	flags.StringVar(&f.out, "out", "", "the results `directory` (default: a new one in patchproof-out)")
	flags.StringArrayVar(&f.SetUp, "set-up", nil, "a `command` for after the install")
	flags.StringVar(&f.Start, "start", "", "the `command` that starts the app (default: its launcher activity)")
	flags.StringVar(&f.Push, "push", "", "the device `path` where the app reads the patch (default: in $SCRATCH)")
	flags.StringArrayVar(&f.Apply, "apply", nil, "a `command` that makes the running app apply the patch")
	flags.BoolVar(&f.Reapply, "reapply", false, "run the --apply commands after every start")
	flags.BoolVar(&f.Hot, "hot", false, "the patch must also work before any restart")
	addPatternFlag(&f.Applied, "applied", "what the SDK logs when it has applied the patch")
	addPatternFlag(&f.Refused, "refused", "what the SDK logs when it declines the patch")
	flags.StringArrayVar(&f.Commands, "probe", nil, "a `command` that makes the app run the patched code")
	addPatternFlag(&f.Expect, "expect", "output that only the fixed code produces")
	addPatternFlag(&f.Bug, "bug", "output that only the old code produces, which may be its crash")
	flags.StringVar(&f.test, "test", "", "an instrumentation `APK` that fails on the old code and passes on the fixed")
	flags.StringVar(&f.TestClass, "test-class", "", "run only this `class` or class#method of it")
	flags.IntVar(&f.Restarts, "restarts", 2, "how many restarts the patch must survive")
	flags.DurationVar(&f.MatchTimeout, "wait", 30*time.Second, "the timeout for a pattern to match")
	flags.DurationVar(&f.SettleDelay, "settle", 2*time.Second, "how long to watch for a crash after that")
	cobra.CheckErr(errors.Join(cmd.MarkFlagRequired("scheme"), cmd.MarkFlagRequired("device")))
	return cmd
}

type patternFlag struct{ target **regexp.Regexp }

func (patternFlag) Type() string { return "pattern" }

func (p patternFlag) String() string {
	if *p.target == nil {
		return ""
	}
	return (*p.target).String()
}

func (p patternFlag) Set(text string) (err error) {
	*p.target, err = regexp.Compile(text)
	if err == nil && (*p.target).MatchString("") {
		err = errors.New("the pattern matches every line")
	}
	return err
}

func (f *tryFlags) preparePlan(cmd *cobra.Command, basePath, patchPath string) (err error) {
	if f.Scheme, err = describeScheme(cmd.Context(), f.scheme); err != nil {
		return err
	}
	defaults := try.GetDefaultDelivery(f.Scheme.ID)
	f.Applied, f.Refused = cmp.Or(f.Applied, defaults.Applied), cmp.Or(f.Refused, defaults.Refused)
	if !cmd.Flags().Changed("hot") {
		f.Hot = defaults.Hot
	}
	if !cmd.Flags().Changed("reapply") {
		f.Reapply = defaults.Reapply
	}
	if f.Base, err = patchfile.Open(basePath); err != nil {
		return err
	}
	if f.Patch, err = patchfile.ReadBoundedFile(patchPath, patchfile.MaxSize); err != nil {
		return err
	}
	if f.test != "" {
		if f.Test, err = patchfile.Open(f.test); err != nil {
			return err
		}
	}
	f.Command = formatTryCommand(cmd, fsutil.RemoveHostDirectory)
	f.localCommand = formatTryCommand(cmd, func(path string) string { return path })
	return f.Prepare(patchPath)
}

// formatTryCommand returns the arguments of cmd without the device and the output, with formatPath applied to each
// path of the host.
func formatTryCommand(cmd *cobra.Command, formatPath func(string) string) []string {
	args := []string{"patchproof", "try", formatPath(cmd.Flags().Arg(0)), formatPath(cmd.Flags().Arg(1))}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			values = list.GetSlice()
		}
		for _, value := range values {
			switch flag.Name {
			case "device", "out":
			case "scheme", "test":
				args = append(args, "--"+flag.Name+"="+formatPath(value))
			default:
				args = append(args, "--"+flag.Name+"="+value)
			}
		}
	})
	return args
}

// describeScheme loads the id and claims of the manifest at name. Any other name is only a label.
func describeScheme(ctx context.Context, name string) (schemes.Description, error) {
	_, err := os.Stat(filepath.Join(name, manifest.FileName))
	if err != nil && name != "" && !strings.ContainsAny(name, `/\.`) {
		return schemes.Description{ID: name}, nil
	}
	found, err := catalog.LoadSchemes(ctx, []string{name}, ".")
	if err != nil {
		return schemes.Description{}, err
	}
	return found[0].Describe(), nil
}

func (f *tryFlags) runPlan(cmd *cobra.Command) error {
	targets, err := catalog.ParseTargets(f.specs)
	if err != nil {
		return err
	}
	f.out = cmp.Or(f.out, newOutputDirectory())
	store, err := reports.CreateStore(f.out, reports.Run{Schemes: []reports.Scheme{{Description: f.Scheme}}})
	if err != nil {
		return err
	}
	for _, target := range targets {
		if cmd.Context().Err() == nil {
			err = errors.Join(err, f.runOnTarget(cmd, target, store))
		}
	}
	if err != nil || cmd.Context().Err() != nil {
		store.MarkIncomplete("the plan did not run on every device")
	}
	err = errors.Join(err, store.Close())
	results, loadErr := reports.Load(f.out)
	if loadErr != nil {
		return cmp.Or(err, loadErr)
	}
	results.RestoreHostPaths = func(t *trial.Trial) { t.Command = try.FormatCommand(f.localCommand, t.Device) }
	err = errors.Join(err, printSummary(cmd.OutOrStdout(), results))
	if errorCount := results.Count(trial.Error); err == nil && errorCount > 0 {
		err = fmt.Errorf("%s ended in an error", textutil.Pluralize(errorCount, "trial"))
	}
	return selectRunError(err, results, len(results.Findings()) > 0)
}

func (f *tryFlags) runOnTarget(cmd *cobra.Command, target *runner.Target, store *reports.Store) error {
	cmd.PrintErrf("Trying on %s\n", target.Spec)
	device, err := target.Open(cmd.Context())
	if err != nil {
		failed := trial.Trial{Case: "try/restart", Scheme: f.Scheme.ID, Device: target.Spec, API: target.API}
		failed.Error, failed.StartTime = err.Error(), time.Now()
		failed.Command = try.FormatCommand(f.Command, target.Spec)
		failed.Judge()
		return store.Add(failed)
	}
	err = f.Run(cmd.Context(), device, func(t trial.Trial) error {
		cmd.PrintErrf("  %s: %s\n", t.Case, textutil.TruncateText(strings.TrimSpace(string(t.Verdict)+" "+t.Reason)))
		return store.Add(t)
	})
	return errors.Join(err, device.Close())
}
