package check

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/patchfile"
)

// Technique is how a patch is loaded. The names are those of the reference schemes.
type Technique string

// The techniques.
const (
	Prepend      Technique = "prepend"
	PreResolve   Technique = "pre-resolve"
	ParentLoader Technique = "parent-loader"
	MergedDex    Technique = "merged-dex"
	StrippedDex  Technique = "stripped-dex"
	MethodSwap   Technique = "method-swap"
	Redirect     Technique = "redirect"
)

// techniqueTraits are the properties of a technique that determine its hazards.
type techniqueTraits struct {
	shadowsClasses bool // the patch's classes replace the base's, unless those are loaded already
	recompiles     bool // the base's code is compiled again with the patch, except for what is loaded already
	shipsEntireDex bool // the patch tool rebuilds every dex file of the fixed build
	replacesLoader bool // from API 24 the app runs in a new class loader, without the app image
	preResolves    bool // the loader resolves the patched classes first, but not arrays of them
	checksDex      bool // Dalvik's check for an unexpected dex stays enabled
	swapsMethods   bool // method bodies are replaced inside the base's classes
	ownLoader      bool // the patch and the base share no run-time package
	isolated       bool // the patch cannot load classes of the base
}

var techniques = map[Technique]techniqueTraits{
	Prepend:      {shadowsClasses: true, checksDex: true},
	PreResolve:   {shadowsClasses: true, checksDex: true, preResolves: true},
	ParentLoader: {shadowsClasses: true, checksDex: true, shipsEntireDex: true, ownLoader: true, isolated: true},
	MergedDex:    {shadowsClasses: true, checksDex: true, shipsEntireDex: true, recompiles: true, replacesLoader: true},
	StrippedDex:  {shadowsClasses: true, recompiles: true},
	MethodSwap:   {swapsMethods: true},
	Redirect:     {ownLoader: true},
}

// Techniques lists the techniques.
func Techniques() []Technique { return slices.Sorted(maps.Keys(techniques)) }

// selectTechnique sets o.Technique to the default for patch if it is empty, and returns its traits.
func (o *Options) selectTechnique(patch *patchfile.Patch) (techniqueTraits, error) {
	o.Technique = cmp.Or(o.Technique, selectDefaultTechnique(patch))
	traits, isKnown := techniques[o.Technique]
	if !isKnown {
		return traits, fmt.Errorf("the technique %q is not one of %v", o.Technique, Techniques())
	}
	return traits, nil
}

func selectDefaultTechnique(p *patchfile.Patch) Technique {
	switch {
	case p.Format == patchfile.AndFix, p.Hot:
		return MethodSwap
	case p.Format == patchfile.Sophix:
		return StrippedDex
	case p.Format == patchfile.Robust:
		return Redirect
	case p.Format == patchfile.Tinker && !p.Protected:
		return MergedDex
	}
	return Prepend
}

// usesNewLoader reports whether the technique creates a new class loader on api, to bypass the app image.
func (c *checker) usesNewLoader(api int) bool {
	return c.traits.replacesLoader && api >= apilevel.Profiles
}
