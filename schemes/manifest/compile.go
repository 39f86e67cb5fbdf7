package manifest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/activity"
	"github.com/patchproof/patchproof/internal/android/javac"
)

// addShim adds the prebuilt shim, or compiles the source. Given both, it uses the prebuilt one only if its .sum file
// matches the source.
func (l *library) addShim(ctx context.Context, f *manifestFile, directory *schemeDirectory) error {
	sources := map[string][]byte{}
	if f.Shim.Source != "" {
		err := directory.readTree(f.Shim.Source, func(name string, data []byte) { sources[name] = data })
		if err != nil {
			return wrapAtKey("shim.source", err)
		}
	}
	if f.Shim.Prebuilt != "" && (f.Shim.Source == "" ||
		javac.CheckUpToDate(resolvePath(directory.dir, f.Shim.Prebuilt)) == nil) {
		return wrapAtKey("shim.prebuilt", l.addLibrary(ctx, directory, f.Shim.Prebuilt))
	} else if f.Shim.Source == "" {
		return nil
	}
	jars := l.jars
	for i, name := range f.Shim.ClassPath {
		jar, err := directory.readFile(name)
		if err != nil {
			return wrapAtKey(formatItemKey("shim.class_path", i), err)
		}
		jars = append(jars, jar)
	}
	key := "shim " + digestJSON(sources, jars, fixtures.ProbeDex(), javac.IdentifyTools())
	data, err := getOrBuild(ctx, key, func() ([]byte, error) {
		defer activity.Begin(ctx, "Compiling "+resolvePath(directory.dir, f.Shim.Source))()
		return compileShim(ctx, resolvePath(directory.dir, f.Shim.Source), jars)
	})
	if err != nil {
		return newKeyError("shim.source", "compile it, which takes a JDK and the Android SDK: %w", err)
	}
	return wrapAtKey("shim.source", l.addDex(data))
}

func compileShim(ctx context.Context, source string, jars [][]byte) (data []byte, err error) {
	err = withTempDirectory(func(dir string) error {
		probe := filepath.Join(dir, "probe")
		job := javac.Job{Sources: []string{source}, Uses: []string{probe}}
		err := os.CopyFS(probe, fixtures.ProbeSources())
		for i := 0; err == nil && i < len(jars); i++ {
			name := filepath.Join(dir, fmt.Sprintf("library%d.jar", i))
			job.Uses, err = append(job.Uses, name), os.WriteFile(name, jars[i], 0o644)
		}
		if err == nil {
			data, err = javac.BuildDex(ctx, job)
		}
		return err
	})
	return data, err
}

func compileJarToDex(ctx context.Context, jar []byte) ([]byte, error) {
	return getOrBuild(ctx, "jar "+digestJSON(hashBytes(jar), javac.IdentifyTools()), func() (data []byte, err error) {
		defer activity.Begin(ctx, "Converting the scheme's jars to dex")()
		err = withTempDirectory(func(dir string) error {
			name := filepath.Join(dir, "library.jar")
			if err = os.WriteFile(name, jar, 0o644); err == nil {
				data, err = javac.ConvertToDex(ctx, name)
			}
			return err
		})
		return data, err
	})
}

// compileClasses fills a build's directories of class files from its sources.
func compileClasses(ctx context.Context, b *buildFiles) error {
	return withTempDirectory(func(probe string) error {
		err := errors.Join(os.CopyFS(probe, fixtures.ProbeSources()), os.MkdirAll(b.Classes, 0o755),
			os.MkdirAll(b.ClassPath, 0o755))
		if err != nil {
			return err
		}
		if err := javac.CompileClasses(ctx, javac.Job{Sources: []string{probe, b.Sources}}, b.Classes); err != nil {
			return fmt.Errorf("hooks.class_files: %w", err)
		}
		top, _, _ := strings.Cut(fixtures.ProbePackage, ".")
		return os.Rename(filepath.Join(b.Classes, top), filepath.Join(b.ClassPath, top))
	})
}

// withTempDirectory runs work in a new private directory, and removes that.
func withTempDirectory(work func(dir string) error) error {
	dir, err := os.MkdirTemp("", "patchproof-scheme-")
	if err != nil {
		return err
	}
	defer func() {
		if os.RemoveAll(dir) == nil {
			return
		}
		// Some tools leave read-only directories.
		_ = filepath.WalkDir(dir, func(name string, entry fs.DirEntry, _ error) error {
			if entry != nil && entry.IsDir() {
				_ = os.Chmod(name, 0o700)
			}
			return nil
		})
		_ = os.RemoveAll(dir)
	}()
	// A hook runs in another directory, so a relative TMPDIR would mislead it.
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	return work(absolute)
}
