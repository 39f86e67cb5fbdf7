package check

import (
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// inlineFrame is the position of an instruction in a chain of inlined methods. See link.Rules.LooksUpInlinedFrames.
type inlineFrame struct {
	replaced *link.Method // the replaced method in whose dex file the runtime resolves the instruction's index
	nested   bool         // the instruction is in a method that was inlined into replaced
	// otherDex is a replaced method of the chain that was compiled from another dex file than the outermost one.
	otherDex *link.Method
}

func (w *planWalker) enterFrame(outer inlineFrame, callee *link.Method, replaced bool) inlineFrame {
	switch {
	case !w.LooksUpInlinedFrames():
		return inlineFrame{}
	case outer.replaced != nil && w.LooksUpFramesInCallerDex():
		return inlineFrame{replaced: outer.replaced, nested: true}
	case !replaced:
		return inlineFrame{otherDex: outer.otherDex}
	case w.FrameLookup == link.LookUpInOwnDex && callee.Owner.Dex != w.caller.getClassDef().Dex:
		return inlineFrame{replaced: callee, otherDex: callee}
	}
	return inlineFrame{replaced: callee, otherDex: outer.otherDex}
}

func (w *planWalker) checkIndex(f inlineFrame, file *dex.File, in *link.Insn, site *link.Site) {
	kind, index := findRuntimeLookup(in, site)
	if kind == dex.IndexType {
		name := file.Type(index)
		if w.resolved[name] || w.ReferencesBootTypesDirectly() && w.FindBootClass(name) != nil {
			return
		}
		w.resolved[name] = true
	}
	if kind == dex.IndexNone || kind == dex.IndexString && w.ReferencesStringDirectly(file.String(index)) {
		return
	}
	// A call needs the runtime unless it goes through a slot, or to a boot method.
	needsLookup := kind != dex.IndexMethod || site.Binding != link.Slot &&
		(site.Method == nil || !site.Method.Owner.IsBoot)
	if f.otherDex != nil && needsLookup {
		w.reportCaller(InlinedIndex, w.nameMethod(f.otherDex.Ref()), "the caller contains a copy of the method from another "+
			"dex file, which uses its old indexes, and aborts if no class of that file has been loaded")
		return
	}
	if f.replaced == nil {
		return
	}
	symbol, current := w.nameMethod(f.replaced.Ref()), w.live.findDef(f.replaced.Owner.Name).Dex.File
	switch {
	case w.AbortsOnCrossDexFrame(w.TargetSDK):
		w.reportCaller(InlinedIndex, symbol, "the caller contains a copy of the method, and with target SDK %d the "+
			"runtime aborts when that copy calls it (Inlined method resolution crossed dex file boundary)", w.TargetSDK)
	case kind == dex.IndexMethod && site.Binding == link.Slot: // needs no lookup
	case f.nested:
		w.reportCaller(InlinedIndex, symbol, "the caller contains a copy of the method and of one that it calls, "+
			"which the runtime looks up by its old index in the wrong dex file")
	case kind != dex.IndexMethod && (current == file || current.IsView() || !isSameEntry(file, current, kind, index)):
		w.reportCaller(InlinedIndex, symbol,
			"the caller contains a copy of the method, which looks up a %s by its old index in the wrong dex file", kind)
	}
}

// findRuntimeLookup returns the index that compiled code passes to the runtime to resolve for the instruction in.
func findRuntimeLookup(in *link.Insn, site *link.Site) (dex.IndexKind, uint32) {
	switch kind := in.Op.Info().Index; {
	case site.Binding == link.Dropped, site.Binding == link.Folded, site.Type == link.OwnClass:
	case site.Binding == link.Storage, site.Binding == link.Inlined && site.Init:
		return dex.IndexType, site.Type
	case site.Binding != link.Inlined && kind != dex.IndexField:
		return kind, in.Index
	}
	return dex.IndexNone, 0
}

func isSameEntry(a, b *dex.File, kind dex.IndexKind, index uint32) bool {
	x, errA := a.ResolveRef(kind, index)
	y, errB := b.ResolveRef(kind, index)
	return errA == nil && errB == nil && x == y
}
