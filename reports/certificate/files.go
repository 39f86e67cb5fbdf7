package certificate

import (
	"crypto/sha256"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/reports"
)

// hashFiles records the hash of each file in a.Evidence.
func (a *assessment) hashFiles() {
	a.recordFileHash(reports.BadgeFile)
	// Most readers see only the badge, so an edited badge must be detected even if its hash was updated.
	badge := sha256.New()
	if err := a.Badge().Write(badge); err != nil || fmt.Sprintf("%x", badge.Sum(nil)) != a.Evidence[reports.BadgeFile] {
		a.addProblem("%s is not the badge for this evidence", reports.BadgeFile)
	}
	a.hashResults(".", a.results)
	if a.selfCheck != nil {
		a.hashResults(reports.SelfCheckDirectory, a.selfCheck)
	}
}

func (a *assessment) hashResults(prefix string, results *reports.Results) {
	for _, name := range []string{reports.ResultsFile, reports.PageFile, reports.JUnitFile} {
		a.recordFileHash(path.Join(prefix, name))
	}
	if file, err := fsutil.OpenRegularFile(results.Dir, reports.JournalFile); err == nil {
		file.Close()
		a.addProblem("%s belongs to a run that has not ended", path.Join(prefix, reports.JournalFile))
	}
	referenced, unreferenced, err := results.ListEvidence()
	if err != nil {
		a.addProblem("%v", err)
	}
	for _, name := range referenced {
		// recheckTrials has compared each file with the hash in its name.
		a.Evidence[path.Join(prefix, name)], _, _ = strings.Cut(path.Base(name), "-")
	}
	for _, name := range unreferenced {
		a.addProblem("%s belongs to no trial: one has been dropped", path.Join(prefix, name))
	}
}

func (a *assessment) recordFileHash(name string) {
	sum, err := hashFile(a.results.Dir, name)
	if err != nil {
		a.addProblem("%v", err)
		return
	}
	a.Evidence[name] = sum
}

func hashFile(dir, name string) (string, error) {
	sum := sha256.New()
	file, err := fsutil.OpenRegularFile(dir, name)
	if err == nil {
		_, err = io.Copy(sum, file)
		file.Close()
	}
	if err != nil {
		return "", fmt.Errorf("%s cannot be read: %w", name, err)
	}
	return fmt.Sprintf("%x", sum.Sum(nil)), nil
}
