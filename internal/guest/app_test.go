package guest_test

import (
	"bufio"
	"cmp"
	_ "embed"
	"fmt"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
)

//go:generate go run ../android/javac/gen testdata/app.dex testdata/app

//go:embed testdata/app.dex
var appDex []byte

func TestAppDexIsUpToDate(t *testing.T) {
	if err := javac.CheckUpToDate("testdata/app.dex"); err != nil {
		t.Fatal(err)
	}
}

// testApp is a variant of the test app. The zero value is version 2 of lab.hf, signed with the test key.
type testApp struct {
	name            string
	version, minSDK int
	key             *apk.Key
	unsigned        bool
	entries         []apk.Entry
	split           string // the name, if this is a split APK
	usesLibrary     string // an element of <application>
}

func (a testApp) pack(t testing.TB) []byte {
	t.Helper()
	manifest, err := apk.ParseXML(fmt.Appendf(nil, `
<manifest xmlns:android="http://schemas.android.com/apk/res/android" package="%s" android:versionCode="%d">
  <uses-sdk android:minSdkVersion="%d" android:targetSdkVersion="28"/>
  <application android:name="lab.App">
    %s
    <meta-data android:name="answer" android:value="42"/>
    <service android:name="lab.Main" android:exported="true"/>
    <service android:name="lab.Worker" android:process=":patch"/>
    <service android:name="lab.Client" android:exported="true"/>
    <service android:name="lab.Server" android:process=":patch"/>
    <activity android:name="lab.Screen" android:exported="true"/>
    <receiver android:name="lab.Receiver"><intent-filter><action android:name="lab.RUN"/></intent-filter></receiver>
  </application>
</manifest>`, cmp.Or(a.name, "lab.hf"), cmp.Or(a.version, 2), cmp.Or(a.minSDK, 19), a.usesLibrary))
	testutil.Check(t, err)
	if a.split != "" {
		manifest.SetAttr("split", a.split)
	}
	if a.key == nil && !a.unsigned {
		a.key = apk.LoadTestKey()
	}
	entries := append(apk.NewDexEntries(appDex), apk.Entry{Name: "assets/letter", Data: []byte("q")})
	data, err := apk.Pack(manifest, append(entries, a.entries...), a.key)
	testutil.Check(t, err)
	return data
}

// expectInOrder checks that text has the parts, in their order.
func expectInOrder(t testing.TB, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q at its place in:\n%s", part, text)
		}
	}
}

// waitForLogLine reads a logcat up to the first line that has the text, and returns what it read.
func waitForLogLine(t testing.TB, log *bufio.Reader, text string) string {
	t.Helper()
	var read strings.Builder
	for {
		line, err := log.ReadString('\n')
		read.WriteString(line)
		if strings.Contains(line, text) {
			return read.String()
		}
		if err != nil {
			t.Fatalf("the log ended (%v) without %q:\n%s", err, text, &read)
		}
	}
}
