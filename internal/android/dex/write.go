package dex

import (
	"errors"
	"fmt"
	"slices"
)

// The dex version that introduced each feature.
const (
	versionDefaultMethods = 37
	versionMethodHandles  = 38
	versionConstHandles   = 39
	versionSpacedNames    = 40
)

// writer orders the data sections so that every item follows the items that it references.
type writer struct {
	*pools
	out     Buffer
	items   []MapItem
	shared  map[string]uint32 // the items of the current section, by content
	version int
}

// Write encodes classes as a dex file of the lowest version that can represent them. The result does not
// depend on the order of classes or members, and the classes are not changed.
func Write(classes Classes) ([]byte, error) {
	classes, err := sortSupertypesFirst(classes)
	if err != nil {
		return nil, err
	}
	p, err := collectIDs(classes)
	if err != nil {
		return nil, err
	}
	w := &writer{pools: p, version: minVersion}
	w.requireVersion(versionMethodHandles, len(p.handles.items) > 0)
	w.requireVersion(versionSpacedNames, p.hasSpacedName())
	layouts := make([]*classLayout, len(classes))
	for i, c := range classes {
		if layouts[i], err = w.newClassLayout(c); err != nil {
			return nil, err
		}
	}

	w.reserveSection(SectionHeader, 1, HeaderSize)
	for kind := IndexString; kind < indexKinds; kind++ {
		if kind == IndexCallSite {
			w.reserveSection(SectionClassDefs, len(classes), classDefSize)
		}
		w.reserveSection(kind.ToSection(), p.countIDs(kind), idSizes[kind])
	}

	// The id tables contain offsets of data items, so they are built separately and copied to the reserved space.
	var tables Buffer
	w.writeIDs(&tables, layouts)
	w.writeAnnotations(layouts)
	if err := w.writeCode(layouts); err != nil {
		return nil, err
	}
	sites := w.writeArrays(layouts)
	for _, c := range layouts {
		w.writeClassData(c)
		tables.WriteU32(w.types.index[c.Name], uint32(c.Access), getOptionalIndex(&w.types, c.Super), c.interfacesOff,
			getOptionalIndex(&w.strings, c.SourceFile), c.annotationsOff, c.dataOff, c.valuesOff)
	}
	tables.WriteU32(sites...)
	for _, h := range w.handles.items {
		tables.WriteU16(h.Type, 0, uint16(w.getIndex(h.Member)), 0)
	}
	copy(w.out[HeaderSize:], tables)

	w.writeItem(SectionMapList, make([]byte, 4+mapItemSize*(len(w.items)+1)))
	copy(w.out, fmt.Sprintf("dex\n%03d\x00", w.version))
	return w.out, WriteMapAndHeader(w.out, w.items)
}

func (w *writer) requireVersion(version int, needed bool) {
	if needed {
		w.version = max(w.version, version)
	}
}

// sortSupertypesFirst orders classes as dx does: by name, but each after its superclass and interfaces.
func sortSupertypesFirst(classes Classes) (Classes, error) {
	classes, err := MergeClasses(classes)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(classes, func(a, b *Class) int { return compareStrings(a.Name, b.Name) })
	byName, done := classes.indexByName(), map[*Class]bool{}
	var ordered Classes
	var visit func(c *Class)
	visit = func(c *Class) {
		if finished, seen := done[c]; seen || c == nil {
			if seen && !finished {
				err = fmt.Errorf("class %s inherits from itself", ToJavaName(c.Name))
			}
			return
		}
		done[c] = false
		visit(byName[c.Super])
		for _, name := range c.Interfaces {
			visit(byName[name])
		}
		done[c], ordered = true, append(ordered, c)
	}
	for _, c := range classes {
		visit(c)
	}
	return ordered, err
}

func (w *writer) reserveSection(section Section, count int, itemSize uint32) {
	if count > 0 {
		w.items = append(w.items, MapItem{section, Table{uint32(count), uint32(len(w.out))}})
		w.out = append(w.out, make([]byte, count*int(itemSize))...)
	}
}

// writeItem appends item and returns its offset. All items of a section must be written consecutively.
func (w *writer) writeItem(section Section, item []byte) uint32 {
	off := section.AlignOffset(uint32(len(w.out)))
	if w.items[len(w.items)-1].Section != section {
		w.items = append(w.items, MapItem{section, Table{0, off}})
		w.shared = map[string]uint32{}
	}
	w.items[len(w.items)-1].Count++
	w.out = append(w.out, make([]byte, int(off)-len(w.out))...)
	w.out = append(w.out, item...)
	return off
}

// writeSharedItem is like writeItem, but returns the offset of an identical item if section has one.
func (w *writer) writeSharedItem(section Section, item []byte) uint32 {
	off, ok := w.shared[string(item)]
	if !ok || w.items[len(w.items)-1].Section != section {
		off = w.writeItem(section, item)
		w.shared[string(item)] = off
	}
	return off
}

// writeIDs writes the string data and type lists, and appends the string to method id tables to ids.
func (w *writer) writeIDs(ids *Buffer, layouts []*classLayout) {
	size := 0
	for _, s := range w.strings.items {
		size += len(s) + 4
	}
	// The code is typically three times the size of the id tables.
	w.out = slices.Grow(w.out, size+3*len(w.out))
	var item Buffer
	for _, s := range w.strings.items {
		item = item[:0]
		item.writeStringData(s)
		ids.WriteU32(w.writeItem(SectionStringData, item))
	}
	for _, t := range w.types.items {
		ids.WriteU32(w.strings.index[t])
	}
	for _, p := range w.protos.items {
		ids.WriteU32(w.strings.index[p.GetShorty()], w.types.index[p.GetReturnType()], w.writeTypeList(p.ListParams()))
	}
	for _, c := range layouts {
		c.interfacesOff = w.writeTypeList(c.Interfaces)
	}
	for _, f := range w.fields.items {
		ids.WriteU32(w.types.index[f.Class]|w.types.index[f.Type]<<16, w.strings.index[f.Name])
	}
	for _, m := range w.methods.items {
		ids.WriteU32(w.types.index[m.Class]|w.protos.index[m.Proto]<<16, w.strings.index[m.Name])
	}
}

func (w *writer) writeTypeList(types []string) uint32 {
	if len(types) == 0 {
		return 0
	}
	var b Buffer
	b.WriteU32(uint32(len(types)))
	for _, t := range types {
		b.WriteU16(uint16(w.types.index[t]))
	}
	return w.writeSharedItem(SectionTypeLists, b)
}

// WriteMultidex is like Write, but splits classes into as many files as their ids require.
func WriteMultidex(classes Classes) ([][]byte, error) {
	data, err := Write(classes)
	if err == nil {
		return [][]byte{data}, nil
	}
	if !errors.Is(err, errTooManyIDs) || len(classes) == 1 {
		return nil, err
	}
	first, err := WriteMultidex(classes[:len(classes)/2])
	if err != nil {
		return nil, err
	}
	rest, err := WriteMultidex(classes[len(classes)/2:])
	return append(first, rest...), err
}
