package dex

// CodeItem is a code_item. The arguments arrive in the last Ins registers.
type CodeItem struct {
	Registers, Ins, Outs uint16
	NumTries             uint16
	Insns                CodeUnits
	InsnsOff             uint32 // of Insns in the file

	debugInfo uint32
}

const codeHeaderSize = 16

// ReadCode returns the code item at off, a Member's CodeOff, without allocating.
func (f *File) ReadCode(off uint32) (CodeItem, error) {
	c := f.newCursor(off)
	if off == 0 {
		return CodeItem{}, newFormatError(off, "the method has no code")
	}
	header := c.ReadBytes(codeHeaderSize)
	if c.Err != nil {
		return CodeItem{}, c.Err
	}
	code := CodeItem{Registers: le.Uint16(header), Ins: le.Uint16(header[2:]), Outs: le.Uint16(header[4:]),
		NumTries: le.Uint16(header[6:]), debugInfo: le.Uint32(header[8:]), InsnsOff: c.Offset}
	code.Insns = c.ReadBytes(2 * uint64(le.Uint32(header[12:])))
	if code.Insns.Len() > maxCodeUnits {
		c.Fail("the method has more code units than the limit of %d", maxCodeUnits)
	}
	if code.Ins > code.Registers {
		c.Fail("%d argument registers, but only %d in all", code.Ins, code.Registers)
	}
	return code, c.Err
}

// TryItem is a range of addresses, from Start up to End, with its handlers in the order of matching.
type TryItem struct {
	Start, End int
	Handlers   []HandlerItem
}

// HandlerItem is one catch clause. Type is NoIndex for a catch-all.
type HandlerItem struct {
	Type uint32
	Addr int
}

// ReadTries returns the try ranges of a method.
func (f *File) ReadTries(code CodeItem) ([]TryItem, error) {
	if code.NumTries == 0 {
		return nil, nil
	}
	c := f.newCursor(code.InsnsOff + uint32(len(code.Insns)+len(code.Insns)%4))
	tries := make([]TryItem, c.checkCount(uint32(code.NumTries), 8))
	base := c.Offset + 8*uint32(len(tries))
	shared := map[uint16][]HandlerItem{}
	clauses := maxCatchClauses * code.Insns.Len()
	for i := range tries {
		start, length, off := c.ReadU32(), c.ReadU16(), c.ReadU16()
		if uint64(start)+uint64(length) > uint64(code.Insns.Len()) {
			c.Fail("try range is outside the method")
		}
		if shared[off] == nil && c.Err == nil {
			h := f.newCursor(base + uint32(off))
			shared[off] = h.readHandlers(code.Insns.Len())
			c.setError(h.Err)
		}
		clauses -= len(shared[off])
		if clauses < 0 {
			c.Fail("more than %d catch clauses for each code unit", maxCatchClauses)
			break
		}
		tries[i] = TryItem{int(start), int(start) + int(length), shared[off]}
	}
	return tries, c.Err
}

func (c *cursor) readHandlers(codeLen int) []HandlerItem {
	size := c.ReadSLEB()
	var list []HandlerItem
	for range c.checkCount(uint32(max(size, -size)), 2) {
		list = append(list, HandlerItem{c.checkIndex(IndexType, c.ReadULEB()), int(c.ReadULEB())})
	}
	if size <= 0 {
		list = append(list, HandlerItem{NoIndex, int(c.ReadULEB())})
	}
	for _, h := range list {
		if h.Addr < 0 || h.Addr >= codeLen {
			c.Fail("handler is outside the method")
			break
		}
	}
	return list
}
