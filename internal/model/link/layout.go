package link

import (
	"cmp"
	"slices"
	"strings"
)

// Sizes in bytes. A reference in the heap is a word on a 64-bit device too.
const (
	objectHeader = 8
	word         = 4
)

// GetFieldWidth returns the size in bytes of a field of type typ.
func (r *Rules) GetFieldWidth(typ string) int {
	if size := getNaturalSize(typ); r.Layout == LayoutPacked || size > word {
		return size
	}
	return word
}

func getNaturalSize(typ string) int {
	switch typ[0] {
	case 'J', 'D':
		return 8
	case 'S', 'C':
		return 2
	case 'Z', 'B':
		return 1
	}
	return word
}

func isWide(f *Field) bool { return getNaturalSize(f.Type) > word }

func (l *Linker) layOutFields(c *Class) {
	c.Fields = make([]Field, len(c.FieldDefs))
	var statics, instance []*Field
	for i := range c.Fields {
		f := &c.Fields[i]
		*f = Field{FieldDef: &c.FieldDefs[i], Owner: c, Pos: i}
		if f.Flags&Static != 0 {
			statics = append(statics, f)
		} else {
			instance = append(instance, f)
		}
	}
	// Class::ComputeClassSize: the statics follow the tables embedded in the class object, which
	// only a class that can have instances has.
	c.StaticsStart = l.ClassHeader + l.PointerSize*len(c.VTable)
	if c.Flags&(Interface|Abstract) != 0 {
		c.StaticsStart = l.ClassHeader - 2*l.PointerSize
		if l.Backend < Optimizing {
			c.StaticsStart = max(l.ClassHeader-word*(l.IMTSize+1), 0)
		}
	}
	c.Size = l.assignOffsets(instance, c.Size)
	c.StaticsEnd = l.assignOffsets(statics, c.StaticsStart)
}

// assignOffsets lays out fields from offset start, and returns the end offset.
func (l *Linker) assignOffsets(fields []*Field, start int) int {
	if l.Layout == LayoutSwapped {
		return layOutSwapped(fields, start)
	}
	slices.SortStableFunc(fields, l.compareFields)
	if l.Layout == LayoutPacked {
		return l.layOutPacked(fields, start)
	}
	// ClassLinker::LinkFields: one narrow field moves up to align the wide ones.
	refs := 0
	for refs < len(fields) && IsReference(fields[refs].Type) {
		refs++
	}
	offset, rest := layOutInOrder(fields[:refs], start), fields[refs:]
	if len(rest) > 0 && offset%8 != 0 {
		if i := slices.IndexFunc(rest, func(f *Field) bool { return !isWide(f) }); i >= 0 {
			rest[i].Offset = offset
			rest = slices.Delete(rest, i, i+1)
		}
		offset += word
	}
	return layOutInOrder(rest, offset)
}

func layOutInOrder(fields []*Field, offset int) int {
	for _, f := range fields {
		f.Offset = offset
		offset += max(getNaturalSize(f.Type), word)
	}
	return offset
}

// compareFields is LinkFieldsComparator. Ties keep dex order, which is by name.
func (l *Linker) compareFields(a, b *Field) int {
	rank := func(f *Field) int {
		switch {
		case IsReference(f.Type):
			return -1
		case l.Layout == LayoutByName:
			return 8 - l.GetFieldWidth(f.Type)
		}
		return strings.Index("JDIFCSZB", f.Type)
	}
	return cmp.Compare(rank(a), rank(b))
}

// layOutSwapped is computeFieldOffsets, which brings references and then wide fields to the front
// by swapping them with fields from the back.
func layOutSwapped(fields []*Field, offset int) int {
	gather := func(fields []*Field, target func(*Field) bool) (n int) {
		for back := len(fields) - 1; n < len(fields); n++ {
			for ; !target(fields[n]) && back > n; back-- {
				if target(fields[back]) {
					fields[n], fields[back] = fields[back], fields[n]
				}
			}
			if !target(fields[n]) {
				break
			}
		}
		return n
	}
	refs := gather(fields, func(f *Field) bool { return IsReference(f.Type) })
	offset, fields = layOutInOrder(fields[:refs], offset), fields[refs:]
	if len(fields) > 0 && offset%8 != 0 {
		for back := len(fields) - 1; back > 0 && isWide(fields[0]); back-- {
			if !isWide(fields[back]) {
				fields[0], fields[back] = fields[back], fields[0]
			}
		}
		if !isWide(fields[0]) {
			fields[0].Offset, fields = offset, fields[1:]
		}
		offset += word
	}
	gather(fields, isWide)
	return layOutInOrder(fields, offset)
}

type fieldGap struct{ start, size int }

// layOutPacked is ShuffleForward: a field takes the first gap that alignment left, if it fits.
func (l *Linker) layOutPacked(fields []*Field, offset int) int {
	var gaps []fieldGap
	leave := func(start, end int) {
		for start < end {
			size := word
			for size > end-start || start%size != 0 {
				size /= 2
			}
			gaps, start = append(gaps, fieldGap{start, size}), start+size
		}
		slices.SortFunc(gaps, func(a, b fieldGap) int {
			order := cmp.Or(b.size-a.size, a.start-b.start)
			if l.SmallestGapFirst {
				return -order
			}
			return order
		})
	}
	for _, f := range fields {
		size := getNaturalSize(f.Type)
		aligned := (offset + size - 1) / size * size
		leave(offset, aligned)
		offset = aligned
		best := 0
		for l.BestFitGaps && best+1 < len(gaps) && gaps[best+1].size >= size {
			best++
		}
		if len(gaps) > 0 && gaps[best].size >= size && !IsReference(f.Type) {
			taken := gaps[best]
			f.Offset, gaps = taken.start, slices.Delete(gaps, best, best+1)
			leave(taken.start+size, taken.start+taken.size)
			continue
		}
		f.Offset = offset
		offset += size
	}
	return offset
}
