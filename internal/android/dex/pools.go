package dex

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// errTooManyIDs is returned by Write when the classes need more types, protos, fields or methods than
// the 16-bit indexes of one dex file can name.
var errTooManyIDs = errors.New("too many ids for one dex file")

const maxIDs = 1 << 16

// pool is an id table under construction. Its indexes are valid only after it has been sorted.
type pool[T comparable] struct {
	items []T
	index map[T]uint32
}

func (p *pool[T]) reserve(n int) {
	n = min(n, maxIDs)
	p.items, p.index = make([]T, 0, n), make(map[T]uint32, n)
}

func (p *pool[T]) add(item T) (added bool) {
	if _, ok := p.index[item]; ok {
		return false
	}
	if p.index == nil {
		p.index = map[T]uint32{}
	}
	p.index[item] = 0
	p.items = append(p.items, item)
	return true
}

func (p *pool[T]) assignIndexes() {
	for i, item := range p.items {
		p.index[item] = uint32(i)
	}
}

// sortBy sorts the items stably, calling key once for each, and assigns their indexes.
func (p *pool[T]) sortBy(key func(T) uint64) {
	type sortKey struct {
		key   uint64
		index int
	}
	keys := make([]sortKey, len(p.items))
	for i, item := range p.items {
		keys[i] = sortKey{key(item), i}
	}
	slices.SortFunc(keys, func(a, b sortKey) int { return cmp.Or(cmp.Compare(a.key, b.key), a.index-b.index) })
	items := make([]T, len(keys))
	for i, k := range keys {
		items[i] = p.items[k.index]
	}
	p.items = items
	p.assignIndexes()
}

type pools struct {
	strings, types pool[string]
	protos         pool[Proto]
	fields         pool[FieldRef]
	methods        pool[MethodRef]
	handles        pool[MethodHandle]
	sites          pool[*CallSite]
}

func collectIDs(classes Classes) (*pools, error) {
	// Growing the tables would cost as much as filling them, so reserve the ratios of a typical app.
	p, members := &pools{}, 0
	for _, c := range classes {
		members += len(c.Fields) + len(c.Methods)
	}
	p.strings.reserve(4 * members)
	p.types.reserve(members / 2)
	p.protos.reserve(members / 2)
	p.methods.reserve(2 * members)
	w := walker{mapRef: p.addRef, visitName: func(s string) { p.strings.add(s) }}
	for _, c := range classes {
		// Walking the members in their final order makes the order of call sites canonical.
		ordered := *c
		ordered.Methods = c.getSortedMethods()
		w.walkClass(&ordered)
	}
	for _, proto := range p.protos.items {
		if proto.GetReturnType() == "" || len(proto.ListParams()) > maxArgs {
			return nil, fmt.Errorf("%q is not a method descriptor of at most %d parameters", proto, maxArgs)
		}
	}
	for kind := IndexType; kind < indexKinds; kind++ {
		limit := maxIDs
		if kind == IndexType || kind == IndexProto {
			limit-- // ART's verifier reserves 0xffff for "none"
		}
		if n := p.countIDs(kind); n > limit {
			return nil, fmt.Errorf("%w: %d %v ids, and the limit is %d", errTooManyIDs, n, kind, limit)
		}
	}
	p.sort()
	return p, nil
}

// sort sorts each table as the format requires. Most sort keys are indexes into a table that is already sorted.
func (p *pools) sort() {
	if slices.ContainsFunc(p.strings.items, func(s string) bool { return !isASCII(s) }) {
		slices.SortFunc(p.strings.items, compareStrings)
	} else {
		slices.Sort(p.strings.items)
	}
	p.strings.assignIndexes()
	p.types.sortBy(func(t string) uint64 { return uint64(p.strings.index[t]) })
	slices.SortFunc(p.protos.items, compareProtos)
	p.protos.assignIndexes()
	makeKey := func(class, name string, signature uint32) uint64 {
		return makeMemberSortKey(p.types.index[class], signature, p.strings.index[name])
	}
	p.fields.sortBy(func(f FieldRef) uint64 { return makeKey(f.Class, f.Name, p.types.index[f.Type]) })
	p.methods.sortBy(func(m MethodRef) uint64 { return makeKey(m.Class, m.Name, p.protos.index[m.Proto]) })
	p.sites.sortBy(func(s *CallSite) uint64 { return uint64(s.index) })
	p.handles.sortBy(func(h MethodHandle) uint64 { return uint64(h.Type)<<32 | uint64(p.getIndex(h.Member)) })
}

func (p *pools) countIDs(kind IndexKind) int {
	return [indexKinds]int{
		0, len(p.strings.items), len(p.types.items), len(p.protos.items), len(p.fields.items),
		len(p.methods.items), len(p.sites.items), len(p.handles.items),
	}[kind]
}

func (p *pools) addTypes(descriptors ...string) {
	for _, d := range descriptors {
		if p.types.add(d) {
			p.strings.add(d)
		}
	}
}

func (p *pools) addRef(ref Ref) Ref {
	switch r := ref.(type) {
	case StringRef:
		p.strings.add(string(r))
	case TypeRef:
		p.addTypes(string(r))
	case Proto:
		if p.protos.add(r) {
			p.strings.add(r.GetShorty())
			p.addTypes(append(r.ListParams(), r.GetReturnType())...)
		}
	case FieldRef:
		if p.fields.add(r) {
			p.strings.add(r.Name)
			p.addTypes(r.Class, r.Type)
		}
	case MethodRef:
		if p.methods.add(r) {
			p.strings.add(r.Name)
			p.addTypes(r.Class)
			p.addRef(r.Proto)
		}
	case MethodHandle:
		p.handles.add(r)
	case *CallSite:
		p.sites.add(r)
	}
	return ref
}

func (p *pools) getIndex(ref Ref) uint32 {
	switch r := ref.(type) {
	case StringRef:
		return p.strings.index[string(r)]
	case TypeRef:
		return p.types.index[string(r)]
	case Proto:
		return p.protos.index[r]
	case FieldRef:
		return p.fields.index[r]
	case MethodRef:
		return p.methods.index[r]
	case MethodHandle:
		return p.handles.index[r]
	case *CallSite:
		return p.sites.index[r]
	}
	return NoIndex
}

// getOptionalIndex returns the index of name in p, or NoIndex if name is empty.
func getOptionalIndex(p *pool[string], name string) uint32 {
	if name == "" {
		return NoIndex
	}
	return p.index[name]
}

// hasSpacedName reports whether a type or a member has a space of any kind in its name, as Kotlin allows.
func (p *pools) hasSpacedName() bool {
	isSpace := func(r rune) bool { return r == ' ' || r == 0xa0 || r >= 0x2000 && r <= 0x200a || r == 0x202f }
	hasSpace := func(name string) bool { return strings.ContainsFunc(name, isSpace) }
	return slices.ContainsFunc(p.types.items, hasSpace) ||
		slices.ContainsFunc(p.fields.items, func(f FieldRef) bool { return hasSpace(f.Name) }) ||
		slices.ContainsFunc(p.methods.items, func(m MethodRef) bool { return hasSpace(m.Name) })
}
