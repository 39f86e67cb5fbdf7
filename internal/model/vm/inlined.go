package vm

import (
	"fmt"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
)

// This file applies the rules of link/stale_index.go to running code.

// execInlined runs the copy of a method that the compiler put in place of a call.
func (t *Thread) execInlined(f *frame, in *link.Insn, site *link.Site) Value {
	if site.Init {
		t.loadCompiledType(f, site.Type, true)
	}
	if in.Op != dex.OpInvokeStatic {
		t.getReceiver(f, in)
	}
	code := site.Method.Code()
	n := int(code.Item.Registers)
	body := t.pushFrame(f.method, n+1)
	body.outer, body.dex, body.code, body.plan = f, f.dex.findSibling(site.Method.Owner.Dex), code, site.Body
	for i, r := range in.Args {
		body.regs[n-len(in.Args)+i] = f.regs[r]
	}
	t.explainInlined(body, site)
	body.mayCatch = t.hasReplacedTries(f, site.Method)
	return t.runFrame(body)
}

// hasReplacedTries reports whether the runtime would attribute a copy of inlined in f to a replacement with try blocks.
func (t *Thread) hasReplacedTries(f *frame, inlined *link.Method) bool {
	if p := t.Process; len(p.opened) < 2 || !p.rules.LooksUpInlinedFrames() {
		return false
	}
	current := f.method.Class.Loader.FindLoadedClass(inlined.Owner.Name)
	if current == nil || current.link.Def == inlined.Owner.Def {
		return false
	}
	m := current.link.FindDeclaredMethod(inlined.Name, inlined.Sig)
	return m != nil && m.Code() != nil && len(m.Code().Tries) > 0
}

// findReplacedHandler follows CatchBlockStackVisitor for the inlined frame f, which the runtime attributes to m. It
// looks up the old address in the try blocks of m, and the handler's address among the catch blocks that were compiled.
func (t *Thread) findReplacedHandler(f *frame, m *Method, exception *Object) (at int, found bool) {
	code := m.Code()
	if code == nil || code.Err != nil {
		return 0, false
	}
	at, isExact := code.FindInstruction(int(f.code.Insns[f.at].PC))
	if !isExact {
		at--
	}
	at, found = t.matchHandler(m.Class.Dex, m.Class, code.FindHandlers(at), exception)
	if !found {
		return 0, false
	}
	for _, try := range f.code.Tries {
		for _, handler := range try.Handlers {
			if f.code.Insns[handler.Addr].PC == code.Insns[at].PC {
				return handler.Addr, true
			}
		}
	}
	t.raiseAbort("Failed to find native offset for dex pc", "the new %s catches at %#x, where its inlined copy does not",
		m, code.Insns[at].PC)
	return 0, false
}

// getCompiledCache returns the slots that compiled code reads before it calls the runtime.
func (t *Thread) getCompiledCache(d *Dex) *dexCache {
	if t.Process.rules.BSS {
		return &d.bss
	}
	return &d.dexCache
}

// findSharedSlot returns the content of a slot of the compiled code of d. The dex files of an oat file share one .bss
// slot for each name, so it also calls find for their caches.
func findSharedSlot[T any](t *Thread, d *Dex, own *T, find func(sibling *Dex) *T) *T {
	if own != nil || !t.Process.rules.BSS {
		return own
	}
	for _, sibling := range d.group {
		if sibling == d {
			continue
		}
		if found := find(sibling); found != nil {
			return found
		}
	}
	return nil
}

func (t *Thread) findCompiledString(d *Dex, index uint32) *Object {
	return findSharedSlot(t, d, t.getCompiledCache(d).strings.get(index), func(sibling *Dex) *Object {
		return sibling.bssStrings[d.File.String(index)]
	})
}

func (t *Thread) findCompiledType(d *Dex, index uint32) *Class {
	return findSharedSlot(t, d, t.getCompiledCache(d).types.get(index), func(sibling *Dex) *Class {
		if i, ok := sibling.File.FindType(d.File.Type(index)); ok {
			return sibling.bss.types.get(i)
		}
		return nil
	})
}

func (t *Thread) findCompiledMethod(d *Dex, index uint32) *resolvedMethod {
	return findSharedSlot(t, d, t.getCompiledCache(d).methods.get(index), func(sibling *Dex) *resolvedMethod {
		if i, ok := sibling.File.FindMethod(d.File.Method(index)); ok {
			return sibling.bss.methods.get(i)
		}
		return nil
	})
}

// resolveInlinedMethod is GetResolvedMethod in entrypoint_utils-inl.h: the method to which the runtime attributes f.
// Before 8.0 it may have to load a class, and then returns nil if load is false.
func (t *Thread) resolveInlinedMethod(f *frame, load bool) *Method {
	p := t.Process
	if f.outer == nil || !p.rules.LooksUpInlinedFrames() {
		return f.method
	}
	inlined, op := f.plan.Method, f.outer.code.Insns[f.outer.at].Op
	if op == dex.OpInvokeInterface {
		op = dex.OpInvokeVirtual
	}
	if p.rules.FrameLookup == link.ResolveInOwnDex {
		if !load && f.dex.methods.get(inlined.Index) == nil {
			return p.lookUpMethod(f.dex, f.method.Class.Loader, inlined.Index)
		}
		return t.resolveMethod(f.dex, f.method.Class, inlined.Index, op, false).Method
	}
	caller := t.resolveInlinedMethod(f.outer, load)
	d, loader := caller.Class.Dex, caller.Class.Loader
	if !p.rules.LooksUpFramesInCallerDex() {
		d, loader = f.dex, f.dex.loader
	}
	if loader == nil { // ClassLinker::FindDexCache
		t.raiseAbort("Failed to find DexCache for OatDexFile "+d.Location,
			"the inlined %s is looked up in %s, from which no class has been loaded", inlined, d.getBaseName())
	}
	m := p.lookUpMethod(d, loader, inlined.Index)
	if m == nil || m.Class.Dex == nil {
		t.raiseAbort(fmt.Sprintf("Could not find an inlined method from an .oat file: %s . %s",
			d.File.Method(inlined.Index).FormatJava(), duplicateClasses), "the index of the inlined %s is looked up in %s",
			inlined, d.getBaseName())
	}
	if m.Class.Dex != d && p.rules.LooksUpFramesInCallerDex() {
		message := fmt.Sprintf("Inlined method resolution crossed dex file boundary: from %s in %s to %s in %s. %s. "+
			"The runtime is in an unsafe state.", caller.link.Ref().FormatJava(), d.Location,
			m.link.Ref().FormatJava(), m.Class.Dex.Location, duplicateClasses)
		if p.rules.AbortsOnCrossDexFrame(p.TargetSDK) {
			t.exitWithSignal(statusAbort, message)
		}
		if p.markLogged(message) {
			p.log('W', "%s", message)
		}
	}
	return m
}

const duplicateClasses = "This must be due to duplicate classes or playing wrongly with class loaders"

// lookUpMethod is ClassLinker::LookupResolvedMethod, which loads nothing.
func (p *Process) lookUpMethod(d *Dex, loader *Loader, index uint32) *Method {
	if known := d.methods.get(index); known != nil {
		return known.Method
	}
	if !d.File.HasIndex(dex.IndexMethod, index) {
		return nil
	}
	ref, c := d.File.Method(index), d.types.get(d.File.MethodID(index).Class)
	if c == nil {
		c = loader.FindLoadedClass(ref.Class)
	}
	if c == nil {
		return nil
	}
	return c.findMethod(ref.Name, string(ref.Proto))
}

// findCallAtSamePC returns the instruction that artQuickResolutionTrampoline decodes: the one of m at in.PC.
func (t *Thread) findCallAtSamePC(m *Method, in *link.Insn) *link.Insn {
	if code := m.Code(); code != nil {
		if at, ok := code.FindInstruction(int(in.PC)); ok && code.Insns[at].IsInvoke() {
			return &code.Insns[at]
		}
	}
	t.raiseAbort("Unexpected call into trampoline", "the new %s has no call at the inlined call's address %#x", m, in.PC)
	return nil
}

// loadCompiledString is HLoadString.
func (t *Thread) loadCompiledString(f *frame, index uint32) *Object {
	slots := t.getCompiledCache(f.dex)
	if s := t.findCompiledString(f.dex, index); s != nil {
		return slots.strings.set(index, s)
	}
	d := f.dex
	if f.outer != nil && !t.Process.rules.ReferencesStringDirectly(d.File.String(index)) {
		d = t.resolveInlinedMethod(f, true).Class.Dex
	}
	if d == f.dex || !t.Process.rules.LooksUpInlinedFrames() {
		s := t.resolveString(f.dex, index)
		if len(f.dex.group) > 1 {
			f.dex.bssStrings[f.dex.File.String(index)] = s
		}
		return slots.strings.set(index, s)
	}
	t.explainIndex(f, "string", d)
	if !d.File.HasIndex(dex.IndexString, index) {
		return t.loadStringOutOfRange(d, index)
	}
	return t.resolveString(d, index)
}

// loadCompiledType is HLoadClass, with the HClinitCheck that follows it if initialize is set.
func (t *Thread) loadCompiledType(f *frame, index uint32, initialize bool) *Class {
	if index == link.OwnClass {
		return f.method.Class
	}
	outermost := f.getOutermost()
	if stale := outermost.staleTypes; stale != nil && stale[f.dex.File.Type(index)] != nil {
		c := stale[f.dex.File.Type(index)]
		if initialize {
			t.InitClass(c)
		}
		return c
	}
	slots := t.getCompiledCache(f.dex)
	c := t.findCompiledType(f.dex, index)
	if c != nil && initialize && t.Process.rules.SeparatesClassInit {
		t.InitClass(c)
		return slots.types.set(index, c)
	}
	if c != nil && (!initialize || c.state == initialized) {
		return slots.types.set(index, c)
	}
	if p := t.Process; p.rules.ReferencesBootTypesDirectly() && p.linker.ResolveBootType(f.dex.link, index) != nil {
		return slots.types.set(index, t.resolveType(f.dex, f.method.Class, index, false))
	}
	c = f.dex.types.get(index)
	if c != nil && c.fromImage && t.Process.rules.LinksImageClasses {
		if initialize {
			t.InitClass(c)
		}
		return slots.types.set(index, c)
	}
	referrer, d := t.resolveInlinedMethod(f, true).Class, f.dex
	if t.Process.rules.LooksUpInlinedFrames() && referrer.Dex != d {
		d = referrer.Dex
		t.explainIndex(f, "type", d)
		if !d.File.HasIndex(dex.IndexType, index) {
			t.failTypeOutOfRange(d, index)
		}
	}
	c = t.resolveType(d, referrer, index, false)
	if initialize {
		t.InitClass(c)
	}
	if d == f.dex {
		slots.types.set(index, c)
	} else if t.Process.rules.BSS {
		if outermost.staleTypes == nil {
			outermost.staleTypes = map[string]*Class{}
		}
		outermost.staleTypes[f.dex.File.Type(index)] = c
	}
	return c
}
