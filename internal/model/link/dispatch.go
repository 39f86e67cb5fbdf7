package link

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// buildVTable follows createVtable and ClassLinker::LinkVirtualMethods: an override takes its
// predecessor's slot, and new methods are appended in dex order.
func (l *Linker) buildVTable(c *Class) *Error {
	c.VTable = slices.Clone(c.VTable)
	for i := range c.Methods {
		m := &c.Methods[i]
		if m.IsDirect() {
			continue
		}
		old := c.Super.FindVirtual(m.Name, m.Sig)
		if old != nil && !l.Dalvik && old.Flags&(Public|Protected) == 0 &&
			(c.foreign || !IsSamePackage(c.Name, old.Owner.Name)) {
			old = nil
		}
		if old != nil && old.Flags&Final != 0 {
			return newError("Ljava/lang/LinkageError;", "Method %s overrides final method in class %s", m, old.Owner.Name)
		}
		c.assignSlot(m, old)
	}
	// From 7.0 LinkInterfaceMethods iterates in reverse, which determines the slots of miranda methods.
	interfaces := slices.All(c.AllInterfaces)
	if l.DefaultMethods {
		interfaces = slices.Backward(c.AllInterfaces)
	}
	for _, k := range interfaces {
		for i := range k.Methods {
			if err := c.addInterfaceMethod(&k.Methods[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *Class) assignSlot(m, old *Method) {
	if old != nil {
		m.Slot, c.VTable[old.Slot] = old.Slot, m
		return
	}
	m.Slot, c.VTable = len(c.VTable), append(c.VTable, m)
}

// addInterfaceMethod assigns a slot to an interface method that no class declares: a default or miranda method.
func (c *Class) addInterfaceMethod(target *Method) *Error {
	if target.IsDirect() {
		return nil
	}
	old := c.FindVirtual(target.Name, target.Sig)
	if old != nil && !old.Owner.IsInterface() {
		if old.Flags&(Public|Abstract) == 0 {
			return newError(errAccess, "Method '%s' implementing interface method '%s' is not public", old, target)
		}
		return nil
	}
	best, ambiguous := c.findMostSpecificMethod(target.Name, target.Sig)
	if old != nil && old.MethodDef == best.MethodDef && old.Ambiguous == ambiguous {
		return nil
	}
	m := *best
	m.Ambiguous = ambiguous
	c.assignSlot(&m, old)
	if c.copied == nil {
		c.copied = map[memberKey]*Method{}
	}
	c.copied[memberKey{m.Name, m.Sig}] = &m
	return nil
}

// findMostSpecificMethod selects the interface declaration that no other overrides, preferring one with a body.
func (c *Class) findMostSpecificMethod(name, sig string) (best *Method, ambiguous bool) {
	var candidates []*Method
	for _, k := range c.AllInterfaces {
		if m := k.FindDeclaredMethod(name, sig); m != nil && !m.IsDirect() {
			candidates = append(candidates, m)
		}
	}
	for _, m := range candidates {
		switch {
		case slices.ContainsFunc(candidates,
			func(sub *Method) bool { return sub != m && m.Owner.IsAssignableFrom(sub.Owner) }):
		case best == nil || best.Flags&Abstract != 0:
			best = m
		case m.Flags&Abstract == 0:
			ambiguous = true
		}
	}
	return best, ambiguous
}

// FindDeclaredMethod returns a method that the class declares or has copied from an interface, or nil.
func (c *Class) FindDeclaredMethod(name, sig string) *Method {
	if len(c.copied) > 0 {
		if m := c.copied[memberKey{name, sig}]; m != nil {
			return m
		}
	}
	if pos := c.FindMethodIndex(name, sig); pos >= 0 && pos < len(c.Methods) { // an erroneous class has none
		return &c.Methods[pos]
	}
	return nil
}

// FindVirtual returns the virtual method that an instance of c runs, or nil.
func (c *Class) FindVirtual(name, sig string) *Method { return c.findMethod(name, sig, false) }

func (c *Class) findMethod(name, sig string, direct bool) *Method {
	for ; c != nil; c = c.Super {
		if m := c.FindDeclaredMethod(name, sig); m != nil && m.IsDirect() == direct {
			return m
		}
	}
	return nil
}

// LookUpMethod returns the method that a call of kind op names in c. If there is none of that kind,
// it returns one of another kind with fits false, or else nil.
func (l *Linker) LookUpMethod(c *Class, op dex.Opcode, name, sig string) (m *Method, kindMatches bool) {
	direct := op == dex.OpInvokeDirect || op == dex.OpInvokeStatic
	switch {
	case op == dex.OpInvokeDirect && (l.Dalvik || c.IsBoot):
		m = c.FindDeclaredMethod(name, sig)
	case direct:
		m = c.findMethod(name, sig, true)
	case c.IsInterface():
		m = c.FindDeclaredMethod(name, sig)
		if m == nil {
			m, _ = c.findMostSpecificMethod(name, sig)
		}
	}
	if m == nil {
		m = c.FindVirtual(name, sig)
	}
	if m == nil && !direct {
		m = c.findMethod(name, sig, true)
	}
	if m == nil {
		return nil, false
	}
	kindMatches = m.IsDirect() == direct && m.IsStatic() == (op == dex.OpInvokeStatic)
	if op == dex.OpInvokeInterface || op == dex.OpInvokeVirtual {
		kindMatches = kindMatches && c.IsInterface() == (op == dex.OpInvokeInterface)
	}
	return m, kindMatches
}

// FindField returns the field that a reference names in c, in the order of the JLS, or nil.
// An empty type matches any.
func (c *Class) FindField(name, typ string) *Field {
	for ; c != nil; c = c.Super {
		if f := c.findDeclaredField(name, typ); f != nil {
			return f
		}
		// Descending only into an interface that has the field avoids exponential time in diamond hierarchies.
		declares := func(k *Class) bool { return k.findDeclaredField(name, typ) != nil }
		for _, k := range c.Interfaces {
			if declares(k) || slices.ContainsFunc(k.AllInterfaces, declares) {
				return k.FindField(name, typ)
			}
		}
	}
	return nil
}

// maxLinearSearch is the length up to which a linear search is faster than building a map.
const maxLinearSearch = 32

func (c *Class) findDeclaredField(name, typ string) *Field {
	if len(c.Fields) > maxLinearSearch && typ != "" {
		c.fieldsOnce.Do(func() {
			c.fieldsByName = make(map[memberKey]*Field, len(c.Fields))
			for i, f := range slices.Backward(c.Fields) {
				c.fieldsByName[memberKey{f.Name, f.Type}] = &c.Fields[i]
			}
		})
		return c.fieldsByName[memberKey{name, typ}]
	}
	for i := range c.Fields {
		if f := &c.Fields[i]; f.Name == name && (typ == "" || f.Type == typ) {
			return f
		}
	}
	return nil
}

// ComputeIMTSlot returns the slot of an interface method in a class's interface method table.
func (r *Rules) ComputeIMTSlot(m *Method) int {
	if !r.IMTByName {
		return int(m.Index % uint32(r.IMTSize))
	}
	// ImTable::GetImtIndex
	if r.IMTDefaultsByIndex && m.Flags&Abstract == 0 {
		const sizeTruncatedToPowerOfTwo = 32
		index := countFunc(m.Owner.Methods[:m.Pos], func(earlier Method) bool { return !earlier.IsDirect() })
		return index % sizeTruncatedToPowerOfTwo
	}
	signature := hashUTF8(m.Return)
	for _, param := range m.Params {
		signature = 31*signature + hashUTF8(param)
	}
	return int((427*hashUTF8(m.Owner.Name) + 16*hashUTF8(m.Name) + 14*signature) % uint32(r.IMTSize))
}

func hashUTF8(s string) (hash uint32) {
	for i := range len(s) {
		hash = 31*hash + uint32(s[i])
	}
	return hash
}

// LookUpIMT returns the method in a slot of c's interface method table. It is nil for an empty or conflicting slot,
// which sends the call to the runtime. Boot interfaces occupy no slots, because their dex indexes are unknown.
func (l *Linker) LookUpIMT(c *Class, slot int) *Method {
	c.imtOnce.Do(func() {
		c.imt = make([]*Method, l.IMTSize)
		conflicts := make([]bool, l.IMTSize)
		for _, k := range c.AllInterfaces {
			for i := range k.Methods {
				target := &k.Methods[i]
				m := c.FindVirtual(target.Name, target.Sig)
				if k.IsBoot || target.IsDirect() || m == nil || m.Flags&Abstract != 0 {
					continue
				}
				slot := l.ComputeIMTSlot(target)
				conflicts[slot] = conflicts[slot] || c.imt[slot] != nil && c.imt[slot] != m
				c.imt[slot] = m
				if conflicts[slot] {
					c.imt[slot] = nil
				}
			}
		}
	})
	return c.imt[slot]
}
