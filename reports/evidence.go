package reports

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// An evidence file is stored as evidence/SHA256-NAME. The path is its checksum, a file that trials share is stored
// once, and directories merge without renaming.
const (
	evidenceDirectory = "evidence"
	logName           = "log.txt"
)

// evidencePath matches the path of an evidence file, and captures SHA256 and NAME.
var evidencePath = regexp.MustCompile(`^` + evidenceDirectory + `/([[:xdigit:]]{64})-([\w.-]{1,100})$`)

// writeEvidence stores the log and files of t and its attempts, and lists them in each.
func (s *Store) writeEvidence(t *trial.Trial) error {
	var log []byte
	for _, line := range t.Log {
		log = append(append(log, line...), '\n')
	}
	path, err := writeEvidenceFile(s.results.Dir, logName, log)
	t.Evidence = []string{path}
	for _, name := range slices.Sorted(maps.Keys(t.Files)) {
		isPatch := slices.ContainsFunc(t.Patches, func(patch trial.Patch) bool { return patch.File == name })
		switch {
		case err != nil:
		case name == logName || isPartsFile(name):
			err = fmt.Errorf("the evidence file name %q is reserved", name)
		case strings.HasSuffix(name, apkSuffix) && !isPatch:
			path, err = s.apkEntries.writeAPK(s.results.Dir, name, t.Files[name])
		default:
			path, err = writeEvidenceFile(s.results.Dir, name, t.Files[name])
		}
		t.Evidence = append(t.Evidence, path)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", t.Name(), err)
	}
	t.Attempts = slices.Clone(t.Attempts)
	for i := range t.Attempts {
		err = errors.Join(err, s.writeEvidence(&t.Attempts[i]))
	}
	return err
}

// writeEvidenceFile stores data in the results directory dir, unless it is there, and returns its path from dir.
func writeEvidenceFile(dir, name string, data []byte) (string, error) {
	path := fmt.Sprintf("%s/%x-%s", evidenceDirectory, sha256.Sum256(data), name)
	if !evidencePath.MatchString(path) {
		return "", fmt.Errorf("%q is not a valid evidence file name", name)
	}
	file := filepath.Join(dir, path)
	if info, err := os.Lstat(file); err == nil && info.Size() == int64(len(data)) {
		return path, nil
	}
	err := os.WriteFile(file, data, 0o644)
	if err != nil {
		_ = os.Remove(file) // a partial file does not match its hash, and uses space that the results need
	}
	return path, err
}

// ReadEvidence loads the log and files of t and its attempts. It fails if a file is missing or modified.
func (r *Results) ReadEvidence(t *trial.Trial) error {
	t.Files = map[string][]byte{}
	for _, path := range t.Evidence {
		name, data, err := r.readEvidenceFile(path)
		if err != nil {
			return err
		}
		if name == logName {
			t.Log = splitLines(data)
		} else {
			t.Files[name] = data
		}
	}
	for i := range t.Attempts {
		if err := r.ReadEvidence(&t.Attempts[i]); err != nil {
			return err
		}
	}
	return nil
}

// readLog loads the log of t if t is a finding. If the log is unreadable, the report omits its diagnostic lines.
func (r *Results) readLog(t *trial.Trial) {
	if !isPassing(t.Verdict) && len(t.Evidence) > 0 {
		if name, data, err := r.readEvidenceFile(t.Evidence[0]); err == nil && name == logName {
			t.Log = splitLines(data)
		}
	}
}

func splitLines(log []byte) []string {
	if len(log) == 0 {
		return nil
	}
	return strings.Split(strings.TrimSuffix(string(log), "\n"), "\n")
}

// readEvidenceFile returns the name and content that the file at path has in Trial.Files.
func (r *Results) readEvidenceFile(path string) (name string, data []byte, err error) {
	name, data, err = r.readStoredFile(path)
	if err != nil || !isPartsFile(name) {
		return name, data, err
	}
	data, err = joinParts(data, func(path string) ([]byte, error) {
		_, content, err := r.readStoredFile(path)
		return content, err
	})
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return strings.TrimSuffix(name, partsSuffix), data, err
}

// readStoredFile returns the bytes of the file at path. If they do not have its hash, it returns name with the error.
func (r *Results) readStoredFile(path string) (name string, data []byte, err error) {
	match := evidencePath.FindStringSubmatch(path)
	if match == nil {
		return "", nil, fmt.Errorf("%q is not the path of an evidence file", path)
	}
	data, err = fsutil.ReadRegularFile(r.Dir, path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil, fmt.Errorf("%s is missing", path)
	} else if err != nil {
		return "", nil, err
	}
	if fmt.Sprintf("%x", sha256.Sum256(data)) != match[1] {
		err = fmt.Errorf("%s has been altered", path)
	}
	return match[2], data, err
}

// listSharedFiles returns the files that the evidence file at path takes ranges from. ReadEvidence reports one that is
// unreadable.
func (r *Results) listSharedFiles(path string) (paths []string) {
	if !isPartsFile(path) {
		return nil
	}
	_, content, _ := r.readStoredFile(path)
	shared, _, _ := parseParts(content)
	for _, location := range shared {
		paths = append(paths, location.File)
	}
	return paths
}

// ListEvidence returns the evidence paths that the trials and their attempts reference, also through a shared range,
// and the other evidence files in the directory.
func (r *Results) ListEvidence() (referenced, unreferenced []string, err error) {
	seen := map[string]bool{}
	var collectPaths func(*trial.Trial)
	collectPaths = func(t *trial.Trial) {
		for _, path := range t.Evidence {
			seen[path] = true
			for _, shared := range r.listSharedFiles(path) {
				seen[shared] = true
			}
		}
		for i := range t.Attempts {
			collectPaths(&t.Attempts[i])
		}
	}
	if err := r.ForEachTrial(func(_ *Entry, t *trial.Trial) error { collectPaths(t); return nil }); err != nil {
		return nil, nil, err
	}
	files, err := os.ReadDir(filepath.Join(r.Dir, evidenceDirectory))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, nil, err
	}
	for _, file := range files {
		path := evidenceDirectory + "/" + file.Name()
		if evidencePath.MatchString(path) && !seen[path] {
			unreferenced = append(unreferenced, path)
		}
	}
	return slices.Sorted(maps.Keys(seen)), unreferenced, nil
}
