package oat

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

var le = binary.LittleEndian

// An odex is a DexOptHeader, which gives the offset and length of each section, then the dex file,
// its dependencies (here the Header) and lookup tables.
const (
	odexMagic      = "dey\n036\x00"
	odexHeaderSize = 40
	odexDexAt      = 8
	odexDepsAt     = 16
	odexTablesAt   = 24

	classPreverified = 0x10000
	classOptimized   = 0x20000
)

func encodeOdex(header Header, compilation *link.Compilation) []byte {
	d := compilation.Dex[0]
	deps, _ := json.Marshal(header)
	tables := append([]byte("PKLC"), make([]byte, 12+24*d.File.NumClasses())...)
	out := make([]byte, odexHeaderSize, odexHeaderSize+len(d.File.Bytes())+len(deps)+len(tables)+16)
	copy(out, odexMagic)
	for i, section := range [][]byte{d.File.Bytes(), deps, tables} {
		out = append(out, make([]byte, alignUp(len(out), 8)-len(out))...)
		le.PutUint32(out[odexDexAt+8*i:], uint32(len(out)))
		le.PutUint32(out[odexDexAt+8*i+4:], uint32(len(section)))
		out = append(out, section...)
	}
	for i := range d.File.NumClasses() {
		if def := d.GetDef(i); compilation.GetStatus(def) == link.Verified {
			flags := uint32(def.Source.Access) | classPreverified
			if !header.NoOptimize {
				flags |= classOptimized
			}
			le.PutUint32(out[odexHeaderSize+def.Source.Offset+4:], flags)
		}
	}
	return out
}

// getOdexSection returns the section whose offset and length are at data[at:], or nil if it is truncated.
func getOdexSection(data []byte, at int) []byte {
	start, size := uint64(le.Uint32(data[at:])), uint64(le.Uint32(data[at+4:]))
	if start+size > uint64(len(data)) {
		return nil
	}
	return data[start : start+size]
}

// decodeOdex follows dvmCheckOptHeaderAndDependencies.
func (c *Compiler) decodeOdex(data []byte) (*artifact, error) {
	a := new(artifact)
	switch {
	case len(data) < odexHeaderSize:
		return nil, errors.New("DexOpt: failed reading opt header")
	case !bytes.HasPrefix(data, []byte(odexMagic)):
		return nil, fmt.Errorf("DexOpt: incorrect opt magic number (0x% x)", data[:4])
	case json.Unmarshal(getOdexSection(data, odexDepsAt), &a.Header) != nil || len(a.Sources) != 1:
		return nil, errors.New("DexOpt: failed reading deps")
	case !bytes.HasPrefix(getOdexSection(data, odexTablesAt), []byte("PKLC")):
		a.unusable = errors.New("Opt data area problem") //nolint:staticcheck // Dalvik's wording
		return a, nil
	}
	embedded := bytes.Clone(getOdexSection(data, odexDexAt))
	if file, err := dex.Parse(embedded); err == nil {
		for i := range file.NumClasses() {
			def := file.ClassDef(i)
			le.PutUint32(embedded[def.Offset+4:], uint32(def.Access)&^(classPreverified|classOptimized))
		}
	}
	c.loadEmbeddedDex(a, embedded)
	return a, nil
}
