package dex

import (
	"errors"
	"fmt"
	"math"
	"slices"
)

// writeCode writes all debug information and then all code items.
func (w *writer) writeCode(layouts []*classLayout) error {
	var methods []*methodLayout
	var items []Buffer
	for _, c := range layouts {
		for _, m := range c.methods {
			if m.Code == nil {
				continue
			}
			item, err := w.encodeCodeItem(m.Method)
			if err != nil {
				return fmt.Errorf("method %s: %w", m.ToRef(c.Class).FormatJava(), err)
			}
			methods, items = append(methods, m), append(items, item)
		}
	}
	for i, m := range methods {
		m.codeOff = w.writeItem(SectionCode, items[i])
	}
	return nil
}

func (w *writer) encodeCodeItem(m *Method) (Buffer, error) {
	ins := m.countArgRegisters()
	if m.Code.Registers < ins || m.Code.Registers > math.MaxUint16 {
		return nil, fmt.Errorf("register count %d is not between %d and 65535", m.Code.Registers, ins)
	}
	a, err := layOutCode(w.pools, m.Code)
	if err != nil {
		return nil, err
	}
	outs := 0
	for i := range m.Code.Insns {
		in := &m.Code.Insns[i]
		if in.Op.Info().Flow&Invokes != 0 {
			outs = max(outs, len(in.Args))
		}
		w.requireVersion(versionMethodHandles, in.Op >= OpInvokePolymorphic && in.Op <= OpInvokeCustomRange)
		w.requireVersion(versionConstHandles, in.Op == OpConstMethodHandle || in.Op == OpConstMethodType)
	}
	var debugOff uint32
	if info := a.encodeDebugInfo(); info != nil {
		debugOff = w.writeItem(SectionDebugInfo, info)
	}
	tries, handlers, err := a.encodeTries()
	if err != nil {
		return nil, err
	}
	b := make(Buffer, 0, 20+2*a.size+len(tries)+len(handlers))
	b.WriteU16(uint16(m.Code.Registers), uint16(ins), uint16(outs), uint16(len(tries)/8))
	b.WriteU32(debugOff, uint32(a.size))
	if err := a.encodeInstructions(&b); err != nil {
		return nil, err
	}
	if len(tries) > 0 {
		b.WriteU8(make([]byte, -len(b)&3)...) // padding
		b = append(append(b, tries...), handlers...)
	}
	return b, nil
}

func (a *assembler) encodeTries() (tries, handlers Buffer, err error) {
	if len(a.Tries) == 0 {
		return nil, nil, nil
	}
	var lists pool[string]
	encoded := make([]string, len(a.Tries))
	for i, try := range a.Tries {
		encoded[i] = string(a.encodeHandlers(try.Handlers))
		lists.add(encoded[i])
	}
	handlers.WriteULEB(uint32(len(lists.items)))
	for _, list := range lists.items {
		lists.index[list] = uint32(len(handlers))
		handlers = append(handlers, list...)
	}
	previous := 0
	for i, try := range a.Tries {
		start, end := a.labels[try.Start], a.labels[try.End]
		if start < previous || end < start {
			return nil, nil, errors.New("try ranges overlap or are out of order")
		}
		for ; start < end; start = previous {
			// A try_item covers at most 65,535 code units, and must end at an instruction boundary.
			previous = end
			if end-start > math.MaxUint16 {
				next, _ := slices.BinarySearch(a.addrs, start+math.MaxUint16+1)
				previous = a.addrs[next-1]
				if previous <= start {
					return nil, nil, errors.New("a try range covers an oversized payload")
				}
			}
			tries.WriteU32(uint32(start))
			tries.WriteU16(uint16(previous-start), uint16(lists.index[encoded[i]]))
		}
	}
	if len(tries)/8 > math.MaxUint16 || len(handlers) > math.MaxUint16 {
		return nil, nil, errors.New("too many try ranges")
	}
	return tries, handlers, nil
}

func (a *assembler) encodeHandlers(list []Handler) (b Buffer) {
	size := int32(len(list))
	if list[size-1].Type == "" {
		size = 1 - size
	}
	b.WriteSLEB(size)
	for _, h := range list {
		if h.Type != "" {
			b.WriteULEB(a.types.index[h.Type])
		}
		b.WriteULEB(uint32(a.labels[h.Target]))
	}
	return b
}

func (a *assembler) encodeDebugInfo() (b Buffer) {
	if len(a.ParamNames) == 0 && !slices.Contains(a.ops, OpDebug) {
		return nil
	}
	line, pc := 0, 0
	isLine := func(in Insn) bool { return in.Op == OpDebug && in.Debug.Kind == DebugLine }
	if i := slices.IndexFunc(a.Insns, isLine); i >= 0 {
		line = a.Insns[i].Debug.Line
	}
	encodeName := func(s string) uint32 { return getOptionalIndex(&a.strings, s) + 1 }
	b = make(Buffer, 0, len(a.ops))
	b.WriteULEB(uint32(line), uint32(len(a.ParamNames)))
	for _, s := range a.ParamNames {
		b.WriteULEB(encodeName(s))
	}
	for i, op := range a.ops {
		if op != OpDebug {
			continue
		}
		e, advance := a.Insns[i].Debug, a.addrs[i]-pc
		pc = a.addrs[i]
		if advance > 0 && (e.Kind != DebugLine || advance > dbgLineRange) {
			b.WriteULEB(uint32(DebugAdvancePC), uint32(advance))
			advance = 0
		}
		switch e.Kind {
		case DebugLine:
			delta := e.Line - line
			line = e.Line
			if delta < dbgLineBase || delta >= dbgLineBase+dbgLineRange {
				b.WriteU8(byte(DebugAdvanceLine))
				b.WriteSLEB(int32(delta))
				delta = 0
			}
			b.WriteU8(byte(int(DebugLine) + delta - dbgLineBase + advance*dbgLineRange))
		case DebugStartLocal:
			local := []uint32{uint32(e.Kind), uint32(e.Register), encodeName(e.Name), getOptionalIndex(&a.types, e.Type) + 1}
			if e.Signature != "" {
				local = append(local, encodeName(e.Signature))
				local[0] = uint32(DebugStartLocalExtended)
			}
			b.WriteULEB(local...)
		case DebugEndLocal, DebugRestartLocal:
			b.WriteULEB(uint32(e.Kind), uint32(e.Register))
		case DebugSetFile:
			b.WriteULEB(uint32(e.Kind), encodeName(e.Name))
		default:
			b.WriteU8(byte(e.Kind))
		}
	}
	return append(b, byte(DebugEndSequence))
}
