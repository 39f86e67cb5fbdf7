package cli

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/internal/check"
)

func newCheckCommand() *cobra.Command {
	var f check.Request
	var apis levelsFlag
	var asJSON, showsAll bool
	var format string
	var sourceDirectories []string
	writers := map[string]func(*check.Report, io.Writer) error{
		"text":     func(r *check.Report, w io.Writer) error { return r.WriteText(w, showsAll) },
		"markdown": func(r *check.Report, w io.Writer) error { return r.WriteMarkdown(w, showsAll) },
		"json":     func(r *check.Report, w io.Writer) error { return printJSON(w, r) },
		"sarif":    func(r *check.Report, w io.Writer) error { return r.WriteSARIF(w, sourceDirectories) },
	}
	cmd := &cobra.Command{
		Use:   "check BASE PATCH",
		Short: "Predict, without a device, whether a patch is safe for an app",
		Long: `BASE is an APK, an app bundle, an .apks file, a directory of split APKs, a jar or a dex. PATCH
is the fixed build in one of those forms, a dex or jar of changed classes, or a patch made by Tinker,
AndFix, Sophix or Robust. The exit status is 0 with no finding, and 1 with any.`,
		Example: `  patchproof check app.apk patch.jar --mapping mapping.txt
  patchproof check app.apk fixed.apk --api 19,21,22,23 --fix patch.jar
  patchproof check app.aab fixed.aab --known known.yaml --format sarif > check.sarif`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			f.BasePath, f.PatchPath, f.APIs = args[0], args[1], apis.listLevels()
			if asJSON {
				format = "json"
			}
			write := writers[format]
			if write == nil {
				return fmt.Errorf("--format is %q, expected text, json, sarif or markdown", format)
			}
			isComplete := showsAll || format == "json" || format == "sarif" || f.KnownPath != "" || f.FixPath != ""
			f.AllowsSampling = !isComplete
			report, err := check.CheckFiles(cmd.Context(), f)
			if err == nil {
				err = write(report, cmd.OutOrStdout())
			}
			if err == nil && len(report.Findings) > 0 {
				return errFindings
			}
			return err
		},
	}
	flags := cmd.Flags()
	flags.Var(&apis, "api", "API levels and ranges, as in 19,24-28 (default: all from the app's minSdkVersion)")
	flags.StringVar((*string)(&f.Technique), "technique", "",
		fmt.Sprintf("how the patch is loaded: %v (default: by its format)", check.Techniques()))
	flags.StringVar(&f.MappingPath, "mapping", "", "the ProGuard or R8 mapping of the base (default: the bundle's)")
	flags.StringVar(&f.FixedMappingPath, "fixed-mapping", "", "the mapping of the fixed build (default: the bundle's)")
	flags.StringVar(&f.ProfilePath, "profile", "",
		"the app's ART profile, which determines its app image (default: its baseline profile)")
	flags.BoolVar(&f.IgnoresProfile, "no-profile", false, "assume that any class can be in the app image")
	flags.StringSliceVar(&f.Loaded, "loaded", nil, "more classes that load before the patch, as the APK names them")
	flags.IntVar(&f.TargetSDK, "target-sdk", 0, "the app's targetSdkVersion (default: the manifest's)")
	flags.StringVar(&f.FixPath, "fix", "", "write the smallest safe patch to this jar, and report on that")
	flags.StringVar(&f.KnownPath, "known", "", "a YAML file of findings to accept, each with a reason")
	flags.StringVar(&format, "format", "text", "text, json, sarif or markdown")
	flags.BoolVar(&asJSON, "json", false, "the same as --format json")
	flags.BoolVar(&showsAll, "all", false, "list every finding in text or markdown, which otherwise have at most 60 lines")
	flags.StringSliceVar(&sourceDirectories, "source-dir", []string{"app/src/main/java", "app/src/main/kotlin"},
		"the directories in which sarif locates the source of a finding")
	cmd.MarkFlagsMutuallyExclusive("json", "format")
	cmd.MarkFlagsMutuallyExclusive("profile", "no-profile")
	return cmd
}
