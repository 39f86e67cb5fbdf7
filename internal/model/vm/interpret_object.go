package vm

import (
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// execObjectOp runs the instructions that make, test, lock and throw objects.
func (t *Thread) execObjectOp(f *frame, in *link.Insn) {
	r := f.regs
	switch o := r[in.A].Ref; in.Op {
	case dex.OpConstClass:
		r[in.A] = Ref(t.resolveTypeOperand(f, in).Object())
	case dex.OpMonitorEnter:
		t.checkPointer(o)
		t.Lock(o)
	case dex.OpMonitorExit:
		t.Unlock(o)
	case dex.OpCheckCast:
		if f.getSite().Binding == link.Dropped || o == nil && t.Process.rules.Dalvik {
			return
		}
		if c := t.resolveTypeOperand(f, in); o != nil && !t.isInstance(o, c) {
			t.Throw("Ljava/lang/ClassCastException;", "%s cannot be cast to %s", o.Class, c)
		}
	case dex.OpInstanceOf:
		o = r[in.B].Ref
		if o == nil && t.Process.rules.Dalvik {
			r[in.A] = Bool(false)
			return
		}
		c := t.resolveTypeOperand(f, in)
		r[in.A] = Bool(o != nil && t.isInstance(o, c))
	case dex.OpNewInstance:
		c := t.resolveTypeOperand(f, in)
		if f.needsAccessCheck(f.getSite()) || t.Process.rules.ChecksNew && !f.isCompiled() {
			r[in.A] = Ref(t.New(c))
			return
		}
		t.InitClass(c)
		r[in.A] = Ref(t.allocateObject(c))
	case dex.OpNewArray:
		r[in.A] = Ref(t.NewArray(t.resolveArrayType(f, in), int(r[in.B].N)))
	case dex.OpFilledNewArray:
		array := t.NewArray(t.resolveArrayType(f, in), len(in.Args))
		for i, arg := range in.Args {
			array.SetElem(i, r[arg])
		}
		f.result = Ref(array)
	case dex.OpFillArrayData:
		t.fillArray(o, f.code.Arrays[in.Target])
	case dex.OpThrow:
		t.checkPointer(o)
		t.ThrowObject(o)
	}
}

func (t *Thread) resolveTypeOperand(f *frame, in *link.Insn) (c *Class) {
	site, rules := f.getSite(), t.Process.rules
	allocates := in.Op >= dex.OpNewInstance
	switch {
	case site.Type == link.OwnClass:
		return f.method.Class
	// Before 8.0 the allocator receives the outermost method, and resolves the type itself.
	case f.isCompiled() && (rules.BSS || !allocates):
		c = t.loadCompiledType(f, in.Index, in.Op == dex.OpNewInstance)
	default:
		c = t.resolveType(f.dex, f.method.Class, in.Index, in.Op != dex.OpConstClass && in.Op != dex.OpInstanceOf)
	}
	if f.needsAccessCheck(site) {
		t.checkClassAccess(f.method.Class, c)
	}
	return c
}

func (t *Thread) resolveArrayType(f *frame, in *link.Insn) *Class {
	c := t.resolveTypeOperand(f, in)
	if c.Elem == nil {
		t.raiseSegfault("an array is allocated with the non-array class %s", c)
	}
	return c
}

func (t *Thread) isInstance(o *Object, c *Class) bool {
	if o.Class == c {
		return true
	}
	t.checkPointer(o)
	if c == nil {
		t.raiseSegfault("a reference is stored in an array of numbers")
	}
	if c.IsAssignableFrom(o.Class) {
		return true
	}
	// The real class of a platform object may implement an interface that the library omits.
	if c.link.Opaque && o.Class.link.IsBoot && o.Class.Super != nil && o.Class.Elem == nil {
		t.ExitForMissingAPI(link.FormatTypeName(c.Name))
	}
	return false
}

func (t *Thread) fillArray(array *Object, data dex.ArrayData) {
	n := len(data.Data) / max(data.Width, 1)
	if n > 0 {
		t.checkArrayIndex(array, Long(int64(n-1)))
	}
	for i := range n {
		var bits int64
		for j, b := range data.Data[i*data.Width : (i+1)*data.Width] {
			bits |= int64(b) << (8 * j)
		}
		array.SetElem(i, Long(bits))
	}
	t.ConsumeSteps(n / 8)
}
