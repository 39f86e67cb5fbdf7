package icu

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"unicode/utf16"
)

// Resource types, from uresdata.h. A resource is its type and its offset in 32-bit words.
const (
	resString    = 0 << 28
	resTable     = 2 << 28
	resInt       = 7 << 28
	resArray     = 8 << 28
	resIntVector = 14 << 28
)

// bundleWriter writes a .res file of format 2: the root resource, indexes, keys, resources.
type bundleWriter struct {
	data     []byte
	keys     map[string]uint16
	maxTable int
}

// compileBundle compiles one of the embedded files. An array of numbers is an integer vector.
func compileBundle(text []byte) []byte {
	var root any
	if err := json.Unmarshal(text, &root); err != nil {
		panic(err)
	}
	const indexes = 7
	w := bundleWriter{data: make([]byte, 4+4*indexes), keys: map[string]uint16{}}
	w.addKeys(root)
	w.data = padToMultiple(w.data, 4)
	keysTop := uint32(len(w.data) / 4)
	resource := w.addResource(root)
	top := uint32(len(w.data) / 4)
	copy(w.data, encodeValues([]uint32{resource, indexes, keysTop, top, top, uint32(w.maxTable), 0, keysTop}))
	return prependHeader("ResB", 2, w.data)
}

func (w *bundleWriter) addKeys(value any) {
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			w.addKeys(item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if _, ok := w.keys[key]; !ok {
				w.keys[key] = uint16(len(w.data))
				w.data = append(append(w.data, key...), 0)
			}
			w.addKeys(value[key])
		}
	}
}

// addResource writes a value after the values in it, and returns its resource.
func (w *bundleWriter) addResource(value any) uint32 {
	var items []uint32
	switch value := value.(type) {
	case float64:
		return resInt | uint32(value)
	case string:
		units := utf16.Encode([]rune(value))
		return resString | w.appendWords(uint32(len(units)), append(units, 0))
	case []any:
		kind := uint32(resArray)
		for _, item := range value {
			if number, ok := item.(float64); ok {
				kind, items = resIntVector, append(items, uint32(number))
			} else {
				items = append(items, w.addResource(item))
			}
		}
		return kind | w.appendWords(uint32(len(items)), items)
	case map[string]any:
		head := []uint16{uint16(len(value))}
		for _, key := range slices.Sorted(maps.Keys(value)) {
			head, items = append(head, w.keys[key]), append(items, w.addResource(value[key]))
		}
		w.maxTable = max(w.maxTable, len(items))
		return resTable | w.appendWords(head, items)
	}
	panic(fmt.Sprintf("a bundle cannot hold %T", value))
}

// appendWords appends each part, padded to a word, and returns the offset of the first.
func (w *bundleWriter) appendWords(parts ...any) uint32 {
	at := len(w.data) / 4
	for _, part := range parts {
		w.data = padToMultiple(append(w.data, encodeValues(part)...), 4)
	}
	return uint32(at)
}
