package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/model/link"
)

// suspectMethod is a method of the source that the patch may change.
type suspectMethod struct {
	detail string
	// isOldCopy reports whether a method of the base that contains a copy has the old code. nil means that it has.
	isOldCopy func(container dex.MethodRef) bool
}

// checkR8Inlining reports the methods of the base that the patch does not replace, and into which R8 inlined or moved
// a method that the patch changes. In an entire fixed build those methods change too, and so are shipped.
func (l *levelChecker) checkR8Inlining() {
	if l.patchFile.IsFullBuild() || l.Technique == Redirect {
		return
	}
	if l.Mapping == nil {
		if len(l.edits) > 0 && len(listMapIDs(l.base.File)) > 0 {
			l.addNote("R8 built the base, and may have inlined the changed methods. Pass --mapping to find their callers.")
		}
		return
	}
	suspects, classes := map[proguard.Symbol]suspectMethod{}, map[string]bool{}
	for _, b := range l.listNewBodies() {
		l.addSuspects(suspects, b)
	}
	for symbol := range suspects {
		classes[symbol.Class] = true
	}
	for _, member := range l.Mapping.FindMembersWithCode(classes) {
		container, isRetained := l.findRetainedMethod(member)
		for _, frame := range append([]proguard.Frame{member.Frame}, member.Inlined...) {
			suspect, isSuspect := suspects[frame.Symbol]
			if isRetained && isSuspect && (suspect.isOldCopy == nil || suspect.isOldCopy(container)) {
				l.addFinding(R8Inlined, toSymbolName(frame), container, "%s", suspect.detail)
			}
		}
	}
}

// findRetainedMethod returns the method of the base for member, and whether its code still runs after the patch.
func (l *levelChecker) findRetainedMethod(member *proguard.Member) (ref dex.MethodRef, isRetained bool) {
	def := l.base.findDef(member.Class)
	if def == nil {
		return ref, false
	}
	index := def.FindMethodIndex(member.Name, member.Descriptor)
	if index < 0 { // R8 changed the signature
		index = slices.IndexFunc(def.MethodDefs, func(m link.MethodDef) bool { return m.Name == member.Name })
	}
	if index < 0 {
		return ref, false
	}
	ref = toMethodRef(def, &def.MethodDefs[index])
	if l.swappedMethods != nil {
		return ref, !l.swappedMethods[ref]
	}
	return ref, !l.patch.Defines(ref.Class)
}

// addSuspects adds the source's method for b, a new or changed method of the patch, and the changed methods that are
// inlined in b.
func (l *levelChecker) addSuspects(suspects map[proguard.Symbol]suspectMethod, b methodBody) {
	ref, mapping := b.getRef(), l.FixedMapping
	if mapping == nil {
		mapping = l.Mapping // the patch must have the base's names
	}
	if l.swappedMethods != nil && !l.swappedMethods[ref] {
		return
	}
	source := mapping.DeobfuscateMember(ref.Class, ref.Name, string(ref.Proto))
	old := l.edits[ref.Class].oldDef
	if old == nil || old.FindMethodIndex(ref.Name, string(ref.Proto)) < 0 {
		// A compiler generates a constructor without parameters, and R8 inlines or removes most of those.
		if ref.Name != "<init>" || !isTrivialConstructor(b) {
			suspects[source.Symbol] = suspectMethod{detail: "the base has the method only as a copy that R8 put in " +
				"the caller, so any change to it does not reach the caller"}
		}
		return
	}
	const detail = "R8 inlined the old method into the caller, which silently runs it"
	before := l.Mapping.FindMember(ref.Class, ref.Name, string(ref.Proto))
	after := l.FixedMapping.FindMember(ref.Class, ref.Name, string(ref.Proto))
	suspects[source.Symbol] = suspectMethod{detail: detail}
	if before == nil || after == nil || len(before.Inlined) == 0 {
		return
	}
	oldCode := readAttributedCode(l.base, l.Mapping, ref, before)
	newCode := readAttributedCode(l.patch, l.FixedMapping, ref, after)
	for symbol := range oldCode.byMethod {
		if _, isSuspect := suspects[symbol]; isSuspect || newCode.byMethod[symbol] == nil {
			continue
		}
		removed, added := oldCode.listOnlyIn(newCode, symbol), newCode.listOnlyIn(oldCode, symbol)
		// R8 records no line for an instruction that cannot throw, so it may belong to the next method in the code.
		added = filterSlice(added, func(in instructionKey) bool { return in.operand != "" })
		if len(removed)+len(added) > 0 {
			suspects[symbol] = suspectMethod{detail, func(container dex.MethodRef) bool {
				counts := readAttributedCode(l.base, l.Mapping, container, nil).counts
				return slices.ContainsFunc(removed, func(in instructionKey) bool { return counts[in] > 0 }) ||
					slices.ContainsFunc(added, func(in instructionKey) bool { return counts[in] == 0 })
			}}
		}
	}
}

// isTrivialConstructor reports whether b only calls another constructor.
func isTrivialConstructor(b methodBody) bool {
	return b.getRef().Proto == "()V" && len(decodeInsns(b.getMethodDef())) == 2
}

// instructionKey is an instruction without its registers and branch target.
type instructionKey struct {
	op      dex.Opcode
	literal int64
	operand string
}

// attributedCode is the instructions of a method, by the inlined method that each comes from.
type attributedCode struct {
	counts   map[instructionKey]int
	byMethod map[proguard.Symbol]map[instructionKey]bool
}

// maxAttributedCode is the size in instructions of the largest method whose lines are looked up, one at a time.
const maxAttributedCode = 5000

// readAttributedCode reads the method ref of s. member is its entry in mapping, or nil.
func readAttributedCode(s *dexInput, mapping *proguard.Mapping, ref dex.MethodRef,
	member *proguard.Member) attributedCode {
	code := attributedCode{map[instructionKey]int{}, map[proguard.Symbol]map[instructionKey]bool{}}
	def := s.findDef(ref.Class)
	method := &def.MethodDefs[def.FindMethodIndex(ref.Name, string(ref.Proto))]
	insns := decodeInsns(method)
	var lines []int
	if member != nil && len(insns) <= maxAttributedCode {
		lines = listLines(def.Dex.File, method, insns)
	}
	for i, in := range insns {
		if name := in.Op.String(); strings.HasPrefix(name, "move") || in.Op == dex.OpGoto {
			continue
		}
		key := instructionKey{in.Op, in.Lit, formatOperand(def.Dex.File, in, mapping)}
		code.counts[key]++
		if lines == nil {
			continue
		}
		if frame, ok := member.FindInlinedFrame(lines[i]); ok {
			if code.byMethod[frame.Symbol] == nil {
				code.byMethod[frame.Symbol] = map[instructionKey]bool{}
			}
			code.byMethod[frame.Symbol][key] = true
		}
	}
	return code
}

// formatOperand returns the constant or the source's symbol that in references, or "".
func formatOperand(file *dex.File, in link.Insn, mapping *proguard.Mapping) string {
	switch in.Op.Info().Index {
	case dex.IndexString:
		return strconv.Quote(file.String(in.Index))
	case dex.IndexType:
		return mapping.DeobfuscateClass(file.Type(in.Index))
	case dex.IndexField:
		ref := file.Field(in.Index)
		return toSymbolName(mapping.DeobfuscateMember(ref.Class, ref.Name, ref.Type)).String()
	case dex.IndexMethod:
		ref := file.Method(in.Index)
		return toSymbolName(mapping.DeobfuscateMember(ref.Class, ref.Name, string(ref.Proto))).String()
	}
	return ""
}

// listLines returns the line in the mapping of each of insns, the code of method. R8 often gives every code unit the
// next line, or omits the table. A tool that rewrites such a table gives an instruction a line from within the one
// before, so the lines are then computed from the addresses.
func listLines(file *dex.File, method *link.MethodDef, insns []link.Insn) []int {
	lines := mapSlice(insns, func(in link.Insn) int { return file.FindLine(method.Code().Item, int(in.PC)) })
	for i := 1; i < len(lines) && lines[0] >= 0; i++ {
		if address := int32(lines[i] - lines[0]); address <= insns[i-1].PC || address > insns[i].PC {
			return lines
		}
	}
	return mapSlice(insns, func(in link.Insn) int { return max(lines[0], 0) + int(in.PC) })
}

// listOnlyIn returns the instructions that the inlined method symbol has in c and not in other.
func (c attributedCode) listOnlyIn(other attributedCode, symbol proguard.Symbol) (keys []instructionKey) {
	for key := range c.byMethod[symbol] {
		if !other.byMethod[symbol][key] && c.counts[key] > other.counts[key] {
			keys = append(keys, key)
		}
	}
	return keys
}
