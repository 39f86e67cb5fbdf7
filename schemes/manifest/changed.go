package manifest

import (
	"bytes"
	"maps"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// changeSet lists how a fixed build differs from its base, by the names in the dex.
type changeSet struct {
	Classes []difference `json:"classes"`
	Methods []difference `json:"methods"`
	Fields  []difference `json:"fields"`
	Files   []difference `json:"files"`
}

type difference struct {
	Class      string `json:"class,omitempty"`
	Name       string `json:"name,omitempty"`
	Descriptor string `json:"descriptor,omitempty"`
	// Change is "added", "removed" or "changed".
	Change string `json:"change"`
}

// buildElements indexes a build's classes, members and files by a difference with an empty Change.
type buildElements struct {
	classes map[difference]*dex.Class
	methods map[difference]*dex.Method
	fields  map[difference]dex.Access
	files   map[difference][]byte
}

func indexElements(b schemes.Build) (buildElements, error) {
	p := buildElements{map[difference]*dex.Class{}, map[difference]*dex.Method{}, map[difference]dex.Access{},
		map[difference][]byte{}}
	classes, err := dex.Read(b.Dex...)
	for _, class := range classes.Remove(isProbe) {
		name := dex.ToJavaName(class.Name)
		p.classes[difference{Class: name}] = class
		for _, method := range class.Methods {
			p.methods[difference{Class: name, Name: method.Name, Descriptor: string(method.Proto)}] = method
		}
		for _, field := range class.Fields {
			p.fields[difference{Class: name, Name: field.Name, Descriptor: field.Type}] = field.Access
		}
	}
	for name, data := range b.Files {
		p.files[difference{Name: name}] = data
	}
	return p, err
}

func compareBuilds(base, fixed schemes.Build) (*changeSet, error) {
	before, err := indexElements(base)
	if err != nil {
		return nil, err
	}
	after, err := indexElements(fixed)
	return &changeSet{
		Classes: listDifferences(before.classes, after.classes, dex.Equal),
		Methods: listDifferences(before.methods, after.methods, dex.AreMethodsEqual),
		Fields:  listDifferences(before.fields, after.fields, func(a, b dex.Access) bool { return a == b }),
		Files:   listDifferences(before.files, after.files, bytes.Equal),
	}, err
}

func listDifferences[T any](before, after map[difference]T, equal func(a, b T) bool) []difference {
	all := maps.Clone(before)
	maps.Copy(all, after)
	found := []difference{}
	for d := range all {
		old, had := before[d]
		fixed, has := after[d]
		switch {
		case !had:
			d.Change = "added"
		case !has:
			d.Change = "removed"
		case !equal(old, fixed):
			d.Change = "changed"
		default:
			continue
		}
		found = append(found, d)
	}
	slices.SortFunc(found, func(a, b difference) int {
		return slices.Compare([]string{a.Class, a.Name, a.Descriptor}, []string{b.Class, b.Name, b.Descriptor})
	})
	return found
}
