package vm

import (
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

type resolvedMethod struct {
	*Method
	slot int // in the vtable of the class that the reference names

	// The latest interface dispatch.
	receiver *Class
	target   *Method
}

// loadClass loads a class for the runtime itself, and throws NoClassDefFoundError if it is missing.
func (t *Thread) loadClass(loader *Loader, descriptor string) (c *Class) {
	thrown := t.Try(func() { c = t.findClass(loader, descriptor) })
	switch {
	case thrown == nil:
	case t.Process.rules.Dalvik && thrown != t.Process.nullLoaded:
		t.throwWithCause(errNoClass, descriptor[1:max(len(descriptor)-1, 1)], thrown)
	case t.RequireBootClass(errNotFound).IsInstance(thrown):
		t.throwWithCause(errNoClass, "Failed resolution of: "+descriptor, thrown)
	default:
		t.ThrowObject(thrown)
	}
	return c
}

// resolveType follows dvmResolveClass and ClassLinker::ResolveType. Strict is false for the uses
// that Dalvik does not check for an unexpected dex.
func (t *Thread) resolveType(d *Dex, referrer *Class, index uint32, strict bool) *Class {
	if c := d.types.get(index); c != nil {
		return c
	}
	if from := t.Process.linker.ResolveBootType(d.link, index); from != nil && referrer.Loader.delegatesToBootFirst() {
		return d.types.set(index, t.Process.getBootClass(from))
	}
	c := t.loadClass(referrer.Loader, d.File.Type(index))
	if strict && referrer.preverified {
		elem := c
		for elem.Elem != nil {
			elem = elem.Elem
		}
		p := t.Process
		if err := p.rules.CheckUnexpectedDex(elem.link, elem.Dex == d); err != nil {
			p.log('W', "Class resolved by unexpected DEX: %s(%p):%p ref [%s] %s(%p):%p",
				referrer.Name, referrer.Loader, d, c.Name, elem.Name, elem.Loader, elem.Dex)
			p.log('W', "(%s had used a different %s during pre-verification)", referrer.Name, elem.Name)
			p.logExplanation("`%s` was pre-verified against the `%s` of %s, but resolves to the one in %s",
				getSimpleName(referrer.Name), getSimpleName(elem.Name), d.getBaseName(), elem.Dex.getBaseName())
			t.Throw(err.Class, "%s", err.Message)
		}
	}
	return d.types.set(index, c)
}

func (t *Thread) resolveString(d *Dex, index uint32) *Object {
	if s := d.strings.get(index); s != nil {
		return s
	}
	return d.strings.set(index, t.internLiteral(d.File.String(index)))
}

func (t *Thread) resolveField(d *Dex, referrer *Class, index uint32, static bool) *Field {
	f := d.fields.get(index)
	if f == nil {
		c := t.resolveType(d, referrer, d.File.FieldID(index).Class, true)
		f = c.getInheritedField(d.link.ResolveField(c.link, index))
		if f == nil {
			t.exitIfUnimplemented(c, d.File.Field(index).Name)
		}
	}
	if f != nil && (f.Flags&Static != 0) == static {
		return d.fields.set(index, f)
	}
	ref := d.File.Field(index)
	switch {
	case t.Process.rules.Dalvik:
		t.Throw("Ljava/lang/NoSuchFieldError;", "%s", ref.Name)
	case f != nil && referrer.checksAccess:
		t.Throw(errChange, "Expected '%s' to be a field of another kind", ref.FormatJava())
	}
	c := d.types.get(d.File.FieldID(index).Class)
	t.Throw("Ljava/lang/NoSuchFieldError;", "No %s field %s of type %s in class %s or its superclasses%s",
		map[bool]string{true: "static", false: "instance"}[static], ref.Name, ref.Type, ref.Class, c.describeOrigin())
	return nil
}

// describeOrigin is the note that ART adds to a linkage error.
func (c *Class) describeOrigin() string {
	if c == nil || c.Dex == nil {
		return ""
	}
	c.process.explainShadowed(c, nil)
	return " (declaration of '" + link.FormatTypeName(c.Name) + "' appears in " + c.Dex.Location + ")"
}

var callKinds = [...]string{"virtual", "super", "direct", "static", "interface"}

// resolveMethod follows dvmResolveMethod and ClassLinker::ResolveMethod. If lenient, it accepts a method of
// the wrong kind.
func (t *Thread) resolveMethod(d *Dex, referrer *Class, index uint32, op dex.Opcode, lenient bool) *resolvedMethod {
	if known := d.methods.get(index); known != nil {
		return known
	}
	c := t.resolveType(d, referrer, d.File.MethodID(index).Class, true)
	m, kindMatches := t.Process.linker.ResolveMethod(c.link, op, d.link, index)
	if !kindMatches {
		t.throwMethodMismatch(c, m, d.File.Method(index), op, lenient)
	}
	resolved := &resolvedMethod{Method: c.getInheritedMethod(m), slot: m.Slot}
	if m.IsDirect() {
		resolved.slot = m.Pos // what ArtMethod::method_index_ holds
	}
	return d.methods.set(index, resolved)
}

// throwMethodMismatch throws for a call that finds no method in c, or m of another kind.
func (t *Thread) throwMethodMismatch(c *Class, m *link.Method, ref dex.MethodRef, op dex.Opcode, lenient bool) {
	p := t.Process
	if p.linker.FindUndescribedOwner(c.link, ref.Name+string(ref.Proto)) != nil {
		t.ExitForMissingAPI(ref.FormatJava())
	}
	mismatch := op == dex.OpInvokeInterface && !c.IsInterface() || op == dex.OpInvokeVirtual && c.IsInterface()
	switch kind := callKinds[op-dex.OpInvokeVirtual]; {
	case m != nil && lenient && !mismatch:
	case mismatch, m != nil && !p.rules.Dalvik:
		t.Throw(errChange, "The method '%s' was expected to be of type %s%s", ref.FormatJava(), kind, c.describeOrigin())
	case p.rules.Dalvik:
		p.explainShadowed(c, nil)
		t.Throw("Ljava/lang/NoSuchMethodError;", "%s.%s", c, ref.Name)
	default:
		t.Throw("Ljava/lang/NoSuchMethodError;", "No %s method %s%s in class %s or its super classes%s",
			kind, ref.Name, ref.Proto, c.Name, c.describeOrigin())
	}
}

// checkAccess makes the checks that ART leaves to run time.
func (t *Thread) checkAccess(referrer, owner *Class, flags uint32, what string) {
	if !referrer.canAccess(owner, flags) {
		t.Throw(errAccess, "%s is inaccessible to class '%s'%s", what, referrer, referrer.describeOrigin())
	}
}

func (t *Thread) checkClassAccess(referrer, c *Class) {
	if c.Flags&Public == 0 {
		t.checkAccess(referrer, c, c.Flags, "Class '"+link.FormatTypeName(c.Name)+"'")
	}
}

// checkMemberAccess follows Class::ResolvedMethodAccessTest and ResolvedFieldAccessTest, where
// named is the class in the reference.
func (t *Thread) checkMemberAccess(referrer, named, owner *Class, flags uint32, kind, name string) {
	if named != nil && !referrer.canAccess(owner, owner.Flags) {
		t.checkClassAccess(referrer, named)
	}
	if flags&Public == 0 && (named == nil || named.Elem == nil) {
		t.checkAccess(referrer, owner, flags, kind+" '"+link.FormatTypeName(owner.Name)+"."+name+"'")
	}
}
