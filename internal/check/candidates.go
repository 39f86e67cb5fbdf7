package check

import (
	"math"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// checkCompiledCode compares the offsets, slots and inlined methods compiled into e with the classes after the patch.
// It compiles only the methods that reference something that may have changed.
func (l *levelChecker) checkCompiledCode(e *staleCode) {
	if len(e.uses) == 0 {
		return
	}
	compiled := l.before
	if e.dexInput == l.patch {
		compiled = newClassResolver(l.Linker, l.patch.findDef)
	}
	s := candidateScanner{levelChecker: l, stale: e, compiled: compiled, reported: map[methodBody]bool{}}
	for _, state := range slices.Backward(l.listCompileStates(e.dexInput)) {
		// ART compiles a method even if others of its class fail verification, which is most of the work, so skip it.
		state.Trusting = !l.Dalvik
		s.state, s.compiles = state, state.Filter == "speed"
		if s.compiles || l.Quickens && l.traits.shadowsClasses {
			s.checkCandidates()
		}
	}
}

// candidateScanner finds the methods that may contain stale compiled code, in one compile state.
type candidateScanner struct {
	*levelChecker
	stale    *staleCode
	compiled *classResolver // the classes as the compiler saw them
	state    link.Options
	compiles bool
	reported map[methodBody]bool // the methods that have a finding in an earlier state
}

// With Options.AllowsSampling, a patch of more than maxUnsampledClasses has at least sampledMethods of its candidates
// compiled in each state, and more only until one has a finding.
const maxUnsampledClasses, sampledMethods = 100, 50

func (s candidateScanner) checkCandidates() {
	queue := s.newInlinerQueue(s.stale, math.MaxUint32)
	relaidOut := s.findLayoutChanges()
	uses, hasFinding := s.stale.uses, false
	for i := 0; ; i++ {
		for ; i == len(queue.list) && len(uses) > 0; uses = uses[1:] {
			u := uses[0]
			owner := u.file.Type(getOwnerType(u.file, u.kind, u.id))
			if relaidOut[owner] && s.mayHaveMoved(u) || s.compiles && s.mayBeInlined(u, relaidOut) {
				queue.add(u.users...)
			}
		}
		if i == len(queue.list) {
			return
		}
		if hasFinding && i >= sampledMethods && s.AllowsSampling && len(s.edits) > maxUnsampledClasses {
			s.addNote("The patch changes over %d classes, so the search for stale compiled code stopped on each level once "+
				"it had findings. Pass --all for every caller.", maxUnsampledClasses)
			return
		}
		caller := queue.list[i]
		compilation := s.compileDex(s.stale.dexInput, caller.dex, s.state)
		compilation.Considers = s.shouldConsiderInlining
		plan := compilation.BuildPlan(caller.getClassDef(), int(caller.pos))
		if plan == nil {
			continue
		}
		w := planWalker{candidateScanner: s, caller: caller, quickened: !plan.Compiled, resolved: map[string]bool{}}
		before := len(s.findings)
		w.walkPlan(plan, inlineFrame{})
		if len(s.findings) > before && !s.reported[caller] {
			// Only a verified class is quickened.
			s.reported[caller] = plan.Compiled || s.isVerified(s.stale.dexInput, caller.getClassDef())
			if !s.reported[caller] {
				s.findings = s.findings[:before]
			}
		}
		hasFinding = hasFinding || s.reported[caller]
		if w.affectsInliners && s.compiles && s.fitsInlineLimit(caller.getMethodDef()) {
			queue.addInliners(caller)
		}
	}
}

// findLayoutChanges returns the classes whose members may have other offsets or slots after the patch.
func (s candidateScanner) findLayoutChanges() map[string]bool {
	if !s.traits.shadowsClasses {
		return nil
	}
	return newSet(s.addSubtypes(filterSlice(s.stale.affected, func(name string) bool {
		return s.stale.replaced[name] && (s.edits[name] != nil && s.edits[name].changesDeclarations ||
			s.compiles && !s.IMTByName && s.stale.findDef(name).Flags&link.Interface != 0) // IMT slots follow dex indexes
	})...))
}

// mayHaveMoved reports whether the id of u may have another offset, slot or target after the patch.
func (s candidateScanner) mayHaveMoved(u idUse) bool {
	switch u.kind {
	case dex.IndexField:
		ref := u.file.Field(u.id)
		old := s.compiled.resolveField(ref)
		return old != nil && (s.compiles || old.Flags&link.Static == 0) && s.hasFieldMoved(old, s.live.resolveField(ref))
	case dex.IndexMethod:
		ref := u.file.Method(u.id)
		old, current := s.compiled.resolveMethod(ref), s.live.resolveMethod(ref)
		return old != nil &&
			(current == nil || s.compiles || old.Slot != current.Slot || old.Owner.Name != current.Owner.Name)
	}
	return s.compiles
}

// mayBeInlined reports whether a user of u may contain a copy of a replaced method.
func (s candidateScanner) mayBeInlined(u idUse, relaidOut map[string]bool) bool {
	if u.kind != dex.IndexMethod {
		return false
	}
	isRelevant := func(m *link.Method) bool {
		if s.stopsThrowing(m) {
			return true
		}
		if m == nil || m.Owner.IsBoot || !s.stale.replaced[m.Owner.Name] || !s.fitsInlineLimit(m.MethodDef) {
			return false
		}
		// An unchanged method matters for the indexes and offsets in it, and for what it inlined in turn.
		return s.isRewritten(m) || relaidOut[m.Owner.Name] ||
			s.Backend != link.Quick && slices.ContainsFunc(decodeInsns(m.MethodDef), func(in link.Insn) bool {
				file, kind := m.Owner.Dex.File, in.Op.Info().Index
				isStableField := kind == dex.IndexField && in.Op < dex.OpSget && !relaidOut[file.Field(in.Index).Class]
				isObjectInit := in.Op == dex.OpInvokeDirect && file.Method(in.Index).Class == link.Object
				return kind != dex.IndexNone && !isStableField && !isObjectInit
			})
	}
	m := s.compiled.resolveMethod(u.file.Method(u.id))
	// In a method that instantiates an object, the compiler knows its class and can devirtualize calls on it.
	return isRelevant(m) || m != nil && m.Name == "<init>" && slices.ContainsFunc(m.Owner.VTable, isRelevant)
}

// maxQuickInlineUnits is the size in code units of the largest method that Quick inlines.
const maxQuickInlineUnits = 4

func (s candidateScanner) fitsInlineLimit(m *link.MethodDef) bool {
	code := m.Code()
	return code != nil && !s.state.Debuggable && code.Item.Insns.Len() <= max(s.Inline.CodeUnits, maxQuickInlineUnits)
}

// shouldConsiderInlining reports whether inlining callee can add a use of an affected class to its caller, or remove
// a stale slot from it.
func (s candidateScanner) shouldConsiderInlining(callee *link.Method) bool {
	if callee.Owner.IsBoot || s.stale.isAffected[callee.Owner.Name] {
		return !callee.Owner.IsBoot
	}
	if callee.IsStatic() && slices.Contains(callee.Params, link.Object) && callee.Return == link.Object {
		return true // like requireNonNull, it may pass on an object whose class the compiler knows
	}
	body, hasCode := s.stale.findBody(callee)
	return hasCode && s.stale.inlineCandidates()[body]
}
