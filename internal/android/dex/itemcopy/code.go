package itemcopy

import (
	"encoding/binary"
	"fmt"

	"github.com/patchproof/patchproof/internal/android/dex"
)

var le = binary.LittleEndian

func (c *Copier) copyCode() {
	const tryItemSize, handlerOffsetField = 8, 6
	c.copyBytes(6) // registers_size, ins_size and outs_size
	tryCount := uint64(c.copyU16(literal))
	c.copyU32(dex.SectionDebugInfo)
	unitCount := uint64(c.copyU32(literal))
	insnsStart := len(c.out)
	c.copyBytes(2 * unitCount)
	if c.Renumber != nil {
		c.codeErr = c.renumberInstructions(dex.CodeUnits(c.out[insnsStart:]))
	}
	if tryCount == 0 {
		return
	}
	c.copyBytes(unitCount % 2 * 2) // padding
	triesStart := len(c.out)
	c.copyBytes(tryItemSize * tryCount)
	oldBase, newBase, handlerOffsets := c.in.Offset, len(c.out), map[uint16]uint16{}
	c.repeatCopy(c.copyULEB(literal), func() {
		handlerOffsets[uint16(c.in.Offset-oldBase)] = uint16(len(c.out) - newBase)
		size := c.copySLEB()
		c.repeatCopy(uint32(max(size, -size)), func() {
			c.copyULEB(dex.SectionTypeIDs)
			c.copyULEB(literal)
		})
		if size <= 0 {
			c.copyULEB(literal) // catch_all_addr
		}
	})
	for i := triesStart + handlerOffsetField; i < newBase && !c.KeepHandlerOffsets; i += tryItemSize {
		le.PutUint16(c.out[i:], handlerOffsets[le.Uint16(c.out[i:])])
	}
}

// renumberInstructions modifies code in place. An index always starts in an instruction's second code unit.
func (c *Copier) renumberInstructions(code dex.CodeUnits) error {
	var insn dex.DecodedInsn
	for pc := 0; pc < code.Len(); pc += insn.Size {
		if err := code.Decode(pc, &insn); err != nil {
			return err
		}
		info := insn.Op.Info()
		switch index := c.mapReference(info.Index.ToSection(), insn.Index); {
		case info.Index == dex.IndexNone:
		case insn.Op == dex.OpConstStringJumbo:
			le.PutUint32(code[2*pc+2:], index)
		case index > 0xffff:
			return fmt.Errorf("%s must be widened for index %d, which is not supported", insn.Op, index)
		default:
			le.PutUint16(code[2*pc+2:], uint16(index))
		}
		if info.HasProto() {
			le.PutUint16(code[2*pc+6:], uint16(c.mapReference(dex.SectionProtoIDs, insn.Proto)))
		}
	}
	return nil
}

func (c *Copier) copyDebugInfo() {
	c.copyULEB(literal) // line_start
	c.repeatCopy(c.copyULEB(literal), func() { c.copyULEBp1(dex.SectionStringIDs) })
	for {
		op := dex.DebugKind(c.in.ReadU8())
		c.out.WriteU8(byte(op))
		switch op {
		case dex.DebugEndSequence: // also after a read error
			return
		case dex.DebugAdvancePC, dex.DebugEndLocal, dex.DebugRestartLocal:
			c.copyULEB(literal)
		case dex.DebugAdvanceLine:
			c.copySLEB()
		case dex.DebugStartLocal, dex.DebugStartLocalExtended:
			c.copyULEB(literal)
			c.copyULEBp1(dex.SectionStringIDs)
			c.copyULEBp1(dex.SectionTypeIDs)
		}
		if op == dex.DebugStartLocalExtended || op == dex.DebugSetFile {
			c.copyULEBp1(dex.SectionStringIDs)
		}
	}
}
