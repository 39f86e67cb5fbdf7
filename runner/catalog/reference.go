package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/dexslice"
	"github.com/patchproof/patchproof/schemes/dispatchtable"
	"github.com/patchproof/patchproof/schemes/hackclass"
	"github.com/patchproof/patchproof/schemes/mergeddex"
	"github.com/patchproof/patchproof/schemes/methodhook"
	"github.com/patchproof/patchproof/schemes/methodswap"
	"github.com/patchproof/patchproof/schemes/parentloader"
	"github.com/patchproof/patchproof/schemes/policy"
	"github.com/patchproof/patchproof/schemes/prepend"
	"github.com/patchproof/patchproof/schemes/preresolve"
	"github.com/patchproof/patchproof/schemes/redirect"
	"github.com/patchproof/patchproof/schemes/strippeddex"
)

// errUnknownScheme means that a name is not the id of a reference scheme.
var errUnknownScheme = errors.New("unknown scheme")

var techniques = []schemes.Scheme{
	prepend.New(), hackclass.New(), hackclass.NewWithCallers(), preresolve.New(), parentloader.New(),
	mergeddex.New(), strippeddex.New(), dexslice.New(), redirect.New(), dispatchtable.New(),
	methodswap.New(), methodhook.New(),
}

// ReferenceSchemes returns the schemes of the full matrix: each technique, and prepend under each
// compile policy but plain-loader, whose results depend on a race from API 31 and equal prepend's below it.
func ReferenceSchemes() []schemes.Scheme {
	all := slices.Clone(techniques)
	for _, p := range policy.All()[1:] {
		if p != policy.PlainLoader {
			scheme, _ := policy.With(techniques[0], p) // prepend supports every policy
			all = append(all, scheme)
		}
	}
	return all
}

// FindReferenceScheme returns the scheme for name, which is "ID" or "ID+POLICY" in any letter case.
func FindReferenceScheme(name string) (schemes.Scheme, error) {
	id, option, hasPolicy := strings.Cut(strings.ToLower(name), "+")
	i := slices.IndexFunc(techniques, func(s schemes.Scheme) bool { return s.Describe().ID == strings.TrimSpace(id) })
	switch {
	case i < 0:
		return nil, fmt.Errorf("%w %q: see `patchproof list schemes`", errUnknownScheme, name)
	case hasPolicy:
		return policy.With(techniques[i], policy.Policy(strings.TrimSpace(option)))
	}
	return techniques[i], nil
}
