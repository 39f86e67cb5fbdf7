package manifest

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/schemes"
)

// The limits on what a manifest or a hook may name.
const (
	maxFileSize = apk.MaxEntrySize
	maxFiles    = 50_000
	maxDepth    = 40
)

// schemeDirectory reads a scheme's files, and notes the SHA-256 of each.
type schemeDirectory struct {
	dir  string
	sums map[string]string
}

// normalizePath cleans a path from a manifest, which may have been written on Windows.
func normalizePath(name string) string { return path.Clean(strings.ReplaceAll(name, `\`, "/")) }

func resolvePath(dir, name string) string {
	name = filepath.FromSlash(normalizePath(name))
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

func (f *schemeDirectory) readFile(name string) ([]byte, error) {
	data, err := readFile(resolvePath(f.dir, name))
	if err == nil {
		f.sums[normalizePath(name)] = hashBytes(data)
	}
	return data, err
}

// readTree reads a file, or every file below a directory, by its path from the manifest.
func (f *schemeDirectory) readTree(name string, visit func(name string, data []byte)) error {
	return walkFiles(f.dir, normalizePath(name), func(name string) error {
		data, err := f.readFile(name)
		if err == nil {
			visit(name, data)
		}
		return err
	})
}

// walkFiles visits a file, or the files below a directory that are not hidden. It follows links.
func walkFiles(dir, root string, visit func(name string) error) error {
	var files int
	var enter func(name string, depth int) error
	enter = func(name string, depth int) error {
		files++
		if files > maxFiles || depth > maxDepth {
			return fmt.Errorf("%s has more than %d files or %d levels of directories", root, maxFiles, maxDepth)
		}
		info, err := os.Stat(resolvePath(dir, name))
		if err != nil {
			return err
		} else if !info.IsDir() {
			return visit(name)
		}
		entries, err := os.ReadDir(resolvePath(dir, name))
		for i := 0; err == nil && i < len(entries); i++ {
			if !isHidden(entries[i].Name()) {
				err = enter(path.Join(name, entries[i].Name()), depth+1)
			}
		}
		return err
	}
	return enter(root, 0)
}

func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__pycache__" || name == "Thumbs.db"
}

// readFile refuses a pipe or a device, which might never end.
func readFile(name string) ([]byte, error) {
	switch info, err := os.Stat(name); {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a regular file", name)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is larger than %d MiB", name, maxFileSize>>20)
	}
	return os.ReadFile(name)
}

// writeFiles makes a directory with the files, which must lie inside it.
func writeFiles(dir string, files map[string][]byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	for name, data := range files {
		if !filepath.IsLocal(name) {
			return fmt.Errorf("%q would be outside its directory", name)
		}
		if err := writeFile(filepath.Join(dir, name), data, 0o644); err != nil {
			return err
		}
	}
	return nil
}

func writeFile(name string, data []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return os.WriteFile(name, data, mode)
}

func hashBytes(data []byte) string { return fmt.Sprintf("%x", sha256.Sum256(data)) }

// digestJSON is the SHA-256 of values that JSON can contain.
func digestJSON(values ...any) string {
	hash := sha256.New()
	_ = json.NewEncoder(hash).Encode(values) // they are plain data, and a hash takes any write
	return fmt.Sprintf("%x", hash.Sum(nil))
}

func digestBuild(b schemes.Build) string {
	certificate := b.Key.Certificate.Raw
	b.Key = schemes.Key{}
	return digestJSON(b, certificate)
}
