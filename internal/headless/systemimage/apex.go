package systemimage

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
)

// Root returns the directory that contains the system directory, or nil if the input is only the latter.
func (s *System) Root() *Directory {
	if s.prefix == "." {
		return nil
	}
	root := s.Directory
	root.prefix, root.mountPoint = path.Dir(s.prefix), "/"
	return &root
}

// OpenAPEX returns the directory that a device mounts at /apex/com.android.NAME. It is a directory, an
// .apex file or a .capex file in /apex or /system/apex, and may have the name of Google's or of a variant.
func (s *System) OpenAPEX(name string) (*Directory, error) {
	pattern := regexp.MustCompile(`^com\.(google\.)?android\.(go\.)?` + regexp.QuoteMeta(name) + `\d*([._].*)?$`)
	for _, parent := range []*Directory{s.Root(), &s.Directory} {
		if parent == nil {
			continue
		}
		entries, err := parent.listDirectory("apex")
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		for _, entry := range entries {
			apex, entryPath := *parent, path.Join("apex", entry.Name())
			apex.mountPoint = "/apex/com.android." + name + "/"
			switch extension := path.Ext(entryPath); {
			case !pattern.MatchString(entry.Name()):
			case entry.IsDir():
				apex.prefix = path.Join(parent.prefix, entryPath)
				return &apex, nil
			case extension == ".apex" || extension == ".capex":
				apex.prefix, apex.dirs = ".", map[string]map[string]fs.DirEntry{}
				apex.volume, err = parent.openPayload(entryPath)
				return &apex, err
			}
		}
	}
	return nil, fmt.Errorf("apex/com.android.%s: %w", name, fs.ErrNotExist)
}

// openPayload opens the file system in the .apex or .capex file name.
func (d *Directory) openPayload(name string) (_ volume, err error) {
	data, err := d.ReadFile(name)
	if err != nil {
		return nil, err
	}
	defer annotateError(name, &err)
	if path.Ext(name) == ".capex" {
		if data, err = d.readZipEntry(data, "original_apex"); err != nil {
			return nil, err
		}
	}
	if data, err = d.readZipEntry(data, "apex_payload.img"); err != nil {
		return nil, err
	}
	return openImage(io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))))
}

func (d *Directory) readZipEntry(archive []byte, name string) (_ []byte, err error) {
	defer annotateError(name, &err)
	reader, err := zip.NewReader(bytes.NewReader(archive), int64(len(archive)))
	if err != nil {
		return nil, err
	}
	info, err := fs.Stat(reader, name)
	if err != nil {
		return nil, errors.New("the archive has no such entry")
	}
	return d.readWithLimit(info, func() (io.ReadCloser, error) { return reader.Open(name) })
}
