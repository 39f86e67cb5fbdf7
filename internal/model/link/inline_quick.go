package link

import (
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// inlineSpecialMethods is MIRGraph::InlineSpecialMethods. Quick finds a callee by its index in the
// caller's dex, so it inlines nothing from another.
func (c *Compilation) inlineSpecialMethods(plan *Plan) {
	caller := plan.Method.Owner
	if c.Debuggable {
		return
	}
	for i := range plan.Sites {
		site := &plan.Sites[i]
		callee := site.Method
		if callee == nil || site.Binding != ByName && site.Binding != Sharp || callee.Owner.Dex != caller.Dex {
			continue
		}
		if !c.isInlineCandidate(callee) || !isSpecialMethod(callee) ||
			callee.IsStatic() && !c.needsNoInit(caller, callee.Owner) || c.getPlanningStatus(callee.Owner) == Rejected {
			continue
		}
		if body := c.bindMethod(callee, plan.Method, false); body.Sites[0].Binding != Checked {
			*site = Site{Binding: Inlined, Method: callee, Body: body}
		}
	}
}

// needsNoInit is the inverse of CompilerDriver::NeedsClassInitialization. From 6.0 the compiler
// no longer trusts a class that it initialized itself.
func (c *Compilation) needsNoInit(caller, callee *Class) bool {
	if c.linker.Backend == Quick {
		return caller == callee || c.isInitialized(callee)
	}
	return caller.Extends(callee)
}

// isSpecialMethod is InlineMethodAnalyser::AnalyseMethodCode: the method is empty, returns an argument
// or a narrow constant, or reads or writes one field of this.
func isSpecialMethod(m *Method) bool {
	code := m.Code()
	if code == nil || code.Err != nil {
		return false
	}
	first := &code.Insns[0]
	if first.isReturn() {
		return true
	}
	if first.Op == OpInvalid || !code.Insns[1].isReturn() {
		return false
	}
	second := &code.Insns[1]
	passesOn := second.Op != dex.OpReturnVoid && second.A == first.A
	onThis := !m.IsStatic() && first.B == code.Item.Registers-code.Item.Ins || strings.HasPrefix(m.Name, "access$")
	switch {
	case first.Op == dex.OpConst:
		return passesOn
	case first.Op >= dex.OpIget && first.Op <= dex.OpIgetShort:
		return passesOn && onThis
	case first.Op >= dex.OpIput && first.Op <= dex.OpIputShort:
		return onThis
	}
	return false
}

// maxConstructorPatternUnits is the size of the largest constructor that InlineMethodAnalyser considers.
const maxConstructorPatternUnits = 16

// matchesPattern reports whether HInliner::TryPatternSubstitution replaces a call of m. Besides the special methods, it
// accepts a constructor that only stores its arguments or zero, and calls another such constructor.
func (c *Compilation) matchesPattern(m *Method) bool {
	if m.Name != "<init>" {
		return isSpecialMethod(m)
	}
	for range MaxHierarchy {
		if m == nil || m.Owner.IsBoot {
			return m != nil && m.Owner.Name == Object
		}
		code := m.Code()
		if code == nil || code.Err != nil || code.Item.Insns.Len() > maxConstructorPatternUnits || len(code.Tries) > 0 {
			return false
		}
		var next *Method
		for i := range code.Insns {
			switch in := &code.Insns[i]; {
			case in.Op == dex.OpInvokeDirect && next == nil:
				next, _ = c.resolveMethod(m, in)
			case in.Op == dex.OpReturnVoid, in.Op == OpInvalid, in.Op >= dex.OpIput && in.Op <= dex.OpIputShort:
			case in.Op != dex.OpConst && in.Op != dex.OpConstWide, in.Lit != 0:
				return false
			}
		}
		m = next
	}
	return false
}
