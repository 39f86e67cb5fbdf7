package dex

import (
	"fmt"
	"slices"
)

// Classes is a list of classes. A list that is derived from another shares its *Class values, so call Clone before
// editing a class that is in use elsewhere.
type Classes []*Class

// FindClass returns the class named descriptor, or nil.
func (cs Classes) FindClass(descriptor string) *Class {
	if i := slices.IndexFunc(cs, func(c *Class) bool { return c.Name == descriptor }); i >= 0 {
		return cs[i]
	}
	return nil
}

// ListNames returns the descriptors of the classes.
func (cs Classes) ListNames() []string {
	names := make([]string, len(cs))
	for i, c := range cs {
		names[i] = c.Name
	}
	return names
}

// Select returns the classes that match.
func (cs Classes) Select(match func(*Class) bool) Classes {
	return cs.Remove(func(c *Class) bool { return !match(c) })
}

// Remove returns the classes that do not match.
func (cs Classes) Remove(match func(*Class) bool) Classes {
	return slices.DeleteFunc(slices.Clone(cs), match)
}

func (cs Classes) indexByName() map[string]*Class {
	m := make(map[string]*Class, len(cs))
	for _, c := range cs {
		m[c.Name] = c
	}
	return m
}

// MergeClasses concatenates lists. A class that occurs twice is an error.
func MergeClasses(lists ...Classes) (Classes, error) {
	all := slices.Concat(lists...)
	seen := make(map[string]bool, len(all))
	for _, c := range all {
		if seen[c.Name] {
			return nil, fmt.Errorf("class %s is defined twice", ToJavaName(c.Name))
		}
		seen[c.Name] = true
	}
	return all, nil
}

// OverlayClasses returns the classes of patch, and those of base that patch does not replace.
func OverlayClasses(base, patch Classes) Classes {
	replaced := patch.indexByName()
	return append(base.Remove(func(c *Class) bool { return replaced[c.Name] != nil }), patch...)
}

// FindChangedClasses returns the classes of fix that are missing from base or not Equal to their version in base.
func FindChangedClasses(base, fix Classes) Classes {
	old := base.indexByName()
	return fix.Remove(func(c *Class) bool { return old[c.Name] != nil && Equal(old[c.Name], c) })
}
