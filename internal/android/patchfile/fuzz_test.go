package patchfile

import (
	"bytes"
	"crypto/md5"
	"encoding/binary"
	"fmt"
	"hash/adler32"
	"testing"

	"github.com/patchproof/patchproof/internal/android/patchfile/dxdiff"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

// buildVendorDex returns a dex file with the markers of both AndFix and Robust.
func buildVendorDex() []byte {
	text := func(name, value string) dex.Element {
		return dex.Element{Name: name, Value: dex.Value{Kind: dex.ValueString, Ref: dex.StringRef(value)}}
	}
	c := dex.NewClass("Lapp/A_CF;", "")
	c.Interfaces = []string{robustIndex}
	c.AddMethod("m", "()V", dex.AccPublic, 2, func(b *dex.Builder) {
		b.EmitRef(dex.OpConstString, 1, dex.StringRef("app.A"))
		b.EmitInvoke(dex.OpInvokeDirect, dex.MethodRef{Class: robustEntry, Name: "<init>",
			Proto: "(Ljava/lang/String;Ljava/lang/String;)V"}, 0, 1, 1)
		b.EmitReturn("V", 0)
	}).Annotations = []dex.Annotation{{Type: andFixAnnotation, Elements: []dex.Element{text("clazz", "app.A"),
		text("method", "m")}}}
	return testutil.Must(dex.Write(dex.Classes{c}))
}

// FuzzOpenPatch packs a list and code as one of the tools would, with valid checksums.
func FuzzOpenPatch(f *testing.F) {
	base := testutil.Must(Open(testutil.RepositoryPath("testdata/corpus/a06-super-and-interface/base.apk")))
	lists := []string{andFixManifest, sophixManifest, tinkerDexMeta, tinkerLibraryMeta, "AndroidManifest.xml", "other"}
	formats := []Format{AndFix, Sophix, Tinker, Tinker, FixedAPK, Robust}
	seeds := [][]byte{
		[]byte("Patch-Name: fix\r\n"), []byte("Support-Hot: true\r\nPatch-Classes: Lapp/A;,Lapp/\r\n B;\r\n"),
		fmt.Appendf(nil, "classes.dex,,0,0,MD5,%d\n",
			base.Archive.GetEntryCRC("classes.dex")), []byte("libx.so,lib/x86,0,0,0\n"),
		testutil.Must(apk.EncodeManifest(apk.NewElement("manifest", "package", "app.shop"))), nil,
	}
	read := func(kind uint8, list, code []byte) (*Patch, error) {
		if code = bytes.Clone(code); bytes.HasPrefix(code, []byte("dex\n")) && len(code) > 12 {
			binary.LittleEndian.PutUint32(code[8:], adler32.Checksum(code[12:]))
		}
		list = bytes.ReplaceAll(list, []byte("MD5"), fmt.Appendf(nil, "%x", md5.Sum(code)))
		entries := []apk.Entry{{Name: "classes.dex", Data: code, Stored: true}, {Name: lists[int(kind)%len(lists)],
			Data: list, Stored: true}}
		if formats[int(kind)%len(lists)] == Tinker {
			entries = append(entries, apk.Entry{Name: tinkerPackageMeta, Data: list, Stored: true})
		}
		file, err := parseFile("patch", testutil.Must(apk.PackJar(entries, nil)))
		if err != nil {
			return nil, err
		}
		p := &Patch{File: file, Format: Plain}
		return p, p.readContents(base)
	}
	for kind, list := range seeds {
		if p, err := read(uint8(kind), list, buildVendorDex()); err != nil || p.Format != formats[kind] {
			f.Fatalf("the seed for %s gives %v", formats[kind], err)
		}
		f.Add(uint8(kind), list, buildVendorDex())
	}
	f.Add(uint8(2), seeds[2], bytes.Join([][]byte{[]byte(dxdiff.Magic + "\x02\x00"), base.Dex[0].Bytes()[12:32]},
		make([]byte, 19*4)))
	f.Fuzz(func(_ *testing.T, kind uint8, list, code []byte) {
		if p, err := read(kind, list, code); err == nil {
			_, _ = p.ListChangedClasses(base)
		}
	})
}
