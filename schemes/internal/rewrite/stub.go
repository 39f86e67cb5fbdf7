package rewrite

import (
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes/internal/app"
)

// StubApplication empties the app's Application, which is loaded before any patch and so must name no class
// that one may contain. Its fields and code go to a new class, which it reaches through the loader's
// Delegate. There is one Application in a process, so its instance fields can become static.
func StubApplication(a *app.App) {
	own := a.ListAppClasses()
	stubs := a.Application.Remove(func(class *dex.Class) bool { return class.Access.HasAny(dex.AccInterface) })
	if len(stubs) == 0 {
		return
	}
	moves, holders := CallRedirects{}, map[string]*Holder{}
	var added dex.Classes
	for _, class := range stubs {
		WidenAccess(class)
		h := NewHolder(class, "Code")
		for _, method := range class.Methods {
			if !isMovable(class, method) {
				continue
			}
			h.CopyMethod(method)
			if !method.Access.HasAny(dex.AccStatic) {
				h.Methods = append(h.Methods, method)
			}
			// Nothing overrides a method of the class that the manifest names.
			if method.Name != "<init>" && (method.IsDirect() || class == stubs[0]) {
				moves.Add(h, method)
			}
		}
		h.AddDispatchMethods()
		holders[class.Name], added = h, append(added, h.Class)
	}
	users := append(a.ListPatchableClasses(), added...)
	moves.RewriteCalls(users, own)
	moveFields(append(users, stubs...), stubs, holders)
	for _, class := range stubs {
		replaceWithForwarders(holders[class.Name])
	}
	a.Dex[0] = append(a.Dex[0], added...)
}

// isMovable leaves out accessors, and attachBaseContext, through which the scheme is started.
func isMovable(class *dex.Class, method *dex.Method) bool {
	switch {
	case method.Code == nil || method.Name == "attachBaseContext":
		return false
	case method.Name == "<init>":
		return FindSuperCall(class, method) != nil
	}
	return !isAccessor(method)
}

func moveFields(users, stubs dex.Classes, holders map[string]*Holder) {
	for _, class := range users {
		for _, method := range class.Methods {
			for _, in := range findInstructions(method,
				func(op dex.Opcode) bool { return op >= dex.OpIget && op <= dex.OpSputShort }) {
				field := in.Ref.(dex.FieldRef)
				owner := stubs.FindClass(findDeclaringClass(stubs, field.Class, func(c *dex.Class) bool {
					return c.FindField(field.Name) != nil
				}))
				if owner == nil || owner.FindField(field.Name) == nil {
					continue
				}
				field.Class = holders[owner.Name].Name
				in.Ref = field
				if in.Op < dex.OpSget {
					in.Op, in.B = in.Op+dex.OpSget-dex.OpIget, 0
				}
			}
		}
	}
}

// replaceWithForwarders moves the fields of h.From to h, and replaces each moved instance method by a forwarder.
func replaceWithForwarders(h *Holder) {
	class := h.From
	for _, field := range class.Fields {
		field.Access |= dex.AccStatic
	}
	h.Fields, class.Fields = class.Fields, nil
	class.Methods = slices.DeleteFunc(class.Methods, func(method *dex.Method) bool { return isMovable(class, method) })
	for _, method := range h.Methods {
		entry := "call"
		if method.Proto.GetReturnType() == "V" {
			entry = "post"
		}
		class.AddMethod(method.Name, method.Proto, method.Access&^dex.AccDeclaredSynchronized, ForwardRegisters,
			func(b *dex.Builder) {
				EmitForwardByName(b, method, class.Super, h.Name, "Delegate", entry)
			})
	}
}

// StubBothBuilds makes stubs in both builds of a fix, and declines it unless they are the same.
func StubBothBuilds(fix app.Fix) error {
	StubApplication(fix.Base)
	StubApplication(fix.Fixed)
	return fix.RequireSameApplication()
}
