package vm

import (
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

const errInitializer = "Ljava/lang/ExceptionInInitializerError;"

// InitClass verifies and initializes a class, unless that has been done.
func (t *Thread) InitClass(c *Class) {
	if c.state != initialized {
		t.initializeClass(c)
	}
}

func (t *Thread) initializeClass(c *Class) {
	if c.link.Opaque {
		t.ExitForMissingAPI(link.FormatTypeName(c.Name))
	}
	t.verifyClass(c)
	if c.state == initializing {
		if c.owner == t {
			return
		}
		t.Block(func() bool { return c.state != initializing }, Forever)
	}
	switch c.state {
	case initialized:
		return
	case failed, unlinkable:
		t.throwEarlierFailure(c, true)
	}
	c.state, c.owner = initializing, t
	thrown := t.Try(func() { t.runInitializers(c) })
	if thrown == nil {
		c.state = initialized
		return
	}
	if !t.RequireBootClass("Ljava/lang/Error;").IsInstance(thrown) {
		thrown = t.Construct(errInitializer, "(Ljava/lang/Throwable;)V", Ref(thrown))
	}
	c.state, c.failure = failed, thrown
	t.ThrowObject(thrown)
}

func (t *Thread) runInitializers(c *Class) {
	if !c.link.IsBoot {
		t.checkSignatures(c)
	}
	if c.Super != nil && !c.IsInterface() {
		t.InitClass(c.Super)
		for _, k := range c.link.AllInterfaces {
			if t.Process.rules.DefaultMethods && !k.IsBoot && hasDefaultMethods(k) {
				t.InitClass(c.findSupertype(k))
			}
		}
	}
	if c.Dex != nil {
		t.setStaticValues(c)
	}
	if m := c.link.FindDeclaredMethod("<clinit>", "()V"); m != nil {
		t.callMethod(c.getMethod(m.Pos), nil, nil)
	}
}

func hasDefaultMethods(k *link.Class) bool {
	return slices.ContainsFunc(k.Methods, func(m link.Method) bool { return !m.IsDirect() && m.Flags&Abstract == 0 })
}

func (t *Thread) setStaticValues(c *Class) {
	values, err := c.link.StaticValues()
	if err != nil || len(values) > len(c.link.Fields) {
		t.Throw("Ljava/lang/ClassFormatError;", "bad static values in %s", c)
	}
	for i, value := range values {
		v := Long(value.Bits)
		switch ref := value.Ref.(type) {
		case dex.StringRef:
			v = Ref(t.internLiteral(string(ref)))
		case dex.TypeRef:
			v = Ref(t.loadClass(c.Loader, string(ref)).Object())
		}
		if value.Kind == dex.ValueFloat {
			v = Int(v.Int())
		}
		if v != Void {
			c.getField(i).SetStatic(v)
		}
	}
}

// checkSignatures follows validateSuperDescriptors: if a method overrides one from another loader, both
// loaders must resolve its signature to the same classes.
func (t *Thread) checkSignatures(c *Class) {
	for _, super := range append([]*Class{c.Super}, c.Interfaces...) {
		if super.link.IsBoot || super.Loader == c.Loader {
			continue
		}
		for i := range c.link.Methods {
			m := &c.link.Methods[i]
			if m.IsDirect() || super.link.FindVirtual(m.Name, m.Sig) == nil {
				continue
			}
			for _, name := range append([]string{m.Return}, m.Params...) {
				if t.tryFindClass(c.Loader, name) != t.tryFindClass(super.Loader, name) {
					t.Throw("Ljava/lang/LinkageError;", "Class %s method %s resolves differently in %s", c, m, super)
				}
			}
		}
	}
}

// verifyClass follows dvmInitClass and ClassLinker::VerifyClass. Run-time verification loads the classes that c
// references.
func (t *Thread) verifyClass(c *Class) {
	if c.state != loaded {
		return
	}
	p, scope, rejected := t.Process, &verifierScope{t: t, c: c}, ""
	if !p.rules.Dalvik {
		t.verifyClass(c.Super)
		if c.Super.state == failed {
			rejected = fmt.Sprintf("Rejecting class %s that attempts to sub-class erroneous class %s", c, c.Super)
		}
	}
	switch status := c.Dex.getStatus(c.link.Def); {
	case c.preverified, rejected != "":
	case status == link.Rejected:
		rejected = "Rejecting class " + link.FormatTypeName(c.Name) + " because it failed compile-time verification"
	case status == link.Verified && !p.rules.Dalvik:
		scope.loadCatchTypes()
	case status == link.NeedsAccessChecks, status == link.NeedsTypeChecks && t.checkAssignments(c):
		c.checksAccess = true
		scope.loadCatchTypes()
	default:
		verdict := p.linker.Verify(c.link, scope)
		rejected = verdict.Rejected
		if p.rules.Dalvik {
			c.faults = verdict.Faults
			p.logFaults(c)
		} else {
			c.checksAccess = len(verdict.Faults) > 0
		}
	}
	if c.state != loaded { // a class loader that the verifier called has used the class
		return
	}
	c.state = verified
	if rejected != "" {
		p.log('W', "VFY: %s", rejected)
		c.state, c.rejected, c.failure = failed, true, t.NewThrowable(errVerify, rejected)
		t.ThrowObject(c.failure)
	}
}

// checkAssignments follows VdexFile::ComputeClassStatus. It reports whether the assignments that dex2oat recorded for
// c are valid for the classes that load now.
func (t *Thread) checkAssignments(c *Class) bool {
	for _, a := range c.Dex.code.Compilation.ListAssignments(c.link.Def) {
		to, from := t.tryFindClass(c.Loader, a.To), t.tryFindClass(c.Loader, a.From)
		if to != nil && from != nil && !to.IsAssignableFrom(from) {
			return false
		}
	}
	return true
}

func (p *Process) logFaults(c *Class) {
	for _, fault := range c.faults {
		in := &fault.Method.Code().Insns[fault.At]
		if in.Op.Info().Index == dex.IndexType {
			p.log('E', "Could not find class '%s', referenced from method %s", fault.Message, fault.Method)
			p.log('W', "VFY: unable to resolve %s %d (%s) in %s", in.Op, in.Index, c.Dex.File.Type(in.Index), c.Name)
		} else {
			p.log('W', "VFY: unable to resolve %s %d: %s, referenced from method %s",
				in.Op, in.Index, fault.Message, fault.Method)
		}
		p.log('D', "VFY: replacing opcode 0x%02x at 0x%04x", int(in.Op), in.PC)
	}
}
