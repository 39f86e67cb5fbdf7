package manifest

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"sync"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/fsutil"
	"github.com/patchproof/patchproof/schemes"
)

const indexName = "export.json"

// exportIndex is export.json, which records the inputs of each directory of an export.
type exportIndex struct {
	Version int `json:"version"`
	// SuiteVersion is that of the suite whose apps were exported. The exports of suite 1 do not have it.
	SuiteVersion int `json:"suite"`
	// MarkerValues contains the random marker values of each base, by its digest.
	MarkerValues map[string]map[string]int32 `json:"marks"`
	// Patches contains the directory for each fix, by the digest of its two builds.
	Patches map[string]exportedFix `json:"patches"`
}

type exportedFix struct {
	Directory string `json:"folder"`
	// BaseAPK is the SHA-256 of the APK that the patch is for.
	BaseAPK string `json:"base_apk"`
}

func digestFix(fix schemes.Fix) string {
	return digestJSON(digestBuild(fix.Base), digestBuild(fix.Fixed))
}

// loadExport reads the index, and hashes the patches that have been made so far.
func (s *Scheme) loadExport() error {
	s.export = exportIndex{Version: version, SuiteVersion: fixtures.Version,
		MarkerValues: map[string]map[string]int32{}, Patches: map[string]exportedFix{}}
	s.exportedBases = sync.OnceValue(s.indexExportedBases)
	name := path.Join(normalizePath(s.file.Exported), indexName)
	data, err := s.directory.readFile(name)
	if errors.Is(err, os.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	s.export.SuiteVersion = 1
	if err := json.Unmarshal(data, &s.export); err != nil {
		return fmt.Errorf("%s: %w", name, err)
	} else if s.export.Version != version || s.export.MarkerValues == nil || s.export.Patches == nil {
		return fmt.Errorf("%s is not the index of an export of version %d", name, version)
	} else if s.export.SuiteVersion < 1 || s.export.SuiteVersion > fixtures.Version {
		return fmt.Errorf("%s is for suite %d, expected 1 to %d", name, s.export.SuiteVersion, fixtures.Version)
	}
	for _, fix := range s.export.Patches {
		if !filepath.IsLocal(fix.Directory) {
			return fmt.Errorf("%s: %q is outside the export", name, fix.Directory)
		}
		if err := s.directory.readTree(s.getOutputPath(fix), func(string, []byte) {}); err != nil &&
			!errors.Is(err, os.ErrNotExist) {
			return err
		}
	}
	return nil
}

func (s *Scheme) getOutputPath(fix exportedFix) string {
	return path.Join(normalizePath(s.file.Exported), fix.Directory, outName)
}

// MarkerValues implements schemes.PrebuiltPatchScheme.
func (s *Scheme) MarkerValues(base schemes.Build) map[string]int32 {
	return s.export.MarkerValues[digestBuild(base)]
}

func (s *Scheme) readPrebuiltPatch(fix schemes.Fix) (schemes.Patch, error) {
	exported, found := s.export.Patches[digestFix(fix)]
	if !found {
		return schemes.Patch{}, fmt.Errorf("%s has no inputs for this case with targetSdk %d: run `patchproof scheme export`",
			resolvePath(s.directory.dir, s.file.Exported), fix.Base.TargetSDK)
	}
	if err := s.checkBase(exported, fix); err != nil {
		return schemes.Patch{}, err
	}
	out := resolvePath(s.directory.dir, s.getOutputPath(exported))
	patch, err := s.readPatch(out)
	patch.Unsupported = fsutil.RemoveHostDirectories(patch.Unsupported)
	if err != nil {
		return patch, fmt.Errorf("%s: %w", out, err)
	} else if patch.Data != nil && !slices.Contains(slices.Collect(maps.Values(s.directory.sums)), hashBytes(patch.Data)) {
		return patch, fmt.Errorf("%s: the patch is outside this directory, or has changed since the run began", out)
	}
	return patch, nil
}

func (s *Scheme) checkBase(exported exportedFix, fix schemes.Fix) error {
	if exported.BaseAPK != hashBytes(fix.BaseAPK) {
		return fmt.Errorf("the base APK is no longer the one in %s, since a library or a hook has changed: export to a "+
			"new directory",
			resolvePath(s.directory.dir, path.Dir(s.getOutputPath(exported))))
	}
	return nil
}

// Export writes the inputs of one case's patches to the subdirectory name of the export, and retains existing ones.
// build must make all the patches with the scheme that it receives, and return the marker values, as
// runner.BuildArtifacts does. Export returns the output directories that have no patch yet. It must not run
// concurrently with another method.
func (s *Scheme) Export(
	name string, build func(schemes.Scheme) (map[string]int32, error),
) (pending []string, err error) {
	if s.file.Exported == "" {
		return nil, fmt.Errorf("%s: add `exported: DIRECTORY` in place of hooks.patch, to say where inputs and patches go",
			s.description.Path)
	}
	dir, err := filepath.Abs(resolvePath(s.directory.dir, s.file.Exported))
	if err != nil {
		return nil, err
	}
	e := &exporter{Scheme: s, dir: dir, name: name, added: map[string]exportedFix{}}
	markerValues, err := build(e)
	if err != nil {
		return nil, err
	}
	s.export.MarkerValues[e.base] = markerValues
	maps.Copy(s.export.Patches, e.added)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	return e.pending, fsutil.WriteFileAtomically(filepath.Join(dir, indexName), func(w io.Writer) error {
		_, err := w.Write(encodeJSON(s.export))
		return err
	})
}

// exporter is a scheme that writes each patch's inputs and makes none.
type exporter struct {
	*Scheme
	dir, name string
	base      string
	added     map[string]exportedFix
	pending   []string
}

func (e *exporter) MarkerValues(base schemes.Build) map[string]int32 {
	e.base = digestBuild(base)
	return e.Scheme.MarkerValues(base)
}

func (e *exporter) Patch(ctx context.Context, fix schemes.Fix) (schemes.Patch, error) {
	key := digestFix(fix)
	exported, found := e.export.Patches[key]
	if !found {
		exported, found = e.added[key]
	}
	var err error
	if found {
		err = e.checkBase(exported, fix)
	} else {
		exported = exportedFix{Directory: e.findUnusedDirectory(), BaseAPK: hashBytes(fix.BaseAPK)}
		e.added[key], err = exported, e.writeInputs(ctx, filepath.Join(e.dir, exported.Directory), fix)
	}
	out := resolvePath(e.directory.dir, e.getOutputPath(exported))
	if _, missing := e.readPatch(out); missing != nil && !slices.Contains(e.pending, out) {
		e.pending = append(e.pending, out)
	}
	return schemes.Patch{Unsupported: "only the inputs are exported"}, err
}

// findUnusedDirectory skips existing directories, which may contain a patch for other inputs.
func (e *exporter) findUnusedDirectory() string {
	for number := 1; ; number++ {
		directory := path.Join(e.name, "patch-"+strconv.Itoa(number))
		if _, err := os.Stat(filepath.Join(e.dir, directory)); err != nil {
			return directory
		}
	}
}

func (e *exporter) writeInputs(ctx context.Context, dir string, fix schemes.Fix) error {
	r, err := e.writePatchRequest(ctx, dir, fix)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(dir, requestName), encodeJSON(r), 0o644)
}
