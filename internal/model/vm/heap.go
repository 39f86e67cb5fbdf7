package vm

import (
	"fmt"
	"reflect"
)

// The sizes of the model's own structures.
const (
	objectBytes = 64
	valueBytes  = 16
)

// AccountAllocation counts bytes against the heap limit, and throws OutOfMemoryError beyond it. Go's collector frees
// the garbage; the process measures the live objects only when the count reaches the limit.
func (t *Thread) AccountAllocation(bytes int) {
	t.Process.allocated += bytes
	if t.Process.allocated > t.Process.limits.Heap && !t.limitsSuspended {
		t.checkHeapLimit(bytes)
	}
}

func (t *Thread) checkHeapLimit(target int) {
	used, limit := t.Process.MeasureHeap()
	if used+target > limit {
		t.throwAtLimit(errMemory,
			fmt.Sprintf("Failed to allocate a %d byte allocation with %d free bytes", target, max(limit-used, 0)))
	}
	t.Process.allocated += target
}

// MeasureHeap walks the heap, and returns the reachable bytes and their limit.
func (p *Process) MeasureHeap() (used, limit int) {
	p.allocated = p.countReachableBytes()
	return p.allocated, p.limits.Heap
}

type heapWalker struct {
	seen    map[*Object]struct{}
	pending []*Object
	bytes   int
}

func (p *Process) countReachableBytes() int {
	c := &heapWalker{seen: map[*Object]struct{}{}}
	for _, t := range p.threads {
		c.enqueueObject(t.Object)
		for _, f := range t.frames[:t.depth] {
			c.enqueueValues(f.regs)
		}
	}
	for id := range uint32(len(p.bootClasses.pages) * pageSize) {
		if class := p.bootClasses.get(id); class != nil {
			c.enqueueValues(class.statics)
		}
	}
	for _, loader := range p.loaders {
		c.enqueueObject(loader.Object)
		for _, class := range loader.classes {
			c.enqueueValues(class.statics)
		}
	}
	for _, s := range p.interned {
		c.enqueueObject(s)
	}
	for len(c.pending) > 0 {
		o := c.pending[len(c.pending)-1]
		c.pending = c.pending[:len(c.pending)-1]
		c.visitObject(o)
	}
	p.slice -= 4 * len(c.seen)
	return c.bytes
}

func (c *heapWalker) enqueueObject(o *Object) {
	if _, seen := c.seen[o]; o != nil && !seen {
		c.seen[o], c.pending = struct{}{}, append(c.pending, o)
	}
}

func (c *heapWalker) enqueueValues(values []Value) {
	for _, v := range values {
		c.enqueueObject(v.Ref)
	}
}

func (c *heapWalker) visitObject(o *Object) {
	c.bytes += objectBytes + valueBytes*len(o.words)
	c.enqueueValues(o.words)
	switch data := o.Data.(type) {
	case nil, *Class:
	case []*Object:
		c.bytes += 8 * len(data)
		for _, elem := range data {
			c.enqueueObject(elem)
		}
	default:
		c.bytes += measureBuffers(reflect.Indirect(reflect.ValueOf(data)))
	}
}

// measureBuffers returns the size of a slice or string, or of those that are a struct's own members.
func measureBuffers(v reflect.Value) (bytes int) {
	switch v.Kind() {
	case reflect.Slice:
		return v.Cap() * int(v.Type().Elem().Size())
	case reflect.String:
		return v.Len()
	case reflect.Struct:
		for _, field := range v.Fields() {
			bytes += measureBuffers(field)
		}
	}
	return bytes
}
