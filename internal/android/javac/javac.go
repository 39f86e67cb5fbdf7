// Package javac compiles Java sources to dex with the JDK's javac and the SDK's d8 or dx, and resources with aapt2.
// Running patchproof needs none of them, because the compiled files are committed.
package javac

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stubs declares the classes that javac needs to compile a lambda. No android.jar has LambdaMetafactory, and one below
// API 26 has no java.lang.invoke. D8 removes every reference to them.
//
//go:embed stubs
var stubs embed.FS

// Job is one dex to build.
type Job struct {
	// Sources are directories of .java files. A file in a later directory replaces the file with the
	// same relative path in an earlier one.
	Sources []string
	// Uses are source directories and jars that the code may reference, but that are not included in the dex.
	Uses []string
	// MinAPI is the API level that d8 desugars for. Zero means the lowest supported level.
	MinAPI int
}

// BuildDex compiles the job's sources to one dex.
func BuildDex(ctx context.Context, job Job) ([]byte, error) {
	dexFiles, err := buildDexFiles(ctx, []Job{job})
	if err != nil {
		return nil, err
	}
	return dexFiles[0], nil
}

// buildDexFiles returns one dex for each of jobs. All get the same dexer, so a class that is the same in two jobs has
// the same code in both.
func buildDexFiles(ctx context.Context, jobs []Job) ([][]byte, error) {
	tempDir, err := os.MkdirTemp("", "patchproof-javac-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(tempDir)
	var classDirs, libraries []string
	for _, job := range jobs {
		classDir, err := os.MkdirTemp(tempDir, "")
		if err != nil {
			return nil, err
		}
		if err := CompileClasses(ctx, job, classDir); err != nil {
			return nil, err
		}
		classDirs = append(classDirs, classDir)
		jars, err := findFiles(job.Uses, ".jar")
		if err != nil {
			return nil, err
		}
		libraries = append(libraries, jars...)
	}
	// A class that implements a library's interface needs desugaring if that interface has a default method.
	dexer, err := selectDexer(slices.Concat(classDirs, libraries))
	if err != nil {
		return nil, err
	}
	dexFiles := make([][]byte, len(jobs))
	for i, classDir := range classDirs {
		dexFiles[i], err = dexer.convertClasses(ctx, []string{classDir}, libraries, jobs[i].MinAPI)
		if err != nil {
			return nil, err
		}
	}
	return dexFiles, nil
}

// CompileClasses writes the job's class files to the directory out.
func CompileClasses(ctx context.Context, job Job, out string) error {
	compiler, err := findTool("javac", "compiles Java sources", "install a JDK")
	if err != nil {
		return err
	}
	platform, err := findAndroidJar()
	if err != nil {
		return err
	}
	files, err := job.listSourceFiles()
	if err != nil {
		return err
	}
	tempDir, err := os.MkdirTemp("", "patchproof-stubs-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(tempDir)
	if err := os.CopyFS(tempDir, stubs); err != nil {
		return err
	}
	// Java 8 is the newest version that dx accepts, and the oldest that JDK 20 and later compile.
	classPath := resolvePaths(slices.Concat([]string{out}, job.Uses, []string{filepath.Join(tempDir, "stubs")})...)
	args := []string{
		"-source", "8", "-target", "8", "-Xlint:-options", "-g:source,lines", "-encoding", "UTF-8",
		"-implicit:none", "-proc:none", "-bootclasspath", platform, "-d", classPath[0],
		"-classpath", strings.Join(classPath, string(os.PathListSeparator)),
	}
	return runTool(ctx, compiler, append(args, resolvePaths(files...)...)...)
}

// listSourceFiles lists the job's .java files, later directories replacing earlier ones.
func (job Job) listSourceFiles() ([]string, error) {
	var names, files []string
	for _, dir := range job.Sources {
		found, err := findFiles([]string{dir}, ".java")
		if err != nil {
			return nil, err
		}
		for _, file := range found {
			name, _ := filepath.Rel(dir, file)
			if i := slices.Index(names, name); i >= 0 {
				files[i] = file
			} else {
				names, files = append(names, name), append(files, file)
			}
		}
	}
	if len(files) == 0 {
		return nil, fmt.Errorf("%s: no .java files", strings.Join(job.Sources, ", "))
	}
	return files, nil
}

// findFiles lists the non-hidden files under roots that have one of extensions, or any extension if there are none.
func findFiles(roots []string, extensions ...string) ([]string, error) {
	var files []string
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
				return err
			}
			if extensions == nil || slices.Contains(extensions, filepath.Ext(path)) {
				files = append(files, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}
