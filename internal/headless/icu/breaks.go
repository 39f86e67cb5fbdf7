package icu

import "encoding/binary"

// buildSentenceRules writes break rules by which any text is one sentence, in the layout of
// rbbidata.h. libcore loads no locale without them: it capitalizes "yesterday".
func buildSentenceRules(version int) []byte {
	const categories, accepting = 4, 0xffff
	// The rows are the stop state, the start state, and one that takes every character.
	states := encodeValues([]uint32{3, 2 * (4 + categories), 0, 0},
		[][4 + categories]uint16{{}, {4: 2}, {0: accepting, 4: 2}})
	// A trie of zeros puts every character in category 0.
	const index, data = 2112, 256
	format, trie := byte(3), encodeValues([]uint32{0x54726965, 0x25, index, data}) // UTrie
	if version >= 60 {
		format, trie = 4, encodeValues(uint32(0x54726932), []uint16{0, index, data / 4, 0, 0, 0}) // UTrie2
	}
	trie = append(trie, make([]byte, 2*(index+data))...)
	noSource, oneStatus := make([]byte, 2), encodeValues([]uint32{1, 0})

	body := make([]byte, 96)
	header := []uint32{0xb1a0, uint32(format), 0, categories}
	for _, section := range [][]byte{states, states, states, states, trie, noSource, oneStatus} {
		header = append(header, uint32(len(body)), uint32(len(section)))
		body = padToMultiple(append(body, section...), 8)
	}
	header[2] = uint32(len(body))
	copy(body, encodeValues(header))
	return prependHeader("Brk ", format, body)
}

// encodeValues concatenates values of fixed size.
func encodeValues(values ...any) (data []byte) {
	for _, value := range values {
		data, _ = binary.Append(data, le, value)
	}
	return data
}
