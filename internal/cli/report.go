package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/reports"
	"github.com/patchproof/patchproof/runner/catalog"
)

func newReportCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "report", Short: "Present, merge and compare results directories"}
	var techniques bool
	writeMarkdown := func(r *reports.Results, out io.Writer) error {
		if techniques {
			return r.WriteTechniques(out)
		}
		return r.WriteMarkdown(out)
	}
	markdown := newFormatCommand("markdown", "summary.md", "Write a summary in Markdown", writeMarkdown)
	markdown.Flags().BoolVar(&techniques, "techniques", false, "write the table of scheme by hazard instead")
	cmd.AddCommand(
		newFormatCommand("html", "report.html", "Write the report as one page", writePage),
		newFormatCommand("junit", "junit.xml", "Write JUnit XML", (*reports.Results).WriteJUnit),
		newFormatCommand("text", "summary.txt", "Write the summary that run prints", (*reports.Results).WriteText),
		newFormatCommand("badge", "badge.svg", "Write an SVG badge of the certificate, or else of the run", writeBadge),
		markdown, newMergeCommand(), newDiffCommand(), newAPKCommand(),
	)
	return cmd
}

func newFormatCommand(name, example, short string, write func(*reports.Results, io.Writer) error) *cobra.Command {
	var file string
	cmd := &cobra.Command{
		Use:     name + " DIR",
		Short:   short,
		Example: "  patchproof report " + name + " results --out " + example,
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			results, err := reports.Load(args[0])
			if err != nil {
				return err
			}
			if err := results.CheckNotInput(file); err != nil {
				return fmt.Errorf("--out %w", err)
			}
			var text bytes.Buffer
			if err := write(results, &text); err != nil {
				return err
			}
			// The other formats list the added cases themselves.
			if supersession := results.Run.FindSupersession(); supersession != nil && name == "badge" {
				fmt.Fprintln(cmd.ErrOrStderr(), supersession)
			}
			if file != "" {
				return fsutil.WriteOutput(file, text.Bytes())
			}
			_, err = text.WriteTo(cmd.OutOrStdout())
			return err
		},
	}
	cmd.Flags().StringVar(&file, "out", "", "the `file` to write (default: standard output)")
	return cmd
}

// writePage states a certificate only after verifying it.
func writePage(results *reports.Results, out io.Writer) error {
	if _, err := os.Stat(filepath.Join(results.Dir, reports.CertificateFile)); err == nil {
		found, err := verifyDirectory(results.Dir)
		if err != nil {
			return err
		}
		results.Certificate = found.Summarize()
	}
	return results.WriteHTML(out)
}

func writeBadge(results *reports.Results, out io.Writer) error {
	if results.Run.Certifies == nil {
		return results.Badge().Write(out)
	}
	found, err := verifyDirectory(results.Dir)
	if err != nil {
		return err
	}
	if !found.Intact {
		return fmt.Errorf("the certificate does not verify: see `patchproof verify %s`", adb.Quote(results.Dir))
	}
	return found.Badge().Write(out)
}

func newAPKCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:     "apk FILE --out APK",
		Short:   "Write an APK of the evidence that is stored in parts",
		Example: "  patchproof report apk results/evidence/SHA256-base.apk.parts --out app.apk",
		Args:    cobra.ExactArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			data, err := reports.ReadEvidenceFile(args[0])
			if err != nil {
				return err
			}
			results, err := reports.Load(filepath.Join(filepath.Dir(args[0]), ".."))
			if err != nil {
				return err
			}
			if err := results.CheckNotInput(out); err != nil {
				return fmt.Errorf("--out %w", err)
			}
			return fsutil.WriteOutput(out, data)
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the `file` to write")
	cobra.CheckErr(cmd.MarkFlagRequired("out"))
	return cmd
}

func newMergeCommand() *cobra.Command {
	var out string
	var options reports.MergeOptions
	cmd := &cobra.Command{
		Use:     "merge --out DIR DIR...",
		Short:   "Join results directories into one, and fail if a shard is missing",
		Example: "  patchproof report merge --out report --expect-devices emulator:19,emulator:25 shards/*",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			if out == "" {
				return errors.New("name the new directory with --out")
			}
			if options.Devices != nil {
				targets, err := catalog.ParseTargets(options.Devices)
				if err != nil {
					return fmt.Errorf("--expect-devices: %w", err)
				}
				options.Devices = nil
				for _, target := range targets {
					options.Devices = append(options.Devices, target.Spec)
				}
			}
			if err := reports.Merge(out, dirs, options); err != nil {
				return err
			}
			results, err := reports.Load(out)
			if err != nil {
				return err
			}
			if err := printSummary(cmd.OutOrStdout(), results); err != nil || options.Partial {
				return err
			}
			return results.CheckConclusive() // a shard is exempt from that
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the new results `directory`")
	cmd.Flags().StringSliceVar(&options.Devices, "expect-devices", nil,
		"devices that must each have a trial, such as emulator:19; a bare kind is all its levels")
	cmd.Flags().BoolVar(&options.Partial, "partial", false, "allow an incomplete run; the report lists what is missing")
	return cmd
}

func newDiffCommand() *cobra.Command {
	var asJSON, asMarkdown bool
	cmd := &cobra.Command{
		Use:     "diff BEFORE AFTER",
		Short:   "Show what changed between two runs; a regression exits with 1",
		Example: "  patchproof report diff last-night tonight",
		Args:    cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, dirs []string) error {
			before, errBefore := reports.Load(dirs[0])
			after, errAfter := reports.Load(dirs[1])
			if err := errors.Join(errBefore, errAfter); err != nil {
				return err
			}
			diff, err := reports.Compare(before, after)
			if err != nil {
				return err
			}
			writeText := diff.WriteText
			if asMarkdown {
				writeText = diff.WriteMarkdown
			}
			err = printResult(cmd.OutOrStdout(), asJSON, diff, writeText)
			return selectExitError(err, len(diff.Regressions) > 0)
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	cmd.Flags().BoolVar(&asMarkdown, "markdown", false, "print Markdown, for a job summary")
	cmd.MarkFlagsMutuallyExclusive("json", "markdown")
	return cmd
}
