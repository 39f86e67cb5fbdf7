// Package icu writes a minimal substitute for ICU's data file, without which no Android VM starts.
// It has the Unicode, Latin-1 and ASCII converters and one locale, US English, which every other
// locale falls back to.
package icu

import (
	"bytes"
	"embed"
	"encoding/binary"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
)

// bundles holds a resource bundle for each JSON file.
//
//go:embed bundles
var bundles embed.FS

var le = binary.LittleEndian

// BuildDataFile returns the file icudt<version>l.dat: a sorted table of contents, and the items.
func BuildDataFile(version int) []byte {
	items := map[string][]byte{"cnvalias.icu": buildAliasTable(), "brkitr/sent.brk": buildSentenceRules(version)}
	if version >= firstJavaNormalizerVersion {
		items["nfkc.nrm"] = buildNormalizerData(version)
	}
	topLevel, _ := fs.Glob(bundles, "bundles/*.json")
	nested, _ := fs.Glob(bundles, "bundles/*/*.json")
	for _, file := range append(topLevel, nested...) {
		text, _ := bundles.ReadFile(file)
		if version < 52 { // currency metadata has no digits and rounding for cash before ICU 52
			text = bytes.Replace(text, []byte("[ 2, 0, 2, 0 ]"), []byte("[ 2, 0 ]"), 1)
		}
		items[strings.TrimSuffix(strings.TrimPrefix(file, "bundles/"), ".json")+".res"] = compileBundle(text)
	}
	sorted := slices.Sorted(maps.Keys(items))
	contents := le.AppendUint32(make([]byte, 0, 4+8*len(items)), uint32(len(items)))
	body := make([]byte, cap(contents))
	var names []int
	for _, name := range sorted {
		names = append(names, len(body))
		body = fmt.Appendf(body, "icudt%dl/%s\x00", version, name)
	}
	for i, name := range sorted {
		body = padToMultiple(body, 16)
		contents = le.AppendUint32(le.AppendUint32(contents, uint32(names[i])), uint32(len(body)))
		body = append(body, items[name]...)
	}
	copy(body, contents)
	return prependHeader("CmnD", 1, padToMultiple(body, 16))
}

// prependHeader puts a DataHeader before an item: little-endian, ASCII, with 2-byte characters.
func prependHeader(format string, version byte, body []byte) []byte {
	header := make([]byte, 32)
	copy(header, []byte{32, 0, 0xda, 0x27, 20, 0, 0, 0, 0, 0, 2, 0})
	copy(header[12:], format)
	header[16] = version
	return append(header, body...)
}

func padToMultiple(data []byte, to int) []byte {
	return append(data, make([]byte, -len(data)&(to-1))...)
}
