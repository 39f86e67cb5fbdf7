package manifest

import (
	"bytes"
	"context"
	"debug/elf"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/fixtures"
	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"

	"github.com/patchproof/patchproof/schemes/internal/app"
)

// library is all that a scheme adds to each app: its SDK and its shim.
type library struct {
	classes   dex.Classes
	files     map[string][]byte
	manifests []string
	// jars contains the class files that the shim is compiled against.
	jars [][]byte
}

func (l *library) load(ctx context.Context, f *manifestFile, directory *schemeDirectory) error {
	l.files = map[string][]byte{}
	for i, name := range f.App.Libraries {
		if err := l.addLibrary(ctx, directory, name); err != nil {
			return wrapAtKey(formatItemKey("app.libraries", i), err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(f.App.Files)) {
		data, err := directory.readFile(f.App.Files[name])
		if err == nil {
			err = l.addFile(name, data)
		}
		if err != nil {
			return wrapAtKey("app.files", err)
		}
	}
	if err := l.addManifest(directory, f.App.Manifest); err != nil {
		return wrapAtKey("app.manifest", err)
	}
	if err := l.addShim(ctx, f, directory); err != nil {
		return err
	}
	if _, err := dex.Write(l.classes); err != nil {
		return wrapAtKey("app.libraries", err)
	} else if len(f.Hooks.Base) > 0 {
		return nil // it may generate the shim
	}
	return l.checkEntryPoints(f)
}

// addLibrary adds the file name, and detects its format from its content.
func (l *library) addLibrary(ctx context.Context, directory *schemeDirectory, name string) error {
	data, err := directory.readFile(name)
	if err != nil {
		return err
	}
	switch {
	case bytes.HasPrefix(data, []byte("dex\n")):
		err = l.addDex(data)
	case bytes.HasPrefix(data, []byte(elf.ELFMAG)):
		err = l.addNative(path.Base(normalizePath(name)), data)
	case bytes.HasPrefix(data, []byte("PK")):
		err = l.addArchive(ctx, data)
	default:
		err = errors.New("not a jar, an aar, a dex or a native library")
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func (l *library) addDex(data []byte) error {
	classes, err := dex.Read(data)
	if err != nil {
		return err
	}
	// A shim may come with the copy of the probe that it was compiled against.
	l.classes, err = dex.MergeClasses(l.classes, classes.Remove(isProbe))
	return err
}

func (l *library) addFile(name string, data []byte) error {
	if old, found := l.files[name]; found && !bytes.Equal(old, data) {
		return fmt.Errorf("the app already has another %s", name)
	}
	l.files[name] = data
	return checkEntry(name)
}

var abis = map[elf.Machine]string{
	elf.EM_386: "x86", elf.EM_X86_64: "x86_64", elf.EM_ARM: "armeabi-v7a", elf.EM_AARCH64: "arm64-v8a",
	elf.EM_RISCV: "riscv64",
}

func (l *library) addNative(name string, data []byte) error {
	file, err := elf.NewFile(bytes.NewReader(data))
	switch {
	case err != nil:
		return err
	case abis[file.Machine] == "":
		return fmt.Errorf("no ABI of Android has the machine %s", file.Machine)
	case !strings.HasPrefix(name, "lib") || !strings.HasSuffix(name, ".so"):
		return errors.New("the installer takes only libraries named lib*.so")
	}
	return l.addFile(path.Join("lib", abis[file.Machine], name), data)
}

// addManifest adds value, which is XML or the name of an XML file.
func (l *library) addManifest(directory *schemeDirectory, value string) (err error) {
	text := []byte(strings.TrimSpace(value))
	if len(text) == 0 {
		return nil
	} else if text[0] != '<' {
		if text, err = directory.readFile(string(text)); err != nil {
			return err
		}
	}
	root, err := parseAddition(text)
	if err != nil {
		return err
	}
	return l.addElement(root)
}

// addElement adds root, and reports at load time what would fail in every APK, such as an unknown attribute.
func (l *library) addElement(root *apk.Element) error {
	text := formatXML(root)
	root, err := apk.ParseXML([]byte(text))
	if err == nil {
		_, err = apk.EncodeManifest(root)
	}
	l.manifests = append(l.manifests, text)
	return err
}

// checkEntryPoints reports at load time what would otherwise crash every trial.
func (l *library) checkEntryPoints(f *manifestFile) error {
	for _, entry := range [][2]string{{"shim.class", f.Shim.Class}, {"app.application", f.App.Application}} {
		key, name := entry[0], entry[1]
		if name == "" {
			continue
		}
		class := l.classes.FindClass(dex.ToDescriptor(name))
		if class == nil {
			return newKeyError(key, "neither the shim nor a library has the class %s", name)
		}
		constructor := class.FindMethod("<init>", "()V")
		if !class.Access.HasAny(dex.AccPublic) || constructor == nil ||
			constructor.Access&(dex.AccPublic|dex.AccProtected) == 0 {
			return newKeyError(key, "%s must be public, with a public constructor without arguments", name)
		}
	}
	if shim := fixtures.ProbePackage + ".Shim"; !l.inherits(dex.ToDescriptor(f.Shim.Class), dex.ToDescriptor(shim)) {
		return newKeyError("shim.class", "%s does not implement %s", f.Shim.Class, shim)
	}
	if f.App.Application != "" && !l.inherits(dex.ToDescriptor(f.App.Application), "Landroid/app/Application;") {
		return newKeyError("app.application", "%s does not extend android.app.Application", f.App.Application)
	}
	return nil
}

// inherits reports whether the library's class name extends or implements ancestor, directly or not.
func (l *library) inherits(name, ancestor string) bool {
	return slices.ContainsFunc(app.ListSupertypes(l.classes, name), func(class *dex.Class) bool {
		return class.Super == ancestor || slices.Contains(class.Interfaces, ancestor)
	})
}

// buildAPK returns the APK of b with the library added. If both have a class or a file, the one in b is used.
func (l *library) buildAPK(b schemes.Build) ([]byte, error) {
	first, err := dex.Read(b.Dex[0])
	if err != nil {
		return nil, err
	}
	b.Dex = slices.Clone(b.Dex)
	if b.Dex[0], err = dex.Write(dex.OverlayClasses(l.classes, first)); err != nil {
		return nil, err
	}
	files := maps.Clone(l.files)
	maps.Copy(files, b.Files)
	b.Files = files
	for _, addition := range l.manifests {
		b = addToManifest(b, addition)
	}
	return b.APK()
}

func addToManifest(b schemes.Build, addition string) schemes.Build {
	return b.WithManifest(strings.ReplaceAll(addition, "${applicationId}", b.Package))
}

// parseAddition reads a <manifest> or an <application> as Gradle's merger does a library's: its
// relative class names start from its own package, and the app decides the SDK levels.
func parseAddition(text []byte) (*apk.Element, error) {
	root, err := apk.ParseXML(text)
	if err != nil {
		return nil, err
	}
	if root.Name == "application" {
		root = apk.NewElement("manifest").AddChildren(root)
	} else if root.Name != "manifest" {
		return nil, fmt.Errorf("the outer element must be <manifest> or <application>, not <%s>", root.Name)
	}
	root.Children = slices.DeleteFunc(root.Children, func(e *apk.Element) bool { return e.Name == "uses-sdk" })
	for _, application := range root.FindChildren("application") {
		for _, component := range application.Children {
			if name := component.GetAttr("android:name"); strings.HasPrefix(name, ".") && component.Name != "meta-data" {
				component.SetAttr("android:name", root.GetAttr("package")+name)
			}
		}
	}
	return root, nil
}

func isProbe(class *dex.Class) bool { return fixtures.IsProbeClass(class.Name) }
