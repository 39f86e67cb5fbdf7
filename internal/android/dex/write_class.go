package dex

import (
	"fmt"
	"slices"
)

// classLayout is a class with its members in index order, and the offsets of its data items.
type classLayout struct {
	*Class
	fields  []*Field
	methods []*methodLayout

	interfacesOff, annotationsOff, dataOff, valuesOff uint32
}

type methodLayout struct {
	*Method
	codeOff uint32
}

func (w *writer) newClassLayout(c *Class) (*classLayout, error) {
	if len(c.Name) < 3 || c.Name[0] != 'L' || c.Name[len(c.Name)-1] != ';' {
		return nil, fmt.Errorf("class name %q is not a descriptor", c.Name)
	}
	w.version = max(w.version, c.version)
	p := &classLayout{Class: c, fields: c.getSortedFields()}
	for i, f := range p.fields {
		if i > 0 && f.ToRef(c) == p.fields[i-1].ToRef(c) {
			return nil, fmt.Errorf("field %s is defined twice", f.ToRef(c).FormatJava())
		}
	}
	for i, m := range c.getSortedMethods() {
		if i > 0 && m.ToRef(c) == p.methods[i-1].ToRef(c) {
			return nil, fmt.Errorf("method %s is defined twice", m.ToRef(c).FormatJava())
		}
		if m.Access.HasAny(AccAbstract|AccNative) != (m.Code == nil) {
			return nil, fmt.Errorf("method %s must either have code or be abstract or native", m.ToRef(c).FormatJava())
		}
		w.requireVersion(versionDefaultMethods, c.Access.HasAny(AccInterface) && m.Code != nil && m.Name != "<clinit>")
		p.methods = append(p.methods, &methodLayout{Method: m})
	}
	return p, nil
}

// writeArrays writes the call sites, whose offsets it returns, and the static values.
func (w *writer) writeArrays(layouts []*classLayout) (sites []uint32) {
	for _, site := range w.sites.items {
		sites = append(sites, w.writeItem(SectionEncodedArrays, w.encodeArray(nil, site.Values)))
	}
	for _, c := range layouts {
		var values []Value
		used := 0
		for _, f := range c.fields {
			if !f.Access.HasAny(AccStatic) {
				continue
			}
			values = append(values, f.getInitialValue())
			if f.Value != nil {
				used = len(values)
			}
		}
		if used > 0 {
			c.valuesOff = w.writeSharedItem(SectionEncodedArrays, w.encodeArray(nil, values[:used]))
		}
	}
	return sites
}

func (w *writer) writeClassData(c *classLayout) {
	if len(c.fields)+len(c.methods) == 0 {
		return
	}
	var lists [4]Buffer
	var counts, last [4]uint32
	addMember := func(list int, isStaticOrDirect bool, index uint32, rest ...uint32) {
		if !isStaticOrDirect {
			list++
		}
		lists[list].WriteULEB(index - last[list])
		lists[list].WriteULEB(rest...)
		counts[list], last[list] = counts[list]+1, index
	}
	for _, f := range c.fields {
		addMember(0, f.Access.HasAny(AccStatic), w.fields.index[f.ToRef(c.Class)], uint32(f.Access))
	}
	for _, m := range c.methods {
		addMember(2, m.IsDirect(), w.methods.index[m.ToRef(c.Class)], uint32(m.Access), m.codeOff)
	}
	var head Buffer
	head.WriteULEB(counts[:]...)
	c.dataOff = w.writeItem(SectionClassData, append(head, slices.Concat(lists[:]...)...))
}
