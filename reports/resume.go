package reports

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// ResumeStore continues the run in dir, or creates one if there is none. It rejects a run with another suite, other
// schemes or another shard. An added trial replaces a stored one that ended in an error, which becomes its attempt.
func ResumeStore(dir string, run Run) (*Store, error) {
	return newStore(dir, run, (*Store).resumeJournal)
}

// CountCompleted counts, for each trial, the repeats that need not be run again.
func (s *Store) CountCompleted() map[Key]int {
	s.mu.Lock()
	defer s.mu.Unlock()
	completed := map[Key]int{}
	for _, e := range s.results.Entries {
		if e.Verdict != trial.Error {
			completed[e.Key]++
		}
	}
	return completed
}

func (s *Store) resumeJournal() error {
	earlier, err := Load(s.results.Dir)
	if errors.Is(err, ErrNoResults) {
		return s.createJournal()
	} else if err != nil {
		return err
	}
	if err := s.results.Run.checkResumable(earlier.Run); err != nil {
		return fmt.Errorf("cannot resume %s: %w", s.results.Dir, err)
	}
	run := &s.results.Run
	run.addOwnCases(earlier.Run)
	rerun := run.Plan
	if rerun != nil {
		// What the earlier run planned or stored stays planned, even if this one selects less.
		run.Plan = mergePlans(rerun, earlier.Run.Plan, countEntries(earlier.Entries))
		if earlier.Run.Plan == nil { // what it lacks is unknown
			run.IncompleteReasons = slices.Concat(run.IncompleteReasons, earlier.Run.IncompleteReasons)
		}
	}
	err = fsutil.WriteFileAtomically(s.resolvePath(JournalFile), func(out io.Writer) error {
		if err := s.writeHeader(out); err != nil {
			return err
		}
		return earlier.ForEachTrial(func(e *Entry, t *trial.Trial) error {
			return s.copyEarlierTrial(out, t, rerun == nil || rerun[formatPlanKey(e.Key, e.API)] > 0)
		})
	})
	if err != nil {
		return err
	}
	// The journal has every trial, so the derived files and unreferenced evidence are obsolete.
	_, stale, err := s.results.ListEvidence()
	return errors.Join(err, s.removeFiles(append(stale, derivedFiles...)))
}

// copyEarlierTrial appends t to journal. If its evidence is corrupt, as after a power failure, and canRerun, t is
// omitted so that it runs again, unless it is a finding: a rerun must never turn a finding into a pass.
func (s *Store) copyEarlierTrial(journal io.Writer, t *trial.Trial, canRerun bool) error {
	if s.results.ReadEvidence(t) != nil {
		paths := slices.Clone(t.Evidence)
		for _, path := range t.Evidence {
			paths = append(paths, s.results.listSharedFiles(path)...)
		}
		for _, path := range paths {
			// A later trial would assume that a corrupt file is already stored. If it remains, reading it fails again.
			if name, _, err := s.results.readStoredFile(path); err != nil && name != "" {
				_ = os.Remove(s.resolvePath(path))
			}
		}
		if canRerun && t.Verdict != trial.Fail && t.Verdict != trial.Inconclusive {
			return nil
		}
	}
	offset := s.size
	size, err := s.appendLine(journal, t)
	entry := newEntry(t, offset, size)
	if t.Verdict == trial.Error {
		s.retry[entry.Key] = append(s.retry[entry.Key], len(s.results.Entries))
	}
	s.results.Entries = append(s.results.Entries, entry)
	return err
}

func (r Run) checkResumable(earlier Run) error {
	listSchemeIDs := func(run Run) (all []string) {
		for _, scheme := range run.Schemes {
			all = append(all, scheme.ID)
		}
		return slices.Sorted(slices.Values(all))
	}
	switch {
	case earlier.Suite == "":
		return errors.New("the stored run has no suite digest")
	case r.CheckCompatible(earlier) != nil:
		return r.CheckCompatible(earlier)
	case !slices.Equal(listSchemeIDs(r), listSchemeIDs(earlier)):
		return fmt.Errorf("the schemes have changed: the stored run has %q", listSchemeIDs(earlier))
	case r.Shard != earlier.Shard:
		return errors.New("the stored run is another shard, or a shard of another plan")
	case !slices.Equal(r.Certifies, earlier.Certifies):
		return fmt.Errorf("the stored run is not for the same certificate: its API levels are %v", earlier.Certifies)
	}
	return nil
}
