// Package dxdiff applies Tinker's dex diffs, versions 2 and 3.
//
// A diff states the offset of each section of the new file. Then, for each section, it lists the deleted, added and
// replaced items. The other items are copied from the old file, with their indexes and offsets renumbered.
package dxdiff

import (
	"bytes"
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/dex/itemcopy"
)

// Magic is the prefix of a diff.
const Magic = "DXDIFF"

// ErrBaseMismatch is returned by Apply for a diff that was made from a different old file.
var ErrBaseMismatch = errors.New("the diff was made from another dex file")

var (
	// headerOrder is the order of the section offsets in the header of a diff.
	headerOrder = []dex.Section{
		dex.SectionStringIDs, dex.SectionTypeIDs, dex.SectionProtoIDs, dex.SectionFieldIDs, dex.SectionMethodIDs,
		dex.SectionCallSites, dex.SectionMethodHandles, dex.SectionClassDefs, dex.SectionMapList, dex.SectionTypeLists,
		dex.SectionAnnotationRefLists, dex.SectionAnnotationSets, dex.SectionClassData, dex.SectionCode,
		dex.SectionStringData, dex.SectionDebugInfo, dex.SectionAnnotations, dex.SectionEncodedArrays,
		dex.SectionAnnotationDirectories,
	}
	// bodyOrder is the order of the changes in a diff. Each section follows the sections that it references.
	bodyOrder = []dex.Section{
		dex.SectionStringData, dex.SectionTypeIDs, dex.SectionTypeLists, dex.SectionProtoIDs, dex.SectionFieldIDs,
		dex.SectionMethodIDs, dex.SectionMethodHandles, dex.SectionAnnotations, dex.SectionAnnotationSets,
		dex.SectionAnnotationRefLists, dex.SectionAnnotationDirectories, dex.SectionDebugInfo, dex.SectionCode,
		dex.SectionClassData, dex.SectionEncodedArrays, dex.SectionCallSites, dex.SectionClassDefs,
	}
)

// maxGrowth limits the size of the new file to a multiple of its sources: the old file plus the diff.
const maxGrowth = 4

type merger struct {
	old, diff            dex.Reader
	out                  []byte
	oldTables, newTables map[dex.Section]dex.Table
	moved                map[dex.Section]map[uint32]uint32 // the new index or offset of each copied item
}

// Apply returns the result of applying diff to old, which must be a well-formed dex file.
func Apply(old, diff []byte) ([]byte, error) {
	m := &merger{
		old: dex.Reader{Data: old}, diff: dex.Reader{Data: diff},
		newTables: map[dex.Section]dex.Table{}, moved: map[dex.Section]map[uint32]uint32{},
	}
	m.oldTables = maps.Collect(m.old.ReadMapList)
	err := m.mergeFile()
	switch formatErr, isMalformed := errors.AsType[*dex.FormatError](err); {
	case isMalformed:
		return nil, fmt.Errorf("malformed DXDIFF: %s", formatErr.Reason)
	case errors.Is(err, ErrBaseMismatch):
		return nil, err
	case err != nil:
		return nil, fmt.Errorf("%w; check the fixed APK instead of the DXDIFF", err)
	}
	return m.out, nil
}

func (m *merger) mergeFile() error {
	if err := m.readHeader(); err != nil {
		return err
	}
	for _, section := range bodyOrder {
		if _, ok := m.newTables[section]; !ok {
			continue // version 2 has no call sites or method handles
		}
		if err := m.mergeSection(section); err != nil {
			return err
		}
	}
	m.setItemCount(dex.SectionHeader, 1)
	m.setItemCount(dex.SectionMapList, 1)
	m.setItemCount(dex.SectionStringIDs, m.newTables[dex.SectionStringData].Count)
	var items []dex.MapItem
	for section, table := range m.newTables {
		if table.Count > 0 {
			items = append(items, dex.MapItem{Section: section, Table: table})
		}
	}
	slices.SortFunc(items, func(a, b dex.MapItem) int { return cmp.Compare(a.Offset, b.Offset) })
	return dex.WriteMapAndHeader(m.out, items)
}

func (m *merger) setItemCount(section dex.Section, count uint32) {
	m.newTables[section] = dex.Table{Count: count, Offset: m.newTables[section].Offset}
}

// readHeader reads the section offsets, allocates m.out and positions m.diff at the first change.
func (m *merger) readHeader() error {
	r, old := &m.diff, m.old.Data
	if string(r.ReadBytes(uint64(len(Magic)))) != Magic {
		r.Fail("the diff does not start with %s", Magic)
	}
	version, apiLevel := r.ReadU16(), uint32(0)
	if version == 3 {
		_, apiLevel = r.ReadU32(), r.ReadU32() // of the old file and the new file
	} else if version != 2 {
		r.Fail("version %d is not 2 or 3", version)
	}
	size, bodyOffset := r.ReadU32(), r.ReadU32()
	for _, section := range headerOrder {
		if version == 3 || section != dex.SectionCallSites && section != dex.SectionMethodHandles {
			m.newTables[section] = dex.Table{Offset: r.ReadU32()}
		}
	}
	signature := r.ReadBytes(sha1.Size)
	if err := cmp.Or(r.Err, m.old.Err); err != nil {
		return err
	}
	if actual := sha1.Sum(old[32:]); !bytes.Equal(signature, actual[:]) {
		return ErrBaseMismatch
	}
	if size < dex.HeaderSize || size > dex.MaxSize || uint64(size) > maxGrowth*uint64(len(old)+len(r.Data)) {
		r.Fail("the new file cannot have %d bytes", size)
		return r.Err
	}
	m.out, r.Offset = make([]byte, size), bodyOffset
	copy(m.out, old[:8])
	if version == 3 {
		copy(m.out, fmt.Sprintf("dex\n0%d\x00", getDexVersion(apiLevel)))
	}
	return nil
}

func getDexVersion(apiLevel uint32) int {
	switch {
	case apiLevel >= apilevel.Pie:
		return 39
	case apiLevel >= apilevel.Oreo:
		return 38
	case apiLevel >= apilevel.Nougat:
		return 37
	}
	return 35
}

// readIndexSet reads a count and that many delta-encoded item indexes.
func (m *merger) readIndexSet() map[uint32]bool {
	set, index := map[uint32]bool{}, uint32(0)
	for n := m.diff.ReadULEB(); n > 0 && m.diff.Err == nil; n-- {
		index += uint32(m.diff.ReadSLEB())
		set[index] = true
	}
	return set
}

func (m *merger) writeBytes(offset uint32, data []byte) {
	if uint64(offset)+uint64(len(data)) > uint64(len(m.out)) {
		m.diff.Fail("the item at offset %#x is outside the new file", offset)
		return
	}
	copy(m.out[offset:], data)
}

func (m *merger) renumberReference(target dex.Section, old uint32) uint32 {
	if renumbered, ok := m.moved[target][old]; ok {
		return renumbered
	}
	return old
}

func (m *merger) mergeSection(section dex.Section) (err error) {
	deleted, added, replaced := m.readIndexSet(), m.readIndexSet(), m.readIndexSet()
	verbatim, renumbering := &itemcopy.Copier{}, &itemcopy.Copier{Renumber: m.renumberReference}
	target := section
	if section == dex.SectionStringData {
		target = dex.SectionStringIDs // a diff omits the string ids, which are derived from the string data
	}
	moved, offset := map[uint32]uint32{}, m.newTables[section].Offset
	var oldIndex, newIndex uint32
	writeItem := func(item []byte, copyErr error) error {
		m.writeBytes(offset, item)
		if section == dex.SectionStringData {
			m.writeBytes(m.newTables[target].Offset+4*newIndex, binary.LittleEndian.AppendUint32(nil, offset))
		}
		offset += uint32(len(item))
		newIndex++
		return cmp.Or(copyErr, m.diff.Err)
	}
	m.old.Offset = m.oldTables[section].Offset
	for err == nil {
		m.old.Offset, offset = section.AlignOffset(m.old.Offset), section.AlignOffset(offset)
		switch {
		case added[newIndex] || replaced[newIndex]:
			err = writeItem(verbatim.CopyItem(section, &m.diff))
			continue
		case oldIndex == m.oldTables[section].Count:
			m.moved[target] = moved
			m.setItemCount(section, newIndex)
			return m.diff.Err
		case deleted[oldIndex] || replaced[oldIndex]:
			_, err = verbatim.CopyItem(section, &m.old) // skips the item
		default:
			if target > dex.SectionMapList {
				moved[m.old.Offset] = offset
			} else {
				moved[oldIndex] = newIndex
			}
			err = writeItem(renumbering.CopyItem(section, &m.old))
		}
		oldIndex++
	}
	return err
}
