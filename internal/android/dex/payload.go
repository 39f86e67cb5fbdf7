package dex

import "fmt"

func (u CodeUnits) readPayloadSize(pc int, op Opcode) (int, error) {
	size := int64(4)
	switch {
	case op == OpPackedSwitchPayload && pc+2 <= u.Len():
		size += 2 * int64(u.At(pc+1))
	case op == OpSparseSwitchPayload && pc+2 <= u.Len():
		size = 2 + 4*int64(u.At(pc+1))
	case op == OpArrayPayload && pc+4 <= u.Len():
		size += (int64(u.At(pc+1))*int64(u.readU32(pc+2)) + 1) / 2
	}
	if size > int64(u.Len()-pc) {
		return 0, fmt.Errorf("%v at %#x runs past the end of the method", op, pc)
	}
	return int(size), nil
}

// SwitchTable is a view of a packed or sparse switch payload.
type SwitchTable struct {
	units  CodeUnits
	packed bool
}

// ReadSwitchTable returns the switch payload at pc, the Target of a switch instruction.
func (u CodeUnits) ReadSwitchTable(pc int) (SwitchTable, error) {
	var d DecodedInsn
	if err := u.Decode(pc, &d); err != nil {
		return SwitchTable{}, err
	}
	if d.Op != OpPackedSwitchPayload && d.Op != OpSparseSwitchPayload {
		return SwitchTable{}, fmt.Errorf("no switch payload at %#x", pc)
	}
	return SwitchTable{u[2*pc:], d.Op == OpPackedSwitchPayload}, nil
}

func (t SwitchTable) Len() int { return int(t.units.At(1)) }

// GetCase returns the i'th key and its branch offset, which is relative to the switch instruction.
func (t SwitchTable) GetCase(i int) (key int32, offset int) {
	if t.packed {
		return int32(t.units.readU32(2)) + int32(i), int(int32(t.units.readU32(4 + 2*i)))
	}
	return int32(t.units.readU32(2 + 2*i)), int(int32(t.units.readU32(2 + 2*t.Len() + 2*i)))
}

// ArrayData is the payload of fill-array-data: little-endian elements of Width bytes.
type ArrayData struct {
	Width int
	Data  []byte
}

// ReadArrayData returns the array payload at pc. Its Data aliases the file.
func (u CodeUnits) ReadArrayData(pc int) (ArrayData, error) {
	var d DecodedInsn
	if err := u.Decode(pc, &d); err != nil {
		return ArrayData{}, err
	}
	if d.Op != OpArrayPayload || u.At(pc+1) == 0 {
		return ArrayData{}, fmt.Errorf("no array payload at %#x", pc)
	}
	width := int(u.At(pc + 1))
	start := 2*pc + 8
	end := start + width*int(u.readU32(pc+2))
	return ArrayData{width, u[start:end:end]}, nil
}
