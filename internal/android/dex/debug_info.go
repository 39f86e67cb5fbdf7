package dex

type DebugKind uint8

// The DBG_ opcodes. DebugEndSequence, the advances and DebugStartLocalExtended occur only in the encoded form.
const (
	DebugEndSequence DebugKind = iota
	DebugAdvancePC
	DebugAdvanceLine
	DebugStartLocal
	DebugStartLocalExtended
	DebugEndLocal
	DebugRestartLocal
	DebugPrologueEnd
	DebugEpilogueBegin
	DebugSetFile
	DebugLine // DBG_FIRST_SPECIAL
)

// The parameters of the special opcodes, which advance both the line and the address.
const (
	dbgLineBase  = -4
	dbgLineRange = 15
)

// DebugEvent is one event of a method's debug information. An absent name is empty.
type DebugEvent struct {
	Kind                  DebugKind
	Line                  int
	Register              uint16
	Name, Type, Signature string // of a local; Name is also the file of DebugSetFile
}

// readDebugInfo calls visit with each debug event of a method in order of address, until it returns false.
// It returns the names of the parameters.
func (f *File) readDebugInfo(code CodeItem, b *Budget, visit func(pc int, event DebugEvent) bool) ([]string, error) {
	if code.debugInfo == 0 {
		return nil, nil
	}
	c := f.newCursor(code.debugInfo)
	readName := func() string {
		s := f.String(c.checkOptionalIndex(IndexString, c.ReadULEB()-1))
		c.setError(b.ConsumeItems(1 + len(s)/bytesPerItem))
		return s
	}
	line, pc := int32(c.ReadULEB()), uint32(0)
	count := c.ReadULEB()
	if count > maxArgs {
		c.Fail("the debug information names %d parameters, and the limit is %d", count, maxArgs)
	}
	params := make([]string, c.checkCount(count, 1))
	for i := range params {
		params[i] = readName()
	}
	for {
		c.setError(b.ConsumeItems(1))
		op := c.ReadU8()
		e := DebugEvent{Kind: DebugKind(op)}
		switch e.Kind {
		case DebugEndSequence:
			return params, c.Err
		case DebugAdvancePC:
			pc += c.ReadULEB()
			continue
		case DebugAdvanceLine:
			line += c.ReadSLEB()
			continue
		case DebugStartLocal, DebugStartLocalExtended:
			e = DebugEvent{Kind: DebugStartLocal, Register: uint16(c.ReadULEB()), Name: readName()}
			e.Type = f.Type(c.checkOptionalIndex(IndexType, c.ReadULEB()-1))
			if DebugKind(op) == DebugStartLocalExtended {
				e.Signature = readName()
			}
		case DebugEndLocal, DebugRestartLocal:
			e.Register = uint16(c.ReadULEB())
		case DebugSetFile:
			e.Name = readName()
		case DebugPrologueEnd, DebugEpilogueBegin:
		default:
			special := op - uint8(DebugLine)
			line += dbgLineBase + int32(special%dbgLineRange)
			pc += uint32(special / dbgLineRange)
			e = DebugEvent{Kind: DebugLine, Line: int(line)}
		}
		if c.Err != nil || !visit(int(pc), e) {
			return params, c.Err
		}
	}
}

// FindLine returns the source line of the instruction at pc, or -1 if the file has none.
func (f *File) FindLine(code CodeItem, pc int) int {
	line := -1
	// Like the runtimes, ignore errors and use the readable prefix of the debug information.
	_, _ = f.readDebugInfo(code, f.NewBudget(), func(at int, e DebugEvent) bool {
		if at <= pc && e.Kind == DebugLine {
			line = e.Line
			return at < pc
		}
		return at <= pc
	})
	return line
}
