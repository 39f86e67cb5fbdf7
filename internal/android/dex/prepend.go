package dex

import (
	"fmt"
	"math"
	"slices"
)

// PrependCode inserts the code that build emits before the method's body. That code may overwrite the first tempCount
// registers, must not modify the arguments, and either returns or falls through to the original body.
//
// The original body is never renumbered, because its instructions may have no form for higher registers. If it has
// fewer than tempCount locals, the frame grows. That moves the arguments to higher registers, so they are copied back
// after the new code.
func (m *Method) PrependCode(tempCount int, build func(*Builder)) error {
	code := m.Code
	if code == nil {
		return fmt.Errorf("method %s%s has no code", m.Name, m.Proto)
	}
	locals, grow := code.Registers-m.countArgRegisters(), 0
	if tempCount > locals {
		grow = max(tempCount-locals, 2) // so that no wide move overlaps itself
	}
	if locals < 0 || code.Registers+grow > math.MaxUint16 {
		return fmt.Errorf("method %s%s cannot have %d more registers", m.Name, m.Proto, grow)
	}
	b := Builder{method: m, firstArg: uint16(locals + grow)}
	for _, in := range code.Insns {
		if in.Op == OpLabel {
			b.lastLabel = max(b.lastLabel, in.Target)
		}
	}
	build(&b)
	if grow > 0 {
		reg := uint16(locals)
		for _, t := range m.getArgTypes() {
			b.EmitMove(t, reg, reg+uint16(grow))
			b.redeclareLocal(code, reg, t)
			reg += uint16(CountRegisters(t))
		}
	}
	code.Registers += grow
	code.Insns = append(b.insns, code.Insns...)
	code.Tries = append(b.tries, code.Tries...)
	return nil
}

// redeclareLocal starts a debug local in reg, to which an argument was copied, if code later ends or restarts that
// local. Only the original argument registers are declared implicitly.
func (b *Builder) redeclareLocal(code *Code, reg uint16, descriptor string) {
	if slices.ContainsFunc(code.Insns, func(in Insn) bool {
		return in.Op == OpDebug && in.Debug.Register == reg &&
			(in.Debug.Kind == DebugEndLocal || in.Debug.Kind == DebugRestartLocal)
	}) {
		event := &DebugEvent{Kind: DebugStartLocal, Register: reg, Name: "arg", Type: descriptor}
		b.EmitInsns(Insn{Op: OpDebug, Debug: event})
	}
}
