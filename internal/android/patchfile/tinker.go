package patchfile

import (
	"bytes"
	"cmp"
	"crypto/md5"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/magiconair/properties"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/patchfile/dxdiff"
	"github.com/patchproof/patchproof/internal/textutil"
)

const (
	tinkerPackageMeta = "assets/package_meta.txt"
	tinkerDexMeta     = "assets/dex_meta.txt"
	tinkerLibraryMeta = "assets/so_meta.txt"
	tinkerResMeta     = "assets/res_meta.txt"
	tinkerLoadCheck   = "test.dex"
)

// readTinker builds the dex files that Tinker's patch process would build.
func (p *Patch) readTinker(base *File) error {
	p.Format, p.Resources = Tinker, p.hasEntry(tinkerResMeta)
	meta, err := p.readProperties(tinkerPackageMeta)
	if err != nil {
		return err
	}
	p.Protected = meta["is_protected_app"] == "1"
	expectedID := meta["TINKER_ID"]
	if base.Manifest != nil && base.Manifest.MetaData["TINKER_ID"] != expectedID {
		p.addMismatch("the patch has the TINKER_ID %q, and the base has %q", expectedID, base.Manifest.MetaData["TINKER_ID"])
	}
	// A row is: name, directory, MD5 for Dalvik, MD5 for ART, MD5 of the diff, old CRC.
	dexRows, err := p.readRows(tinkerDexMeta, 6)
	if err != nil {
		return err
	}
	for _, row := range dexRows {
		if err := p.readTinkerDex(base, path.Join(row[1], row[0]), row[4], row[5]); err != nil {
			return err
		}
	}
	// A row is: name, directory, MD5, old CRC, MD5 of the diff.
	libraryRows, err := p.readRows(tinkerLibraryMeta, 5)
	for _, row := range libraryRows {
		library, entry := Library{ABI: path.Base(row[1]), Name: row[0]}, path.Join(row[1], row[0])
		if row[3] == "0" {
			library.Entry = entry
		}
		p.Libraries = append(p.Libraries, library)
		p.checkBaseCRC(base, entry, row[3])
	}
	return err
}

// readProperties parses entry as the output of java.util.Properties.store.
func (p *Patch) readProperties(entry string) (map[string]string, error) {
	data, err := p.Archive.ReadText(entry)
	if err != nil {
		return nil, err
	}
	// The parser replaces each escaped surrogate, so a pair is joined first.
	text := escapedSurrogatePair.ReplaceAllStringFunc(string(textutil.Decode(data)), func(pair string) string {
		high, _ := strconv.ParseInt(pair[2:6], 16, 32)
		low, _ := strconv.ParseInt(pair[8:], 16, 32)
		return string(utf16.DecodeRune(rune(high), rune(low)))
	})
	values, err := (&properties.Loader{Encoding: properties.UTF8, DisableExpansion: true}).LoadBytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", entry, err)
	}
	return values.Map(), nil
}

var escapedSurrogatePair = regexp.MustCompile(`\\u[dD][89abAB][[:xdigit:]]{2}\\u[dD][c-fC-F][[:xdigit:]]{2}`)

func (p *Patch) readRows(entry string, columns int) (rows [][]string, err error) {
	if !p.hasEntry(entry) {
		return nil, nil
	}
	data, err := p.Archive.ReadText(entry)
	for line := range strings.Lines(string(data)) {
		switch row := strings.Split(strings.TrimSpace(line), ","); {
		case len(rows) == apk.MaxEntries:
			return nil, fmt.Errorf("%s: more lines than the limit of %d", entry, apk.MaxEntries)
		case len(row) >= columns:
			rows = append(rows, row)
		case row[0] != "":
			return nil, fmt.Errorf("%s: a line has %d columns, not %d or more", entry, len(row), columns)
		}
	}
	return rows, err
}

// checkBaseCRC reports whether entry of base has crc, and records a mismatch if not. crc is "0" for a new file.
func (p *Patch) checkBaseCRC(base *File, entry, crc string) bool {
	if crc == "0" || base.Archive == nil || strconv.FormatUint(uint64(base.Archive.GetEntryCRC(entry)), 10) == crc {
		return true
	}
	p.addMismatch("%s is a diff from a file with CRC %s, and the base's has %d", entry, crc,
		base.Archive.GetEntryCRC(entry))
	return false
}

func (p *Patch) readTinkerDex(base *File, entry, diffSum, oldCRC string) error {
	if entry == tinkerLoadCheck || !p.checkBaseCRC(base, entry, oldCRC) || !strings.HasSuffix(entry, ".dex") {
		return nil
	}
	if err := p.reserveCode(entry); err != nil {
		return err
	}
	if !p.hasEntry(entry) && diffSum == "0" { // unchanged, and copied from the base
		if index := slices.IndexFunc(base.Dex, func(d Dex) bool { return d.Name == entry }); index >= 0 {
			p.Dex = append(p.Dex, base.Dex[index])
			return p.codeSize.add(len(base.Dex[index].Bytes()))
		}
		return nil
	}
	data, err := p.Archive.ReadEntry(entry)
	switch {
	case err != nil:
		return err
	case !bytes.HasPrefix(data, []byte(dxdiff.Magic)):
		d, err := parseDex(entry, data)
		p.Dex = append(p.Dex, d)
		return err
	case fmt.Sprintf("%x", md5.Sum(data)) != diffSum:
		return fmt.Errorf("%s is corrupt: its MD5 is not the one in %s", entry, tinkerDexMeta)
	}
	return p.applyDiff(base, entry, data)
}

func (p *Patch) applyDiff(base *File, entry string, diff []byte) error {
	// Each attempt hashes a dex file, so try the one named entry first.
	sameName := slices.DeleteFunc(slices.Clone(base.Dex), func(d Dex) bool { return d.Name != entry })
	for _, old := range append(sameName, base.Dex...) {
		data, err := dxdiff.Apply(old.Bytes(), diff)
		if errors.Is(err, dxdiff.ErrBaseMismatch) {
			continue
		}
		if err != nil {
			return fmt.Errorf("%s: %w", entry, err)
		}
		d, err := parseDex(old.Name, data)
		p.Dex = append(p.Dex, d)
		return cmp.Or(err, p.codeSize.add(len(data)))
	}
	p.addMismatch("%s is a diff from a dex file that the base does not have", entry)
	return nil
}
