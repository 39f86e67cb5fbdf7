package fsutil

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CheckNotInput returns an error if the file output is one of inputs, under any name.
func CheckNotInput(output string, inputs ...string) error {
	outputInfo, err := os.Stat(output)
	if err == nil && slices.ContainsFunc(inputs, func(input string) bool {
		inputInfo, err := os.Stat(input)
		return err == nil && os.SameFile(outputInfo, inputInfo)
	}) {
		return fmt.Errorf("%s would overwrite an input", output)
	}
	return nil
}

// CheckEmptyDirectory returns an error unless dir is missing or contains only hidden files, such as .git.
func CheckEmptyDirectory(dir string) error {
	if dir == "" {
		return errors.New("the directory name is empty")
	}
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !strings.HasPrefix(entry.Name(), ".") }) {
		return fmt.Errorf("%s is not empty", dir)
	}
	return nil
}

// WriteOutput writes data to a path that the user named. It replaces a regular file atomically and retains its mode,
// follows a symbolic link, and writes directly to a device or a pipe.
func WriteOutput(path string, data []byte) error {
	info, statErr := os.Stat(path)
	if statErr == nil && !info.Mode().IsRegular() {
		return os.WriteFile(path, data, 0o666)
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	err := WriteFileAtomically(path, func(out io.Writer) error {
		_, err := out.Write(data)
		return err
	})
	if err != nil || statErr != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm())
}
