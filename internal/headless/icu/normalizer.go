package icu

import "slices"

// firstJavaNormalizerVersion is the ICU of API 24, from which java.text.Normalizer reads nfkc.nrm itself.
const firstJavaNormalizerVersion = 56

// buildNormalizerData returns nfkc.nrm, which verifying a signed jar needs to compare X.500 names. It normalizes
// code points below U+00A0, which never change. Every other one refers to a mapping that the file does not have, so
// the normalizer throws and does not return a wrong result.
func buildNormalizerData(version int) []byte {
	const (
		firstMapped                            = 0xa0
		minYesNo, minMappingsOnly, minNoNo     = 2, 4, 8
		missingMapping, limitNoNo, minMaybeYes = 0x10, 0x100, 0xfc00
		indexCount, smallFCDSize               = 20, 256
		trieIndexLength, trieDataLength        = 2112, 196
	)
	// A 16-bit UTrie2 in which every block has the same value.
	trie := slices.Concat(
		[]byte("2irT"),
		encodeValues([]uint16{0, trieIndexLength, trieDataLength >> 2, 0xffff, trieIndexLength, 0}),
		encodeValues(slices.Repeat([]uint16{trieIndexLength >> 2}, trieIndexLength)),
		encodeValues(slices.Repeat([]uint16{missingMapping}, trieDataLength)))
	trieEnd := uint32(4*indexCount + len(trie))
	end := trieEnd + smallFCDSize
	// The order is that of the IX_ constants of Normalizer2Impl.
	indexes := [indexCount]uint32{
		4 * indexCount, trieEnd, trieEnd, end, end, end, end, end, firstMapped, firstMapped,
		minYesNo, minNoNo, limitNoNo, minMaybeYes, minMappingsOnly, limitNoNo, limitNoNo, limitNoNo, firstMapped,
	}
	formatVersion := byte(2)
	if version >= 60 {
		formatVersion = 3
	}
	return prependHeader("Nrm2", formatVersion, slices.Concat(encodeValues(indexes[:]), trie, make([]byte, smallFCDSize)))
}
