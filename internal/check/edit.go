package check

import (
	"maps"
	"slices"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/model/link"
)

// classEdit is a class that the patch adds or changes.
type classEdit struct {
	oldDef, newDef      *link.Def              // oldDef is nil for an added class
	changedBodies       map[dex.MethodRef]bool // the methods of oldDef that newDef lacks, or gives other code
	keptBodies          []bool                 // by method of newDef: oldDef has it, with the same code
	changesDeclarations bool                   // its flags, supertypes or members differ
}

// findEdits fills c.edits for names, the classes that the patch adds or changes.
func (c *checker) findEdits(names []string) error {
	c.edits = make(map[string]*classEdit, len(names))
	comparison := patchfile.NewComparison(c.base.File, c.patch.File)
	for _, name := range names {
		e := &classEdit{oldDef: c.base.findDef(name), newDef: c.patch.findDef(name)}
		c.edits[name], e.keptBodies = e, make([]bool, len(e.newDef.MethodDefs))
		if !e.isReplacement() {
			continue
		}
		e.changesDeclarations = e.oldDef.Flags != e.newDef.Flags || e.oldDef.SuperName != e.newDef.SuperName ||
			!slices.Equal(e.oldDef.InterfaceNames, e.newDef.InterfaceNames) || link.HasDifference(e.oldDef, e.newDef, nil)
		if err := comparison.CompareClass(name,
			func(comparer *dex.Comparer, _, _ int) { e.compareBodies(comparer) }); err != nil {
			return err
		}
	}
	c.editedClasses = slices.Sorted(maps.Keys(c.edits))
	return nil
}

func (e *classEdit) compareBodies(comparer *dex.Comparer) {
	e.changedBodies = map[dex.MethodRef]bool{}
	for i := range e.oldDef.MethodDefs {
		old := &e.oldDef.MethodDefs[i]
		if j := e.newDef.FindMethodIndex(old.Name, old.Sig); j >= 0 &&
			comparer.IsCodeEqual(old.CodeOffset, e.newDef.MethodDefs[j].CodeOffset) {
			e.keptBodies[j] = true
		} else if old.CodeOffset != 0 || j >= 0 {
			e.changedBodies[toMethodRef(e.oldDef, old)] = true
		}
	}
}

func toMethodRef(owner *link.Def, m *link.MethodDef) dex.MethodRef {
	return dex.MethodRef{Class: owner.Name, Name: m.Name, Proto: dex.Proto(m.Sig)}
}

// isRewritten reports whether the patch changes or removes the body of m, a method of the base.
func (c *checker) isRewritten(m *link.Method) bool {
	if c.swappedMethods != nil {
		return c.swappedMethods[m.Ref()]
	}
	e := c.edits[m.Owner.Name]
	return e != nil && e.changedBodies[m.Ref()]
}

// hasNewCode reports whether b is a method that the patch adds or changes.
func (c *checker) hasNewCode(b methodBody) bool {
	e := c.edits[b.getClassName()]
	return e != nil && e.newDef.Dex == b.dex && !e.keptBodies[b.pos]
}

// listNewBodies returns the methods that the patch adds or changes.
func (c *checker) listNewBodies() (bodies []methodBody) {
	for _, name := range c.editedClasses {
		bodies = append(bodies, filterSlice(c.patch.listBodies(name), c.hasNewCode)...)
	}
	return bodies
}

// listEdits returns the sorted names of the classes whose edit satisfies match.
func (c *checker) listEdits(match func(*classEdit) bool) []string {
	return filterSlice(c.editedClasses, func(name string) bool { return match(c.edits[name]) })
}

func (e *classEdit) isReplacement() bool { return e.oldDef != nil }

// readConstants returns the initial values that the dex file stores for the static fields of def.
func readConstants(def *link.Def) map[link.FieldDef]dex.Value {
	values, _ := def.StaticValues() // a class with malformed values has no constants
	constants := make(map[link.FieldDef]dex.Value, len(values))
	for i, f := range def.FieldDefs[:min(len(values), len(def.FieldDefs))] {
		if f.Flags&link.Static != 0 {
			constants[link.FieldDef{Name: f.Name, Type: f.Type}] = values[i]
		}
	}
	return constants
}

// listChangedConstants returns the static final fields whose value e, which must be a replacement, changes.
func (e *classEdit) listChangedConstants() (changed []dex.FieldRef) {
	oldValues, newValues := readConstants(e.oldDef), readConstants(e.newDef)
	for _, f := range e.newDef.FieldDefs {
		old, hadValue := oldValues[link.FieldDef{Name: f.Name, Type: f.Type}]
		current, hasValue := newValues[link.FieldDef{Name: f.Name, Type: f.Type}]
		if f.Flags&link.Final != 0 && hadValue && hasValue && (old.Bits != current.Bits || old.Ref != current.Ref) {
			changed = append(changed, dex.FieldRef{Class: e.newDef.Name, Name: f.Name, Type: f.Type})
		}
	}
	return changed
}
