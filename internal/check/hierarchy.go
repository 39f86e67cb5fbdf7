package check

import (
	"fmt"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// The limits on the classes of one input. Each class has tables of all that it inherits, so a deep or a wide
// hierarchy costs the square of its size.
const (
	maxDepth      = link.MaxHierarchy / 2 // a patch's chain may extend the base's
	maxSupertypes = 1024                  // of one class, direct or not
	maxInherited  = 1 << 22               // methods and interfaces of all classes; each byte of dex allows one more
)

// hierarchySize measures the supertypes of a class.
type hierarchySize struct {
	depth, inherited int32
	paths            int32 // inheritance paths, an upper bound on the supertypes; saturates above maxSupertypes
}

// checkHierarchy returns an error if s exceeds one of the limits. s.indexes must be built.
func (s *dexInput) checkHierarchy() error {
	classes, remaining := 0, maxInherited
	for _, d := range s.Dex {
		classes, remaining = classes+d.NumClasses(), remaining+len(d.Bytes())
	}
	known := make(map[string]hierarchySize, classes)
	var measure func(name string, subtypeDepth int) hierarchySize
	measure = func(name string, subtypeDepth int) hierarchySize {
		l, seen := known[name]
		if seen || subtypeDepth > maxDepth {
			return l
		}
		known[name] = l // terminates a cycle, which linking reports
		position := s.FindDexIndex(name)
		if position < 0 {
			return l
		}
		x := s.indexes[position]
		i, _ := x.File.FindClass(name)
		def := x.File.ClassDef(i)
		l = measure(x.File.Type(def.Super), subtypeDepth+1)
		l.paths++
		interfaces, _ := x.File.ReadInterfaces(def)
		for j := range interfaces.Len() {
			more := measure(x.File.Type(interfaces.At(j)), subtypeDepth+1)
			// An interface that is reached twice is inherited once, so this can only be an estimate.
			l = hierarchySize{max(l.depth, more.depth), max(l.inherited, more.inherited) + 1,
				min(l.paths+more.paths, maxSupertypes) + 1}
		}
		remaining -= int(l.inherited)
		known[name] = hierarchySize{l.depth + 1, l.inherited + int32(x.virtuals[i]), l.paths}
		return known[name]
	}
	for _, d := range s.Dex {
		for i := range d.NumClasses() {
			switch name := d.Type(d.ClassDef(i).Type); {
			case measure(name, 0).depth > maxDepth:
				return fmt.Errorf("%s: the supertypes of %s nest deeper than the limit of %d", s.Path, dex.ToJavaName(name),
					maxDepth)
			case measure(name, 0).paths > maxSupertypes && s.hasTooManySupertypes(name):
				return fmt.Errorf("%s: %s has more supertypes than the limit of %d", s.Path, dex.ToJavaName(name), maxSupertypes)
			}
		}
	}
	if remaining < 0 {
		return fmt.Errorf("%s: the classes inherit more methods and interfaces than the limit of %d", s.Path, maxInherited)
	}
	return nil
}

func (s *dexInput) hasTooManySupertypes(class string) bool {
	seen := map[string]bool{}
	for queue := []string{class}; len(queue) > 0 && len(seen) <= maxSupertypes; queue = queue[1:] {
		def := s.findDef(queue[0])
		if def == nil {
			continue
		}
		for _, super := range listDirectSupertypes(def) {
			if !seen[super] {
				seen[super], queue = true, append(queue, super)
			}
		}
	}
	return len(seen) > maxSupertypes
}
