package fsutil

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// MaxFileSize is the size of the largest file that OpenRegularFile opens.
const MaxFileSize = 1 << 30

// OpenRegularFile opens name in the untrusted directory dir. It rejects a path that escapes dir, a file that is not
// regular, and a file larger than 1 GiB.
func OpenRegularFile(dir, name string) (*os.File, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	info, err := root.Stat(name)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() || info.Size() > MaxFileSize {
		return nil, fmt.Errorf("%s is not a regular file of at most 1 GiB", filepath.Join(dir, name))
	}
	return root.Open(name)
}

// ReadRegularFile returns the content of the file that OpenRegularFile opens.
func ReadRegularFile(dir, name string) ([]byte, error) {
	file, err := OpenRegularFile(dir, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	content := make([]byte, min(info.Size(), MaxFileSize))
	_, err = io.ReadFull(file, content)
	return content, err
}

// WriteFileAtomically replaces name, so that a reader finds the old content or all of one writer's.
// Each writer has its own temporary file, NAME.RANDOM.part, which remains if the process is killed.
func WriteFileAtomically(name string, write func(io.Writer) error) error {
	temporaryPath := name + "." + rand.Text() + ".part"
	file, err := os.Create(temporaryPath) // os.CreateTemp would set the mode 0600
	if err != nil {
		return err
	}
	buffered := bufio.NewWriterSize(file, 64<<10)
	if err = errors.Join(write(buffered), buffered.Flush(), file.Sync(), file.Close()); err == nil {
		err = os.Rename(temporaryPath, name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(temporaryPath))
	}
	return nil
}
