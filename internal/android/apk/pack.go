package apk

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/klauspost/compress/flate"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// Pack builds an aligned APK, which is unsigned if key is nil. It is signed with the v1 scheme, and also with v2 if
// its target SDK requires that. The output is deterministic. manifest is encoded unchanged; in particular, Pack does
// not make the app debuggable.
func Pack(manifest *Element, entries []Entry, key *Key) ([]byte, error) {
	binary, err := EncodeManifest(manifest)
	if err != nil {
		return nil, err
	}
	return packAPK(append([]Entry{{Name: manifestName, Data: binary}}, entries...), key)
}

func packAPK(entries []Entry, key *Key) ([]byte, error) {
	i := slices.IndexFunc(entries, func(e Entry) bool { return e.Name == manifestName })
	m, err := parseManifest(entries[i].Data)
	if err != nil {
		return nil, err
	}
	for i, e := range entries {
		// The installer requires these to be uncompressed: the resource table from target SDK 30, and libraries that are
		// mapped from the APK.
		if e.Name == "resources.arsc" || isLibrary(e.Name) && !m.ExtractNativeLibs {
			entries[i].Stored = true
		}
	}
	withV2 := key != nil && (m.TargetSDK >= apilevel.R || m.hasSymbolicTargetSDK)
	data, err := writeZip(entries, key, withV2)
	if err != nil || !withV2 {
		return data, err
	}
	return signV2(data, key)
}

// PackJar builds a jar, signed with the v1 scheme, or an unsigned zip if key is nil.
func PackJar(entries []Entry, key *Key) ([]byte, error) { return writeZip(entries, key, false) }

// Repack returns a re-signed copy of the archive in which the entries in replace are replaced or added. If manifest
// is nil, the existing one is retained. An archive without a manifest is signed as a jar.
func (a *Archive) Repack(manifest *Element, replace []Entry, key *Key) ([]byte, error) {
	entries, err := a.ReadEntries()
	if err != nil {
		return nil, err
	}
	entries = slices.DeleteFunc(entries, func(e Entry) bool { return isSignatureFile(e.Name) })
	for i, e := range entries {
		if !e.Stored {
			entries[i].deflated, _ = a.readRawFile(a.byName[e.Name]) // ReadEntries has read it
		}
	}
	if manifest != nil {
		binary, err := EncodeManifest(manifest)
		if err != nil {
			return nil, err
		}
		replace = append(slices.Clip(replace), Entry{Name: manifestName, Data: binary})
	}
	for _, e := range replace {
		if i := slices.IndexFunc(entries, func(old Entry) bool { return old.Name == e.Name }); i >= 0 {
			entries[i] = e
		} else {
			entries = append(entries, e)
		}
	}
	if slices.ContainsFunc(entries, func(e Entry) bool { return e.Name == manifestName }) {
		return packAPK(entries, key)
	}
	return PackJar(entries, key)
}

// Retarget returns a copy of the APK, signed with key, whose targetSdkVersion is targetSDK.
func (a *Archive) Retarget(targetSDK int, key *Key) ([]byte, error) {
	data, err := a.ReadEntry(manifestName)
	if err != nil {
		return nil, err
	}
	manifest, err := decodeXML(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", manifestName, err)
	}
	sdk := manifest.findChild("uses-sdk")
	if sdk == nil {
		return nil, fmt.Errorf("%s has no <uses-sdk>", manifestName)
	}
	sdk.SetAttr("android:targetSdkVersion", strconv.Itoa(targetSDK))
	return a.Repack(manifest, nil, key)
}

func isLibrary(name string) bool {
	return strings.HasPrefix(name, "lib/") && strings.HasSuffix(name, ".so")
}

func writeZip(entries []Entry, key *Key, withV2 bool) ([]byte, error) {
	if key != nil {
		signature, err := signV1(entries, key, withV2)
		if err != nil {
			return nil, err
		}
		entries = append(signature, entries...) // JarInputStream looks for them at the start
	}
	if len(entries) > MaxEntries {
		return nil, fmt.Errorf("%d entries, and the limit is %d", len(entries), MaxEntries)
	}
	var out bytes.Buffer
	z, seen := zip.NewWriter(&out), map[string]bool{}
	for _, e := range entries {
		if err := checkName(e.Name, seen[e.Name]); err != nil {
			return nil, err
		}
		seen[e.Name] = true
		if err := errors.Join(writeEntry(z, e, out.Len()), z.Flush()); err != nil {
			return nil, fmt.Errorf("entry %s: %w", e.Name, err)
		}
	}
	err := z.Close()
	return out.Bytes(), err
}

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.DefaultCompression) // fails only for a bad level
	return w
}}

func writeEntry(z *zip.Writer, e Entry, offset int) error {
	const (
		utf8Names  = 0x800
		zipVersion = 20
		fixedDate  = (2009-1980)<<9 | 1<<5 | 1
	)
	h := &zip.FileHeader{
		Name: e.Name, Flags: utf8Names, CreatorVersion: zipVersion, ReaderVersion: zipVersion,
		CRC32: crc32.ChecksumIEEE(e.Data), UncompressedSize64: uint64(len(e.Data)),
		ModifiedDate: fixedDate, //nolint:staticcheck // CreateRaw does not read Modified
	}
	data := e.Data
	switch {
	case e.Stored:
		h.Extra = buildAlignmentField(e.Name, offset)
	case e.deflated != nil:
		h.Method, data = zip.Deflate, e.deflated
	default:
		var packed bytes.Buffer
		w := deflaters.Get().(*flate.Writer)
		defer deflaters.Put(w)
		w.Reset(&packed)
		_, err := w.Write(data)
		if err := errors.Join(err, w.Close()); err != nil {
			return err
		}
		h.Method, data = zip.Deflate, packed.Bytes()
	}
	h.CompressedSize64 = uint64(len(data))
	w, err := z.CreateRaw(h)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// buildAlignmentField returns the extra field that aligns the data of the stored entry whose header is at offset: to 4
// bytes, or for a library to Android's largest page size.
func buildAlignmentField(name string, offset int) []byte {
	const localHeaderSize, fieldID, fieldSize = 30, 0xd935, 6
	unit := 4
	if isLibrary(name) {
		unit = 16 << 10
	}
	padding := -(offset + localHeaderSize + len(name) + fieldSize) & (unit - 1)
	field := le.AppendUint16(encodeU32s(fieldID|uint32(2+padding)<<16), uint16(unit))
	return append(field, make([]byte, padding)...)
}
