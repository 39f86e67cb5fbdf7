package classlib

import (
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/android/apifilter"
	"github.com/patchproof/patchproof/internal/android/bootclasspath"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/guest/framework"
	"github.com/patchproof/patchproof/internal/model/vm"
)

func TestDexFilesAreUpToDate(t *testing.T) {
	for _, name := range []string{"core.dex", "release.dex"} {
		if err := javac.CheckUpToDate(name); err != nil {
			t.Error(err)
		}
	}
}

// classPath is the library's classes by descriptor.
type classPath map[string]*dex.Class

func loadClassPath(t *testing.T, files ...[]byte) classPath {
	t.Helper()
	classes, err := dex.Read(files...)
	if err != nil {
		t.Fatal(err)
	}
	path := classPath{}
	for _, c := range classes {
		path[c.Name] = c
	}
	for _, def := range buildExceptionClasses() {
		c := dex.NewClass(def.Name, def.Super)
		for _, m := range def.Methods {
			proto := dex.Proto(strings.TrimPrefix(m.Sig, "<init>"))
			c.Methods = append(c.Methods, &dex.Method{Name: "<init>", Proto: proto, Access: dex.AccPublic})
		}
		path[c.Name] = c
	}
	return path
}

func (path classPath) canResolve(class string, has func(*dex.Class) bool) bool {
	c := path[class]
	return c != nil && (has(c) || slices.ContainsFunc(append([]string{c.Super}, c.Interfaces...), func(super string) bool {
		return path.canResolve(super, has)
	}))
}

// javac compiles the library against the SDK, so it would not notice a call to what is left out.
func TestLibraryAndFrameworkReferencesResolve(t *testing.T) {
	path := loadClassPath(t, coreDex, releaseDex, framework.Dex)
	for _, c := range path {
		c.VisitRefs(func(ref dex.Ref) {
			found := true
			switch ref := ref.(type) {
			case dex.MethodRef:
				found = ref.Class[0] == '[' || path.canResolve(ref.Class, func(c *dex.Class) bool {
					return c.FindMethod(ref.Name, ref.Proto) != nil && (ref.Name != "<init>" || c.Name == ref.Class)
				})
			case dex.FieldRef:
				found = path.canResolve(ref.Class, func(c *dex.Class) bool { return c.FindField(ref.Name) != nil })
			}
			if !found {
				t.Errorf("%s uses %s", c.Name, ref)
			}
		})
		for _, super := range append([]string{c.Super}, c.Interfaces...) {
			if super != "" && path[super] == nil {
				t.Errorf("%s extends %s", c.Name, super)
			}
		}
	}
}

func TestNativeMethodsAndBodiesMatch(t *testing.T) {
	declared := map[string]bool{}
	for _, c := range loadClassPath(t, coreDex, releaseDex) {
		for _, m := range c.Methods {
			if !m.Access.HasAny(dex.AccNative) {
				continue
			}
			class, short := vm.ToJavaName(c.Name), m.Name+"("+m.Proto.GetShorty()[1:]+")"
			declared[class+"."+m.Name], declared[class+"."+short] = true, true
			if loadNatives()[class][m.Name] == nil && loadNatives()[class][short] == nil {
				t.Errorf("%s has no body", m.ToRef(c))
			}
		}
	}
	for class, own := range loadNatives() {
		for name := range own {
			if !declared[class+"."+name] {
				t.Errorf("no class declares %s.%s", class, name)
			}
		}
	}
}

func hasPlatformMember(api int, class, member string) bool {
	c := bootclasspath.LookupClass(api, class)
	return c != nil && (bootclasspath.HasSymbol(api, class, member) ||
		slices.ContainsFunc(append([]string{c.Super}, c.Interfaces...), func(super string) bool {
			return hasPlatformMember(api, super, member)
		}))
}

// Code that would not link on a device must not link here, and a loader that probes for a private
// member must get that release's answer.
func TestLibraryIsSubsetOfPlatformAPI(t *testing.T) {
	for _, api := range bootclasspath.Levels {
		release, err := apifilter.FilterDex(releaseDex, api)
		if err != nil {
			t.Fatal(err)
		}
		for name, c := range loadClassPath(t, coreDex, release) {
			if bootclasspath.LookupClass(api, name) == nil {
				if c.Access.HasAny(dex.AccPublic) && !strings.HasPrefix(name, "Lpatchproof/") {
					t.Errorf("API %d has no %s", api, name)
				}
				continue
			}
			probed := strings.HasPrefix(name, "Ldalvik/")
			for _, f := range c.Fields {
				if (probed || f.Access.HasAny(dex.AccPublic|dex.AccProtected)) && !hasPlatformMember(api, name, f.Name) {
					t.Errorf("API %d has no %s", api, f.ToRef(c))
				}
			}
			for _, m := range c.Methods {
				visible := m.Access.HasAny(dex.AccPublic|dex.AccProtected) && !m.Access.HasAny(dex.AccSynthetic) ||
					strings.HasPrefix(m.Name, "make")
				generatedCodeCalls := name == proxyType && m.Name == "dispatch"
				if visible && !generatedCodeCalls && !hasPlatformMember(api, name, m.Name+string(m.Proto)) {
					t.Errorf("API %d has no %s", api, m.ToRef(c))
				}
			}
		}
	}
}
