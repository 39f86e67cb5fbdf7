package manifest

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/testutil"
)

const minimal = `id: mine
claims:
  api: 19
  changes: method-body
shim:
  class: com.example.ExampleShim
  prebuilt: shim.dex
`

// newSchemeDirectory returns the example's files with another manifest and more files, and an empty cache.
func newSchemeDirectory(t *testing.T, manifest string, files map[string][]byte) string {
	t.Helper()
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	dir := t.TempDir()
	testutil.Check(t, WriteExample(dir))
	all := map[string][]byte{FileName: []byte(manifest)}
	maps.Copy(all, files)
	testutil.Check(t, writeFiles(dir, all))
	return dir
}

func loadScheme(t *testing.T, dir string) *Scheme {
	t.Helper()
	s, err := Load(t.Context(), dir)
	testutil.Check(t, err)
	return s
}

func expectError(t *testing.T, err error, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if err == nil || !strings.Contains(err.Error(), text) {
			t.Errorf("actual error %v, expected one with %q", err, text)
		}
	}
}

func TestExampleShimIsUpToDate(t *testing.T) {
	testutil.Check(t, javac.CheckUpToDate("example/shim.dex"))
}

func TestInitRejectsNonEmptyDirectory(t *testing.T) {
	expectError(t, WriteExample(newSchemeDirectory(t, minimal, nil)), "is not empty")
}

func TestDescription(t *testing.T) {
	text := strings.Replace(minimal, "api: 19\n", "api: 19, 21-28\n  target_sdk: '28'\n", 1) + `versions: {tool: 1.10}
hooks: {patch: [patchproof, scheme, pack], uses: tools}
app: {files: {assets/a: 'data\a.bin'}}
delivery: {extension: jar, effect: Hot, ends_process: yes}
deadlines: {start: 90s}
`
	files := map[string][]byte{"tools/deep/t": []byte("t"), "tools/.hidden": nil, "data/a.bin": []byte("a"), "unused": nil}
	dir := newSchemeDirectory(t, "\ufeff"+strings.ReplaceAll(text, "\n", "\r\n"), files)
	d := loadScheme(t, dir).Describe()
	if expected := []apilevel.Range{{Min: 19, Max: 19}, {Min: 21, Max: 28}}; !slices.Equal(d.Claims.API, expected) ||
		d.Claims.TargetSDK != 28 {
		t.Errorf("claims: %+v", d.Claims)
	}
	if d.Versions["tool"] != "1.10" || !d.Exits || d.StartTimeout.Seconds() != 90 ||
		d.Path != filepath.Join(dir, FileName) {
		t.Errorf("description: %+v", d)
	}
	expected := map[string]string{}
	for _, name := range []string{FileName, "shim.dex", "tools/deep/t", "data/a.bin"} {
		expected[name] = hashBytes(testutil.Must(os.ReadFile(filepath.Join(dir, name))))
	}
	if !maps.Equal(d.Files, expected) {
		t.Errorf("files: actual %v, expected %v", d.Files, expected)
	}
}

// badManifests contains edits of minimal; one without a from is appended as line 8.
var badManifests = []struct {
	from, to, message string
	// inSchema is whether the JSON Schema must refuse it too.
	inSchema bool
}{
	{"", "color: red", `:8: unknown key "color"`, true},
	{"  prebuilt", "  prebiult", `:7: unknown key "prebiult"`, true},
	{"", "version: 2", ":8: version: this patchproof reads version 1", true},
	{"mine", "../up", ":1: id:", true},
	{"id: mine\n", "", "id: a scheme needs an id", true},
	{"api: 19", "api: 28-21", `:3: claims.api: "28-21" is not a range`, false},
	{"api: 19", "api: []", ":3: claims.api: a scheme must claim", true},
	{"api: 19", "api: 19\n  target_sdk: 28.5", ":4: claims.target_sdk:", true},
	{"changes: method-body", "changes:\n    - fields\n    - magic", `:6: claims.changes: unknown change "magic"`, true},
	{"ExampleShim", "Other", ":6: shim.class: neither the shim nor a library has", false},
	{"shim.dex", "none.dex", ":7: shim.prebuilt:", false},
	{"", "app: {libraries: [shim.dex.sum]}", ":8: app.libraries: shim.dex.sum: not a jar", false},
	{"", "app: {libraries: [shim.dex]}", "ExampleShim", false},
	{"", "app: {application: com.example.ExampleShim}", "does not extend android.app.Application", false},
	{"", "app: {files: {classes2.dex: shim.dex}}", "cannot be added to an APK", false},
	{"", "app: {files: {../x: shim.dex}}", "cannot be added to an APK", false},
	{"", "app: {manifest: <service/>}", ":8: app.manifest: the outer element", false},
	{"", "app: {manifest: \"<application><service android:color='red'/></application>\"}", ":8: app.manifest:", false},
	{"", "delivery: {effect: warm}", ":8: delivery.effect:", true},
	{"", "delivery: {extension: a/b}", ":8: delivery.extension:", true},
	{"", "deadlines: {hook: 30}", ":8: cannot unmarshal !!int `30` into time.Duration", true},
	{"", "deadlines: {hook: -1s}", ":8: deadlines.hook:", true},
	{"", "hooks: {patch: no-such-tool --flag}", "each argument as an item", false},
	{"", "hooks: {patch: [./missing.sh]}", ":8: hooks.patch:", false},
	{"", "hooks: {uses: [..]}", "not below the manifest's directory", false},
	{"", "hooks: {env: [A=b]}", ":8: hooks.env:", false},
	{"", "hooks: {base: [tool, '${fixed.apk}']}", ":8: hooks.base: ${fixed.apk} is none of", false},
	{"", "exported: x\nhooks: {patch: [tool]}", ":8: exported:", true},
}

func editManifest(from, to string) string {
	if from == "" {
		return minimal + to
	}
	return strings.Replace(minimal, from, to, 1)
}

func TestBadManifestsNameTheirLine(t *testing.T) {
	for _, c := range badManifests {
		dir := newSchemeDirectory(t, editManifest(c.from, c.to), nil)
		_, err := Load(t.Context(), dir)
		expectError(t, err, filepath.Join(dir, FileName), c.message)
	}
}

func TestSchemaAgreesWithTheReader(t *testing.T) {
	schema := jsonschema.NewCompiler().MustCompile("example/scheme.schema.json")
	validate := func(text string) error {
		var value any
		testutil.Check(t, yaml.Unmarshal([]byte(text), &value))
		return schema.Validate(testutil.Must(jsonschema.UnmarshalJSON(bytes.NewReader(testutil.Must(json.Marshal(value))))))
	}
	for _, text := range []string{minimal, string(testutil.Must(example.ReadFile("example/" + FileName)))} {
		if err := validate(text); err != nil {
			t.Error(err)
		}
	}
	for _, c := range badManifests {
		if c.inSchema && validate(editManifest(c.from, c.to)) == nil {
			t.Errorf("the schema takes %q", c.to)
		}
	}
	expectSameKeys(t, reflect.TypeFor[manifestFile](), schema)
	var changes []any
	for _, change := range fixtures.Changes() {
		changes = append(changes, string(change))
	}
	if actual := schema.Properties["claims"].Properties["changes"].AnyOf[0].Ref.Enum.Values; !slices.Equal(actual,
		changes) {
		t.Errorf("the schema's changes are %v, expected %v", actual, changes)
	}
}

func expectSameKeys(t *testing.T, of reflect.Type, schema *jsonschema.Schema) {
	t.Helper()
	if of.NumField() != len(schema.Properties) {
		t.Errorf("%s has %d keys, and the reader %d", schema.Location, len(schema.Properties), of.NumField())
	}
	for field := range of.Fields() {
		if property := schema.Properties[field.Tag.Get("yaml")]; property == nil {
			t.Errorf("%s lacks %s", schema.Location, field.Tag)
		} else if field.Type.Kind() == reflect.Struct {
			expectSameKeys(t, field.Type, property)
		}
	}
}
