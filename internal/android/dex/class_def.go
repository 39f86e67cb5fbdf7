package dex

type Access uint32

const (
	AccPublic               Access = 0x1
	AccPrivate              Access = 0x2
	AccProtected            Access = 0x4
	AccStatic               Access = 0x8
	AccFinal                Access = 0x10
	AccSynchronized         Access = 0x20
	AccVolatile             Access = 0x40
	AccBridge               Access = 0x40
	AccNative               Access = 0x100
	AccInterface            Access = 0x200
	AccAbstract             Access = 0x400
	AccSynthetic            Access = 0x1000
	AccEnum                 Access = 0x4000
	AccConstructor          Access = 0x10000
	AccDeclaredSynchronized Access = 0x20000
)

// HasAny reports whether any of the flags is set.
func (a Access) HasAny(flags Access) bool { return a&flags != 0 }

// ClassDef is a class_def_item. Super and SourceFile may be NoIndex.
type ClassDef struct {
	Offset     uint32 // of this item in the file; the access flags are at Offset+4
	Type       uint32
	Access     Access
	Super      uint32
	SourceFile uint32

	interfaces, annotations, data, staticValues uint32
}

func (f *File) NumClasses() int {
	if f.IsView() {
		return len(f.selected)
	}
	return int(f.classes.Count)
}

// ClassDef returns definition i, which must be below NumClasses.
func (f *File) ClassDef(i int) ClassDef {
	offset := f.getClassPosition(i) * classDefSize
	b := f.data[f.classes.Offset:][:f.classes.Count*classDefSize][offset:]
	return ClassDef{
		Offset: f.classes.Offset + offset,
		Type:   le.Uint32(b), Access: Access(le.Uint32(b[4:])), Super: le.Uint32(b[8:]),
		interfaces: le.Uint32(b[12:]), SourceFile: le.Uint32(b[16:]), annotations: le.Uint32(b[20:]),
		data: le.Uint32(b[24:]), staticValues: le.Uint32(b[28:]),
	}
}

// FindClass returns the index of the first definition of a class.
func (f *File) FindClass(descriptor string) (int, bool) {
	f.indexOnce.Do(func() {
		f.byName = make(map[string]int, f.NumClasses())
		for i := f.NumClasses() - 1; i >= 0; i-- {
			f.byName[f.Type(f.ClassDef(i).Type)] = i
		}
	})
	i, ok := f.byName[descriptor]
	return i, ok
}

func (f *File) ReadInterfaces(def ClassDef) (TypeList, error) { return f.readTypeList(def.interfaces) }

// Member is an encoded_field or encoded_method.
type Member struct {
	Index   uint32 // into the field or method ids
	Access  Access
	CodeOff uint32 // of the method's code item; 0 for fields and for abstract and native methods
}

// ClassData is a class_data_item.
type ClassData struct {
	StaticFields, InstanceFields, DirectMethods, VirtualMethods []Member
}

func (d ClassData) Len() int {
	return len(d.StaticFields) + len(d.InstanceFields) + len(d.DirectMethods) + len(d.VirtualMethods)
}

// ReadClassData returns the members of a class, in the file's order.
func (f *File) ReadClassData(def ClassDef) (ClassData, error) {
	if def.data == 0 {
		return ClassData{}, nil
	}
	c := f.newCursor(def.data)
	var counts [4]int
	for i := range counts {
		counts[i] = c.checkCount(c.ReadULEB(), 2)
	}
	all := make([]Member, counts[0]+counts[1]+counts[2]+counts[3])
	var lists [4][]Member
	for l, kind := range [4]IndexKind{IndexField, IndexField, IndexMethod, IndexMethod} {
		lists[l], all = all[:counts[l]:counts[l]], all[counts[l]:]
		var index uint32
		for i := range lists[l] {
			index += c.ReadULEB()
			lists[l][i] = Member{Index: c.checkIndex(kind, index), Access: Access(c.ReadULEB())}
			if kind == IndexMethod {
				lists[l][i].CodeOff = c.ReadULEB()
			}
		}
	}
	if c.Err != nil {
		return ClassData{}, c.Err
	}
	return ClassData{lists[0], lists[1], lists[2], lists[3]}, nil
}

// ReadStaticValues returns the initial values of the first static fields; the rest start at zero.
func (f *File) ReadStaticValues(def ClassDef) ([]Value, error) {
	return f.readStaticValues(def, f.NewBudget())
}

func (f *File) readStaticValues(def ClassDef, b *Budget) ([]Value, error) {
	if def.staticValues == 0 {
		return nil, nil
	}
	c := f.newCursor(def.staticValues)
	values := c.readArray(0)
	c.setError(b.ConsumeItems(c.itemCount))
	return values, c.Err
}
