// Package dexdiff encodes a dex file as references to the items of an older one. One new string renumbers half of a
// dex file, which makes a byte-level diff large; here an item that has only been renumbered adds no bytes.
//
// A diff starts with a table of 256 bytes. The low four bits of each are the size of an opcode's instruction, and the
// high four select the map for its index. The rest consists of big-endian 32-bit numbers:
//
//	7 maps    a count of runs; for each run, its distance from the start of the previous run, and its shift
//	steps     add: count, bytes | keep: count of bytes, offset | renumber: count of items, offset, section
//	end       then the CRC-32 of the new dex
//
// The loader's DexMerge applies it.
package dexdiff

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"maps"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// The step codes.
const (
	stepEnd = iota
	stepAdd
	stepKeep
	stepRenumber
)

// The maps from old numbers to new. Map 0 is empty, maps 1 to 5 are for the id table with that dex.IndexKind or
// dex.Section, and offsetMap is for the offsets of all data items.
const offsetMap = 6

type renumberMaps [offsetMap + 1]map[uint32]uint32

// ComputeDiff returns the diff from oldDex to newDex, both of which must be the output of dex.Write.
func ComputeDiff(oldDex, newDex []byte) ([]byte, error) {
	old, err := dex.Parse(oldDex)
	if err != nil {
		return nil, err
	}
	fixed, err := dex.Parse(newDex)
	if err != nil {
		return nil, err
	}
	numbers := buildIndexMaps(old, fixed)
	var matches []itemMatch
	for _, section := range sections {
		matches = append(matches, matchItems(section, oldDex, newDex, numbers)...)
	}
	slices.SortFunc(matches, func(a, b itemMatch) int { return a.new.start - b.new.start })

	diff := encodeOpcodeTable()
	for _, m := range numbers {
		diff = appendRuns(diff, m)
	}
	diff = appendSteps(diff, matches, oldDex, newDex)
	return appendInts(diff, stepEnd, int(crc32.ChecksumIEEE(newDex))), nil
}

func encodeOpcodeTable() []byte {
	table := make([]byte, 256)
	for op := range table {
		info := dex.Opcode(op).Info()
		table[op] = byte(max(info.Format.Size(), 1))
		if info.Index <= dex.IndexMethod {
			table[op] |= byte(info.Index) << 4
		}
	}
	return table
}

// appendRuns encodes numbers as runs of keys that have the same difference between the new and the old value.
func appendRuns(diff []byte, numbers map[uint32]uint32) []byte {
	var runs []int
	var start, shift int
	for _, old := range slices.Sorted(maps.Keys(numbers)) {
		if moved := int(numbers[old]) - int(old); moved != shift {
			runs = append(runs, int(old)-start, moved)
			start, shift = int(old), moved
		}
	}
	return appendInts(appendInts(diff, len(runs)/2), runs...)
}

func appendSteps(diff []byte, matches []itemMatch, oldDex, newDex []byte) []byte {
	written := 0
	addUpTo := func(position int) {
		if position > written {
			diff = append(appendInts(diff, stepAdd, position-written), newDex[written:position]...)
		}
	}
	for len(matches) > 0 {
		first, count := matches[0], 1
		for count < len(matches) && isAdjacent(matches[count-1], matches[count]) {
			count++
		}
		last := matches[count-1]
		addUpTo(first.new.start)
		if old := oldDex[first.old.start:last.old.end]; bytes.Equal(old, newDex[first.new.start:last.new.end]) {
			diff = appendInts(diff, stepKeep, len(old), first.old.start)
		} else {
			diff = appendInts(diff, stepRenumber, count, first.old.start, int(first.section))
		}
		written, matches = last.new.end, matches[count:]
	}
	addUpTo(len(newDex))
	return diff
}

// isAdjacent reports whether b immediately follows a in both files.
func isAdjacent(a, b itemMatch) bool {
	return a.section == b.section && b.oldIndex == a.oldIndex+1 &&
		uint32(b.new.start) == b.section.AlignOffset(uint32(a.new.end))
}

func appendInts(diff []byte, numbers ...int) []byte {
	for _, number := range numbers {
		diff = binary.BigEndian.AppendUint32(diff, uint32(number))
	}
	return diff
}
