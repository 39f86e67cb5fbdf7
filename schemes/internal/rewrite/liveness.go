package rewrite

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// listOperands returns the registers that in names. A wide value is represented by its first register.
func listOperands(in *dex.Insn) []uint16 {
	switch in.Op.Info().Format {
	case dex.Format11n, dex.Format11x, dex.Format21t, dex.Format21s, dex.Format21h, dex.Format21c, dex.Format31i,
		dex.Format31t, dex.Format31c, dex.Format51l:
		return []uint16{in.A}
	case dex.Format12x, dex.Format22x, dex.Format32x, dex.Format22b, dex.Format22t, dex.Format22s, dex.Format22c:
		return []uint16{in.A, in.B}
	case dex.Format23x:
		return []uint16{in.A, in.B, in.C}
	}
	return in.Args
}

func isInRange(op, first, last dex.Opcode) bool { return op >= first && op <= last }

// writesRegister reports whether op assigns its operand A.
func writesRegister(op dex.Opcode) bool {
	return isInRange(op, dex.OpMove, dex.OpMoveException) || isInRange(op, dex.OpConst4, dex.OpConstClass) ||
		isInRange(op, dex.OpInstanceOf, dex.OpNewArray) || isInRange(op, dex.OpCmplFloat, dex.OpCmpLong) ||
		isInRange(op, dex.OpAget, dex.OpAgetShort) || isInRange(op, dex.OpIget, dex.OpIgetShort) ||
		isInRange(op, dex.OpSget, dex.OpSgetShort) || isInRange(op, dex.OpNegInt, dex.OpUshrIntLit8)
}

func readsRegister(in *dex.Insn, register uint16) bool {
	operands := listOperands(in)
	if writesRegister(in.Op) && !isInRange(in.Op, dex.OpAddInt2addr, dex.OpRemDouble2addr) {
		operands = operands[1:]
	}
	return slices.Contains(operands, register)
}

func findLabel(code *dex.Code, label dex.Label) int {
	return slices.IndexFunc(code.Insns, func(in dex.Insn) bool { return in.Op == dex.OpLabel && in.Target == label })
}

// listSuccessors returns the indexes of the instructions that may follow the one at index, unless it throws.
func listSuccessors(code *dex.Code, index int) []int {
	var targets []int
	in := &code.Insns[index]
	if (in.Op.Info().Flow&dex.Continues != 0 || in.Op.Info().Format == dex.FormatPseudo) && index+1 < len(code.Insns) {
		targets = append(targets, index+1)
	}
	switch {
	case in.Op.Info().Flow&dex.Branches != 0:
		targets = append(targets, findLabel(code, in.Target))
	case in.Op.Info().Flow&dex.Switches != 0:
		rest := code.Insns[findLabel(code, in.Target):]
		payload := rest[slices.IndexFunc(rest, func(in dex.Insn) bool { return in.Payload != nil })].Payload
		for _, label := range payload.Targets {
			targets = append(targets, findLabel(code, label))
		}
	}
	return targets
}

// listHandlers returns the indexes of the labels that catch an exception of the instruction at index.
func listHandlers(code *dex.Code, index int) []int {
	var handlers []int
	for _, try := range code.Tries {
		isCovered := findLabel(code, try.Start) < index && index < findLabel(code, try.End)
		if isCovered && code.Insns[index].Op.Info().Flow&dex.Throws != 0 {
			for _, handler := range try.Handlers {
				handlers = append(handlers, findLabel(code, handler.Target))
			}
		}
	}
	return handlers
}

// isLive reports whether a path from the instruction at start reads register before it writes it.
func isLive(code *dex.Code, start int, register uint16) bool {
	visited := map[int]bool{}
	for queue := []int{start}; len(queue) > 0; queue = queue[1:] {
		index := queue[0]
		if visited[index] {
			continue
		}
		visited[index] = true
		in := &code.Insns[index]
		if readsRegister(in, register) {
			return true
		}
		queue = append(queue, listHandlers(code, index)...)
		if !writesRegister(in.Op) || in.A != register {
			queue = append(queue, listSuccessors(code, index)...)
		}
	}
	return false
}
