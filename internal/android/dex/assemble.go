package dex

import (
	"errors"
	"fmt"
)

// assembler assigns an address and a final opcode to each instruction of a Code.
type assembler struct {
	*pools
	*Code
	ops      []Opcode
	isFar    []bool // a conditional branch that is written as its opposite around a goto/32
	addrs    []int
	labels   map[Label]int
	switches map[Label]int // from a payload's label to the index of its switch
	size     int
}

// farBranchSize is the size of a conditional branch followed by a goto/32.
const farBranchSize = 5

func layOutCode(p *pools, code *Code) (*assembler, error) {
	n := len(code.Insns)
	a := &assembler{
		pools: p, Code: code, ops: make([]Opcode, n), isFar: make([]bool, n), addrs: make([]int, n),
		labels: map[Label]int{}, switches: map[Label]int{},
	}
	if err := a.checkInstructions(); err != nil {
		return nil, err
	}
	a.assignAddresses()
	for a.widenBranches() {
		a.assignAddresses()
	}
	if a.size == 0 {
		return nil, errors.New("no instructions")
	}
	return a, nil
}

// checkInstructions validates operands, labels and try ranges, and selects the opcodes that do not depend on
// addresses.
func (a *assembler) checkInstructions() error {
	var used []Label
	for i := range a.Insns {
		in := &a.Insns[i]
		info := in.Op.Info()
		switch {
		case info.Format == FormatUnused:
			return fmt.Errorf("unknown opcode %v", in.Op)
		case info.Index != IndexNone && (in.Ref == nil || in.Ref.Kind() != info.Index):
			return fmt.Errorf("%v needs a %v, not %v", in.Op, info.Index, in.Ref)
		case info.HasProto() && in.Proto == "", in.Op == OpDebug && in.Debug == nil,
			info.Format == FormatPayload && (in.Payload == nil || len(in.Payload.Keys) != len(in.Payload.Targets)):
			return fmt.Errorf("%v is missing an operand", in.Op)
		case in.Op == OpLabel:
			if _, ok := a.labels[in.Target]; ok {
				return fmt.Errorf("label %d is defined twice", in.Target)
			}
			a.labels[in.Target] = 0
		case info.hasTarget():
			used = append(used, in.Target)
			if info.Flow&Switches != 0 {
				a.switches[in.Target] = i
			}
		case info.Format == FormatPayload:
			used = append(used, in.Payload.Targets...)
		}
		a.ops[i] = in.Op
		if in.Op == OpConstString && len(a.strings.items) > maxIDs && a.getIndex(in.Ref) >= maxIDs {
			a.ops[i] = OpConstStringJumbo
		}
	}
	for _, try := range a.Tries {
		if len(try.Handlers) == 0 {
			return errors.New("a try range has no handler")
		}
		used = append(used, try.Start, try.End)
		for i, h := range try.Handlers {
			if h.Type == "" && i < len(try.Handlers)-1 {
				return errors.New("a catch-all handler is not the last")
			}
			used = append(used, h.Target)
		}
	}
	for _, label := range used {
		if _, ok := a.labels[label]; !ok {
			return fmt.Errorf("label %d is not defined", label)
		}
	}
	return nil
}

// assignAddresses fills a.addrs and a.labels. A label or debug event has the address of the next real instruction,
// after padding.
func (a *assembler) assignAddresses() {
	pc, pending := 0, 0
	assignPending := func(end int) {
		for ; pending < end; pending++ {
			a.addrs[pending] = pc
			if a.ops[pending] == OpLabel {
				a.labels[a.Insns[pending].Target] = pc
			}
		}
	}
	for i, op := range a.ops {
		format := op.Info().Format
		if format == FormatPseudo {
			continue
		}
		if format == FormatPayload {
			pc += pc & 1
		}
		assignPending(i + 1)
		switch p := a.Insns[i].Payload; {
		case a.isFar[i]:
			pc += farBranchSize
		case op == OpPackedSwitchPayload:
			pc += 4 + 2*len(p.Keys)
		case op == OpSparseSwitchPayload:
			pc += 2 + 4*len(p.Keys)
		case op == OpArrayPayload:
			pc += 4 + (len(p.Array.Data)+1)/2
		default:
			pc += format.Size()
		}
	}
	assignPending(len(a.ops))
	a.size = pc
}

// widenBranches selects a longer form for each branch that cannot reach its target. Only goto/32 may target itself.
func (a *assembler) widenBranches() (changed bool) {
	for i, op := range a.ops {
		if op.Info().Flow&Branches == 0 || op == OpGoto32 || a.isFar[i] {
			continue
		}
		bits := 16
		if op == OpGoto {
			bits = 8
		}
		if offset := a.getBranchOffset(i); offset != 0 && fitsSigned(int64(offset), bits) {
			continue
		}
		changed = true
		if op == OpGoto || op == OpGoto16 {
			a.ops[i]++
		} else {
			a.isFar[i] = true
		}
	}
	return changed
}

// getBranchOffset returns the distance from instruction i to its target, or 0 if it has none.
func (a *assembler) getBranchOffset(i int) int {
	if !a.ops[i].Info().hasTarget() {
		return 0
	}
	return a.labels[a.Insns[i].Target] - a.addrs[i]
}

func fitsSigned(v int64, bits int) bool { return v<<(64-bits)>>(64-bits) == v }
