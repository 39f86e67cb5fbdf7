package check

import "github.com/patchproof/patchproof/internal/model/link"

// stopsThrowing reports whether m is a replaced method that threw for every input, and may return after the patch.
// The compiler draws conclusions from such a method whatever its size.
func (s candidateScanner) stopsThrowing(m *link.Method) bool {
	return s.ThrowPruning != link.PruneNothing && !s.state.Debuggable && s.mayReturnAfterPatch(m) && m.AlwaysThrows()
}

func (s candidateScanner) mayReturnAfterPatch(m *link.Method) bool {
	if m == nil || m.Owner.IsBoot || !s.stale.replaced[m.Owner.Name] || !s.isRewritten(m) {
		return false
	}
	current := s.live.resolveMethod(m.Ref())
	return current != nil && !current.AlwaysThrows()
}

// checkPrunedCall reports a call after which the compiler emitted no code, if its target can return after the patch.
func (w *planWalker) checkPrunedCall(site *link.Site) {
	switch {
	case site.NeverReturns && w.mayReturnAfterPatch(site.Method):
		w.reportCaller(PrunedCaller, w.nameMethod(site.Method.Ref()),
			"the old method always threw, so the caller has no code after the call, and crashes or loops when it returns")
	case w.compiles && w.stopsThrowing(site.Method):
		w.affectsInliners = true // the code after the call may be removed from a method that inlines the caller
	}
}
