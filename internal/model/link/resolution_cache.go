package link

import (
	"sync/atomic"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// resolutionCache stores the latest resolution of each entry of an id table. Every process resolves the same entries,
// nearly always to the same result.
type resolutionCache[T any] []atomic.Pointer[[cachePageSize]atomic.Pointer[T]]

const cachePageSize = 64

func newResolutionCache[T any](n int) resolutionCache[T] {
	return make(resolutionCache[T], n/cachePageSize+1)
}

func (m resolutionCache[T]) getSlot(index uint32) *atomic.Pointer[T] {
	page := &m[index/cachePageSize]
	if page.Load() == nil {
		page.CompareAndSwap(nil, new([cachePageSize]atomic.Pointer[T]))
	}
	return &page.Load()[index%cachePageSize]
}

type cachedType struct {
	linker *Linker
	boot   *Class
}

type cachedField struct {
	class *Class
	field *Field
}

type cachedMethod struct {
	class  *Class
	op     dex.Opcode
	method *Method
	fits   bool
}

// ResolveBootType looks up type index of d among the boot classes, and caches the result.
func (l *Linker) ResolveBootType(d *Dex, index uint32) *Class {
	if !d.File.HasIndex(dex.IndexType, index) {
		return nil
	}
	slot := d.types.getSlot(index)
	cached := slot.Load()
	if cached == nil || cached.linker != l {
		cached = &cachedType{l, l.FindBootClass(d.File.Type(index))}
		slot.Store(cached)
	}
	return cached.boot
}

// ResolveField looks up field index of d in c, and caches the result.
func (d *Dex) ResolveField(c *Class, index uint32) *Field {
	slot := d.fields.getSlot(index)
	cached := slot.Load()
	if cached == nil || cached.class != c {
		ref := d.File.Field(index)
		cached = &cachedField{c, c.FindField(ref.Name, ref.Type)}
		slot.Store(cached)
	}
	return cached.field
}

// ResolveMethod looks up method index of d in c, and caches the result.
func (l *Linker) ResolveMethod(c *Class, op dex.Opcode, d *Dex, index uint32) (m *Method, kindMatches bool) {
	slot := d.methods.getSlot(index)
	cached := slot.Load()
	if cached == nil || cached.class != c || cached.op != op {
		ref := d.File.Method(index)
		cached = &cachedMethod{class: c, op: op}
		cached.method, cached.fits = l.LookUpMethod(c, op, ref.Name, string(ref.Proto))
		slot.Store(cached)
	}
	return cached.method, cached.fits
}
