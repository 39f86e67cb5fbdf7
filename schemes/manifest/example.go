package manifest

import (
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

//go:generate go run ../../internal/android/javac/gen --uses ../../fixtures/probe example/shim.dex example/shim

//go:embed example
var example embed.FS

// WriteExample writes the example scheme, with the JSON Schema of manifests, to a new or empty directory.
func WriteExample(dir string) error {
	files, _ := fs.Sub(example, "example") // the name is valid
	return writeSchemeDirectory(dir, files)
}

// writeSchemeDirectory writes files and the shim's interface to the new or empty directory dir.
func writeSchemeDirectory(dir string, files fs.FS) error {
	if dir == "" {
		return errors.New("the directory name is empty")
	}
	if entries, err := os.ReadDir(dir); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	} else if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !isHidden(entry.Name()) }) {
		return fmt.Errorf("%s is not empty", dir)
	}
	if err := os.CopyFS(dir, files); err != nil {
		return err
	}
	// An editor needs these to resolve the shim's imports.
	for _, name := range []string{"patchproof/probe/Shim.java", "patchproof/probe/Status.java"} {
		source, err := fs.ReadFile(fixtures.ProbeSources(), name)
		if err == nil {
			err = writeFile(filepath.Join(dir, "api", name), source, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// packCommand is the example's patch hook.
var packCommand = []string{"patchproof", "scheme", "pack"}

func isPackCommand(args []string) bool {
	return slices.Equal(args, packCommand) || slices.Equal(args, append(slices.Clip(packCommand), "--changed"))
}

// PackPatch is a patch hook. It reads a request from in, and writes a jar of the fixed app's classes, or with
// onlyChanged of the changed ones.
func PackPatch(in io.Reader, onlyChanged bool) error {
	var r hookRequest
	if err := json.NewDecoder(in).Decode(&r); err != nil {
		return fmt.Errorf("read the request: %w", err)
	} else if r.Fixed == nil || r.Changed == nil || r.Out == "" {
		return errors.New("the request is not one for a patch hook")
	}
	isChanged := func(class string) bool {
		return slices.ContainsFunc(r.Changed.Classes, func(d difference) bool { return d.Class == class })
	}
	response := func(a patchResponse) error { return writeFile(r.Response, encodeJSON(a), 0o644) }
	if len(r.Changed.Files) > 0 {
		return response(patchResponse{Unsupported: r.Changed.Files[0].Name + " has changed, and is not code"})
	} else if isChanged(r.Fixed.Application) {
		return response(patchResponse{Unsupported: r.Fixed.Application + " has changed, and is loaded before any patch"})
	}
	var files [][]byte
	for _, name := range r.Fixed.Dex {
		data, err := readFile(name)
		if err != nil {
			return err
		}
		files = append(files, data)
	}
	classes, err := dex.Read(files...)
	if err != nil {
		return err
	}
	data, err := dex.Write(classes.Select(func(class *dex.Class) bool {
		name := dex.ToJavaName(class.Name)
		return name != r.Fixed.Application && (!onlyChanged || isChanged(name))
	}))
	if err != nil {
		return err
	}
	jar, err := apk.PackJar(apk.NewDexEntries(data), nil)
	if err != nil {
		return err
	}
	return errors.Join(writeFile(filepath.Join(r.Out, "patch.jar"), jar, 0o644),
		response(patchResponse{Patch: "patch.jar", Effect: cold}))
}
