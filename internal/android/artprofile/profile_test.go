package artprofile

import (
	"bytes"
	"encoding/binary"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/testutil"
)

var sampleProfile = Profile{[]string{"Lapp/A;", "Lapp/C;", "Lapp/D;"}, []dex.MethodRef{
	{Class: "Lapp/A;", Name: "<init>", Proto: "()V"}, {Class: "Lapp/C;", Name: "<init>", Proto: "()V"},
	{Class: "Lapp/D;", Name: "<init>", Proto: "()V"},
}}

var versionsByAPI = map[int]string{apilevel.Nougat: "001", apilevel.Oreo: "005", apilevel.OreoMR1: "009",
	apilevel.Pie: "010", apilevel.R: "010", apilevel.S: "015"}

func openSampleAPK() *apk.Archive {
	newClass := func(name, super string) *dex.Class {
		class := dex.NewClass(name, super)
		class.AddConstructor()
		return class
	}
	first := testutil.Must(dex.Write(dex.Classes{newClass("Lapp/A;", "Lapp/B;"), newClass("Lapp/B;", "")}))
	second := testutil.Must(dex.Write(dex.Classes{newClass("Lapp/BB;", ""), newClass("Lapp/C;", ""),
		newClass("Lapp/D;", "")}))
	return testutil.Must(apk.Open(testutil.Must(apk.PackJar(apk.NewDexEntries(first, second), nil))))
}

func TestEncodeBinaryWritesClassDefIndexesInVersion001(t *testing.T) {
	archive := openSampleAPK()
	// app.A has type index 0, but its class_def is second, after that of its superclass.
	expected := slices.Concat([]byte("pro\x00001\x00\x01\x00\x08\x00\x01\x00\x01\x00"),
		binary.LittleEndian.AppendUint32(nil, archive.GetEntryCRC("classes.dex")), []byte("base.apk\x00\x00\x01\x00"))
	profile := Profile{sampleProfile.Classes[:1], sampleProfile.Methods[:1]}
	if actual := testutil.Must(profile.EncodeBinary(archive, apilevel.Nougat)); !bytes.Equal(actual, expected) {
		t.Errorf("actual %q, expected %q", actual, expected)
	}
}

func TestEveryVersionRoundTripsAndRejectsTruncation(t *testing.T) {
	archive := openSampleAPK()
	for api, version := range versionsByAPI {
		data := testutil.Must(sampleProfile.EncodeBinary(archive, api))
		if !bytes.HasPrefix(data, []byte(Magic+version)) {
			t.Errorf("API %d: header %q, expected version %s", api, data[:8], version)
		}
		if actual := testutil.Must(ParseBinary(data, archive)); !reflect.DeepEqual(actual, sampleProfile) {
			t.Errorf("API %d: actual %v, expected %v", api, actual, sampleProfile)
		}
		if actual := testutil.Must(ParseBinaryForDex(data, []Dex{{CRC: 1}})); !reflect.DeepEqual(actual, Profile{}) {
			t.Errorf("API %d: the records of another build gave %v", api, actual)
		}
		for size := 1; size < len(data); size++ {
			if _, err := ParseBinary(data[:size], archive); err == nil {
				t.Errorf("API %d: the first %d of %d bytes were accepted", api, size, len(data))
			}
		}
	}
	if actual := testutil.Must(ParseText(sampleProfile.EncodeText())); !reflect.DeepEqual(actual, sampleProfile) {
		t.Errorf("text: actual %v, expected %v", actual, sampleProfile)
	}
	if _, err := (Profile{Classes: []string{"Lapp/Z;"}}).EncodeBinary(archive, apilevel.S); err == nil {
		t.Error("a missing class was accepted")
	}
}

func TestParseBinaryLimitsDecompressedSize(t *testing.T) {
	data := dex.Buffer(Magic + version010 + "\x01")
	data.WriteU32(MaxSize+1, 0)
	if _, err := ParseBinaryForDex(data, nil); err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("error %v, expected the size limit", err)
	}
}

func FuzzProfile(f *testing.F) {
	archive := openSampleAPK()
	files := testutil.Must(parseDexFiles(archive))
	for api := range versionsByAPI {
		f.Add(testutil.Must(sampleProfile.EncodeBinary(archive, api)))
	}
	f.Add(encodeRecords(testutil.Must(sampleProfile.buildRecords(files, version010)), version010))
	f.Add(sampleProfile.EncodeText())
	f.Add([]byte("Lshop/?/*;\nHSPLshop/**->**(**)**\n"))
	mapping := testutil.Must(proguard.Parse(strings.NewReader(sampleMapping)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = ParseBinaryForDex(data, files)
		// A mutation rarely passes zlib's checksum, so data is also decoded as decompressed contents.
		(&decoder{version: version010}).readRecordList(&dex.Reader{Data: data}, uint64(len(files)))
		for kind := range uint32(sectionMethods + 1) {
			(&decoder{version: version015, records: make([]record, 2)}).readSection(kind, &dex.Reader{Data: data})
		}
		if p, err := ParseText(data); err == nil {
			_, _ = p.ExpandRules(files, mapping)
			if _, err := ParseText(p.EncodeText()); err != nil {
				t.Errorf("a parsed profile cannot be written back: %v", err)
			}
		}
	})
}
