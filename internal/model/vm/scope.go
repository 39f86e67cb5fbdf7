package vm

import (
	"slices"

	"github.com/patchproof/patchproof/internal/model/link"
)

// verifierScope is a link.Scope over the live loaders.
type verifierScope struct {
	t       *Thread
	c       *Class
	seen    []*Class
	failure *Object // of the latest Type
}

func (t *Thread) tryFindClass(loader *Loader, descriptor string) (c *Class) {
	t.Try(func() { c = t.findClass(loader, descriptor) })
	return c
}

func (s *verifierScope) recordClass(c *Class) *link.Class {
	if c == nil {
		return nil
	}
	if !c.link.IsBoot {
		s.seen = append(s.seen, c)
	}
	return c.link
}

func (s *verifierScope) findDefiningLoader(target *link.Class) *Loader {
	if c := s.c.findSupertype(target); c != nil {
		return c.Loader
	}
	for _, seen := range slices.Backward(s.seen) {
		if c := seen.findSupertype(target); c != nil {
			return c.Loader
		}
	}
	return s.t.Process.Boot
}

func (s *verifierScope) Find(from *link.Class, descriptor string) *link.Class {
	return s.recordClass(s.t.tryFindClass(s.findDefiningLoader(from), descriptor))
}

// Type fills the slot without Dalvik's check for an unexpected dex, as dvmOptResolveClass does.
func (s *verifierScope) Type(index uint32) *link.Class {
	c := s.c.Dex.types.get(index)
	if c == nil {
		s.failure = s.t.Try(func() { c = s.t.findClass(s.c.Loader, s.c.Dex.File.Type(index)) })
		if c == nil {
			return nil
		}
		s.c.Dex.types.set(index, c)
	}
	return s.recordClass(c)
}

func (s *verifierScope) HasIncompatibleClassChange() bool {
	cause := s.failure
	for i := 0; i < link.MaxHierarchy && cause != nil && cause.Class.Name != errChange; i++ {
		cause = cause.GetField("cause").Ref
	}
	return cause != nil && cause.Class.Name == errChange
}

func (s *verifierScope) HasSameLoader(other *link.Class) bool {
	return s.findDefiningLoader(other) == s.c.Loader
}

// loadCatchTypes is ClassLinker::ResolveClassExceptionHandlerTypes.
func (s *verifierScope) loadCatchTypes() {
	for i := range s.c.link.Methods {
		if code := s.c.link.Methods[i].Code(); code != nil && code.Err == nil {
			code.VisitCatchTypes(func(index uint32) { s.Type(index) })
		}
	}
}
