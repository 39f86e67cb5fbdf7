// Package apk packs, signs, opens and verifies APKs and jars.
package apk

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"
)

// The limits on what Open accepts. Sizes are after decompression.
const (
	MaxEntries   = 0xfffe // Android has no zip64
	MaxEntrySize = 1 << 30
	MaxTotalSize = 4 << 30

	// maxRatio limits the expansion of the entire archive, in addition to an allowance for small files.
	maxRatio       = 100
	ratioAllowance = 64 << 20

	maxTextSize     = 32 << 20 // of a manifest or a list; a signature of 65,534 entries has about 8 MB
	maxDeflateRatio = 1032     // the best ratio that deflate can reach
)

const flagEncrypted = 1

type Entry struct {
	Name   string
	Data   []byte
	Stored bool // not deflated

	deflated []byte // Data as an archive has it, so that Repack does not compress it again
}

// Archive is an open APK, jar or zip. It is safe for concurrent use.
type Archive struct {
	Layout Layout

	data   []byte
	names  []string
	byName map[string]*zip.File
	cache  sync.Map // dex files and the manifest by name, which an installation reads more than once

	// Of a bundle or splits only.
	splitData       map[*zip.File][]byte // the archive that contains each entry
	splitTableNames []string             // the resource tables after the first
	baseSplit       *Archive
	splitsSize      int
}

// Open reads an archive's directory. It aliases data, which must not change.
func Open(data []byte) (*Archive, error) {
	// Package zip parses the entire central directory before its entries can be counted, so estimate the count first. The
	// factor allows for the signatures in nested uncompressed archives.
	const recordSignature, smallestRecord = "PK\x01\x02", 46
	const maxRecords = 4 * MaxEntries
	if len(data) > maxRecords*smallestRecord && bytes.Count(data, []byte(recordSignature)) > maxRecords {
		return nil, fmt.Errorf("more entries than the limit of %d", MaxEntries)
	}
	z, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, err
	}
	z.RegisterDecompressor(zip.Deflate, flate.NewReader)
	if len(z.File) > MaxEntries {
		return nil, fmt.Errorf("%d entries, and the limit is %d", len(z.File), MaxEntries)
	}
	a := &Archive{data: data, byName: make(map[string]*zip.File, len(z.File))}
	total, limit := uint64(0), min(MaxTotalSize, ratioAllowance+maxRatio*uint64(len(data)))
	for _, f := range z.File {
		if strings.HasSuffix(f.Name, "/") {
			continue
		}
		if err := checkName(f.Name, a.HasEntry(f.Name)); err != nil {
			return nil, err
		}
		if f.UncompressedSize64 > MaxEntrySize {
			return nil, fmt.Errorf("entry %q has %d bytes, and the limit is %d", f.Name, f.UncompressedSize64, MaxEntrySize)
		}
		total += f.UncompressedSize64
		if total > limit {
			return nil, fmt.Errorf("the archive expands past its limit of %d bytes", limit)
		}
		a.names, a.byName[f.Name] = append(a.names, f.Name), f
	}
	return a, nil
}

func checkName(name string, seen bool) error {
	if seen {
		return fmt.Errorf("entry %q occurs twice", name)
	}
	parts := strings.Split(strings.ReplaceAll(name, `\`, "/"), "/")
	if parts[0] == "" || slices.Contains(parts, "..") || strings.ContainsAny(name, "\x00\r\n") {
		return fmt.Errorf("entry name %q is not a path inside the archive", name)
	}
	return nil
}

// ListNames lists the files in the archive's order, without directories.
func (a *Archive) ListNames() []string { return slices.Clone(a.names) }

// Bytes returns the entire archive, or the base APK of splits. It must not be changed.
func (a *Archive) Bytes() []byte { return a.data }

// GetSize returns the size of the archive, or of all the splits together.
func (a *Archive) GetSize() int { return cmp.Or(a.splitsSize, len(a.data)) }

func (a *Archive) HasEntry(name string) bool { return a.byName[name] != nil }

var missingFile zip.File

// GetEntryCRC returns the checksum that the directory states for a file, or 0 if there is no such file.
func (a *Archive) GetEntryCRC(name string) uint32 { return cmp.Or(a.byName[name], &missingFile).CRC32 }

// GetEntrySize returns the size that the directory states for a file's contents, or 0 if there is no such file.
func (a *Archive) GetEntrySize(name string) int {
	return int(cmp.Or(a.byName[name], &missingFile).UncompressedSize64)
}

// IsStored reports whether the file name is stored uncompressed.
func (a *Archive) IsStored(name string) bool {
	return a.HasEntry(name) && a.byName[name].Method == zip.Store
}

// ReadEntry returns the contents of the file name, which must not be modified. If it is missing, the error is
// fs.ErrNotExist.
func (a *Archive) ReadEntry(name string) ([]byte, error) {
	if data, ok := a.cache.Load(name); ok {
		return data.([]byte), nil
	}
	f := a.byName[name]
	data, err := a.extractFile(f)
	if err != nil {
		// Android ignores the flag, and some APKs set it to deter tools, so it only explains a failure.
		if f != nil && f.Flags&flagEncrypted != 0 {
			err = errors.New("extraction failed because it is encrypted")
		}
		return nil, fmt.Errorf("entry %s: %w", name, err)
	}
	if name == manifestName || strings.HasSuffix(name, ".dex") {
		a.cache.Store(name, data)
	}
	return data, nil
}

// OpenEntry returns a reader of the file name, for a file that is too large to keep in memory.
func (a *Archive) OpenEntry(name string) (io.ReadCloser, error) {
	if !a.HasEntry(name) {
		return nil, fs.ErrNotExist
	}
	return a.byName[name].Open()
}

// ReadText reads a manifest, a signature or a list. It has a lower size limit, because the parsed form of such a file
// is many times its size.
func (a *Archive) ReadText(name string) ([]byte, error) {
	if size := a.GetEntrySize(name); size > maxTextSize {
		return nil, fmt.Errorf("entry %q has %d bytes, and the limit is %d", name, size, maxTextSize)
	}
	return a.ReadEntry(name)
}

var inflaters = sync.Pool{New: func() any { return flate.NewReader(nil) }}

// readRawFile returns the bytes of f without decompressing them.
func (a *Archive) readRawFile(f *zip.File) ([]byte, error) {
	if f == nil {
		return nil, fs.ErrNotExist
	}
	off, err := f.DataOffset()
	if err != nil {
		return nil, err
	}
	container, ok := a.splitData[f]
	if !ok {
		container = a.data
	}
	r := newReader(container).forkAt(uint64(off))
	data := slices.Clip(r.readBytes(f.CompressedSize64))
	return data, *r.err
}

func (a *Archive) extractFile(f *zip.File) ([]byte, error) {
	data, err := a.readRawFile(f)
	switch {
	case err != nil:
		return nil, err
	case f.UncompressedSize64 > maxDeflateRatio*uint64(len(data)):
		return nil, fmt.Errorf("%d bytes cannot hold the %d that the directory states", len(data), f.UncompressedSize64)
	case f.Method == zip.Deflate:
		inflater := inflaters.Get().(io.Reader)
		defer inflaters.Put(inflater)
		if err := inflater.(flate.Resetter).Reset(bytes.NewReader(data), nil); err != nil {
			return nil, err
		}
		data = make([]byte, f.UncompressedSize64)
		if _, err := io.ReadFull(inflater, data); err != nil {
			return nil, err
		}
	case f.Method != zip.Store:
		return nil, zip.ErrAlgorithm
	}
	if uint64(len(data)) != f.UncompressedSize64 || crc32.ChecksumIEEE(data) != f.CRC32 {
		return nil, zip.ErrChecksum
	}
	return data, nil
}

func (a *Archive) ReadEntries() ([]Entry, error) {
	entries := make([]Entry, len(a.names))
	for i, name := range a.names {
		data, err := a.ReadEntry(name)
		if err != nil {
			return nil, err
		}
		entries[i] = Entry{Name: name, Data: data, Stored: a.IsStored(name)}
	}
	return entries, nil
}

// DexFile is a dex file of an archive. CRC is that of its zip entry, which runtimes use to detect a stale cache.
type DexFile struct {
	Name string
	Data []byte
	CRC  uint32
}

func formatDexName(i int) string {
	if i == 0 {
		return "classes.dex"
	}
	return "classes" + strconv.Itoa(i+1) + ".dex"
}

// NewDexEntries names dex files classes.dex, classes2.dex and so on. They are deflated, as in a normal
// build: ART does not quicken a stored one.
func NewDexEntries(files ...[]byte) []Entry {
	entries := make([]Entry, len(files))
	for i, data := range files {
		entries[i] = Entry{Name: formatDexName(i), Data: data}
	}
	return entries
}

// ListDexNames lists classes.dex, classes2.dex and so on. Like ART, it stops at the first missing number.
func (a *Archive) ListDexNames() (names []string) {
	for a.HasEntry(formatDexName(len(names))) {
		names = append(names, formatDexName(len(names)))
	}
	return names
}

// ReadDexFiles returns classes.dex, classes2.dex and so on, up to the first missing number.
func (a *Archive) ReadDexFiles() (files []DexFile, err error) {
	for _, name := range a.ListDexNames() {
		data, err := a.ReadEntry(name)
		if err != nil {
			return nil, err
		}
		files = append(files, DexFile{name, data, a.byName[name].CRC32})
	}
	return files, nil
}

// ReadXML parses the compiled XML file name.
func (a *Archive) ReadXML(name string) (*Element, error) {
	data, err := a.ReadText(name)
	if err != nil {
		return nil, err
	}
	return decodeXML(data)
}

// ReadManifest parses AndroidManifest.xml. Each call returns a new tree.
func (a *Archive) ReadManifest() (*Manifest, error) {
	data, err := a.ReadText(manifestName)
	if err != nil {
		return nil, err
	}
	return parseManifest(data)
}
