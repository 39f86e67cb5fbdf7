// Package hot plans a patch for classes that may already be loaded. Such a patch can give methods
// new code and bring new classes, but it cannot change the shape of a class.
package hot

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/rewrite"
)

// NewClaims returns the claims of a hot technique that works on levels.
func NewClaims(levels apilevel.Range) schemes.Claims {
	return schemes.Claims{API: []apilevel.Range{levels}, Hot: true,
		Changes: []fixtures.Change{fixtures.MethodBody, fixtures.Classes, fixtures.EarlyCode}}
}

// WidenClasses makes the app's classes accessible to a patch, which is in another class loader.
func WidenClasses(a *app.App) error {
	for _, class := range a.ListAppClasses() {
		rewrite.WidenAccess(class)
	}
	return nil
}

// Plan is the code of a hot patch.
type Plan struct {
	// Holders has one holder for each class with a changed method. Its Methods are those.
	Holders []*rewrite.Holder
	// Classes has the holders, and the classes that the fix adds.
	Classes dex.Classes
}

// Options are the differences between the hot techniques' plans.
type Options struct {
	// Siblings selects rewrite.NewSiblingHolder.
	Siblings bool
	// RenameGenerated ships a compiler-generated class that cannot be patched as a new class with another name.
	RenameGenerated bool
	// ConvertConstructor returns the methods that h must copy for a changed constructor, or nil to decline it.
	// If it is nil, every changed constructor is declined.
	ConvertConstructor func(h *rewrite.Holder, old, constructor *dex.Method) []*dex.Method
}

// NewPacker returns a Technique.Pack that plans a patch for a base from WidenClasses and passes it to build.
func NewPacker(options Options, build func(app.Fix, Plan) (schemes.Patch, error)) func(app.Fix) (schemes.Patch, error) {
	return func(fix app.Fix) (schemes.Patch, error) {
		plan, err := options.buildPlan(fix.Base.ListAppClasses(), fix.Fixed.ListAppClasses())
		if err != nil {
			return schemes.Patch{}, err
		}
		patch, err := build(fix, plan)
		patch.Hot = true
		return patch, err
	}
}

// FormatIndexLine makes a line of the index that the loader's HotShim reads: the patched class, its holder, and more
// classes.
func FormatIndexLine(h *rewrite.Holder, more ...string) string {
	var names []string
	for _, class := range append([]string{h.From.Name, h.Dispatcher.Name}, more...) {
		names = append(names, dex.ToJavaName(class))
	}
	return strings.Join(names, " ")
}

func (o Options) buildPlan(base, fixed dex.Classes) (Plan, error) {
	var plan Plan
	moves := rewrite.CallRedirects{}
	for _, class := range dex.FindChangedClasses(base, fixed) {
		old := base.FindClass(class.Name)
		if old == nil {
			plan.Classes = append(plan.Classes, class)
			continue
		}
		h, err := o.buildHolder(old, class, moves)
		err = cmp.Or(checkSameLayout(old, class, base, fixed), err)
		if err != nil && o.RenameGenerated && isGenerated(class) {
			// The methods that name the class now differ from those of base, so the plan starts again.
			renameClass(fixed, class.Name, rewrite.DeriveClassName(class.Name, "New"))
			return o.buildPlan(base, fixed)
		}
		if err != nil {
			return plan, err
		}
		plan.Classes = append(plan.Classes, h.ListClasses()...)
		if len(h.Methods) > 0 {
			plan.Holders = append(plan.Holders, h)
		}
	}
	moves.RewriteCalls(plan.Classes, fixed)
	return plan, nil
}

// numberedClassName matches the descriptor of an anonymous or local class.
var numberedClassName = regexp.MustCompile(`\$\d`)

// isGenerated reports whether the compiler chose the name of class, which a fix may thus give to another class.
func isGenerated(class *dex.Class) bool {
	return class.Access.HasAny(dex.AccSynthetic) || numberedClassName.MatchString(class.Name)
}

func renameClass(classes dex.Classes, from, to string) {
	for _, class := range classes {
		class.Rewrite(dex.Rewriter{Type: func(descriptor string) string {
			if descriptor == from {
				return to
			}
			return descriptor
		}})
	}
}

// buildHolder copies the changed methods of class, and its new ones, which only the patch's own code can call.
func (o Options) buildHolder(old, class *dex.Class, moves rewrite.CallRedirects) (*rewrite.Holder, error) {
	h := rewrite.NewHolder(class, "Patch")
	if o.Siblings {
		h = rewrite.NewSiblingHolder(class, "Patch")
	}
	for _, method := range class.Methods {
		before, copies := old.FindMethod(method.Name, method.Proto), []*dex.Method{method}
		switch {
		case before != nil && dex.AreMethodsEqual(before, method):
			continue
		// The code of a synchronized method locks the monitor itself.
		case method.Code == nil || before != nil && (before.Access^method.Access)&^dex.AccDeclaredSynchronized != 0:
			return nil, app.NewUnsupportedError("the declaration of %s has changed", method.ToRef(class).FormatJava())
		case method.Access.HasAny(dex.AccConstructor):
			copies = nil
			if o.ConvertConstructor != nil && before != nil && method.Name == "<init>" {
				copies = o.ConvertConstructor(h, before, method)
			}
			if copies == nil {
				return nil, app.NewUnsupportedError("the initializer %s has changed", method.ToRef(class).FormatJava())
			}
		}
		if before == nil {
			moves.Add(h, method)
		} else {
			h.Methods = append(h.Methods, copies...)
		}
		for _, copied := range copies {
			h.CopyMethod(copied)
		}
	}
	widened := old.Clone()
	rewrite.WidenAccess(widened)
	if name := h.FindNewSuperCall(widened); name != "" {
		return nil, app.NewUnsupportedError("%s makes a new call to super.%s", dex.ToJavaName(class.Name), name)
	}
	h.AddDispatchMethods()
	return h, nil
}

func checkSameLayout(old, class *dex.Class, base, fixed dex.Classes) error {
	layout := func(c *dex.Class) *dex.Class {
		return &dex.Class{Name: c.Name, Access: c.Access, Super: c.Super, Interfaces: c.Interfaces, Fields: c.Fields}
	}
	if !dex.Equal(layout(old), layout(class)) {
		return app.NewUnsupportedError("the fields, constants or supertypes of %s have changed", dex.ToJavaName(class.Name))
	}
	for _, pair := range []struct {
		has, lacks *dex.Class
		all        dex.Classes
	}{{class, old, fixed}, {old, class, base}} {
		for _, method := range pair.has.Methods {
			if pair.lacks.FindMethod(method.Name, method.Proto) == nil && isCalledByRuntime(pair.has, method, pair.all) {
				return app.NewUnsupportedError("%s was added or removed, and is not only called by name",
					method.ToRef(class).FormatJava())
			}
		}
	}
	return nil
}

// objectMethods are those of Object that a class can override.
var objectMethods = []string{"clone", "equals", "finalize", "hashCode", "toString"}

// isCalledByRuntime reports whether a method is a class initializer, or may override or be overridden.
func isCalledByRuntime(class *dex.Class, method *dex.Method, all dex.Classes) bool {
	if method.IsDirect() {
		return method.Name == "<clinit>"
	}
	// D8 makes the body of a lambda that captures this a synthetic virtual method.
	if method.Access.HasAny(dex.AccSynthetic) && !method.Access.HasAny(dex.AccBridge) {
		return false
	}
	// The methods of a supertype from the platform are not known.
	for _, super := range app.ListSupertypes(all, class.Name) {
		for _, name := range append([]string{super.Super}, super.Interfaces...) {
			if name != "Ljava/lang/Object;" && all.FindClass(name) == nil {
				return true
			}
		}
	}
	return slices.Contains(objectMethods, method.Name) || slices.ContainsFunc(all, func(other *dex.Class) bool {
		return other != class && other.FindMethod(method.Name, method.Proto) != nil
	})
}
