package dex

import (
	"bytes"
	"cmp"
	"slices"
)

// Equal reports whether two classes are the same apart from debug information, the order of members,
// and choices of encoding that depend on the rest of the file.
func Equal(a, b *Class) bool {
	return a.Name == b.Name && a.Access == b.Access && a.Super == b.Super &&
		slices.Equal(a.Interfaces, b.Interfaces) &&
		areAnnotationsEqual(a.Annotations, b.Annotations) &&
		slices.EqualFunc(a.getSortedFields(), b.getSortedFields(), areFieldsEqual) &&
		slices.EqualFunc(a.getSortedMethods(), b.getSortedMethods(), AreMethodsEqual)
}

func cloneSorted[T any](list []T, compare func(a, b T) int) []T {
	list = slices.Clone(list)
	slices.SortStableFunc(list, compare)
	return list
}

func (c *Class) getSortedFields() []*Field {
	return cloneSorted(c.Fields, func(a, b *Field) int { return compareFields(a.ToRef(c), b.ToRef(c)) })
}

func (c *Class) getSortedMethods() []*Method {
	return cloneSorted(c.Methods, func(a, b *Method) int { return compareMethods(a.ToRef(c), b.ToRef(c)) })
}

func getSortedAnnotations(list []Annotation) []Annotation {
	return cloneSorted(list, func(a, b Annotation) int { return compareStrings(a.Type, b.Type) })
}

func (a Annotation) getSortedElements() []Element {
	return cloneSorted(a.Elements, func(a, b Element) int { return compareStrings(a.Name, b.Name) })
}

var zeroKinds = map[string]ValueKind{
	"Z": ValueBoolean, "B": ValueByte, "S": ValueShort, "C": ValueChar,
	"I": ValueInt, "J": ValueLong, "F": ValueFloat, "D": ValueDouble,
}

// getInitialValue returns the field's value, or the zero of its type.
func (f *Field) getInitialValue() Value {
	if f.Value != nil {
		return *f.Value
	}
	if kind, ok := zeroKinds[f.Type]; ok {
		return Value{Kind: kind}
	}
	return Value{Kind: ValueNull}
}

func areFieldsEqual(a, b *Field) bool {
	return a.Name == b.Name && a.Type == b.Type && a.Access == b.Access &&
		isValueEqual(a.getInitialValue(), b.getInitialValue()) && areAnnotationsEqual(a.Annotations, b.Annotations)
}

// AreMethodsEqual is Equal for two methods.
func AreMethodsEqual(a, b *Method) bool {
	return a.Name == b.Name && a.Proto == b.Proto && a.Access == b.Access &&
		areAnnotationsEqual(a.Annotations, b.Annotations) &&
		slices.EqualFunc(a.ParamAnnotations, b.ParamAnnotations, areAnnotationsEqual) &&
		isCodeEqual(a.Code, b.Code)
}

// getEffectiveInsns returns the instructions other than nops, labels and debug events, and the index of each label in
// that list.
func (c *Code) getEffectiveInsns() (insns []*Insn, labelIndexes map[Label]int) {
	insns, labelIndexes = make([]*Insn, 0, len(c.Insns)), map[Label]int{}
	for i := range c.Insns {
		switch in := &c.Insns[i]; in.Op {
		case OpLabel:
			labelIndexes[in.Target] = len(insns)
		case OpNop, OpDebug:
		default:
			insns = append(insns, in)
		}
	}
	return insns, labelIndexes
}

var narrowestOpcodes = map[Opcode]Opcode{OpConstStringJumbo: OpConstString, OpGoto16: OpGoto, OpGoto32: OpGoto}

func isCodeEqual(a, b *Code) bool {
	if a == nil || b == nil {
		return a == b
	}
	as, aLabels := a.getEffectiveInsns()
	bs, bLabels := b.getEffectiveInsns()
	sameTarget := func(x, y Label) bool { return aLabels[x] == bLabels[y] }
	samePayload := func(x, y *Payload) bool {
		if x == nil || y == nil {
			return x == y
		}
		return slices.Equal(x.Keys, y.Keys) && slices.EqualFunc(x.Targets, y.Targets, sameTarget) &&
			x.Array.Width == y.Array.Width && bytes.Equal(x.Array.Data, y.Array.Data)
	}
	sameInsn := func(x, y *Insn) bool {
		return cmp.Or(narrowestOpcodes[x.Op], x.Op) == cmp.Or(narrowestOpcodes[y.Op], y.Op) &&
			x.A == y.A && x.B == y.B && x.C == y.C && x.Lit == y.Lit && x.Proto == y.Proto &&
			slices.Equal(x.Args, y.Args) && areRefsEqual(x.Ref, y.Ref) &&
			sameTarget(x.Target, y.Target) && samePayload(x.Payload, y.Payload)
	}
	sameTry := func(x, y Try) bool {
		return sameTarget(x.Start, y.Start) && sameTarget(x.End, y.End) &&
			slices.EqualFunc(x.Handlers, y.Handlers, func(g, h Handler) bool {
				return g.Type == h.Type && sameTarget(g.Target, h.Target)
			})
	}
	return a.Registers == b.Registers && slices.EqualFunc(as, bs, sameInsn) &&
		slices.EqualFunc(a.Tries, b.Tries, sameTry)
}

func areRefsEqual(a, b Ref) bool {
	if x, ok := a.(*CallSite); ok {
		y, ok := b.(*CallSite)
		return ok && areValuesEqual(x.Values, y.Values)
	}
	return a == b
}

func areValuesEqual(a, b []Value) bool { return slices.EqualFunc(a, b, isValueEqual) }

func isValueEqual(a, b Value) bool {
	if a.Annotation != nil && b.Annotation != nil {
		return isAnnotationEqual(*a.Annotation, *b.Annotation)
	}
	return a.Kind == b.Kind && a.Bits == b.Bits && a.Ref == b.Ref && areValuesEqual(a.Array, b.Array)
}

func areAnnotationsEqual(a, b []Annotation) bool {
	return slices.EqualFunc(dropDebugAnnotations(a), dropDebugAnnotations(b), isAnnotationEqual)
}

// dropDebugAnnotations drops the line table that the Kotlin compiler stores in an annotation.
func dropDebugAnnotations(list []Annotation) []Annotation {
	return slices.DeleteFunc(getSortedAnnotations(list), func(a Annotation) bool {
		return a.Type == "Ldalvik/annotation/SourceDebugExtension;" || a.Type == "Lkotlin/jvm/internal/SourceDebugExtension;"
	})
}

func isAnnotationEqual(a, b Annotation) bool {
	return a.Type == b.Type && a.Visibility == b.Visibility &&
		slices.EqualFunc(a.getSortedElements(), b.getSortedElements(), func(x, y Element) bool {
			return x.Name == y.Name && isValueEqual(x.Value, y.Value)
		})
}
