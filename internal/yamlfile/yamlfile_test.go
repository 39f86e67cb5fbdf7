package yamlfile

import (
	"errors"
	"fmt"
	"net/netip"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

type sample struct {
	Name    string        `yaml:"name"`
	Items   List          `yaml:"items"`
	Count   int           `yaml:"count"`
	Wait    time.Duration `yaml:"wait"`
	Address netip.Addr    `yaml:"address"`
}

func TestScalarTextIsPreserved(t *testing.T) {
	const text = "name: 1.10\nitems: [007, 1e3, True, no, 2024-01-02]\n"
	expected := sample{Name: "1.10", Items: List{"007", "1e3", "True", "no", "2024-01-02"}}
	utf16Text, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n"), utf16Text, "---\n" + text +
		"---\n"} {
		var actual sample
		if err := Decode("f.yaml", []byte(saved), &actual); err != nil || !reflect.DeepEqual(actual, expected) {
			t.Errorf("%q: actual %+v, %v", saved, actual, err)
		}
	}
}

func TestErrorsNameTheLineAndTheCause(t *testing.T) {
	for text, expected := range map[string]string{
		"name: a\nsize: b":             `f.yaml:2: unknown key "size"`,
		"name: a\nname: b":             `f.yaml:2: mapping key "name" already defined`,
		"name: [a]":                    "f.yaml:1: cannot unmarshal !!seq into string",
		"name: a\ncount: many":         "f.yaml:2: cannot unmarshal !!str `many` into int",
		"name: a\nwait: 5":             "f.yaml:2: cannot unmarshal !!int `5` into time.Duration",
		"name: a\n\naddress: nowhere":  "f.yaml:3: ",
		"name: a\n---\nname: b":        "f.yaml:2: a second document",
		"name:\u00a0a\ncount: 1":       "no-break spaces",
		"items:\n\t- a":                "not tabs",
		strings.Repeat("#", maxSize+1): "larger than",
		strings.Repeat("[", 20_000):    "depth",
	} {
		if err := Decode("f.yaml", []byte(text), &sample{}); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%.40q: actual %v, expected %q", text, err, expected)
		}
	}
}

func TestLocate(t *testing.T) {
	content := []byte("name: a\nitems:\n  - b\n  - c\n")
	for path, expected := range map[string]string{"items.1": "f.yaml:4: in: bad", "items.7": "f.yaml:2: in: bad",
		"count": "f.yaml: in: bad"} {
		if err := AddPosition("f.yaml", content,
			fmt.Errorf("in: %w", WrapAtPath(path, errors.New("bad")))); err.Error() != expected {
			t.Errorf("%s: actual %q, expected %q", path, err, expected)
		}
	}
}
