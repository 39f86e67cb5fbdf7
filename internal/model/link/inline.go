package link

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// maxInlineWork bounds the instructions analyzed for one outermost method.
const maxInlineWork = 1 << 16

// inliner is HInliner, for one outermost method.
type inliner struct {
	*Compilation
	InlineLimits
	outer *Method
	total int // instructions in the outermost graph
	work  int
}

func (c *Compilation) optimizePlan(plan *Plan) {
	m := plan.Method
	n := &inliner{Compilation: c, InlineLimits: c.linker.Inline, outer: m, total: len(m.Code().Insns)}
	switch {
	case c.InlineMaxCodeUnits != nil:
		n.CodeUnits = *c.InlineMaxCodeUnits
	case c.Filter == "space" || c.Filter == "space-profile":
		n.CodeUnits = 10
	}
	if c.Debuggable || n.CodeUnits == 0 || exceedsLimit(m.Code().Item.Insns.Len(), n.CallerCodeUnits) {
		return
	}
	args := make([]abstractValue, m.Words)
	if !m.IsStatic() {
		args[0] = abstractValue{nonNull: true}.withClass(m.Owner)
	}
	n.buildGraph(&graph{plan: plan, registers: int(m.Code().Item.Registers)}, args)
}

func (c *Compilation) isInlineCandidate(callee *Method) bool {
	return c.Considers == nil || c.Considers(callee)
}

func exceedsLimit(n, limit int) bool { return limit != 0 && n > limit }

// findCallTarget is FindVirtualOrInterfaceTarget. It returns the only possible target of a call, or nil.
func (n *inliner) findCallTarget(g *graph, in *Insn, site *Site, args []abstractValue) *Method {
	m := site.Method
	switch {
	case m == nil:
		return nil
	case in.Op == dex.OpInvokeStatic, in.Op == dex.OpInvokeDirect, site.Binding == Sharp:
		return m
	case in.Op == dex.OpInvokeSuper && (!n.isEarlyBackend() || g.caller == nil):
		return m
	case n.isEarlyBackend():
		return nil
	case m.isFinal():
		return m
	case args[0].class == nil, !args[0].exact && !n.InexactReceivers, !m.Owner.IsAssignableFrom(args[0].class):
		return nil
	}
	target := args[0].class.FindVirtual(m.Name, m.Sig)
	if target == nil || target.Flags&Abstract != 0 || !args[0].exact && !target.isFinal() {
		return nil
	}
	return target
}

func (n *inliner) isEarlyBackend() bool { return n.linker.Backend == EarlyOptimizing }

// planInitCheck follows ProcessClinitCheckForInvoke. It returns how an inlined call ensures that the class of
// callee is initialized, and false if only a real call can.
func (n *inliner) planInitCheck(g *graph, callee *Method) (site Site, ok bool) {
	caller, class := g.plan.Method.Owner, callee.Owner
	if !callee.IsStatic() || class == n.outer.Owner || n.assumesInitialized(n.outer, class) ||
		!n.isEarlyBackend() && n.assumesInitialized(g.plan.Method, class) {
		return Site{}, true
	}
	if caller.Dex != n.outer.Owner.Dex && !n.OtherDexTypes {
		return Site{}, false
	}
	index, ok := caller.Dex.File.FindType(class.Name)
	return Site{Init: true, Type: index}, ok
}

// buildCalleeGraph follows HInliner::TryBuildAndInline. It returns the callee's graph, or nil.
func (n *inliner) buildCalleeGraph(g *graph, at int, callee *Method, args []abstractValue) *graph {
	code := callee.Code()
	switch {
	case code == nil, code.Err != nil, callee.Owner.IsBoot, callee.Ambiguous, n.work > maxInlineWork:
		return nil
	case code.Item.Insns.Len() > n.CodeUnits, len(code.Tries) > 0 && (!n.TryBlocks || g.isInTry(at)):
		return nil
	case exceedsLimit(g.depth+1, n.Depth), exceedsLimit(g.countCopies(callee), n.Recursion):
		return nil
	case (n.SkipsThrowBlocks && g.isInThrowBlock(at) || n.RegistersLimitAll && g.registers >= n.Registers) &&
		(!n.PatternsFirst || !n.matchesPattern(callee)):
		return nil
	case n.TotalInstructions != 0 && g.caller != nil &&
		g.registers-int(g.plan.Method.Code().Item.Registers) >= n.Registers:
		return nil
	case n.getPlanningStatus(callee.Owner) == Rejected, !n.isCalleeVerified(callee), n.NeverInline &&
		isNeverInline(callee):
		return nil
	}
	body := &graph{
		plan: n.bindMethod(callee, n.outer, false), caller: g, callIndex: at, depth: g.depth + 1,
		registers: g.registers + int(code.Item.Registers),
	}
	if !n.buildGraph(body, args) {
		return nil
	}
	if !n.canInlineGraph(g, at, body) {
		g.calleeThrows = body.sumCosts().traits&(throws|returns) == throws &&
			(len(code.Tries) == 0 || n.linker.PrunesAfterCatchers)
		return nil
	}
	return body
}

// isCalleeVerified reports whether the verifier's verdict lets the inliner use the code of callee.
func (n *inliner) isCalleeVerified(callee *Method) bool {
	verdict := n.getVerdict(callee)
	return verdict.rejected == "" && (len(verdict.faults) == 0 || n.FaultyCallees && n.canCompile(verdict))
}

// isNeverInline is annotations::MethodIsNeverInline.
func isNeverInline(m *Method) bool {
	const annotation = "Ldalvik/annotation/optimization/NeverInline;"
	file := m.Owner.Dex.File
	if _, isUsed := file.FindType(annotation); !isUsed {
		return false
	}
	annotations, err := file.ReadAnnotations(m.Owner.Source)
	return err == nil && slices.ContainsFunc(annotations.Methods[m.Index], func(a dex.Annotation) bool {
		return a.Type == annotation && a.Visibility == dex.VisibilityBuild
	})
}

// canInlineGraph applies the tests that HInliner::TryBuildAndInlineHelper makes on the optimized callee.
func (n *inliner) canInlineGraph(g *graph, at int, body *graph) bool {
	sum, caller, callee := body.sumCosts(), g.plan.Method, body.plan.Method
	home := n.outer.Owner.Dex
	if n.OtherDexTypes {
		home = caller.Owner.Dex // CanEncodeInlinedMethodInStackMap
	}
	switch {
	case sum.traits&unbuildable != 0, sum.traits&returns == 0:
		return false
	case sum.traits&throws != 0 && (!n.Throws || !n.TryBlocks && caller.Code().FindHandlers(at) != nil):
		return false
	case sum.traits&callsInterface != 0 && !n.InterfaceCalls:
		return false
	case sum.traits&needsDexCache != 0 && callee.Owner.Dex != home:
		return false
	case exceedsLimit(sum.own, n.Instructions):
		return false
	case n.TotalInstructions != 0 && sum.own+sum.inlined >= max(n.SmallInstructions, n.TotalInstructions-n.total):
		return false
	case sum.traits&needsRuntime == 0:
		return true
	}
	return !n.isEarlyBackend() && g.registers < n.Registers && (n.AnyDex || callee.Owner.Dex == home)
}

// visitCall binds or inlines one call, and returns what is known about its result.
func (n *inliner) visitCall(g *graph, at int, regs []abstractValue) (result abstractValue) {
	in, site, cost := &g.plan.Method.Code().Insns[at], &g.plan.Sites[at], &g.costs[at]
	*site = g.bound[at]
	args := make([]abstractValue, len(in.Args))
	for i, r := range in.Args {
		args[i] = regs[r]
		args[i].refinedClass = nil
	}
	checksNull := in.Op != dex.OpInvokeStatic && len(args) > 0 && !args[0].nonNull
	g.calleeThrows = false
	if in.Op != dex.OpInvokeStatic && len(args) > 0 {
		cost.addNullCheck(args[0])
		args[0].nonNull = true
	}
	callee := n.findCallTarget(g, in, site, args)
	if callee != nil && callee.Owner.Name == Object && callee.Name == "<init>" {
		site.Binding = Dropped
		return abstractValue{}
	}
	if callee != nil && callee.Owner.Name == String && callee.Name == "length" && len(args) > 0 && args[0].isLiteral {
		*site = Site{Binding: Folded, Index: uint32(args[0].lit)}
		return abstractValue{constant: true, lit: args[0].lit}
	}
	if callee != nil && len(args) == callee.Words && n.tryInlineCall(g, at, callee, args, &result) {
		if n.isMoreSpecific(result, callee.Return) {
			refineTypes(regs)
		}
		return result
	}
	cost.add(1, needsRuntime)
	if in.Op == dex.OpInvokeInterface {
		cost.traits |= callsInterface
	}
	if callee != nil {
		n.devirtualizeCall(g, in, site, callee)
	}
	if callee != nil && n.prunesAfterCall(g, at, callee, checksNull) {
		site.Method, site.NeverReturns = callee, true
	}
	return n.newDeclaredValue(g.plan.Method.Owner.Dex.File.Method(in.Index).Proto.GetReturnType())
}

// devirtualizeCall rebinds a call whose only target is callee, if the caller's dex file has an index for callee.
func (n *inliner) devirtualizeCall(g *graph, in *Insn, site *Site, callee *Method) {
	makesDirect := n.linker.Devirtualizes && !callee.Owner.IsBoot && !callee.Ambiguous &&
		(in.Op == dex.OpInvokeVirtual || in.Op == dex.OpInvokeInterface)
	if !makesDirect && (in.Op != dex.OpInvokeInterface || !n.InterfaceCalls) {
		return
	}
	switch index, ok := g.plan.Method.Owner.Dex.File.FindMethod(callee.Ref()); {
	case !ok:
	case makesDirect:
		*site = Site{Binding: Sharp, Index: index, Method: callee}
	default: // HInliner::TryInlineAndReplace
		*site = Site{Binding: Slot, Method: callee}
	}
}

func (n *inliner) tryInlineCall(g *graph, at int, callee *Method, args []abstractValue, result *abstractValue) bool {
	if g.caller == nil && !n.isInlineCandidate(callee) {
		return false
	}
	site, ok := n.planInitCheck(g, callee)
	if !ok {
		return false
	}
	before := n.total
	body := n.buildCalleeGraph(g, at, callee, args)
	n.total = before
	if body == nil {
		return false
	}
	site.Binding, site.Method, site.Body = Inlined, callee, body.plan
	g.plan.Sites[at] = site
	sum, cost := body.sumCosts(), &g.costs[at]
	cost.inlined = sum.own + sum.inlined
	cost.traits |= sum.traits &^ returns
	if site.Init {
		cost.add(2, needsRuntime)
	}
	n.total += cost.inlined
	*result = body.result
	// D8 emits a return on each path. HGraph::InlineInto joins them in a phi, which gets the declared type.
	if result.class == nil || !n.isEarlyBackend() && body.countReturns() > 1 {
		*result = n.newDeclaredValue(callee.Return)
		if body.result.exact {
			result.refinedClass = body.result.class
		}
	}
	return true
}

// isMoreSpecific is HInliner::ReturnTypeMoreSpecific, after which the inliner propagates types again.
func (n *inliner) isMoreSpecific(result abstractValue, declaredType string) bool {
	declared := n.newDeclaredValue(declaredType)
	return declared.class != nil && (result.nonNull || result.class != declared.class || result.exact != declared.exact)
}

func refineTypes(regs []abstractValue) {
	for i, v := range regs {
		if v.refinedClass != nil {
			regs[i] = abstractValue{class: v.refinedClass, exact: true, nonNull: v.nonNull}
		}
	}
}

func (n *inliner) newDeclaredValue(descriptor string) abstractValue {
	if descriptor == "" || !IsReference(descriptor) {
		return abstractValue{}
	}
	return abstractValue{}.withClass(n.findClass(descriptor))
}
