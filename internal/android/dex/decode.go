package dex

import "fmt"

// CodeUnits is a method's instruction stream: little-endian 16-bit code units, aliasing the file.
type CodeUnits []byte

func (u CodeUnits) Len() int { return len(u) / 2 }

// At returns the code unit at pc, which must be below Len.
func (u CodeUnits) At(pc int) uint16 { return le.Uint16(u[2*pc:]) }

func (u CodeUnits) readU32(pc int) uint32 { return le.Uint32(u[2*pc:]) }

// DecodedInsn is one instruction with its operands unpacked. A, B and C are always registers, in the order
// in which they are written; other operands have their own fields.
type DecodedInsn struct {
	Op      Opcode
	A, B, C uint16
	NumArgs uint16 // of an invoke or filled-new-array
	Range   bool   // the arguments are consecutive registers from C
	args    [5]uint8
	Index   uint32
	Proto   uint32 // the second index of invoke-polymorphic
	Size    int    // in code units
	Target  int    // the absolute address of a branch target or payload
	Lit     int64  // sign-extended, and already shifted for the high16 forms
}

// GetArg returns the i'th argument register.
func (d *DecodedInsn) GetArg(i int) uint16 {
	if d.Range {
		return d.C + uint16(i)
	}
	return uint16(d.args[i])
}

// Decode unpacks the instruction at pc into d without allocating. A payload is an instruction too, so
// that adding d.Size to pc iterates over a method. Registers, indexes and targets are not checked.
func (u CodeUnits) Decode(pc int, d *DecodedInsn) error {
	if pc < 0 || pc >= u.Len() {
		return fmt.Errorf("address %#x is outside the method", pc)
	}
	w := u.At(pc)
	op, hi := Opcode(w&0xff), w>>8
	if op == OpNop && hi >= 1 && hi <= 3 {
		op = OpPackedSwitchPayload + Opcode(hi-1)
		size, err := u.readPayloadSize(pc, op)
		*d = DecodedInsn{Op: op, Size: size}
		return err
	}
	format := opcodes[op].Format
	*d = DecodedInsn{Op: op, Size: int(opcodes[op].size)}
	if format == FormatUnused {
		return fmt.Errorf("unused opcode %#02x at %#x (optimized dex files are not supported)", uint16(op), pc)
	}
	if pc+d.Size > u.Len() {
		return fmt.Errorf("%v at %#x runs past the end of the method", op, pc)
	}
	var x uint16
	if d.Size > 1 {
		x = u.At(pc + 1)
	}
	switch format {
	case Format12x:
		d.A, d.B = hi&15, hi>>4
	case Format11n:
		d.A, d.Lit = hi&15, int64(int16(w)>>12)
	case Format11x:
		d.A = hi
	case Format10t:
		d.Target = pc + int(int8(hi))
	case Format20t:
		d.Target = pc + int(int16(x))
	case Format22x:
		d.A, d.B = hi, x
	case Format21t:
		d.A, d.Target = hi, pc+int(int16(x))
	case Format21s:
		d.A, d.Lit = hi, int64(int16(x))
	case Format21h:
		d.A, d.Lit = hi, int64(int16(x))<<getHigh16Shift(op)
	case Format21c:
		d.A, d.Index = hi, uint32(x)
	case Format23x:
		d.A, d.B, d.C = hi, x&0xff, x>>8
	case Format22b:
		d.A, d.B, d.Lit = hi, x&0xff, int64(int16(x)>>8)
	case Format22t:
		d.A, d.B, d.Target = hi&15, hi>>4, pc+int(int16(x))
	case Format22s:
		d.A, d.B, d.Lit = hi&15, hi>>4, int64(int16(x))
	case Format22c:
		d.A, d.B, d.Index = hi&15, hi>>4, uint32(x)
	case Format30t:
		d.Target = pc + int(int32(u.readU32(pc+1)))
	case Format32x:
		d.A, d.B = x, u.At(pc+2)
	case Format31i:
		d.A, d.Lit = hi, int64(int32(u.readU32(pc+1)))
	case Format31t:
		d.A, d.Target = hi, pc+int(int32(u.readU32(pc+1)))
	case Format31c:
		d.A, d.Index = hi, u.readU32(pc+1)
	case Format35c, Format45cc:
		r := u.At(pc + 2)
		d.NumArgs, d.Index = hi>>4, uint32(x)
		d.args = [5]uint8{uint8(r & 15), uint8(r >> 4 & 15), uint8(r >> 8 & 15), uint8(r >> 12), uint8(hi & 15)}
		if d.NumArgs > 5 {
			return fmt.Errorf("%v at %#x has %d arguments", op, pc, d.NumArgs)
		}
	case Format3rc, Format4rcc:
		d.NumArgs, d.Index, d.C, d.Range = hi, uint32(x), u.At(pc+2), true
	case Format51l:
		d.A, d.Lit = hi, int64(u.readU32(pc+1))|int64(u.readU32(pc+3))<<32
	}
	if d.Size == 4 {
		d.Proto = uint32(u.At(pc + 3))
	}
	return nil
}

// IndexOperand is the index that an instruction has into the id table Op.Info().Index.
type IndexOperand struct {
	Op    Opcode
	Index uint32
}

// AppendIndexOperands appends to list the index of each instruction that has one. It is several times as fast as
// Decode, and returns the errors that affect the iteration.
func (u CodeUnits) AppendIndexOperands(list []IndexOperand) ([]IndexOperand, error) {
	for pc := 0; pc < u.Len(); {
		op := Opcode(u[2*pc])
		info := &opcodes[op]
		size := int(info.size)
		switch {
		case op == OpNop || size == 0 || pc+size > u.Len():
			var d DecodedInsn
			if err := u.Decode(pc, &d); err != nil {
				return list, err
			}
			size = d.Size
		case info.Format == Format31c:
			list = append(list, IndexOperand{op, u.readU32(pc + 1)})
		case info.Index != IndexNone:
			list = append(list, IndexOperand{op, uint32(u.At(pc + 1))})
		}
		pc += size
	}
	return list, nil
}

func getHigh16Shift(op Opcode) int {
	if op == OpConstWideHigh16 {
		return 48
	}
	return 16
}
