package dex

import (
	"cmp"
	"fmt"
	"slices"
)

// disassembler converts addresses to labels. The label of an address is the address plus one.
type disassembler struct {
	*loader
	units       CodeUnits
	isTarget    []bool      // by address: whether a label is needed
	switchAddrs map[int]int // the address of the switch, by the address of its payload
	err         error
}

func (d *disassembler) createLabel(pc int) Label {
	if pc < 0 || pc >= len(d.isTarget) {
		d.err = fmt.Errorf("target %#x is outside the method", pc)
		return 0
	}
	d.isTarget[pc] = true
	return Label(pc + 1)
}

func (l *loader) loadCode(off uint32) (*Code, error) {
	item, err := l.ReadCode(off)
	if err != nil {
		return nil, err
	}
	d := disassembler{loader: l, units: item.Insns, isTarget: make([]bool, item.Insns.Len()+1), switchAddrs: map[int]int{}}
	insns, addrs, err := d.decodeInstructions()
	if err != nil {
		return nil, err
	}
	code := &Code{Registers: int(item.Registers)}
	if code.Tries, err = d.decodeTries(item); err != nil {
		return nil, err
	}
	events, eventAddrs := l.events[:0], l.eventAddrs[:0]
	// R8 lets methods share the debug information of the longest, so it can extend past this method's end.
	code.ParamNames, err = l.readDebugInfo(item, l.budget, func(pc int, e DebugEvent) bool {
		events, eventAddrs = append(events, e), append(eventAddrs, pc)
		return pc <= item.Insns.Len()
	})
	if err != nil {
		return nil, err
	}
	l.insns, l.addrs, l.events, l.eventAddrs = insns, addrs, events, eventAddrs
	events = slices.Clone(events)

	labels := 0
	for pc, isTarget := range d.isTarget {
		if !isTarget {
			continue
		}
		labels++
		if _, ok := slices.BinarySearch(addrs, pc); !ok {
			return nil, fmt.Errorf("target %#x is inside an instruction", pc)
		}
	}
	code.Insns = make([]Insn, 0, len(insns)+len(events)+labels)
	next := 0
	for i, pc := range addrs {
		if d.isTarget[pc] {
			code.Insns = append(code.Insns, Insn{Op: OpLabel, Target: Label(pc + 1)})
		}
		for ; next < len(events) && eventAddrs[next] <= pc; next++ {
			code.Insns = append(code.Insns, Insn{Op: OpDebug, Debug: &events[next]})
		}
		if i < len(insns) {
			code.Insns = append(code.Insns, insns[i])
		}
	}
	if d.err != nil {
		return nil, d.err
	}
	return code, l.budget.ConsumeItems(item.Insns.Len())
}

// decodeInstructions returns the real instructions and their addresses, with the end of the method last.
func (d *disassembler) decodeInstructions() (insns []Insn, addrs []int, err error) {
	var in DecodedInsn
	addrs = d.addrs[:0]
	for pc := 0; pc < d.units.Len(); pc += in.Size {
		if err := d.units.Decode(pc, &in); err != nil {
			return nil, nil, err
		}
		if in.Op.Info().Flow&Switches != 0 {
			if _, shared := d.switchAddrs[in.Target]; shared {
				return nil, nil, fmt.Errorf("two switches share the payload at %#x", in.Target)
			}
			d.switchAddrs[in.Target] = pc
		}
		addrs = append(addrs, pc)
	}
	insns = slices.Grow(d.insns[:0], len(addrs))[:len(addrs)]
	for i, pc := range addrs {
		if insns[i], err = d.decodeInstruction(pc); err != nil {
			return nil, nil, fmt.Errorf("at %#x: %w", pc, err)
		}
	}
	return insns, append(addrs, d.units.Len()), nil
}

func (d *disassembler) decodeInstruction(pc int) (Insn, error) {
	var raw DecodedInsn
	err := d.units.Decode(pc, &raw)
	in := Insn{Op: raw.Op, A: raw.A, B: raw.B, Lit: raw.Lit}
	if !raw.Range {
		in.C = raw.C
	}
	if raw.NumArgs > 0 {
		in.Args = make([]uint16, raw.NumArgs)
		for i := range in.Args {
			in.Args[i] = raw.GetArg(i)
		}
	}
	switch info := raw.Op.Info(); {
	case info.Format == FormatPayload:
		in.Payload, err = d.decodePayload(raw.Op, pc)
	case info.hasTarget():
		in.Target = d.createLabel(raw.Target)
	case info.Index != IndexNone:
		in.Ref, err = d.resolveRef(info.Index, raw.Index)
		if info.HasProto() {
			in.Proto = d.Proto(raw.Proto)
			if in.Proto == "" {
				err = fmt.Errorf("proto index %d is out of range", raw.Proto)
			}
		}
	}
	return in, cmp.Or(err, d.budget.ConsumeItems(getRefWeight(in.Ref)))
}

func (d *disassembler) decodePayload(op Opcode, pc int) (*Payload, error) {
	if op == OpArrayPayload {
		array, err := d.units.ReadArrayData(pc)
		array.Data = slices.Clone(array.Data)
		return &Payload{Array: array}, err
	}
	table, err := d.units.ReadSwitchTable(pc)
	p := &Payload{}
	if owner, used := d.switchAddrs[pc]; used && err == nil {
		for i := range table.Len() {
			key, offset := table.GetCase(i)
			p.Keys, p.Targets = append(p.Keys, key), append(p.Targets, d.createLabel(owner+offset))
		}
	}
	return p, err
}

func (d *disassembler) decodeTries(item CodeItem) (tries []Try, err error) {
	items, err := d.ReadTries(item)
	if err != nil {
		return nil, err
	}
	for _, t := range items {
		if err := d.budget.ConsumeItems(len(t.Handlers)); err != nil {
			return nil, err
		}
		try := Try{Start: d.createLabel(t.Start), End: d.createLabel(t.End)}
		for _, h := range t.Handlers {
			try.Handlers = append(try.Handlers, Handler{d.Type(h.Type), d.createLabel(h.Addr)})
		}
		tries = append(tries, try)
	}
	return tries, nil
}
