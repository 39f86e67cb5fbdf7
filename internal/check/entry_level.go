package check

import (
	"cmp"
	"slices"

	"github.com/patchproof/patchproof/internal/android/bootclasspath"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// findLowestLevel returns the lowest API level on which b can be called. It is exact only if it is below threshold.
func (a *apiAnalysis) findLowestLevel(b methodBody, threshold int) int {
	// A higher level than minAPI may rest on the previous threshold, or on a cycle that was still being searched.
	for _, guarded := range a.guardedBodies {
		delete(a.entryLevels, guarded)
	}
	a.guardedBodies, a.threshold = a.guardedBodies[:0], threshold
	return a.findEntryLevel(b, 0)
}

// findEntryLevel is the recursive part of findLowestLevel.
func (a *apiAnalysis) findEntryLevel(b methodBody, depth int) int {
	level, isKnown := a.entryLevels[b]
	if isKnown {
		return level
	}
	class := a.classes.resolveClass(b.getClassName())
	if depth > maxCallerDepth || class == nil || class.Def != b.getClassDef() {
		return a.minAPI
	}
	a.entryLevels[b] = unreachableLevel // a recursive call adds no entry
	m := &class.Methods[b.pos]
	_, level = a.findNewestSupertype(class.Name)
	for _, param := range m.Params {
		level = max(level, a.findClassLevel(param))
	}
	if level < a.threshold {
		level = max(level, a.findInvocationLevel(m, depth))
	}
	if level < a.threshold && !m.IsStatic() && m.Name != "<init>" {
		level = max(level, a.findInstantiationLevel(class, depth))
	}
	a.entryLevels[b] = max(level, a.minAPI)
	if level > a.minAPI {
		a.guardedBodies = append(a.guardedBodies, b)
	}
	return a.entryLevels[b]
}

// findInvocationLevel returns the lowest level on which the app or the platform calls m, or 0 if that is unknown.
func (a *apiAnalysis) findInvocationLevel(m *link.Method, depth int) int {
	if m.Name == "<clinit>" {
		return a.findCallerLevel(a.findUsers(m.Owner), depth, slices.Min, func(in *link.Insn, file *dex.File) bool {
			return file.Type(getOwnerType(file, in.Op.Info().Index, in.Index)) == m.Owner.Name
		})
	}
	callbackLevel := a.findCallbackLevel(m)
	if callbackLevel == a.minAPI {
		return callbackLevel
	}
	callerLevel := a.findMethodCallerLevel(m, depth)
	return min(cmp.Or(callerLevel, callbackLevel), cmp.Or(callbackLevel, callerLevel))
}

// findCallbackLevel returns the level from which the platform has a method that m overrides, or 0 if it has none.
func (a *apiAnalysis) findCallbackLevel(m *link.Method) (level int) {
	for _, super := range listAllSupertypes(m.Owner) {
		if !super.IsBoot || m.IsDirect() {
			continue
		}
		if since := bootclasspath.FindMemberLevel(super.Name, m.Name, m.Sig, a.minAPI); since > 0 {
			level = min(cmp.Or(level, since), since)
		}
	}
	return level
}

func (a *apiAnalysis) findMethodCallerLevel(m *link.Method, depth int) int {
	var callers []methodBody
	for _, s := range a.inputs {
		if m.IsDirect() {
			callers = append(callers, s.findCallers(m.Ref(), a.isRunning)...)
		} else {
			callers = append(callers, a.findVirtualCallers(s, m, a.isRunning)...)
		}
	}
	return a.findCallerLevel(callers, depth, slices.Min, func(in *link.Insn, file *dex.File) bool {
		if !in.IsInvoke() {
			return false
		}
		ref := file.Method(in.Index)
		return ref.Name == m.Name && string(ref.Proto) == m.Sig && (!m.IsDirect() || ref.Class == m.Owner.Name)
	})
}

// findUsers returns the methods of other classes that reference class.
func (a *apiAnalysis) findUsers(class *link.Class) []methodBody {
	var users bodySet
	for _, s := range a.inputs {
		for _, u := range s.findUses(class.Name,
			func(b methodBody) bool { return a.isRunning(b) && b.getClassName() != class.Name }) {
			users.add(u.users...)
		}
	}
	return users.list
}

// findInstantiationLevel returns the lowest level on which class or a subclass is instantiated, or 0 if that is
// unknown.
func (a *apiAnalysis) findInstantiationLevel(class *link.Class, depth int) int {
	subtypes := a.addSubtypes(class.Name)
	var creators bodySet
	for _, name := range subtypes {
		for _, s := range a.inputs {
			creators.add(s.findTypeUsers(name, a.isRunning)...)
		}
	}
	// R8 merges unrelated classes into one, whose methods switch on a synthetic field. Any creator may own a branch.
	combine := slices.Min[[]int]
	if slices.ContainsFunc(class.FieldDefs, func(f link.FieldDef) bool {
		return f.Flags&uint32(dex.AccSynthetic) != 0 && !link.IsReference(f.Type)
	}) {
		combine = slices.Max
	}
	isSubtype := newSet(subtypes)
	return a.findCallerLevel(creators.list, depth, combine, func(in *link.Insn, file *dex.File) bool {
		return in.Op == dex.OpNewInstance && isSubtype[file.Type(in.Index)]
	})
}

// findCallerLevel combines the lowest levels on which the instructions of callers that satisfy match can run. It
// returns 0 if there is none.
func (a *apiAnalysis) findCallerLevel(callers []methodBody, depth int, combine func([]int) int,
	match func(*link.Insn, *dex.File) bool) int {
	var levels []int
	for _, caller := range callers {
		code := decodeInsns(caller.getMethodDef())
		for i := range code {
			if !match(&code[i], caller.dex.File) {
				continue
			}
			level := a.findGuardLevels(caller)[i]
			if catchesLinkageError(caller.dex.File, caller.getMethodDef().Code(), i) {
				level = unreachableLevel
			}
			if level < a.threshold {
				level = max(level, a.findEntryLevel(caller, depth+1))
			}
			levels = []int{combine(append(levels, level))}
			if levels[0] == combine([]int{a.minAPI, unreachableLevel}) { // no other caller can change it
				return levels[0]
			}
		}
	}
	if levels == nil {
		return 0
	}
	return combine(levels)
}
