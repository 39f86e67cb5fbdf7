package reports

import (
	"archive/zip"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json/v2"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/fsutil"
)

// The APKs of a run have most of their bytes in common: a case's dex is the same on every API level, and an SDK's
// libraries and assets in every case. An APK that repeats a stored entry is stored as NAME.apk.parts: one line of JSON
// that lists the repeated ranges, followed by the APK's other bytes.
const (
	apkSuffix   = ".apk"
	partsSuffix = ".parts"
	// minSharedSize is the size of the smallest entry that is worth a sharedRange.
	minSharedSize = 2 << 10
)

// sharedRange is a range of an APK that another evidence file contains.
type sharedRange struct {
	// Offset is in the APK, and FileOffset in File as it is stored.
	Offset     int    `json:"offset"`
	Size       int    `json:"size"`
	File       string `json:"file"`
	FileOffset int    `json:"file_offset"`
}

// entryIndex locates the stored bytes of each large APK entry, by their SHA-256.
type entryIndex map[[sha256.Size]byte]sharedRange

// apkEntry is the compressed data of one entry.
type apkEntry struct {
	offset, size int
	sum          [sha256.Size]byte
}

// listLargeEntries returns the entries of at least minSharedSize, in order and without overlaps. Data that is not a zip
// archive has none.
func listLargeEntries(data []byte) (entries []apkEntry) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil
	}
	var all []apkEntry
	for _, file := range archive.File {
		offset, err := file.DataOffset()
		if err == nil && file.CompressedSize64 >= minSharedSize && offset >= 0 && offset <= int64(len(data)) &&
			file.CompressedSize64 <= uint64(int64(len(data))-offset) {
			all = append(all, apkEntry{offset: int(offset), size: int(file.CompressedSize64)})
		}
	}
	slices.SortFunc(all, func(a, b apkEntry) int { return cmp.Compare(a.offset, b.offset) })
	var end int
	for _, entry := range all {
		if entry.offset >= end {
			end = entry.offset + entry.size
			entry.sum = sha256.Sum256(data[entry.offset:end])
			entries = append(entries, entry)
		}
	}
	return entries
}

// writeAPK stores the APK data in dir under name, without the entries that index has, and adds the others to index.
func (index entryIndex) writeAPK(dir, name string, data []byte) (path string, err error) {
	var shared []sharedRange
	var rest []byte
	var end int
	added := entryIndex{}
	for _, entry := range listLargeEntries(data) {
		if stored, found := index[entry.sum]; found {
			stored.Offset = entry.offset
			shared, rest, end = append(shared, stored), append(rest, data[end:entry.offset]...), entry.offset+entry.size
		} else {
			added[entry.sum] = sharedRange{Size: entry.size, FileOffset: len(rest) + entry.offset - end}
		}
	}
	var header []byte
	if shared != nil {
		header, _ = json.Marshal(shared) // it is plain data
		header = append(header, '\n')
		name, data = name+partsSuffix, slices.Concat(header, rest, data[end:])
	}
	if path, err = writeEvidenceFile(dir, name, data); err != nil {
		return "", err
	}
	for sum, location := range added {
		location.File, location.FileOffset = path, location.FileOffset+len(header)
		index[sum] = location
	}
	return path, nil
}

// isPartsFile reports whether name, or the path of an evidence file, is that of an APK without its shared ranges.
func isPartsFile(name string) bool { return strings.HasSuffix(name, apkSuffix+partsSuffix) }

func parseParts(content []byte) (shared []sharedRange, rest []byte, err error) {
	header, rest, _ := bytes.Cut(content, []byte("\n"))
	err = json.Unmarshal(header, &shared)
	return shared, rest, err
}

// joinParts returns the APK whose parts file has content. readFile returns a stored file by its path.
func joinParts(content []byte, readFile func(path string) ([]byte, error)) ([]byte, error) {
	shared, rest, err := parseParts(content)
	if err != nil {
		return nil, err
	}
	var pieces [][]byte
	var size int
	files := map[string][]byte{}
	for _, r := range shared {
		if files[r.File] == nil {
			if files[r.File], err = readFile(r.File); err != nil {
				return nil, err
			}
		}
		file, gap := files[r.File], r.Offset-size
		if r.Offset < size || gap > len(rest) || r.FileOffset < 0 || r.Size < 0 || r.Size > len(file)-r.FileOffset ||
			r.Offset+r.Size > fsutil.MaxFileSize {
			return nil, errors.New("a shared range is out of bounds")
		}
		pieces, rest, size = append(pieces, rest[:gap], file[r.FileOffset:][:r.Size]), rest[gap:], r.Offset+r.Size
	}
	return slices.Concat(append(pieces, rest)...), nil
}

// ReadEvidenceFile returns the content of the file name in the evidence of a results directory, and checks its hash. Of
// NAME.apk.parts it returns the APK.
func ReadEvidenceFile(name string) ([]byte, error) {
	r := &Results{Dir: filepath.Join(filepath.Dir(name), "..")}
	_, data, err := r.readEvidenceFile(evidenceDirectory + "/" + filepath.Base(name))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", r.Dir, err)
	}
	return data, nil
}
