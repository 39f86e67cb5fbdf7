package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/patchproof/patchproof/devices"
	"github.com/patchproof/patchproof/internal/replay"
	"github.com/patchproof/patchproof/runner"
	"github.com/patchproof/patchproof/runner/catalog"
)

func newReplayCommand() *cobra.Command {
	var specs []string
	var asJSON, record bool
	cmd := &cobra.Command{
		Use:   "replay CORPUS",
		Short: "Run a corpus of recorded programs on a device, and compare",
		Long: "Replay runs the programs of a corpus, or one program, and compares what they print with their recordings.\n" +
			"Each run goes to the device with its API level. The exit status is 1 if anything differs.",
		Example: "  patchproof replay testdata/corpus\n  patchproof replay my-programs --device emulator:25 --record",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			programs, err := replay.Load(args[0])
			if err != nil {
				return err
			}
			targets, err := catalog.ParseTargets(specs)
			if err != nil {
				return err
			}
			if record {
				return recordCorpus(cmd, programs, targets)
			}
			return replayCorpus(cmd, replay.ListRuns(programs), targets, asJSON)
		},
	}
	cmd.Flags().StringSliceVar(&specs, "device", []string{catalog.DefaultDevice},
		"devices; a bare kind means each of its levels that the corpus has runs for")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print what the device did, one line a run")
	cmd.Flags().BoolVar(&record, "record", false,
		"write what the device did into each runs.jsonl, keeping a copy of any recording there")
	cmd.MarkFlagsMutuallyExclusive("json", "record")
	return cmd
}

// newReplayer shows progress until done is called.
func newReplayer(cmd *cobra.Command, runs []*replay.Run, targets []*runner.Target) (player replay.Replayer,
	done func()) {
	total := 0
	for _, run := range runs {
		if slices.ContainsFunc(targets, func(t *runner.Target) bool { return t.API == 0 || t.API == run.API }) {
			total++
		}
	}
	progress := newProgress(cmd.ErrOrStderr(), total)
	return replay.Replayer{Targets: targets, Progress: func() { progress.addCompleted("runs") }}, progress.close
}

func replayCorpus(cmd *cobra.Command, runs []*replay.Run, targets []*runner.Target, asJSON bool) error {
	player, done := newReplayer(cmd, runs, targets)
	results, err := player.Replay(cmd.Context(), runs)
	done()
	if err != nil {
		return err
	}
	if left := len(runs) - len(results); left > 0 {
		cmd.PrintErrf("Skipped %d runs of API levels that these devices do not have.\n", left)
	}
	out, agreement := cmd.OutOrStdout(), replay.CompareResults(results)
	for _, result := range results {
		err = errors.Join(err, result.Err)
		if asJSON && result.Lines != nil {
			if err := json.NewEncoder(out).Encode(result); err != nil {
				return err
			}
		}
	}
	if !asJSON {
		if agreement.All.Runs > 0 {
			err = errors.Join(err, agreement.Print(out))
		}
		if bare := len(results) - agreement.All.Runs; bare > 0 {
			fmt.Fprintf(out, "%d runs have no recording to compare with: --json prints what they did.\n", bare)
		}
		fmt.Fprintf(out, "Differences: %d. Replayed on %s.\n", len(agreement.Differences), formatReplayTargets(targets))
	}
	if err == nil && agreement.Differences != nil {
		return errFindings
	}
	return err
}

func recordCorpus(cmd *cobra.Command, programs []*replay.Program, targets []*runner.Target) error {
	player, done := newReplayer(cmd, replay.ListRuns(programs), targets)
	files, err := replay.Recorder{Replayer: player}.Record(cmd.Context(), programs)
	done()
	out := cmd.OutOrStdout()
	for _, file := range files {
		fmt.Fprintf(out, "%s: recorded %d runs", file.Path, file.RunCount)
		if file.Backup != "" {
			fmt.Fprintf(out, "; the earlier recording is in %s", file.Backup)
		}
		if !file.HasExpectedLines {
			fmt.Fprint(out, `; "wrong" is empty, since it needs src/base, java and javac`)
		}
		fmt.Fprintln(out)
	}
	if files != nil {
		fmt.Fprintf(out, "Recorded on %s.\n", formatReplayTargets(targets))
	}
	return err
}

func formatReplayTargets(targets []*runner.Target) string {
	var specs []string
	for _, target := range targets {
		specs = append(specs, target.Spec)
	}
	text := strings.Join(specs, ", ")
	if strings.Contains(text, string(devices.Builtin)+":") {
		text += " (builtin is a model of the runtime)"
	}
	return text
}
