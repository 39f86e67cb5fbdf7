package check

import (
	"slices"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/android/bootclasspath"
	"github.com/patchproof/patchproof/internal/model/link"
)

// findRecordLevel returns the level of package bootclasspath whose names are used for api.
func findRecordLevel(api int) int {
	if api == apilevel.KitKatWatch {
		return apilevel.KitKat
	}
	position, _ := slices.BinarySearch(bootclasspath.Levels, api)
	return bootclasspath.Levels[min(position, len(bootclasspath.Levels)-1)]
}

// bootPlatform is a link.Platform backed by the names in package bootclasspath.
type bootPlatform struct {
	recordLevel int
	isAppClass  func(class string) bool // the base or the patch defines class
}

var bootDefs sync.Map // *bootclasspath.Class to *link.Def

// Def implements link.Platform.
func (b bootPlatform) Def(descriptor string) *link.Def {
	class := bootclasspath.LookupClass(b.recordLevel, descriptor)
	if class == nil {
		return nil
	}
	if def, ok := bootDefs.Load(class); ok {
		return def.(*link.Def)
	}
	def := &link.Def{Name: class.Name, SuperName: class.Super, InterfaceNames: class.Interfaces,
		Flags: class.Flags & 0xffff}
	if class.Name != link.Object { // whose fields are the object header
		for _, f := range class.Fields {
			def.FieldDefs = append(def.FieldDefs, link.FieldDef{Name: f.Name, Type: f.Type, Flags: f.Flags})
		}
	}
	def.MethodDefs = mapSlice(class.Methods, func(m bootclasspath.Member) link.MethodDef {
		return link.NewMethodDef(m.Name, m.Type, m.Flags)
	})
	stored, _ := bootDefs.LoadOrStore(class, def)
	return stored.(*link.Def)
}

// preloadBootClasses decompresses the packages that nearly every app needs. It can run while the app is read.
func preloadBootClasses() {
	for _, class := range []string{
		link.Object, "Landroid/app/Activity;", "Landroid/content/Context;", "Landroid/view/View;", "Ljava/util/List;",
		"Landroid/os/Bundle;", "Ljava/io/File;",
	} {
		bootPlatform{recordLevel: findRecordLevel(apilevel.Max())}.Def(class)
	}
}

// Has implements link.Platform. Above the recorded framework, a class in a platform package that the app does not
// define is assumed to be newer API.
func (b bootPlatform) Has(class, member string) bool {
	if member != "" {
		return bootclasspath.HasSymbol(b.recordLevel, class, member)
	}
	return b.recordLevel > bootclasspath.NewestFramework && hasPlatformName(class) && !b.isAppClass(class)
}

// mayInheritNewerMember reports whether class inherits the member name from a platform that is newer than the record.
// typ is a field's type or a method's proto.
func mayInheritNewerMember(class *link.Class, name, typ string) bool {
	return slices.ContainsFunc(append(listAllSupertypes(class), class), func(c *link.Class) bool {
		return c.IsBoot && name != "<init>" && bootclasspath.FindMemberLevel(c.Name, name, typ, apilevel.Max()) > 0
	})
}

func hasPlatformName(class string) bool {
	isIn := func(packages ...string) bool {
		return slices.ContainsFunc(packages, func(p string) bool { return strings.HasPrefix(class, p) })
	}
	return isIn("Landroid/", "Ljava/", "Ldalvik/", "Lorg/apache/http/") &&
		!isIn("Landroid/support/", "Landroid/arch/", "Landroid/databinding/")
}

func newLinker(rules *link.Rules, inputs ...*dexInput) *link.Linker {
	return link.NewLinker(rules, bootPlatform{findRecordLevel(rules.API), func(class string) bool {
		return slices.ContainsFunc(inputs, func(s *dexInput) bool { return s.Defines(class) })
	}})
}
