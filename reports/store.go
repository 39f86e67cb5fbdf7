package reports

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/gofrs/flock"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/internal/textutil"
	"github.com/patchproof/patchproof/runner/trial"
)

const lockFile = ".lock"

// maxJournalSize leaves room for the separators and the longer header of ResultsFile, so that Load accepts both files.
const maxJournalSize = fsutil.MaxFileSize - 16<<20

// Store is a results directory being written. Its methods are safe for concurrent use.
//
// A trial's evidence is written first and its line in the journal last, so a kill at any moment
// loses only trials that had not ended.
type Store struct {
	lock *flock.Flock

	mu         sync.Mutex
	results    Results
	journal    *os.File
	size       int64
	apkEntries entryIndex
	expected   int           // the number of planned trials not yet added
	retry      map[Key][]int // indexes of the entries with an error from before the resume
}

// CreateStore creates a results directory. It fails if dir contains a run or a report.
func CreateStore(dir string, run Run) (*Store, error) {
	return newStore(dir, run, (*Store).createJournal)
}

func newStore(dir string, run Run, start func(*Store) error) (*Store, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	s := &Store{
		lock:    flock.New(filepath.Join(dir, lockFile), flock.SetPermissions(0o644)),
		results: Results{Dir: dir, Run: run, source: JournalFile}, retry: map[Key][]int{},
		apkEntries: entryIndex{},
	}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another run is writing to %s", dir)
	}
	err := start(s)
	for _, name := range append([]string{JournalFile}, derivedFiles...) {
		temporaryFiles, _ := fs.Glob(os.DirFS(dir), name+".*part") // left by a killed run
		if err == nil {
			err = s.removeFiles(temporaryFiles)
		}
	}
	if err == nil {
		err = os.MkdirAll(s.resolvePath(evidenceDirectory), 0o755)
	}
	if err == nil {
		s.journal, err = os.OpenFile(s.resolvePath(JournalFile), os.O_RDWR, 0)
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Unlock())
	}
	return s, nil
}

// derivedFiles are generated from the trials when a run ends.
var derivedFiles = []string{ResultsFile, PageFile, JUnitFile, CertificateFile, BadgeFile}

func (s *Store) createJournal() error {
	for _, name := range append([]string{JournalFile}, derivedFiles...) {
		if _, err := os.Lstat(s.resolvePath(name)); err == nil {
			return fmt.Errorf("%s already contains results (%s): resume or remove them, or use another directory",
				s.results.Dir, name)
		}
	}
	return fsutil.WriteFileAtomically(s.resolvePath(JournalFile), s.writeHeader)
}

// appendLine writes value as one line of the journal, and returns the size without the newline.
func (s *Store) appendLine(journal io.Writer, value any) (int, error) {
	line, err := json.Marshal(value)
	if err == nil && s.size+int64(len(line)) > maxJournalSize {
		err = fmt.Errorf("%s is full: its records may take %d MiB", s.results.Dir, maxJournalSize>>20)
	}
	if err == nil {
		_, err = journal.Write(append(line, '\n'))
	}
	if err == nil {
		s.size += int64(len(line)) + 1
	}
	return len(line), err
}

func (s *Store) writeHeader(journal io.Writer) error {
	_, err := s.appendLine(journal, header{Version, s.results.Run})
	return err
}

func (s *Store) removeFiles(names []string) (err error) {
	for _, name := range names {
		if removeErr := os.Remove(s.resolvePath(name)); !errors.Is(removeErr, fs.ErrNotExist) {
			err = errors.Join(err, removeErr)
		}
	}
	return err
}

func (s *Store) resolvePath(name string) string { return filepath.Join(s.results.Dir, name) }

// Expect sets the number of trials still planned. If fewer are added, the results are marked incomplete.
func (s *Store) Expect(count int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.expected = count
}

// MarkIncomplete records reason why the run is incomplete.
func (s *Store) MarkIncomplete(reason string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.results.Run.IncompleteReasons = append(slices.Clip(s.results.Run.IncompleteReasons), reason)
}

// Add stores t and its evidence immediately, without the host's paths.
func (s *Store) Add(t trial.Trial) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	removeHostPaths(&t)
	if err := s.writeEvidence(&t); err != nil {
		return err
	}
	key := Key{t.Case, t.Scheme, t.Device}
	earlier := s.retry[key]
	if len(earlier) > 0 {
		attempts, err := s.readAttempts(earlier[0])
		if err != nil {
			return err
		}
		t.Attempts = append(attempts, t.Attempts...)
	}
	offset := s.size
	size, err := s.appendLine(io.NewOffsetWriter(s.journal, offset), &t)
	if err != nil {
		return errors.Join(err, s.journal.Truncate(offset))
	}
	entry := newEntry(&t, offset, size)
	s.expected--
	if len(earlier) > 0 {
		s.results.Entries[earlier[0]], s.retry[key] = entry, earlier[1:]
	} else {
		s.results.Entries = append(s.results.Entries, entry)
	}
	return nil
}

// readAttempts returns the attempts of the trial at index, followed by that trial.
func (s *Store) readAttempts(index int) ([]trial.Trial, error) {
	record, err := s.results.Entries[index].readRecord(s.journal, nil)
	if err != nil {
		return nil, err
	}
	var t trial.Trial
	err = json.Unmarshal(record, &t)
	attempts := t.Attempts
	t.Attempts = nil
	return append(attempts, t), err
}

// Close writes results.json, index.html and junit.xml. With no trials it writes none, and the directory is reusable.
func (s *Store) Close() (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	defer func() { err = errors.Join(err, s.lock.Unlock()) }()
	if err := s.journal.Close(); err != nil {
		return err
	}
	r := &s.results
	if len(r.Entries) > 0 {
		var missingCount int
		r.Run.Plan, missingCount = r.Run.Plan.findMissing(r.Entries)
		missingCount = max(missingCount, s.expected)
		reason := textutil.Pluralize(missingCount, "planned trial") + " did not run"
		if missingCount > 0 && !slices.Contains(r.Run.IncompleteReasons, reason) {
			r.Run.IncompleteReasons = append(slices.Clip(r.Run.IncompleteReasons), reason)
		}
		r.sortEntries()
		err = errors.Join(
			fsutil.WriteFileAtomically(s.resolvePath(ResultsFile), r.writeResults),
			fsutil.WriteFileAtomically(s.resolvePath(PageFile), r.WriteHTML),
			fsutil.WriteFileAtomically(s.resolvePath(JUnitFile), r.WriteJUnit),
		)
	}
	if err != nil {
		return err
	}
	return os.Remove(s.resolvePath(JournalFile))
}

// writeResults writes results.json, with one trial per line.
func (r *Results) writeResults(out io.Writer) error {
	head, err := json.Marshal(header{Version, r.Run})
	if err != nil {
		return err
	}
	fmt.Fprintf(out, `%s,"trials":[`, head[:len(head)-1])
	separator := "\n"
	err = r.visitRecords(r.listEntries(), func(_ *Entry, record []byte) error {
		_, err := fmt.Fprintf(out, "%s%s", separator, record)
		separator = ",\n"
		return err
	})
	fmt.Fprint(out, "\n]}\n")
	return err
}
