package apk

import (
	"bytes"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

func FuzzManifest(f *testing.F) {
	f.Add(testutil.Must(testutil.Must(Open(buildSampleAPK())).ReadEntry(manifestName)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = parseManifest(data)
	})
}

func FuzzVerify(f *testing.F) {
	signed := buildSampleAPK()
	expected := testutil.Must(testutil.Must(Open(signed)).ReadEntry("classes.dex"))
	f.Add(signed, 19)
	f.Add(signed, 28)
	f.Add(bytes.Replace(signed, encodeU32s(schemeV2.blockID), encodeU32s(schemeV3.blockID), 1), 35)
	f.Fuzz(func(t *testing.T, data []byte, api int) {
		a, err := Open(data)
		if err != nil {
			return
		}
		_, err = a.Verify(api)
		if err == nil && a.HasEntry("classes.dex") && !bytes.Equal(testutil.Must(a.ReadEntry("classes.dex")), expected) {
			t.Error("changed code was verified")
		}
	})
}

// FuzzJarSignature reaches the parsers that the zip's checksums shield from FuzzVerify.
func FuzzJarSignature(f *testing.F) {
	a := testutil.Must(Open(buildSampleAPK()))
	signed := testutil.Must(a.ReadEntry(metaDir + "CERT.SF"))
	f.Add(testutil.Must(a.ReadEntry(metaDir+"CERT.RSA")), signed)
	f.Fuzz(func(t *testing.T, block, file []byte) {
		parseSections(file)
		if _, err := verifyPKCS7(block, file); err == nil && !bytes.Equal(file, signed) {
			t.Error("a changed signature file was verified")
		}
	})
}

// FuzzJarManifest signs whatever it is given, to reach the checks that come after the signature's.
func FuzzJarManifest(f *testing.F) {
	code := Entry{Name: "classes.dex", Data: []byte("code"), Stored: true}
	files := testutil.Must(signV1([]Entry{code}, LoadTestKey(), true))
	f.Add(files[0].Data, files[1].Data, 19)
	f.Add(files[0].Data, files[1].Data, 28)
	f.Fuzz(func(t *testing.T, manifest, file []byte, api int) {
		block := testutil.Must(signPKCS7(file, LoadTestKey()))
		entries := []Entry{code, {Name: files[0].Name, Data: manifest, Stored: true},
			{Name: files[1].Name, Data: file, Stored: true}, {Name: files[2].Name, Data: block, Stored: true}}
		a := testutil.Must(Open(testutil.Must(PackJar(entries, nil))))
		if _, err := a.Verify(api); err == nil && !bytes.Contains(bytes.ToLower(manifest), []byte("digest")) {
			t.Error("an entry without a digest was verified")
		}
	})
}
