package check

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// FixedPatch is the smallest safe patch.
type FixedPatch struct {
	Path    string   `json:"path"`
	Changed []string `json:"changed"`
	Added   []string `json:"added"` // unchanged classes that the patch must also contain
	// Jar is the patch, unsigned.
	Jar []byte `json:"-"`
}

// Fix builds the smallest patch that safely makes the same change: the changed classes and, transitively, the callers
// and subclasses that a finding names. The report describes the new patch, named path, so it has only the findings
// that adding a class cannot fix.
func Fix(ctx context.Context, base *patchfile.File, patch *patchfile.Patch, options Options,
	path string) (*Report, error) {
	if patch.Format != patchfile.Plain && patch.Format != patchfile.FixedAPK {
		return nil, fmt.Errorf("%s has the format %s; --fix takes a dex, a jar or the fixed APK", patch.Path, patch.Format)
	}
	traits, err := options.selectTechnique(patch)
	if err != nil {
		return nil, err
	}
	if !traits.shadowsClasses {
		return nil, fmt.Errorf("--fix adds classes to a patch, which does not help the technique %s", options.Technique)
	}
	changed, err := patch.ListChangedClasses(base)
	if err != nil {
		return nil, err
	}
	if len(changed) == 0 {
		return nil, fmt.Errorf("%s changes no class of %s, so there is no patch to write", patch.Path, base.Path)
	}
	f := patchBuilder{base: newDexInput(base), patch: patch, options: options, changed: changed, included: newSet(changed)}
	if f.classes, err = patch.LoadClasses(changed); err != nil {
		return nil, err
	}
	if traits.isolated { // the patch's loader cannot load any class of the base
		err = f.addClasses(filterSlice(base.Classes(), func(name string) bool {
			return patch.Build == nil || patch.Build.Defines(name)
		}))
	}
	if err != nil {
		return nil, err
	}
	c, report, err := f.addRequiredClasses(ctx)
	if err != nil {
		return nil, err
	}
	report.Fix = &FixedPatch{Path: path, Changed: c.listSourceNames(f.classes[:len(changed)]),
		Added: c.listSourceNames(f.classes[len(changed):])}
	report.Fix.Jar, err = buildJar(patch, c.patch.Dex)
	return report, err
}

// patchBuilder adds classes to a patch.
type patchBuilder struct {
	base     *dexInput
	patch    *patchfile.Patch
	options  Options
	changed  []string    // the same in every iteration, because the added classes are unchanged
	classes  dex.Classes // the changed ones first
	included map[string]bool
}

// addClasses adds the base's definitions of the classes in names that are not yet included.
func (f *patchBuilder) addClasses(names []string) error {
	classes, err := f.base.LoadClasses(filterSlice(names, func(name string) bool { return !f.included[name] }))
	for _, class := range classes {
		f.included[class.Name], f.classes = true, append(f.classes, class)
	}
	return err
}

// addRequiredClasses adds classes until a check requires no more. Each iteration checks the exact dex file that would
// be written, because some hazards depend on its indexes.
func (f *patchBuilder) addRequiredClasses(ctx context.Context) (*checker, *Report, error) {
	for {
		shipped, err := f.patch.WithClasses(f.classes)
		if err != nil {
			return nil, nil, err
		}
		c, err := newChecker(f.base, f.patch, shipped, f.changed, f.options)
		if err != nil {
			return nil, nil, err
		}
		c.isFixing = true
		report, err := c.checkAllLevels(ctx)
		if err != nil {
			return nil, nil, err
		}
		before := len(f.classes)
		if err := f.addClasses(c.listRequiredClasses(report)); err != nil || len(f.classes) == before {
			return c, report, err
		}
	}
}

// listRequiredClasses returns the classes that the findings of report require, and those that these certainly
// require.
func (c *checker) listRequiredClasses(report *Report) (names []string) {
	for _, f := range report.Findings {
		if f.classToAdd != "" && !report.early[f.classToAdd] {
			names = append(names, f.classToAdd)
		}
	}
	if len(names) == 0 || c.APIs[0] != apilevel.KitKat {
		return names
	}
	l := &levelChecker{checker: c, apis: c.APIs[:1], latest: map[*link.Dex]*link.Compilation{}}
	l.attachLinker(newLinker(getRules(apilevel.KitKat), c.base, c.patch))
	return l.addPreverifiedUsers(names, report.early)
}

func (c *checker) listSourceNames(classes dex.Classes) []string {
	return slices.Sorted(slices.Values(mapSlice(classes.ListNames(), c.getSourceName)))
}

// buildJar returns an unsigned jar of files and of the other entries that p delivers: the changed libraries of a fixed
// APK, and everything in a jar except its code and its signature.
func buildJar(p *patchfile.Patch, files []patchfile.Dex) ([]byte, error) {
	entries := mapSlice(files, func(d patchfile.Dex) apk.Entry { return apk.Entry{Name: d.Name, Data: d.Bytes()} })
	names := mapSlice(p.Libraries, func(library patchfile.Library) string { return library.Entry })
	if p.Format == patchfile.Plain && p.Archive != nil {
		names = filterSlice(p.Archive.ListNames(), func(name string) bool {
			return !p.HasDex(name) && !strings.HasSuffix(name, "/") && !signatureEntry.MatchString(name)
		})
	}
	for _, name := range names {
		data, err := p.Archive.ReadEntry(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.Path, err)
		}
		entries = append(entries, apk.Entry{Name: name, Data: data})
	}
	return apk.PackJar(entries, nil)
}

var signatureEntry = regexp.MustCompile(`(?i)^META-INF/([^/]*\.(SF|RSA|DSA|EC)|MANIFEST\.MF)$`)
