package check

import (
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

var (
	profileFilters      = []string{"speed-profile"}
	runtimeImageFilters = []string{"verify"}
)

const runtimeImageDetail = "whatever the profile lists, the runtime writes an app image of the classes that an " +
	"unpatched launch loads in its first 5 seconds, and the old version then silently runs"

// checkAppImage reports the classes that an app image may define before any patch can be installed.
func (l *levelChecker) checkAppImage() {
	if l.usesNewLoader(l.API) || !l.GetsAppImage(l.installed) {
		return
	}
	replaced := filterSlice(l.patch.Classes(), l.base.Defines)
	detail := "background compilation may put the class in the app image, and the old version then silently runs"
	var image map[string]bool
	if l.Profile != nil {
		options := link.Options{Filter: "speed-profile", Profile: &link.Profile{Classes: l.Profile.Classes}}
		image = newSet(mapSlice(l.compileDex(l.base, l.base.linked[0], options).ListImageClasses(), getClassName))
		replaced = filterSlice(replaced, func(name string) bool { return image[name] || l.RuntimeImages })
		detail = "the profile puts the class in the app image, so the old version silently runs"
	}
	// An unchanged class matters too, because the patch is compiled against its own copy. It is reported only if no
	// changed class is, to keep the report short.
	if changed := filterSlice(replaced, func(name string) bool { return l.edits[name] != nil }); len(changed) > 0 {
		replaced = changed
	}
	for _, name := range replaced {
		if l.Profile != nil && !image[name] {
			l.addFinding(InAppImage, l.nameClass(name), noCaller, "%s", runtimeImageDetail).Filters = runtimeImageFilters
			continue
		}
		l.addFinding(InAppImage, l.nameClass(name), noCaller, "%s", detail).Filters = profileFilters
	}
	l.checkInlineCaches()
}

// checkInlineCaches reports virtual calls that speed-profile may inline for the receiver types in the profile's
// inline caches. It needs l.Profile, which determines the callers that are compiled.
func (l *levelChecker) checkInlineCaches() {
	if l.traits.recompiles || !l.InlinesFromProfile(l.installed) {
		return
	}
	var hot map[dex.MethodRef]bool
	if l.Profile != nil {
		hot = newSet(l.Profile.Methods)
	}
	e := l.findStaleCode(l.base)
	for _, name := range l.listEdits((*classEdit).isReplacement) {
		class := l.before.resolveClass(name)
		for i := 0; class != nil && i < len(class.Methods); i++ {
			m := &class.Methods[i]
			if m.IsDirect() || m.Code() == nil || !l.isRewritten(m) || m.Code().Item.Insns.Len() > l.Inline.CodeUnits ||
				len(m.Code().Tries) > 0 {
				continue
			}
			if l.Profile == nil {
				l.addNote("From API 26 a device may inline changed virtual methods into hot callers. Pass --profile to find them.")
				return
			}
			for _, caller := range l.findVirtualCallers(e.dexInput, m, e.isRunning) {
				if hot[caller.getRef()] {
					l.addFinding(InlineCache, l.nameMethod(m.Ref()), caller.getRef(),
						"the hot caller may contain a copy of the old method").Filters = profileFilters
				}
			}
		}
	}
}

// findVirtualCallers returns the methods of s, accepted by include, with a virtual or interface call that can reach
// m.
func (l *levelChecker) findVirtualCallers(s *dexInput, m *link.Method, include func(methodBody) bool) []methodBody {
	classes := append(l.addSubtypes(m.Owner.Name), mapSlice(listAllSupertypes(m.Owner), getClassName)...)
	var callers bodySet
	for _, class := range classes {
		callers.add(s.findCallers(dex.MethodRef{Class: class, Name: m.Name, Proto: dex.Proto(m.Sig)}, include)...)
	}
	return callers.list
}
