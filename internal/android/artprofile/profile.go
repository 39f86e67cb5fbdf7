// Package artprofile reads and writes ART's profiles: the text form of profman and of baseline-prof.txt, and the
// binary forms that devices, APKs, bundles and .dm files contain.
package artprofile

import (
	"fmt"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// MaxSize is the limit on a profile in bytes, both as a file and decompressed.
const MaxSize = 64 << 20

// Magic starts every binary profile.
const Magic = "pro\x00"

// Profile lists the classes that ART puts in the app image and the methods that it compiles.
type Profile struct {
	Classes []string // descriptors
	Methods []dex.MethodRef
}

// Dex is a dex file of an app. A binary profile identifies it by the CRC of its zip entry.
type Dex struct {
	*dex.File
	Name string
	CRC  uint32
}

func parseDexFiles(archive *apk.Archive) ([]Dex, error) {
	entries, err := archive.ReadDexFiles()
	if err != nil {
		return nil, err
	}
	files := make([]Dex, len(entries))
	for i, entry := range entries {
		file, err := dex.Parse(entry.Data)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", entry.Name, err)
		}
		files[i] = Dex{file, entry.Name, entry.CRC}
	}
	return files, nil
}

// version is a version of the binary form, as it follows Magic. Versions compare as strings.
type version string

const (
	version001 version = "001\x00" // class_def indexes, and no inline caches
	version005 version = "005\x00" // adds inline caches; classes are type indexes
	version009 version = "009\x00" // adds compression, delta encoding and the startup bitmap
	version010 version = "010\x00" // has all record headers before the record bodies
	version015 version = "015\x00" // has sections
)

// selectVersion returns the only version that the runtime of api reads.
func selectVersion(api int) version {
	switch {
	case api >= apilevel.S:
		return version015
	case api >= apilevel.Pie:
		return version010
	case api >= apilevel.OreoMR1:
		return version009
	case api >= apilevel.Oreo:
		return version005
	}
	return version001
}

// The section types of version 015.
const (
	sectionDexFiles = iota
	sectionExtraDescriptors
	sectionClasses
	sectionMethods
)

// flagHot is the only method flag of version 015 that has no bitmap.
const flagHot = 1

// record contains the indexes that a profile lists for one dex file.
type record struct {
	key                         string
	crc, typeCount, methodCount uint32
	classes, methods            []uint16
}

// getBitmapSize returns the size in bytes of flagCount bits for each method id.
func (r *record) getBitmapSize(flagCount int) uint64 {
	return (uint64(flagCount)*uint64(r.methodCount) + 7) / 8
}

// bitmapFlagCount is the number of flags in the bitmap of versions 009 and 010: startup and post-startup.
const bitmapFlagCount = 2
