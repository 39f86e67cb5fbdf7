// Package catalog resolves scheme names and device specs, as the command line accepts them.
package catalog

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/manifest"
	"github.com/patchproof/patchproof/schemes/policy"
)

// LoadSchemes returns the scheme for each of names: a reference scheme's id, or the path of a manifest
// or of its directory. A relative path starts from dir.
func LoadSchemes(ctx context.Context, names []string, dir string) ([]schemes.Scheme, error) {
	loaded := make([]schemes.Scheme, len(names))
	for i, name := range names {
		var err error
		if loaded[i], err = loadScheme(ctx, strings.TrimSpace(name), dir); err != nil {
			return nil, err
		}
	}
	return loaded, ValidateSchemes(loaded)
}

// SplitSchemeList splits the comma-separated list of scheme names. A comma that belongs to an existing path, which
// starts from dir if it is relative, separates nothing.
func SplitSchemeList(list, dir string) (names []string) {
	for parts := strings.Split(list, ","); len(parts) > 0; {
		count := len(parts)
		for ; count > 1; count-- {
			if _, err := os.Stat(resolvePath(dir, strings.TrimSpace(strings.Join(parts[:count], ",")))); err == nil {
				break
			}
		}
		names, parts = append(names, strings.Join(parts[:count], ",")), parts[count:]
	}
	return names
}

// FormatSchemePath returns the name by which LoadSchemes finds the manifest in dir, and not a reference scheme.
func FormatSchemePath(dir string) string {
	if _, err := FindReferenceScheme(dir); !errors.Is(err, errUnknownScheme) && !strings.ContainsAny(dir, pathCharacters) {
		return "./" + dir
	}
	return dir
}

// IsLoadable reports whether LoadSchemes, and so the command line, can name scheme. A scheme of a Go program is not.
func IsLoadable(scheme schemes.Scheme) bool {
	_, err := FindReferenceScheme(scheme.Describe().ID)
	return err == nil || scheme.Describe().Path != ""
}

// pathCharacters are in no reference scheme's name.
const pathCharacters = `/\.`

func resolvePath(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// ListSchemeIDs returns the ids of all, and of every reference scheme under each of its policies.
func ListSchemeIDs(all []schemes.Scheme) (ids []string) {
	for _, scheme := range all {
		ids = append(ids, scheme.Describe().ID)
	}
	for _, technique := range techniques {
		for _, p := range policy.All() {
			if scheme, err := policy.With(technique, p); err == nil {
				ids = append(ids, scheme.Describe().ID)
			}
		}
		ids = append(ids, technique.Describe().ID)
	}
	return ids
}

// ValidateSchemes returns an error unless all can share a run: each needs an id and a shim, and no id
// may be a duplicate or that of another, reference scheme. Ids are compared without regard to letter case.
func ValidateSchemes(all []schemes.Scheme) error {
	seen := map[string]bool{}
	for i, scheme := range all {
		if scheme == nil || scheme.Describe().ID == "" || scheme.Describe().Shim == "" {
			return fmt.Errorf("scheme %d is nil, or its description has no ID or Shim", i+1)
		}
		id := strings.ToLower(scheme.Describe().ID)
		if seen[id] {
			return fmt.Errorf("the scheme %q is named twice; each scheme of a run needs a unique id", id)
		}
		seen[id] = true
		reference, err := FindReferenceScheme(id)
		if err == nil && !reflect.DeepEqual(reference.Describe(), scheme.Describe()) {
			return fmt.Errorf("%s: the id %q is that of a reference scheme; choose another",
				cmp.Or(scheme.Describe().Path, "Description.ID"), scheme.Describe().ID)
		}
	}
	return nil
}

func loadScheme(ctx context.Context, name, dir string) (schemes.Scheme, error) {
	path := resolvePath(dir, name)
	if !strings.ContainsAny(name, pathCharacters) {
		scheme, err := FindReferenceScheme(name)
		if _, statErr := os.Stat(path); name == "" || statErr != nil || !errors.Is(err, errUnknownScheme) {
			return scheme, err
		}
	}
	scheme, err := manifest.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	return manifestScheme{scheme, name}, nil
}

// manifestScheme reports its path as the user typed it, so that a trial's rerun command works in the
// user's working directory.
type manifestScheme struct {
	*manifest.Scheme
	path string
}

func (s manifestScheme) Describe() schemes.Description {
	description := s.Scheme.Describe()
	description.Path = s.path
	return description
}
