package link

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// The access flags that linking uses.
const (
	Public    = uint32(dex.AccPublic)
	Private   = uint32(dex.AccPrivate)
	Protected = uint32(dex.AccProtected)
	Static    = uint32(dex.AccStatic)
	Final     = uint32(dex.AccFinal)
	Volatile  = uint32(dex.AccVolatile)
	Interface = uint32(dex.AccInterface)
	Abstract  = uint32(dex.AccAbstract)
)

// Descriptors of the classes that have special rules.
const (
	Object    = "Ljava/lang/Object;"
	String    = "Ljava/lang/String;"
	Throwable = "Ljava/lang/Throwable;"
	ClassType = "Ljava/lang/Class;"
)

// FormatTypeName converts descriptor to the form that Java source uses.
func FormatTypeName(descriptor string) string { return dex.ToJavaName(descriptor) }

// IsReference reports whether a descriptor names a class or an array.
func IsReference(descriptor string) bool { return descriptor[0] == 'L' || descriptor[0] == '[' }

// Dex is a dex file with the definitions read from it so far.
type Dex struct {
	File     *dex.File
	Checksum uint32 // what an oat file records: the zip entry's CRC, or a bare file's Adler-32
	Stored   bool   // the file is uncompressed in its zip

	defs    []atomic.Pointer[Def]
	types   resolutionCache[cachedType]
	fields  resolutionCache[cachedField]
	methods resolutionCache[cachedMethod]
}

// NewDex prepares file for linking.
func NewDex(file *dex.File, checksum uint32, stored bool) *Dex {
	return &Dex{
		File: file, Checksum: checksum, Stored: stored, defs: make([]atomic.Pointer[Def], file.NumClasses()),
		types:   newResolutionCache[cachedType](file.CountIDs(dex.IndexType)),
		fields:  newResolutionCache[cachedField](file.CountIDs(dex.IndexField)),
		methods: newResolutionCache[cachedMethod](file.CountIDs(dex.IndexMethod)),
	}
}

// FindDef returns the definition of a class, or nil.
func (d *Dex) FindDef(descriptor string) *Def {
	if i, ok := d.File.FindClass(descriptor); ok {
		return d.GetDef(i)
	}
	return nil
}

// GetDef returns the class definition at index i.
func (d *Dex) GetDef(i int) *Def {
	if d.defs[i].Load() == nil {
		d.defs[i].CompareAndSwap(nil, d.readDef(i))
	}
	return d.defs[i].Load()
}

// Def is a class as it is declared, before it is linked to its supertypes.
type Def struct {
	Name, SuperName string
	InterfaceNames  []string
	Flags           uint32
	FieldDefs       []FieldDef  // in dex order, from which Dalvik's layout starts
	MethodDefs      []MethodDef // in dex order, which determines the vtable slots

	Dex    *Dex // nil for a class that a Platform synthesized
	Source dex.ClassDef
	// StaticValues returns the initial values of the first fields. It is nil without a Dex.
	StaticValues func() ([]dex.Value, error)
	Err          error // why the definition could not be read

	positionsOnce sync.Once
	positions     map[memberKey]int32

	mu     sync.Mutex
	linked []*Class // the latest results of Link
}

// FindMethodIndex returns the index of a method in MethodDefs, or -1.
func (d *Def) FindMethodIndex(name, sig string) int {
	if len(d.MethodDefs) <= maxLinearSearch {
		for i := range d.MethodDefs {
			if m := &d.MethodDefs[i]; m.Name == name && m.Sig == sig {
				return i
			}
		}
		return -1
	}
	d.positionsOnce.Do(func() {
		d.positions = make(map[memberKey]int32, len(d.MethodDefs))
		for i, v := range slices.Backward(d.MethodDefs) {
			d.positions[memberKey{v.Name, v.Sig}] = int32(i) + 1
		}
	})
	return int(d.positions[memberKey{name, sig}]) - 1
}

// FieldDef declares a field.
type FieldDef struct {
	Name, Type string
	Flags      uint32
}

// MethodDef declares a method. NewMethodDef makes one.
type MethodDef struct {
	Name, Sig  string
	Flags      uint32
	Params     []string
	Return     string
	Words      int    // registers of the arguments, with the receiver
	Index      uint32 // in its dex file
	CodeOffset uint32 // in its dex file; 0 without code

	code func() *Code
}

// NewMethodDef declares a method without code.
func NewMethodDef(name, sig string, flags uint32) MethodDef {
	proto := dex.Proto(sig)
	m := MethodDef{Name: name, Sig: sig, Flags: flags, Params: proto.ListParams(), Return: proto.GetReturnType()}
	m.Words = proto.CountRegisters()
	if flags&Static == 0 {
		m.Words++
	}
	return m
}

// Code returns the decoded body, or nil if there is none.
func (m *MethodDef) Code() *Code {
	if m.code == nil {
		return nil
	}
	return m.code()
}

// IsStatic reports whether the method has no receiver.
func (m *MethodDef) IsStatic() bool { return m.Flags&Static != 0 }

// IsDirect reports whether calls to the method need no dispatch.
func (m *MethodDef) IsDirect() bool { return m.Flags&(Static|Private) != 0 || m.Name == "<init>" }

func (d *Dex) readDef(i int) *Def {
	f := d.File
	source := f.ClassDef(i)
	def := &Def{
		Name: f.Type(source.Type), SuperName: f.Type(source.Super), Flags: uint32(source.Access) & 0xffff, Dex: d,
		Source: source, StaticValues: sync.OnceValues(func() ([]dex.Value, error) { return f.ReadStaticValues(source) }),
	}
	interfaces, err := f.ReadInterfaces(source)
	if err != nil {
		def.Err = err
		return def
	}
	for j := range interfaces.Len() {
		def.InterfaceNames = append(def.InterfaceNames, f.Type(interfaces.At(j)))
	}
	data, err := f.ReadClassData(source)
	def.Err = err
	def.FieldDefs = slices.Grow(def.FieldDefs, len(data.StaticFields)+len(data.InstanceFields))
	def.MethodDefs = slices.Grow(def.MethodDefs, len(data.DirectMethods)+len(data.VirtualMethods))
	for _, member := range append(data.StaticFields, data.InstanceFields...) {
		ref := f.Field(member.Index)
		if ref.Type == "" {
			def.Err = fmt.Errorf("%s has a field without a type", def.Name)
			return def
		}
		def.FieldDefs = append(def.FieldDefs, FieldDef{ref.Name, ref.Type, uint32(member.Access)})
	}
	for _, member := range append(data.DirectMethods, data.VirtualMethods...) {
		ref := f.Method(member.Index)
		if ref.Proto.GetReturnType() == "" {
			def.Err = fmt.Errorf("%s has a method without a type", def.Name)
			return def
		}
		m := NewMethodDef(ref.Name, string(ref.Proto), uint32(member.Access))
		m.Index, m.CodeOffset = member.Index, member.CodeOff
		if member.CodeOff != 0 {
			m.code = sync.OnceValue(func() *Code { return decodeCode(f, member.CodeOff, m.Words) })
		}
		def.MethodDefs = append(def.MethodDefs, m)
	}
	return def
}
