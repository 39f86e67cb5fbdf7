package apk

import (
	"bytes"
	"errors"
	"fmt"
)

// The chunk types of resources.arsc, from ResourceTypes.h.
const (
	chunkTable   = 0x0002
	chunkPackage = 0x0200
	chunkType    = 0x0201
)

// maxTableItems limits the items of one resources.arsc. An entry that several ids share counts each time.
const maxTableItems = 8 << 20

// tableValue is the value of a resource in one configuration.
type tableValue struct {
	id             uint32
	typeName, name string
	configuration  []byte
	isCompound     bool
	items          []binaryAttr // the id of each is its key within a compound value
}

// resourceTable calls visit for each value of a table. visit must not retain the items.
type resourceTable func(visit func(tableValue)) error

// parseBinaryTable parses a resources.arsc, each time that its result is called.
func parseBinaryTable(data []byte) (resourceTable, error) {
	if kind, _, _ := readChunk(newReader(data)); kind != chunkTable {
		return nil, errors.New("not a resource table")
	}
	return func(visit func(tableValue)) error {
		r := newReader(data)
		d := tableDecoder{visit: visit, values: newEmptyStringPool(r, maxTableText)}
		for _, _, table := readChunk(r); table.hasMore(); {
			switch kind, header, body := readChunk(table); kind {
			case chunkStringPool:
				d.values.readChunk(header, body)
			case chunkPackage:
				d.readPackage(header, body)
			}
		}
		return *r.err
	}, nil
}

type tableDecoder struct {
	visit               func(tableValue)
	values, types, keys *stringPool
	items               []binaryAttr
	itemCount           int
}

func (d *tableDecoder) readPackage(header, body *reader) {
	const typeIDOffsetPosition = 4 + 256 + 16 // after the id, the name, and two pools' offsets and counts
	var typeIDOffset uint32
	if len(header.data) > typeIDOffsetPosition {
		typeIDOffset = header.forkAt(typeIDOffsetPosition).readU32()
	}
	packageID := header.readU32()
	d.types, d.keys = newEmptyStringPool(body, maxTableText), newEmptyStringPool(body, maxTableText)
	for pools := []*stringPool{d.types, d.keys}; body.hasMore(); {
		switch kind, header, chunk := readChunk(body); {
		case kind == chunkStringPool && len(pools) > 0:
			pools[0].readChunk(header, chunk)
			pools = pools[1:]
		case kind == chunkType:
			d.readType(packageID, typeIDOffset, header, chunk)
		}
	}
	d.values.requestedSize += d.types.requestedSize + d.keys.requestedSize // the limit is for the entire table
	d.values.getString(noString)
}

// readType reads the entries of one type in one configuration.
func (d *tableDecoder) readType(packageID, typeIDOffset uint32, header, offsets *reader) {
	const flagSparse, flagOffset16, noOffset16, maxConfigurationSize = 1, 2, 0xffff, 256
	headerSize := uint64(chunkHeaderSize + len(header.data))
	typeID, flags, _ := uint32(header.readUint(1)), header.readUint(1), header.readUint(2)
	count, start, _ := header.readUint(4), header.readUint(4), header.readU32()
	entries := offsets.forkAt(start - headerSize)
	// The size of a configuration depends on the version of aapt2, and a new field is zero by default.
	value := tableValue{typeName: d.types.getString(typeID - 1 - typeIDOffset),
		configuration: bytes.TrimRight(header.data[:min(len(header.data), maxConfigurationSize)], "\x00")}
	for i := uint64(0); i < count && *offsets.err == nil; i++ {
		index, offset, isPresent := i, uint64(0), true
		switch {
		case flags&flagSparse != 0:
			index, offset = offsets.readUint(2), 4*offsets.readUint(2)
		case flags&flagOffset16 != 0:
			offset = 4 * offsets.readUint(2)
			isPresent = offset != 4*noOffset16
		default:
			offset = offsets.readUint(4)
			isPresent = offset != noString
		}
		if isPresent {
			value.id = packageID<<24 | typeID<<16 | uint32(uint16(index))
			d.readEntry(value, entries.forkAt(offset))
		}
	}
}

func (d *tableDecoder) readEntry(value tableValue, r *reader) {
	const flagComplex, flagCompact = 1, 8
	entry := *r
	size, flags, key := entry.readUint(2), entry.readUint(2), entry.readU32()
	d.items = d.items[:0]
	readItem := func(key uint32) {
		dataType := uint8(r.readU32() >> 24)
		d.addItem(r, key, dataType, r.readU32())
	}
	switch {
	case flags&flagCompact != 0: // the key is in the size field, and the data in the key field
		d.addItem(r, 0, uint8(flags>>8), key)
		key = uint32(size)
	case flags&flagComplex != 0:
		value.isCompound = true
		d.addItem(r, 0, typeReference, entry.readU32())
		r.readBytes(size)
		for count := entry.readU32(); count > 0 && *r.err == nil; count-- {
			readItem(r.readU32())
		}
	default:
		r.readBytes(size)
		readItem(0)
	}
	value.name, value.items = d.keys.getString(key), d.items
	if *r.err == nil {
		d.visit(value)
	}
}

func (d *tableDecoder) addItem(r *reader, key uint32, dataType uint8, data uint32) {
	item := binaryAttr{id: key, dataType: dataType, data: data}
	if dataType == typeString {
		item.data, item.text = 0, d.values.getString(data)
	}
	d.items, d.itemCount = append(d.items, item), d.itemCount+1
	if d.itemCount > maxTableItems {
		r.fail(fmt.Errorf("more values than the limit of %d", maxTableItems))
	}
}
