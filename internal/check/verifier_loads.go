package check

import "github.com/patchproof/patchproof/internal/model/link"

// visitVerifierLoads calls visit with each class that the runtime loads to verify class, which is in the base and was
// not verified at install. visit may get nil for a missing class.
func (l *levelChecker) visitVerifierLoads(class *link.Class, visit func(*link.Class)) {
	compilation := l.compileDex(l.base, class.Dex, l.listCompileStates(l.base)[0])
	switch compilation.GetStatus(class.Def) {
	case link.NeedsAccessChecks:
	case link.NeedsTypeChecks:
		for _, assignment := range compilation.ListAssignments(class.Def) {
			visit(l.before.resolveClass(assignment.To))
			visit(l.before.resolveClass(assignment.From))
		}
	default:
		l.Verify(class, verifierScope{classResolver: l.before, file: class.Dex.File, loaded: visit})
	}
}
