package apk

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf16"
)

// The chunk types of binary XML, from ResourceTypes.h.
const (
	chunkStringPool     = 0x0001
	chunkXML            = 0x0003
	chunkStartNamespace = 0x0100
	chunkEndNamespace   = 0x0101
	chunkStartElement   = 0x0102
	chunkEndElement     = 0x0103
	chunkText           = 0x0104
	chunkResourceMap    = 0x0180

	noString = 0xffffffff
	attrSize = 20
)

var le = binary.LittleEndian

func encodeU32s(values ...uint32) []byte {
	b, _ := binary.Append(nil, le, values) // fails only for a type without a fixed size
	return b
}

func appendU16s(b []byte, values ...uint16) []byte {
	b, _ = binary.Append(b, le, values)
	return b
}

func encodeChunk(kind uint32, header []byte, body ...[]byte) []byte {
	rest := slices.Concat(body...)
	return slices.Concat(encodeU32s(kind|uint32(8+len(header))<<16, uint32(8+len(header)+len(rest))), header, rest)
}

// poolEntry is an entry of the string pool. An attribute's name is tied to its resource id by position.
type poolEntry struct {
	text string
	id   uint32
}

type xmlEncoder struct {
	attrs   map[*Element][]binaryAttr
	strings []poolEntry
	index   map[poolEntry]uint32
	nodes   []byte
}

// EncodeManifest compiles a tree to the binary form of AndroidManifest.xml.
func EncodeManifest(root *Element) ([]byte, error) {
	x := xmlEncoder{attrs: map[*Element][]binaryAttr{}, index: map[poolEntry]uint32{}}
	if err := x.compileAttrs(root, 1); err != nil {
		return nil, fmt.Errorf("%s: %w", manifestName, err)
	}
	var ids []byte
	for _, s := range x.strings {
		ids = le.AppendUint32(ids, s.id)
	}
	namespace := encodeU32s(x.internString("android", 0), x.internString(androidURI, 0))
	x.writeNode(chunkStartNamespace, namespace)
	x.writeElement(root)
	x.writeNode(chunkEndNamespace, namespace)
	return encodeChunk(chunkXML, nil, x.encodeStringPool(), encodeChunk(chunkResourceMap, nil, ids), x.nodes), nil
}

// compileAttrs compiles the attributes of e and its descendants, and adds the names that have resource ids to the
// start of the string pool.
func (x *xmlEncoder) compileAttrs(e *Element, depth int) error {
	if depth > maxDepth {
		return errTooDeep
	}
	if len(e.Attrs) > 0xffff {
		return fmt.Errorf("<%s> has too many attributes", e.Name)
	}
	attrs := make([]binaryAttr, len(e.Attrs))
	for i, a := range e.Attrs {
		var err error
		if attrs[i], err = a.compile(); err != nil {
			return fmt.Errorf("<%s>: %w", e.Name, err)
		}
	}
	// Android finds attributes by merging two lists in order of id. Those without one go last.
	slices.SortStableFunc(attrs, func(a, b binaryAttr) int { return cmp.Compare(a.id-1, b.id-1) })
	for _, a := range attrs {
		if a.id != 0 {
			x.internString(a.name, a.id)
		}
	}
	x.attrs[e] = attrs
	for _, child := range e.Children {
		if err := x.compileAttrs(child, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (x *xmlEncoder) internString(text string, id uint32) uint32 {
	s := poolEntry{text, id}
	if _, ok := x.index[s]; !ok {
		x.index[s], x.strings = uint32(len(x.strings)), append(x.strings, s)
	}
	return x.index[s]
}

func (x *xmlEncoder) writeNode(kind uint32, body []byte) {
	const line = 1
	x.nodes = append(x.nodes, encodeChunk(kind, encodeU32s(line, noString), body)...)
}

func (x *xmlEncoder) writeElement(e *Element) {
	name := x.internString(e.Name, 0)
	body := encodeU32s(noString, name, attrSize|attrSize<<16, uint32(len(x.attrs[e])), 0)
	for _, a := range x.attrs[e] {
		uri, raw := uint32(noString), uint32(noString)
		if a.uri != "" {
			uri = x.internString(a.uri, 0)
		}
		if a.dataType == typeString {
			raw = x.internString(a.text, 0)
			a.data = raw
		}
		body = append(body, encodeU32s(uri, x.internString(a.name, a.id), raw, 8|uint32(a.dataType)<<24, a.data)...)
	}
	x.writeNode(chunkStartElement, body)
	for _, child := range e.Children {
		x.writeElement(child)
	}
	x.writeNode(chunkEndElement, encodeU32s(noString, name))
}

func (x *xmlEncoder) encodeStringPool() []byte {
	var offsets, data []byte
	for _, s := range x.strings {
		offsets = le.AppendUint32(offsets, uint32(len(data)))
		units := utf16.Encode([]rune(s.text))
		if len(units) > 0x7fff {
			data = le.AppendUint16(data, 0x8000|uint16(len(units)>>16))
		}
		data = appendU16s(appendU16s(data, uint16(len(units))), append(units, 0)...)
	}
	const headerSize = 28
	header := encodeU32s(uint32(len(x.strings)), 0, 0, uint32(headerSize+len(offsets)), 0)
	return encodeChunk(chunkStringPool, header, offsets, data, make([]byte, len(data)%4))
}
