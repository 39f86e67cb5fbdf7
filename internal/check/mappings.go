package check

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/artprofile"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/textutil"
)

// listMapIDs returns the ids of the R8 mappings that belong to the dex files of f.
func listMapIDs(f *patchfile.File) []string {
	return mergeSorted(mapSlice(f.Dex, func(d patchfile.Dex) []string { return proguard.ListMapIDs(d.File) })...)
}

// parseMapping parses the file at path or, if path is empty, the mapping in the bundle archive.
func parseMapping(path string, archive *apk.Archive) (*proguard.Mapping, error) {
	var file io.ReadCloser
	var err error
	if path == "" {
		file, err = archive.OpenEntry(apk.BundleMappingName)
	} else if info, statErr := os.Stat(path); statErr == nil &&
		(!info.Mode().IsRegular() || info.Size() > patchfile.MaxSize) {
		err = fmt.Errorf("not a regular file of at most %d bytes", patchfile.MaxSize)
	} else {
		file, err = os.Open(path)
	}
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return proguard.Parse(file)
}

// readMapping returns the mapping of build from path or, if path is empty, from its bundle. It may return nil. It
// rejects the mapping of another build.
func readMapping(path string, build *patchfile.File) (mapping *proguard.Mapping, name string, err error) {
	if path == "" && (build.Archive == nil || !build.Archive.HasEntry(apk.BundleMappingName)) {
		return nil, "", nil
	}
	name = cmp.Or(path, "in "+build.Path)
	mapping, err = parseMapping(path, build.Archive)
	if path == "" && errors.Is(err, proguard.ErrNoClasses) {
		return nil, "", nil
	}
	if ids := listMapIDs(build); err == nil && mapping.ID != "" && len(ids) > 0 && !slices.Contains(ids, mapping.ID) {
		err = fmt.Errorf("the mapping is of another build: its map id is %s, and that of %s is %s",
			textutil.TruncateText(mapping.ID), build.Path, textutil.TruncateText(strings.Join(ids, " or ")))
	}
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", cmp.Or(path, "the mapping "+name), err)
	}
	return mapping, name, nil
}

// readBaseMapping is readMapping for an entire app, which must have a class of the mapping at path.
func readBaseMapping(path string, app *patchfile.File) (*proguard.Mapping, string, error) {
	mapping, name, err := readMapping(path, app)
	if err == nil && path != "" && !slices.ContainsFunc(app.Classes(), mapping.HasClass) {
		return nil, "", fmt.Errorf("%s: the mapping names no class of %s", path, app.Path)
	}
	return mapping, name, err
}

// inputNames are the names of the mappings and the profile of a check, which are empty for one that is absent.
type inputNames struct {
	Mapping      string `json:"mapping,omitempty"`
	FixedMapping string `json:"fixed_mapping,omitempty"`
	Profile      string `json:"profile,omitempty"`
}

// readMappings sets the mappings in r.Options and in names.
func (r *Request) readMappings(base *patchfile.File, patch *patchfile.Patch, names *inputNames) (err error) {
	if r.Mapping, names.Mapping, err = readBaseMapping(r.MappingPath, base); err != nil {
		return err
	}
	fixedBuild := cmp.Or(patch.Build, patch.File)
	if r.FixedMapping, names.FixedMapping, err = readMapping(r.FixedMappingPath, fixedBuild); err != nil {
		return err
	}
	if r.FixedMapping == nil || r.Mapping != nil || len(listMapIDs(base)) == 0 {
		return nil
	}
	if r.FixedMappingPath != "" {
		return fmt.Errorf("--fixed-mapping needs --mapping, because R8 built %s", base.Path)
	}
	r.FixedMapping, names.FixedMapping = nil, "" // the names of the two builds cannot be compared
	return nil
}

// readProfile sets the profile in r.Options and in names, and returns the notes about it.
func (r *Request) readProfile(base *patchfile.File, names *inputNames) (notes []string, err error) {
	if r.ProfilePath != "" {
		data, err := patchfile.ReadBoundedFile(r.ProfilePath, artprofile.MaxSize)
		if err != nil {
			return nil, err
		}
		if r.Profile, err = ParseProfile(data, base, r.Mapping); err != nil {
			return nil, fmt.Errorf("%s: %w", r.ProfilePath, err)
		}
		names.Profile = r.ProfilePath
		return nil, nil
	}
	if r.IgnoresProfile || base.Archive == nil {
		return nil, nil
	}
	entries := filterSlice([]string{apk.ProfileName, apk.BundleProfileName}, base.Archive.HasEntry)
	if len(entries) == 0 {
		return nil, nil
	}
	data, err := base.Archive.ReadText(entries[0])
	if err == nil {
		r.Profile, err = ParseProfile(data, base, r.Mapping)
	}
	if err != nil {
		return []string{fmt.Sprintf("The baseline profile in %s is ignored: %v.", base.Path, err)}, nil
	}
	addStartupClasses(r.Profile, base)
	names.Profile = "in " + base.Path
	return []string{"The app image is that of the baseline profile. A device adds the other classes that start-up " +
		"loads: pass its --profile, or --no-profile to assume any class."}, nil
}
