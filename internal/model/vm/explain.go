package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/probelog"
	"github.com/patchproof/patchproof/internal/model/link"
)

// An explanation is logged once, when stale code runs. It does not affect execution.

// maxLoggedKeys limits Process.logged. Beyond it, no new explanation is logged.
const maxLoggedKeys = 1 << 14

func (p *Process) markLogged(key any) bool {
	if p.logged[key] || len(p.logged) >= maxLoggedKeys {
		return false
	}
	p.logged[key] = true
	return true
}

func (p *Process) logExplanation(format string, args ...any) {
	p.lastExplanation = fmt.Sprintf(format, args...)
	if p.markLogged(p.lastExplanation) {
		p.Host.Log('I', probelog.ExplanationTag, p.lastExplanation)
	}
}

func getSimpleName(descriptor string) string {
	name := link.FormatTypeName(descriptor)
	return name[strings.LastIndexByte(name, '.')+1:]
}

func formatMember(owner *link.Class, name string) string {
	return getSimpleName(owner.Name) + "." + name
}

func (f *frame) formatMethod() string { return formatMember(f.method.Class.link, f.method.Name) }

// findRedefinition returns the latest dex file, opened after d, that defines class with another body for m, or
// with other members if m is nil.
func (p *Process) findRedefinition(d *Dex, class *link.Class, m *link.MethodDef) *Dex {
	for i := len(p.dex) - 1; i >= 0 && p.dex[i] != d; i-- {
		other := p.dex[i]
		if def := other.link.FindDef(class.Name); def != nil && other.link != d.link &&
			link.HasDifference(class.Def, def, m) {
			return other
		}
	}
	return nil
}

// invalidateShadowedMethods resets the methods of the loaded classes that group redefines, so that their next call
// logs an explanation.
func (p *Process) invalidateShadowedMethods(group []*Dex) {
	for _, loader := range p.loaders {
		for name, c := range loader.classes {
			for _, d := range group {
				if _, shadows := d.File.FindClass(name); !shadows || c.link == nil || c.link.IsBoot {
					continue
				}
				for _, m := range c.methods {
					if m != nil {
						m.ready = false
					}
				}
			}
		}
	}
}

func (p *Process) explainShadowed(c *Class, def *link.MethodDef) {
	if c.Dex == nil || c.link.IsBoot {
		return
	}
	other := p.findRedefinition(c.Dex, c.link, def)
	format := "`%s` was loaded from %s before %s was opened"
	switch {
	case other == nil:
		return
	case c.fromImage:
		format = "`%s` came from the app image of %s, before %s could replace it"
	case c.dexOpen > slices.Index(p.dex, other):
		format = "`%s` was loaded from %s, which its loader searches before %s"
	}
	p.logExplanation(format, getSimpleName(c.Name), c.Dex.getBaseName(), other.getBaseName())
}

// inlinedSite is a key for markLogged. It includes the dex count, because a new dex file can make the site
// stale.
type inlinedSite struct {
	site *link.Site
	dex  int
}

func (t *Thread) explainInlined(body *frame, site *link.Site) {
	p := t.Process
	if len(p.opened) < 2 || !p.markLogged(inlinedSite{site, len(p.dex)}) {
		return
	}
	// The copy is stale if its loader or a later dex file has another version of the method.
	m, current := site.Method, body.method.Class.Loader.FindLoadedClass(site.Method.Owner.Name)
	replaced := current != nil && current.Dex != nil && current.link.Def != m.Owner.Def &&
		link.HasDifference(m.Owner.Def, current.link.Def, m.MethodDef)
	if replaced || p.findRedefinition(body.dex, m.Owner, m.MethodDef) != nil {
		p.logExplanation("`%s` contains an inlined copy of `%s` from %s", body.formatMethod(),
			formatMember(m.Owner, m.Name), body.dex.getBaseName())
	}
}

func (t *Thread) explainIndex(f *frame, kind string, d *Dex) {
	m := f.plan.Method
	t.Process.logExplanation("the copy of `%s` inlined into `%s` uses a %s index of %s, which the runtime resolves in %s",
		formatMember(m.Owner, m.Name), f.formatMethod(), kind, f.dex.getBaseName(), d.getBaseName())
}

func (t *Thread) explainSlot(f *frame, site *link.Site, class *Class, found *Method) {
	if class == t.Process.invalidClass {
		return
	}
	table, slot, now := "vtable", site.Method.Slot, "nothing"
	if site.Binding == link.IMTSlot {
		table, slot = "interface table", int(site.Index)
	}
	if found != nil {
		now = "`" + formatMember(found.Class.link, found.Name) + "`"
	}
	t.Process.logExplanation("`%s` calls `%s` through %s slot %d, as compiled for %s, but the slot contains %s",
		f.formatMethod(), formatMember(site.Method.Owner, site.Method.Name), table, slot, f.dex.getBaseName(), now)
}

// explainOffset logs an explanation if the compiled offset of expected belongs to another field in class.
func (t *Thread) explainOffset(f *frame, expected *link.Field, class *Class) {
	static, now := expected.Flags&Static, "no field"
	for c := class.link; c != nil && (c == class.link || static == 0); c = c.Super {
		for i := range c.Fields {
			field := &c.Fields[i]
			end := field.Offset + t.Process.rules.GetFieldWidth(field.Type)
			if field.Flags&Static != static || expected.Offset < field.Offset || expected.Offset >= end {
				continue
			}
			if field.Name == expected.Name && field.Offset == expected.Offset {
				return
			}
			now = "`" + formatMember(c, field.Name) + "`"
		}
	}
	if class != t.Process.invalidClass {
		t.Process.logExplanation("`%s` accesses `%s` at offset %d, as compiled for %s, but that offset contains %s",
			f.formatMethod(), formatMember(expected.Owner, expected.Name), expected.Offset, f.dex.getBaseName(), now)
	}
}
