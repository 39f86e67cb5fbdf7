package check

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/internal/model/link"
)

// minRenamedClasses is the number of classes with other names from which an entire fixed build counts as obfuscated
// without the base's mapping. With fewer, its changed classes are a consistent patch and are checked as usual.
const minRenamedClasses = 20

// movedName is a symbol of the source that has another obfuscated name in the fix than in the base.
type movedName struct {
	symbol symbolName
	detail string
	caller dex.MethodRef
}

// nameComparer finds the names that mean different symbols in the base and in the fix.
type nameComparer struct {
	*levelChecker
	moved   []movedName
	symbols map[symbolName]bool
}

// checkMovedNames reports a fix that was obfuscated without -applymapping, as one finding. It returns true if it does,
// because any other finding in the code would then be a consequence.
func (l *levelChecker) checkMovedNames() bool {
	if len(l.patchFile.Mismatches) > 0 {
		return false
	}
	// A tool that extracts the changed classes can drop R8's marker, and with it the map id.
	mayHaveOtherNames := l.hasOtherMapID() || l.Mapping != nil && !l.patchFile.IsFullBuild()
	if l.FixedMapping == nil && mayHaveOtherNames && (!l.traits.shipsEntireDex || !l.patchFile.IsFullBuild()) {
		l.addNote("The fix may have other obfuscated names than the base. Pass --fixed-mapping to find those that moved.")
	}
	if l.patchFile.IsFullBuild() {
		return l.checkRenamedBuild()
	}
	if l.Mapping == nil && l.FixedMapping == nil {
		return false
	}
	k := nameComparer{levelChecker: l, symbols: map[symbolName]bool{}}
	k.compareReferences()
	for _, class := range l.patch.Classes() {
		k.compareShippedClass(class)
	}
	if len(k.moved) == 0 {
		return false
	}
	first := k.moved[0]
	if len(k.moved) > 1 {
		first.detail += fmt.Sprintf("; %d more of the names that the patch shares with the base moved", len(k.moved)-1)
	}
	l.addFinding(MovedName, first.symbol, first.caller, "%s", first.detail)
	return true
}

// hasOtherMapID reports whether R8 built the base, and the patch does not have the same map id.
func (c *checker) hasOtherMapID() bool {
	baseIDs, patchIDs := listMapIDs(c.base.File), listMapIDs(cmp.Or(c.patchFile.Build, c.patchFile.File))
	return len(baseIDs) > 0 && len(patchIDs) > 0 && !slices.Equal(baseIDs, patchIDs)
}

// checkRenamedBuild is checkMovedNames for a patch that has every class that differs from the base.
func (l *levelChecker) checkRenamedBuild() bool {
	var count int
	var evidence string
	switch {
	case l.FixedMapping != nil:
		count, evidence = len(filterSlice(l.editedClasses, l.hasMovedName)), "other names than in the base"
		if count < minRenamedClasses { // comparing members parses more of the mappings
			count = len(filterSlice(l.editedClasses, func(class string) bool {
				return l.hasMovedName(class) || l.hasMovedMember(class)
			}))
		}
	case l.hasOtherMapID():
		count, evidence = len(l.listEdits(func(e *classEdit) bool {
			return e.isReplacement() && e.oldDef.SuperName != e.newDef.SuperName
		})), "other superclasses than the base's classes of the same names"
		l.hasUnknownNames = count >= minRenamedClasses
	}
	switch {
	case count == 0, count < minRenamedClasses && l.FixedMapping == nil:
	case count < minRenamedClasses || l.traits.shipsEntireDex:
		l.addNote("The fix was obfuscated without -applymapping: it has %s in %s.", evidence, formatClassCount(count))
	default:
		l.addPatchFinding(MovedName, "%d of the %d classes that differ have %s", count, len(l.edits), evidence)
		return true
	}
	return false
}

func (c *checker) hasMovedName(class string) bool {
	_, isMoved := c.compareClassNames(class)
	return isMoved
}

// hasMovedMember reports whether a member of class, which the patch changes, has a moved name.
func (c *checker) hasMovedMember(class string) bool {
	e := c.edits[class]
	return e.isReplacement() && slices.ContainsFunc(listMemberKeys(e.oldDef), func(key memberKey) bool {
		_, isMoved := compareMemberNames(c.Mapping, c.FixedMapping, "fix", key)
		return isMoved
	})
}

// compareClassNames returns how class, a name in the fix, differs from the base's name for the same class.
func (c *checker) compareClassNames(class string) (moved movedName, isMoved bool) {
	source, baseSource := c.FixedMapping.DeobfuscateClass(class), c.Mapping.DeobfuscateClass(class)
	moved.symbol.class = source
	if c.base.Defines(class) {
		moved.detail = fmt.Sprintf("the fix names it %s, which in the base is %s", dex.ToJavaName(class), baseSource)
		return moved, source != baseSource && c.FixedMapping.HasClass(class)
	}
	oldName, _ := c.Mapping.ObfuscateClass(source)
	moved.detail = fmt.Sprintf("the fix names it %s, and the base %s", dex.ToJavaName(class), dex.ToJavaName(oldName))
	return moved, oldName != class && c.base.Defines(oldName) && c.Mapping.DeobfuscateClass(oldName) == source
}

// memberKey is a field or a method, as a dex file names it.
type memberKey struct{ class, name, descriptor string }

func listMemberKeys(def *link.Def) (keys []memberKey) {
	for _, f := range def.FieldDefs {
		keys = append(keys, memberKey{def.Name, f.Name, f.Type})
	}
	for _, m := range def.MethodDefs {
		keys = append(keys, memberKey{def.Name, m.Name, m.Sig})
	}
	return keys
}

// compareMemberNames returns how key, a name in the build of own, differs in the build of other, named otherName.
func compareMemberNames(own, other *proguard.Mapping, otherName string, key memberKey) (movedName, bool) {
	entry := own.FindMember(key.class, key.name, key.descriptor)
	source := own.DeobfuscateMember(key.class, key.name, key.descriptor)
	moved := movedName{symbol: toSymbolName(source)}
	if entry != nil && entry.IsSynthesized {
		return moved, false
	}
	if rival := other.FindMember(key.class, key.name, key.descriptor); rival != nil {
		moved.detail = fmt.Sprintf("its name %s is that of %s in the %s", key.name, toSymbolName(rival.Frame), otherName)
		isKept := source.Name == key.name && rival.Symbol.Name == key.name
		return moved, entry != nil && !isKept && !rival.IsSynthesized && rival.Symbol != source.Symbol
	}
	members := other.ListMembers(key.class)
	index := slices.IndexFunc(members, func(m *proguard.Member) bool {
		return m.Symbol == source.Symbol && m.Name != key.name
	})
	if index >= 0 {
		moved.detail = fmt.Sprintf("its name %s is %s in the %s", key.name, members[index].Name, otherName)
	}
	return moved, index >= 0
}

func (k *nameComparer) addMovedName(moved movedName, caller dex.MethodRef) {
	if !k.symbols[moved.symbol] {
		moved.caller = caller
		k.symbols[moved.symbol], k.moved = true, append(k.moved, moved)
	}
}

// isShipped reports whether the patch's definition of class is the one that runs.
func (k *nameComparer) isShipped(class string) bool {
	return k.patch.Defines(class) && (k.traits.shadowsClasses || !k.base.Defines(class))
}

// isRetained reports whether the base's definition of class stays in use. It does not if the patch replaces it, or if
// the fix has no class of that name and either removes the source's class or ships it under another name.
func (k *nameComparer) isRetained(class string) bool {
	if k.patch.Defines(class) || !k.base.Defines(class) {
		return false
	}
	if k.FixedMapping == nil || !k.Mapping.HasClass(class) || k.FixedMapping.HasClass(class) {
		return true
	}
	newName, isListed := k.FixedMapping.ObfuscateClass(k.Mapping.DeobfuscateClass(class))
	return isListed && !k.patch.Defines(newName)
}

func (k *nameComparer) isRetainedBody(b methodBody) bool { return k.isRetained(b.getClassName()) }

// resolveMemberKey returns the declaration that a field or method id resolves to in w, or else the id's own name.
func resolveMemberKey(w *classResolver, file *dex.File, kind dex.IndexKind, id uint32) memberKey {
	if kind == dex.IndexField {
		ref := file.Field(id)
		if f := w.resolveField(ref); f != nil {
			ref.Class = f.Owner.Name
		}
		return memberKey{ref.Class, ref.Name, ref.Type}
	}
	ref := file.Method(id)
	if m := w.resolveMethod(ref); m != nil {
		ref.Class = m.Owner.Name
	}
	return memberKey{ref.Class, ref.Name, string(ref.Proto)}
}

// compareReferences finds the moved names by which the patch's code references classes that it does not ship.
func (k *nameComparer) compareReferences() {
	for _, x := range k.patch.indexes {
		for id := range uint32(x.File.CountIDs(dex.IndexType)) {
			class := x.File.Type(id)
			if !isClassName(class) || k.isShipped(class) {
				continue
			}
			moved, isMoved := k.compareClassNames(class)
			for _, use := range k.patch.findUses(class, func(b methodBody) bool { return b.dex == x.Dex }) {
				if isMoved {
					k.addMovedName(moved, use.users[0].getRef())
				} else if use.kind != dex.IndexType {
					k.compareMemberUse(use)
				}
			}
		}
	}
}

func (k *nameComparer) compareMemberUse(use idUse) {
	key := resolveMemberKey(k.live, use.file, use.kind, use.id)
	if moved, isMoved := compareMemberNames(k.FixedMapping, k.Mapping, "base", key); isMoved && !k.isShipped(key.class) {
		k.addMovedName(moved, use.users[0].getRef())
	}
}

// findRetainedUser returns a retained method that references class, or a retained subclass as a reference without a
// name.
func (k *nameComparer) findRetainedUser(class string) (user dex.MethodRef, ok bool) {
	if uses := k.base.findUses(class, k.isRetainedBody); len(uses) > 0 {
		return uses[0].users[0].getRef(), true
	}
	if subtypes := filterSlice(k.subtypes[class], k.isRetained); len(subtypes) > 0 {
		return dex.MethodRef{Class: subtypes[0]}, true
	}
	return user, false
}

// compareShippedClass finds the moved names by which retained code references class, a class of the patch, and by
// which class extends retained classes.
func (k *nameComparer) compareShippedClass(class string) {
	if moved, isMoved := k.compareClassNames(class); isMoved {
		oldName, _ := k.Mapping.ObfuscateClass(moved.symbol.class)
		for _, name := range []string{class, oldName} {
			if user, ok := k.findRetainedUser(name); ok {
				k.addMovedName(moved, user)
			}
		}
	} else if old := k.base.findDef(class); old != nil {
		k.compareReplacedMembers(old)
	}
	def := k.patch.findDef(class)
	for _, super := range filterSlice(listDirectSupertypes(def), func(name string) bool { return !k.isShipped(name) }) {
		if moved, isMoved := k.compareClassNames(super); isMoved {
			k.addMovedName(moved, dex.MethodRef{Class: class})
		}
	}
	if linked := k.live.resolveClass(class); linked != nil {
		for _, super := range filterSlice(listAllSupertypes(linked),
			func(c *link.Class) bool { return k.isRetained(c.Name) }) {
			k.compareOverrides(def, super.Name, k.FixedMapping, k.Mapping, "base")
		}
	}
}

// compareOverrides finds the moved methods of super that def, a class of the build of own, overrides.
func (k *nameComparer) compareOverrides(def *link.Def, super string, own, other *proguard.Mapping, otherName string) {
	for _, m := range def.MethodDefs {
		if entry := own.FindMember(super, m.Name, m.Sig); m.IsDirect() || entry == nil || entry.Descriptor != m.Sig {
			continue
		}
		if moved, isMoved := compareMemberNames(own, other, otherName, memberKey{super, m.Name, m.Sig}); isMoved {
			k.addMovedName(moved, toMethodRef(def, &m))
		}
	}
}

// compareReplacedMembers finds the moved members of old that retained code uses or overrides.
func (k *nameComparer) compareReplacedMembers(old *link.Def) {
	movedMembers := map[memberKey]movedName{}
	for _, key := range listMemberKeys(old) {
		if moved, isMoved := compareMemberNames(k.Mapping, k.FixedMapping, "fix", key); isMoved {
			movedMembers[key] = moved
		}
	}
	if len(movedMembers) == 0 {
		return
	}
	for _, class := range k.addSubtypes(old.Name) {
		for _, use := range k.base.findUses(class, k.isRetainedBody) {
			if use.kind == dex.IndexType {
				continue
			}
			if moved, isMoved := movedMembers[resolveMemberKey(k.before, use.file, use.kind, use.id)]; isMoved {
				k.addMovedName(moved, use.users[0].getRef())
			}
		}
		if k.isRetained(class) {
			k.compareOverrides(k.base.findDef(class), old.Name, k.Mapping, k.FixedMapping, "fix")
		}
	}
}
