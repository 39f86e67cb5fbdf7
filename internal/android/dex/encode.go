package dex

import "fmt"

// encoder encodes operands, and records an error for the first one that does not fit.
type encoder struct {
	*Buffer
	registers int
	err       error
}

func (e *encoder) fail(format string, args ...any) {
	if e.err == nil {
		e.err = fmt.Errorf(format, args...)
	}
}

func (e *encoder) checkRegister(r uint16, bits int) uint16 {
	if int(r) >= e.registers {
		e.fail("v%d is not among the method's %d registers", r, e.registers)
	} else if int(r) >= 1<<bits {
		e.fail("v%d does not fit in %d bits", r, bits)
	}
	return r
}

func (e *encoder) checkLiteral(v int64, bits int) uint32 {
	if !fitsSigned(v, bits) {
		e.fail("%d does not fit in %d bits", v, bits)
	}
	return uint32(v)
}

func (a *assembler) encodeInstructions(b *Buffer) error {
	e, start := encoder{Buffer: b, registers: a.Registers}, len(*b)
	owner := -1 // the switch whose payload comes next
	for i := range a.Insns {
		in := &a.Insns[i]
		format := in.Op.Info().Format
		if format == FormatPseudo {
			if s, ok := a.switches[in.Target]; ok {
				owner = s
			}
			continue
		}
		if len(*b)-start < 2*a.addrs[i] {
			e.WriteU16(uint16(OpNop))
		}
		switch {
		case format == FormatPayload:
			a.encodePayload(&e, in, owner)
		case a.isFar[i]:
			// Each condition and its opposite differ in the lowest bit of the opcode.
			e.encodeInstruction(in, in.Op^1, 0, farBranchSize)
			e.encodeInstruction(in, OpGoto32, 0, a.getBranchOffset(i)-2)
		default:
			e.encodeInstruction(in, a.ops[i], a.getIndex(in.Ref), a.getBranchOffset(i))
			if in.Op.Info().HasProto() {
				e.WriteU16(uint16(a.protos.index[in.Proto]))
			}
		}
		owner = -1
		if e.err != nil {
			return fmt.Errorf("%v at %#x: %w", in.Op, a.addrs[i], e.err)
		}
	}
	return nil
}

func (e *encoder) encodeInstruction(in *Insn, op Opcode, index uint32, offset int) {
	format := op.Info().Format
	var hi uint16
	switch format {
	case Format10x, Format20t, Format30t, Format32x:
	case Format12x, Format22t, Format22s, Format22c:
		hi = e.checkRegister(in.A, 4) | e.checkRegister(in.B, 4)<<4
	case Format11n:
		hi = e.checkRegister(in.A, 4) | uint16(e.checkLiteral(in.Lit, 4))<<4
	case Format10t:
		hi = uint16(offset)
	case Format35c, Format45cc, Format3rc, Format4rcc:
		e.encodeCall(in, uint16(index))
		return
	default:
		hi = e.checkRegister(in.A, 8)
	}
	e.WriteU16(uint16(op) | hi<<8)
	switch format {
	case Format20t, Format21t, Format22t:
		e.WriteU16(uint16(offset))
	case Format30t, Format31t:
		e.WriteU32(uint32(offset))
	case Format22x:
		e.WriteU16(e.checkRegister(in.B, 16))
	case Format32x:
		e.WriteU16(e.checkRegister(in.A, 16), e.checkRegister(in.B, 16))
	case Format21s, Format22s:
		e.WriteU16(uint16(e.checkLiteral(in.Lit, 16)))
	case Format21h:
		shift := getHigh16Shift(op)
		if in.Lit>>shift<<shift != in.Lit {
			e.fail("%#x has low bits set", in.Lit)
		}
		e.WriteU16(uint16(e.checkLiteral(in.Lit>>shift, 16)))
	case Format21c, Format22c:
		e.WriteU16(uint16(index))
	case Format31c:
		e.WriteU32(index)
	case Format23x:
		e.WriteU16(e.checkRegister(in.B, 8) | e.checkRegister(in.C, 8)<<8)
	case Format22b:
		e.WriteU16(e.checkRegister(in.B, 8) | uint16(e.checkLiteral(in.Lit, 8))<<8)
	case Format31i:
		e.WriteU32(e.checkLiteral(in.Lit, 32))
	case Format51l:
		e.WriteU32(uint32(in.Lit), uint32(in.Lit>>32))
	}
}

func (e *encoder) encodeCall(in *Insn, index uint16) {
	n := uint16(len(in.Args))
	var r [5]uint16
	switch isRange := in.Op.Info().Format.isRange(); {
	case isRange && len(in.Args) <= maxArgs:
		copy(r[:], in.Args)
		for i, arg := range in.Args {
			if e.checkRegister(arg, 16) != r[0]+uint16(i) {
				e.fail("registers %v are not consecutive", in.Args)
			}
		}
		e.WriteU16(uint16(in.Op)|n<<8, index, r[0])
	case !isRange && len(in.Args) <= len(r):
		for i, arg := range in.Args {
			r[i] = e.checkRegister(arg, 4)
		}
		e.WriteU16(uint16(in.Op)|r[4]<<8|n<<12, index, r[0]|r[1]<<4|r[2]<<8|r[3]<<12)
	default:
		e.fail("%d argument registers are too many", len(in.Args))
	}
}

func (a *assembler) encodePayload(e *encoder, in *Insn, owner int) {
	p := in.Payload
	e.WriteU16(uint16(in.Op-OpPackedSwitchPayload+1) << 8)
	if in.Op == OpArrayPayload {
		if p.Array.Width <= 0 || len(p.Array.Data)%p.Array.Width != 0 {
			e.fail("array data of %d bytes is not a multiple of the element width %d", len(p.Array.Data), p.Array.Width)
			return
		}
		e.WriteU16(uint16(p.Array.Width))
		e.WriteU32(uint32(len(p.Array.Data) / p.Array.Width))
		e.WriteU8(p.Array.Data...)
		e.WriteU8(make([]byte, len(p.Array.Data)%2)...)
		return
	}
	if len(p.Keys) >= 1<<16 || len(p.Keys) > 0 && owner < 0 {
		e.fail("the switch payload of %d keys is too long or unused", len(p.Keys))
		return
	}
	e.WriteU16(uint16(len(p.Keys)))
	packed := in.Op == OpPackedSwitchPayload
	if packed && len(p.Keys) == 0 {
		e.WriteU32(0)
	}
	for i, key := range p.Keys {
		if i > 0 && (key <= p.Keys[i-1] || packed && key != p.Keys[i-1]+1) {
			e.fail("key %d cannot follow %d", key, p.Keys[i-1])
		}
		if i == 0 || !packed {
			e.WriteU32(uint32(key))
		}
	}
	for _, target := range p.Targets {
		e.WriteU32(uint32(a.labels[target] - a.addrs[owner]))
	}
}
