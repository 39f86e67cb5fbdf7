package artprofile

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// ParseBinary parses data, a binary profile of the APK archive. See ParseBinaryForDex.
func ParseBinary(data []byte, archive *apk.Archive) (Profile, error) {
	files, err := parseDexFiles(archive)
	if err != nil {
		return Profile{}, err
	}
	return ParseBinaryForDex(data, files)
}

// ParseBinaryForDex parses data, a binary profile of files. As in ART, empty data is an empty profile, and a record
// for another dex file, or for another build of one, is ignored. Only hot methods are returned.
func ParseBinaryForDex(data []byte, files []Dex) (p Profile, err error) {
	if len(data) == 0 {
		return p, nil
	}
	d := decoder{remainingSize: MaxSize}
	r := d.newReader(data)
	if string(r.ReadBytes(uint64(len(Magic)))) != Magic {
		return p, errors.New("not a binary ART profile")
	}
	switch d.version = version(r.ReadBytes(uint64(len(version001)))); d.version {
	case version001, version005, version009, version010:
		d.readRecords(r)
	case version015:
		d.readSections(r)
	default:
		return p, fmt.Errorf("the profile has version %q; expected 001, 005, 009, 010 or 015", d.version)
	}
	d.finishReader(r)
	files = slices.Clone(files)
	for _, record := range d.records {
		if i := slices.IndexFunc(files, func(f Dex) bool { return f.CRC == record.crc }); i >= 0 && d.err == nil {
			d.err = d.resolveRecord(&p, record, files[i].File)
			files = slices.Delete(files, i, i+1)
		}
	}
	if d.err != nil {
		return Profile{}, fmt.Errorf("the profile is truncated or corrupt: %w", d.err)
	}
	return p, nil
}

// decoder keeps its first error in err.
type decoder struct {
	version          version
	records          []record
	extraDescriptors []string
	remainingSize    uint32 // of MaxSize, for the contents of sections
	err              error
}

func (d *decoder) newReader(data []byte) *dex.Reader { return &dex.Reader{Data: data, Err: d.err} }

func hasMore(r *dex.Reader) bool { return r.Err == nil && int(r.Offset) < len(r.Data) }

// finishReader records the error of r, which must be at its end.
func (d *decoder) finishReader(r *dex.Reader) {
	if hasMore(r) {
		r.Fail("data follows the last record")
	}
	if malformed, ok := errors.AsType[*dex.FormatError](r.Err); ok && d.err == nil {
		d.err = errors.New(malformed.Reason)
	}
}

// reserveSize counts size against MaxSize, and reports whether it is within the limit.
func (d *decoder) reserveSize(size uint32) bool {
	if d.err == nil && size > d.remainingSize {
		d.err = fmt.Errorf("it expands past the limit of %d bytes", MaxSize)
	}
	d.remainingSize -= min(size, d.remainingSize)
	return d.err == nil
}

// decompress returns a reader of the size bytes that compressed expands to.
func (d *decoder) decompress(compressed []byte, size uint32) *dex.Reader {
	if !d.reserveSize(size) {
		return d.newReader(nil)
	}
	var data []byte
	reader, err := zlib.NewReader(bytes.NewReader(compressed))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(reader, int64(size)+1))
	}
	if err == nil && len(data) != int(size) {
		err = fmt.Errorf("the compressed data does not expand to the stated %d bytes", size)
	}
	d.err = err
	return d.newReader(data)
}

// readRecords reads a version before 015.
func (d *decoder) readRecords(r *dex.Reader) {
	countSize := 1
	if d.version == version001 {
		countSize = 2
	}
	count := r.ReadUint(countSize)
	if d.version >= version009 {
		size, compressedSize := r.ReadU32(), r.ReadU32()
		compressed := r.ReadBytes(uint64(compressedSize))
		d.finishReader(r)
		r = d.decompress(compressed, size)
	}
	d.readRecordList(r, count)
}

func (d *decoder) readRecordList(r *dex.Reader, count uint64) {
	var bodyReaders []func()
	for i := 0; i < int(count) && r.Err == nil; i++ {
		var header record
		var classCount uint16
		var methodsSize uint32
		keySize := r.ReadU16()
		if d.version == version001 {
			methodsSize, classCount = 2*uint32(r.ReadU16()), r.ReadU16()
		} else {
			classCount, methodsSize = r.ReadU16(), r.ReadU32()
		}
		header.crc = r.ReadU32()
		if d.version >= version009 {
			header.methodCount = r.ReadU32()
		}
		r.ReadBytes(uint64(keySize))
		d.records = append(d.records, header)
		readBody := func() {
			d.records[i].methods = d.readMethods(d.newReader(r.ReadBytes(uint64(methodsSize))))
			d.records[i].classes = d.readIndexes(r, classCount)
			r.ReadBytes(header.getBitmapSize(bitmapFlagCount))
		}
		if d.version == version010 {
			bodyReaders = append(bodyReaders, readBody)
		} else {
			readBody()
		}
	}
	for _, readBody := range bodyReaders {
		readBody()
	}
	d.finishReader(r)
}

// readIndex reads the index that follows previous.
func (d *decoder) readIndex(r *dex.Reader, previous []uint16) uint16 {
	if d.version < version009 || len(previous) == 0 {
		return r.ReadU16()
	}
	return previous[len(previous)-1] + r.ReadU16()
}

func (d *decoder) readIndexes(r *dex.Reader, count uint16) (indexes []uint16) {
	for ; count > 0 && r.Err == nil; count-- {
		indexes = append(indexes, d.readIndex(r, indexes))
	}
	return indexes
}

// readMethods reads hot methods up to the end of r.
func (d *decoder) readMethods(r *dex.Reader) (methods []uint16) {
	for hasMore(r) {
		methods = append(methods, d.readIndex(r, methods))
		if d.version != version001 {
			d.skipInlineCaches(r)
		}
	}
	d.finishReader(r)
	return methods
}

func (d *decoder) skipInlineCaches(r *dex.Reader) {
	const missingTypes, megamorphic = 6, 7
	for cacheCount := r.ReadU16(); cacheCount > 0 && r.Err == nil; cacheCount-- {
		r.ReadU16() // the dex pc
		switch count := r.ReadU8(); {
		case count == missingTypes, count == megamorphic:
		case d.version == version015:
			r.ReadBytes(2 * uint64(count))
		default: // the classes are grouped by dex file
			for range count {
				r.ReadU8()
				r.ReadBytes(2 * uint64(r.ReadU8()))
			}
		}
	}
}

// readSections reads version 015. Like ART, it skips sections of unknown types.
func (d *decoder) readSections(file *dex.Reader) {
	for count := file.ReadU32(); count > 0 && file.Err == nil && d.err == nil; count-- {
		kind, offset, size, inflatedSize := file.ReadU32(), file.ReadU32(), file.ReadU32(), file.ReadU32()
		data := (&dex.Reader{Data: file.Data, Offset: offset}).ReadBytes(uint64(size))
		if len(data) != int(size) {
			file.Fail("section %d runs past the end of the file", kind)
		}
		if file.Err != nil || kind > sectionMethods || !d.reserveSize(size) {
			continue
		}
		r := d.newReader(data)
		if inflatedSize > 0 {
			r = d.decompress(data, inflatedSize)
		}
		d.readSection(kind, r)
		d.finishReader(r)
	}
	file.Offset = uint32(len(file.Data))
}

// maxTableSize is the limit on the dex files and on the extra descriptors, which have 16-bit indexes.
const maxTableSize = 1 << 16

func (d *decoder) readSection(kind uint32, r *dex.Reader) {
	switch kind {
	case sectionDexFiles:
		for count := r.ReadU16(); count > 0 && r.Err == nil; count-- {
			d.records = append(d.records, record{crc: r.ReadU32(), typeCount: r.ReadU32(), methodCount: r.ReadU32()})
			r.ReadBytes(uint64(r.ReadU16()))
		}
	case sectionExtraDescriptors:
		for count := r.ReadU16(); count > 0 && r.Err == nil; count-- {
			d.extraDescriptors = append(d.extraDescriptors, string(r.ReadBytes(uint64(r.ReadU16()))))
		}
	}
	if max(len(d.records), len(d.extraDescriptors)) > maxTableSize {
		r.Fail("more than %d dex files or extra descriptors", maxTableSize)
	}
	for kind >= sectionClasses && hasMore(r) && d.err == nil {
		index := int(r.ReadU16())
		if index >= len(d.records) {
			r.Fail("dex file index %d is out of range", index)
			return
		}
		record := &d.records[index]
		if kind == sectionClasses {
			record.classes = append(record.classes, d.readIndexes(r, r.ReadU16())...)
			continue
		}
		body := d.newReader(r.ReadBytes(uint64(r.ReadU32())))
		body.ReadBytes(record.getBitmapSize(bits.OnesCount16(body.ReadU16() &^ flagHot)))
		record.methods = append(record.methods, d.readMethods(body)...)
	}
}

// resolveRecord appends the classes and methods of r, a record of file, to p.
func (d *decoder) resolveRecord(p *Profile, r record, file *dex.File) error {
	slices.Sort(r.methods)
	slices.Sort(r.classes)
	for _, index := range slices.Compact(r.methods) {
		if !file.HasIndex(dex.IndexMethod, uint32(index)) {
			return fmt.Errorf("method index %d is out of range", index)
		}
		p.Methods = append(p.Methods, file.Method(uint32(index)))
	}
	for _, index := range slices.Compact(r.classes) {
		switch extraIndex := int(index) - file.CountIDs(dex.IndexType); {
		case d.version == version001 && int(index) < file.NumClasses():
			p.Classes = append(p.Classes, file.Type(file.ClassDef(int(index)).Type))
		case d.version != version001 && extraIndex < 0:
			p.Classes = append(p.Classes, file.Type(uint32(index)))
		case extraIndex >= 0 && extraIndex < len(d.extraDescriptors):
			p.Classes = append(p.Classes, d.extraDescriptors[extraIndex])
		default:
			return fmt.Errorf("class index %d is out of range", index)
		}
	}
	return nil
}
