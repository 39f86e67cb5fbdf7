package apk

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/patchproof/patchproof/internal/android/apk/aaptpb"
	"github.com/patchproof/patchproof/internal/testutil"
)

// openResourceSample opens an output of testdata/resources/build.sh.
func openResourceSample(name string) *Archive {
	return testutil.Must(Open(testutil.Must(os.ReadFile("testdata/resources/" + name + ".apk"))))
}

func TestCompareResourcesIgnoresIDsAndPaths(t *testing.T) {
	const (
		added     = "attr/alpha color/blue layout/about string/about"
		simple    = "dimen/gap layout/main raw/data string/pay xml/network"
		compounds = "array/steps plurals/items style/Main"
	)
	for _, c := range []struct{ base, fixed, changed, added string }{
		{"base", "base", "", ""},
		{"base", "shifted", "", added},
		{"base", "optimized", "", added},
		{"base.pb", "shifted.pb", "", added},
		{"base.pb", "optimized", "", added},
		{"shifted", "base", "", ""},
		{"base", "changed", simple + " " + compounds, added},
		{"base.pb", "changed.pb", simple + " " + compounds, added},
		{"base", "changed.pb", simple, added},
	} {
		actual := testutil.Must(CompareResources(testutil.Must(openResourceSample(c.base).ReadResources()),
			testutil.Must(openResourceSample(c.fixed).ReadResources())))
		if !slices.Equal(actual.Changed, slices.Sorted(strings.FieldsSeq(c.changed))) ||
			strings.Join(actual.Added, " ") != c.added {
			t.Errorf("%s and %s: actual %+v, expected the changes %q and the additions %q", c.base, c.fixed, actual,
				c.changed, c.added)
		}
	}
}

func TestProtobufAndBinaryFormatsAgree(t *testing.T) {
	binary, protobuf := openResourceSample("base"), openResourceSample("base.pb")
	for _, name := range []string{manifestName, "res/layout/main.xml", "res/xml/network.xml"} {
		actual, expected := testutil.Must(protobuf.ReadXML(name)), testutil.Must(binary.ReadXML(name))
		if resources := new(Resources); resources.FormatElement(actual) != resources.FormatElement(expected) {
			t.Errorf("%s: actual %s, expected %s", name, resources.FormatElement(actual), resources.FormatElement(expected))
		}
	}
	if m := testutil.Must(protobuf.ReadManifest()); m.MinSDK != 26 || m.TargetSDK != 34 || !m.Debuggable {
		t.Errorf("the protobuf manifest gives %+v", m)
	}
	actual, expected := testutil.Must(protobuf.ReadResources()), testutil.Must(binary.ReadResources())
	if !reflect.DeepEqual(actual.names, expected.names) || len(expected.names) != 15 {
		t.Errorf("actual %v, expected %v with 15 names", actual.names, expected.names)
	}
}

func TestUnmarshalProtobufLimitsMessages(t *testing.T) {
	emptyPackage := protowire.AppendBytes(protowire.AppendTag(nil, 2, protowire.BytesType), nil)
	err := unmarshalProtobuf(slices.Repeat(emptyPackage, maxMessages), new(aaptpb.Table))
	if err == nil || !strings.Contains(err.Error(), "limit") {
		t.Errorf("error %v, expected the limit on messages", err)
	}
}

// FuzzResources parses data as a resource table and as an XML file, in both formats.
func FuzzResources(f *testing.F) {
	for _, name := range []string{"base", "base.pb", "optimized"} {
		for _, entry := range testutil.Must(openResourceSample(name).ReadEntries()) {
			f.Add(entry.Data)
		}
	}
	archive := openResourceSample("base")
	base := testutil.Must(archive.ReadResources())
	f.Fuzz(func(t *testing.T, data []byte) {
		if root, err := decodeXML(data); err == nil {
			base.FormatElement(root)
		}
		for _, isProtobuf := range []bool{false, true} {
			r := newResources(archive)
			r.isProtobuf = isProtobuf
			if r.addTable(data) != nil {
				continue
			}
			if changes, err := CompareResources(r, r); err != nil || len(changes.Changed)+len(changes.Added) > 0 {
				t.Errorf("a table differs from itself: %+v, %v", changes, err)
			}
			if _, err := CompareResources(base, r); err != nil {
				t.Errorf("a table that was read cannot be compared: %v", err)
			}
		}
	})
}
