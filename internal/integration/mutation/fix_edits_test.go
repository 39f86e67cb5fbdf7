package mutation

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

// loadedFix is the input of a patch tool. An edit changes fixed, or sets unsupported.
type loadedFix struct {
	hasBaseKey  bool // whether the patch is to be signed with the key of the base
	base        dex.Classes
	fixed       []dex.Classes // by dex file
	unsupported string
}

func loadFix(fix schemes.Fix) (*loadedFix, error) {
	base, err := dex.Read(fix.Base.Dex...)
	if err != nil {
		return nil, err
	}
	fixed, err := readDexFiles(fix.Fixed.Dex)
	hasBaseKey := fix.Fixed.Key.Certificate.Equal(fix.Base.Key.Certificate)
	return &loadedFix{hasBaseKey: hasBaseKey, base: base, fixed: fixed}, err
}

func readDexFiles(files [][]byte) (classes []dex.Classes, err error) {
	classes = make([]dex.Classes, len(files))
	for i := 0; i < len(files) && err == nil; i++ {
		classes[i], err = dex.Read(files[i])
	}
	return classes, err
}

func writeDexFiles(classes []dex.Classes) (files [][]byte, err error) {
	files = make([][]byte, len(classes))
	for i := 0; i < len(classes) && err == nil; i++ {
		files[i], err = dex.Write(classes[i])
	}
	return files, err
}

func isAppClass(class *dex.Class) bool { return !strings.HasPrefix(class.Name, "Lpatchproof/") }

// change is a method that both builds have, with different code.
type change struct {
	base        dex.Classes
	dexIndex    int
	class       *dex.Class // of the fixed build
	old, method *dex.Method
}

func (f *loadedFix) listChanges() (changes []change) {
	for dexIndex, classes := range f.fixed {
		for _, class := range classes.Select(isAppClass) {
			oldClass := f.base.FindClass(class.Name)
			for i := 0; oldClass != nil && i < len(class.Methods); i++ {
				method := class.Methods[i]
				old := oldClass.FindMethod(method.Name, method.Proto)
				if old != nil && !dex.AreMethodsEqual(old, method) {
					changes = append(changes, change{f.base, dexIndex, class, old, method})
				}
			}
		}
	}
	return changes
}

// editChanges calls edit with each change.
func editChanges(edit func(change)) func(*loadedFix) {
	return func(f *loadedFix) {
		for _, c := range f.listChanges() {
			edit(c)
		}
	}
}

// skipChanges leaves each change that matches out of the patch, and reports nothing.
func skipChanges(matches func(change) bool) func(*loadedFix) {
	return editChanges(func(c change) {
		if matches(c) {
			*c.method = *c.old
		}
	})
}

// declineChanges declines a fix that has a change which matches.
func declineChanges(matches func(change) bool) func(*loadedFix) {
	return func(f *loadedFix) {
		if slices.ContainsFunc(f.listChanges(), matches) {
			f.unsupported = "the patch tool does not support this code"
		}
	}
}

func declineOtherSigner(f *loadedFix) {
	if !f.hasBaseKey {
		f.unsupported = "the key is not the one that signed the base"
	}
}

// removeClasses removes the app's classes that match from the fixed build.
func (f *loadedFix) removeClasses(matches func(*dex.Class) bool) {
	for i := range f.fixed {
		f.fixed[i] = f.fixed[i].Remove(func(class *dex.Class) bool { return isAppClass(class) && matches(class) })
	}
}

func omitNewClasses(f *loadedFix) {
	f.removeClasses(func(class *dex.Class) bool { return f.base.FindClass(class.Name) == nil })
}

// omitUnchangedClasses retains the changed classes, the Application, and the classes that reach a changed one through
// at most referenceDepth references.
func omitUnchangedClasses(referenceDepth int) func(*loadedFix) {
	return func(f *loadedFix) {
		all := slices.Concat(f.fixed...).Select(isAppClass)
		retained := dex.FindChangedClasses(f.base, all)
		for range referenceDepth {
			retained = all.Select(func(class *dex.Class) (isCaller bool) {
				class.Rewrite(dex.Rewriter{Type: func(descriptor string) string {
					isCaller = isCaller || retained.FindClass(descriptor) != nil
					return descriptor
				}})
				return isCaller
			})
		}
		f.removeClasses(func(class *dex.Class) bool {
			return !slices.Contains(retained, class) && !isSubtype(all, class, "android.app.Application")
		})
	}
}

func editInstructions(method *dex.Method, edit func(*dex.Insn)) {
	for i := 0; method.Code != nil && i < len(method.Code.Insns); i++ {
		edit(&method.Code.Insns[i])
	}
}

// replaceOpcodes replaces, in each changed method, the opcodes that are keys of replacements.
func replaceOpcodes(replacements map[dex.Opcode]dex.Opcode) func(*loadedFix) {
	return editChanges(func(c change) {
		editInstructions(c.method, func(insn *dex.Insn) {
			if op, isReplaced := replacements[insn.Op]; isReplaced {
				insn.Op = op
			}
		})
	})
}

func removeSynchronization(c change) {
	editInstructions(c.method, func(insn *dex.Insn) {
		if insn.Op == dex.OpMonitorEnter || insn.Op == dex.OpMonitorExit {
			*insn = dex.Insn{Op: dex.OpNop}
		}
	})
}

func removeHandlers(method *dex.Method) {
	if method.Code != nil && !containsOpcode(method, dex.OpMonitorEnter) {
		method.Code.Tries = nil
	}
}

// removeAnnotations removes those of the runtime's own annotations, or else of the app's, from a changed class.
func removeAnnotations(isSystem bool) func(*loadedFix) {
	matches := func(a dex.Annotation) bool { return strings.HasPrefix(a.Type, "Ldalvik/annotation/") == isSystem }
	return editChanges(func(c change) {
		c.class.Annotations = slices.DeleteFunc(c.class.Annotations, matches)
		c.method.Annotations = slices.DeleteFunc(c.method.Annotations, matches)
	})
}

func addMarkerField(c change) {
	if c.class.FindField("$patched") == nil && !c.class.Access.HasAny(dex.AccInterface) {
		c.class.AddField("$patched", "Z", dex.AccPublic|dex.AccStatic|dex.AccSynthetic)
	}
}
