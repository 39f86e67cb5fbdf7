package catalog

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/manifest"
)

func TestSchemesByNameAndByPath(t *testing.T) {
	dir := t.TempDir()
	for subdirectory, id := range map[string]string{"mine": "example", "clashing": "Merged-Dex", "prepend": "shadow"} {
		name := filepath.Join(dir, subdirectory, manifest.FileName)
		if err := manifest.WriteExample(filepath.Dir(name)); err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(name)
		if err := os.WriteFile(name, bytes.Replace(text, []byte("id: example"), []byte("id: "+id), 1), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for names, expected := range map[string]string{
		"mine":                     "example=mine",
		"mine/scheme.yaml":         "example=mine/scheme.yaml",
		filepath.Join(dir, "mine"): "example=" + filepath.Join(dir, "mine"),
		"prepend, ./prepend":       "prepend= shadow=./prepend",
		"mine,./mine/scheme.yaml":  "named twice",
		"prepend,Prepend":          "named twice",
		"clashing":                 "that of a reference scheme",
		"nothing":                  `unknown scheme "nothing"`,
		"./nothing":                filepath.Join(dir, "nothing"),
	} {
		found, err := LoadSchemes(t.Context(), strings.Split(names, ","), dir)
		var actual []string
		for _, scheme := range found {
			actual = append(actual, scheme.Describe().ID+"="+scheme.Describe().Path)
		}
		if err == nil && strings.Join(actual, " ") != expected ||
			err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: actual %q, %v; expected %q", names, actual, err, expected)
		}
	}
}

type describedScheme struct {
	schemes.Scheme
	description schemes.Description
}

func (s describedScheme) Describe() schemes.Description { return s.description }

func TestValidateSchemes(t *testing.T) {
	if err := ValidateSchemes(ReferenceSchemes()); err != nil {
		t.Error(err)
	}
	for expected, scheme := range map[string]schemes.Scheme{
		"is nil":                     nil,
		"no ID or Shim":              describedScheme{description: schemes.Description{ID: "acme"}},
		"that of a reference scheme": describedScheme{description: schemes.Description{ID: "prepend", Shim: "a.Shim"}},
	} {
		if err := ValidateSchemes([]schemes.Scheme{scheme}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected an error with %q", err, expected)
		}
	}
}
