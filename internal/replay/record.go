package replay

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchproof/patchproof/internal/fsutil"
)

// heapShift is how many objects the second of two recordings allocates first.
const heapShift = 1237

// maxCrashes bounds the crashes recorded for one run. The next recording continues with the remaining probes.
const maxCrashes = 4

// Recorder writes what devices do into a corpus.
type Recorder struct {
	Replayer
	// IsDefinedOutput, if not nil, reports whether a program can print line without undefined behavior.
	// It detects out-of-bounds reads that return the same value in both recordings.
	IsDefinedOutput func(line string) bool
	// Once leaves out the second recording, and so nearly half the time. It relies on IsDefinedOutput.
	Once bool
}

// RecordSummary describes the update of one runs.jsonl.
type RecordSummary struct {
	Path     string
	RunCount int
	// Backup is the path of a copy of the previous file, if that had recordings of these runs.
	Backup string
	// HasExpectedLines is whether a desktop JVM computed the wrong lines.
	HasExpectedLines bool
}

// Record records the runs whose API level one of the devices has. Other runs, and runs that fail, are unchanged.
func (r Recorder) Record(ctx context.Context, programs []*Program) ([]RecordSummary, error) {
	runs := ListRuns(programs)
	jdk := hasJDK()
	expected, err := computeExpectedLines(ctx,
		slices.DeleteFunc(slices.Clone(runs), func(run *Run) bool { return !jdk || !run.Program.hasSources() }))
	if err != nil {
		return nil, err
	}
	recordings, failures := make([][]*Run, len(runs)), make([]error, len(runs))
	err = r.forEachRun(ctx, runs, func(ctx context.Context, app *installation, i int) {
		recordings[i], failures[i] = r.recordRun(ctx, app, runs[i], expected[runs[i]])
	})
	// An interrupt may have killed a VM, which must not be recorded as a crash.
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	var all []RecordSummary
	for _, p := range programs {
		recorded, saveErr := p.saveRuns(recordings[:len(p.Runs)])
		recordings = recordings[len(p.Runs):]
		if saveErr == nil && recorded.RunCount > 0 {
			recorded.HasExpectedLines = expected[p.Runs[0]] != nil
			all = append(all, recorded)
		}
		err = errors.Join(err, saveErr)
	}
	return all, errors.Join(err, errors.Join(failures...))
}

// recordRun returns a run with its recording. After a crash, further runs hold the remaining probes.
func (r Recorder) recordRun(ctx context.Context, app *installation, run *Run, expected []string) (recordings []*Run,
	err error) {
	for range maxCrashes {
		first := app.executeRun(ctx, run, 0)
		second := first
		// Output that equals expected cannot come from an out-of-bounds read.
		if first.Err == nil && !r.Once && (first.Died || expected == nil || !slices.Equal(first.Lines, expected)) {
			second = app.executeRun(ctx, run, heapShift)
		}
		if err := cmp.Or(first.Err, second.Err); err != nil {
			return nil, err
		}
		recording, probes := r.mergeResults(first, second, expected), run.listProbeIndexes()
		recording.Device = app.device.Spec + " " + app.device.Fingerprint
		fatal := len(recording.Lines)
		if fatal == len(probes) {
			return append(recordings, recording), nil
		}
		// A step that killed only one of the two processes is dropped.
		recording.Steps = run.Steps[:probes[fatal]]
		if recording.Died {
			recording.Steps = run.Steps[:probes[fatal]+1]
		}
		if len(recording.Steps) > 0 {
			recordings = append(recordings, recording)
		}
		run, expected = removeExecutedProbes(run, expected, fatal)
		if run == nil {
			return recordings, nil
		}
	}
	return append(recordings, &Run{Script: run.Script}), nil
}

func (r Recorder) mergeResults(first, second *Result, expected []string) *Run {
	n := min(len(first.Lines), len(second.Lines))
	wrong := func(i int) bool { return expected != nil && first.Lines[i] != expected[i] }
	undefined := func(i int) bool {
		return first.Lines[i] != second.Lines[i] || first.isUndefined(i) || wrong(i) && r.IsDefinedOutput != nil &&
			!r.IsDefinedOutput(first.Lines[i])
	}
	return &Run{Script: first.Run.Script,
		Lines: first.Lines[:n], Died: CrashFlag(first.Died && second.Died && len(first.Lines) == len(second.Lines)),
		Undefined: selectIndexes(n, undefined), Wrong: selectIndexes(n, wrong), Log: first.log}
}

// removeExecutedProbes removes the probes from the last loader step to index fatal. It returns nil if none follow.
func removeExecutedProbes(run *Run, expected []string, fatal int) (*Run, []string) {
	probes := run.listProbeIndexes()
	if fatal == len(probes)-1 {
		return nil, nil
	}
	first := fatal
	for first > 0 && probes[first-1] == probes[first]-1 {
		first--
	}
	rest := *run
	rest.Steps = slices.Delete(slices.Clone(run.Steps), probes[first], probes[fatal]+1)
	if expected != nil {
		expected = slices.Delete(slices.Clone(expected), first, fatal+1)
	}
	return &rest, expected
}

// saveRuns writes runs.jsonl, with each run replaced by its recordings if it has any.
func (p *Program) saveRuns(recordings [][]*Run) (RecordSummary, error) {
	recorded := RecordSummary{Path: filepath.Join(p.Dir, RunsFile)}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	replaces := false
	for i, run := range p.Runs {
		if recordings[i] == nil {
			fmt.Fprintf(&text, "%s\n", run.text)
		}
		for _, recording := range recordings[i] {
			if err := encoder.Encode(recording); err != nil {
				return recorded, err
			}
			replaces = replaces || run.Lines != nil
			if recording.Lines != nil {
				recorded.RunCount++
			}
		}
	}
	if recorded.RunCount == 0 {
		return recorded, nil
	}
	err := fsutil.WriteFileAtomically(recorded.Path, func(w io.Writer) error {
		if replaces {
			for n := 1; recorded.Backup == "" || fileExists(recorded.Backup); n++ {
				recorded.Backup = fmt.Sprintf("%s.%d.bak", recorded.Path, n)
			}
			previous, err := readFile(recorded.Path)
			if err == nil {
				err = os.WriteFile(recorded.Backup, previous, 0o644)
			}
			if err != nil {
				return err
			}
		}
		_, err := text.WriteTo(w)
		return err
	})
	return recorded, err
}
