package dex

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
)

// Comparer applies the definition of Equal to classes and methods of two files, without loading them into the model.
// After the first error, which it stores in Err, its results are undefined. It is not safe for concurrent use.
type Comparer struct {
	Err error

	sides   [2]comparedFile
	targets [][2]int // the pairs of addresses that must be the same position in both methods
}

// comparedFile is one input of a Comparer, with the state of the method that is being compared.
type comparedFile struct {
	*File
	budget    *Budget
	code      CodeItem
	insn      DecodedInsn
	pc        int
	addresses []int // of the instructions so far, without nops and payloads
}

// NewComparer returns a Comparer of a and b.
func NewComparer(a, b *File) *Comparer {
	return &Comparer{sides: [2]comparedFile{{File: a, budget: a.NewBudget()}, {File: b, budget: b.NewBudget()}}}
}

// readPair returns the results of read for both files, and records its first error.
func readPair[T any](c *Comparer, read func(side int, f *comparedFile) (T, error)) (a, b T) {
	a, errA := read(0, &c.sides[0])
	b, errB := read(1, &c.sides[1])
	c.Err = cmp.Or(c.Err, errA, errB)
	return a, b
}

// AreClassesEqual reports whether definition i of the first file equals definition j of the second.
func (c *Comparer) AreClassesEqual(i, j int) bool {
	defs := [2]ClassDef{c.sides[0].ClassDef(i), c.sides[1].ClassDef(j)}
	if !c.haveEqualHeaders(defs) {
		return false
	}
	a, b := readPair(c, func(side int, f *comparedFile) (ClassData, error) {
		data, err := f.ReadClassData(defs[side])
		return data, cmp.Or(err, f.budget.ConsumeItems(data.Len()))
	})
	isSameField := func(x, y Member) bool { return x.Access == y.Access && c.isSameID(IndexField, x.Index, y.Index) }
	isSameMethod := func(x, y Member) bool {
		return x.Access == y.Access && c.isSameID(IndexMethod, x.Index, y.Index) && c.IsCodeEqual(x.CodeOff, y.CodeOff)
	}
	return slices.EqualFunc(a.StaticFields, b.StaticFields, isSameField) &&
		slices.EqualFunc(a.InstanceFields, b.InstanceFields, isSameField) &&
		slices.EqualFunc(a.DirectMethods, b.DirectMethods, isSameMethod) &&
		slices.EqualFunc(a.VirtualMethods, b.VirtualMethods, isSameMethod) &&
		c.haveEqualStaticValues(defs, a.StaticFields) && c.haveEqualAnnotations(defs)
}

func (c *Comparer) haveEqualHeaders(defs [2]ClassDef) bool {
	a, b := readPair(c, func(side int, f *comparedFile) (TypeList, error) { return f.ReadInterfaces(defs[side]) })
	isEqual := defs[0].Access == defs[1].Access && a.Len() == b.Len() &&
		c.isSameID(IndexType, defs[0].Type, defs[1].Type) && c.isSameID(IndexType, defs[0].Super, defs[1].Super)
	for i := 0; isEqual && i < a.Len(); i++ {
		isEqual = c.isSameID(IndexType, a.At(i), b.At(i))
	}
	return isEqual
}

// haveEqualStaticValues compares the initial values of fields, the static fields of the class in the first file.
func (c *Comparer) haveEqualStaticValues(defs [2]ClassDef, fields []Member) bool {
	a, b := readPair(c, func(side int, f *comparedFile) ([]Value, error) {
		return f.readStaticValues(defs[side], f.budget)
	})
	getValue := func(values []Value, i int) Value {
		if i < len(values) {
			return values[i]
		}
		return (&Field{Type: c.sides[0].Field(fields[i].Index).Type}).getInitialValue()
	}
	for i := range min(len(fields), max(len(a), len(b))) {
		if !isValueEqual(getValue(a, i), getValue(b, i)) {
			return false
		}
	}
	return true
}

func (c *Comparer) haveEqualAnnotations(defs [2]ClassDef) bool {
	a, b := readPair(c, func(side int, f *comparedFile) (Annotations, error) {
		return f.readAnnotations(defs[side], f.budget)
	})
	return areAnnotationsEqual(a.Class, b.Class) &&
		areMemberValuesEqual(c, IndexField, a.Fields, b.Fields, areAnnotationsEqual) &&
		areMemberValuesEqual(c, IndexMethod, a.Methods, b.Methods, areAnnotationsEqual) &&
		areMemberValuesEqual(c, IndexMethod, a.Params, b.Params, func(x, y [][]Annotation) bool {
			return slices.EqualFunc(x, y, areAnnotationsEqual)
		})
}

// areMemberValuesEqual compares two maps whose keys are indexes of the id table kind. An empty value counts as absent.
func areMemberValuesEqual[T any](c *Comparer, kind IndexKind, a, b map[uint32][]T, isEqual func(x, y []T) bool) bool {
	if len(a)+len(b) == 0 {
		return true
	}
	listKeys := func(values map[uint32][]T) []uint32 {
		return slices.DeleteFunc(slices.Sorted(maps.Keys(values)), func(i uint32) bool { return len(values[i]) == 0 })
	}
	return slices.EqualFunc(listKeys(a), listKeys(b), func(i, j uint32) bool {
		return c.isSameID(kind, i, j) && isEqual(a[i], b[j])
	})
}

// isSameID reports whether entry i of the first file's table kind has the name of entry j of the second file's.
func (c *Comparer) isSameID(kind IndexKind, i, j uint32) bool {
	a, b := c.sides[0].File, c.sides[1].File
	switch kind {
	case IndexNone:
		return true
	case IndexString:
		text := a.String(i)
		c.Err = cmp.Or(c.Err, c.sides[0].budget.ConsumeItems(len(text)/bytesPerItem))
		return text == b.String(j)
	case IndexType:
		return a.Type(i) == b.Type(j)
	case IndexField:
		return a.Field(i) == b.Field(j)
	case IndexMethod:
		return a.Method(i) == b.Method(j)
	}
	x, y := readPair(c, func(side int, f *comparedFile) (Ref, error) {
		ref, err := f.ResolveRef(kind, [2]uint32{i, j}[side])
		return ref, cmp.Or(err, f.budget.ConsumeItems(getRefWeight(ref)))
	})
	return areRefsEqual(x, y)
}

// IsCodeEqual compares the code items at offsetA of the first file and offsetB of the second. An offset is 0 for a
// method without code.
func (c *Comparer) IsCodeEqual(offsetA, offsetB uint32) bool {
	if offsetA == 0 || offsetB == 0 || c.Err != nil {
		return offsetA == offsetB
	}
	a, b := &c.sides[0], &c.sides[1]
	a.code, b.code = readPair(c, func(side int, f *comparedFile) (CodeItem, error) {
		code, err := f.ReadCode([2]uint32{offsetA, offsetB}[side])
		f.pc, f.insn.Size, f.addresses = 0, 0, f.addresses[:0]
		return code, cmp.Or(err, f.budget.ConsumeItems(code.Insns.Len()))
	})
	if a.code.Registers != b.code.Registers || a.code.NumTries != b.code.NumTries {
		return false
	}
	c.targets = c.targets[:0]
	for {
		hasA, hasB := c.advance(a), c.advance(b)
		if !hasA && !hasB {
			return c.haveEqualTries() && c.haveEqualTargets()
		}
		if hasA != hasB || !c.isInsnEqual() {
			return false
		}
	}
}

// advance decodes the next instruction of f that is neither a nop nor a payload, and reports whether there is one.
func (c *Comparer) advance(f *comparedFile) bool {
	for f.pc += f.insn.Size; f.pc < f.code.Insns.Len() && c.Err == nil; f.pc += f.insn.Size {
		c.Err = f.code.Insns.Decode(f.pc, &f.insn)
		if f.insn.Op != OpNop && f.insn.Op < OpPackedSwitchPayload {
			f.addresses = append(f.addresses, f.pc)
			return true
		}
	}
	return false
}

func (c *Comparer) isInsnEqual() bool {
	x, y := &c.sides[0].insn, &c.sides[1].insn
	info := x.Op.Info()
	if x.Op != y.Op && cmp.Or(narrowestOpcodes[x.Op], x.Op) != cmp.Or(narrowestOpcodes[y.Op], y.Op) ||
		x.A != y.A || x.B != y.B || x.C != y.C || x.Lit != y.Lit || x.NumArgs != y.NumArgs ||
		!x.Range && !bytes.Equal(x.args[:min(x.NumArgs, 5)], y.args[:min(x.NumArgs, 5)]) {
		return false
	}
	switch {
	case info.Index != IndexNone:
		return c.isSameID(info.Index, x.Index, y.Index) && (!info.HasProto() || c.isSameID(IndexProto, x.Proto, y.Proto))
	case info.Flow&Branches != 0:
		c.targets = append(c.targets, [2]int{x.Target, y.Target})
	case info.Flow&Switches != 0:
		return c.isSwitchEqual()
	case x.Op == OpFillArrayData:
		a, b := readPair(c, func(_ int, f *comparedFile) (ArrayData, error) {
			array, err := f.code.Insns.ReadArrayData(f.insn.Target)
			return array, cmp.Or(err, f.budget.ConsumeItems(len(array.Data)/bytesPerItem))
		})
		return a.Width == b.Width && bytes.Equal(a.Data, b.Data)
	}
	return true
}

func (c *Comparer) isSwitchEqual() bool {
	a, b := readPair(c, func(_ int, f *comparedFile) (SwitchTable, error) {
		table, err := f.code.Insns.ReadSwitchTable(f.insn.Target)
		if err == nil {
			err = f.budget.ConsumeItems(table.Len())
		}
		return table, err
	})
	if c.Err != nil || a.Len() != b.Len() {
		return false
	}
	for i := range a.Len() {
		keyA, offsetA := a.GetCase(i)
		keyB, offsetB := b.GetCase(i)
		if keyA != keyB {
			return false
		}
		c.targets = append(c.targets, [2]int{c.sides[0].pc + offsetA, c.sides[1].pc + offsetB})
	}
	return true
}

func (c *Comparer) haveEqualTries() bool {
	a, b := readPair(c, func(_ int, f *comparedFile) ([]TryItem, error) { return f.ReadTries(f.code) })
	return slices.EqualFunc(a, b, func(x, y TryItem) bool {
		c.Err = cmp.Or(c.Err, c.sides[0].budget.ConsumeItems(len(x.Handlers)))
		c.targets = append(c.targets, [2]int{x.Start, y.Start}, [2]int{x.End, y.End})
		return slices.EqualFunc(x.Handlers, y.Handlers, func(g, h HandlerItem) bool {
			c.targets = append(c.targets, [2]int{g.Addr, h.Addr})
			return c.isSameID(IndexType, g.Type, h.Type)
		})
	})
}

// haveEqualTargets reports whether the two addresses of each pair in c.targets follow equally many instructions.
func (c *Comparer) haveEqualTargets() bool {
	return !slices.ContainsFunc(c.targets, func(pair [2]int) bool {
		i, _ := slices.BinarySearch(c.sides[0].addresses, pair[0])
		j, _ := slices.BinarySearch(c.sides[1].addresses, pair[1])
		return i != j
	})
}
