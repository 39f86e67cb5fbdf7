// Package vm interprets dex code by the rules of package link.
//
// A [Platform] contains the immutable state that all processes of a release share: the boot classes, parsed dex
// files and compilations. A [Process] contains the statics, heap, resolution tables and threads. One thread of a
// process runs at a time, in a fixed order.
//
// A Java exception propagates as a Go panic, so native methods need no error checks; [Thread.Try] catches it.
// Process termination is also a panic, which nothing catches.
package vm

import (
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/link"
	"github.com/patchproof/patchproof/internal/model/oat"
)

// Access flags.
const (
	Public       = link.Public
	Private      = link.Private
	Protected    = link.Protected
	Static       = link.Static
	Final        = link.Final
	Synchronized = uint32(dex.AccSynchronized)
	Native       = uint32(dex.AccNative)
	Interface    = link.Interface
	Abstract     = link.Abstract
)

// Func is the body of a native method. It gets one Value for each argument, the receiver first,
// in a slice that is valid only during the call.
type Func func(t *Thread, a []Value) Value

// ClassDef declares a public boot class that has no fields or interfaces.
type ClassDef struct {
	Name, Super string
	Methods     []MethodDef
}

// MethodDef declares a native method. Sig has the form "length()I".
type MethodDef struct {
	Sig   string
	Flags uint32
	Func  Func
}

// Library is the boot class path.
type Library struct {
	// Classes and Dex define the classes. The first definition of a name is used.
	Classes []ClassDef
	Dex     [][]byte
	// Natives replaces methods of the classes in Dex. A key looks like "Ljava/lang/Foo;->bar(I)V".
	Natives map[string]Func
	// Real is link.Platform's Has. Using an API that only the real platform has terminates the
	// process; using one that neither has throws the usual linkage error.
	Real func(class, member string) bool
}

// Platform is one release with its boot classes. It is safe for concurrent use.
type Platform struct {
	API      int
	Compiler *oat.Compiler

	linker  *link.Linker
	boot    *bootClassPath
	natives map[*link.MethodDef]Func
}

// bootClassPath implements link.Platform.
type bootClassPath struct {
	declared map[string]*link.Def
	dex      []*link.Dex
	real     func(class, member string) bool
}

func (b *bootClassPath) Def(descriptor string) *link.Def {
	def := b.declared[descriptor]
	for i := 0; def == nil && i < len(b.dex); i++ {
		def = b.dex[i].FindDef(descriptor)
	}
	return def
}

func (b *bootClassPath) Has(class, member string) bool { return b.real != nil && b.real(class, member) }

// NewPlatform returns the platform of an API level.
func NewPlatform(api int, library Library) (*Platform, error) {
	rules, _ := link.GetRules(api)
	if levels := apilevel.Recorded(); !slices.Contains(levels, api) {
		return nil, fmt.Errorf("the built-in runtime models API %s, not %d: use emulator:%[2]d", apilevel.Format(levels), api)
	}
	p := &Platform{
		API: api, natives: make(map[*link.MethodDef]Func, len(library.Natives)),
		boot: &bootClassPath{declared: map[string]*link.Def{}, real: library.Real},
	}
	for i, data := range library.Dex {
		file, err := dex.Parse(data)
		if err != nil {
			return nil, fmt.Errorf("boot dex %d: %w", i, err)
		}
		p.boot.dex = append(p.boot.dex, link.NewDex(file, file.Checksum(), false))
	}
	for key, body := range library.Natives {
		class, method, _ := strings.Cut(key, "->")
		name, sig := splitSignature(method)
		def := p.boot.Def(class)
		for i := 0; def != nil && i < len(def.MethodDefs); i++ {
			if m := &def.MethodDefs[i]; m.Name == name && m.Sig == sig {
				p.natives[m] = body
			}
		}
	}
	for _, class := range slices.Backward(library.Classes) {
		p.declareClass(class)
	}
	if p.boot.Def(link.Object) == nil {
		return nil, fmt.Errorf("the library does not define %s", link.Object)
	}
	p.linker = link.NewLinker(rules, p.boot)
	p.Compiler = oat.NewCompiler(p.linker)
	return p, nil
}

func (p *Platform) declareClass(class ClassDef) {
	def := &link.Def{Name: class.Name, SuperName: class.Super, Flags: Public}
	def.MethodDefs = make([]link.MethodDef, len(class.Methods))
	for i, m := range class.Methods {
		name, sig := splitSignature(m.Sig)
		def.MethodDefs[i] = link.NewMethodDef(name, sig, m.Flags)
		p.natives[&def.MethodDefs[i]] = m.Func
	}
	p.boot.declared[class.Name] = def
}

// splitSignature splits "name(params)result" before the parenthesis.
func splitSignature(method string) (name, sig string) {
	i := max(strings.IndexByte(method, '('), 0)
	return method[:i], method[i:]
}

// ToDescriptor turns a name in the form of Class.getName into a descriptor.
func ToDescriptor(name string) string {
	if strings.HasPrefix(name, "[") {
		return strings.ReplaceAll(name, ".", "/")
	}
	return dex.ToDescriptor(name)
}

// ToJavaName turns a descriptor into the form of Class.getName.
func ToJavaName(descriptor string) string {
	if strings.HasPrefix(descriptor, "[") {
		return strings.ReplaceAll(descriptor, "/", ".")
	}
	return dex.ToJavaName(descriptor)
}
