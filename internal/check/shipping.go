package check

import (
	"github.com/patchproof/patchproof/internal/android/patchfile"
)

// maxRewrittenCode is the size in code units up to which the changed classes of a fixed APK are written to a dex file
// of their own, as --fix would write them. A larger change is checked in place, because writing it would take most of
// the time and memory. Its indexes are then assumed to differ from the base's.
const maxRewrittenCode = 50_000

// selectShippedCode returns the dex files that the technique ships for patch, and the classes in them that differ from
// base. A fixed APK is shipped entirely or as its changed classes; any other patch is shipped as it is.
func selectShippedCode(base *patchfile.File, patch *patchfile.Patch, traits techniqueTraits) (
	shipped *patchfile.File, changed []string, err error,
) {
	if patch.Build == nil {
		changed, err = patch.ListChangedClasses(base)
		return patch.File, changed, err
	}
	changed = patch.Classes()
	switch {
	case traits.shipsEntireDex:
		return patch.Build, changed, nil
	case countCodeUnits(patch.File) > maxRewrittenCode:
		return patch.File, changed, nil
	}
	classes, err := patch.LoadClasses(changed)
	if err != nil {
		return nil, nil, err
	}
	shipped, err = patch.WithClasses(classes)
	return shipped, changed, err
}

// countCodeUnits returns the size of the methods of f, or any larger number than maxRewrittenCode if it exceeds that.
// It ignores malformed items, which the index reports.
func countCodeUnits(f *patchfile.File) (units int) {
	for _, d := range f.Dex {
		for i := 0; i < d.NumClasses() && units <= maxRewrittenCode; i++ {
			data, _ := d.ReadClassData(d.ClassDef(i))
			units += data.Len()
			for _, m := range append(data.DirectMethods, data.VirtualMethods...) {
				if m.CodeOff != 0 {
					code, _ := d.ReadCode(m.CodeOff)
					units += code.Insns.Len()
				}
			}
		}
	}
	return units
}

// isRemoved reports whether the build that the patch comes from lacks class, which the base defines. Its old definition
// can still be loaded, but no code of that build references it.
func (c *checker) isRemoved(class string) bool {
	switch p := c.patchFile; {
	case p.Build != nil:
		return !p.Build.Defines(class)
	case p.Format == patchfile.Tinker && !p.Protected:
		index := c.base.FindDexIndex(class)
		return index >= 0 && !p.Defines(class) && p.HasDex(c.base.Dex[index].Name)
	}
	return false
}

// omitsEarlyClasses reports whether the patch tool leaves the classes that load before the patch out of c.patch.
func (c *checker) omitsEarlyClasses() bool {
	return c.Technique == MergedDex && c.patch.File == c.patchFile.Build
}
