// Package systemimage reads the files of an Android system partition from a directory, or from a raw or
// sparse ext4 image. No name or link leads outside it.
package systemimage

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/textutil"
)

const (
	maxFileSize         = 256 << 20 // the largest file needed, ICU's data, is about 25 MB
	maxLinks            = 16
	maxDirectoryEntries = 4096    // of a listing
	maxTotalSize        = 2 << 30 // of all that is read; a tree needs about 100 MB
)

// volume is a file system that is only given paths without links in them.
type volume interface {
	ReadDir(name string) ([]fs.DirEntry, error)
	ReadLink(name string) (string, error)
	Open(name string) (fs.File, error)
}

// System is a system partition. Its Directory is /system.
type System struct {
	io.Closer
	Directory
}

// Directory is a directory of a device. Names are relative to it, such as "bin/linker".
type Directory struct {
	volume     volume
	prefix     string                            // of the directory in the volume
	mountPoint string                            // its path on a device, with a trailing slash
	dirs       map[string]map[string]fs.DirEntry // the directories of the volume read so far
	totalSize  *int64                            // of all that was read from the System
}

// Open opens an image, a system directory, or a root directory that contains system or apex.
func Open(name string) (*System, error) {
	info, err := os.Stat(name)
	if err != nil {
		return nil, err
	}
	s := &System{mountPoint: "/system/", dirs: map[string]map[string]fs.DirEntry{}, totalSize: new(int64)}
	switch {
	case info.IsDir():
		root, err := os.OpenRoot(name)
		if err != nil {
			return nil, err
		}
		s.Closer, s.volume = root, root.FS().(volume)
	case info.Mode().IsRegular():
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		s.Closer = file
		if s.volume, err = openImage(io.NewSectionReader(file, 0, info.Size())); err != nil {
			file.Close()
			return nil, err
		}
	default:
		return nil, errors.New("neither a directory nor an image file")
	}
	// A system-as-root partition has the system directory one level down, and its dump two.
	for _, s.prefix = range []string{".", "system", "system/system"} {
		if _, err = s.ReadFile("build.prop"); !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	if apex := s.dirs["."]["apex"]; apex != nil && apex.IsDir() && errors.Is(err, fs.ErrNotExist) {
		s.prefix, err = "system", nil // a Linux build of ART has no build.prop
	}
	if err == nil {
		return s, nil
	}
	s.Close()
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("no build.prop, system/build.prop or apex: not an Android system partition")
	}
	return nil, err
}

// ReadFile returns a file's content. It follows links as a device would, but not out of d.
func (d *Directory) ReadFile(name string) (data []byte, err error) {
	defer annotateError(name, &err)
	resolved, err := d.resolvePath(name)
	if err != nil {
		return nil, err
	}
	info, err := d.dirs[path.Dir(resolved)][path.Base(resolved)].Info()
	if err != nil {
		return nil, err
	}
	return d.readWithLimit(info, func() (io.ReadCloser, error) { return d.volume.Open(resolved) })
}

// readWithLimit returns the content of the file that info describes, if its size is within the limits.
func (d *Directory) readWithLimit(info fs.FileInfo, open func() (io.ReadCloser, error)) ([]byte, error) {
	if info.Size() < 0 || info.Size() > maxFileSize {
		return nil, fmt.Errorf("larger than %d MiB", maxFileSize>>20)
	}
	*d.totalSize += info.Size()
	if *d.totalSize > maxTotalSize {
		return nil, fmt.Errorf("the files that the VM needs add up to more than %d GiB", maxTotalSize>>30)
	}
	file, err := open()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, info.Size())
	_, err = io.ReadFull(file, data)
	return data, err
}

// listDirectory returns the entries of dir that have valid names. It follows no link.
func (d *Directory) listDirectory(dir string) (entries []fs.DirEntry, err error) {
	defer annotateError(dir, &err)
	if err := d.loadDirectory(path.Join(d.prefix, dir)); err != nil {
		return nil, err
	}
	byName := d.dirs[path.Join(d.prefix, dir)]
	if len(byName) > maxDirectoryEntries {
		return nil, fmt.Errorf("more than %d entries", maxDirectoryEntries)
	}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		if fs.ValidPath(name) && name != "." && !strings.ContainsAny(name, `/\`) {
			entries = append(entries, byName[name])
		}
	}
	return entries, nil
}

// ListFiles returns the regular files in dir and its subdirectories.
func (d *Directory) ListFiles(dir string) (names []string, err error) {
	pending := []string{dir}
	for i := 0; i < len(pending); i++ {
		entries, err := d.listDirectory(pending[i])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if name := path.Join(pending[i], entry.Name()); entry.IsDir() {
				pending = append(pending, name)
			} else if entry.Type().IsRegular() {
				names = append(names, name)
			}
		}
		if len(pending)+len(names) > maxDirectoryEntries {
			return nil, fmt.Errorf("%s: more than %d entries", dir, maxDirectoryEntries)
		}
	}
	return names, nil
}

// ListLinks returns the links in a directory, by name. A small file counts as one, with its text as the
// target: that is what zip tools and git make of a link on Windows.
func (d *Directory) ListLinks(dir string) (links map[string]string, err error) {
	entries, err := d.listDirectory(dir)
	if err != nil {
		return nil, err
	}
	defer annotateError(dir, &err)
	links = map[string]string{}
	for _, entry := range entries {
		name := entry.Name()
		if entry.Type() == fs.ModeSymlink {
			if links[name], err = d.volume.ReadLink(path.Join(d.prefix, dir, name)); err != nil {
				return nil, err
			}
		} else if info, err := entry.Info(); err == nil && entry.Type().IsRegular() && info.Size() < 100 {
			text, _ := d.ReadFile(path.Join(dir, name))
			text = textutil.Decode(bytes.TrimPrefix(text, []byte("!<symlink>"))) // Cygwin's format
			links[name] = string(bytes.TrimRight(text, "\x00"))
		}
	}
	return links, nil
}

// annotateError prefixes *err with name, and converts a panic of the ext4 reader on corrupt input to an error.
func annotateError(name string, err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the image is corrupt: %v", cause)
	}
	if *err != nil {
		*err = fmt.Errorf("%s: %w", name, *err)
	}
}

// resolvePath returns the volume's path of a regular file.
func (d *Directory) resolvePath(name string) (string, error) {
	dir, rest, links := ".", name, 0
	for fs.ValidPath(rest) {
		first, after, more := strings.Cut(rest, "/")
		kind, err := d.getEntryType(path.Join(d.prefix, dir), first)
		if err != nil {
			return "", err
		}
		here := path.Join(d.prefix, dir, first)
		switch {
		case kind == fs.ModeSymlink:
			links++
			if links > maxLinks {
				return "", errors.New("too many links")
			}
			target, err := d.volume.ReadLink(here)
			if err != nil {
				return "", err
			}
			if !path.IsAbs(target) {
				target = path.Join(d.mountPoint, dir, target)
			}
			// A target outside the directory stays absolute, which ends the loop.
			dir, rest = ".", strings.TrimPrefix(path.Join(target, after), d.mountPoint)
		case more && kind.IsDir():
			dir, rest = path.Join(dir, first), after
		case !more && kind.IsRegular():
			return here, nil
		default:
			return "", fs.ErrNotExist
		}
	}
	return "", fs.ErrNotExist
}

// getEntryType returns the type of the entry name of the volume's directory dir.
func (d *Directory) getEntryType(dir, name string) (fs.FileMode, error) {
	if err := d.loadDirectory(dir); err != nil {
		return 0, err
	}
	entry, ok := d.dirs[dir][name]
	if !ok {
		return 0, fs.ErrNotExist
	}
	return entry.Type(), nil
}

// loadDirectory caches the entries of the volume's directory dir, whose path must contain no link.
func (d *Directory) loadDirectory(dir string) error {
	if d.dirs[dir] != nil {
		return nil
	}
	if dir != "." {
		if kind, err := d.getEntryType(path.Dir(dir), path.Base(dir)); err != nil {
			return err
		} else if !kind.IsDir() {
			return fs.ErrNotExist
		}
	}
	entries, err := d.volume.ReadDir(dir)
	if err != nil {
		return err
	}
	d.dirs[dir] = map[string]fs.DirEntry{}
	for _, entry := range entries {
		d.dirs[dir][entry.Name()] = entry
	}
	return nil
}
