package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/internal/model/link"
)

// levelChecker checks the API levels that share one set of rules. It is not safe for concurrent use.
type levelChecker struct {
	*checker
	*link.Linker
	apis []int

	before, live *classResolver    // the classes before and after the patch
	earlyClasses map[string]string // classes that are loaded before the patch, with the reason
	compilations map[compilationKey]*link.Compilation
	latest       map[*link.Dex]*link.Compilation // of the levels that share the linker

	findings []Finding
	notes    []string
}

type compilationKey struct {
	first    *link.Dex
	filter   string
	trusting bool
}

func (l *levelChecker) attachLinker(linker *link.Linker) {
	l.Linker, l.earlyClasses, l.compilations = linker, map[string]string{}, map[compilationKey]*link.Compilation{}
	l.before = newClassResolver(l.Linker, l.base.findDef)
	l.live = newClassResolver(l.Linker, func(name string) *link.Def {
		if def := l.patch.findDef(name); def != nil && l.earlyClasses[name] == "" {
			return def
		}
		return l.base.findDef(name)
	})
}

// releaseLinker releases everything except the results.
func (l *levelChecker) releaseLinker() {
	l.Linker, l.before, l.live, l.compilations, l.latest = nil, nil, nil, nil, nil
}

// compileDex returns the odex or oat file that contains d, a dex file of s.
func (l *levelChecker) compileDex(s *dexInput, d *link.Dex, options link.Options) *link.Compilation {
	files := s.linked
	if l.Dalvik {
		files = []*link.Dex{d}
	}
	key := compilationKey{files[0], options.Filter, options.Trusting}
	if l.compilations[key] == nil {
		c, _ := l.Compile(files, options) // options come from package link, so they are valid
		if earlier := l.latest[files[0]]; earlier != nil {
			c.Reuse(earlier)
		}
		l.compilations[key], l.latest[files[0]] = c, c
	}
	return l.compilations[key]
}

// listCompileStates returns the options with which s may have been compiled.
func (l *levelChecker) listCompileStates(s *dexInput) []link.Options {
	if s == l.base || l.Dalvik {
		return l.ListCompileStates(l.installed)
	}
	return l.ListCompileStates(link.AppFlags{})
}

// isVerified reports whether def was verified (on Dalvik, pre-verified) when s was compiled.
func (l *levelChecker) isVerified(s *dexInput, def *link.Def) bool {
	return l.compileDex(s, def.Dex, l.listCompileStates(s)[0]).GetStatus(def) == link.Verified
}

func (l *levelChecker) runChecks() {
	if len(l.patchFile.Mismatches) > 0 { // the patch cannot be merged, so it is never loaded
		return
	}
	l.checkDexVersion()
	if l.traits.shadowsClasses {
		l.findEarlyClasses()
		l.checkEarlyClasses()
		l.checkDuplicateClasses()
		l.checkAppImage()
		l.checkInitializers()
	}
	if !l.traits.shadowsClasses && !l.traits.swapsMethods || l.usesNewLoader(l.API) {
		return
	}
	for _, s := range []*dexInput{l.base, l.patch} {
		e := l.findStaleCode(s)
		if l.traits.shadowsClasses {
			l.checkPreverified(e)
			l.checkStructure(e)
		}
		l.checkCompiledCode(e)
	}
}

// staleCode is the code of one input that still runs, but against other classes than it was compiled with.
type staleCode struct {
	*dexInput
	isRunning  func(methodBody) bool
	isInUse    func(class string) bool // this input's definition is the one in use
	replaced   map[string]bool
	affected   []string // the replaced classes and their subtypes
	isAffected map[string]bool
	uses       []idUse // of the affected classes
	// inlineCandidates returns the small methods that use an affected class, or call such a method.
	inlineCandidates func() map[methodBody]bool
}

// findStaleCode returns the stale code of s. Levels with the same early classes share the result.
func (l *levelChecker) findStaleCode(s *dexInput) *staleCode {
	key := fmt.Sprint(s == l.base, strings.Join(slices.Sorted(maps.Keys(l.earlyClasses)), ""))
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.staleCodeCache[key] != nil {
		return l.staleCodeCache[key]
	}
	c, early := l.checker, l.earlyClasses
	e := &staleCode{dexInput: s}
	replaced := c.patch.Classes()
	switch {
	case s == c.patch:
		e.isInUse = func(name string) bool { return early[name] == "" && c.patch.Defines(name) }
		if c.traits.isolated || c.omitsEarlyClasses() { // its code never meets another definition of its classes
			replaced = nil
		}
	case c.traits.recompiles:
		e.isInUse, replaced = func(name string) bool { return early[name] != "" }, c.base.Classes()
	case c.traits.swapsMethods:
		e.isInUse = func(name string) bool { return !c.isRemoved(name) }
	default:
		e.isInUse = func(name string) bool { return early[name] != "" || !c.patch.Defines(name) && !c.isRemoved(name) }
	}
	replaced = slices.DeleteFunc(replaced, func(name string) bool {
		return !c.base.Defines(name) || (early[name] != "") != (s == c.patch)
	})
	e.isRunning = func(b methodBody) bool { name := b.getClassName(); return e.isInUse(name) && s.findDex(name) == b.dex }
	e.replaced, e.affected = newSet(replaced), c.addSubtypes(replaced...)
	e.isAffected = newSet(e.affected)
	for _, name := range e.affected {
		e.uses = append(e.uses, s.findUses(name, e.isRunning)...)
	}
	e.inlineCandidates = sync.OnceValue(func() map[methodBody]bool { return c.findInlineCandidates(e) })
	l.staleCodeCache[key] = e
	return e
}

// isReplaced reports whether typ has another definition at run time than e was compiled against.
func (l *levelChecker) isReplaced(e *staleCode, typ string) bool {
	name := strings.TrimLeft(typ, "[")
	return e.replaced[name] && l.FindBootClass(name) == nil
}

// listStaleSubclasses returns the definitions of e that stay in use and have a replaced direct supertype.
func (l *levelChecker) listStaleSubclasses(e *staleCode) []*link.Def {
	inUse := filterSlice(e.affected, func(name string) bool { return e.isInUse(name) && e.Defines(name) })
	return filterSlice(mapSlice(inUse, e.findDef), func(def *link.Def) bool {
		return slices.ContainsFunc(listDirectSupertypes(def), func(super string) bool { return l.isReplaced(e, super) })
	})
}

// findingSet merges the findings that differ only in their levels and filters.
type findingSet struct {
	list    []Finding
	indexes map[[5]string]int
}

func (s *findingSet) add(findings []Finding) {
	if s.indexes == nil {
		s.indexes = make(map[[5]string]int, len(findings))
	}
	for _, f := range findings {
		key := [5]string{f.Kind.name, f.Class, f.Member, f.CallerRef, f.Detail}
		if i, isListed := s.indexes[key]; isListed {
			old := &s.list[i]
			old.APIs, old.Filters = mergeSorted(old.APIs, f.APIs), mergeSorted(old.Filters, f.Filters)
		} else {
			s.indexes[key], s.list = len(s.list), append(s.list, f)
		}
	}
}
