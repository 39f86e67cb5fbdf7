package link

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// OpInvalid marks where control must never arrive: a payload, and the end of the code.
const OpInvalid dex.Opcode = 0x3e

// Insn is an instruction in normal form. The variants that differ only in encoding are folded
// into one: OpMove, OpMoveWide, OpMoveObject, OpConst, OpConstWide, OpConstString, OpGoto,
// OpSparseSwitch, the calls without /range, the binary operations without /2addr, and /lit8.
type Insn struct {
	Op      dex.Opcode
	A, B, C uint16
	Index   uint32
	Target  int32 // an index into Insns; for a switch into Switches, for array data into Arrays
	PC      int32
	Lit     int64
	Args    []uint16
}

// IsInvoke reports whether the instruction is one of the five ordinary calls.
func (in *Insn) IsInvoke() bool {
	return in.Op >= dex.OpInvokeVirtual && in.Op <= dex.OpInvokeInterface
}

// IsFieldAccess reports whether the instruction reads or writes a field.
func (in *Insn) IsFieldAccess() bool { return in.Op >= dex.OpIget && in.Op <= dex.OpSputShort }

func (in *Insn) isReturn() bool { return in.Op >= dex.OpReturnVoid && in.Op <= dex.OpReturnObject }

func (in *Insn) isStaticAccess() bool { return in.Op >= dex.OpSget && in.Op <= dex.OpSputShort }

// IsPut reports whether a field access writes.
func (in *Insn) IsPut() bool {
	return in.Op >= dex.OpIput && in.Op <= dex.OpIputShort || in.Op >= dex.OpSput
}

// UsesRegister reports whether register r is an operand of the instruction.
func (in *Insn) UsesRegister(r uint16) bool {
	operands := []uint16{in.A, in.B, in.C}
	switch in.Op.Info().Format {
	case dex.Format23x:
	case dex.Format12x, dex.Format22b, dex.Format22t, dex.Format22c:
		operands = operands[:2]
	case dex.FormatUnused, dex.Format10x, dex.Format10t, dex.Format35c:
		operands = in.Args
	default:
		operands = operands[:1]
	}
	return slices.Contains(operands, r)
}

// Switch is a jump table, with ascending keys and indexes into Insns.
type Switch struct{ Keys, Targets []int32 }

// Code is a decoded method body.
type Code struct {
	Item     dex.CodeItem
	Insns    []Insn
	Switches []Switch
	Arrays   []dex.ArrayData
	Tries    []dex.TryItem // Start, End and each handler's Addr are indexes into Insns
	Err      error         // why the body is malformed; the other fields are then invalid
}

// FindHandlers returns the catch clauses that cover instruction i.
func (c *Code) FindHandlers(i int) []dex.HandlerItem {
	at, found := slices.BinarySearchFunc(c.Tries, i, func(try dex.TryItem, i int) int {
		if try.End <= i {
			return -1
		}
		return max(try.Start-i, 0)
	})
	if !found {
		return nil
	}
	return c.Tries[at].Handlers
}

// FindInstruction returns the index of the instruction at pc.
func (c *Code) FindInstruction(pc int) (int, bool) {
	return slices.BinarySearchFunc(c.Insns, pc, func(in Insn, pc int) int { return int(in.PC) - pc })
}

// appendSuccessors appends the instructions that can follow i when it does not throw.
func (c *Code) appendSuccessors(list []int, i int) []int {
	in := &c.Insns[i]
	flow := in.Op.Info().Flow
	if flow&dex.Continues != 0 {
		list = append(list, i+1)
	}
	if flow&dex.Branches != 0 {
		list = append(list, int(in.Target))
	}
	if flow&dex.Switches != 0 {
		for _, target := range c.Switches[in.Target].Targets {
			list = append(list, int(target))
		}
	}
	return list
}

// insnBuffers pools decoding buffers, so that each body is allocated once, at its exact size.
var insnBuffers = sync.Pool{New: func() any { return new([]Insn) }}

func decodeCode(f *dex.File, offset uint32, words int) *Code {
	c := new(Code)
	c.Item, c.Err = f.ReadCode(offset)
	if c.Err != nil {
		return c
	}
	if int(c.Item.Ins) != words || c.Item.Ins > c.Item.Registers {
		c.Err = fmt.Errorf("expected %d args, found %d", c.Item.Ins, words)
		return c
	}
	var d dex.DecodedInsn
	buffer := insnBuffers.Get().(*[]Insn)
	c.Insns = (*buffer)[:0]
	defer func() {
		*buffer, c.Insns = c.Insns, slices.Clone(c.Insns)
		insnBuffers.Put(buffer)
	}()
	for pc := 0; pc < c.Item.Insns.Len(); pc += d.Size {
		c.Err = c.Item.Insns.Decode(pc, &d)
		if c.Err != nil {
			return c
		}
		in := normalizeInsn(&d, pc)
		c.Err = c.checkOperands(f, &in)
		if c.Err != nil {
			return c
		}
		c.Insns = append(c.Insns, in)
	}
	c.Insns = append(c.Insns, Insn{Op: OpInvalid, PC: int32(c.Item.Insns.Len())})
	c.Err = errors.Join(c.resolveTargets(), c.resolveTries(f))
	return c
}

func normalizeInsn(d *dex.DecodedInsn, pc int) Insn {
	in := Insn{Op: d.Op, A: d.A, B: d.B, C: d.C, Index: d.Index, Target: int32(d.Target), PC: int32(pc), Lit: d.Lit}
	if d.NumArgs > 0 || d.Range {
		in.A, in.B, in.C, in.Args = 0, 0, 0, make([]uint16, d.NumArgs)
		for i := range in.Args {
			in.Args[i] = d.GetArg(i)
		}
	}
	switch op := d.Op; {
	case op > 0xff || op.Info().Name == "":
		return Insn{Op: OpInvalid, PC: in.PC}
	case op >= dex.OpMove && op <= dex.OpMoveObject16:
		in.Op = op - (op-dex.OpMove)%3
	case op >= dex.OpConst4 && op <= dex.OpConstHigh16:
		in.Op = dex.OpConst
	case op >= dex.OpConstWide16 && op <= dex.OpConstWideHigh16:
		in.Op = dex.OpConstWide
	case op == dex.OpConstStringJumbo, op == dex.OpFilledNewArrayRange:
		in.Op--
	case op == dex.OpGoto16, op == dex.OpGoto32:
		in.Op = dex.OpGoto
	case op == dex.OpPackedSwitch:
		in.Op = dex.OpSparseSwitch
	case op >= dex.OpInvokeVirtualRange && op <= dex.OpInvokeInterfaceRange:
		in.Op -= dex.OpInvokeVirtualRange - dex.OpInvokeVirtual
	case op >= dex.OpAddInt2addr && op <= dex.OpRemDouble2addr:
		in.Op, in.B, in.C = op-(dex.OpAddInt2addr-dex.OpAddInt), d.A, d.B
	case op >= dex.OpAddIntLit16 && op <= dex.OpXorIntLit16:
		in.Op += dex.OpAddIntLit8 - dex.OpAddIntLit16
	}
	return in
}

// checkOperands rejects registers and indexes that are out of range. An unused operand is zero, which is valid even in
// a method without registers.
func (c *Code) checkOperands(f *dex.File, in *Insn) error {
	isOutOfRange := func(r uint16) bool { return r >= c.Item.Registers }
	if max(in.A, in.B, in.C) >= max(c.Item.Registers, 1) || slices.ContainsFunc(in.Args, isOutOfRange) {
		return fmt.Errorf("register index out of range at 0x%x", in.PC)
	}
	if kind := in.Op.Info().Index; kind != dex.IndexNone && !f.HasIndex(kind, in.Index) {
		return fmt.Errorf("bad %s index %d at 0x%x", kind, in.Index, in.PC)
	}
	return nil
}

func (c *Code) requireInstruction(pc int) (int, error) {
	i, ok := c.FindInstruction(pc)
	if !ok {
		return 0, fmt.Errorf("0x%x is not the start of an instruction", pc)
	}
	return i, nil
}

func (c *Code) resolveTargets() error {
	cases := 0
	for i := range c.Insns {
		in := &c.Insns[i]
		switch {
		case in.Op == dex.OpFillArrayData:
			data, err := c.Item.Insns.ReadArrayData(int(in.Target))
			if err != nil {
				return err
			}
			in.Target, c.Arrays = int32(len(c.Arrays)), append(c.Arrays, data)
		case in.Op == dex.OpSparseSwitch:
			table, err := c.Item.Insns.ReadSwitchTable(int(in.Target))
			if err != nil {
				return err
			}
			cases += table.Len()
			if cases > 1<<20 {
				return fmt.Errorf("too many switch cases: %d", cases)
			}
			var s Switch
			for j := range table.Len() {
				key, offset := table.GetCase(j)
				target, err := c.requireInstruction(int(in.PC) + offset)
				if err != nil {
					return err
				}
				s.Keys, s.Targets = append(s.Keys, key), append(s.Targets, int32(target))
			}
			in.Target, c.Switches = int32(len(c.Switches)), append(c.Switches, s)
		case in.Op.Info().Flow&dex.Branches != 0:
			target, err := c.requireInstruction(int(in.Target))
			if err != nil {
				return err
			}
			in.Target = int32(target)
		}
	}
	return nil
}

func (c *Code) resolveTries(f *dex.File) error {
	tries, err := f.ReadTries(c.Item)
	if err != nil {
		return err
	}
	for _, try := range tries {
		try.Start, _ = c.FindInstruction(try.Start)
		try.End, _ = c.FindInstruction(try.End)
		try.Handlers = slices.Clone(try.Handlers)
		for i, handler := range try.Handlers {
			try.Handlers[i].Addr, err = c.requireInstruction(handler.Addr)
			if err != nil {
				return err
			}
			if handler.Type != dex.NoIndex && !f.HasIndex(dex.IndexType, handler.Type) {
				return fmt.Errorf("bad catch type %d", handler.Type)
			}
		}
		c.Tries = append(c.Tries, try)
	}
	return nil
}
