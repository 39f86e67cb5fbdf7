package dex

import (
	"cmp"
	"hash/adler32"
	"unicode/utf8"
)

// Verify performs the checks of DexFileVerifier and dexSwapAndVerify that all Android releases share: the checksum,
// the header, the map list, the string encoding and the order of the id tables. The Find methods can miss entries in a
// file that fails them.
func (f *File) Verify() error {
	for _, check := range []func() error{f.VerifyChecksum, f.verifyHeader, f.verifyMap, f.verifyOrder, f.verifyClassDefs} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// VerifyChecksum compares the contents of the file with Checksum.
func (f *File) VerifyChecksum() error {
	if sum := adler32.Checksum(f.data[12:]); sum != f.Checksum() {
		return newFormatError(8, "bad checksum (%08x, expected %08x)", sum, f.Checksum())
	}
	return nil
}

func (f *File) verifyHeader() error {
	if f.trailing > 0 {
		return newFormatError(32, "the header states %d bytes, but there are %d", len(f.data), len(f.data)+f.trailing)
	}
	if size := le.Uint32(f.data[36:]); size != HeaderSize {
		return newFormatError(36, "a header of %d bytes, expected %d", size, HeaderSize)
	}
	return nil
}

func (f *File) verifyMap() error {
	r := Reader{Data: f.data}
	listed, last := map[Section]Table{}, int64(-1)
	for section, t := range r.ReadMapList {
		_, isDuplicate := listed[section]
		isMisplaced := int(t.Offset) >= len(f.data) || section.AlignOffset(t.Offset) != t.Offset
		if isDuplicate || int64(t.Offset) <= last || isMisplaced {
			r.Fail("the map's section %#04x is repeated, out of order, out of bounds or misaligned", section)
			break
		}
		listed[section], last = t, int64(t.Offset)
	}
	stated := [SectionCallSites]Table{SectionHeader: {1, 0}, SectionClassDefs: f.classes}
	copy(stated[SectionStringIDs:], f.ids[IndexString:IndexCallSite])
	for section, t := range stated {
		if t.Count > 0 && listed[Section(section)] != t {
			r.Fail("the map and the header disagree on section %#04x", section)
		}
	}
	return r.Err
}

func (f *File) verifyOrder() error {
	var previous string
	for i := range f.ids[IndexString].Count {
		s := f.String(i)
		if !f.isValidMUTF8(i) {
			offset := le.Uint32(f.getIDItem(IndexString, i))
			return newFormatError(offset, "string %d is not Modified UTF-8 of the stated length", i)
		}
		if i > 0 && compareStrings(previous, s) >= 0 {
			return f.newOrderError(IndexString, i)
		}
		previous = s
	}
	for kind := IndexType; kind <= IndexMethod; kind++ {
		for i := uint32(1); f.HasIndex(kind, i); i++ {
			if f.compareIDs(kind, i-1, i) >= 0 {
				return f.newOrderError(kind, i)
			}
		}
	}
	return nil
}

func (f *File) isValidMUTF8(i uint32) bool {
	text, units := f.readStringData(i)
	if len(text) == units && utf8.ValidString(text) && utf8.RuneCountInString(text) == units {
		return true
	}
	var expected, actual Buffer
	expected.writeStringData(text)
	actual.WriteULEB(uint32(units))
	return string(expected) == string(actual)+text+"\x00"
}

func (f *File) newOrderError(kind IndexKind, i uint32) error {
	return newFormatError(f.ids[kind].Offset+i*idSizes[kind], "%v %d is out of order", kind, i)
}

func (f *File) compareIDs(kind IndexKind, i, j uint32) int {
	switch kind {
	case IndexType:
		return cmp.Compare(le.Uint32(f.getIDItem(kind, i)), le.Uint32(f.getIDItem(kind, j)))
	case IndexProto:
		aReturn, a := f.readProtoID(i)
		bReturn, b := f.readProtoID(j)
		order := cmp.Compare(aReturn, bReturn)
		for k := 0; order == 0 && k < min(a.Len(), b.Len()); k++ {
			order = cmp.Compare(a.At(k), b.At(k))
		}
		return cmp.Or(order, cmp.Compare(a.Len(), b.Len()))
	}
	return cmp.Compare(makeMemberSortKey(f.readMemberID(kind, i)), makeMemberSortKey(f.readMemberID(kind, j)))
}

func (f *File) verifyClassDefs() error {
	defined := make([]bool, f.CountIDs(IndexType))
	for i := range f.NumClasses() {
		def := f.ClassDef(i)
		if defined[def.Type] {
			return newFormatError(def.Offset, "class %s is defined twice", ToJavaName(f.Type(def.Type)))
		}
		defined[def.Type] = true
	}
	return nil
}
