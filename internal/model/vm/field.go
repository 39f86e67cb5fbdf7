package vm

import (
	"strings"

	"github.com/patchproof/patchproof/internal/model/link"
)

// Fields are stored in 32-bit words at the offsets that the release assigns, so that a stale offset accesses
// whichever field is there at run time. A word contains either bits or a reference.

const headerBytes = 8

// newWords returns storage for n bytes, with the padding that the heap's alignment leaves.
func newWords(n int) []Value {
	if n == 0 {
		return nil
	}
	return make([]Value, (n+7)/8*2)
}

// accessType is the type of a field access, in the order of the iget instructions.
type accessType uint8

const (
	accessInt accessType = iota
	accessWide
	accessRef
	accessBoolean
	accessByte
	accessChar
	accessShort
)

func getAccessType(descriptor string) accessType {
	return accessType(strings.IndexByte("IJLZBCSFD[", descriptor[0]) % 7)
}

// outOfBounds marks a word past the end of an object that no stale store has written.
var outOfBounds = new(Object)

// loadValue reads at byte offset at of words. It fails if the word contains another kind of value.
func loadValue(words []Value, at int, f accessType) (v Value, ok bool) {
	i := at >> 2
	if uint(i) >= uint(len(words)) {
		return v, false
	}
	v = words[i]
	switch f {
	case accessInt:
		return v, v.Ref == nil
	case accessRef:
		return v, v.N == 0 && v.Ref != outOfBounds
	case accessWide:
		if i+1 >= len(words) {
			return Value{}, false
		}
		return Long(words[i+1].N<<32 | v.N&0xffffffff), v.Ref == nil && words[i+1].Ref == nil
	}
	bits := v.N >> (at & 3 * 8)
	extended := [...]int64{int64(uint8(bits)), int64(int8(bits)), int64(uint16(bits)), int64(int16(bits))}
	return Long(extended[f-accessBoolean]), v.Ref == nil
}

// storeValue is the inverse of loadValue. It fails only if at is out of bounds.
func storeValue(words []Value, at int, f accessType, v Value) bool {
	i := at >> 2
	if uint(i) >= uint(len(words)) || f == accessWide && i+1 >= len(words) {
		return false
	}
	switch f {
	case accessInt, accessRef:
		words[i] = v
	case accessWide:
		words[i], words[i+1] = Int(int32(v.N)), Int(int32(v.N>>32))
	default:
		mask := int64(0xff)
		if f >= accessChar {
			mask = 0xffff
		}
		shift := at & 3 * 8
		words[i] = Int(int32(words[i].N&^(mask<<shift) | v.N&mask<<shift))
	}
	return true
}

// adjustAccessType widens f before 6.0, where each field occupies at least a word.
func (p *Process) adjustAccessType(f accessType) accessType {
	if f > accessRef && p.rules.Layout != link.LayoutPacked {
		return accessInt
	}
	return f
}

// Field is a field of a loaded class.
type Field struct {
	*link.FieldDef
	Class  *Class
	Offset int

	access accessType
}

// Get reads an instance field.
func (o *Object) Get(f *Field) Value {
	o.checkNotNull()
	v, ok := loadValue(o.words, f.Offset-headerBytes, f.access)
	if !ok {
		return f.Class.process.current.readMismatchedValue(o, v, f.access)
	}
	return v
}

// Set writes an instance field.
func (o *Object) Set(f *Field, v Value) {
	o.checkNotNull()
	if !storeValue(o.words, f.Offset-headerBytes, f.access, v) {
		panic(typeConfusion{o})
	}
}

// GetField reads an instance field that a boot class declares.
func (o *Object) GetField(name string) Value { return o.Get(o.findBootField(name)) }

// SetField writes an instance field that a boot class declares.
func (o *Object) SetField(name string, v Value) { o.Set(o.findBootField(name), v) }

func (o *Object) findBootField(name string) *Field {
	o.checkNotNull()
	for c := o.Class; c != nil; c = c.Super {
		for i := range c.link.Fields {
			if c.link.IsBoot && c.link.Fields[i].Name == name {
				return c.getField(i)
			}
		}
	}
	panic(typeConfusion{o})
}

// GetStatic reads a static field, without initializing its class.
func (f *Field) GetStatic() Value {
	return f.Class.process.current.loadStatic(f.Class, f.Offset, f.access)
}

// SetStatic writes a static field, without initializing its class.
func (f *Field) SetStatic(v Value) {
	f.Class.process.current.storeStatic(f.Class, f.Offset, f.access, v)
}

// SetStatic writes a static field by name, without initializing the class.
func (c *Class) SetStatic(name string, v Value) { c.FindField(name).SetStatic(v) }

func (c *Class) getStaticWords() []Value {
	if c.statics == nil {
		c.statics = make([]Value, ((c.link.StaticsEnd+7)&^7-c.link.StaticsStart)/4)
	}
	return c.statics
}

func (t *Thread) loadStatic(c *Class, offset int, f accessType) Value {
	v, ok := loadValue(c.getStaticWords(), offset-c.link.StaticsStart, f)
	if !ok {
		return t.readMismatchedValue(nil, v, f)
	}
	return v
}

func (t *Thread) storeStatic(c *Class, offset int, f accessType, v Value) {
	at := offset - c.link.StaticsStart
	switch {
	case storeValue(c.getStaticWords(), at, f, v):
	case at < 0:
		t.logUndefined("a stale offset overwrites the method tables of %s", c)
	default:
		c.statics = storeOutOfBounds(c.statics, at, f, v)
	}
}

// storeOutOfBounds stores past the end of words. On a device that overwrites the next object, and can be read back.
func storeOutOfBounds(words []Value, at int, f accessType, v Value) []Value {
	for !storeValue(words, at, f, v) {
		words = append(words, Ref(outOfBounds))
	}
	return words
}
