package oat

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"

	"github.com/patchproof/patchproof/internal/model/link"
)

// An oat file is an ELF header; from the second page the oat header, a key-value store, the Header
// and, before vdex, the dex files; then pages that represent machine code, the dynamic section and
// the section table.
const (
	elfMagic    = "\x7fELF\x01\x01\x01\x03"
	oatMagic    = "oat\n"
	vdexMagic   = "vdex019\x00"
	imageMagic  = "art\n"
	dynamic     = ".dynamic"
	page        = 4096
	sectionSize = 400
	vdexTail    = 256
	codeByte    = 0xde

	oatStampAt    = page + 8
	oatSizesAt    = page + 12 // of the store, the Header, the dex files and the code
	oatHeaderSize = 28
)

func (c *Compiler) encodeOat(header Header, list []*link.Dex) (out outputFiles) {
	embedded, code := 0, 0
	for _, source := range header.Sources {
		embedded += alignUp(source.Size, 4)
	}
	if header.GeneratesCode() {
		code = alignUp(embedded/4, page)
	}
	if c.linker.Vdex {
		out.vdex = make([]byte, len(vdexMagic)+embedded+vdexTail)
		embedDexFiles(out.vdex[copy(out.vdex, vdexMagic):], list)
		embedded, list = 0, nil
	}
	const storeFormat = "classpath\x00%s\x00compiler-filter\x00%s\x00debuggable\x00%t\x00dex2oat-cmdline\x00%s\x00" +
		"dex2oat-host\x00builtin\x00"
	store := fmt.Appendf(nil, storeFormat, header.Context, header.Filter, header.Debuggable, header.CommandLine)
	meta, _ := json.Marshal(header)
	stamp := crc32.ChecksumIEEE(meta)
	codeAt := alignUp(page+oatHeaderSize+len(store)+len(meta)+embedded, page)

	out.main = make([]byte, codeAt+code+len(dynamic)+sectionSize)
	// Loaders parse the ELF header and the section table to check that the file is complete.
	_, _ = binary.Encode(out.main, le, elf.Header32{
		Type: uint16(elf.ET_DYN), Machine: uint16(elf.EM_ARM), Version: uint32(elf.EV_CURRENT), Ehsize: 52, Phentsize: 32,
		Shoff: uint32(len(out.main) - sectionSize), Shentsize: 40, Shnum: sectionSize / 40,
	})
	copy(out.main, elfMagic)
	b := out.main[:page]
	b = append(b, oatMagic+c.linker.OatVersion+"\x00"...)
	for _, n := range []uint32{stamp, uint32(len(store)), uint32(len(meta)), uint32(embedded), uint32(code)} {
		b = le.AppendUint32(b, n)
	}
	b = append(append(b, store...), meta...)
	embedDexFiles(out.main[len(b):], list)
	for at := codeAt; at < codeAt+code; at += page {
		copy(out.main[at:], codePage)
	}
	copy(out.main[codeAt+code:], dynamic)
	if c.linker.AppImages {
		out.image = le.AppendUint32([]byte(imageMagic), stamp)
	}
	return out
}

var codePage = bytes.Repeat([]byte{codeByte}, page)

func embedDexFiles(into []byte, list []*link.Dex) {
	for _, d := range list {
		into = into[alignUp(copy(into, d.File.Bytes()), 4):]
	}
}

func (c *Compiler) decodeOat(data, vdex []byte) (*artifact, error) {
	if len(data) < page+oatHeaderSize || !bytes.HasPrefix(data, []byte(elfMagic)) ||
		!bytes.HasPrefix(data[page:], []byte(oatMagic)) {
		return nil, errors.New("not an oat file")
	}
	var parts [4][]byte
	at := page + oatHeaderSize
	for i := range parts {
		if i == len(parts)-1 {
			at = alignUp(at, page)
		}
		size := int64(le.Uint32(data[oatSizesAt+4*i:]))
		if int64(at)+size > int64(len(data)) {
			return nil, fmt.Errorf("the oat file is truncated at %d bytes", len(data))
		}
		parts[i] = data[at : at+int(size)]
		at += int(size)
	}
	header, embedded, code := parts[1], parts[2], parts[3]
	a := &artifact{stamp: le.Uint32(data[oatStampAt:]), damaged: bytes.Count(code, []byte{codeByte}) != len(code)}
	switch sections, found := bytes.CutPrefix(data[at:], []byte(dynamic)); {
	case !found:
		return nil, errors.New("the oat file has no dynamic section")
	case crc32.ChecksumIEEE(header) != a.stamp || json.Unmarshal(header, &a.Header) != nil:
		return nil, errors.New("invalid oat header")
	case !bytes.HasPrefix(data[page:], []byte(oatMagic+c.linker.OatVersion)):
		return nil, errors.New("invalid oat version")
	case c.linker.ReadsSections && len(sections) < sectionSize:
		return nil, errors.New("the section table is truncated")
	case c.linker.Vdex && !bytes.HasPrefix(vdex, []byte(vdexMagic)):
		return nil, errors.New("invalid vdex header")
	case c.linker.Vdex:
		embedded = vdex[len(vdexMagic):]
	}
	c.loadEmbeddedDex(a, embedded)
	// When it opens the file, the runtime reads only the dex headers.
	if a.unusable != nil && !bytes.HasPrefix(embedded, []byte("dex\n")) {
		return nil, a.unusable
	}
	return a, nil
}

func (a *artifact) matchesImage(image []byte) bool {
	return bytes.Equal(image, le.AppendUint32([]byte(imageMagic), a.stamp))
}
