package check

import (
	"github.com/patchproof/patchproof/internal/android/dex"
)

// inlinerQueue is a set of methods of stale code, to which the methods that may have inlined one of them are added.
type inlinerQueue struct {
	bodySet
	checker *checker
	stale   *staleCode
	include func(methodBody) bool

	instantiated map[string]bool // the classes whose creators have been added, with those of their subtypes
	// inherited has, by class and then by a method without its class, the subtypes through which code references a
	// method that they do not declare.
	inherited map[string]map[dex.MethodRef][]string
}

// newInlinerQueue returns an empty queue, which adds only the running methods of stale that are at most maxUnits long.
func (c *checker) newInlinerQueue(stale *staleCode, maxUnits uint32) *inlinerQueue {
	return &inlinerQueue{checker: c, stale: stale, instantiated: map[string]bool{},
		inherited: map[string]map[dex.MethodRef][]string{},
		include:   func(b methodBody) bool { return b.units <= maxUnits && stale.isRunning(b) }}
}

// addInliners adds the methods that reference callee through its class or a subtype, and those that instantiate an
// object on which a virtual call runs it.
func (q *inlinerQueue) addInliners(callee methodBody) {
	ref := callee.getRef()
	q.add(q.stale.findCallers(ref, q.include)...)
	if ref.Name == "<init>" {
		return
	}
	if !callee.getMethodDef().IsDirect() {
		q.addCreators(ref.Class)
	}
	for _, ref.Class = range q.findInheritedReferences(ref.Class)[dex.MethodRef{Name: ref.Name, Proto: ref.Proto}] {
		q.add(q.stale.findCallers(ref, q.include)...)
	}
}

func (q *inlinerQueue) addCreators(class string) {
	if q.instantiated[class] {
		return
	}
	q.instantiated[class] = true
	q.add(q.stale.findTypeUsers(class, q.include)...)
	for _, subtype := range q.checker.subtypes[class] {
		q.addCreators(subtype)
	}
}

// findInheritedReferences returns q.inherited[class], which it computes on first use.
func (q *inlinerQueue) findInheritedReferences(class string) map[dex.MethodRef][]string {
	references, isKnown := q.inherited[class]
	if isKnown || len(q.checker.subtypes[class]) == 0 {
		return references
	}
	q.inherited[class], references = nil, map[dex.MethodRef][]string{} // nil terminates a cycle
	for _, subtype := range mergeSorted(q.checker.subtypes[class]) {
		def := q.stale.findDef(subtype)
		add := func(method dex.MethodRef, classes ...string) {
			if def != nil && def.FindMethodIndex(method.Name, string(method.Proto)) < 0 {
				references[method] = append(references[method], classes...)
			}
		}
		for _, x := range q.stale.indexes {
			if owner, ok := x.File.FindType(subtype); ok {
				x.visitMembers(owner, func(kind dex.IndexKind, id uint32) {
					if kind == dex.IndexMethod {
						ref := x.File.Method(id)
						add(dex.MethodRef{Name: ref.Name, Proto: ref.Proto}, subtype)
					}
				})
			}
		}
		for method, classes := range q.findInheritedReferences(subtype) {
			add(method, classes...)
		}
	}
	for method, classes := range references {
		references[method] = mergeSorted(classes)
	}
	q.inherited[class] = references
	return references
}

// maxInlineUnits is the size in code units of the largest method that any release inlines.
const maxInlineUnits = 100

// findInlineCandidates returns the small methods of e that use an affected class, or may have inlined such a method.
func (c *checker) findInlineCandidates(e *staleCode) map[methodBody]bool {
	candidates := c.newInlinerQueue(e, maxInlineUnits)
	for _, u := range e.uses {
		candidates.add(filterSlice(u.users, candidates.include)...)
	}
	for i := 0; i < len(candidates.list); i++ {
		candidates.addInliners(candidates.list[i])
	}
	return candidates.seen
}
