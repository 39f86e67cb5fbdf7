package check

import (
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// numberedClass matches the names that compilers give to lambdas and anonymous classes, in their order in the source.
var numberedClass = regexp.MustCompile(`\$(\$ExternalSyntheticLambda|\$Lambda\$)?\d+;$`)

// checkRenumberedLambdas reports the numbered classes and methods whose name the fix gives to other code, if the old
// definition or an old instance can still be in use.
func (l *levelChecker) checkRenumberedLambdas() {
	for _, name := range l.listEdits((*classEdit).isReplacement) {
		l.checkLambdaClasses(name)
		if !l.traits.shadowsClasses {
			l.checkLambdaMethods(l.edits[name])
		}
	}
}

// listCreatedLambdas returns the numbered classes nested in its own class that b instantiates.
func listCreatedLambdas(b methodBody) (classes []string) {
	prefix := strings.TrimSuffix(b.getClassName(), ";") + "$"
	for _, operand := range b.listOperands(nil) {
		if operand.Op != dex.OpNewInstance {
			continue
		}
		if name := b.dex.File.Type(operand.Index); strings.HasPrefix(name, prefix) && numberedClass.MatchString(name) {
			classes = append(classes, name)
		}
	}
	return classes
}

// checkLambdaClasses reports a numbered class of host that one method created in the base, and that another method
// creates after the fix instead of its own.
func (l *levelChecker) checkLambdaClasses(host string) {
	if l.traits.shadowsClasses && l.patchFile.IsFullBuild() {
		return
	}
	oldCreators, oldLambdas := map[string][]dex.MethodRef{}, map[dex.MethodRef][]string{}
	for _, b := range l.base.listBodies(host) {
		oldLambdas[b.getRef()] = listCreatedLambdas(b)
		for _, class := range oldLambdas[b.getRef()] {
			oldCreators[class] = append(oldCreators[class], b.getRef())
		}
	}
	for _, b := range filterSlice(l.patch.listBodies(host), l.hasNewCode) {
		for _, class := range listCreatedLambdas(b) {
			switch creators := oldCreators[class]; {
			case creators == nil, slices.Contains(creators, b.getRef()):
			case !l.traits.shadowsClasses && l.edits[class] != nil:
				l.addFinding(RenumberedLambda, l.nameClass(class), b.getRef(),
					"the fix gives the name of this class to other code, which an instance from before the patch then runs")
			case l.traits.shadowsClasses && !l.patch.Defines(class) && oldLambdas[b.getRef()] != nil:
				l.addFinding(RenumberedLambda, l.nameClass(class), b.getRef(),
					"the fix gives the name of this class to other code and does not ship it, so the caller runs the old code")
			}
		}
	}
}

// checkLambdaMethods reports a lambda's method whose old body has another number after the fix.
func (l *levelChecker) checkLambdaMethods(e *classEdit) {
	isLambda := func(m link.MethodDef) bool { return strings.Contains(m.Name, "lambda$") && m.CodeOffset != 0 }
	oldLambdas := filterSlice(e.oldDef.MethodDefs, func(m link.MethodDef) bool {
		return isLambda(m) && e.changedBodies[toMethodRef(e.oldDef, &m)] && e.newDef.FindMethodIndex(m.Name, m.Sig) >= 0
	})
	if len(oldLambdas) == 0 {
		return
	}
	// findEdits has reported malformed code.
	_ = patchfile.NewComparison(l.base.File, l.patch.File).CompareClass(e.oldDef.Name, func(c *dex.Comparer, _, _ int) {
		for _, old := range oldLambdas {
			for i, m := range e.newDef.MethodDefs {
				if isLambda(m) && !e.keptBodies[i] && m.Sig == old.Sig && c.IsCodeEqual(old.CodeOffset, m.CodeOffset) {
					l.addFinding(RenumberedLambda, l.nameMethod(toMethodRef(e.oldDef, &old)), noCaller,
						"the fix gives the name of this lambda to other code, which an instance from before the patch then runs")
					break
				}
			}
		}
	})
}
