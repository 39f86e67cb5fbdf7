package dex

import "fmt"

// ValueKind is the type of an encoded_value.
type ValueKind uint8

// The kinds of value, with the specification's numbers.
const (
	ValueByte         ValueKind = 0x00
	ValueShort        ValueKind = 0x02
	ValueChar         ValueKind = 0x03
	ValueInt          ValueKind = 0x04
	ValueLong         ValueKind = 0x06
	ValueFloat        ValueKind = 0x10
	ValueDouble       ValueKind = 0x11
	ValueMethodType   ValueKind = 0x15
	ValueMethodHandle ValueKind = 0x16
	ValueString       ValueKind = 0x17
	ValueType         ValueKind = 0x18
	ValueField        ValueKind = 0x19
	ValueMethod       ValueKind = 0x1a
	ValueEnum         ValueKind = 0x1b
	ValueArray        ValueKind = 0x1c
	ValueAnnotation   ValueKind = 0x1d
	ValueNull         ValueKind = 0x1e
	ValueBoolean      ValueKind = 0x1f
)

var valueIndexes = map[ValueKind]IndexKind{
	ValueMethodType: IndexProto, ValueMethodHandle: IndexMethodHandle, ValueString: IndexString,
	ValueType: IndexType, ValueField: IndexField, ValueMethod: IndexMethod, ValueEnum: IndexField,
}

// ToIndexKind returns the id table that a value of kind k references, or IndexNone.
func (k ValueKind) ToIndexKind() IndexKind { return valueIndexes[k] }

// Value is a constant: a static field's initial value or an element of an annotation.
type Value struct {
	Kind       ValueKind
	Bits       int64 // an integer, 0 or 1 for a boolean, or the IEEE 754 bits of a float or double
	Ref        Ref
	Array      []Value
	Annotation *Annotation
}

func getFloatSize(kind ValueKind) int {
	if kind == ValueFloat {
		return 4
	}
	return 8
}

func (c *cursor) readValue(depth int) Value {
	c.itemCount++
	head := c.ReadU8()
	v, size := Value{Kind: ValueKind(head & 0x1f)}, int(head>>5)+1
	if c.itemCount > maxValues {
		c.Fail("more values in one item than the limit of %d", maxValues)
	}
	if depth > maxNesting {
		c.Fail("values nest more than %d deep", maxNesting)
	}
	switch v.Kind {
	case ValueByte, ValueShort, ValueInt, ValueLong:
		shift := 64 - 8*size
		v.Bits = int64(c.ReadUint(size)<<shift) >> shift
	case ValueChar:
		v.Bits = int64(uint16(c.ReadUint(size)))
	case ValueFloat, ValueDouble:
		if size > getFloatSize(v.Kind) {
			c.Fail("a floating-point value cannot have %d bytes", size)
			break
		}
		v.Bits = int64(c.ReadUint(size) << (8 * (getFloatSize(v.Kind) - size)))
	case ValueArray:
		v.Array = c.readArray(depth + 1)
	case ValueAnnotation:
		v.Annotation = new(c.readAnnotation(depth + 1))
	case ValueNull:
	case ValueBoolean:
		v.Bits = int64(size-1) & 1
	default:
		kind := v.Kind.ToIndexKind()
		if kind == IndexNone {
			c.Fail("unknown value type %#x", v.Kind)
			break
		}
		var err error
		v.Ref, err = c.file.ResolveRef(kind, uint32(c.ReadUint(size)))
		c.setError(err)
		c.itemCount += getRefWeight(v.Ref)
	}
	return v
}

func (c *cursor) readArray(depth int) (values []Value) {
	for n := c.checkCount(c.ReadULEB(), 1); n > 0 && c.Err == nil; n-- {
		values = append(values, c.readValue(depth))
	}
	return values
}

// ResolveRef returns entry i of an id table by name.
func (f *File) ResolveRef(kind IndexKind, i uint32) (Ref, error) {
	if !f.HasIndex(kind, i) {
		return nil, fmt.Errorf("%v index %d is out of range", kind, i)
	}
	switch kind {
	case IndexString:
		return StringRef(f.String(i)), nil
	case IndexType:
		return TypeRef(f.Type(i)), nil
	case IndexProto:
		return f.Proto(i), nil
	case IndexField:
		return f.Field(i), nil
	case IndexMethod:
		return f.Method(i), nil
	case IndexMethodHandle:
		id := f.getIDItem(kind, i)
		handleType := le.Uint16(id)
		member, err := f.ResolveRef(GetHandleMemberKind(handleType), uint32(le.Uint16(id[4:])))
		return MethodHandle{handleType, member}, err
	}
	c := f.newCursor(le.Uint32(f.getIDItem(kind, i)))
	values := c.readArray(0)
	return &CallSite{Values: values, index: i, weight: c.itemCount}, c.Err
}

// GetHandleMemberKind returns the id table that a method handle of handleType references.
func GetHandleMemberKind(handleType uint16) IndexKind {
	const lastFieldHandle = 3 // METHOD_HANDLE_TYPE_INSTANCE_GET
	if handleType <= lastFieldHandle {
		return IndexField
	}
	return IndexMethod
}
