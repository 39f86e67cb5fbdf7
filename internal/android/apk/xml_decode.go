package apk

import (
	"errors"
	"fmt"
)

// maxManifestSize limits a compiled XML file, and the text that its strings may add up to.
const maxManifestSize = 16 << 20

const (
	chunkHeaderSize = 8
	// protobufElementTag starts an XmlNode that has an element.
	protobufElementTag = 0x0a
)

type xmlDecoder struct {
	treeBuilder
	*stringPool
	ids []byte
}

// readChunk returns a chunk's type, the rest of its header, and its body.
func readChunk(r *reader) (kind uint64, header, body *reader) {
	kind, headerSize, size := r.readUint(2), r.readUint(2), r.readUint(4)
	return kind, r.readSlice(headerSize - chunkHeaderSize), r.readSlice(size - headerSize)
}

// decodeXML parses a compiled XML file, in the binary form of an APK or the protobuf form of a bundle.
func decodeXML(data []byte) (*Element, error) {
	if len(data) > maxManifestSize {
		return nil, fmt.Errorf("the file is larger than the limit of %d bytes", maxManifestSize)
	}
	if len(data) > 0 && data[0] == protobufElementTag {
		return decodeProtobufXML(data)
	}
	r := newReader(data)
	kind, _, document := readChunk(r)
	if kind != chunkXML {
		return nil, errors.New("not binary XML")
	}
	x := xmlDecoder{stringPool: newEmptyStringPool(r, 4*maxManifestSize)}
	for document.hasMore() {
		switch kind, header, body := readChunk(document); kind {
		case chunkStringPool:
			x.readChunk(header, body)
		case chunkText:
			x.addText(x.getString(body.readU32()))
		case chunkResourceMap:
			x.ids = body.data
		case chunkStartElement:
			r.fail(x.startElement(x.decodeElement(body)))
		case chunkEndElement:
			x.endElement()
		}
	}
	if *r.err != nil {
		return nil, *r.err
	}
	return x.getRoot()
}

func (x *xmlDecoder) decodeElement(body *reader) *Element {
	head := body.forkAt(4)
	e := &Element{Name: x.getString(head.readU32())}
	attrs, size, count := body.forkAt(head.readUint(2)), head.readUint(2), head.readUint(2)
	for ; count > 0 && *body.err == nil; count-- {
		r := attrs.readSlice(size)
		uri, name, _, dataType, data := r.readU32(), r.readU32(), r.readU32(), uint8(r.readU32()>>24), r.readU32()
		c := binaryAttr{uri: x.getString(uri), name: x.getString(name), dataType: dataType, data: data}
		if uint64(name) < uint64(len(x.ids)/4) {
			c.id = le.Uint32(x.ids[4*name:])
		}
		if dataType == typeString {
			c.data, c.text = 0, x.getString(data)
		}
		e.Attrs = append(e.Attrs, c.formatAttr())
	}
	return e
}
