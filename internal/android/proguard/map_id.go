package proguard

import (
	"slices"
	"sort"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// ListMapIDs returns the ids of the mappings that R8 wrote with file. They are in its marker string and, from
// version 8.12, in the source file name of each class.
func ListMapIDs(file *dex.File) (ids []string) {
	const markerPrefix, sourceFilePrefix = "~~R8{", "r8-map-id-"
	for _, marker := range listStringsWithPrefix(file, markerPrefix) {
		if id := readMetadata(marker, "pg-map-id"); id != "" {
			ids = append(ids, id)
		}
	}
	for _, sourceFile := range listStringsWithPrefix(file, sourceFilePrefix) {
		if id := sourceFile[len(sourceFilePrefix):]; id != "" {
			ids = append(ids, id)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

// listStringsWithPrefix searches the sorted string table of file. prefix must be ASCII.
func listStringsWithPrefix(file *dex.File, prefix string) (found []string) {
	count := file.CountIDs(dex.IndexString)
	first := sort.Search(count, func(i int) bool { return file.String(uint32(i)) >= prefix })
	for i := first; i < count && strings.HasPrefix(file.String(uint32(i)), prefix); i++ {
		found = append(found, file.String(uint32(i)))
	}
	return found
}
