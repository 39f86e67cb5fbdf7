package dex

// Visibility is the retention of an annotation.
type Visibility uint8

// The VISIBILITY_ constants of the specification.
const (
	VisibilityBuild Visibility = iota
	VisibilityRuntime
	VisibilitySystem
)

// Annotation is an annotation with its elements. A nested one has no Visibility.
type Annotation struct {
	Visibility Visibility
	Type       string
	Elements   []Element
}

type Element struct {
	Name  string
	Value Value
}

// Annotations contains all annotations of a class. The keys are field and method indexes.
type Annotations struct {
	Class           []Annotation
	Fields, Methods map[uint32][]Annotation
	Params          map[uint32][][]Annotation
}

// ReadAnnotations returns the annotations of a class and its members.
func (f *File) ReadAnnotations(def ClassDef) (Annotations, error) {
	return f.readAnnotations(def, f.NewBudget())
}

func (f *File) readAnnotations(def ClassDef, b *Budget) (Annotations, error) {
	if def.annotations == 0 {
		return Annotations{}, nil
	}
	c := f.newCursor(def.annotations)
	readSet := func() []Annotation { return c.readAnnotationSet(b) }
	all := Annotations{Class: readSet()}
	fields, methods, params := c.checkCount(c.ReadU32(), 8), c.checkCount(c.ReadU32(), 8), c.checkCount(c.ReadU32(), 8)
	all.Fields = readMemberAnnotations(fields, &c, readSet)
	all.Methods = readMemberAnnotations(methods, &c, readSet)
	all.Params = readMemberAnnotations(params, &c, func() [][]Annotation {
		list := f.newCursor(c.ReadU32())
		sets := make([][]Annotation, min(list.checkCount(list.ReadU32(), 4), maxArgs))
		for i := range sets {
			sets[i] = list.readAnnotationSet(b)
		}
		c.setError(list.Err)
		return sets
	})
	return all, c.Err
}

func readMemberAnnotations[T any](n int, c *cursor, read func() T) map[uint32]T {
	m := map[uint32]T{}
	for ; n > 0 && c.Err == nil; n-- {
		index := c.ReadU32()
		m[index] = read()
	}
	return m
}

// readAnnotationSet reads an offset and then the set that it points to.
func (c *cursor) readAnnotationSet(b *Budget) (list []Annotation) {
	c.setError(b.ConsumeItems(1))
	set := c.file.newCursor(c.ReadU32())
	if set.Offset == 0 {
		return nil
	}
	for n := set.checkCount(set.ReadU32(), 4); n > 0 && set.Err == nil; n-- {
		item := c.file.newCursor(set.ReadU32())
		visibility := Visibility(item.ReadU8())
		a := item.readAnnotation(0)
		a.Visibility = visibility
		list = append(list, a)
		set.setError(item.Err)
		set.setError(b.ConsumeItems(1 + item.itemCount))
	}
	c.setError(set.Err)
	return list
}

func (c *cursor) readAnnotation(depth int) Annotation {
	a := Annotation{Type: c.file.Type(c.checkIndex(IndexType, c.ReadULEB()))}
	for n := c.checkCount(c.ReadULEB(), 2); n > 0 && c.Err == nil; n-- {
		name := c.file.String(c.checkIndex(IndexString, c.ReadULEB()))
		a.Elements = append(a.Elements, Element{name, c.readValue(depth)})
	}
	return a
}
