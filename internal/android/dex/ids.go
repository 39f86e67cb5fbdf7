package dex

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"sort"
	"strings"
	"unicode/utf8"
	"unsafe"
)

func (f *File) CountIDs(kind IndexKind) int { return int(f.ids[kind].Count) }

// HasIndex reports whether the id table kind has entry i. The accessors return zero values for an index that is out of
// range, so check an index from an instruction first.
func (f *File) HasIndex(kind IndexKind, i uint32) bool { return i < f.ids[kind].Count }

func (f *File) getIDItem(kind IndexKind, i uint32) []byte {
	return f.data[f.ids[kind].Offset+i*idSizes[kind]:]
}

// String returns string i as UTF-8, in which an unpaired surrogate keeps its three bytes (as in WTF-8).
func (f *File) String(i uint32) string {
	if !f.HasIndex(IndexString, i) {
		return ""
	}
	s, units := f.readStringData(i)
	if len(s) == units || utf8.ValidString(s) {
		return s
	}
	converted, ok := f.converted.Load(i)
	if !ok {
		converted, _ = f.converted.LoadOrStore(i, DecodeUTF16(EncodeUTF16(s)))
	}
	return converted.(string)
}

// readStringData returns the Modified UTF-8 bytes of string i, and its declared length in UTF-16 code units.
func (f *File) readStringData(i uint32) (text string, units int) {
	b := f.data[le.Uint32(f.getIDItem(IndexString, i)):]
	n, size := uint64(b[0]), 1
	if n >= 0x80 {
		n, size = binary.Uvarint(b) // checked by Parse
	}
	b = b[size:]
	return unsafe.String(unsafe.SliceData(b), bytes.IndexByte(b, 0)), int(n)
}

// Type returns the descriptor of type i.
func (f *File) Type(i uint32) string {
	if uint(i) >= uint(len(f.types)) {
		return ""
	}
	return f.types[i]
}

// TypeList is a view of a list of type indexes.
type TypeList []byte

func (l TypeList) Len() int { return len(l) / 2 }

func (l TypeList) At(i int) uint32 { return uint32(le.Uint16(l[2*i:])) }

func (f *File) readTypeList(off uint32) (TypeList, error) {
	if off == 0 {
		return nil, nil
	}
	c := f.newCursor(off)
	list := TypeList(c.ReadBytes(2 * uint64(c.ReadU32())))
	for i := range list.Len() {
		c.checkIndex(IndexType, list.At(i))
	}
	return list, c.Err
}

// readProtoID returns the indexes of proto i, which must be in range.
func (f *File) readProtoID(i uint32) (returnType uint32, params TypeList) {
	id := f.getIDItem(IndexProto, i)
	if off := le.Uint32(id[8:]); off != 0 { // checked by Parse
		params = f.data[off+4:][:2*le.Uint32(f.data[off:])]
	}
	return le.Uint32(id[4:]), params
}

// Proto returns proto i as a descriptor. The result is cached.
func (f *File) Proto(i uint32) Proto {
	if !f.HasIndex(IndexProto, i) {
		return ""
	}
	if p := f.protos[i].Load(); p != nil {
		return *p
	}
	returnType, params := f.readProtoID(i)
	p := NewProto(f.Type(returnType), f.resolveTypes(params)...)
	f.protos[i].Store(&p)
	return p
}

func (f *File) resolveTypes(list TypeList) (names []string) {
	for i := range list.Len() {
		names = append(names, f.Type(list.At(i)))
	}
	return names
}

// FieldID is a field_id_item.
type FieldID struct{ Class, Type, Name uint32 }

// MethodID is a method_id_item.
type MethodID struct{ Class, Proto, Name uint32 }

func (f *File) readMemberID(kind IndexKind, i uint32) (class, signature, name uint32) {
	if !f.HasIndex(kind, i) {
		return NoIndex, NoIndex, NoIndex
	}
	id := f.getIDItem(kind, i)
	return uint32(le.Uint16(id)), uint32(le.Uint16(id[2:])), le.Uint32(id[4:])
}

// makeMemberSortKey returns the key by which the field and method tables are sorted.
func makeMemberSortKey(class, signature, name uint32) uint64 {
	return uint64(class)<<48 | uint64(name)<<16 | uint64(signature)
}

// FieldID returns the indexes of field i, or NoIndex throughout if there is none.
func (f *File) FieldID(i uint32) (id FieldID) {
	id.Class, id.Type, id.Name = f.readMemberID(IndexField, i)
	return id
}

// MethodID returns the indexes of method i, or NoIndex throughout if there is none.
func (f *File) MethodID(i uint32) (id MethodID) {
	id.Class, id.Proto, id.Name = f.readMemberID(IndexMethod, i)
	return id
}

// Field returns field i by name.
func (f *File) Field(i uint32) FieldRef {
	id := f.FieldID(i)
	return FieldRef{f.Type(id.Class), f.String(id.Name), f.Type(id.Type)}
}

// Method returns method i by name.
func (f *File) Method(i uint32) MethodRef {
	id := f.MethodID(i)
	return MethodRef{f.Type(id.Class), f.String(id.Name), f.Proto(id.Proto)}
}

func (f *File) findID(kind IndexKind, compare func(i uint32) int) (uint32, bool) {
	i, ok := sort.Find(f.CountIDs(kind), func(i int) int { return compare(uint32(i)) })
	return uint32(i), ok
}

func (f *File) FindType(descriptor string) (uint32, bool) {
	return f.findID(IndexType, func(i uint32) int { return compareStrings(descriptor, f.Type(i)) })
}

func (f *File) FindField(r FieldRef) (uint32, bool) {
	return f.findMember(IndexField, r.Class, r.Name, func(typ uint32) int { return compareStrings(r.Type, f.Type(typ)) })
}

func (f *File) FindMethod(r MethodRef) (uint32, bool) {
	return f.findMember(IndexMethod, r.Class, r.Name, func(i uint32) int { return compareProtos(r.Proto, f.Proto(i)) })
}

// findMember does a binary search of the field or method ids. Each comparison stops at the first differing component.
func (f *File) findMember(kind IndexKind, class, name string, compareSignature func(uint32) int) (uint32, bool) {
	return f.findID(kind, func(i uint32) int {
		classIndex, signature, nameIndex := f.readMemberID(kind, i)
		if order := compareStrings(class, f.Type(classIndex)); order != 0 {
			return order
		}
		if order := compareStrings(name, f.String(nameIndex)); order != 0 {
			return order
		}
		return compareSignature(signature)
	})
}

func compareFields(a, b FieldRef) int {
	return cmp.Or(compareStrings(a.Class, b.Class), compareStrings(a.Name, b.Name), compareStrings(a.Type, b.Type))
}

func compareMethods(a, b MethodRef) int {
	if c := cmp.Or(compareStrings(a.Class, b.Class), compareStrings(a.Name, b.Name)); c != 0 {
		return c
	}
	return compareProtos(a.Proto, b.Proto)
}

// compareProtos orders by return type and then by parameters. No descriptor is a prefix of another, so
// the parameters can be compared as one string.
func compareProtos(a, b Proto) int {
	aParams, aReturn, _ := strings.Cut(string(a), ")")
	bParams, bReturn, _ := strings.Cut(string(b), ")")
	return cmp.Or(compareStrings(aReturn, bReturn), compareStrings(aParams, bParams))
}
