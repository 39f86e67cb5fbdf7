package artprofile

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/klauspost/compress/zlib"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// EncodeBinary returns the profile in the version that the runtime of api reads, for archive installed as base.apk.
// Every method is marked hot. A class or method that archive does not define is an error.
func (p Profile) EncodeBinary(archive *apk.Archive, api int) ([]byte, error) {
	files, err := parseDexFiles(archive)
	if err != nil {
		return nil, err
	}
	v := selectVersion(api)
	records, err := p.buildRecords(files, v)
	if err != nil {
		return nil, fmt.Errorf("profile: %w", err)
	}
	out := dex.Buffer(Magic + v)
	switch {
	case v == version015:
		return appendSections(out, records)
	case v == version001:
		out.WriteU16(uint16(len(records)))
	case len(records) > math.MaxUint8:
		return nil, fmt.Errorf("profile: %d dex files, and the limit of API %d is %d", len(records), api, math.MaxUint8)
	default:
		out.WriteU8(byte(len(records)))
	}
	body := encodeRecords(records, v)
	if v < version009 {
		return append(out, body...), nil
	}
	compressed, err := compressZlib(body)
	out.WriteU32(uint32(len(body)), uint32(len(compressed)))
	return append(out, compressed...), err
}

// buildRecords returns a record with sorted indexes for each of files of which p lists something.
func (p Profile) buildRecords(files []Dex, v version) ([]record, error) {
	findClass := func(class string) int {
		return slices.IndexFunc(files, func(f Dex) bool { _, ok := f.FindClass(class); return ok })
	}
	records := make([]record, len(files))
	for _, name := range p.Classes {
		i := findClass(name)
		if i < 0 {
			return nil, fmt.Errorf("the APK has no class %s", dex.ToJavaName(name))
		}
		index, _ := files[i].FindClass(name)
		if v != version001 {
			index = int(files[i].ClassDef(index).Type)
		}
		records[i].classes = append(records[i].classes, uint16(index))
	}
	for _, method := range p.Methods {
		i := findClass(method.Class)
		index, ok := uint32(0), false
		if i >= 0 {
			index, ok = files[i].FindMethod(method)
		}
		if !ok {
			return nil, fmt.Errorf("the APK has no method %s", method.FormatJava())
		}
		records[i].methods = append(records[i].methods, uint16(index))
	}
	for i, file := range files {
		r := &records[i]
		r.key, r.crc = formatKey(i, file.Name, v), file.CRC
		r.typeCount, r.methodCount = uint32(file.CountIDs(dex.IndexType)), uint32(file.CountIDs(dex.IndexMethod))
		slices.Sort(r.classes)
		slices.Sort(r.methods)
		r.classes, r.methods = slices.Compact(r.classes), slices.Compact(r.methods)
		if len(r.classes) > math.MaxUint16 || v == version001 && len(r.methods) > math.MaxUint16 {
			return nil, fmt.Errorf("%s has more than %d classes or hot methods", file.Name, math.MaxUint16)
		}
	}
	return slices.DeleteFunc(records, func(r record) bool { return len(r.classes)+len(r.methods) == 0 }), nil
}

// formatKey returns the profile key of the dex file name, which has dexIndex in base.apk.
func formatKey(dexIndex int, name string, v version) string {
	switch {
	case dexIndex == 0:
		return "base.apk"
	case v < version009:
		return "base.apk:" + name
	}
	return "base.apk!" + name
}

// encodeIndexes encodes sorted indexes, each followed by suffix.
func encodeIndexes(indexes []uint16, v version, suffix ...uint16) (out dex.Buffer) {
	previous := uint16(0)
	for _, index := range indexes {
		out.WriteU16(index - previous)
		out.WriteU16(suffix...)
		if v >= version009 {
			previous = index
		}
	}
	return out
}

func encodeMethods(r record, v version) []byte {
	if v == version001 {
		return encodeIndexes(r.methods, v)
	}
	const inlineCacheCount = 0
	return encodeIndexes(r.methods, v, inlineCacheCount)
}

// encodeRecords encodes records for a version before 015.
func encodeRecords(records []record, v version) []byte {
	var out, bodies dex.Buffer
	for _, r := range records {
		methods := encodeMethods(r, v)
		out.WriteU16(uint16(len(r.key)))
		if v == version001 {
			out.WriteU16(uint16(len(r.methods)), uint16(len(r.classes)))
		} else {
			out.WriteU16(uint16(len(r.classes)))
			out.WriteU32(uint32(len(methods)))
		}
		out.WriteU32(r.crc)
		body := slices.Concat(methods, encodeIndexes(r.classes, v))
		if v >= version009 {
			out.WriteU32(r.methodCount)
			body = append(body, make([]byte, r.getBitmapSize(bitmapFlagCount))...)
		}
		out = append(out, r.key...)
		if v == version010 {
			bodies = append(bodies, body...)
		} else {
			out = append(out, body...)
		}
	}
	return append(out, bodies...)
}

// appendSections appends the section table and the sections of version 015 to header.
func appendSections(header dex.Buffer, records []record) ([]byte, error) {
	var dexFiles, classes, methods dex.Buffer
	dexFiles.WriteU16(uint16(len(records)))
	for i, r := range records {
		dexFiles.WriteU32(r.crc, r.typeCount, r.methodCount)
		dexFiles.WriteU16(uint16(len(r.key)))
		dexFiles = append(dexFiles, r.key...)
		if len(r.classes) > 0 {
			classes.WriteU16(uint16(i), uint16(len(r.classes)))
			classes = append(classes, encodeIndexes(r.classes, version015)...)
		}
		if len(r.methods) > 0 {
			var body dex.Buffer
			body.WriteU16(flagHot)
			body = append(body, encodeMethods(r, version015)...)
			methods.WriteU16(uint16(i))
			methods.WriteU32(uint32(len(body)))
			methods = append(methods, body...)
		}
	}
	type section struct {
		kind uint32
		data []byte
	}
	sections := slices.DeleteFunc([]section{{sectionDexFiles, dexFiles}, {sectionClasses, classes},
		{sectionMethods, methods}}, func(s section) bool { return len(s.data) == 0 })
	header.WriteU32(uint32(len(sections)))
	const tableEntrySize = 16
	start := len(header) + tableEntrySize*len(sections)
	var contents []byte
	for _, s := range sections {
		data, inflatedSize := s.data, 0
		if s.kind != sectionDexFiles {
			compressed, err := compressZlib(data)
			if err != nil {
				return nil, err
			}
			data, inflatedSize = compressed, len(data)
		}
		header.WriteU32(s.kind, uint32(start+len(contents)), uint32(len(data)), uint32(inflatedSize))
		contents = append(contents, data...)
	}
	return append(header, contents...), nil
}

func compressZlib(data []byte) ([]byte, error) {
	var out bytes.Buffer
	writer := zlib.NewWriter(&out)
	_, err := writer.Write(data)
	err = errors.Join(err, writer.Close())
	return out.Bytes(), err
}
