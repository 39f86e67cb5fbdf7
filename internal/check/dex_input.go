package check

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// dexInput is the base or the patch, prepared for linking.
type dexInput struct {
	*patchfile.File
	linked       []*link.Dex
	indexes      []*referenceIndex
	buildIndexes func() error // builds the indexes, once
}

func newDexInput(f *patchfile.File) *dexInput {
	s := &dexInput{File: f}
	for _, d := range f.Dex {
		s.linked = append(s.linked, link.NewDex(d.File, d.Checksum(), d.Stored))
		s.indexes = append(s.indexes, &referenceIndex{Dex: s.linked[len(s.linked)-1]})
	}
	s.buildIndexes = sync.OnceValue(func() error {
		var group errgroup.Group
		for i, x := range s.indexes {
			group.Go(func() error {
				if err := x.build(); err != nil {
					return fmt.Errorf("%s: %s: %w", f.Path, f.Dex[i].Name, err)
				}
				return nil
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		return s.checkHierarchy()
	})
	return s
}

// findDef returns the first definition of the class name, or nil.
func (s *dexInput) findDef(name string) *link.Def {
	for _, d := range s.linked {
		if def := d.FindDef(name); def != nil {
			return def
		}
	}
	return nil
}

// findDex returns the dex file that defines the class name, or nil. Unlike findDef, it does not decode the class.
func (s *dexInput) findDex(name string) *link.Dex {
	if position := s.FindDexIndex(name); position >= 0 {
		return s.linked[position]
	}
	return nil
}

// containsText reports whether one of texts occurs in a dex file of s.
func (s *dexInput) containsText(texts ...string) bool {
	return slices.ContainsFunc(s.Dex, func(d patchfile.Dex) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return bytes.Contains(d.Bytes(), []byte(text)) })
	})
}

// methodBody is a method of a dex file that has code.
type methodBody struct {
	dex        *link.Dex
	class, pos uint32
	id, units  uint32 // its method id, and the size of its code
}

func (b methodBody) getClassDef() *link.Def        { return b.dex.GetDef(int(b.class)) }
func (b methodBody) getMethodDef() *link.MethodDef { return &b.getClassDef().MethodDefs[b.pos] }
func (b methodBody) getClassName() string {
	return b.dex.File.Type(b.dex.File.ClassDef(int(b.class)).Type)
}

// listOperands returns the indexes in the code of b, using the storage of buffer.
func (b methodBody) listOperands(buffer []dex.IndexOperand) []dex.IndexOperand {
	code, _ := b.dex.File.ReadCode(b.getMethodDef().CodeOffset) // referenceIndex.build has reported any error
	buffer, _ = code.Insns.AppendIndexOperands(buffer[:0])
	return buffer
}

// hasOperand reports whether an index in the code of b satisfies match.
func (b methodBody) hasOperand(match func(dex.IndexOperand, *dex.File) bool) bool {
	var buffer [64]dex.IndexOperand
	return slices.ContainsFunc(b.listOperands(buffer[:]), func(operand dex.IndexOperand) bool {
		return match(operand, b.dex.File)
	})
}

func (b methodBody) getRef() dex.MethodRef { return b.dex.File.Method(b.id) }

// referenceIndex maps each type, field and method id of a dex file to the methods that reference it.
type referenceIndex struct {
	*link.Dex
	lastEdge [dex.IndexMethodHandle + 1][]uint32 // by kind and id, the index of the latest edge
	edges    []referenceEdge                     // index 0 ends a list
	users    []methodBody
	virtuals []uint32            // by class, the number of its virtual methods
	arrays   map[string][]uint32 // the array types of each element type
	operands []dex.IndexOperand  // a buffer for addReferences
}

// referenceEdge is a node of the linked list of one id's users.
type referenceEdge struct{ user, previous uint32 }

func (x *referenceIndex) build() error {
	f := x.File
	for _, kind := range []dex.IndexKind{dex.IndexType, dex.IndexField, dex.IndexMethod} {
		x.lastEdge[kind] = make([]uint32, f.CountIDs(kind))
	}
	x.edges = make([]referenceEdge, 1, 1+len(f.Bytes())/32)
	x.users = make([]methodBody, 0, f.CountIDs(dex.IndexMethod))
	x.arrays = map[string][]uint32{}
	for id := range uint32(f.CountIDs(dex.IndexType)) {
		name := f.Type(id)
		elem := strings.TrimLeft(name, "[")
		if !isClassName(elem) && (len(elem) != 1 || !strings.ContainsAny(elem, "ZBSCIJFDV")) {
			return fmt.Errorf("type %d has the malformed name %.80q", id, name)
		}
		if elem != name {
			x.arrays[elem] = append(x.arrays[elem], id)
		}
	}
	budget := f.NewBudget()
	for i := range f.NumClasses() {
		def := f.ClassDef(i)
		data, dataErr := f.ReadClassData(def)
		_, interfacesErr := f.ReadInterfaces(def)
		if err := cmp.Or(dataErr, interfacesErr, x.checkOwner(def.Type, data), budget.ConsumeItems(data.Len())); err != nil {
			return err
		}
		x.virtuals = append(x.virtuals, uint32(len(data.VirtualMethods)))
		for pos, member := range append(data.DirectMethods, data.VirtualMethods...) {
			if member.CodeOff == 0 {
				continue
			}
			code, err := f.ReadCode(member.CodeOff)
			err = cmp.Or(err, budget.ConsumeItems(code.Insns.Len()))
			if err == nil {
				x.users = append(x.users, methodBody{x.Dex, uint32(i), uint32(pos), member.Index, uint32(code.Insns.Len())})
				err = x.addReferences(code.Insns)
			}
			if err == nil && code.NumTries > 0 {
				err = countHandlers(f, code, budget)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", f.Method(member.Index).FormatJava(), err)
			}
		}
	}
	return nil
}

// countHandlers charges the catch handlers of code to budget.
func countHandlers(f *dex.File, code dex.CodeItem, budget *dex.Budget) error {
	tries, err := f.ReadTries(code)
	for _, try := range tries {
		err = cmp.Or(err, budget.ConsumeItems(len(try.Handlers)))
	}
	return err
}

func isClassName(name string) bool {
	return len(name) > 2 && name[0] == 'L' && strings.IndexAny(name, ";()") == len(name)-1
}

// checkOwner returns an error unless class is a class type that owns every method in data.
func (x *referenceIndex) checkOwner(class uint32, data dex.ClassData) error {
	isForeign := func(m dex.Member) bool { return x.File.MethodID(m.Index).Class != class }
	if name := x.File.Type(class); !isClassName(name) || slices.ContainsFunc(data.DirectMethods, isForeign) ||
		slices.ContainsFunc(data.VirtualMethods, isForeign) {
		return fmt.Errorf("the definition of %.80q is malformed", name)
	}
	return nil
}

func (x *referenceIndex) addReferences(code dex.CodeUnits) error {
	user := uint32(len(x.users) - 1)
	var err error
	x.operands, err = code.AppendIndexOperands(x.operands[:0])
	for _, d := range x.operands {
		table := x.lastEdge[d.Op.Info().Index]
		if int(d.Index) >= len(table) {
			continue
		}
		if last := &table[d.Index]; *last == 0 || x.edges[*last].user != user {
			x.edges = append(x.edges, referenceEdge{user, *last})
			*last = uint32(len(x.edges) - 1)
		}
	}
	return err
}

// listBodies returns the method bodies of the class name, which s must define.
func (s *dexInput) listBodies(name string) []methodBody {
	x := s.indexes[s.FindDexIndex(name)]
	class, _ := x.File.FindClass(name)
	from := func(class int) int {
		return sort.Search(len(x.users), func(i int) bool { return int(x.users[i].class) >= class })
	}
	return x.users[from(class):from(class+1)]
}

// findBody returns the body of m, which s must define, and false if m has no code.
func (s *dexInput) findBody(m *link.Method) (methodBody, bool) {
	bodies := s.listBodies(m.Owner.Name)
	i, ok := slices.BinarySearchFunc(bodies, m.Pos, func(b methodBody, pos int) int { return int(b.pos) - pos })
	if !ok {
		return methodBody{}, false
	}
	return bodies[i], true
}

// idUse is an id of a dex file, with the methods that reference it.
type idUse struct {
	file  *dex.File
	kind  dex.IndexKind
	id    uint32
	users []methodBody
}

func (x *referenceIndex) listUsers(kind dex.IndexKind, id uint32, include func(methodBody) bool) (users []methodBody) {
	for e := x.lastEdge[kind][id]; e != 0; e = x.edges[e].previous {
		if b := x.users[x.edges[e].user]; include(b) {
			users = append(users, b)
		}
	}
	return users
}

// findCallers returns the methods that reference ref and that include accepts.
func (s *dexInput) findCallers(ref dex.MethodRef, include func(methodBody) bool) (users []methodBody) {
	for _, x := range s.indexes {
		if id, ok := x.File.FindMethod(ref); ok {
			users = append(users, x.listUsers(dex.IndexMethod, id, include)...)
		}
	}
	return users
}

// findTypeUsers returns the methods that have class as a type operand and that include accepts.
func (s *dexInput) findTypeUsers(class string, include func(methodBody) bool) (users []methodBody) {
	for _, x := range s.indexes {
		if id, ok := x.File.FindType(class); ok {
			users = append(users, x.listUsers(dex.IndexType, id, include)...)
		}
	}
	return users
}

// findFieldUsers returns the methods that reference ref and that include accepts.
func (s *dexInput) findFieldUsers(ref dex.FieldRef, include func(methodBody) bool) (users []methodBody) {
	for _, x := range s.indexes {
		if id, ok := x.File.FindField(ref); ok {
			users = append(users, x.listUsers(dex.IndexField, id, include)...)
		}
	}
	return users
}

// findUses returns the uses of class, of its array types and of its members, by the methods that include accepts.
func (s *dexInput) findUses(class string, include func(methodBody) bool) (uses []idUse) {
	for _, x := range s.indexes {
		add := func(kind dex.IndexKind, id uint32) {
			if users := x.listUsers(kind, id, include); users != nil {
				uses = append(uses, idUse{x.File, kind, id, users})
			}
		}
		if owner, ok := x.File.FindType(class); ok {
			add(dex.IndexType, owner)
			x.visitMembers(owner, add)
		}
		for _, id := range x.arrays[class] {
			add(dex.IndexType, id)
		}
	}
	return uses
}

// visitMembers calls visit for the field and method ids of the type owner, which are contiguous in their tables.
func (x *referenceIndex) visitMembers(owner uint32, visit func(dex.IndexKind, uint32)) {
	for _, kind := range []dex.IndexKind{dex.IndexField, dex.IndexMethod} {
		id := uint32(sort.Search(x.File.CountIDs(kind), func(i int) bool {
			return getOwnerType(x.File, kind, uint32(i)) >= owner
		}))
		for ; getOwnerType(x.File, kind, id) == owner; id++ {
			visit(kind, id)
		}
	}
}

// getOwnerType returns the index of the type that must be resolved for id, or dex.NoIndex.
func getOwnerType(f *dex.File, kind dex.IndexKind, id uint32) uint32 {
	switch kind {
	case dex.IndexType:
		return id
	case dex.IndexField:
		return f.FieldID(id).Class
	case dex.IndexMethod:
		return f.MethodID(id).Class
	}
	return dex.NoIndex
}

// bodySet is an insertion-ordered set of methods, which may grow during iteration.
type bodySet struct {
	list []methodBody
	seen map[methodBody]bool
}

func (s *bodySet) add(list ...methodBody) {
	if s.seen == nil {
		s.seen = map[methodBody]bool{}
	}
	for _, b := range list {
		if !s.seen[b] {
			s.seen[b], s.list = true, append(s.list, b)
		}
	}
}

// decodeInsns returns the instructions of m, or nil if m has no valid code.
func decodeInsns(m *link.MethodDef) []link.Insn {
	if code := m.Code(); code != nil && code.Err == nil {
		return code.Insns
	}
	return nil
}
