package check

import (
	"cmp"
	"crypto/sha1"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

const serializable = "Ljava/io/Serializable;"

// checkSerialVersions reports the serializable classes whose serialVersionUID the patch changes.
func (l *levelChecker) checkSerialVersions() {
	if !l.traits.shadowsClasses { // reflection still sees the old members
		return
	}
	for _, name := range l.listEdits(func(e *classEdit) bool { return e.isReplacement() }) {
		e := l.edits[name]
		oldID, wasDeclared := findDeclaredSerialVersion(e.oldDef)
		newID, isDeclared := findDeclaredSerialVersion(e.newDef)
		if !e.changesDeclarations && oldID == newID || !l.mayBeStored(l.before, name) || !l.mayBeStored(l.live, name) {
			continue
		}
		if !wasDeclared {
			oldID = computeDefaultSerialVersion(e.oldDef)
		}
		if !isDeclared {
			newID = computeDefaultSerialVersion(e.newDef)
		}
		if oldID != newID {
			l.addFinding(SerialVersion, l.nameClass(name), noCaller, "the serialVersionUID changes from %dL, so reading an "+
				"object that the base stored throws InvalidClassException", oldID)
		}
	}
}

// mayBeStored reports whether the class name is serializable by its author's choice. An exception, an enum, a lambda
// and a continuation inherit the interface, as a subclass of a platform class does.
func (l *levelChecker) mayBeStored(w *classResolver, name string) bool {
	const excludedFlags = link.Interface | uint32(dex.AccEnum|dex.AccSynthetic)
	class := w.resolveClass(name)
	if class == nil || class.Flags&excludedFlags != 0 {
		return false
	}
	isSerializable := func(c *link.Class) bool { return c.Name == serializable }
	origin := class
	for origin.Super != nil && slices.ContainsFunc(origin.Super.AllInterfaces, isSerializable) {
		origin = origin.Super
	}
	// Kotlin's Lambda and BaseContinuationImpl are abstract, and without a mapping they have only obfuscated names.
	const maxObfuscatedLength = 3
	sourceName := l.Mapping.DeobfuscateClass(origin.Name)
	isKotlinRuntime := strings.HasPrefix(sourceName, "kotlin.") ||
		origin.Flags&link.Abstract != 0 && len(path.Ext("."+sourceName)) <= 1+maxObfuscatedLength
	return slices.ContainsFunc(origin.AllInterfaces, isSerializable) && !isKotlinRuntime &&
		(!origin.IsBoot || origin.Name != link.Throwable && origin.Name != "Ljava/lang/Enum;")
}

// findDeclaredSerialVersion returns the serialVersionUID of def, and false if def declares none.
func findDeclaredSerialVersion(def *link.Def) (int64, bool) {
	field := link.FieldDef{Name: "serialVersionUID", Type: "J"}
	if !slices.ContainsFunc(def.FieldDefs, func(f link.FieldDef) bool {
		return f.Name == field.Name && f.Type == field.Type && f.Flags&(link.Static|link.Final) == link.Static|link.Final
	}) {
		return 0, false
	}
	return readConstants(def)[field].Bits, true
}

// computeDefaultSerialVersion follows section 4.6 of the Java Object Serialization Specification.
func computeDefaultSerialVersion(def *link.Def) int64 {
	const (
		transient, strict = 0x80, 0x800
		classModifiers    = link.Public | link.Final | link.Interface | link.Abstract
		commonModifiers   = link.Public | link.Private | link.Protected | link.Static | link.Final
		fieldModifiers    = commonModifiers | link.Volatile | transient
		methodModifiers   = commonModifiers | uint32(dex.AccSynchronized|dex.AccNative) | link.Abstract | strict
	)
	var stream []byte
	writeText := func(text string) {
		stream = append(binary.BigEndian.AppendUint16(stream, uint16(len(text))), text...)
	}
	writeMember := func(name string, modifiers uint32, signature string) {
		writeText(name)
		stream = binary.BigEndian.AppendUint32(stream, modifiers)
		writeText(signature)
	}
	writeText(dex.ToJavaName(def.Name))
	stream = binary.BigEndian.AppendUint32(stream, readClassModifiers(def)&classModifiers)
	for _, name := range mergeSorted(mapSlice(def.InterfaceNames, dex.ToJavaName)) {
		writeText(name)
	}
	for _, f := range slices.SortedStableFunc(slices.Values(def.FieldDefs), func(a, b link.FieldDef) int {
		return cmp.Compare(a.Name, b.Name)
	}) {
		if f.Flags&link.Private == 0 || f.Flags&(link.Static|transient) == 0 {
			writeMember(f.Name, f.Flags&fieldModifiers, f.Type)
		}
	}
	getRank := func(m link.MethodDef) int { return -slices.Index([]string{"<init>", "<clinit>"}, m.Name) }
	for _, m := range slices.SortedFunc(slices.Values(def.MethodDefs), func(a, b link.MethodDef) int {
		return cmp.Or(cmp.Compare(getRank(a), getRank(b)), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Sig, b.Sig))
	}) {
		if m.Flags&uint32(dex.AccDeclaredSynchronized) != 0 {
			m.Flags |= uint32(dex.AccSynchronized)
		}
		if m.Name == "<clinit>" {
			m.Flags = link.Static
		}
		if m.Flags&link.Private == 0 {
			writeMember(m.Name, m.Flags&methodModifiers, strings.ReplaceAll(m.Sig, "/", "."))
		}
	}
	sum := sha1.Sum(stream)
	return int64(binary.LittleEndian.Uint64(sum[:]))
}

// readClassModifiers returns the result of Class.getModifiers, which for a nested class is in an annotation.
func readClassModifiers(def *link.Def) uint32 {
	annotations, _ := def.Dex.File.ReadAnnotations(def.Source) // the runtime ignores malformed annotations too
	for _, a := range annotations.Class {
		for _, element := range a.Elements {
			if a.Type == "Ldalvik/annotation/InnerClass;" && element.Name == "accessFlags" {
				return uint32(element.Value.Bits)
			}
		}
	}
	return def.Flags
}
