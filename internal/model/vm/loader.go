package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/model/link"
)

const (
	errNoClass  = "Ljava/lang/NoClassDefFoundError;"
	errNotFound = "Ljava/lang/ClassNotFoundException;"
	errChange   = "Ljava/lang/IncompatibleClassChangeError;"
	errAccess   = "Ljava/lang/IllegalAccessError;"
	errVerify   = "Ljava/lang/VerifyError;"
)

// Loader is the runtime's state for a class loader.
type Loader struct {
	Object  *Object // nil for the boot loader
	classes map[string]*Class
}

// GetLoader returns the loader of a java.lang.ClassLoader, or the boot loader for nil.
func (p *Process) GetLoader(o *Object) *Loader {
	if o == nil {
		return p.Boot
	}
	if p.loaders[o] == nil {
		p.loaders[o] = &Loader{Object: o, classes: map[string]*Class{}}
	}
	return p.loaders[o]
}

// FindLoadedClass returns a class that an app's loader has already loaded, or nil.
func (l *Loader) FindLoadedClass(descriptor string) *Class {
	if c := l.classes[descriptor]; c != nil && c.isVisibleByName() {
		return c
	}
	return nil
}

// isVisibleByName reports whether a lookup by name may return c. A dex cache slot that contains c stays valid.
func (c *Class) isVisibleByName() bool {
	return c.state >= loaded && (c.state != failed || c.process.rules.FindsFailedClasses)
}

func (p *Process) getBootClass(from *link.Class) *Class {
	if from == nil {
		return nil
	}
	if from.Elem != nil {
		return p.getArrayClass(p.getBootClass(from.Elem))
	}
	c := p.bootClasses.get(uint32(from.BootID))
	if c == nil {
		c = p.bootClasses.set(uint32(from.BootID), p.newClassWithBootSupertypes(from))
		c.state, c.Dex = verified, p.getBootDex(from.Dex)
	}
	return c
}

func (p *Process) newClassWithBootSupertypes(from *link.Class) *Class {
	c := &Class{Name: from.Name, Flags: from.Flags, Loader: p.Boot, link: from, process: p}
	c.Super, c.Interfaces = p.getBootClass(from.Super), make([]*Class, len(from.Interfaces))
	for i, k := range from.Interfaces {
		c.Interfaces[i] = p.getBootClass(k)
	}
	return c
}

func (p *Process) getArrayClass(elem *Class) *Class {
	if elem.array == nil {
		c := p.newClassWithBootSupertypes(p.linker.GetArrayClass(elem.link))
		c.state, c.Elem, c.Loader = initialized, elem, elem.Loader
		elem.array = c
	}
	return elem.array
}

// maxDimensions is the dex format's limit.
const maxDimensions = 255

// GetArrayClass returns the class of arrays of elem.
func (t *Thread) GetArrayClass(elem *Class) *Class {
	if elem.Name == "V" || strings.LastIndexByte(elem.Name, '[') >= maxDimensions-1 {
		t.Throw(errNoClass, "[%s", elem.Name)
	}
	return t.Process.getArrayClass(elem)
}

// FindBootClass returns a boot class, or nil if the real platform has none by that name.
func (t *Thread) FindBootClass(descriptor string) *Class {
	c := t.Process.getBootClass(t.Process.linker.FindBootClass(descriptor))
	if c != nil && c.link.Opaque {
		t.ExitForMissingAPI(link.FormatTypeName(descriptor))
	}
	return c
}

// RequireBootClass returns a boot class that must exist.
func (t *Thread) RequireBootClass(descriptor string) *Class {
	c := t.FindBootClass(descriptor)
	if c == nil {
		t.ExitForMissingAPI(link.FormatTypeName(descriptor))
	}
	return c
}

// FindClass loads a class through a loader, without initializing it. It throws what loadClass throws.
func (t *Thread) FindClass(loader *Loader, descriptor string) *Class {
	c := t.findClass(loader, descriptor)
	if c.link.Opaque {
		t.ExitForMissingAPI(link.FormatTypeName(descriptor))
	}
	return c
}

// findClass may return an opaque class: referencing an unimplemented class is allowed, using it is not.
func (t *Thread) findClass(loader *Loader, descriptor string) *Class {
	p := t.Process
	if c := loader.classes[descriptor]; c != nil && (c.state != failed || !p.rules.Dalvik) {
		return t.waitUntilLinked(c)
	}
	elem, isArray := strings.CutPrefix(descriptor, "[")
	if isArray && len(descriptor)-len(strings.TrimLeft(elem, "[")) <= maxDimensions {
		return t.GetArrayClass(t.findElementClass(loader, elem))
	}
	from := p.linker.FindBootClass(descriptor)
	if from != nil && (from.Opaque || from.IsPrimitive() || loader.delegatesToBootFirst()) {
		return p.getBootClass(from)
	}
	if loader == p.Boot || !strings.HasPrefix(descriptor, "L") {
		t.Throw(errNotFound, "%s", ToJavaName(descriptor))
	}
	name := ToJavaName(descriptor)
	found := t.CallVirtual(loader.Object, "loadClass(Ljava/lang/String;)Ljava/lang/Class;", Ref(t.NewString(name))).Ref
	if found == nil {
		p.nullLoaded = t.NewThrowable(errNull, "ClassLoader.loadClass returned null for "+name)
		t.ThrowObject(p.nullLoaded)
	}
	c := found.AsClass()
	if p.rules.RecordsInitiators && loader.classes[descriptor] == nil {
		loader.classes[descriptor] = c
	}
	return c
}

// findElementClass follows ClassLinker::CreateArrayClass, which accepts an element class that failed.
func (t *Thread) findElementClass(loader *Loader, descriptor string) (c *Class) {
	if thrown := t.Try(func() { c = t.findClass(loader, descriptor) }); thrown != nil {
		c = loader.classes[descriptor]
		if c == nil || c.state == loading || t.Process.rules.Dalvik {
			t.ThrowObject(thrown)
		}
	}
	return c
}

// delegatesToBootFirst reports whether l and its parents are platform classes. Loading a boot class through l then
// runs no app code, and can be skipped.
func (l *Loader) delegatesToBootFirst() bool {
	o := l.Object
	for i := 0; i < link.MaxHierarchy && o != nil && o.Class.link.IsBoot; i++ {
		o = o.GetField("parent").Ref
	}
	return o == nil
}

// waitUntilLinked blocks while another thread links c, and throws if linking failed.
func (t *Thread) waitUntilLinked(c *Class) *Class {
	if c.state == loading {
		if c.owner == t {
			t.Throw("Ljava/lang/ClassCircularityError;", "%s", c)
		}
		t.Block(func() bool { return c.state != loading }, Forever)
	}
	if !c.isVisibleByName() {
		t.throwEarlierFailure(c, false)
	}
	return c
}

// throwEarlierFailure follows ThrowEarlierClassFailure.
func (t *Thread) throwEarlierFailure(c *Class, wrap bool) {
	p, name := t.Process, link.FormatTypeName(c.Name)
	if p.rules.Dalvik {
		p.log('I', "Rejecting re-init on previously-failed class %s", c.Name)
	} else {
		p.log('I', "Rejecting re-init on previously-failed class java.lang.Class<%s>", name)
	}
	switch first := c.failure.Class; {
	case p.rules.RethrowsFailure && !wrap:
		t.ThrowObject(c.failure)
	case p.rules.RethrowsFailure:
		t.throwWithCause(errNoClass, name, c.failure)
	case c.rejected, !p.rules.Dalvik && first.link.IsBoot && first.Name != errInitializer:
		t.Throw(first.Name, "%s", name)
	}
	t.Throw(errNoClass, "%s", name)
}

// DefineClass defines a class of d in a loader. It returns nil if d has no such class.
func (t *Thread) DefineClass(loader *Loader, d *Dex, descriptor string) *Class {
	def := d.link.FindDef(descriptor)
	if def == nil {
		return nil
	}
	if c := loader.classes[descriptor]; c != nil {
		return t.waitUntilLinked(c)
	}
	p := t.Process
	t.registerDexFile(d, loader)
	c := &Class{Name: def.Name, Flags: def.Flags, Loader: loader, Dex: d, process: p, owner: t, dexOpen: len(p.dex)}
	c.preverified = p.rules.Dalvik && d.getStatus(def) == link.Verified
	loader.classes[def.Name] = c
	c.failure = t.Try(func() { t.linkClass(c, def) })
	if c.failure != nil {
		c.Super, c.Interfaces, c.link = t.RequireBootClass(link.Object), nil, p.linker.NewErroneousClass(def)
		c.state = unlinkable
		if p.rules.Dalvik {
			p.log('W', "Link of class '%s' failed", def.Name)
			delete(loader.classes, def.Name)
		}
		t.ThrowObject(c.failure)
	}
	c.state = loaded
	return c
}

// registerDexFile follows ClassLinker::RegisterDexFile.
func (t *Thread) registerDexFile(d *Dex, loader *Loader) {
	if t.Process.rules.OneLoaderPerDex && d.loader != nil && d.loader != loader {
		t.Throw("Ljava/lang/InternalError;", "Attempt to register dex file %s with multiple class loaders", d.Location)
	}
	d.loader = loader
}

// linkClass follows dvmLinkClass and ClassLinker::LoadSuperAndInterfaces.
func (t *Thread) linkClass(c *Class, def *link.Def) {
	var super *link.Class
	if def.SuperName != "" {
		c.Super = t.resolveType(c.Dex, c, def.Source.Super, true)
		// Only a slot that was filled before the class failed can give such a superclass.
		if !t.Process.rules.Dalvik && !c.Super.isVisibleByName() {
			t.raiseAbort("Check failed: super_class->IsResolved()", "%s extends %s, which has failed", c, c.Super)
		}
		super = c.Super.link
		t.checkStructure(c, c.Super)
	}
	interfaces := make([]*link.Class, len(def.InterfaceNames))
	indexes, _ := c.Dex.File.ReadInterfaces(def.Source) // Link reports the error
	for i, name := range def.InterfaceNames {
		k := t.resolveType(c.Dex, c, indexes.At(i), true)
		if k.Flags&Public == 0 && !c.IsSamePackage(k) {
			t.Throw(errAccess, "Interface %s implemented by class %s is inaccessible", link.FormatTypeName(name), c)
		}
		c.Interfaces, interfaces[i] = append(c.Interfaces, k), k.link
	}
	var err *link.Error
	c.link, err = t.Process.linker.Link(def, super, interfaces, c.Super != nil && c.Super.Loader != c.Loader)
	if err != nil {
		t.Throw(err.Class, "%s", err.Message)
	}
}

// checkStructure follows CheckSuperClassChange.
func (t *Thread) checkStructure(c, super *Class) {
	if !t.Process.rules.StructuralCheck || super.link.IsBoot || super.Dex == nil {
		return
	}
	ownOat, superOat, compiled := c.Dex.code, super.Dex.code, c.Dex.link.FindDef(super.Name)
	if ownOat.Compilation == nil || superOat.Compilation == nil || ownOat == superOat || compiled == nil {
		return
	}
	if change := link.FindStructuralChange(compiled, super.link.Def); change != "" {
		message := fmt.Sprintf("Structural change of %s is hazardous (%s at compile time, %s at runtime): %s",
			super, ownOat.Oat, superOat.Oat, change)
		t.Process.log('W', "Incompatible structural change detected: %s", message)
		t.Process.logExplanation("`%s` was compiled against the `%s` of %s, but resolves to one with other members in %s",
			getSimpleName(c.Name), getSimpleName(super.Name), c.Dex.getBaseName(), super.Dex.getBaseName())
		t.Throw(errChange, "%s", message)
	}
}

// loadImage follows ClassLinker::AddImageSpace: the image's classes join the loader as they were
// linked at compile time, before any code of the app has run.
func (t *Thread) loadImage(loader *Loader, group []*Dex) {
	p, image := t.Process, group[0].code.Image
	if slices.ContainsFunc(image, func(from *link.Class) bool { return loader.classes[from.Name] != nil }) {
		return
	}
	find := func(from *link.Class) *Class {
		if from.IsBoot {
			return p.getBootClass(from)
		}
		return loader.classes[from.Name]
	}
	for _, from := range image {
		c := &Class{
			Name: from.Name, Flags: from.Flags, Super: find(from.Super), Loader: loader, Dex: group[0].findSibling(from.Dex),
			link: from, process: p, state: loaded, fromImage: true,
		}
		for _, k := range from.Interfaces {
			c.Interfaces = append(c.Interfaces, find(k))
		}
		loader.classes[c.Name] = c
		for _, d := range group {
			if index, ok := d.File.FindType(c.Name); ok {
				d.types.set(index, c)
			}
		}
	}
	for _, d := range group {
		t.registerDexFile(d, loader)
	}
}
