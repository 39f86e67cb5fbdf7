package icu

import (
	"slices"
	"strings"
)

// converters are those that ICU implements without tables. The first name is ICU's, and Java's.
var converters = [][]string{
	{"UTF-8", "unicode-1-1-utf-8"},
	{"UTF-16", "unicode", "ISO-10646-UCS-2"},
	{"UTF-16BE", "UnicodeBigUnmarked"},
	{"UTF-16LE", "UnicodeLittleUnmarked"},
	{"UTF-32"},
	{"UTF-32BE"},
	{"UTF-32LE"},
	{"ISO-8859-1", "latin1", "8859_1", "l1"},
	{"US-ASCII", "ASCII", "ANSI_X3.4-1968", "646"},
}

// standards tag names. ICU reserves the first and the last; libcore asks for the others.
var standards = []string{"", "IANA", "MIME", "JAVA", "ALL"}

// buildAliasTable writes cnvalias.icu, format 3, as ucnv_io.cpp reads it: sections of 16-bit units.
func buildAliasTable() []byte {
	text := []byte{0, 0}
	intern := func(s string) uint16 {
		at := len(text) / 2
		text = padToMultiple(append(append(text, s...), 0), 2)
		return uint16(at)
	}
	type alias struct {
		key             string
		name, converter uint16
	}
	var aliases []alias
	var canonical, tags, listsByIndex []uint16
	lists := []uint16{0}
	for i, names := range converters {
		listsByIndex = append(listsByIndex, uint16(len(lists)))
		lists = append(lists, uint16(len(names)))
		for _, name := range names {
			a := alias{aliasKey.Replace(strings.ToLower(name)), intern(name), uint16(i)}
			aliases, lists = append(aliases, a), append(lists, a.name)
		}
		canonical = append(canonical, lists[listsByIndex[i]+1])
	}
	for _, standard := range standards {
		tags = append(tags, intern(standard))
	}
	slices.SortFunc(aliases, func(a, b alias) int { return strings.Compare(a.key, b.key) })
	var names, owners []uint16
	for _, a := range aliases {
		names, owners = append(names, a.name), append(owners, a.converter)
	}
	options := []uint16{0, 0} // names are not normalized, and converters take no options
	sections := [][]uint16{canonical, tags, names, owners, slices.Repeat(listsByIndex, len(standards)), lists, options}

	var sizes []uint32
	for _, section := range sections {
		sizes = append(sizes, uint32(len(section)))
	}
	table := encodeValues(uint32(len(sections)+1), sizes, uint32(len(text)/2), slices.Concat(sections...), text)
	return prependHeader("CvAl", 3, table)
}

// aliasKey drops what ucnv_compareNames ignores.
var aliasKey = strings.NewReplacer("-", "", "_", "", ".", "")
