package catalog

import (
	"errors"
	"strings"
	"testing"
)

func TestEveryReferenceSchemeIsFoundByItsID(t *testing.T) {
	seen := map[string]bool{}
	for _, scheme := range ReferenceSchemes() {
		id := scheme.Describe().ID
		if found, err := FindReferenceScheme(id); err != nil || found != scheme || seen[id] {
			t.Errorf("%s: found %v, %v; listed before: %v", id, found, err, seen[id])
		}
		seen[id] = true
	}
}

func TestReferenceSchemeSpellings(t *testing.T) {
	for name, expected := range map[string]string{
		"Hack-Class + NONE":     "hack-class+none",
		"stripped-dex+blocking": "stripped-dex",
		"prepend+later":         `no compile policy "later"`,
		"merged-dex+background": "merged-dex takes no compile policy",
		"tinker":                `unknown scheme "tinker"`,
	} {
		scheme, err := FindReferenceScheme(name)
		if err == nil && scheme.Describe().ID != expected ||
			err != nil && !strings.Contains(err.Error(), expected) {
			t.Errorf("%q gave %v, %v; expected %s", name, scheme, err, expected)
		}
		if errors.Is(err, errUnknownScheme) != (name == "tinker") {
			t.Errorf("%q: %v is the wrong kind of error", name, err)
		}
	}
}
