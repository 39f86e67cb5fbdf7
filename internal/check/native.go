package check

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// checkNativeMethods reports the native methods that the patch adds and that no library of the app or the patch has.
func (l *levelChecker) checkNativeMethods() {
	isNative := func(m *link.MethodDef) bool { return m.Flags&uint32(dex.AccNative) != 0 }
	var missing []dex.MethodRef
	for _, name := range l.editedClasses {
		e := l.edits[name]
		for i := range e.newDef.MethodDefs {
			m := &e.newDef.MethodDefs[i]
			if isNative(m) && !(e.isReplacement() && slices.ContainsFunc(e.oldDef.MethodDefs, func(old link.MethodDef) bool {
				// An obfuscator keeps the name of a native method, but may rename its parameter types.
				return isNative(&old) && old.Name == m.Name && dex.Proto(old.Sig).GetShorty() == dex.Proto(m.Sig).GetShorty()
			})) {
				missing = append(missing, toMethodRef(e.newDef, m))
			}
		}
	}
	removeImplemented := func(f *patchfile.File, libraries []patchfile.Library) {
		for i := 0; i < len(libraries) && len(missing) > 0; i++ {
			// The contents of a diff, or of an entry that checkLibraries rejects, are unknown.
			data, err := f.Archive.ReadEntry(libraries[i].Entry)
			missing = slices.DeleteFunc(missing, func(m dex.MethodRef) bool { return err != nil || mayImplement(data, m) })
		}
	}
	removeImplemented(l.patchFile.File, l.patchFile.Libraries)
	removeImplemented(l.base.File, l.base.ListNativeLibraries())
	for _, m := range missing {
		l.addFinding(MissingNative, l.nameMethod(m), noCaller,
			"no library of the app or the patch has this new native method, so calling it throws UnsatisfiedLinkError")
	}
}

// mayImplement reports whether library has the JNI symbol of m, or the strings that RegisterNatives needs for it.
func mayImplement(library []byte, m dex.MethodRef) bool {
	contains := func(text string) bool { return bytes.Contains(library, []byte(text)) }
	symbol := "Java_" + mangleJNIName(strings.TrimSuffix(m.Class[1:], ";")) + "_" + mangleJNIName(m.Name)
	return contains(symbol+"\x00") || contains(symbol+"__") || contains(m.Name+"\x00") && contains(string(m.Proto)+"\x00")
}

// mangleJNIName escapes name as the JNI specification's "Resolving Native Method Names" describes.
func mangleJNIName(name string) string {
	var mangled strings.Builder
	for _, unit := range dex.EncodeUTF16(name) {
		switch {
		case unit == '/':
			mangled.WriteByte('_')
		case unit == '_':
			mangled.WriteString("_1")
		case unit >= '0' && unit <= '9', unit >= 'A' && unit <= 'Z', unit >= 'a' && unit <= 'z':
			mangled.WriteByte(byte(unit))
		default:
			fmt.Fprintf(&mangled, "_0%04x", unit)
		}
	}
	return mangled.String()
}
