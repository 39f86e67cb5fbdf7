package dex

import (
	"crypto/sha1"
	"hash/adler32"
)

// HeaderSize is the size of a header_item in bytes.
const HeaderSize = 0x70

// Section is the type of the items in one section of a file, as the map list numbers it.
type Section uint16

// The header and the sections whose items are referenced by index.
const (
	SectionHeader Section = iota
	SectionStringIDs
	SectionTypeIDs
	SectionProtoIDs
	SectionFieldIDs
	SectionMethodIDs
	SectionClassDefs
	SectionCallSites
	SectionMethodHandles
)

// The data sections, whose items are referenced by offset.
const (
	SectionMapList               Section = 0x1000
	SectionTypeLists             Section = 0x1001
	SectionAnnotationRefLists    Section = 0x1002
	SectionAnnotationSets        Section = 0x1003
	SectionClassData             Section = 0x2000
	SectionCode                  Section = 0x2001
	SectionStringData            Section = 0x2002
	SectionDebugInfo             Section = 0x2003
	SectionAnnotations           Section = 0x2004
	SectionEncodedArrays         Section = 0x2005
	SectionAnnotationDirectories Section = 0x2006
)

// AlignOffset returns the first offset, from offset on, at which an item of s may start.
func (s Section) AlignOffset(offset uint32) uint32 {
	if s < SectionClassData || s == SectionCode || s == SectionAnnotationDirectories {
		return (offset + 3) &^ 3
	}
	return offset
}

// ToSection returns the section that contains the id table k, or SectionHeader for IndexNone.
func (k IndexKind) ToSection() Section {
	if k >= IndexCallSite {
		return Section(k) + 1 // the class definitions precede the call sites
	}
	return Section(k)
}

// Table is the item count and file offset of a section.
type Table struct{ Count, Offset uint32 }

// MapItem is a map_item.
type MapItem struct {
	Section Section
	Table
}

const mapItemSize = 12

// ReadMapList seeks to the map list of the dex file in r.Data and iterates over its items.
func (r *Reader) ReadMapList(yield func(Section, Table) bool) {
	r.Offset = 52 // map_off
	r.Offset = r.ReadU32()
	for range r.checkCount(r.ReadU32(), mapItemSize) {
		if !yield(Section(r.ReadU32()), Table{r.ReadU32(), r.ReadU32()}) {
			return
		}
	}
}

// WriteMapAndHeader completes the dex file in data: it writes the map list, and the header after the magic. items
// lists the non-empty sections in order of offset, including the header and the map list.
func WriteMapAndHeader(data []byte, items []MapItem) error {
	var idTables [SectionCallSites]Table
	size := uint32(len(data))
	mapOffset, dataOffset := size, size
	list := make(Buffer, 0, 4+mapItemSize*len(items))
	list.WriteU32(uint32(len(items)))
	for _, item := range items {
		list.WriteU32(uint32(item.Section), item.Count, item.Offset)
		if item.Section == SectionMapList {
			mapOffset = item.Offset
		}
		if item.Section >= SectionMapList {
			dataOffset = min(dataOffset, item.Offset)
		} else if item.Section < SectionCallSites {
			idTables[item.Section] = item.Table
		}
	}
	if uint64(mapOffset)+uint64(len(list)) > uint64(size) {
		return newFormatError(mapOffset, "the map list does not fit in a file of %d bytes", size)
	}
	copy(data[mapOffset:], list)
	header := Buffer(data[32:32]) // appends in place
	header.WriteU32(size, HeaderSize, endianTag, 0, 0, mapOffset)
	for section := SectionStringIDs; section <= SectionClassDefs; section++ {
		header.WriteU32(idTables[section].Count, idTables[section].Offset)
	}
	header.WriteU32(size-dataOffset, dataOffset)
	signature := sha1.Sum(data[32:])
	copy(data[12:], signature[:])
	le.PutUint32(data[8:], adler32.Checksum(data[12:]))
	return nil
}
