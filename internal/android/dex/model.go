package dex

// Class is an editable class. Types are descriptors throughout.
type Class struct {
	Name        string
	Access      Access
	Super       string // empty only for Object
	Interfaces  []string
	SourceFile  string
	Annotations []Annotation
	Fields      []*Field  // static and instance, in any order
	Methods     []*Method // direct and virtual, in any order

	version int // the lowest dex version that its calls may need; see File.mayCallInterface
}

type Field struct {
	Name, Type  string
	Access      Access
	Value       *Value // the initial value of a static field; nil for the default
	Annotations []Annotation
}

type Method struct {
	Name             string
	Proto            Proto
	Access           Access
	Code             *Code // nil if abstract or native
	Annotations      []Annotation
	ParamAnnotations [][]Annotation
}

// Code is the body of a Method. The arguments arrive in the last registers.
type Code struct {
	Registers  int
	Insns      []Insn
	Tries      []Try // in order of address, and not overlapping
	ParamNames []string
}

// Label identifies a position in a Code: that of the OpLabel instruction whose Target it is. Zero is no label.
type Label int32

// Insn is a symbolic instruction. The operands are those of a decoded instruction.
type Insn struct {
	Op      Opcode
	A, B, C uint16
	Target  Label    // of a branch, of a switch or fill-array-data (its payload), or what OpLabel defines
	Args    []uint16 // of an invoke or filled-new-array, in the /range forms too
	Lit     int64
	Ref     Ref
	Proto   Proto       // of invoke-polymorphic
	Payload *Payload    // of the three payload instructions
	Debug   *DebugEvent // of OpDebug; it applies to the next real instruction
}

// Payload is a switch table or array data.
type Payload struct {
	Keys    []int32 // ascending, and consecutive if packed
	Targets []Label
	Array   ArrayData
}

// Try is a range of instructions, from Start up to End, with its handlers in the order of matching.
type Try struct {
	Start, End Label
	Handlers   []Handler
}

// Handler is one catch clause. Type is empty for a catch-all, which comes last.
type Handler struct {
	Type   string
	Target Label
}

// FindMethod returns the method with name and proto, or nil. An empty proto matches any.
func (c *Class) FindMethod(name string, proto Proto) *Method {
	for _, m := range c.Methods {
		if m.Name == name && (proto == "" || m.Proto == proto) {
			return m
		}
	}
	return nil
}

// FindField returns the first field with name, or nil.
func (c *Class) FindField(name string) *Field {
	for _, f := range c.Fields {
		if f.Name == name {
			return f
		}
	}
	return nil
}

func (f *Field) ToRef(c *Class) FieldRef { return FieldRef{c.Name, f.Name, f.Type} }

func (m *Method) ToRef(c *Class) MethodRef { return MethodRef{c.Name, m.Name, m.Proto} }

// IsDirect reports whether calls to the method need no dispatch.
func (m *Method) IsDirect() bool { return m.Access.HasAny(AccStatic | AccPrivate | AccConstructor) }

// getArgTypes returns the type of each argument, the receiver first.
func (m *Method) getArgTypes() []string {
	if m.Access.HasAny(AccStatic) {
		return m.Proto.ListParams()
	}
	return append([]string{objectType}, m.Proto.ListParams()...)
}

// countArgRegisters returns the number of registers that the arguments occupy.
func (m *Method) countArgRegisters() int {
	if m.Access.HasAny(AccStatic) {
		return m.Proto.CountRegisters()
	}
	return m.Proto.CountRegisters() + 1
}

const objectType = "Ljava/lang/Object;"
