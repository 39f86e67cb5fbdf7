package dex

import (
	"cmp"
	"slices"
)

// NewClass returns an empty public class. An empty super means Object.
func NewClass(name, super string) *Class {
	return &Class{Name: name, Access: AccPublic, Super: cmp.Or(super, objectType)}
}

// AddField adds a field and returns its reference.
func (c *Class) AddField(name, descriptor string, access Access) FieldRef {
	f := &Field{Name: name, Type: descriptor, Access: access}
	c.Fields = append(c.Fields, f)
	return f.ToRef(c)
}

// AddMethod adds a method whose body has locals local registers, starting at v0 and followed by the arguments. If
// build is nil, the method has no body.
func (c *Class) AddMethod(name string, proto Proto, access Access, locals int, build func(*Builder)) *Method {
	if name == "<init>" || name == "<clinit>" {
		access |= AccConstructor
	}
	m := &Method{Name: name, Proto: proto, Access: access}
	if build != nil {
		b := Builder{method: m, firstArg: uint16(locals)}
		build(&b)
		m.Code = &Code{Registers: locals + m.countArgRegisters(), Insns: b.insns, Tries: b.tries}
	}
	c.Methods = append(c.Methods, m)
	return m
}

// AddConstructor adds the public constructor that only calls that of the superclass.
func (c *Class) AddConstructor() *Method {
	return c.AddMethod("<init>", "()V", AccPublic, 0, func(b *Builder) {
		b.EmitInvoke(OpInvokeDirect, MethodRef{c.Super, "<init>", "()V"}, b.GetThisRegister())
		b.EmitReturn("V", 0)
	})
}

// Builder emits instructions, choosing the shortest form of each. Operands that fit no form are
// reported by Write.
type Builder struct {
	method    *Method
	firstArg  uint16
	lastLabel Label
	insns     []Insn
	tries     []Try
}

// GetThisRegister returns the register of the receiver. Argument registers may be too high for most instruction
// formats; moves, and invokes with consecutive registers, can address any register.
func (b *Builder) GetThisRegister() uint16 { return b.firstArg }

// GetParamRegister returns the first register of declared parameter i.
func (b *Builder) GetParamRegister(i int) uint16 {
	r := int(b.firstArg) + b.method.countArgRegisters()
	for _, t := range b.method.Proto.ListParams()[i:] {
		r -= CountRegisters(t)
	}
	return uint16(r)
}

func (b *Builder) EmitInsns(insns ...Insn) { b.insns = append(b.insns, insns...) }

func (b *Builder) NewLabel() Label {
	b.lastLabel++
	return b.lastLabel
}

// BindLabel binds l to the address of the next instruction.
func (b *Builder) BindLabel(l Label) { b.EmitInsns(Insn{Op: OpLabel, Target: l}) }

// AddTry adds handlers for the instructions from start up to end. Ranges must be added in order of address.
func (b *Builder) AddTry(start, end Label, handlers ...Handler) {
	b.tries = append(b.tries, Try{start, end, handlers})
}

// EmitIf emits a comparison of one register with zero, such as OpIfEqz.
func (b *Builder) EmitIf(op Opcode, reg uint16, target Label) {
	b.EmitInsns(Insn{Op: op, A: reg, Target: target})
}

// EmitConst loads a 32-bit constant, or null.
func (b *Builder) EmitConst(reg uint16, v int32) { b.EmitInsns(newConstInsn(reg, v)) }

func newConstInsn(reg uint16, v int32) Insn {
	in := Insn{Op: OpConst, A: reg, Lit: int64(v)}
	switch {
	case reg < 16 && fitsSigned(in.Lit, 4):
		in.Op = OpConst4
	case fitsSigned(in.Lit, 16):
		in.Op = OpConst16
	case uint16(v) == 0:
		in.Op = OpConstHigh16
	}
	return in
}

// EmitRef emits an instruction with one register and a reference, such as const-string, sget or check-cast.
func (b *Builder) EmitRef(op Opcode, reg uint16, ref Ref) {
	b.EmitInsns(Insn{Op: op, A: reg, Ref: ref})
}

// EmitInvoke emits invoke-virtual, -super, -direct, -static or -interface, in the /range form if regs requires it.
// A wide argument occupies two elements of regs.
func (b *Builder) EmitInvoke(op Opcode, method MethodRef, regs ...uint16) {
	if op <= OpInvokeInterface && (len(regs) > 5 || len(regs) > 0 && slices.Max(regs) > 15) {
		op += OpInvokeVirtualRange - OpInvokeVirtual
	}
	b.EmitInsns(Insn{Op: op, Ref: method, Args: slices.Clone(regs)})
}

// getOpcodeVariant returns 0, 1 or 2 for a narrow, wide or reference type, which is the order of the opcode variants.
func getOpcodeVariant(descriptor string) Opcode {
	if getShortyChar(descriptor) == 'L' {
		return 2
	}
	return Opcode(CountRegisters(descriptor) - 1)
}

// EmitMoveResult moves the result of the preceding call to reg.
func (b *Builder) EmitMoveResult(descriptor string, reg uint16) {
	b.EmitInsns(Insn{Op: OpMoveResult + getOpcodeVariant(descriptor), A: reg})
}

// EmitMove copies a value between any two registers.
func (b *Builder) EmitMove(descriptor string, dst, src uint16) {
	op := OpMove16
	if dst < 16 && src < 16 {
		op = OpMove
	} else if dst < 256 {
		op = OpMoveFrom16
	}
	b.EmitInsns(Insn{Op: op + (OpMoveWide-OpMove)*getOpcodeVariant(descriptor), A: dst, B: src})
}

// EmitReturn returns the value in reg, or nothing for "V".
func (b *Builder) EmitReturn(descriptor string, reg uint16) {
	if descriptor == "V" {
		b.EmitInsns(Insn{Op: OpReturnVoid})
		return
	}
	b.EmitInsns(Insn{Op: OpReturn + getOpcodeVariant(descriptor), A: reg})
}

// EmitBox replaces a primitive in reg with its wrapper, and leaves a reference as it is.
func (b *Builder) EmitBox(descriptor string, reg uint16) {
	if p, ok := primitives[descriptor]; ok && descriptor != "V" {
		valueOf := MethodRef{p.box, "valueOf", NewProto(p.box, descriptor)}
		b.EmitInvoke(OpInvokeStatic, valueOf, []uint16{reg, reg + 1}[:CountRegisters(descriptor)]...)
		b.EmitMoveResult(p.box, reg)
	}
}

// EmitUnbox converts the Object in reg to the type descriptor. A wide value also occupies reg+1.
func (b *Builder) EmitUnbox(descriptor string, reg uint16) {
	switch p, primitive := primitives[descriptor]; {
	case descriptor == "V" || descriptor == objectType:
	case primitive:
		b.EmitRef(OpCheckCast, reg, TypeRef(p.box))
		b.EmitInvoke(OpInvokeVirtual, MethodRef{p.box, p.name + "Value", NewProto(descriptor)}, reg)
		b.EmitMoveResult(descriptor, reg)
	default:
		b.EmitRef(OpCheckCast, reg, TypeRef(descriptor))
	}
}

// BoxParams stores an Object[] of the declared parameters in dst, which must be below 16. It overwrites
// the three registers after dst.
func (b *Builder) BoxParams(dst uint16) {
	params, index, value := b.method.Proto.ListParams(), dst+1, dst+2
	b.EmitConst(dst, int32(len(params)))
	b.EmitInsns(Insn{Op: OpNewArray, A: dst, B: dst, Ref: TypeRef("[" + objectType)})
	for i, t := range params {
		b.EmitMove(t, value, b.GetParamRegister(i))
		b.EmitBox(t, value)
		b.EmitConst(index, int32(i))
		b.EmitInsns(Insn{Op: OpAputObject, A: value, B: dst, C: index})
	}
}
