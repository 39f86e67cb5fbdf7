package dex

import "strings"

// walker visits every part of a class that needs an entry in an id table. It writes only the values that the callbacks
// change, so a walk that changes nothing is safe with concurrent readers.
type walker struct {
	mapRef    func(Ref) Ref
	visitName func(string)      // strings that are not constants: source files, locals, element names
	mapInt    func(int32) int32 // may be nil
}

// VisitRefs calls visit with every reference in the class: in code, constants, annotations and debug
// information, and its own name, supertypes and members. A reference may be visited repeatedly.
func (c *Class) VisitRefs(visit func(Ref)) {
	walker{mapRef: func(r Ref) Ref { visit(r); return r }, visitName: func(string) {}}.walkClass(c)
}

// Rewriter defines the replacements that Rewrite makes. A nil function changes nothing.
type Rewriter struct {
	// Type renames a class wherever its descriptor occurs, also inside arrays, protos and members.
	Type func(descriptor string) string
	// Field and Method receive definitions as well as uses, before Type is applied to them.
	Field  func(FieldRef) FieldRef
	Method func(MethodRef) MethodRef
	// String replaces string constants in code, static values and annotations.
	String func(string) string
	// Int replaces the operands of the 32-bit const instructions and the values of static int fields.
	Int func(int32) int32
}

// Rewrite changes the class in place.
func (c *Class) Rewrite(r Rewriter) {
	walker{mapRef: r.rewriteRef, visitName: func(string) {}, mapInt: r.Int}.walkClass(c)
}

func applyOptional[T any](f func(T) T, v T) T {
	if f == nil {
		return v
	}
	return f(v)
}

func (r Rewriter) rewriteDescriptor(d string) string {
	element := strings.TrimLeft(d, "[")
	if r.Type == nil || len(element) <= 1 {
		return d
	}
	return d[:len(d)-len(element)] + r.Type(element)
}

func (r Rewriter) rewriteProto(p Proto) Proto {
	if r.Type == nil {
		return p
	}
	params := p.ListParams()
	for i := range params {
		params[i] = r.rewriteDescriptor(params[i])
	}
	return NewProto(r.rewriteDescriptor(p.GetReturnType()), params...)
}

func (r Rewriter) rewriteRef(ref Ref) Ref {
	switch ref := ref.(type) {
	case StringRef:
		return StringRef(applyOptional(r.String, string(ref)))
	case TypeRef:
		return TypeRef(r.rewriteDescriptor(string(ref)))
	case Proto:
		return r.rewriteProto(ref)
	case FieldRef:
		ref = applyOptional(r.Field, ref)
		return FieldRef{r.rewriteDescriptor(ref.Class), ref.Name, r.rewriteDescriptor(ref.Type)}
	case MethodRef:
		ref = applyOptional(r.Method, ref)
		return MethodRef{r.rewriteDescriptor(ref.Class), ref.Name, r.rewriteProto(ref.Proto)}
	}
	return ref
}

func storeIfChanged[T comparable](p *T, v T) {
	if *p != v {
		*p = v
	}
}

func (w walker) walkType(p *string) {
	if *p != "" {
		storeIfChanged(p, string(w.mapRef(TypeRef(*p)).(TypeRef)))
	}
}

func (w walker) walkRef(p *Ref) {
	switch r := (*p).(type) {
	case nil:
		return
	case MethodHandle:
		w.walkRef(&r.Member)
		storeIfChanged[Ref](p, r)
	case *CallSite:
		// Other classes may share the call site, so modify a copy.
		site := &CallSite{Values: cloneEach(r.Values, Value.clone), index: r.index}
		w.walkValue(&Value{Array: site.Values})
		if !areValuesEqual(site.Values, r.Values) {
			*p = site
		}
	}
	storeIfChanged(p, w.mapRef(*p))
}

func (w walker) walkClass(c *Class) {
	for _, f := range c.Fields {
		ref := w.mapRef(f.ToRef(c)).(FieldRef)
		storeIfChanged(&f.Name, ref.Name)
		storeIfChanged(&f.Type, ref.Type)
		if f.Value != nil {
			w.walkValue(f.Value)
			if f.Value.Kind == ValueInt {
				storeIfChanged(&f.Value.Bits, int64(applyOptional(w.mapInt, int32(f.Value.Bits))))
			}
		}
		w.walkAnnotations(f.Annotations)
	}
	for _, m := range c.Methods {
		ref := w.mapRef(m.ToRef(c)).(MethodRef)
		storeIfChanged(&m.Name, ref.Name)
		storeIfChanged(&m.Proto, ref.Proto)
		w.walkAnnotations(m.Annotations)
		for _, set := range m.ParamAnnotations {
			w.walkAnnotations(set)
		}
		if m.Code != nil {
			w.walkCode(m.Code)
		}
	}
	w.walkType(&c.Name)
	w.walkType(&c.Super)
	for i := range c.Interfaces {
		w.walkType(&c.Interfaces[i])
	}
	w.walkOptionalNames(c.SourceFile)
	w.walkAnnotations(c.Annotations)
}

func (w walker) walkOptionalNames(names ...string) {
	for _, name := range names {
		if name != "" {
			w.visitName(name)
		}
	}
}

func (w walker) walkCode(code *Code) {
	w.walkOptionalNames(code.ParamNames...)
	for i := range code.Insns {
		in := &code.Insns[i]
		if in.Ref != nil {
			w.walkRef(&in.Ref)
		}
		switch {
		case in.Proto != "":
			storeIfChanged(&in.Proto, w.mapRef(in.Proto).(Proto))
		case in.Debug != nil:
			w.walkOptionalNames(in.Debug.Name, in.Debug.Signature)
			w.walkType(&in.Debug.Type)
		case in.Op >= OpConst4 && in.Op <= OpConstHigh16:
			if v := applyOptional(w.mapInt, int32(in.Lit)); v != int32(in.Lit) {
				*in = newConstInsn(in.A, v)
			}
		}
	}
	for _, try := range code.Tries {
		for i := range try.Handlers {
			w.walkType(&try.Handlers[i].Type)
		}
	}
}

func (w walker) walkAnnotations(list []Annotation) {
	for i := range list {
		w.walkAnnotation(&list[i])
	}
}

func (w walker) walkAnnotation(a *Annotation) {
	w.walkType(&a.Type)
	for i := range a.Elements {
		w.visitName(a.Elements[i].Name)
		w.walkValue(&a.Elements[i].Value)
	}
}

func (w walker) walkValue(v *Value) {
	w.walkRef(&v.Ref)
	for i := range v.Array {
		w.walkValue(&v.Array[i])
	}
	if v.Annotation != nil {
		w.walkAnnotation(v.Annotation)
	}
}
