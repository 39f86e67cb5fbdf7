package dex

import "slices"

func cloneEach[T any](list []T, clone func(T) T) []T {
	list = slices.Clone(list)
	for i := range list {
		list[i] = clone(list[i])
	}
	return list
}

func clonePointer[T any](p *T, clone func(T) T) *T {
	if p == nil {
		return nil
	}
	return new(applyOptional(clone, *p))
}

// Clone returns deep copies of the classes.
func (cs Classes) Clone() Classes { return cloneEach(cs, (*Class).Clone) }

// Clone returns a deep copy.
func (c *Class) Clone() *Class {
	d := *c
	d.Interfaces = slices.Clone(c.Interfaces)
	d.Annotations = cloneAnnotations(c.Annotations)
	d.Methods = cloneEach(c.Methods, (*Method).Clone)
	d.Fields = cloneEach(c.Fields, func(f *Field) *Field {
		return &Field{f.Name, f.Type, f.Access, clonePointer(f.Value, Value.clone), cloneAnnotations(f.Annotations)}
	})
	return &d
}

// Clone returns a deep copy.
func (m *Method) Clone() *Method {
	d := *m
	d.Annotations = cloneAnnotations(m.Annotations)
	d.ParamAnnotations = cloneEach(m.ParamAnnotations, cloneAnnotations)
	d.Code = clonePointer(m.Code, Code.clone)
	return &d
}

func (c Code) clone() Code {
	c.ParamNames = slices.Clone(c.ParamNames)
	c.Tries = cloneEach(c.Tries, func(t Try) Try { return Try{t.Start, t.End, slices.Clone(t.Handlers)} })
	c.Insns = cloneEach(c.Insns, func(in Insn) Insn {
		in.Args = slices.Clone(in.Args)
		in.Debug = clonePointer(in.Debug, nil)
		in.Payload = clonePointer(in.Payload, func(p Payload) Payload {
			p.Keys, p.Targets, p.Array.Data = slices.Clone(p.Keys), slices.Clone(p.Targets), slices.Clone(p.Array.Data)
			return p
		})
		return in
	})
	return c
}

func cloneAnnotations(list []Annotation) []Annotation { return cloneEach(list, Annotation.clone) }

func (a Annotation) clone() Annotation {
	a.Elements = cloneEach(a.Elements, func(e Element) Element { return Element{e.Name, e.Value.clone()} })
	return a
}

func (v Value) clone() Value {
	v.Array = cloneEach(v.Array, Value.clone)
	v.Annotation = clonePointer(v.Annotation, Annotation.clone)
	return v
}
