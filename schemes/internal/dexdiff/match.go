package dexdiff

import (
	"maps"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/dex/itemcopy"
)

// sections lists each section after those whose offsets it contains. The items of other sections are never matched.
var sections = []dex.Section{
	dex.SectionStringData, dex.SectionTypeLists, dex.SectionDebugInfo, dex.SectionAnnotations, dex.SectionEncodedArrays,
	dex.SectionAnnotationSets, dex.SectionAnnotationRefLists, dex.SectionAnnotationDirectories, dex.SectionCode,
	dex.SectionClassData, dex.SectionStringIDs, dex.SectionTypeIDs, dex.SectionProtoIDs, dex.SectionFieldIDs,
	dex.SectionMethodIDs, dex.SectionClassDefs,
}

// span is the byte range of an item in its file.
type span struct{ start, end int }

// itemMatch is a new item, and an old item that equals it after renumbering.
type itemMatch struct {
	section  dex.Section
	new, old span
	oldIndex int
}

func buildIndexMaps(old, fixed *dex.File) *renumberMaps {
	numbers := &renumberMaps{offsetMap: {}}
	for kind := dex.IndexString; kind <= dex.IndexMethod; kind++ {
		newIndexes := make(map[dex.Ref]uint32, fixed.CountIDs(kind))
		for i := range uint32(fixed.CountIDs(kind)) {
			ref, _ := fixed.ResolveRef(kind, i) // Parse has checked these tables
			newIndexes[ref] = i
		}
		numbers[kind] = map[uint32]uint32{}
		for i := range uint32(old.CountIDs(kind)) {
			ref, _ := old.ResolveRef(kind, i)
			if newIndex, ok := newIndexes[ref]; ok {
				numbers[kind][i] = newIndex
			}
		}
	}
	return numbers
}

// forEachItem calls visit with each item of section in file and the result of copier.CopyItem for it.
func forEachItem(file []byte, section dex.Section, copier *itemcopy.Copier, visit func(span, []byte, error)) {
	r := &dex.Reader{Data: file}
	table := maps.Collect(r.ReadMapList)[section]
	r.Offset = table.Offset
	for n := table.Count; n > 0 && r.Err == nil; n-- {
		start := section.AlignOffset(r.Offset)
		r.Offset = start
		item, err := copier.CopyItem(section, r)
		visit(span{int(start), int(r.Offset)}, item, err)
	}
}

// indexOldItems returns the items of section in oldDex, and their indexes by renumbered content. An item that
// references a removed item has no such content. The renumbering must be exactly that of the loader's DexItems, which
// changes neither handler offsets, call sites, method handles, nor the proto indexes outside method ids.
func indexOldItems(section dex.Section, oldDex []byte, numbers *renumberMaps) ([]span, map[string][]int) {
	hasRemovedTarget := false
	copier := &itemcopy.Copier{KeepHandlerOffsets: true, Renumber: func(target dex.Section, old uint32) uint32 {
		if old == dex.NoIndex || target > dex.SectionMapList && old == 0 ||
			target == dex.SectionCallSites || target == dex.SectionMethodHandles ||
			target == dex.SectionProtoIDs && section != dex.SectionMethodIDs {
			return old
		}
		renumbered, ok := numbers[min(target, offsetMap)][old]
		hasRemovedTarget = hasRemovedTarget || !ok
		return renumbered
	}}
	var items []span
	byContent := map[string][]int{}
	forEachItem(oldDex, section, copier, func(item span, renumbered []byte, err error) {
		if err == nil && !hasRemovedTarget {
			byContent[string(renumbered)] = append(byContent[string(renumbered)], len(items))
		}
		items, hasRemovedTarget = append(items, item), false
	})
	return items, byContent
}

// matchItems pairs the old and new items of section by content, and adds the offsets of data items to numbers.
func matchItems(section dex.Section, oldDex, newDex []byte, numbers *renumberMaps) (matches []itemMatch) {
	oldItems, byContent := indexOldItems(section, oldDex, numbers)
	next := 0
	forEachItem(newDex, section, &itemcopy.Copier{}, func(item span, _ []byte, _ error) {
		candidates := byContent[string(newDex[item.start:item.end])]
		if len(candidates) == 0 {
			return
		}
		// Among equal items, prefer the one that follows the previous match, which extends the run.
		i, _ := slices.BinarySearch(candidates, next)
		index := candidates[min(i, len(candidates)-1)]
		matches, next = append(matches, itemMatch{section, item, oldItems[index], index}), index+1
		oldOffset := uint32(oldItems[index].start)
		if _, ok := numbers[offsetMap][oldOffset]; !ok && section > dex.SectionMapList {
			numbers[offsetMap][oldOffset] = uint32(item.start)
		}
	})
	return matches
}
