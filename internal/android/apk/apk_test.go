package apk

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/testutil"
)

const source = `<manifest xmlns:tools="http://schemas.android.com/tools" android:versionCode="7" package="app.shop">
  <uses-sdk android:minSdkVersion="19" android:targetSdkVersion="35"/>
  <application android:name=".App" android:extractNativeLibs="false" tools:replace="x">
    <meta-data android:name="id" android:value="\007"/>
    <service android:name="Probe" android:exported="true" android:process=":p">
      <intent-filter><action android:name="app.GO"/></intent-filter>
    </service>
    <activity android:name="a.B" android:configChanges="locale|orientation" android:theme="@0x01030010"/>
    <provider android:name="a.P" android:authorities="x;y"/>
  </application>
</manifest>`

func buildSampleAPK() []byte {
	a, b := dex.NewClass("Lapp/A;", "Lapp/B;"), dex.NewClass("Lapp/B;", "")
	a.AddConstructor()
	first := testutil.Must(dex.Write(dex.Classes{a, b}))
	second := testutil.Must(dex.Write(dex.Classes{dex.NewClass("Lapp/C;", "")}))
	entries := append(NewDexEntries(first, second),
		Entry{Name: "lib/x86/libx.so", Data: []byte("library")},
		Entry{Name: "assets/" + strings.Repeat("long", 40), Data: []byte("asset"), Stored: true})
	return testutil.Must(Pack(testutil.Must(ParseXML([]byte(source))), entries, LoadTestKey()))
}

func TestManifestAppliesDefaults(t *testing.T) {
	m := testutil.Must(testutil.Must(Open(buildSampleAPK())).ReadManifest())
	none := map[string]string{}
	expected := &Manifest{
		Package: "app.shop", VersionCode: 7, MinSDK: 19, TargetSDK: 35, HasCode: true,
		Application: "app.shop.App", Process: "app.shop", MetaData: map[string]string{"id": "007"},
		Components: []Component{
			{"service", "app.shop.Probe", "app.shop:p", true, true, []string{}, []string{"app.GO"}, nil, none},
			{"activity", "a.B", "app.shop", false, true, []string{}, nil, nil, none},
			{"provider", "a.P", "app.shop", false, true, []string{"x", "y"}, nil, nil, none},
		},
	}
	if !reflect.DeepEqual(m, expected) {
		t.Errorf("actual  %+v\nexpected %+v", m, expected)
	}
	decoded := testutil.Must(decodeXML(testutil.Must(EncodeManifest(testutil.Must(ParseXML([]byte(source)))))))
	if theme := decoded.findChild("application").findChild("activity").GetAttr("android:theme"); theme != "@0x01030010" {
		t.Errorf("the decoded theme is %q", theme)
	}
	for name, value := range map[string]string{
		"android:nope": "1", "android:debuggable": "yes", "android:label": "@string/x",
	} {
		if _, err := EncodeManifest(NewElement("a", name, value)); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s=%s: actual %v", name, value, err)
		}
	}
}

func TestVerifyDetectsModifications(t *testing.T) {
	data := buildSampleAPK()
	if !bytes.Equal(data, buildSampleAPK()) {
		t.Error("packing is not reproducible")
	}
	a := testutil.Must(Open(data))
	entries := testutil.Must(a.ReadEntries())
	swapped := slices.Clone(entries)
	swapped[len(swapped)-1].Data = []byte("other")
	resigned := testutil.Must(a.Repack(nil, swapped[len(swapped)-1:], LoadOtherKey()))
	redated := bytes.Clone(data)
	redated[10]++ // the time in the first local header, which only v2 covers
	for name, tc := range map[string]struct {
		data       []byte
		on19, on28 *Key
	}{
		"intact":      {data, LoadTestKey(), LoadTestKey()},
		"re-signed":   {resigned, LoadOtherKey(), LoadOtherKey()},
		"jar":         {testutil.Must(PackJar(entries[4:], LoadOtherKey())), LoadOtherKey(), LoadOtherKey()},
		"v2 stripped": {testutil.Must(PackJar(entries, nil)), LoadTestKey(), nil},
		"redated":     {redated, LoadTestKey(), nil},
		"swapped":     {testutil.Must(PackJar(swapped, nil)), nil, nil},
		"added":       {testutil.Must(PackJar(append(slices.Clip(entries), Entry{Name: "x"}), nil)), nil, nil},
	} {
		for api, expected := range map[int]*Key{19: tc.on19, 28: tc.on28} {
			actual, err := testutil.Must(Open(tc.data)).Verify(api)
			if (err == nil) != (expected != nil) || expected != nil && !actual.Equal(expected.Certificate) {
				t.Errorf("%s on %d: error %v, or the wrong signer", name, api, err)
			}
		}
	}
	if _, err := testutil.Must(Open(testutil.Must(a.Repack(nil, nil, nil)))).Verify(28); !errors.Is(err, ErrUnsigned) {
		t.Errorf("unsigned: actual %v", err)
	}
}

func TestOpenRejectsInvalidArchives(t *testing.T) {
	valid := testutil.Must(PackJar([]Entry{{Name: "aa/x"}, {Name: "bb/x"}}, nil))
	bomb := bytes.Clone(valid)
	le.PutUint32(bomb[bytes.Index(bomb, []byte("PK\x01\x02"))+24:], 900<<20)
	for expected, data := range map[string][]byte{
		"occurs twice": bytes.ReplaceAll(valid, []byte("bb/x"), []byte("aa/x")),
		"not a path":   bytes.ReplaceAll(valid, []byte("bb/x"), []byte("../x")),
		"expands past": bomb,
	} {
		if _, err := Open(data); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
}

func TestSamplesVerifyAndRepack(t *testing.T) {
	dir := os.Getenv("PATCHPROOF_TEST_SAMPLES")
	if dir == "" {
		t.Skip("set PATCHPROOF_TEST_SAMPLES to a directory with directories of signed APKs")
	}
	for _, path := range testutil.Must(filepath.Glob(filepath.Join(dir, "*", "*.apk"))) {
		a := testutil.Must(Open(testutil.Must(os.ReadFile(path))))
		if !a.HasEntry(manifestName) {
			continue
		}
		m := testutil.Must(a.ReadManifest())
		b := testutil.Must(Open(testutil.Must(a.Repack(nil, nil, LoadTestKey()))))
		if !reflect.DeepEqual(testutil.Must(b.ReadManifest()), m) {
			t.Errorf("%s: the manifest changed", path)
		}
		for _, api := range []int{19, 28} {
			_, before := a.Verify(api)
			if _, after := b.Verify(api); before != nil || after != nil {
				t.Errorf("%s on %d: %v; repacked: %v", path, api, before, after)
			}
		}
	}
}

func BenchmarkInstall(b *testing.B) {
	data := buildSampleAPK()
	for b.Loop() {
		a := testutil.Must(Open(data))
		testutil.Must(a.Verify(19))
		testutil.Must(a.ReadManifest())
		testutil.Must(a.ReadDexFiles())
	}
}
