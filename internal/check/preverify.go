package check

import (
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

const unexpectedDex = "IllegalAccessError (Class ref in pre-verified class resolved to unexpected implementation)"

// checkPreverified reports where dvmResolveClass rejects a class, because a pre-verified class of e was verified
// against another definition of it.
func (l *levelChecker) checkPreverified(e *staleCode) {
	if !l.Dalvik || !l.traits.checksDex {
		return
	}
	for _, def := range l.listStaleSubclasses(e) {
		for _, super := range listDirectSupertypes(def) {
			if l.failsDexCheck(e, super) && l.isVerified(e.dexInput, def) {
				l.addFinding(PreverifiedSubclass, l.nameClass(super), selectEntryMethod(def),
					"%s is pre-verified and has the class as a supertype, so loading %[1]s fails with %s",
					l.getSourceName(def.Name), unexpectedDex)
			}
		}
	}
	var callers bodySet
	for _, u := range e.uses {
		if l.failsDexCheck(e, u.file.Type(getOwnerType(u.file, u.kind, u.id))) {
			callers.add(u.users...)
		}
	}
	for _, caller := range callers.list {
		if l.isVerified(e.dexInput, caller.getClassDef()) {
			l.checkResolutions(e, caller)
		}
	}
}

// failsDexCheck reports whether a pre-verified class of e fails if it is the first to resolve typ.
func (l *levelChecker) failsDexCheck(e *staleCode, typ string) bool {
	return l.isReplaced(e, typ) && (!l.traits.preResolves || typ[0] == '[' || e.dexInput == l.patch)
}

// addPreverifiedUsers returns names, the classes to add to the patch, with their transitive pre-verified users except
// those in early. Full checks would need one iteration for each link of the longest chain.
func (l *levelChecker) addPreverifiedUsers(names []string, early map[string]bool) []string {
	if !l.traits.checksDex || l.traits.recompiles {
		return names
	}
	names = mergeSorted(names)
	listed := newSet(names)
	e := &staleCode{dexInput: l.base,
		isInUse: func(name string) bool { return !listed[name] && !l.patch.Defines(name) && !l.isRemoved(name) }}
	e.isRunning = func(b methodBody) bool {
		name := b.getClassName()
		return e.isInUse(name) && l.base.findDex(name) == b.dex
	}
	for i := 0; i < len(names); i++ {
		name := names[i]
		e.replaced, e.affected, e.uses = map[string]bool{name: true}, l.subtypes[name], l.base.findUses(name, e.isRunning)
		l.findings = l.findings[:0]
		l.checkPreverified(e)
		for _, f := range l.findings {
			if !listed[f.classToAdd] && !early[f.classToAdd] {
				listed[f.classToAdd], names = true, append(names, f.classToAdd)
			}
		}
	}
	return names
}

// checkResolutions reports, for each replaced class, the first instruction of caller that resolves it with the check.
func (l *levelChecker) checkResolutions(e *staleCode, caller methodBody) {
	compilation := l.compileDex(e.dexInput, caller.dex, l.listCompileStates(e.dexInput)[0])
	plan := compilation.GetPlan(caller.getClassDef(), int(caller.pos))
	file, resolved, isStraightLine := caller.dex.File, map[uint32]bool{}, true
	for i, in := range decodeInsns(caller.getMethodDef()) {
		info := in.Op.Info()
		isStraightLine = isStraightLine && info.Flow&(dex.Branches|dex.Switches) == 0
		typ := getOwnerType(file, info.Index, in.Index)
		switch {
		case resolved[typ], !l.failsDexCheck(e, file.Type(typ)), in.Op == dex.OpInstanceOf:
		case in.Op == dex.OpConstClass: // is exempt, and resolves the type for the instructions that it dominates
			resolved[typ] = isStraightLine && len(caller.getMethodDef().Code().Tries) == 0
		case plan == nil || plan.Sites[i].Binding == link.ByName:
			resolved[typ] = true
			f := l.addFinding(PreverifiedCaller, l.nameReference(file, info.Index, in.Index), caller.getRef(),
				"the caller is pre-verified, so its %s throws %s", in.Op, unexpectedDex)
			if l.traits.preResolves && e.dexInput == l.base {
				f.Advice = shipCaller + ", or have the loader resolve the array types too."
			}
		}
	}
}

// checkStructure reports the subclasses that ART's CheckSuperClassChange rejects.
func (l *levelChecker) checkStructure(e *staleCode) {
	if !l.StructuralCheck {
		return
	}
	for _, def := range l.listStaleSubclasses(e) {
		compiled := def.Dex.FindDef(def.SuperName)
		if compiled == nil || !l.isReplaced(e, def.SuperName) {
			continue
		}
		if change := link.FindStructuralChange(compiled, l.live.findDef(def.SuperName)); change != "" {
			l.addFinding(StructuralChange, l.nameClass(def.SuperName), selectEntryMethod(def),
				"loading its subclass %s throws IncompatibleClassChangeError (%s)", l.getSourceName(def.Name), change)
		}
	}
}

// selectEntryMethod returns the method of def that is the simplest to call in order to load the class. The result has
// no Name if there is none.
func selectEntryMethod(def *link.Def) dex.MethodRef {
	best, bestScore := dex.MethodRef{Class: def.Name}, 0
	for i := range def.MethodDefs {
		m, score := &def.MethodDefs[i], 1
		if m.IsStatic() {
			score += 3
		} else if m.Name == "<init>" {
			score += 2
		}
		if len(m.Params) == 0 {
			score *= 2
		}
		if score > bestScore && m.Name != "<clinit>" {
			best.Name, best.Proto, bestScore = m.Name, dex.Proto(m.Sig), score
		}
	}
	return best
}
