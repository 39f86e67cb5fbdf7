package rewrite

import (
	"cmp"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

const objectArrayType = "[" + objectType

// Constructor is a constructor split at its call of this(...) or super(...), which only its own class can make.
// The prologue before the call computes the arguments, and the body follows the call.
type Constructor struct {
	method *dex.Method
	// prologue and callIndex are indexes into the method's instructions.
	prologue  []int
	callIndex int
	callee    dex.MethodRef
	// captures are the prologue's stores of parameters into fields, such as this$0.
	captures []capture
}

type capture struct {
	op    dex.Opcode
	field dex.FieldRef
	// offset is the parameter's register minus that of the receiver.
	offset uint16
}

// SplitConstructor returns nil if method has no single such call, or if its prologue stores anything but a parameter
// of method into a field.
func SplitConstructor(method *dex.Method) *Constructor {
	prologue, calls := findPrologue(method.Code)
	if len(calls) != 1 {
		return nil
	}
	c := &Constructor{method: method, prologue: prologue, callIndex: calls[0],
		callee: method.Code.Insns[calls[0]].Ref.(dex.MethodRef)}
	receiver := c.getReceiverRegister()
	for _, index := range prologue {
		in := method.Code.Insns[index]
		if !isInRange(in.Op, dex.OpIput, dex.OpIputShort) {
			continue
		}
		if in.B != receiver || !c.isUnmodifiedParam(in.A) {
			return nil
		}
		c.captures = append(c.captures, capture{in.Op, in.Ref.(dex.FieldRef), in.A - receiver})
	}
	return c
}

// findPrologue returns the indexes of the calls that construct the receiver, and of the instructions before them.
func findPrologue(code *dex.Code) (prologue, calls []int) {
	visited := map[int]bool{}
	// Each new-instance on a path is matched by one constructor call, so an unmatched call constructs the receiver.
	var visit func(index, unconstructedCount int)
	visit = func(index, unconstructedCount int) {
		if visited[index] {
			return
		}
		visited[index] = true
		callee, _ := code.Insns[index].Ref.(dex.MethodRef)
		switch {
		case code.Insns[index].Op == dex.OpNewInstance:
			unconstructedCount++
		case callee.Name == "<init>" && unconstructedCount == 0:
			calls = append(calls, index)
			return
		case callee.Name == "<init>":
			unconstructedCount--
		}
		prologue = append(prologue, index)
		for _, next := range listSuccessors(code, index) {
			visit(next, unconstructedCount)
		}
	}
	visit(0, 0)
	return prologue, calls
}

func (c *Constructor) getReceiverRegister() uint16 {
	return uint16(c.method.Code.Registers - c.method.Proto.CountRegisters() - 1)
}

// countWrites returns the number of instructions of the prologue that assign register.
func (c *Constructor) countWrites(register uint16) int {
	count := 0
	for _, index := range c.prologue {
		if in := c.method.Code.Insns[index]; writesRegister(in.Op) && in.A == register {
			count++
		}
	}
	return count
}

func (c *Constructor) isUnmodifiedParam(register uint16) bool {
	return register >= c.getReceiverRegister() && c.countWrites(register) == 0
}

// GetPrologue returns the declaration of the method that returns the call's boxed arguments. Its receiver is null.
func (c *Constructor) GetPrologue() *dex.Method {
	return &dex.Method{Name: "init$prologue", Proto: dex.NewProto(objectArrayType, c.method.Proto.ListParams()...)}
}

// GetBody returns the declaration of the method that runs after the call.
func (c *Constructor) GetBody() *dex.Method {
	return &dex.Method{Name: "init$body", Proto: c.method.Proto}
}

// CountForwardRegisters returns the number of registers that EmitForward needs.
func (c *Constructor) CountForwardRegisters() int {
	return ForwardRegisters + 1 + c.callee.Proto.CountRegisters()
}

// EmitForward runs the prologue through run of the Bodies in v0, makes the call, runs the body likewise, and returns.
func (c *Constructor) EmitForward(b *dex.Builder, run dex.MethodRef) {
	const receiver = ForwardRegisters
	emitRun := func(method *dex.Method) {
		b.EmitRef(dex.OpConstString, 1, dex.StringRef(FormatMethodKey(method)))
		b.EmitInvoke(dex.OpInvokeInterface, run, 0, 1, 2, 3)
	}
	b.BoxParams(3)
	b.EmitConst(2, 0)
	emitRun(c.GetPrologue())
	b.EmitMoveResult(objectType, 4)
	b.EmitUnbox(objectArrayType, 4)
	emitUnboxArguments(b, c.callee.Proto, 4, 5, receiver+1)
	b.EmitMove(objectType, receiver, b.GetThisRegister())
	for _, store := range c.captures {
		b.EmitMove(store.field.Type, 4, b.GetThisRegister()+store.offset)
		b.EmitInsns(dex.Insn{Op: store.op, A: 4, B: receiver, Ref: store.field})
	}
	b.EmitInvoke(dex.OpInvokeDirect, c.callee, listRegisters(receiver, 1+c.callee.Proto.CountRegisters())...)
	b.EmitMove(objectType, 2, receiver)
	emitRun(c.GetBody())
	b.EmitReturn("V", 0)
}

// ConvertConstructor returns the prologue and the body of fixed, for the code that EmitForward has added to old. It
// returns nil if the two call different constructors or capture differently, or if the body cannot run on its own.
func ConvertConstructor(h *Holder, old, fixed *dex.Method) []*dex.Method {
	base, c := SplitConstructor(old), SplitConstructor(fixed)
	if base == nil || c == nil || base.callee != c.callee || !slices.Equal(base.captures, c.captures) {
		return nil
	}
	body := c.buildBody()
	if body == nil {
		return nil
	}
	return []*dex.Method{c.buildPrologue(h), body}
}

// buildPrologue replaces the call with one that boxes its arguments, and returns those. The body becomes unreachable.
func (c *Constructor) buildPrologue(h *Holder) *dex.Method {
	box := dex.MethodRef{Class: h.Name, Name: "boxArguments",
		Proto: dex.NewProto(objectArrayType, c.callee.Proto.ListParams()...)}
	if h.FindMethod(box.Name, box.Proto) == nil {
		h.AddMethod(box.Name, box.Proto, dex.AccPublic|dex.AccStatic, 4, func(b *dex.Builder) {
			b.BoxParams(0)
			b.EmitReturn(objectArrayType, 0)
		})
	}
	prologue := c.GetPrologue()
	prologue.Code = c.method.Clone().Code
	insns := prologue.Code.Insns
	for i, in := range insns {
		switch {
		case isInRange(in.Op, dex.OpIput, dex.OpIputShort):
			insns[i] = dex.Insn{Op: dex.OpNop}
		case in.Op == dex.OpReturnVoid:
			insns[i].Op = dex.OpReturnObject
		}
	}
	call := &insns[c.callIndex]
	convertToStaticCall(call, box)
	call.Args = call.Args[1:]
	prologue.Code.Insns = slices.Insert(insns, c.callIndex+1,
		dex.Insn{Op: dex.OpMoveResultObject}, dex.Insn{Op: dex.OpReturnObject})
	return prologue
}

// buildBody repeats the prologue's constants and copies of parameters, and then jumps past the call, so that no side
// effect occurs twice. It returns nil if the body reads another value of the prologue.
func (c *Constructor) buildBody() *dex.Method {
	body := c.GetBody()
	body.Code = c.method.Clone().Code
	var entry []dex.Insn
	for _, index := range c.prologue {
		switch in := body.Code.Insns[index]; {
		case !writesRegister(in.Op) || !isLive(body.Code, c.callIndex+1, in.A):
		case c.isRepeatable(in):
			entry = append(entry, in)
		default:
			return nil
		}
	}
	label := 1 + slices.MaxFunc(body.Code.Insns, func(a, b dex.Insn) int { return cmp.Compare(a.Target, b.Target) }).Target
	body.Code.Insns[c.callIndex] = dex.Insn{Op: dex.OpLabel, Target: label}
	body.Code.Insns = slices.Concat(entry, []dex.Insn{{Op: dex.OpGoto, Target: label}}, body.Code.Insns)
	return body
}

// isRepeatable reports whether in is the prologue's only write of a local, and writes a constant or a parameter.
func (c *Constructor) isRepeatable(in dex.Insn) bool {
	isInvariant := isInRange(in.Op, dex.OpConst4, dex.OpConstClass) ||
		isInRange(in.Op, dex.OpMove, dex.OpMoveObject16) && c.isUnmodifiedParam(in.B)
	return isInvariant && in.A < c.getReceiverRegister() && c.countWrites(in.A) == 1
}
