package check

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/bootclasspath"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// checkNewCode runs the checks of what the patch's classes need from the device, on any technique.
func (l *levelChecker) checkNewCode() {
	l.checkNewAPIs()
	l.checkNativeMethods()
	l.checkSerialVersions()
	l.checkRenumberedLambdas()
	l.checkRobustReflection()
}

// The limits on the chain of methods between a version check, the changed code and a platform call.
const maxCalleeDepth, maxCallerDepth = 8, 100

// platformSymbol is a class, field or method of the platform as an instruction names it. A class has no name.
type platformSymbol struct{ class, name, typ string }

// apiUse is a use of a platform symbol that can run on a lower API level than the one that added the symbol.
type apiUse struct {
	symbol platformSymbol
	since  int        // the level that added symbol
	level  int        // the lowest level on which the use runs
	origin methodBody // the method with the instruction
}

// apiAnalysis finds the uses of new platform API in the app, either before or after the patch.
type apiAnalysis struct {
	*levelChecker
	classes   *classResolver
	inputs    []*dexInput
	isRunning func(methodBody) bool
	minAPI    int

	symbols       map[fileID]*apiUse // origin is the direct callee; nil if there is neither one nor new API
	symbolUsers   map[platformSymbol][]methodBody
	classLevels   map[string]int
	uses          map[methodBody][]apiUse
	guardLevels   map[methodBody][]int
	entryLevels   map[methodBody]int
	guardedBodies []methodBody // the keys of entryLevels whose value is above minAPI
	threshold     int          // of the current findLowestLevel
	sdkReaders    map[methodBody]bool
}

type fileID struct {
	file    *dex.File
	operand uint64 // the opcode and the index
}

func (l *levelChecker) newAPIAnalysis(classes *classResolver, isRunning func(methodBody) bool,
	inputs ...*dexInput) *apiAnalysis {
	a := &apiAnalysis{levelChecker: l, classes: classes, inputs: inputs, isRunning: isRunning, minAPI: l.APIs[0],
		symbols: map[fileID]*apiUse{}, symbolUsers: map[platformSymbol][]methodBody{},
		classLevels: map[string]int{}, uses: map[methodBody][]apiUse{},
		guardLevels: map[methodBody][]int{}, entryLevels: map[methodBody]int{}, sdkReaders: map[methodBody]bool{}}
	if l.base.Manifest != nil {
		a.minAPI = max(a.minAPI, l.base.Manifest.MinSDK)
	}
	return a
}

// checkNewAPIs reports the platform symbols that the patch's code uses on a level that lacks them.
func (l *levelChecker) checkNewAPIs() {
	after := l.newAPIAnalysis(l.live, l.isLive, l.patch, l.base)
	before := l.newAPIAnalysis(l.before, func(methodBody) bool { return true }, l.base)
	for _, b := range slices.DeleteFunc(l.listNewBodies(), isOutline) {
		for _, use := range after.listUses(b, 0) {
			level := max(use.level, after.findLowestLevel(b, use.since))
			apis := filterSlice(l.apis, func(api int) bool { return api >= level && api < use.since })
			if len(apis) == 0 || before.hasUnguardedUse(use) {
				continue
			}
			symbol, exception := l.nameSymbol(use.symbol)
			l.addFinding(TooNewAPI, symbol, b.getRef(), "API %d added this, and no check of SDK_INT protects its use (%s)",
				use.since, exception).APIs = apis
		}
	}
}

// isOutline reports whether a compiler may have moved a platform call to b. The callers of b are reported instead.
func isOutline(b methodBody) bool {
	return b.getClassDef().Flags&uint32(dex.AccSynthetic) != 0 && b.getMethodDef().IsStatic()
}

// nameSymbol returns the name of s, and the error that using it throws on a level without it.
func (l *levelChecker) nameSymbol(s platformSymbol) (symbolName, string) {
	switch {
	case s.name == "":
		return l.nameClass(s.class), "NoClassDefFoundError"
	case strings.HasPrefix(s.typ, "("):
		return l.nameMethod(dex.MethodRef{Class: s.class, Name: s.name, Proto: dex.Proto(s.typ)}), "NoSuchMethodError"
	}
	return l.nameFieldRef(dex.FieldRef{Class: s.class, Name: s.name, Type: s.typ}), "NoSuchFieldError"
}

// hasUnguardedUse reports whether the base, which a analyzes, has a use without a visible guard that the patch may only
// have retained or moved. Such a use is protected by something that this analysis does not see, or is not new.
func (a *apiAnalysis) hasUnguardedUse(use apiUse) bool {
	mayBeSameCode := func(b methodBody) bool {
		e := a.edits[b.getClassName()]
		return b.getRef() == use.origin.getRef() || a.isRemoved(b.getClassName()) || e != nil && e.changedBodies[b.getRef()]
	}
	return slices.ContainsFunc(a.findSymbolUsers(use.symbol), func(b methodBody) bool {
		if !mayBeSameCode(b) {
			return false
		}
		return slices.ContainsFunc(a.listUses(b, 0), func(old apiUse) bool {
			return old.symbol == use.symbol && old.origin == b && a.findLowestLevel(b, old.since) < old.since
		})
	})
}

// findSymbolUsers returns the methods of the base that may use symbol, by its own name or through a subtype.
func (a *apiAnalysis) findSymbolUsers(symbol platformSymbol) []methodBody {
	if users, isKnown := a.symbolUsers[symbol]; isKnown {
		return users
	}
	var users bodySet
	for _, class := range a.addSubtypes(symbol.class) {
		switch {
		case symbol.name == "":
			for _, u := range a.base.findUses(class, a.isRunning) {
				users.add(u.users...)
			}
		case strings.HasPrefix(symbol.typ, "("):
			ref := dex.MethodRef{Class: class, Name: symbol.name, Proto: dex.Proto(symbol.typ)}
			users.add(a.base.findCallers(ref, a.isRunning)...)
		default:
			users.add(a.base.findFieldUsers(dex.FieldRef{Class: class, Name: symbol.name, Type: symbol.typ}, a.isRunning)...)
		}
	}
	a.symbolUsers[symbol] = users.list
	return users.list
}

// findBody returns the code of m, and false if m is nil, the platform's or without code.
func (a *apiAnalysis) findBody(m *link.Method) (methodBody, bool) {
	for _, s := range a.inputs {
		if m != nil && slices.Contains(s.linked, m.Owner.Dex) {
			return s.findBody(m)
		}
	}
	return methodBody{}, false
}

// listUses returns the uses of new API that no check in b protects, in b and in the methods that it calls directly.
func (a *apiAnalysis) listUses(b methodBody, depth int) []apiUse {
	uses, isKnown := a.uses[b]
	if isKnown || depth > maxCalleeDepth {
		return uses
	}
	a.uses[b] = nil // terminates a recursion
	file := b.dex.File
	hasCandidate := func(operand dex.IndexOperand, _ *dex.File) bool {
		return len(a.listInsnUses(b, toInsn(operand), depth)) > 0
	}
	if !b.hasOperand(hasCandidate) {
		return nil
	}
	for i, in := range decodeInsns(b.getMethodDef()) {
		for _, use := range a.listInsnUses(b, in, depth) {
			use.level = max(use.level, a.findGuardLevels(b)[i])
			isListed := func(other apiUse) bool { return other.symbol == use.symbol && other.level <= use.level }
			if use.level < use.since && !catchesLinkageError(file, b.getMethodDef().Code(), i) &&
				!slices.ContainsFunc(uses, isListed) {
				uses = append(uses, use)
			}
		}
	}
	a.uses[b] = uses
	return uses
}

// listInsnUses returns the uses of new API by in, an instruction of b, or by the method that it calls directly.
func (a *apiAnalysis) listInsnUses(b methodBody, in link.Insn, depth int) []apiUse {
	file, kind := b.dex.File, in.Op.Info().Index
	if kind != dex.IndexType && kind != dex.IndexField && kind != dex.IndexMethod || !file.HasIndex(kind, in.Index) {
		return nil
	}
	key := fileID{file, uint64(in.Op)<<32 | uint64(in.Index)}
	use, isKnown := a.symbols[key]
	if !isKnown {
		found := a.findSymbol(file, &in)
		if found.since <= a.minAPI && (in.Op == dex.OpInvokeStatic || in.Op == dex.OpInvokeDirect) &&
			a.classes.findDef(file.Type(file.MethodID(in.Index).Class)) != nil {
			found.origin, _ = a.findBody(a.classes.resolveMethod(file.Method(in.Index)))
		}
		if found.since > a.minAPI || found.origin.dex != nil {
			use = new(found)
		}
		a.symbols[key] = use
	}
	switch {
	case use == nil:
		return nil
	case use.since > a.minAPI:
		return []apiUse{{use.symbol, use.since, use.level, b}}
	}
	if a.hasNewCode(use.origin) && !isOutline(use.origin) { // it has a finding of its own
		return nil
	}
	return a.listUses(use.origin, depth+1)
}

// findSymbol returns the platform symbol that in needs, with the level that added it. The result is zero if there is
// none.
func (a *apiAnalysis) findSymbol(file *dex.File, in *link.Insn) apiUse {
	kind := in.Op.Info().Index
	symbol := platformSymbol{class: strings.TrimLeft(file.Type(getOwnerType(file, kind, in.Index)), "[")}
	isAppClass := a.classes.findDef(symbol.class) != nil
	if isAppClass && in.Op != dex.OpNewInstance && kind != dex.IndexMethod {
		return apiUse{}
	}
	if isAppClass && in.Op == dex.OpNewInstance {
		super, since := a.findNewestSupertype(symbol.class)
		return apiUse{symbol: platformSymbol{class: super}, since: since}
	}
	// An instance exists only on a level that has its class, so only its creation can fail.
	hasReceiver := in.IsInvoke() && in.Op != dex.OpInvokeStatic || in.IsFieldAccess() && in.Op < dex.OpSget
	classLevel := a.findClassLevel(symbol.class)
	if classLevel > a.minAPI && !hasReceiver || kind == dex.IndexType {
		return apiUse{symbol: symbol, since: classLevel}
	}
	if kind == dex.IndexField {
		ref := file.Field(in.Index)
		symbol.name, symbol.typ = ref.Name, ref.Type
	} else {
		ref := file.Method(in.Index)
		symbol.name, symbol.typ = ref.Name, string(ref.Proto)
		if isAppClass {
			if a.classes.findDef(symbol.class).FindMethodIndex(symbol.name, symbol.typ) >= 0 {
				return apiUse{}
			}
			declaration := a.classes.resolveClass(symbol.class)
			if m := a.classes.resolveMethod(ref); declaration == nil || m != nil && !m.Owner.IsBoot {
				return apiUse{}
			}
			for !declaration.IsBoot {
				declaration = declaration.Super
			}
			symbol.class = declaration.Name
		}
	}
	since := bootclasspath.FindMemberLevel(symbol.class, symbol.name, symbol.typ, a.minAPI)
	if since <= classLevel {
		return apiUse{}
	}
	return apiUse{symbol: symbol, since: since, level: classLevel}
}

// findClassLevel returns the level that added class to the platform, or 0 if the app defines it.
func (a *apiAnalysis) findClassLevel(class string) int {
	level, isKnown := a.classLevels[class]
	if !isKnown {
		if a.classes.findDef(class) == nil {
			level = bootclasspath.FindClassLevel(class, a.minAPI)
		}
		a.classLevels[class] = level
	}
	return level
}

// findNewestSupertype returns the newest platform class that the app's class extends or implements, and its level.
func (a *apiAnalysis) findNewestSupertype(class string) (newest string, level int) {
	linked := a.classes.resolveClass(class)
	if linked == nil {
		return "", 0
	}
	for _, c := range append(listAllSupertypes(linked), linked) {
		if c.IsBoot {
			continue
		}
		for _, super := range listDirectSupertypes(c.Def) {
			if a.findClassLevel(super) > level {
				newest, level = super, a.findClassLevel(super)
			}
		}
	}
	return newest, level
}
