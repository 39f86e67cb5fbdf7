// Package apifilter specializes a dex file for one API level. The sources mark the classes and members that only some
// levels have with the annotation patchproof.Api, which is in the directory java.
package apifilter

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
)

const apiAnnotation = "Lpatchproof/Api;"

// FilterDex returns the dex file data with only the classes and members that exist at api.
func FilterDex(data []byte, api int) ([]byte, error) {
	classes, err := dex.Read(data)
	if err != nil {
		return nil, err
	}
	classes = slices.DeleteFunc(classes, func(c *dex.Class) bool { return consumeAPIAnnotation(api, &c.Annotations) })
	for _, c := range classes {
		c.Fields = slices.DeleteFunc(c.Fields, func(f *dex.Field) bool { return consumeAPIAnnotation(api, &f.Annotations) })
		c.Methods = slices.DeleteFunc(c.Methods, func(m *dex.Method) bool {
			return consumeAPIAnnotation(api, &m.Annotations)
		})
		c.Rewrite(dex.Rewriter{Field: func(ref dex.FieldRef) dex.FieldRef {
			ref.Name, _, _ = strings.Cut(ref.Name, "$v")
			return ref
		}})
	}
	return dex.Write(classes)
}

// consumeAPIAnnotation removes @Api from annotations, and reports whether its range excludes api.
func consumeAPIAnnotation(api int, annotations *[]dex.Annotation) bool {
	i := slices.IndexFunc(*annotations, func(a dex.Annotation) bool { return a.Type == apiAnnotation })
	if i < 0 {
		return false
	}
	limits := (*annotations)[i].Elements
	*annotations = slices.Delete(*annotations, i, i+1)
	return slices.ContainsFunc(limits, func(e dex.Element) bool {
		level := int(e.Value.Bits)
		return e.Name == "from" && api < level || e.Name == "to" && api > level
	})
}
