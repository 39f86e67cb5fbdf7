package mutation

import (
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// loaderMethod names a method of the code that a sound scheme adds to the app.
type loaderMethod struct{ class, name string }

var (
	verifySignature  = loaderMethod{"SignedPatch", "verifySignature"}
	verifyBase       = loaderMethod{"SignedPatch", "verifyBase"}
	getModulus       = loaderMethod{"Stamp", "getModulus"}
	getBaseID        = loaderMethod{"Stamp", "getBaseId"}
	isIntact         = loaderMethod{"Version", "isIntact"}
	verifyCompiled   = loaderMethod{"Version", "verifyCompiled"}
	watchCrashes     = loaderMethod{"CrashGuard", "watch"}
	deleteUnused     = loaderMethod{"Store", "deleteUnused"}
	loadMergedDex    = loaderMethod{"MergedShim", "load"}
	getJavaResources = loaderMethod{"AppLoader", "getResources"}
)

// findMethod returns an error if the sound scheme no longer has the method.
func (l loaderMethod) findMethod(classes dex.Classes) (*dex.Class, *dex.Method, error) {
	if class := classes.FindClass(dex.ToDescriptor("patchproof.loader." + l.class)); class != nil {
		if method := class.FindMethod(l.name, ""); method != nil {
			return class, method, nil
		}
	}
	return nil, nil, fmt.Errorf("the sound scheme has no method %s.%s", l.class, l.name)
}

// loaderEdit changes the classes of the prepared APK's classes.dex.
type loaderEdit func(dex.Classes) error

// stubMethod makes target return at once, with true if it returns a boolean.
func stubMethod(target loaderMethod) loaderEdit {
	return func(classes dex.Classes) error {
		_, method, err := target.findMethod(classes)
		if err != nil {
			return err
		}
		return method.PrependCode(1, func(b *dex.Builder) {
			b.EmitConst(0, 1)
			b.EmitReturn(method.Proto.GetReturnType(), 0)
		})
	}
}

// removeOverride removes target from its class, so that the method of the superclass runs.
func removeOverride(target loaderMethod) loaderEdit {
	return func(classes dex.Classes) error {
		class, method, err := target.findMethod(classes)
		if err == nil {
			class.Methods = slices.DeleteFunc(class.Methods, func(other *dex.Method) bool { return other == method })
		}
		return err
	}
}

// replaceConstant replaces the 16-bit constant from in target with to.
func replaceConstant(target loaderMethod, from, to int64) loaderEdit {
	return func(classes dex.Classes) error {
		_, method, err := target.findMethod(classes)
		if err != nil {
			return err
		}
		for i, insn := range method.Code.Insns {
			if insn.Op == dex.OpConst16 && insn.Lit == from {
				method.Code.Insns[i].Lit = to
				return nil
			}
		}
		return fmt.Errorf("%s.%s has no constant %d", target.class, target.name, from)
	}
}

// interceptCalls redirects the calls of m.intercepts to the decorator's intercept, and those of its proceed to
// m.intercepts.
func (m mutant) interceptCalls(classes dex.Classes) error {
	class, method, err := m.intercepts.findMethod(classes)
	if err != nil {
		return err
	}
	class.Access |= dex.AccPublic
	method.Access = method.Access&^dex.AccPrivate | dex.AccPublic
	decorator := dex.ToDescriptor(m.getDecoratorName())
	original := method.ToRef(class)
	redirects := map[dex.Ref]dex.Ref{
		original: dex.MethodRef{Class: decorator, Name: "intercept", Proto: method.Proto},
		dex.MethodRef{Class: decorator, Name: "proceed", Proto: method.Proto}: original,
	}
	for _, caller := range classes {
		for _, method := range caller.Methods {
			editInstructions(method, func(insn *dex.Insn) {
				if callee, isRedirected := redirects[insn.Ref]; isRedirected {
					insn.Ref = callee
				}
			})
		}
	}
	return nil
}

// mutateLoader applies m.intercepts and m.editLoader to the prepared APK in data.
func (m mutant) mutateLoader(data []byte, key schemes.Key) ([]byte, error) {
	edit := m.editLoader
	if m.intercepts != (loaderMethod{}) {
		edit = m.interceptCalls
	} else if edit == nil || !m.isFlawed {
		return data, nil
	}
	archive, err := apk.Open(data)
	if err != nil {
		return nil, err
	}
	primary, err := archive.ReadEntry("classes.dex")
	if err != nil {
		return nil, err
	}
	classes, err := dex.Read(primary)
	if err == nil {
		err = edit(classes)
	}
	if err == nil {
		primary, err = dex.Write(classes)
	}
	if err != nil {
		return nil, err
	}
	return archive.Repack(nil, apk.NewDexEntries(primary), &apk.Key{Signer: key.Signer, Certificate: key.Certificate})
}
