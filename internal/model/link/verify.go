package link

import (
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// Scope supplies classes to a verifier. At run time, every call may load a class.
type Scope interface {
	// Type resolves a type of the verified class's dex file, and fills its slot. It may return nil.
	Type(index uint32) *Class
	// HasIncompatibleClassChange reports whether the latest Type failed because of an IncompatibleClassChangeError.
	HasIncompatibleClassChange() bool
	// Find loads a class by name through the loader of from, without filling a slot. It may return
	// nil. From is the verified class, one that the scope has returned, or a supertype of these.
	Find(from *Class, descriptor string) *Class
	// HasSameLoader reports whether the verified class's loader defined c.
	HasSameLoader(c *Class) bool
}

// FaultKind classifies the verification failures that do not reject a class.
type FaultKind uint8

// The kinds, after VerifyError in both runtimes.
const (
	NoClass FaultKind = iota
	NoField
	NoMethod
	NoAccess
	ClassChange
	NoInstance
	badType // ART's BAD_CLASS_SOFT, which rejects the class if it is still there at run time
)

// GetErrorClass returns the descriptor of the error that Dalvik throws instead of running the instruction.
func (k FaultKind) GetErrorClass() string {
	return "Ljava/lang/" + [...]string{
		"NoClassDefFound", "NoSuchField", "NoSuchMethod", "IllegalAccess", "IncompatibleClassChange", "Instantiation",
		"Verify",
	}[k] + "Error;"
}

// Fault is an instruction that cannot work with the classes that the verifier saw.
type Fault struct {
	Method  *Method
	At      int // in the method's Insns
	Kind    FaultKind
	Message string
}

// Verdict is the result of verifying a class.
type Verdict struct {
	Rejected string // why the class gets a VerifyError; empty if it does not
	Faults   []Fault
}

// verificationTrace records the scope queries of one run-time verification. Equal responses give an equal verdict.
type verificationTrace struct {
	scope     Scope
	responses map[scopeQuery]scopeResponse
	order     []traceEntry
	next      int // index into order, which matchesTrace may already have extended
	verdict   *Verdict
}

type scopeQuery struct {
	isIncompatible bool
	index          uint32
	name           string
	class          *Class
}

type scopeResponse struct {
	class *Class
	yes   bool
}

type traceEntry struct {
	scopeQuery
	scopeResponse
}

func (q scopeQuery) execute(scope Scope) scopeResponse {
	switch {
	case q.name != "":
		return scopeResponse{class: scope.Find(q.class, q.name)}
	case q.class != nil:
		return scopeResponse{yes: scope.HasSameLoader(q.class)}
	case q.isIncompatible:
		return scopeResponse{yes: scope.HasIncompatibleClassChange()}
	}
	return scopeResponse{class: scope.Type(q.index)}
}

// queryScope executes q unless its response is cached. A class that failed to load is requested again.
func (t *verificationTrace) queryScope(q scopeQuery) scopeResponse {
	if a, ok := t.responses[q]; ok {
		return a
	}
	if t.next == len(t.order) {
		t.order = append(t.order, traceEntry{q, q.execute(t.scope)})
	}
	a := t.order[t.next].scopeResponse
	t.next++
	if a.class != nil || a.yes && !q.isIncompatible {
		t.responses[q] = a
	}
	return a
}

// matchesTrace repeats the queries of old until a response differs.
func (t *verificationTrace) matchesTrace(old *verificationTrace) bool {
	for i, e := range old.order {
		if i == len(t.order) {
			t.order = append(t.order, traceEntry{e.scopeQuery, e.execute(t.scope)})
		}
		if t.order[i] != e {
			return false
		}
	}
	return true
}

func (t *verificationTrace) Type(index uint32) *Class {
	return t.queryScope(scopeQuery{index: index}).class
}
func (t *verificationTrace) Find(from *Class, name string) *Class {
	return t.queryScope(scopeQuery{class: from, name: name}).class
}
func (t *verificationTrace) HasSameLoader(c *Class) bool {
	return t.queryScope(scopeQuery{class: c}).yes
}
func (t *verificationTrace) HasIncompatibleClassChange() bool {
	return t.queryScope(scopeQuery{isIncompatible: true}).yes
}

// Verify verifies c as the runtime does before it initializes a class that was not verified ahead of time.
// scope receives each class load, in order.
func (l *Linker) Verify(c *Class, scope Scope) *Verdict {
	var known []*verificationTrace
	if p := c.verified.Load(); p != nil {
		known = *p
	}
	t := &verificationTrace{scope: scope}
	if len(known) > 0 {
		t.order = make([]traceEntry, 0, len(known[0].order))
	}
	for _, old := range known {
		if t.matchesTrace(old) {
			return old.verdict
		}
	}
	t.responses, t.verdict = map[scopeQuery]scopeResponse{}, new(Verdict)
	for i := range c.Methods {
		result := l.verifyMethod(&c.Methods[i], t, false)
		t.verdict.Faults = append(t.verdict.Faults, result.faults...)
		if result.rejected != "" && t.verdict.Rejected == "" {
			t.verdict.Rejected = result.rejected
			if l.Dalvik {
				break
			}
		}
	}
	if l.Dalvik && t.verdict.Rejected == "" {
		resolveEssentialReferences(c, t, t.verdict.Faults)
	}
	t.scope, t.responses = nil, nil
	known = append([]*verificationTrace{t}, known[:min(len(known), maxCachedResults-1)]...)
	c.verified.Store(&known)
	return t.verdict
}

// resolveEssentialReferences is dvmOptimizeClass after a late verification. To find volatile fields and
// Object.<init> it resolves every field access and direct call, reachable or not.
func resolveEssentialReferences(c *Class, scope Scope, replaced []Fault) {
	isReplaced := map[[2]int]bool{}
	for _, f := range replaced {
		isReplaced[[2]int{f.Method.Pos, f.At}] = true
	}
	for i := range c.Methods {
		code := c.Methods[i].Code()
		if code == nil {
			continue
		}
		for j := range code.Insns {
			switch in := &code.Insns[j]; {
			case isReplaced[[2]int{i, j}]:
			case in.IsFieldAccess():
				scope.Type(c.Dex.File.FieldID(in.Index).Class)
			case in.Op == dex.OpInvokeDirect:
				scope.Type(c.Dex.File.MethodID(in.Index).Class)
			}
		}
	}
}

// instructionTypeInfo is what the verifier inferred at an instruction, for the compiler's use.
type instructionTypeInfo struct {
	receiver *Class
	precise  bool
	safeCast bool
}

type methodVerdict struct {
	rejected string
	faults   []Fault
	hasCast  bool
	facts    []instructionTypeInfo
}

// hasFault reports whether the method has a fault of one of kinds.
func (v *methodVerdict) hasFault(kinds ...FaultKind) bool {
	return slices.ContainsFunc(v.faults, func(f Fault) bool { return slices.Contains(kinds, f.Kind) })
}

// Assignment is a use of a value of class From as one of class To. Both are descriptors.
type Assignment struct{ From, To string }

// assignmentRecorder is a Scope that is told of each assignment that depends on the class hierarchy.
type assignmentRecorder interface{ recordAssignment(Assignment) }

// verifier infers the types of a method's registers. It distinguishes references, narrow values and wide
// values, but not ints from floats.
type verifier struct {
	*Linker
	methodVerdict
	method *Method
	code   *Code
	file   *dex.File
	scope  Scope
	ahead  bool // in dexopt or dex2oat

	types      []refType
	laterTypes map[refType]int // index into types, for the entries from maxLinearSearch on
	faulted    map[[2]int]bool // by instruction and kind
	regs       []regType
	result     regType
	at         int
	throws     bool // the current instruction can only throw
}

// verifierRules contains every rule that the verifier reads in dexopt or dex2oat.
type verifierRules [8]bool

func (r *Rules) getVerifierRules() verifierRules {
	return verifierRules{
		r.Dalvik, r.MissingClassIsSoft, r.MissingNewIsSoft, r.WrongHolderIsHard, r.AbstractNewIsHard, r.StickyThrow,
		r.LenientInterpreter, r.MissingReturnIsHard,
	}
}

type verifyError string

func (v *verifier) rejectMethod(format string, args ...any) {
	panic(verifyError(fmt.Sprintf(format, args...)))
}

func (v *verifier) recordFault(kind FaultKind, format string, args ...any) {
	if kind == badType && (v.Dalvik || !v.ahead) {
		v.rejectMethod(format, args...)
	}
	if v.throws && v.Dalvik {
		return
	}
	v.throws = v.throws || v.Dalvik || !v.ahead && !v.VerifiesPastFaults
	if v.faulted == nil {
		v.faulted = map[[2]int]bool{}
	}
	if key := [2]int{v.at, int(kind)}; !v.faulted[key] {
		v.faulted[key] = true
		v.faults = append(v.faults, Fault{v.method, v.at, kind, fmt.Sprintf(format, args...)})
	}
}

func (l *Linker) verifyMethod(m *Method, scope Scope, ahead bool) (result *methodVerdict) {
	v := &verifier{Linker: l, method: m, code: m.Code(), scope: scope, ahead: ahead}
	result = &v.methodVerdict
	if v.code == nil {
		return result
	}
	defer func() {
		switch recovered := recover().(type) {
		case nil:
		case verifyError:
			v.rejected = fmt.Sprintf("%s failed to verify: %s", m, recovered)
		default:
			panic(recovered)
		}
		v.types, v.scope = nil, nil
	}()
	if v.code.Err != nil {
		v.rejectMethod("%v", v.code.Err)
	}
	v.file = m.Owner.Dex.File
	v.run()
	return result
}

func (v *verifier) run() {
	v.types = make([]refType, 0, 12)
	if v.ahead && !v.Dalvik {
		v.facts = make([]instructionTypeInfo, len(v.code.Insns))
	}
	if !v.Dalvik { // MethodVerifier::ScanTryCatchBlocks
		v.code.VisitCatchTypes(func(index uint32) { v.scope.Type(index) })
	}
	flow := newDataFlow(v.code, v.initRegisters(), v.mergeTypes)
	if flow == nil {
		v.rejectMethod("the method is too large")
	}
	flow.run(func(i int, regs []regType, next []int) []int {
		v.at, v.regs = i, regs
		v.throws = v.throws && v.StickyThrow
		v.verifyInstruction(&v.code.Insns[i])
		if v.throws {
			return nil
		}
		return v.code.appendSuccessors(next, i)
	})
}

// VisitCatchTypes calls visit with the type index of each catch clause.
func (c *Code) VisitCatchTypes(visit func(index uint32)) {
	for _, try := range c.Tries {
		for _, handler := range try.Handlers {
			if handler.Type != dex.NoIndex {
				visit(handler.Type)
			}
		}
	}
}

// initRegisters returns the registers on entry, and loads the types of the parameters.
func (v *verifier) initRegisters() []regType {
	v.regs = make([]regType, int(v.code.Item.Registers)+1)
	r := v.code.Item.Registers - v.code.Item.Ins
	if owner := v.method.Owner; !v.method.IsStatic() {
		this := refType{class: owner, name: owner.Name}
		if v.method.Name == "<init>" && owner.Super != nil {
			this.allocated = -1
		}
		v.setRegister(r, v.internType(this))
		r++
	}
	for _, param := range v.method.Params {
		v.setRegister(r, v.loadType(param))
		r += uint16(dex.CountRegisters(param))
	}
	return v.regs
}
