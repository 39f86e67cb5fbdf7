package dex

import "math/bits"

func (p *pools) encodeArray(b Buffer, values []Value) Buffer {
	b.WriteULEB(uint32(len(values)))
	for _, v := range values {
		b = p.encodeValue(b, v)
	}
	return b
}

func (p *pools) encodeAnnotation(b Buffer, a Annotation) Buffer {
	b.WriteULEB(p.types.index[a.Type], uint32(len(a.Elements)))
	for _, e := range a.getSortedElements() {
		b.WriteULEB(p.strings.index[e.Name])
		b = p.encodeValue(b, e.Value)
	}
	return b
}

func (p *pools) encodeValue(b Buffer, v Value) Buffer {
	kind, raw := byte(v.Kind), uint64(v.Bits)
	if v.Ref != nil {
		raw = uint64(p.getIndex(v.Ref))
	}
	size := max(1, (bits.Len64(raw)+7)/8)
	switch v.Kind {
	case ValueArray:
		return p.encodeArray(append(b, kind), v.Array)
	case ValueAnnotation:
		return p.encodeAnnotation(append(b, kind), *v.Annotation)
	case ValueNull, ValueBoolean:
		return append(b, kind|byte(raw&1)<<5)
	case ValueByte, ValueShort, ValueInt, ValueLong:
		size = bits.Len64(uint64(v.Bits^v.Bits>>63))/8 + 1
	case ValueFloat, ValueDouble:
		dropped := min(bits.TrailingZeros64(raw)/8, getFloatSize(v.Kind)-1)
		raw, size = raw>>(8*dropped), getFloatSize(v.Kind)-dropped
	}
	b.WriteU8(kind | byte(size-1)<<5)
	return le.AppendUint64(b, raw)[:len(b)+size]
}

// writeAnnotations writes the annotations, their sets, the set lists and the directories. Each section references the
// previous one. Every pass visits the sets in the same order, and dequeues the offsets that the previous pass wrote.
func (w *writer) writeAnnotations(layouts []*classLayout) {
	var sets [][]Annotation
	for _, c := range layouts {
		for _, m := range c.methods {
			sets = append(sets, m.ParamAnnotations...)
		}
	}
	add := func(set []Annotation) {
		if len(set) > 0 {
			sets = append(sets, set)
		}
	}
	for _, c := range layouts {
		add(c.Annotations)
		for _, f := range c.fields {
			add(f.Annotations)
		}
		for _, m := range c.methods {
			add(m.Annotations)
		}
	}

	var items, setOffs, lists offsetQueue
	for _, set := range sets {
		for _, a := range getSortedAnnotations(set) {
			items = append(items, w.writeSharedItem(SectionAnnotations, w.encodeAnnotation(Buffer{byte(a.Visibility)}, a)))
		}
	}
	for _, set := range sets {
		setOffs = append(setOffs, w.writeSharedItem(SectionAnnotationSets, items.encodeList(len(set))))
	}
	for _, c := range layouts {
		for _, m := range c.methods {
			if n := len(m.ParamAnnotations); n > 0 {
				lists = append(lists, w.writeSharedItem(SectionAnnotationRefLists, setOffs.encodeList(n)))
			}
		}
	}
	for _, c := range layouts {
		w.writeAnnotationDirectory(c, &setOffs, &lists)
	}
}

func (w *writer) writeAnnotationDirectory(c *classLayout, sets, lists *offsetQueue) {
	var class uint32
	var fields, methods, params, dir Buffer
	if len(c.Annotations) > 0 {
		class = sets.dequeue(1)[0]
	}
	for _, f := range c.fields {
		if len(f.Annotations) > 0 {
			fields.WriteU32(w.fields.index[f.ToRef(c.Class)], sets.dequeue(1)[0])
		}
	}
	for _, m := range c.methods {
		if len(m.Annotations) > 0 {
			methods.WriteU32(w.methods.index[m.ToRef(c.Class)], sets.dequeue(1)[0])
		}
		if len(m.ParamAnnotations) > 0 {
			params.WriteU32(w.methods.index[m.ToRef(c.Class)], lists.dequeue(1)[0])
		}
	}
	if class != 0 || len(fields)+len(methods)+len(params) > 0 {
		dir.WriteU32(class, uint32(len(fields)/8), uint32(len(methods)/8), uint32(len(params)/8))
		dir = append(append(append(dir, fields...), methods...), params...)
		c.annotationsOff = w.writeItem(SectionAnnotationDirectories, dir)
	}
}

type offsetQueue []uint32

func (q *offsetQueue) dequeue(n int) (offsets []uint32) {
	offsets, *q = (*q)[:n], (*q)[n:]
	return offsets
}

// encodeList encodes the next n offsets with their count.
func (q *offsetQueue) encodeList(n int) (b Buffer) {
	b.WriteU32(uint32(n))
	b.WriteU32(q.dequeue(n)...)
	return b
}
