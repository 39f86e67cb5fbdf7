package check

import (
	"encoding/binary"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
)

// mayBeResourceID reports whether value has the form 0xPPTTEEEE, with the package of an app or of a dynamic feature.
func mayBeResourceID(value uint32) bool {
	const firstPackage, lastPackage = 0x70, 0x8f
	return value>>24 >= firstPackage && value>>24 <= lastPackage && uint8(value>>16) != 0
}

// listResourceConstants returns the constants, array elements and switch keys in b that may be resource ids.
func listResourceConstants(b methodBody) (ids []uint32) {
	add := func(value uint32) {
		if mayBeResourceID(value) {
			ids = append(ids, value)
		}
	}
	code, _ := b.dex.File.ReadCode(b.getMethodDef().CodeOffset) // referenceIndex.build has reported any error
	var in dex.DecodedInsn
	for pc := 0; pc < code.Insns.Len() && code.Insns.Decode(pc, &in) == nil; pc += in.Size {
		switch in.Op {
		case dex.OpConst, dex.OpConstHigh16:
			add(uint32(in.Lit))
		case dex.OpFillArrayData:
			if array, err := code.Insns.ReadArrayData(in.Target); err == nil && array.Width == 4 {
				for element := range slices.Chunk(array.Data, array.Width) {
					add(binary.LittleEndian.Uint32(element))
				}
			}
		case dex.OpPackedSwitch, dex.OpSparseSwitch:
			table, err := code.Insns.ReadSwitchTable(in.Target)
			for i := 0; err == nil && i < table.Len(); i++ {
				key, _ := table.GetCase(i)
				add(uint32(key))
			}
		}
	}
	return mergeSorted(ids)
}

// visitResourceConstants calls visit for each possible resource id that code of the patch uses, with that code.
func (l *levelChecker) visitResourceConstants(visit func(id uint32, user methodBody)) {
	for _, class := range l.patch.Classes() {
		for _, b := range l.patch.listBodies(class) {
			if l.traits.shadowsClasses || l.hasNewCode(b) {
				for _, id := range listResourceConstants(b) {
					visit(id, b)
				}
			}
		}
		e := l.edits[class]
		if e == nil || strings.HasPrefix(path.Base(class), "R$") && e.isReplacement() && len(e.listChangedConstants()) > 0 {
			continue // checkConstants reports such an R class
		}
		for field, value := range readConstants(e.newDef) {
			if value.Kind != dex.ValueInt || !mayBeResourceID(uint32(value.Bits)) {
				continue
			}
			ref := dex.FieldRef{Class: class, Name: field.Name, Type: field.Type}
			for _, b := range append(l.patch.findFieldUsers(ref, l.isLive), l.base.findFieldUsers(ref, l.isLive)...) {
				visit(uint32(value.Bits), b)
			}
		}
	}
}

// checkResourceIDs reports the ids in the patch's code that mean another resource, or none, in the installed table.
func (k *buildComparer) checkResourceIDs() {
	if k.shipsResources() || !slices.ContainsFunc(k.fixedResources.ListIDs(), k.isMovedID) {
		return
	}
	k.visitResourceConstants(func(id uint32, user methodBody) {
		if !k.isMovedID(id) {
			return
		}
		detail := "the installed resources do not have its id in the fix, so the caller throws Resources.NotFoundException"
		if installed := k.baseResources.GetName(id); installed != "" {
			detail = "its id in the fix is that of the installed " + installed
		}
		k.addFinding(ResourceID, symbolName{member: k.fixedResources.GetName(id)}, user.getRef(), "%s", detail)
	})
}

func (k *buildComparer) isMovedID(id uint32) bool {
	name := k.fixedResources.GetName(id)
	return name != "" && name != k.baseResources.GetName(id)
}

// maxAddedResources is how far past the last id of a type a constant still counts as an id, and not as a color.
const maxAddedResources = 256

// checkNewResourceIDs is checkResourceIDs without the fix's table. It judges the ids that a class did not use before.
func (l *levelChecker) checkNewResourceIDs() {
	if l.base.Manifest == nil || l.shipsResources() {
		return
	}
	readInstalled := sync.OnceValues(func() (*apk.Resources, map[uint32]uint32) {
		resources, err := l.base.Archive.ReadResources()
		if err != nil {
			l.addNote("The patch's resource ids were not checked: %v.", err)
			resources = new(apk.Resources)
		}
		lastIDs := map[uint32]uint32{} // by package and type
		for _, id := range resources.ListIDs() {
			lastIDs[id>>16] = id
		}
		return resources, lastIDs
	})
	oldIDs := map[string]map[uint32]bool{}
	l.visitResourceConstants(func(id uint32, user methodBody) {
		class := user.getClassName()
		if oldIDs[class] == nil && l.base.Defines(class) {
			oldIDs[class] = newSet(slices.Concat(mapSlice(l.base.listBodies(class), listResourceConstants)...))
		}
		if oldIDs[class][id] {
			return
		}
		switch installed, lastIDs := readInstalled(); {
		case installed.GetName(id) != "":
			l.addNote("The patch uses resource ids that its classes did not use before. Pass the fixed APK to check " +
				"that they mean the installed resources.")
		case lastIDs[id>>16] != 0 && id <= lastIDs[id>>16]+maxAddedResources && !l.base.hasConstant(id):
			l.addFinding(ResourceID, symbolName{member: fmt.Sprintf("%#x", id)}, user.getRef(),
				"the installed resources do not have this id, so the caller throws Resources.NotFoundException")
		}
	})
}

// hasConstant reports whether the bytes of value occur in the code of s, as those of an id whose resource the shrinker
// removed do.
func (s *dexInput) hasConstant(value uint32) bool {
	return s.containsText(string(binary.LittleEndian.AppendUint32(nil, value)))
}
