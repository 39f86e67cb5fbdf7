// Package replay runs a corpus of small patched programs on a device, compares what they print with
// the corpus's recordings, and makes new recordings. docs/replay.md describes the format.
package replay

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/textutil"
)

// The files that every program has.
const (
	BaseFile = "base.apk"
	RunsFile = "runs.jsonl"
)

// maxFileSize is far above any program, whose files have a few kilobytes.
const maxFileSize = 64 << 20

// Program is one directory of a corpus.
type Program struct {
	Name string
	Dir  string
	Runs []*Run

	files map[string][]byte // base.apk, and every file that a step names
	base  *apk.Archive
}

// Load reads a directory of programs, in the order of their names, or one program.
func Load(dir string) ([]*Program, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	dirs := []string{dir}
	if !isProgram(dir) {
		dirs = nil
		for _, entry := range entries {
			if sub := filepath.Join(dir, entry.Name()); isProgram(sub) {
				dirs = append(dirs, sub)
			}
		}
	}
	if dirs == nil {
		return nil, fmt.Errorf("%s: no %s in the directory or its subdirectories", dir, RunsFile)
	}
	programs := make([]*Program, len(dirs))
	for i, dir := range dirs {
		if programs[i], err = loadProgram(dir); err != nil {
			return nil, err
		}
	}
	return programs, nil
}

// isProgram accepts either file, so that a program which lacks the other is an error, not left out.
func isProgram(dir string) bool {
	return fileExists(filepath.Join(dir, RunsFile)) || fileExists(filepath.Join(dir, BaseFile))
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func loadProgram(dir string) (*Program, error) {
	full, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	p := &Program{Name: filepath.Base(full), Dir: dir, files: map[string][]byte{}}
	basePath := filepath.Join(dir, BaseFile)
	if p.files[BaseFile], err = readFile(basePath); err != nil {
		return nil, err
	}
	if p.base, err = apk.Open(p.files[BaseFile]); err != nil {
		return nil, fmt.Errorf("%s: %w", basePath, err)
	}
	if !p.base.HasEntry("classes.dex") {
		return nil, fmt.Errorf("%s: the archive has no classes.dex", basePath)
	}
	path := filepath.Join(dir, RunsFile)
	text, err := readFile(path)
	if err != nil {
		return nil, err
	}
	for i, line := range bytes.Split(textutil.Decode(text), []byte("\n")) {
		line = bytes.TrimSpace(line)
		if len(line) == 0 {
			continue
		}
		if err := p.addRun(line); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
	}
	if p.Runs == nil {
		return nil, fmt.Errorf("%s: there are no runs", path)
	}
	return p, nil
}

func (p *Program) addRun(line []byte) error {
	run, err := parseRun(line)
	if err != nil {
		return err
	}
	for _, step := range run.Steps {
		for _, name := range step.ListFiles() {
			if p.files[name] != nil {
				continue
			}
			if p.files[name], err = readFile(filepath.Join(p.Dir, name)); err != nil {
				return err
			}
		}
	}
	run.Program, run.Index = p, len(p.Runs)
	p.Runs = append(p.Runs, run)
	return nil
}

func readFile(path string) ([]byte, error) {
	switch info, err := os.Stat(path); {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular(): // Opening a named pipe would block.
		return nil, fmt.Errorf("%s: not a regular file", path)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s: larger than %d MiB", path, maxFileSize>>20)
	}
	return os.ReadFile(path)
}

func ListRuns(programs []*Program) (runs []*Run) {
	for _, p := range programs {
		runs = append(runs, p.Runs...)
	}
	return runs
}
