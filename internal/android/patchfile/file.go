// Package patchfile reads an app and a patch in the formats that their tools write. It detects the format by content.
package patchfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/patchfile/dxdiff"

	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// MaxSize is the size of the largest file that is read.
const MaxSize = 1 << 30

// The limits on the code of one file, after decompression. The largest apps have some dozens of dex files.
const (
	maxDexFiles = 500
	maxCode     = 512 << 20

	// A dex file compresses to about a third of its size.
	maxCodeRatio, codeAllowance = 20, 4 << 20
)

// File is an APK, a bundle, a set of splits, a jar, a zip or a bare dex.
type File struct {
	Path     string
	Archive  *apk.Archive  // nil for a bare dex
	Manifest *apk.Manifest // nil unless it is an APK
	Dex      []Dex

	bareData []byte
	codeSize codeCounter
}

// Dex is a dex file, by its name in the archive.
type Dex struct {
	*dex.File
	Name   string
	Stored bool // the archive entry is uncompressed
	Asset  bool // the app itself loads the file from its assets
}

// Open reads an app, which must have code.
func Open(path string) (*File, error) {
	f, err := openFile(path)
	if err == nil && (f.hasEntry(tinkerDexMeta) || bytes.HasPrefix(f.bareData, []byte(dxdiff.Magic))) &&
		f.Manifest == nil {
		err = errors.New("this is a Tinker patch, which has only differences from its base; inspect it with --base")
	}
	if err == nil {
		err = f.readDex()
	}
	if err == nil && len(f.Dex) == 0 {
		err = f.explainMissingCode()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

func (f *File) explainMissingCode() error {
	for _, name := range f.Archive.ListNames() {
		switch {
		case strings.HasSuffix(name, ".class"):
			return errors.New("the archive has Java class files and no classes.dex; run d8 on it first")
		case strings.HasSuffix(name, "/classes.dex"), strings.HasSuffix(name, ".apk"):
			return fmt.Errorf("the archive has no classes.dex in its root; extract %q and pass that", name)
		}
	}
	return errors.New("the archive has no classes.dex")
}

func openFile(path string) (*File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return openDirectory(path)
	}
	data, err := readFile(path)
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	if err != nil {
		return nil, err
	}
	return parseFile(path, data)
}

func parseFile(path string, data []byte) (f *File, err error) {
	f = &File{Path: path}
	if !bytes.HasPrefix(data, []byte("PK")) {
		f.bareData = data
		return f, nil
	}
	archive, err := apk.OpenApp(data)
	if err != nil {
		return nil, err
	}
	return newArchiveFile(path, archive)
}

func newArchiveFile(path string, archive *apk.Archive) (f *File, err error) {
	f = &File{Path: path, Archive: archive}
	if f.hasEntry("AndroidManifest.xml") {
		f.Manifest, err = archive.ReadManifest()
	}
	return f, err
}

// openDirectory reads the APKs in directory as one app.
func openDirectory(directory string) (*File, error) {
	names, err := fs.Glob(os.DirFS(directory), "*.apk")
	if err == nil && len(names) == 0 {
		err = errors.New("not a regular file, nor a directory of split APKs")
	}
	if err != nil {
		return nil, err
	}
	archive, err := apk.OpenSplits(names, func(name string) ([]byte, error) {
		return ReadBoundedFile(filepath.Join(directory, name), MaxSize)
	})
	if err != nil {
		return nil, err
	}
	return newArchiveFile(directory, archive)
}

// GetDexCRC returns the CRC-32 of d, a dex file of f.
func (f *File) GetDexCRC(d Dex) uint32 {
	if f.hasEntry(d.Name) {
		return f.Archive.GetEntryCRC(d.Name)
	}
	return crc32.ChecksumIEEE(d.Bytes())
}

// ReadBoundedFile returns the contents of path, which must be a regular file of at most limit bytes.
func ReadBoundedFile(path string, limit int64) ([]byte, error) {
	if info, err := os.Stat(path); err == nil && (!info.Mode().IsRegular() || info.Size() > limit) {
		return nil, fmt.Errorf("%s: not a regular file of at most %d bytes", path, limit)
	}
	return os.ReadFile(path)
}

// readFile returns the contents of path, if its size and magic number are those of a supported file.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, errors.New("not a regular file")
	case info.Size() == 0:
		return nil, errors.New("the file is empty")
	case info.Size() > MaxSize:
		return nil, fmt.Errorf("the file has %d bytes, and the limit is %d", info.Size(), MaxSize)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 8))
	if err != nil {
		return nil, err
	}
	hasMagic := func(magic string) bool { return bytes.HasPrefix(head, []byte(magic)) }
	switch {
	case hasMagic("PK"), hasMagic("dex\n"), hasMagic(dxdiff.Magic):
		return os.ReadFile(path)
	case hasMagic("dey\n"), hasMagic("vdex"), hasMagic("cdex"):
		return nil, errors.New("this is a device's optimized copy; pass the APK or dex that it was made from")
	}
	return nil, errors.New("neither a zip nor a dex file; if it is encrypted, decrypt it first")
}

func (f *File) hasEntry(name string) bool { return f.Archive != nil && f.Archive.HasEntry(name) }

func (f *File) readDex() error {
	if f.Archive == nil {
		d, err := parseDex("classes.dex", f.bareData)
		f.Dex = []Dex{d}
		return cmp.Or(f.codeSize.add(len(f.bareData)), err)
	}
	names := f.Archive.ListDexNames()
	if err := f.reserveCode(names...); err != nil {
		return err
	}
	f.Dex = make([]Dex, len(names))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, name := range names {
		group.Go(func() error {
			data, err := f.Archive.ReadEntry(name)
			if err == nil {
				f.Dex[i], err = parseDex(name, data)
				f.Dex[i].Stored = f.Archive.IsStored(name)
			}
			return err
		})
	}
	return group.Wait()
}

// reserveCode counts the dex entries in names against the limits, before they are decompressed.
func (f *File) reserveCode(names ...string) error {
	remaining := codeAllowance + maxCodeRatio*f.Archive.GetSize()
	for _, name := range names {
		size, limit := f.Archive.GetEntrySize(name), min(remaining, dex.MaxSize)
		remaining -= size
		if size > limit {
			return fmt.Errorf("%s unpacks to %d bytes, and the limit is %d", name, size, limit)
		}
		if err := f.codeSize.add(size); err != nil {
			return err
		}
	}
	return nil
}

var errTooMuchCode = fmt.Errorf("the code exceeds the limit of %d dex files or %d bytes", maxDexFiles, maxCode)

type codeCounter struct{ files, size int }

func (c *codeCounter) add(size int) error {
	c.files, c.size = c.files+1, c.size+size
	if c.files > maxDexFiles || c.size > maxCode {
		return errTooMuchCode
	}
	return nil
}

func parseDex(name string, data []byte) (Dex, error) {
	if !bytes.HasPrefix(data, []byte("dex\n")) {
		return Dex{}, fmt.Errorf("%s is not a dex file; if it is encrypted, decrypt it first", name)
	}
	file, err := dex.Parse(data)
	if err == nil {
		err = file.Verify()
	}
	if err != nil {
		if _, malformed := errors.AsType[*dex.FormatError](err); malformed {
			name += " is truncated or corrupt"
		}
		return Dex{}, fmt.Errorf("%s: %w", name, err)
	}
	return Dex{File: file, Name: name}, nil
}

// FindDexIndex returns the index in f.Dex of the first dex file that defines class, or -1.
func (f *File) FindDexIndex(class string) int {
	return slices.IndexFunc(f.Dex, func(d Dex) bool { _, ok := d.FindClass(class); return ok })
}

func (f *File) Defines(class string) bool { return f.FindDexIndex(class) >= 0 }

// HasDex reports whether f has a dex file named name.
func (f *File) HasDex(name string) bool {
	return slices.ContainsFunc(f.Dex, func(d Dex) bool { return d.Name == name })
}

// LoadClass returns the first definition of a class, or nil.
func (f *File) LoadClass(descriptor string) (*dex.Class, error) {
	for _, d := range f.Dex {
		if i, ok := d.FindClass(descriptor); ok {
			class, err := d.LoadClass(i)
			if err != nil {
				return nil, fmt.Errorf("%s: %s: %w", f.Path, d.Name, err)
			}
			return class, nil
		}
	}
	return nil, nil
}

// Classes lists the descriptors of the classes that the file defines, each once.
func (f *File) Classes() (names []string) {
	for index, d := range f.Dex {
		names = slices.Grow(names, d.NumClasses())
		for i := range d.NumClasses() {
			if name := d.Type(d.ClassDef(i).Type); index == 0 || f.FindDexIndex(name) == index {
				names = append(names, name)
			}
		}
	}
	return names
}
