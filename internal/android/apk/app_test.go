package apk

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// listEntries returns entries from name, contents, name, contents and so on.
func listEntries(pairs ...string) (entries []Entry) {
	for pair := range slices.Chunk(pairs, 2) {
		entries = append(entries, Entry{Name: pair[0], Data: []byte(pair[1]), Stored: true})
	}
	return entries
}

func packEntries(pairs ...string) []byte { return testutil.Must(PackJar(listEntries(pairs...), nil)) }

func packSplit(packageName, splitName string, pairs ...string) string {
	manifest := NewElement("manifest", "package", packageName, "split", splitName)
	return string(testutil.Must(Pack(manifest, listEntries(pairs...), LoadTestKey())))
}

func buildSampleBundle() []byte {
	sample := openResourceSample("base.pb")
	manifest := string(testutil.Must(sample.ReadEntry(manifestName)))
	return packEntries("addon/manifest/AndroidManifest.xml", "", "addon/dex/classes.dex", "third",
		"addon/resources.pb", "", "addon/assets/a", "asset", "base/manifest/AndroidManifest.xml", manifest,
		"base/dex/classes2.dex", "second", "base/dex/classes.dex", "first", "base/lib/x86/l.so", "library",
		"base/root/META-INF/services/s", "service", BundleMappingName, "mapping",
		"base/resources.pb", string(testutil.Must(sample.ReadEntry(protobufTableName))))
}

func buildSampleSet() []byte {
	base := packSplit("app.shop", "", "classes.dex", "first", "classes2.dex", "second", "META-INF/services/s", "service")
	return packEntries("toc.pb", "", "splits/addon-master.apk",
		packSplit("app.shop", "addon", "classes.dex", "third", "assets/a", "asset"),
		"splits/base-master.apk", base, "splits/base-master_2.apk", "not read",
		"splits/base-x86.apk", packSplit("app.shop", "config.x86", "lib/x86/l.so", "library"),
		"standalones/standalone-x86.apk", "not read")
}

func TestOpenAppMergesModulesAndSplits(t *testing.T) {
	for layout, data := range map[Layout][]byte{BundleLayout: buildSampleBundle(), SplitLayout: buildSampleSet()} {
		a := testutil.Must(OpenApp(data))
		for _, expected := range listEntries("classes.dex", "first", "classes2.dex", "second", "classes3.dex", "third",
			"assets/a", "asset", "lib/x86/l.so", "library", "META-INF/services/s", "service") {
			if actual, err := a.ReadEntry(expected.Name); string(actual) != string(expected.Data) {
				t.Errorf("layout %d: %s is %q (%v), expected %q", layout, expected.Name, actual, err, expected.Data)
			}
		}
		if m := testutil.Must(a.ReadManifest()); a.Layout != layout || m.Package != "app.shop" || m.Split != "" {
			t.Errorf("layout %d: actual layout %d, and the manifest %+v", layout, a.Layout, m)
		}
		_, err := a.Verify(19)
		if isBundle := layout == BundleLayout; isBundle != (err != nil) ||
			isBundle != errors.Is(err, errors.ErrUnsupported) ||
			isBundle != a.HasEntry(BundleMappingName) || isBundle != (len(a.ListTableNames()) == 2) {
			t.Errorf("layout %d: Verify gives %v; the entries are %q", layout, err, a.ListNames())
		}
	}
}

func TestOpenAppRejectsUnrelatedAPKs(t *testing.T) {
	base := packSplit("app.shop", "", "classes.dex", "first")
	for expected, data := range map[string][]byte{
		"base APK":         packEntries("a.apk", packSplit("app.shop", "addon")),
		"of the app other": packEntries("a.apk", base, "b.apk", packSplit("other", "addon")),
		"different builds": packEntries("a.apk", base, "b.apk", packSplit("app.shop", "", "classes.dex", "other")),
		"b.apk: zip":       packEntries("a.apk", base, "b.apk", "corrupt"),
	} {
		if _, err := OpenApp(data); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("error %v, expected %q", err, expected)
		}
	}
}

// FuzzOpenApp also uses the lines of data as the names of entries, because a mutation rarely passes a zip's checksums.
func FuzzOpenApp(f *testing.F) {
	for _, data := range [][]byte{buildSampleBundle(), buildSampleSet()} {
		f.Add(data)
		f.Add([]byte(strings.Join(testutil.Must(Open(data)).ListNames(), "\n")))
	}
	splits := []string{packSplit("app.shop", "addon", "classes.dex", "2"), packSplit("app.shop", "", "classes.dex", "1")}
	f.Fuzz(func(t *testing.T, data []byte) {
		var pairs []string
		for i, name := range strings.SplitN(string(data), "\n", 20) {
			pairs = append(pairs, name, splits[i%len(splits)])
		}
		named, _ := PackJar(listEntries(pairs...), nil) // nil for an invalid name
		for _, data := range [][]byte{data, named} {
			if a, err := OpenApp(data); err == nil {
				_, _ = a.ReadManifest()
				_, _ = a.ReadResources()
				_, _ = a.ReadEntries()
				if names := a.ListNames(); len(names) != len(a.byName) {
					t.Errorf("an entry is listed twice in %q", names)
				}
			}
		}
	})
}
