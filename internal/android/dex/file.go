// Package dex reads and writes Dalvik executables, versions 035 to 040, at two levels of abstraction.
//
// File is a lazy, bounds-checked view that uses the file's own indexes and copies nothing. Class and its parts are an
// editable symbolic model, in which references are names and addresses are labels. Read builds the model, and Write
// encodes it as a new file.
package dex

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"strconv"
	"sync"
	"sync/atomic"
)

// NoIndex represents an absent index, such as the superclass of Object.
const NoIndex = 0xffffffff

const (
	classDefSize = 32
	endianTag    = 0x12345678
	minVersion   = 35
	maxVersion   = 40

	versionContainer = 41
)

var le = binary.LittleEndian

// idSizes is the size in bytes of one entry in each id table.
var idSizes = [indexKinds]uint32{0, 4, 4, 12, 8, 8, 4, 8}

// File is a parsed dex file. It is safe for concurrent use.
type File struct {
	Version int // 35 to 40

	data    []byte
	ids     [indexKinds]Table
	classes Table
	protos  []atomic.Pointer[Proto]
	types   []string // the descriptors

	selected []uint32 // of a view, the positions of its definitions in classes

	trailing  int           // bytes past the size that the header states
	converted sync.Map      // by index, the strings whose Modified UTF-8 is not UTF-8
	loaded    []atomic.Bool // by class: whether its items are counted in spent
	spent     atomic.Int64  // the budget consumed by classes that were loaded individually

	indexOnce sync.Once
	byName    map[string]int
}

// Parse checks the header and the id tables; the rest of data is read on demand, and Verify checks more. The File and
// the strings that it returns alias data, which must not change.
func Parse(data []byte) (*File, error) {
	if len(data) < 8 || string(data[:4]) != "dex\n" || data[7] != 0 {
		return nil, newFormatError(0, "not a dex file")
	}
	version, err := strconv.Atoi(string(data[4:7]))
	if version == versionContainer {
		return nil, newFormatError(4, "version 041, a container of several dex files, is not supported")
	}
	if err != nil || version < minVersion || version > maxVersion {
		return nil, newFormatError(4, "version %q is not one of 035 to 040", data[4:7])
	}
	if len(data) < HeaderSize {
		return nil, newFormatError(0, "the header is truncated")
	}
	if le.Uint32(data[40:]) != endianTag {
		return nil, newFormatError(40, "the file is not little-endian")
	}
	size := le.Uint32(data[32:])
	if size < HeaderSize || uint64(size) > uint64(len(data)) {
		return nil, newFormatError(32, "the header states %d bytes, but there are %d", size, len(data))
	}
	if size > MaxSize {
		return nil, fmt.Errorf("the dex file has %d bytes, and the limit is %d", size, MaxSize)
	}
	f := &File{Version: version, data: data[:size:size], trailing: len(data) - int(size)}
	if err := f.checkTables(); err != nil {
		return nil, err
	}
	f.types = make([]string, f.CountIDs(IndexType))
	for i := range f.types {
		f.types[i] = f.String(le.Uint32(f.getIDItem(IndexType, uint32(i))))
	}
	f.loaded = make([]atomic.Bool, f.NumClasses())
	f.protos = make([]atomic.Pointer[Proto], f.CountIDs(IndexProto))
	return f, nil
}

// checkTables reads the locations of the id tables and checks their contents.
func (f *File) checkTables() error {
	c := f.newCursor(56)
	for k := IndexString; k <= IndexMethod; k++ {
		f.ids[k] = Table{c.ReadU32(), c.ReadU32()}
	}
	f.classes = Table{c.ReadU32(), c.ReadU32()}

	for section, t := range c.ReadMapList {
		switch section {
		case SectionCallSites:
			f.ids[IndexCallSite] = t
		case SectionMethodHandles:
			f.ids[IndexMethodHandle] = t
		}
	}
	for k, t := range f.ids {
		c.Offset = t.Offset
		c.checkCount(t.Count, int(idSizes[k]))
	}
	c.Offset = f.classes.Offset
	c.checkCount(f.classes.Count, classDefSize)
	if max(f.CountIDs(IndexType), f.CountIDs(IndexProto)) > maxIDs {
		c.setError(newFormatError(64, "more than %d types or protos", maxIDs))
	}
	if c.Err != nil {
		return c.Err
	}
	longest, err := f.checkStrings()
	if err := cmp.Or(err, f.checkIDs()); err != nil {
		return err
	}
	return f.checkSizes(longest)
}

func (f *File) Bytes() []byte { return f.data }

// Checksum returns the Adler-32 checksum stated in the header.
func (f *File) Checksum() uint32 { return le.Uint32(f.data[8:]) }

// checkStrings checks that every string is terminated, and returns the size of the longest.
func (f *File) checkStrings() (longest int, err error) {
	c, total := f.newCursor(0), 0
	for i := uint32(0); f.HasIndex(IndexString, i) && c.Err == nil; i++ {
		c.Offset = le.Uint32(f.getIDItem(IndexString, i))
		c.ReadULEB()
		if c.Err != nil {
			break
		}
		size := bytes.IndexByte(f.data[c.Offset:], 0)
		total, longest = total+size, max(longest, size)
		switch {
		case size < 0:
			c.Fail("string %d is not terminated", i)
		case total > len(f.data):
			c.Fail("strings overlap, and add up to more than the file's size")
		}
	}
	return longest, c.Err
}

// checkIDs checks every index in the id tables, so that their accessors need not return errors.
func (f *File) checkIDs() error {
	c := f.newCursor(f.ids[IndexType].Offset)
	for i := range f.ids[IndexType].Count {
		c.checkIndex(IndexString, le.Uint32(f.getIDItem(IndexType, i)))
	}
	c.Offset = f.ids[IndexProto].Offset
	for i := range f.ids[IndexProto].Count {
		c.checkIndex(IndexString, c.ReadU32())
		c.checkIndex(IndexType, c.ReadU32())
		params, err := f.readTypeList(c.ReadU32())
		c.setError(err)
		if params.Len() > maxArgs {
			c.Fail("proto %d has %d parameters", i, params.Len())
		}
		if c.Err != nil {
			return c.Err
		}
	}
	for _, pair := range [][2]IndexKind{{IndexField, IndexType}, {IndexMethod, IndexProto}} {
		c.Offset = f.ids[pair[0]].Offset
		for i := range f.ids[pair[0]].Count {
			id := f.getIDItem(pair[0], i)
			c.checkIndex(IndexType, uint32(le.Uint16(id)))
			c.checkIndex(pair[1], uint32(le.Uint16(id[2:])))
			c.checkIndex(IndexString, le.Uint32(id[4:]))
		}
	}
	for i := range f.NumClasses() {
		def := f.ClassDef(i)
		c.Offset = def.Offset
		c.checkIndex(IndexType, def.Type)
		c.checkOptionalIndex(IndexType, def.Super)
		c.checkOptionalIndex(IndexString, def.SourceFile)
	}
	return c.Err
}
