// Package reports stores trials with their evidence, and presents them.
package reports

import (
	"bufio"
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// Version is the format version of a results directory.
const Version = 1

// The file names in a results directory.
const (
	ResultsFile     = "results.json"
	PageFile        = "index.html"
	JUnitFile       = "junit.xml"
	CertificateFile = "certificate.json"
	BadgeFile       = "badge.svg"
	// JournalFile receives each trial as it ends. ResultsFile replaces it when the run ends.
	JournalFile = "journal.jsonl"
	// SelfCheckDirectory is a nested results directory with the devices' self-check.
	SelfCheckDirectory = "self-check"
)

// Results is the index of a results directory. The full records stay on disk until ForEachTrial reads them.
type Results struct {
	Dir string
	Run Run
	// Entries are sorted by scheme, case, API level, device and time.
	Entries []Entry

	// Certificate is stated on the page, if the run is for one. Load does not set it.
	Certificate *CertificateSummary
	// RestoreHostPaths, if not nil, is called with each trial before WriteText prints its rerun command. The stored
	// trial has none of the host's paths, so only the caller that ran it can make that command work.
	RestoreHostPaths func(*trial.Trial)

	source string // the file that contains the records
}

// Key identifies a trial. Its repeats have the same Key.
type Key struct{ Case, Scheme, Device string }

// String returns the same name as trial.Trial.Name.
func (k Key) String() string {
	return (&trial.Trial{Case: k.Case, Scheme: k.Scheme, Device: k.Device}).Name()
}

// trialInstance identifies one repeat of a trial.
type trialInstance struct {
	Key
	startTime int64
}

// Entry has the fields of a trial that the summaries need.
type Entry struct {
	Key
	Kind    string
	API     int
	Verdict trial.Verdict
	Outcome trial.Outcome
	Reason  string
	Seconds float64
	// Claimed is Trial.Claimed, and Skipped is Trial.IsSkipped.
	Claimed, Skipped bool
	// PatchBytes is the size of the first patch, and AttachMicros the scheme's attach time in the last app start. Each is
	// 0 if the trial ended before it was measured.
	PatchBytes, AttachMicros int

	phases       map[trial.Phase]float64
	startTime    int64
	offset, size int64 // of the record in the source file
}

func newEntry(t *trial.Trial, offset int64, size int) Entry {
	e := Entry{
		Key: Key{t.Case, t.Scheme, t.Device}, Kind: t.Kind, API: t.API, Verdict: t.Verdict, Outcome: t.Outcome,
		Reason: t.Reason, Seconds: t.Seconds, startTime: t.StartTime.UnixNano(), offset: offset, size: int64(size),
		Claimed: t.Claimed, Skipped: t.IsSkipped(), phases: t.Phases,
	}
	if len(t.Patches) > 0 {
		e.PatchBytes = t.Patches[0].Bytes
	}
	if e.PatchBytes > 0 && len(t.Starts) > 0 {
		e.AttachMicros = t.Starts[len(t.Starts)-1].AttachMicros
	}
	return e
}

// Hazard returns the hazard of the trial's case.
func (e *Entry) Hazard() string { return (&trial.Trial{Case: e.Case}).Hazard() }

// verdicts is ordered from best to worst.
var verdicts = []trial.Verdict{trial.Pass, trial.Unclaimed, trial.Inconclusive, trial.Error, trial.Fail}

// IsWorse reports whether verdict is worse than other, in the order pass, unclaimed, inconclusive, error, fail.
func IsWorse(verdict, other trial.Verdict) bool { return rankVerdict(verdict) > rankVerdict(other) }

func rankVerdict(verdict trial.Verdict) int { return slices.Index(verdicts, verdict) }

// isPassing reports whether verdict is not a finding.
func isPassing(verdict trial.Verdict) bool {
	return verdict == trial.Pass || verdict == trial.Unclaimed
}

// header is results.json without its trials, and the first line of a journal.
type header struct {
	Version int `json:"version"`
	Run     Run `json:"run"`
}

// ErrNoResults is the error for a directory that contains no run.
var ErrNoResults = errors.New("contains no results")

// Load reads the results in dir, even if the run was killed or is in progress. dir may also be the path of
// results.json.
func Load(dir string) (*Results, error) {
	if filepath.Base(dir) == ResultsFile {
		dir = filepath.Dir(dir)
	}
	r := &Results{Dir: dir, source: JournalFile}
	read := r.readJournal
	file, err := fsutil.OpenRegularFile(dir, r.source)
	if errors.Is(err, fs.ErrNotExist) {
		r.source, read = ResultsFile, r.readResults
		file, err = fsutil.OpenRegularFile(dir, r.source)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s %w", dir, ErrNoResults)
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	if err := read(bufio.NewReader(file)); err != nil {
		return nil, fmt.Errorf("%s: %w", filepath.Join(dir, r.source), err)
	}
	r.sortEntries()
	return r, nil
}

func (r *Results) applyHeader(h header) error {
	r.Run = h.Run
	if h.Version != Version {
		return fmt.Errorf("the format's version is %d, expected %d", h.Version, Version)
	}
	return nil
}

func (r *Results) readJournal(in *bufio.Reader) error {
	var h header
	line, err := in.ReadBytes('\n')
	err = cmp.Or(err, json.Unmarshal(line, &h))
	if err = cmp.Or(err, r.applyHeader(h)); err != nil {
		return fmt.Errorf("line 1: %w", err)
	}
	retried := map[trialInstance]bool{}
	for offset := int64(len(line)); ; offset += int64(len(line)) {
		if line, err = in.ReadBytes('\n'); errors.Is(err, io.EOF) {
			break // a kill may have truncated the last line
		} else if err != nil {
			return err
		}
		t, err := r.indexRecord(line[:len(line)-1], offset)
		if err != nil {
			return fmt.Errorf("line %d: %w", len(r.Entries)+2, err)
		}
		for _, attempt := range t.Attempts {
			retried[trialInstance{Key{t.Case, t.Scheme, t.Device}, attempt.StartTime.UnixNano()}] = true
		}
	}
	// An error that a resumed run retried is an attempt of the later trial.
	r.Entries = slices.DeleteFunc(r.Entries, func(e Entry) bool {
		return e.Verdict == trial.Error && retried[trialInstance{e.Key, e.startTime}]
	})
	r.Run.IncompleteReasons = append(r.Run.IncompleteReasons, "the run has not ended, or was killed")
	return nil
}

// readResults streams results.json, and retains only an Entry of each record.
func (r *Results) readResults(in *bufio.Reader) error {
	// Entries have file offsets, so a byte order mark must be counted, which textutil.NewReader cannot do.
	var start int
	if prefix, _ := in.Peek(len("\uFEFF")); string(prefix) == "\uFEFF" {
		start, _ = in.Discard(len(prefix))
	}
	type trialRecord struct{}
	var file struct {
		header
		Trials []trialRecord `json:"trials"`
	}
	unmarshalRecord := json.UnmarshalFromFunc(func(decoder *jsontext.Decoder, _ *trialRecord) error {
		record, err := decoder.ReadValue()
		if err == nil {
			_, err = r.indexRecord(record, decoder.InputOffset()+int64(start-len(record)))
		}
		return err
	})
	// The version error has priority, because the trials of another version may not parse.
	err := json.UnmarshalRead(in, &file, json.WithUnmarshalers(unmarshalRecord))
	if err != nil && file.Version == 0 {
		return err
	}
	return cmp.Or(r.applyHeader(file.header), err)
}

func (r *Results) indexRecord(record []byte, offset int64) (*trial.Trial, error) {
	var t trial.Trial
	if err := json.Unmarshal(record, &t); err != nil {
		return nil, err
	}
	if rankVerdict(t.Verdict) < 0 {
		return nil, fmt.Errorf("%q is not a verdict", t.Verdict)
	}
	r.Entries = append(r.Entries, newEntry(&t, offset, len(record)))
	return &t, nil
}

func (r *Results) sortEntries() {
	slices.SortStableFunc(r.Entries, func(a, b Entry) int {
		return cmp.Or(cmp.Compare(a.Scheme, b.Scheme), cmp.Compare(a.Case, b.Case), cmp.Compare(a.API, b.API),
			cmp.Compare(a.Device, b.Device), cmp.Compare(a.startTime, b.startTime))
	})
}

// ForEachTrial calls visit with the full record of each entry. ReadEvidence loads its log and files.
func (r *Results) ForEachTrial(visit func(*Entry, *trial.Trial) error) error {
	return r.visitTrials(r.listEntries(), visit)
}

func (r *Results) visitTrials(entries []*Entry, visit func(*Entry, *trial.Trial) error) error {
	return r.visitRecords(entries, func(e *Entry, record []byte) error {
		var t trial.Trial
		if err := json.Unmarshal(record, &t); err != nil {
			return err
		}
		return visit(e, &t)
	})
}

func (r *Results) visitRecords(entries []*Entry, visit func(*Entry, []byte) error) error {
	file, err := fsutil.OpenRegularFile(r.Dir, r.source)
	if err != nil {
		return err
	}
	defer file.Close()
	var record []byte
	for _, e := range entries {
		if record, err = e.readRecord(file, record); err != nil {
			return err
		}
		if err := visit(e, record); err != nil {
			return err
		}
	}
	return nil
}

func (e *Entry) readRecord(file *os.File, buffer []byte) ([]byte, error) {
	buffer = slices.Grow(buffer[:0], int(e.size))[:e.size]
	_, err := file.ReadAt(buffer, e.offset)
	return buffer, err
}

// CheckNotInput returns an error if writing the file output would replace a part of the run or its certificate.
func (r *Results) CheckNotInput(output string) error {
	names := []string{ResultsFile, JournalFile, CertificateFile, evidenceDirectory + "/*"}
	if r.Run.Certifies != nil {
		names = append(names, PageFile, JUnitFile, BadgeFile) // the certificate has their hashes
	}
	var inputs []string
	for _, name := range names {
		for _, pattern := range []string{name, SelfCheckDirectory + "/" + name} {
			matches, _ := fs.Glob(os.DirFS(r.Dir), pattern) // the pattern is valid
			for _, match := range matches {
				inputs = append(inputs, filepath.Join(r.Dir, match))
			}
		}
	}
	return fsutil.CheckNotInput(output, inputs...)
}
