// Package itemcopy copies the items of a dex file, and renumbers the indexes and offsets in them.
package itemcopy

import (
	"bytes"
	"cmp"
	"math/bits"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// literal is the target section of a number that is not a reference.
const literal = dex.SectionHeader

// Copier copies one item at a time. The zero value changes no reference.
type Copier struct {
	// Renumber, if not nil, returns the new value of old, which is an index into the id table target or the offset of
	// an item in the data section target. It also receives the null references: dex.NoIndex and offset 0.
	Renumber func(target dex.Section, old uint32) uint32
	// KeepHandlerOffsets copies try items unchanged, even if renumbering changes the size of their catch handlers.
	KeepHandlerOffsets bool

	in      *dex.Reader
	out     dex.Buffer
	codeErr error
}

// CopyItem reads an item of section from in and returns its copy, which is valid until the next call. If the error is
// not in.Err, only an instruction could not be renumbered, and in is still positioned after the item.
func (c *Copier) CopyItem(section dex.Section, in *dex.Reader) ([]byte, error) {
	c.in, c.out, c.codeErr = in, c.out[:0], nil
	switch section {
	case dex.SectionStringData:
		c.copyULEB(literal)
		if in.Err == nil {
			c.copyBytes(uint64(uint32(bytes.IndexByte(in.Data[in.Offset:], 0))) + 1) // fails if the index is -1
		}
	case dex.SectionStringIDs:
		c.copyU32(dex.SectionStringData)
	case dex.SectionTypeIDs:
		c.copyU32(dex.SectionStringIDs)
	case dex.SectionTypeLists:
		c.repeatCopy(c.copyU32(literal), func() { c.copyU16(dex.SectionTypeIDs) })
	case dex.SectionProtoIDs:
		c.copyRecords(1, dex.SectionStringIDs, dex.SectionTypeIDs, dex.SectionTypeLists)
	case dex.SectionFieldIDs:
		c.copyMemberID(dex.SectionTypeIDs)
	case dex.SectionMethodIDs:
		c.copyMemberID(dex.SectionProtoIDs)
	case dex.SectionMethodHandles:
		handleType := uint16(c.copyU32(literal)) // each field is followed by two unused bytes
		c.copyU16(dex.GetHandleMemberKind(handleType).ToSection())
		c.copyBytes(2)
	case dex.SectionAnnotations:
		c.copyBytes(1) // visibility
		c.copyAnnotation(0)
	case dex.SectionAnnotationSets:
		c.copyRecords(c.copyU32(literal), dex.SectionAnnotations)
	case dex.SectionAnnotationRefLists:
		c.copyRecords(c.copyU32(literal), dex.SectionAnnotationSets)
	case dex.SectionAnnotationDirectories:
		c.copyU32(dex.SectionAnnotationSets)
		fieldCount, methodCount, paramCount := c.copyU32(literal), c.copyU32(literal), c.copyU32(literal)
		c.copyRecords(fieldCount, dex.SectionFieldIDs, dex.SectionAnnotationSets)
		c.copyRecords(methodCount, dex.SectionMethodIDs, dex.SectionAnnotationSets)
		c.copyRecords(paramCount, dex.SectionMethodIDs, dex.SectionAnnotationRefLists)
	case dex.SectionDebugInfo:
		c.copyDebugInfo()
	case dex.SectionCode:
		c.copyCode()
	case dex.SectionClassData:
		c.copyClassData()
	case dex.SectionEncodedArrays:
		c.copyArray(0)
	case dex.SectionCallSites:
		c.copyU32(dex.SectionEncodedArrays)
	case dex.SectionClassDefs:
		c.copyRecords(1, dex.SectionTypeIDs, literal, dex.SectionTypeIDs, dex.SectionTypeLists, dex.SectionStringIDs,
			dex.SectionAnnotationDirectories, dex.SectionClassData, dex.SectionEncodedArrays)
	}
	return c.out, cmp.Or(in.Err, c.codeErr)
}

func (c *Copier) copyMemberID(signature dex.Section) {
	c.copyU16(dex.SectionTypeIDs)
	c.copyU16(signature)
	c.copyU32(dex.SectionStringIDs)
}

func (c *Copier) copyClassData() {
	counts := [4]uint32{c.copyULEB(literal), c.copyULEB(literal), c.copyULEB(literal), c.copyULEB(literal)}
	for i, target := range []dex.Section{
		dex.SectionFieldIDs, dex.SectionFieldIDs, dex.SectionMethodIDs, dex.SectionMethodIDs,
	} {
		var oldIndex, previous uint32 // each index is stored as the difference from the previous one
		c.repeatCopy(counts[i], func() {
			oldIndex += c.in.ReadULEB()
			index := c.mapReference(target, oldIndex)
			c.out.WriteULEB(index - previous)
			previous = index
			c.copyULEB(literal) // access flags
			if target == dex.SectionMethodIDs {
				c.copyULEB(dex.SectionCode)
			}
		})
	}
}

func (c *Copier) mapReference(target dex.Section, old uint32) uint32 {
	if c.Renumber == nil || target == literal {
		return old
	}
	return c.Renumber(target, old)
}

// repeatCopy calls copyElement count times, or until the input has an error.
func (c *Copier) repeatCopy(count uint32, copyElement func()) {
	for ; count > 0 && c.in.Err == nil; count-- {
		copyElement()
	}
}

// copyRecords copies count records, each of which has one 32-bit number for each element of targets.
func (c *Copier) copyRecords(count uint32, targets ...dex.Section) {
	c.repeatCopy(count, func() {
		for _, target := range targets {
			c.copyU32(target)
		}
	})
}

func (c *Copier) copyBytes(count uint64) { c.out.WriteU8(c.in.ReadBytes(count)...) }

// copyU16, copyU32 and copyULEB copy one reference to target, and return its old value.
func (c *Copier) copyU16(target dex.Section) uint32 {
	old := uint32(c.in.ReadU16())
	c.out.WriteU16(uint16(c.mapReference(target, old)))
	return old
}

func (c *Copier) copyU32(target dex.Section) uint32 {
	old := c.in.ReadU32()
	c.out.WriteU32(c.mapReference(target, old))
	return old
}

func (c *Copier) copyULEB(target dex.Section) uint32 {
	old := c.in.ReadULEB()
	c.out.WriteULEB(c.mapReference(target, old))
	return old
}

// copyULEBp1 copies a uleb128p1, which stores its value plus one.
func (c *Copier) copyULEBp1(target dex.Section) {
	c.out.WriteULEB(c.mapReference(target, c.in.ReadULEB()-1) + 1)
}

func (c *Copier) copySLEB() int32 {
	start := c.in.Offset
	value := c.in.ReadSLEB()
	if c.in.Err == nil {
		c.out.WriteU8(c.in.Data[start:c.in.Offset]...)
	}
	return value
}

const maxNesting = 256

func (c *Copier) copyArray(depth int) {
	c.repeatCopy(c.copyULEB(literal), func() { c.copyValue(depth + 1) })
}

func (c *Copier) copyAnnotation(depth int) {
	c.copyULEB(dex.SectionTypeIDs)
	c.repeatCopy(c.copyULEB(literal), func() {
		c.copyULEB(dex.SectionStringIDs)
		c.copyValue(depth + 1)
	})
}

func (c *Copier) copyValue(depth int) {
	if depth > maxNesting {
		c.in.Fail("values nest deeper than %d", maxNesting)
	}
	header := c.in.ReadU8()
	kind, size := dex.ValueKind(header&0x1f), int(header>>5)+1
	if target := kind.ToIndexKind().ToSection(); target != literal {
		index := c.mapReference(target, uint32(c.in.ReadUint(size)))
		size = max(bits.Len32(index)+7, 8) / 8
		c.out.WriteU8(byte(size-1)<<5 | byte(kind))
		c.out = le.AppendUint32(c.out, index)[:len(c.out)+size]
		return
	}
	c.out.WriteU8(header)
	switch {
	case kind == dex.ValueArray:
		c.copyArray(depth)
	case kind == dex.ValueAnnotation:
		c.copyAnnotation(depth)
	case kind < dex.ValueNull:
		c.copyBytes(uint64(size))
	}
}
