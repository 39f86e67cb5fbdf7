package check

import (
	"math"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

const (
	versionClass    = "Landroid/os/Build$VERSION;"
	extensionsClass = "Landroid/os/ext/SdkExtensions;"

	// unreachableLevel is the level of code that never runs, or that a check with an unknown threshold protects.
	unreachableLevel = math.MaxInt32
)

// branchGuard is what a branch on the platform's version proves about the API level on its two edges.
type branchGuard struct {
	taken, notTaken int
	isOpaque        bool // one edge is for new levels, but neither the edge nor the level is known
	testsForZero    bool // of an opaque branch: it is taken if the value is zero or is the lesser one
}

// findGuardLevels returns, for each instruction of b, the lowest API level on which the checks in b let it run.
func (a *apiAnalysis) findGuardLevels(b methodBody) []int {
	if a.guardLevels[b] != nil {
		return a.guardLevels[b]
	}
	code := b.getMethodDef().Code()
	levels := make([]int, len(code.Insns))
	if a.readsSDKLevel(b, 0) {
		guards := a.findBranchGuards(b)
		for _, isZeroNew := range []bool{false, true} {
			for i, level := range propagateLevels(code, guards, isZeroNew) {
				levels[i] = max(levels[i], level)
			}
		}
	}
	a.guardLevels[b] = levels
	return levels
}

// findBranchGuards returns the branches of b that depend on the platform's version, by instruction.
func (a *apiAnalysis) findBranchGuards(b methodBody) map[int]branchGuard {
	code, guards, flagTests := b.getMethodDef().Code(), map[int]branchGuard{}, map[int]branchGuard{}
	propagateConstants(code, func(i int, regs []registerValue) registerValue {
		in := &code.Insns[i]
		if in.Op != dex.OpSparseSwitch && (in.Op < dex.OpIfEq || in.Op > dex.OpIfLez) {
			return registerValue{kind: a.classifyValue(b.dex.File, in, 0)}
		}
		x, y := regs[in.A], registerValue{kind: intValue}
		if in.Op >= dex.OpIfEq && in.Op <= dex.OpIfLe {
			y = regs[in.B]
		}
		comparison := (in.Op-dex.OpIfEq)%6 + dex.OpIfEq
		opaque := branchGuard{isOpaque: true, testsForZero: comparison == dex.OpIfEq || comparison == dex.OpIfLt ||
			comparison == dex.OpIfLe}
		switch {
		case in.Op != dex.OpSparseSwitch && x.kind == sdkLevel && y.kind == intValue:
			guards[i] = compareSDKLevel(comparison, int(y.number))
		case x.kind == intValue && y.kind == sdkLevel:
			guards[i] = compareSDKLevel(mirroredComparisons[comparison-dex.OpIfEq], int(x.number))
		case x.dependsOnSDK() || y.dependsOnSDK():
			guards[i] = opaque
		case x.kind == varyingInt && (in.Op == dex.OpIfEqz || in.Op == dex.OpIfNez):
			flagTests[i] = opaque
		}
		return registerValue{}
	})
	// A compiler stores the result of `SDK_INT >= N` in a register by a branch to one of two constants.
	for i := range guards {
		if code.Insns[i].Op == dex.OpSparseSwitch || code.Insns[i+1].Op != dex.OpConst &&
			code.Insns[code.Insns[i].Target].Op != dex.OpConst {
			continue
		}
		for j, guard := range flagTests {
			if next, target := &code.Insns[i+1], &code.Insns[code.Insns[i].Target]; next.A == code.Insns[j].A ||
				target.A == code.Insns[j].A {
				guards[j] = guard
			}
		}
	}
	return guards
}

// mirroredComparisons has, for each opcode from OpIfEq, the one that is equivalent with its operands swapped.
var mirroredComparisons = []dex.Opcode{dex.OpIfEq, dex.OpIfNe, dex.OpIfGt, dex.OpIfLe, dex.OpIfLt, dex.OpIfGe}

// compareSDKLevel returns the guard of a branch that compares SDK_INT, as its first operand, with level.
func compareSDKLevel(comparison dex.Opcode, level int) branchGuard {
	switch comparison {
	case dex.OpIfEq, dex.OpIfGe:
		return branchGuard{taken: level}
	case dex.OpIfNe, dex.OpIfLt:
		return branchGuard{notTaken: level}
	case dex.OpIfGt:
		return branchGuard{taken: level + 1}
	}
	return branchGuard{notTaken: level + 1}
}

// propagateLevels returns the lowest level on which each instruction of code runs. isZeroNew selects the edge of an
// opaque guard that is taken to be the one for new levels.
func propagateLevels(code *link.Code, guards map[int]branchGuard, isZeroNew bool) []int {
	levels := slices.Repeat([]int{unreachableLevel}, len(code.Insns))
	var queue []int
	reach := func(i, level int) {
		if i < len(levels) && level < levels[i] {
			levels[i], queue = level, append(queue, i)
		}
	}
	for reach(0, 0); len(queue) > 0; queue = queue[1:] {
		i := queue[0]
		in, guard, level := &code.Insns[i], guards[i], levels[i]
		flow := in.Op.Info().Flow
		if guard.isOpaque && (guard.testsForZero == isZeroNew || flow&dex.Switches != 0) {
			guard.taken = unreachableLevel
		} else if guard.isOpaque {
			guard.notTaken = unreachableLevel
		}
		if flow&dex.Continues != 0 {
			reach(i+1, max(level, guard.notTaken))
		}
		if flow&dex.Branches != 0 {
			reach(int(in.Target), max(level, guard.taken))
		}
		if flow&dex.Switches != 0 {
			for _, target := range code.Switches[in.Target].Targets {
				reach(int(target), max(level, guard.taken))
			}
		}
		if flow&dex.Throws != 0 {
			for _, handler := range code.FindHandlers(i) {
				reach(handler.Addr, level)
			}
		}
	}
	return levels
}

// maxSDKDepth limits the chain of methods and fields through which a value derives from SDK_INT.
const maxSDKDepth = 3

// classifyValue returns sdkLevel or sdkDependent if the field read or the call in returns such a value.
func (a *apiAnalysis) classifyValue(file *dex.File, in *link.Insn, depth int) valueKind {
	var sources []methodBody
	switch {
	case in.IsFieldAccess() && !in.IsPut():
		ref := file.Field(in.Index)
		if ref.Class == versionClass && ref.Name == "SDK_INT" {
			return sdkLevel
		}
		if ref.Class == versionClass && ref.Type == "I" {
			return sdkDependent
		}
		if ref.Type != "Z" && ref.Type != "I" || depth >= maxSDKDepth {
			break
		}
		// Only a field that its class's initializers set is followed.
		if f := a.classes.resolveField(ref); f != nil && f.Flags&(link.Final|link.Static) != 0 {
			for i := range f.Owner.Methods {
				if b, ok := a.findBody(&f.Owner.Methods[i]); ok && strings.HasPrefix(f.Owner.Methods[i].Name, "<") {
					sources = append(sources, b)
				}
			}
		}
	case in.IsInvoke():
		ref := file.Method(in.Index)
		if ref.Class == extensionsClass {
			return sdkDependent
		}
		if result := ref.Proto.GetReturnType(); result != "Z" && result != "I" || depth >= maxSDKDepth {
			break
		}
		if b, ok := a.findBody(a.classes.resolveMethod(ref)); ok {
			sources = append(sources, b)
		}
	}
	if slices.ContainsFunc(sources, func(b methodBody) bool { return a.readsSDKLevel(b, depth+1) }) {
		return sdkDependent
	}
	return unknownValue
}

// readsSDKLevel reports whether b reads a value that depends on the platform's version.
func (a *apiAnalysis) readsSDKLevel(b methodBody, depth int) bool {
	reads, isKnown := a.sdkReaders[b]
	if !isKnown {
		a.sdkReaders[b] = false // terminates a recursion
		reads = b.hasOperand(func(operand dex.IndexOperand, file *dex.File) bool {
			return a.classifyValue(file, new(toInsn(operand)), depth) != unknownValue
		})
		a.sdkReaders[b] = reads
	}
	return reads
}

var linkageErrorTypes = []string{
	link.Throwable, "Ljava/lang/Error;", "Ljava/lang/LinkageError;", "Ljava/lang/NoClassDefFoundError;",
	"Ljava/lang/IncompatibleClassChangeError;", "Ljava/lang/NoSuchMethodError;", "Ljava/lang/NoSuchFieldError;",
}

// catchesLinkageError reports whether a handler of instruction i catches a linkage error and does not rethrow it.
func catchesLinkageError(file *dex.File, code *link.Code, i int) bool {
	return slices.ContainsFunc(code.FindHandlers(i), func(handler dex.HandlerItem) bool {
		first := &code.Insns[handler.Addr]
		rethrows := first.Op == dex.OpMoveException && slices.ContainsFunc(code.Insns, func(in link.Insn) bool {
			return in.Op == dex.OpThrow && in.A == first.A
		})
		return handler.Type == dex.NoIndex && !rethrows || slices.Contains(linkageErrorTypes, file.Type(handler.Type))
	})
}
