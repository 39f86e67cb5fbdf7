package reports

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/runner/trial"
)

// removeHostPaths replaces the host's directories in t, its control and its attempts, because results are published.
func removeHostPaths(t *trial.Trial) {
	for _, text := range []*string{&t.Error, &t.UnsupportedReason} {
		original := *text
		// These may contain spaces, or no longer exist, and would then not be recognized.
		for _, path := range []string{t.SchemePath, t.CasesPath} {
			if filepath.IsAbs(path) && path != filepath.Dir(path) {
				*text = strings.ReplaceAll(*text, path, fsutil.RemoveHostDirectory(path))
			}
		}
		*text = fsutil.RemoveHostDirectories(*text)
		t.Reason = strings.Replace(t.Reason, original, *text, 1)
	}
	t.SchemePath, t.CasesPath = fsutil.RemoveHostDirectory(t.SchemePath), fsutil.RemoveHostDirectory(t.CasesPath)
	if t.Control != nil {
		t.Control = new(*t.Control)
		removeHostPaths(t.Control)
	}
	t.Attempts = slices.Clone(t.Attempts)
	for i := range t.Attempts {
		removeHostPaths(&t.Attempts[i])
	}
}
