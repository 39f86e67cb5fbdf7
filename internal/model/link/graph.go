package link

import (
	"slices"
	"unicode/utf16"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// abstractValue is what an optimizing compiler knows about a register.
type abstractValue struct {
	class *Class
	// refinedClass is the exact class of a phi that inlining created, which type propagation finds when it next runs.
	refinedClass   *Class
	lit            int32
	constant       bool
	exact, nonNull bool
	isLiteral      bool // a string literal whose length the compiler folds; lit is that length
}

func (v abstractValue) withClass(class *Class) abstractValue {
	v.class = class
	v.exact = class != nil && class.Flags&Final != 0 && class.Elem == nil
	return v
}

func mergeValues(a, b abstractValue) abstractValue {
	merged := abstractValue{nonNull: a.nonNull && b.nonNull}
	null := abstractValue{constant: true}
	switch {
	case a.class == b.class:
		merged.class, merged.exact = a.class, a.exact && b.exact
	case a == null: // ReferenceTypePropagation::UpdatePhi skips the null constant
		merged.class, merged.exact = b.class, b.exact
	case b == null:
		merged.class, merged.exact = a.class, a.exact
	}
	return merged
}

// graphFlags are the properties of a graph that can prevent inlining.
type graphFlags uint8

const (
	needsRuntime graphFlags = 1 << iota // HInstruction::NeedsEnvironment
	needsDexCache
	callsInterface
	throws
	returns
	unbuildable
)

// inlineCost estimates the instruction count and the flags of a part of a graph.
type inlineCost struct {
	own, inlined int
	traits       graphFlags
}

func (c *inlineCost) add(instructions int, t graphFlags) {
	c.own += instructions
	c.traits |= t
}

func (c *inlineCost) addNullCheck(v abstractValue) {
	if !v.nonNull {
		c.add(1, needsRuntime)
	}
}

// graph models the HGraph of a method, after constant folding and dead code elimination.
type graph struct {
	plan      *Plan
	caller    *graph
	callIndex int // of the call in the method of caller
	depth     int
	registers int // with those of its callers

	bound    []Site // before inlining
	costs    []inlineCost
	loops    bool
	hasThrow bool
	last     abstractValue // the result of the latest call
	result   abstractValue
	exits    int

	predecessors [][]int // computed on demand
	calleeThrows bool    // the graph of the latest callee, with its arguments, has no return
}

func (g *graph) sumCosts() (sum inlineCost) {
	for _, c := range g.costs {
		sum.add(c.own, c.traits)
		sum.inlined += c.inlined
	}
	if g.loops {
		sum.add(1, needsRuntime) // HSuspendCheck
	}
	return sum
}

func (g *graph) countReturns() int {
	return countFunc(g.costs, func(c inlineCost) bool { return c.traits&returns != 0 })
}

func (g *graph) countCopies(m *Method) (n int) {
	for ; g != nil; g = g.caller {
		if g.plan.Method == m {
			n++
		}
	}
	return n
}

// isInTry reports whether a try block of g, or of a method that g is inlined into, covers the instruction at index at.
func (g *graph) isInTry(at int) bool {
	return g.plan.Method.Code().FindHandlers(at) != nil || g.caller != nil && g.caller.isInTry(g.callIndex)
}

func (g *graph) getPredecessors() [][]int {
	if g.predecessors == nil {
		g.predecessors = g.plan.Method.Code().listPredecessors()
	}
	return g.predecessors
}

// findBlockExit returns the return or throw that ends the basic block of the instruction at index at, or nil if the
// block has a successor. isNext is true if only moves and constants, which are not instructions in SSA form, precede
// it.
func (g *graph) findBlockExit(at int) (exit *Insn, isNext bool) {
	code := g.plan.Method.Code()
	isNext = true
	for i := at + 1; len(g.getPredecessors()[i]) == 1; {
		in := &code.Insns[i]
		flow := in.Op.Info().Flow
		switch {
		case flow&dex.Throws != 0 && !slices.Equal(code.FindHandlers(i), code.FindHandlers(at)):
			return nil, false
		case in.Op == dex.OpThrow, in.isReturn():
			return in, isNext
		case in.Op == dex.OpGoto:
			i = int(in.Target)
		case flow&(dex.Branches|dex.Switches) != 0, in.Op == OpInvalid:
			return nil, false
		default:
			isNext = isNext && (in.Op <= dex.OpMoveResultObject || in.Op == dex.OpConst || in.Op == dex.OpConstWide)
			i++
		}
	}
	return nil, false
}

// isInThrowBlock reports whether the basic block of the instruction at index at ends with a throw.
func (g *graph) isInThrowBlock(at int) bool {
	if !g.hasThrow {
		return false
	}
	exit, _ := g.findBlockExit(at)
	return exit != nil && exit.Op == dex.OpThrow
}

// buildGraph propagates args through the method of g, and inlines its calls.
func (n *inliner) buildGraph(g *graph, args []abstractValue) bool {
	code := g.plan.Method.Code()
	g.bound, g.costs, g.loops = slices.Clone(g.plan.Sites), make([]inlineCost, len(code.Insns)), code.hasLoop()
	g.hasThrow = n.SkipsThrowBlocks && slices.ContainsFunc(code.Insns, func(in Insn) bool { return in.Op == dex.OpThrow })
	entry := make([]abstractValue, int(code.Item.Registers)+2)
	copy(entry[code.Item.Registers-code.Item.Ins:], args)
	n.addDeclaredTypes(g.plan.Method, entry[code.Item.Registers-code.Item.Ins:])
	f := newDataFlow(code, entry, mergeValues)
	if f == nil {
		return false
	}
	f.run(func(i int, regs []abstractValue, next []int) []int {
		n.work++
		n.total -= g.costs[i].inlined
		g.costs[i] = inlineCost{}
		if taken, folded := g.foldBranch(&code.Insns[i], regs); folded && taken {
			return append(next, int(code.Insns[i].Target))
		} else if folded {
			return append(next, i+1)
		}
		n.visitInstruction(g, i, regs)
		return code.appendSuccessors(next, i)
	})
	return true
}

// addDeclaredTypes gives each argument of m whose class is unknown the type of its parameter.
func (n *inliner) addDeclaredTypes(m *Method, args []abstractValue) {
	if n.isEarlyBackend() {
		return
	}
	if !m.IsStatic() {
		args = args[1:]
	}
	for _, param := range m.Params {
		if args[0].class == nil && !args[0].constant && IsReference(param) {
			args[0] = args[0].withClass(n.findClass(param))
		}
		args = args[dex.CountRegisters(param):]
	}
}

// foldBranch evaluates a branch on constants. A loop counter is a phi, which ART does not fold.
func (g *graph) foldBranch(in *Insn, regs []abstractValue) (taken, folded bool) {
	if in.Op < dex.OpIfEq || in.Op > dex.OpIfLez || g.loops {
		return false, false
	}
	a, b := regs[in.A], abstractValue{constant: true}
	if in.Op <= dex.OpIfLe {
		b = regs[in.B]
	}
	if !a.constant || !b.constant {
		return false, false
	}
	x, y := a.lit, b.lit
	return [...]bool{x == y, x != y, x < y, x >= y, x > y, x <= y}[(in.Op-dex.OpIfEq)%6], true
}

func (n *inliner) visitInstruction(g *graph, i int, regs []abstractValue) {
	in, cost := &g.plan.Method.Code().Insns[i], &g.costs[i]
	switch op := in.Op; {
	case op == dex.OpNop, op == OpInvalid:
	case op <= dex.OpMoveObject:
		regs[in.A] = regs[in.B]
	case op <= dex.OpMoveResultObject:
		regs[in.A] = g.last
	case op == dex.OpMoveException, op == dex.OpConstWide:
		regs[in.A] = abstractValue{}
	case op <= dex.OpReturnObject:
		cost.add(1, returns)
		g.exits++
		if g.exits == 1 {
			g.result = regs[in.A]
		}
		g.result = mergeValues(g.result, regs[in.A])
	case op == dex.OpConst:
		regs[in.A] = abstractValue{constant: true, lit: int32(in.Lit)}
	case op <= dex.OpThrow:
		n.visitObjectOp(g, i, regs)
	case op == dex.OpGoto, op == dex.OpSparseSwitch:
		cost.add(1, 0)
	case op >= dex.OpIfEq && op <= dex.OpIfLez:
		cost.add(3, 0)
	case op >= dex.OpAget && op <= dex.OpAputShort:
		cost.addNullCheck(regs[in.B])
		cost.add(3, needsRuntime)
		if array := regs[in.B].class; op == dex.OpAgetObject && array != nil && !n.isEarlyBackend() {
			regs[in.A] = abstractValue{}.withClass(array.Elem)
		} else if op < dex.OpAput {
			regs[in.A] = abstractValue{}
		}
	case in.IsFieldAccess():
		n.visitFieldAccess(g, i, regs)
	case in.IsInvoke():
		g.last = n.visitCall(g, i, regs)
		if g.bound[i].Binding == Checked && (n.isEarlyBackend() || n.ResolvedCallsOnly) {
			cost.traits |= unbuildable
		}
	default:
		visitArithmetic(in, regs, cost)
	}
}

func visitArithmetic(in *Insn, regs []abstractValue, cost *inlineCost) {
	b, c := regs[in.B], regs[in.C]
	op := in.Op
	if op >= dex.OpAddIntLit8 && op <= dex.OpUshrIntLit8 {
		c, op = abstractValue{constant: true, lit: int32(in.Lit)}, op-dex.OpAddIntLit8+dex.OpAddInt
		if op == dex.OpSubInt {
			b, c = c, b
		}
	}
	divides := op == dex.OpDivInt || op == dex.OpRemInt || op == dex.OpDivLong || op == dex.OpRemLong
	regs[in.A] = abstractValue{}
	switch {
	case divides && (!c.constant || c.lit == 0):
		cost.add(2, needsRuntime)
	case op >= dex.OpAddInt && op <= dex.OpUshrInt && b.constant && c.constant:
		regs[in.A] = abstractValue{constant: true, lit: ComputeIntOp(op, b.lit, c.lit)}
	default:
		cost.add(1, 0)
	}
}

// ComputeIntOp computes a binary operation on ints or longs, from OpAddInt to OpUshrLong. A divisor must not be zero.
func ComputeIntOp[T int32 | int64](op dex.Opcode, a, b T) T {
	mask, unsigned := T(31), uint64(uint32(a))
	if op >= dex.OpAddLong {
		op, mask, unsigned = op-dex.OpAddLong+dex.OpAddInt, 63, uint64(a)
	}
	switch op {
	case dex.OpAddInt:
		return a + b
	case dex.OpSubInt:
		return a - b
	case dex.OpMulInt:
		return a * b
	case dex.OpDivInt:
		return a / b
	case dex.OpRemInt:
		return a % b
	case dex.OpAndInt:
		return a & b
	case dex.OpOrInt:
		return a | b
	case dex.OpXorInt:
		return a ^ b
	case dex.OpShlInt:
		return a << (b & mask)
	case dex.OpShrInt:
		return a >> (b & mask)
	}
	return T(unsigned >> (b & mask))
}

func (n *inliner) visitObjectOp(g *graph, i int, regs []abstractValue) {
	m, site, cost := g.plan.Method, &g.plan.Sites[i], &g.costs[i]
	in := &m.Code().Insns[i]
	var class *Class
	if in.Op.Info().Index == dex.IndexType {
		class = n.findClass(m.Owner.Dex.File.Type(in.Index))
	}
	switch in.Op {
	case dex.OpConstString:
		regs[in.A] = abstractValue{nonNull: true}.withClass(n.findClass(String))
		if n.linker.FoldsStringLength {
			regs[in.A].isLiteral, regs[in.A].lit = true, int32(len(utf16.Encode([]rune(m.Owner.Dex.File.String(in.Index)))))
		}
		if n.isEarlyBackend() {
			cost.add(1, needsDexCache)
			return
		}
	case dex.OpConstClass:
		regs[in.A] = (abstractValue{nonNull: true})
		if site.Type == OwnClass {
			cost.add(1, 0)
			return
		}
	case dex.OpCheckCast:
		// InstructionSimplifier drops the cast if the type that it propagated fits.
		*site = g.bound[i]
		if v := regs[in.A]; class != nil && v.class != nil && class.IsAssignableFrom(v.class) {
			site.Binding = Dropped
			return
		}
		regs[in.A] = abstractValue{nonNull: regs[in.A].nonNull}.withClass(class)
		if site.Binding == Dropped {
			return
		}
		cost.own++
	case dex.OpArrayLength:
		cost.addNullCheck(regs[in.B])
		cost.add(1, 0)
		regs[in.A] = abstractValue{}
		return
	case dex.OpInstanceOf:
		regs[in.A] = abstractValue{}
		cost.own++
	case dex.OpNewInstance, dex.OpNewArray:
		regs[in.A] = abstractValue{class: class, exact: class != nil, nonNull: true}
		cost.own += 2
	case dex.OpFilledNewArray:
		g.last = abstractValue{nonNull: true}
		cost.own += len(in.Args)
	case dex.OpThrow:
		cost.traits |= throws
	}
	cost.add(1, needsRuntime)
}

func (n *inliner) visitFieldAccess(g *graph, i int, regs []abstractValue) {
	m, site, cost := g.plan.Method, &g.plan.Sites[i], &g.costs[i]
	in := &m.Code().Insns[i]
	cost.add(1, 0)
	switch {
	case site.Binding == Checked:
		cost.traits |= unbuildable
	case !in.isStaticAccess():
		cost.addNullCheck(regs[in.B])
	case site.Binding == Storage && site.Type == OwnClass:
		cost.add(1, 0)
	case site.Init:
		cost.add(2, needsRuntime)
	default:
		cost.add(1, needsRuntime)
	}
	if !in.IsPut() {
		regs[in.A] = n.newDeclaredValue(m.Owner.Dex.File.Field(in.Index).Type)
	}
}
