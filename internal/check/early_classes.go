package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// tinkerLoader is the package that Tinker always runs from the installed APK.
const tinkerLoader = "Lcom/tencent/tinker/loader/"

// findEarlyClasses fills l.earlyClasses with the startup classes and the classes that the runtime loads for them.
func (l *levelChecker) findEarlyClasses() {
	var load func(class *link.Class, reason string)
	load = func(class *link.Class, reason string) {
		for class != nil && class.Elem != nil {
			class = class.Elem
		}
		if class == nil || class.IsBoot || l.earlyClasses[class.Name] != "" {
			return
		}
		l.earlyClasses[class.Name] = reason
		for _, super := range listDirectSupertypes(class.Def) {
			load(l.before.resolveClass(super), "a supertype of "+l.getSourceName(class.Name))
		}
	}
	var initialized []*link.Class
	for _, name := range l.startup.listClasses(loadsClass) {
		load(l.before.resolveClass(name), "part of the app's startup")
	}
	for _, name := range l.startup.listClasses(initializesClass) {
		initialized = append(initialized, l.before.resolveClass(name))
	}
	for _, class := range initialized {
		if class == nil || class.IsBoot || l.usesNewLoader(l.API) || l.isVerified(l.base, class.Def) {
			continue
		}
		reason := fmt.Sprintf("referenced by %s, which is verified at run time", l.getSourceName(class.Name))
		l.visitVerifierLoads(class, func(loaded *link.Class) { load(loaded, reason) })
	}
	if l.patchFile.Format != patchfile.Tinker {
		return
	}
	for _, name := range l.base.Classes() {
		if strings.HasPrefix(name, tinkerLoader) && l.earlyClasses[name] == "" {
			l.earlyClasses[name] = "one of Tinker's loader classes"
		}
	}
}

func (l *levelChecker) checkEarlyClasses() {
	for _, name := range slices.Sorted(maps.Keys(l.earlyClasses)) {
		if l.edits[name] != nil {
			l.addFinding(LoadedEarly, l.nameClass(name), noCaller,
				"the class is loaded before the patch (%s), so the old version silently runs", l.earlyClasses[name])
		}
	}
	for _, name := range l.listEdits((*classEdit).isReplacement) {
		if class := l.FindBootClass(name); class != nil && !class.Opaque {
			l.addFinding(PlatformClass, l.nameClass(name), noCaller,
				"the platform has a class of this name, which takes precedence")
		}
	}
}

// checkDuplicateClasses reports the early classes that a second loader defines again, if the patched code expects the
// state or the instances of the first definition.
func (l *levelChecker) checkDuplicateClasses() {
	if !l.traits.isolated && !l.usesNewLoader(l.API) || l.omitsEarlyClasses() {
		return
	}
	isDuplicate := func(class string) bool { return l.earlyClasses[class] != "" && l.patch.Defines(class) }
	runsLater := func(b methodBody) bool { return !l.startup.hasRun(b.getRef()) }
	for _, class := range filterSlice(l.startup.listClasses(sharesInstance), isDuplicate) {
		isCast := func(operand dex.IndexOperand, file *dex.File) bool {
			return (operand.Op == dex.OpCheckCast || operand.Op == dex.OpInstanceOf) && file.Type(operand.Index) == class
		}
		for _, b := range l.patch.findTypeUsers(class, runsLater) {
			if b.hasOperand(isCast) {
				l.addFinding(DuplicateClass, l.nameClass(class), b.getRef(), "two loaders define the class, so an instance "+
					"from before the patch fails the caller's type test (ClassCastException)")
			}
		}
	}
	for _, event := range l.startup.events {
		if event.kind != writesStatic || !isDuplicate(event.field.Class) {
			continue
		}
		isRead := func(operand dex.IndexOperand, file *dex.File) bool {
			return operand.Op >= dex.OpSget && operand.Op < dex.OpSput && file.Field(operand.Index) == event.field
		}
		for _, b := range l.patch.findFieldUsers(event.field, runsLater) {
			if b.hasOperand(isRead) {
				l.addFinding(DuplicateClass, l.nameFieldRef(event.field), b.getRef(), "two loaders define the class, so the "+
					"caller does not see the value that was stored before the patch")
			}
		}
	}
}
