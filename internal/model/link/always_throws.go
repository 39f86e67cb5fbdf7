package link

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// This file models HDeadCodeElimination::SimplifyAlwaysThrows, which connects a call that cannot return to the exit
// block. If a patch makes the callee return, the caller runs whatever machine code follows the call.

// maxAlwaysThrowsCodeUnits is the size of the largest callee that the inliner scans for a return.
const maxAlwaysThrowsCodeUnits = 1024

// AlwaysThrows reports whether the compiler concludes from the bytecode of m that it never returns.
func (m *MethodDef) AlwaysThrows() bool {
	code := m.Code()
	if code == nil || code.Err != nil || len(code.Tries) > 0 || code.Item.Insns.Len() > maxAlwaysThrowsCodeUnits {
		return false
	}
	isReturn := func(in Insn) bool { return in.isReturn() }
	isThrow := func(in Insn) bool { return in.Op == dex.OpThrow }
	return !slices.ContainsFunc(code.Insns, isReturn) && slices.ContainsFunc(code.Insns, isThrow)
}

// prunesAfterCall reports whether the compiler removes the code after the call of callee at index at, which it has not
// inlined. checksNull is true if the receiver is not known to be non-null.
func (n *inliner) prunesAfterCall(g *graph, at int, callee *Method, checksNull bool) bool {
	pruning := n.linker.ThrowPruning
	if pruning == PruneNothing || callee.Owner.IsBoot {
		return false
	}
	if !callee.AlwaysThrows() && (pruning != PruneOutsideTry || !g.calleeThrows) {
		return false
	}
	if !n.isCalleeVerified(callee) {
		return false
	}
	if pruning == PruneOutsideTry {
		return !g.isInTry(at) && !g.isFollowedByExit(at)
	}
	return len(n.outer.Code().Tries) == 0 && g.isAloneInBranch(at) && !n.needsCheckBeforeCall(g, at, callee, checksNull)
}

// isFollowedByExit reports whether the outermost method returns or throws directly after the call at index at. The
// compiler retains that instruction. An inlined method with branches is joined to its caller by a goto.
func (g *graph) isFollowedByExit(at int) bool {
	exit, isNext := g.findBlockExit(at)
	if !isNext || g.caller == nil || exit.Op == dex.OpThrow {
		return isNext
	}
	return !g.plan.Method.Code().hasBranch() && g.caller.isFollowedByExit(g.callIndex)
}

// isAloneInBranch reports whether the call at index at is the only instruction of a conditional block that then joins
// another path. Constants and moves before the call do not count, as they are not instructions in SSA form. The
// compiler also requires a join without phis; only a value that is assigned after the call is recognized as one here.
func (g *graph) isAloneInBranch(at int) bool {
	code := g.plan.Method.Code()
	predecessors := g.getPredecessors()
	branch := at
	for {
		if len(predecessors[branch]) != 1 {
			return false
		}
		branch = predecessors[branch][0]
		op := code.Insns[branch].Op
		if op > dex.OpMoveObject && op != dex.OpConst && op != dex.OpConstWide && op != dex.OpGoto {
			break
		}
	}
	join := at + 1
	for len(predecessors[join]) == 1 && code.Insns[join].Op == dex.OpGoto {
		join = int(code.Insns[join].Target)
	}
	isConditional := len(code.appendSuccessors(nil, branch)) > 1 && g.costs[branch].own > 0 // a folded branch is free
	return isConditional && len(predecessors[join]) > 1 && code.isDominated(join, func(i int) bool { return i == branch })
}

// needsCheckBeforeCall reports whether a null check or a class initialization check precedes the call at index at.
// Global value numbering removes one that an earlier instruction has made on every path.
func (n *inliner) needsCheckBeforeCall(g *graph, at int, callee *Method, checksNull bool) bool {
	code := g.plan.Method.Code()
	if initCheck, _ := n.planInitCheck(g, callee); !checksNull && !initCheck.Init {
		return false
	}
	return !code.isDominated(at, func(i int) bool {
		in, site := &code.Insns[i], &g.bound[i]
		switch {
		case i == at:
			return false
		case in.Op == dex.OpInvokeStatic:
			return !checksNull && site.Method != nil && site.Method.Owner == callee.Owner
		case in.isStaticAccess():
			return !checksNull && site.Field != nil && site.Field.Owner == callee.Owner
		case in.Op == dex.OpNewInstance:
			return !checksNull && g.plan.Method.Owner.Dex.File.Type(in.Index) == callee.Owner.Name
		case in.IsInvoke():
			return checksNull && len(in.Args) > 0 && in.Args[0] == code.Insns[at].Args[0]
		}
		return checksNull && in.IsFieldAccess() && in.B == code.Insns[at].Args[0]
	})
}

// listPredecessors returns, for each instruction, those that it can follow when they do not throw.
func (c *Code) listPredecessors() [][]int {
	predecessors := make([][]int, len(c.Insns)+1)
	for i := range c.Insns {
		for _, next := range c.appendSuccessors(nil, i) {
			predecessors[next] = append(predecessors[next], i)
		}
	}
	return predecessors
}

// isDominated reports whether every path from the entry to index target passes an instruction that satisfies matches.
func (c *Code) isDominated(target int, matches func(index int) bool) bool {
	visited := make([]bool, len(c.Insns))
	for pending := []int{0}; len(pending) > 0; {
		i := pending[len(pending)-1]
		pending = pending[:len(pending)-1]
		if i == target {
			return false
		}
		if i < len(visited) && !visited[i] && !matches(i) {
			visited[i] = true
			pending = c.appendSuccessors(pending, i)
		}
	}
	return true
}
