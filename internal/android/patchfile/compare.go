package patchfile

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// Comparison compares the classes of a base with those of a later build or a patch. It is not safe for concurrent use.
type Comparison struct {
	base, current *File
	comparers     map[[2]int]*dex.Comparer // by the indexes of the two dex files
}

// NewComparison returns a Comparison of base and current.
func NewComparison(base, current *File) *Comparison {
	return &Comparison{base, current, map[[2]int]*dex.Comparer{}}
}

// CompareClass calls compare with a Comparer of the dex files that define class, which both inputs must define, and
// with the indexes of the two definitions.
func (c *Comparison) CompareClass(class string, compare func(comparer *dex.Comparer, old, current int)) error {
	key := [2]int{c.base.FindDexIndex(class), c.current.FindDexIndex(class)}
	oldDex, currentDex := c.base.Dex[key[0]], c.current.Dex[key[1]]
	if c.comparers[key] == nil {
		c.comparers[key] = dex.NewComparer(oldDex.File, currentDex.File)
	}
	old, _ := oldDex.FindClass(class)
	current, _ := currentDex.FindClass(class)
	compare(c.comparers[key], old, current)
	if err := c.comparers[key].Err; err != nil {
		return fmt.Errorf("comparing the class %s of %s and %s: %w", dex.ToJavaName(class), c.base.Path, c.current.Path, err)
	}
	return nil
}

// ListChangedClasses returns the descriptors of the classes of f that base does not define, or defines differently.
func (f *File) ListChangedClasses(base *File) (changed []string, err error) {
	isIdentical := make([]bool, len(f.Dex))
	for i, d := range f.Dex {
		isIdentical[i] = i < len(base.Dex) && bytes.Equal(d.Bytes(), base.Dex[i].Bytes())
	}
	comparison := NewComparison(base, f)
	for _, name := range f.Classes() {
		index := base.FindDexIndex(name)
		isEqual := index == f.FindDexIndex(name) && isIdentical[index]
		if !isEqual && index >= 0 {
			err = comparison.CompareClass(name, func(comparer *dex.Comparer, old, current int) {
				isEqual = comparer.AreClassesEqual(old, current)
			})
		}
		if err != nil {
			return nil, err
		}
		if !isEqual {
			changed = append(changed, name)
		}
	}
	return changed, nil
}

// selectClasses returns a copy of f whose dex files are views that define only the classes in names.
func (f *File) selectClasses(names []string) *File {
	remaining := make(map[string]bool, len(names))
	for _, name := range names {
		remaining[name] = true
	}
	other := *f
	other.Dex = nil
	for _, d := range f.Dex {
		view := d.SelectClasses(func(name string) bool {
			defer delete(remaining, name)
			return remaining[name]
		})
		other.Dex = append(other.Dex, Dex{File: view, Name: d.Name})
	}
	other.Dex = slices.DeleteFunc(other.Dex, func(d Dex) bool { return d.NumClasses() == 0 })
	return &other
}

// LoadClasses returns the first definitions of the classes in names, which f must define.
func (f *File) LoadClasses(names []string) (dex.Classes, error) {
	var all dex.Classes
	for _, d := range f.selectClasses(names).Dex {
		classes, err := d.LoadClasses()
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", f.Path, d.Name, err)
		}
		all = append(all, classes...)
	}
	return all, nil
}

// WithClasses returns a copy of f whose dex files contain only classes.
func (f *File) WithClasses(classes dex.Classes) (*File, error) {
	other := *f
	other.Dex = nil
	if len(classes) == 0 {
		return &other, nil
	}
	files, err := dex.WriteMultidex(classes)
	if err != nil {
		return nil, err
	}
	for _, entry := range apk.NewDexEntries(files...) {
		d, err := parseDex(entry.Name, entry.Data)
		if err != nil {
			return nil, err
		}
		other.Dex = append(other.Dex, d)
	}
	return &other, nil
}
