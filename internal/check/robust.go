package check

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// robustHelpers is the class through which a Robust patch uses the app's members, by reflection.
const robustHelpers = "Lcom/meituan/robust/utils/EnhancedRobustUtils;"

// robustHelper has the argument positions of a method of robustHelpers. The name of the member is always the first.
type robustHelper struct {
	class, paramTypes int // paramTypes is 0 for a field
	isVirtual         bool
}

var robustHelperMethods = map[string]robustHelper{
	"invokeReflectConstruct":    {class: 0, paramTypes: 2},
	"invokeReflectMethod":       {class: 4, paramTypes: 3, isVirtual: true},
	"invokeReflectStaticMethod": {class: 1, paramTypes: 3},
	"getFieldValue":             {class: 2},
	"setFieldValue":             {class: -1}, // the last, after a value of one or two registers
	"getStaticFieldValue":       {class: 1},
	"setStaticFieldValue":       {class: 1},
}

var primitiveWrappers = map[string]byte{
	"Ljava/lang/Boolean;": 'Z', "Ljava/lang/Byte;": 'B', "Ljava/lang/Short;": 'S', "Ljava/lang/Character;": 'C',
	"Ljava/lang/Integer;": 'I', "Ljava/lang/Long;": 'J', "Ljava/lang/Float;": 'F', "Ljava/lang/Double;": 'D',
}

// reflectionScanner finds the constant arguments of the calls of robustHelpers in one method.
type reflectionScanner struct {
	file   *dex.File
	code   *link.Code
	arrays map[int32][]registerValue // the elements, by the index of the instruction that creates the array
	calls  map[int][]registerValue   // the arguments, by the index of the call
}

// checkRobustReflection reports the members that the patch passes to Robust's helpers by name and that do not exist.
func (l *levelChecker) checkRobustReflection() {
	var callers bodySet
	for _, u := range l.patch.findUses(robustHelpers, l.isLive) {
		callers.add(u.users...)
	}
	for _, caller := range callers.list {
		s := reflectionScanner{caller.dex.File, caller.getMethodDef().Code(), map[int32][]registerValue{},
			map[int][]registerValue{}}
		if s.code.Err != nil || !propagateConstants(s.code, s.visitInsn) {
			continue
		}
		for i, args := range s.calls {
			l.checkReflectiveCall(caller, s, robustHelperMethods[s.file.Method(s.code.Insns[i].Index).Name], args)
		}
	}
}

func (s reflectionScanner) visitInsn(i int, regs []registerValue) registerValue {
	const maxParams = 255
	in := &s.code.Insns[i]
	args := mapSlice(in.Args, func(r uint16) registerValue { return regs[r] })
	switch in.Op {
	case dex.OpNewArray:
		delete(s.arrays, int32(i))
		if size := regs[in.B]; size.kind == intValue && size.number >= 0 && size.number <= maxParams {
			s.arrays[int32(i)] = make([]registerValue, size.number)
		}
	case dex.OpFilledNewArray:
		s.arrays[int32(i)] = args
		return registerValue{arrayValue, int32(i)}
	case dex.OpAputObject:
		array, index := regs[in.B], regs[in.C]
		if elements := s.arrays[array.number]; array.kind == arrayValue && index.kind == intValue &&
			uint32(index.number) < uint32(len(elements)) {
			elements[index.number] = regs[in.A]
		}
	case dex.OpSgetObject:
		if ref := s.file.Field(in.Index); ref.Name == "TYPE" && primitiveWrappers[ref.Class] != 0 {
			return registerValue{primitiveType, int32(primitiveWrappers[ref.Class])}
		}
	case dex.OpInvokeStatic:
		ref := s.file.Method(in.Index)
		if _, isHelper := robustHelperMethods[ref.Name]; isHelper && ref.Class == robustHelpers {
			s.calls[i] = args
		} else if ref.Class == link.ClassType && ref.Name == "forName" && len(args) > 0 {
			return args[0]
		}
	}
	return registerValue{}
}

// getDescriptor returns the type that v names or is the Class object of, or "" if it is unknown.
func (s reflectionScanner) getDescriptor(v registerValue) string {
	switch v.kind {
	case classValue:
		return s.file.Type(uint32(v.number))
	case primitiveType:
		return string(v.number)
	case stringValue:
		if name := s.file.String(uint32(v.number)); !strings.HasPrefix(name, "[") {
			return dex.ToDescriptor(name)
		}
	}
	return ""
}

// listParams returns the descriptors in v, an array of Class objects or null, and false if one is unknown.
func (s reflectionScanner) listParams(v registerValue) ([]string, bool) {
	if elements, isKnown := s.arrays[v.number]; v.kind == arrayValue && isKnown {
		params := mapSlice(elements, s.getDescriptor)
		return params, !slices.Contains(params, "")
	}
	return nil, v == registerValue{kind: intValue}
}

func (l *levelChecker) checkReflectiveCall(caller methodBody, s reflectionScanner, helper robustHelper,
	args []registerValue) {
	if len(args) <= max(helper.class, helper.paramTypes, 1) || args[0].kind != stringValue {
		return
	}
	owner := s.getDescriptor(args[(helper.class+len(args))%len(args)])
	name, class := s.file.String(uint32(args[0].number)), l.live.resolveClass(owner)
	report := func(symbol symbolName, kind, exception string) {
		l.addFinding(Dangling, symbol, caller.getRef(), "a dangling reference: Robust looks up the %s by reflection, and it "+
			"is missing (%s)", kind, exception)
	}
	switch {
	case class == nil && owner != "" && l.live.findDef(owner) == nil:
		report(l.nameClass(owner), "class", "ClassNotFoundException")
	case class == nil, class.IsBoot:
	case helper.paramTypes == 0:
		if !slices.ContainsFunc(class.FieldDefs, func(f link.FieldDef) bool { return f.Name == name }) {
			report(l.nameFieldRef(dex.FieldRef{Class: owner, Name: name, Type: link.Object}), "field", "NoSuchFieldException")
		}
	default:
		if helper.class == 0 {
			name = "<init>"
		}
		params, areKnown := s.listParams(args[helper.paramTypes])
		if !l.mayDeclareMethod(class, helper.isVirtual, name, params, areKnown) {
			report(l.nameMethod(dex.MethodRef{Class: owner, Name: name, Proto: dex.NewProto("V", params...)}), "method",
				"NoSuchMethodException")
		}
	}
}

// mayDeclareMethod reports whether class or, if isVirtual, one of its supertypes or subclasses may declare the method.
func (l *levelChecker) mayDeclareMethod(class *link.Class, isVirtual bool, name string, params []string,
	areParamsKnown bool) bool {
	declares := func(c *link.Class) bool {
		return c != nil && (c.Opaque || slices.ContainsFunc(c.MethodDefs, func(m link.MethodDef) bool {
			return m.Name == name && (!areParamsKnown || slices.Equal(m.Params, params))
		}))
	}
	return declares(class) || isVirtual && (slices.ContainsFunc(listAllSupertypes(class), declares) ||
		slices.ContainsFunc(mapSlice(l.addSubtypes(class.Name), l.live.resolveClass), declares) ||
		mayInheritNewerMember(class, name, string(dex.NewProto("V", params...))))
}
