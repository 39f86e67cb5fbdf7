package classlib

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/bootclasspath"
	"github.com/patchproof/patchproof/internal/model/vm"
)

// memberScope selects the members that a getter of java.lang.Class searches.
type memberScope bool

const (
	declared memberScope = false // all of the class's own
	public   memberScope = true  // the public ones, inherited or not
)

func (s memberScope) listClasses(c *vm.Class) []*vm.Class {
	if s == public {
		return listSupertypes(c)
	}
	return []*vm.Class{c}
}

func (s memberScope) includesFlags(flags uint32) bool { return s == declared || flags&vm.Public != 0 }

// isHidden reports whether the hidden API checks of Android 9 deny the caller access to member of c.
func isHidden(t *vm.Thread, c *vm.Class, member string) bool {
	if p := t.Process; !getState(t).HiddenAPIChecks || c.Loader != p.Boot || t.GetCaller(1).Class.Loader == p.Boot {
		return false
	}
	m := bootclasspath.LookupClass(t.Process.API, c.Name).FindMember(member)
	return m != nil && m.Flags&bootclasspath.Hidden != 0
}

// abortIfUnimplemented ends the process if one of owners has member on a device but not in this library.
// member is a field name, or a method name with its parameter list.
func abortIfUnimplemented(t *vm.Thread, owners []*vm.Class, member string) {
	for _, c := range owners {
		if c.Loader != t.Process.Boot || !bootclasspath.HasSymbol(t.Process.API, c.Name, member) || isHidden(t, c, member) {
			continue
		}
		field := slices.ContainsFunc(c.ListFields(), func(f *vm.Field) bool { return f.Name == member })
		method := slices.ContainsFunc(c.ListMethods(), func(m *vm.Method) bool { return m.Name+m.Sig == member+m.Return })
		if !field && !method {
			t.ExitForMissingAPI(vm.ToJavaName(c.Name) + "." + member)
		}
	}
}

// checkListing ends the process if the app lists members of c, or of its supertypes, that a device has and this
// library lacks. isListed selects the names of the kind that is listed, and areFields the fields.
func (s memberScope) checkListing(t *vm.Thread, c *vm.Class, areFields bool, isListed func(name string) bool) {
	if t.GetCaller(1).Class.Loader == t.Process.Boot {
		return
	}
	for _, owner := range s.listClasses(c) {
		recorded := bootclasspath.LookupClass(t.Process.API, owner.Name)
		if owner.Loader != t.Process.Boot || recorded == nil || owner.Name == objectType {
			continue
		}
		members := recorded.Methods
		if areFields {
			members = recorded.Fields
		}
		for _, member := range members {
			if s.includesFlags(member.Flags) && isListed(member.Name) {
				params, _, isMethod := strings.Cut(member.Type, ")")
				if isMethod {
					member.Name += params + ")"
				}
				abortIfUnimplemented(t, []*vm.Class{owner}, member.Name)
			}
		}
	}
}

func isOrdinaryName(name string) bool { return name[0] != '<' }

func (s memberScope) getField(t *vm.Thread, c *vm.Class, a []vm.Value) vm.Value {
	name := a[0].Ref.GetText()
	for _, owner := range s.listClasses(c) {
		for _, f := range owner.ListFields() {
			if f.Name == name && s.includesFlags(f.Flags) && !isHidden(t, owner, name) {
				return vm.Ref(newFieldObject(t, f))
			}
		}
	}
	abortIfUnimplemented(t, s.listClasses(c), name)
	return throwException(t, "NoSuchFieldException", "%s", name)
}

func (s memberScope) getFields(t *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
	isReflectionClass := c.Name == classType || strings.HasPrefix(c.Name, "Ljava/lang/reflect/")
	if s == declared && c.Loader == t.Process.Boot && isReflectionClass {
		t.ExitForMissingAPI("the runtime's own fields of " + vm.ToJavaName(c.Name))
	}
	s.checkListing(t, c, true, isOrdinaryName)
	var found []*vm.Field
	for _, owner := range s.listClasses(c) {
		for _, f := range owner.ListFields() {
			if s.includesFlags(f.Flags) && !isHidden(t, owner, f.Name) {
				found = append(found, f)
			}
		}
	}
	return mapToArray(t, fieldType, found, func(f *vm.Field) *vm.Object { return newFieldObject(t, f) })
}

func (s memberScope) getMethod(t *vm.Thread, c *vm.Class, a []vm.Value) vm.Value {
	name := a[0].Ref.GetText()
	if strings.HasPrefix(name, "<") {
		throwException(t, "NoSuchMethodException", "%s", name)
	}
	return s.findMethod(t, s.listClasses(c), name, a[1].Ref)
}

func (s memberScope) getConstructor(t *vm.Thread, c *vm.Class, a []vm.Value) vm.Value {
	return s.findMethod(t, []*vm.Class{c}, "<init>", a[0].Ref)
}

func (s memberScope) findMethod(t *vm.Thread, owners []*vm.Class, name string, types *vm.Object) vm.Value {
	var params []*vm.Class
	prefix, names := "(", []string(nil)
	if types != nil {
		for _, o := range types.Refs() {
			if o == nil {
				throwException(t, "NoSuchMethodException", "parameter type is null")
			}
			param := o.AsClass()
			params, prefix, names = append(params, param), prefix+param.Name, append(names, vm.ToJavaName(param.Name))
		}
	}
	prefix += ")"
	for _, owner := range owners {
		var best *vm.Method
		for _, m := range owner.ListMethods() {
			// A bridge differs from its method only in what it returns.
			if m.Name == name && strings.HasPrefix(m.Sig, prefix) && s.includesFlags(m.Flags) &&
				(best == nil || best.Flags&synthetic != 0) {
				best = m
			}
		}
		// Dalvik compares the names of the types, and ART the types.
		if best != nil && !isHidden(t, owner, name+prefix) &&
			(t.Process.API < apilevel.ART || slices.Equal(params, resolveParameterTypes(t, best))) {
			return vm.Ref(newMethodObject(t, best, t.Process.API < apilevel.ART))
		}
	}
	abortIfUnimplemented(t, owners, name+prefix)
	return throwException(t, "NoSuchMethodException", "%s [%s]", name, strings.Join(names, ", "))
}

func (s memberScope) getMethods(t *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
	s.checkListing(t, c, false, isOrdinaryName)
	var found []*vm.Method
	seen := map[string]bool{}
	for _, owner := range s.listClasses(c) {
		for _, m := range owner.ListMethods() {
			key := m.Name + m.Sig
			if m.Name[0] != '<' && s.includesFlags(m.Flags) && !seen[key] && !isHidden(t, owner, key) {
				found, seen[key] = append(found, m), true
			}
		}
	}
	return mapToArray(t, methodType, found, func(m *vm.Method) *vm.Object { return newMethodObject(t, m, true) })
}

func (s memberScope) getConstructors(t *vm.Thread, c *vm.Class, _ []vm.Value) vm.Value {
	declared.checkListing(t, c, false, func(name string) bool { return name == "<init>" })
	found := slices.DeleteFunc(slices.Clone(c.ListMethods()), func(m *vm.Method) bool {
		return m.Name != "<init>" || !s.includesFlags(m.Flags)
	})
	return mapToArray(t, constructorType, found, func(m *vm.Method) *vm.Object { return newMethodObject(t, m, true) })
}

// newFieldObject loads the type of f, as the real runtimes do. That can load a class before it is patched.
func newFieldObject(t *vm.Thread, f *vm.Field) *vm.Object {
	if f.Class.Loader != t.Process.Boot {
		resolveType(t, f.Class, f.Type)
	}
	return newHandle(t, fieldType, f)
}

func newMethodObject(t *vm.Thread, m *vm.Method, loadTypes bool) *vm.Object {
	if loadTypes && m.Class.Loader != t.Process.Boot {
		resolveParameterTypes(t, m)
		resolveType(t, m.Class, m.Return)
	}
	if m.Name == "<init>" {
		return newHandle(t, constructorType, m)
	}
	return newHandle(t, methodType, m)
}

func resolveParameterTypes(t *vm.Thread, m *vm.Method) []*vm.Class {
	types := make([]*vm.Class, len(m.Params))
	for i, descriptor := range m.Params {
		types[i] = resolveType(t, m.Class, descriptor)
	}
	return types
}
