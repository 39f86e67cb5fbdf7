package vm

import (
	"math"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// Value is the content of a register. A narrow value is sign-extended, and a wide one is entirely in the first
// register of its pair.
type Value struct {
	N   int64
	Ref *Object
}

// Void is what a void method returns.
var Void Value

// Int makes an int, or a smaller integer.
func Int(n int32) Value { return Value{N: int64(n)} }

// Long makes a long.
func Long(n int64) Value { return Value{N: n} }

// Float makes a float.
func Float(x float32) Value { return Int(int32(math.Float32bits(x))) }

// Double makes a double.
func Double(x float64) Value { return Value{N: int64(math.Float64bits(x))} }

// Ref makes a reference.
func Ref(o *Object) Value { return Value{Ref: o} }

// Bool makes a boolean.
func Bool(b bool) Value {
	if b {
		return Value{N: 1}
	}
	return Value{}
}

// Int returns the value as an int.
func (v Value) Int() int32 { return int32(v.N) }

// Long returns the value as a long.
func (v Value) Long() int64 { return v.N }

// Bool returns the value as a boolean.
func (v Value) Bool() bool { return v.N != 0 }

// Float returns the value as a float.
func (v Value) Float() float32 { return math.Float32frombits(uint32(v.N)) }

// Double returns the value as a double.
func (v Value) Double() float64 { return math.Float64frombits(uint64(v.N)) }

// Object is a Java object. Its methods throw NullPointerException when called on nil.
type Object struct {
	Class *Class
	// Data holds an array's elements: []byte (booleans too), []uint16, []int16, []int32 (float
	// bits too), []int64 (double bits too) or []*Object. The core also uses it for a String and a
	// Class; otherwise it is reserved for the class library.
	Data any

	words  []Value // the fields, by offset
	header *objectHeader
}

// objectHeader contains the identity hash and the monitor, and is allocated on demand.
type objectHeader struct {
	hash    int32
	owner   *Thread
	entries int
	waiters []*Thread
}

// Panic values that Thread.Try converts to an exception or a crash.
type (
	nullPointer   struct{}
	typeConfusion struct{ o *Object } // o is used as an instance of an unrelated class
)

func (o *Object) checkNotNull() {
	if o == nil {
		panic(nullPointer{})
	}
}

func (o *Object) getHeader() *objectHeader {
	o.checkNotNull()
	if o.header == nil {
		o.header = new(objectHeader)
	}
	return o.header
}

// GetData returns o.Data as a T. Any other type means that o came through a stale offset or slot.
func GetData[T any](o *Object) T {
	o.checkNotNull()
	data, ok := o.Data.(T)
	if !ok {
		panic(typeConfusion{o})
	}
	return data
}

// Bytes returns the elements of a byte or boolean array.
func (o *Object) Bytes() []byte { return GetData[[]byte](o) }

// Refs returns the elements of an array of references.
func (o *Object) Refs() []*Object { return GetData[[]*Object](o) }

// AsClass returns the class that a java.lang.Class represents.
func (o *Object) AsClass() *Class { return GetData[*Class](o) }

// Len returns the length of an array.
func (o *Object) Len() int {
	o.checkNotNull()
	switch data := o.Data.(type) {
	case []*Object:
		return len(data)
	case []byte:
		return len(data)
	case []uint16:
		return len(data)
	case []int16:
		return len(data)
	case []int32:
		return len(data)
	case []int64:
		return len(data)
	}
	panic(typeConfusion{o})
}

// GetElement returns an element of an array. The index must be in range.
func (o *Object) GetElement(i int) Value {
	o.checkNotNull()
	switch data := o.Data.(type) {
	case []*Object:
		return Ref(data[i])
	case []byte:
		return Long(int64(int8(data[i])))
	case []uint16:
		return Long(int64(data[i]))
	case []int16:
		return Long(int64(data[i]))
	case []int32:
		return Int(data[i])
	}
	return Long(GetData[[]int64](o)[i])
}

// SetElem stores an element of an array, unchecked. The index must be in range.
func (o *Object) SetElem(i int, v Value) {
	o.checkNotNull()
	switch data := o.Data.(type) {
	case []*Object:
		data[i] = v.Ref
	case []byte:
		data[i] = byte(v.N)
	case []uint16:
		data[i] = uint16(v.N)
	case []int16:
		data[i] = int16(v.N)
	case []int32:
		data[i] = int32(v.N)
	default:
		GetData[[]int64](o)[i] = v.N
	}
}

// stringData is the content of a String. Each encoding is computed on first use.
type stringData struct {
	chars          []uint16
	utf8           string
	decoded, coded bool
	garbage        func() // reports each read of a string whose content is unknown
}

func (o *Object) getStringData() *stringData {
	o.checkNotNull()
	s, ok := o.Data.(*stringData)
	if !ok {
		t := o.Class.process.current
		t.checkPointer(o)
		t.logUndefined("a %s is read as a string", o.Class)
		return new(stringData)
	}
	if s.garbage != nil {
		s.garbage()
	}
	return s
}

// Chars returns the code units of a String, which must not be changed.
func (o *Object) Chars() []uint16 {
	s := o.getStringData()
	if !s.decoded {
		s.chars, s.decoded = dex.EncodeUTF16(s.utf8), true
	}
	return s.chars
}

// GetText returns a String as UTF-8.
func (o *Object) GetText() string {
	s := o.getStringData()
	if !s.coded {
		s.utf8, s.coded = dex.DecodeUTF16(s.chars), true
	}
	return s.utf8
}

// SetChars gives a String that is being constructed its content.
func (o *Object) SetChars(chars []uint16) {
	o.checkNotNull()
	o.Data = &stringData{chars: chars, decoded: true}
}

// NewString returns a new String.
func (t *Thread) NewString(s string) *Object {
	return t.allocateString(stringData{utf8: s, coded: true})
}

// NewStringChars returns a new String, which retains chars.
func (t *Thread) NewStringChars(chars []uint16) *Object {
	return t.allocateString(stringData{chars: chars, decoded: true})
}

func (t *Thread) allocateString(content stringData) *Object {
	p := t.Process
	if p.stringClass == nil {
		p.stringClass = t.RequireBootClass(link.String)
	}
	t.AccountAllocation(2*objectBytes + 3*(len(content.utf8)+len(content.chars)))
	s := &struct {
		Object
		content stringData
	}{Object{Class: p.stringClass, words: newWords(p.stringClass.link.Size - headerBytes)}, content}
	s.Data = &s.content
	return &s.Object
}

// Intern returns the canonical String that equals o.
func (t *Thread) Intern(o *Object) *Object {
	if known := t.Process.interned[o.GetText()]; known != nil {
		return known
	}
	t.Process.interned[o.GetText()] = o
	return o
}

func (t *Thread) internLiteral(s string) *Object {
	o := t.Process.interned[s]
	if o == nil {
		o = t.NewString(s)
		t.Process.interned[s] = o
	}
	return o
}

// GetIdentityHash returns an object's identity hash code. Like an address, it is a multiple of 8.
func (t *Thread) GetIdentityHash(o *Object) int32 {
	h := o.getHeader()
	if h.hash == 0 {
		t.Process.hashes++
		h.hash = 0x41000000 + 8*t.Process.hashes
	}
	return h.hash
}

// New initializes a class and returns an instance, without running a constructor.
func (t *Thread) New(c *Class) *Object {
	if c.Flags&(Interface|Abstract) != 0 {
		t.Throw("Ljava/lang/InstantiationError;", "%s", c)
	}
	t.InitClass(c)
	return t.allocateObject(c)
}

func (t *Thread) allocateObject(c *Class) *Object {
	words := newWords(c.link.Size - headerBytes)
	t.AccountAllocation(objectBytes + valueBytes*len(words))
	return &Object{Class: c, words: words}
}

// Construct returns a new instance of a boot class, made by the constructor with a signature such as "(I)V".
func (t *Thread) Construct(descriptor, sig string, args ...Value) *Object {
	c := t.RequireBootClass(descriptor)
	o := t.New(c)
	t.callMethod(t.requireMethod(c, "<init>", sig), o, args)
	return o
}

// NewArray returns an array of class c with n zero elements.
func (t *Thread) NewArray(c *Class, n int) *Object {
	if n < 0 {
		t.Throw("Ljava/lang/NegativeArraySizeException;", "%d", n)
	}
	o := &Object{Class: c}
	switch c.Name[1] {
	case 'Z', 'B':
		o.Data = allocateElements[byte](t, n, 1)
	case 'C':
		o.Data = allocateElements[uint16](t, n, 2)
	case 'S':
		o.Data = allocateElements[int16](t, n, 2)
	case 'I', 'F':
		o.Data = allocateElements[int32](t, n, 4)
	case 'J', 'D':
		o.Data = allocateElements[int64](t, n, 8)
	default:
		o.Data = allocateElements[*Object](t, n, 8)
	}
	return o
}

func allocateElements[T any](t *Thread, n, size int) []T {
	t.AccountAllocation(objectBytes + n*size)
	return make([]T, n)
}

// NewBytes returns a byte array, which retains data.
func (t *Thread) NewBytes(data []byte) *Object {
	t.AccountAllocation(objectBytes + len(data))
	return &Object{Class: t.RequireBootClass("[B"), Data: data}
}

// NewRefs returns an array of a boot type, which retains refs.
func (t *Thread) NewRefs(descriptor string, refs []*Object) *Object {
	t.AccountAllocation(objectBytes + 8*len(refs))
	return &Object{Class: t.RequireBootClass(descriptor), Data: refs}
}

// Clone returns a shallow copy of an array or an object. An object's Data is shared.
func (t *Thread) Clone(o *Object) *Object {
	o.checkNotNull()
	if o.Class.Elem == nil {
		clone := t.allocateObject(o.Class)
		clone.Data = o.Data
		copy(clone.words, o.words)
		return clone
	}
	if data, ok := o.Data.([]byte); ok {
		t.AccountAllocation(objectBytes + len(data))
		return &Object{Class: o.Class, Data: slices.Clone(data)}
	}
	clone := t.NewArray(o.Class, o.Len())
	t.ConsumeSteps(o.Len() / 8)
	for i := range o.Len() {
		clone.SetElem(i, o.GetElement(i))
	}
	return clone
}
