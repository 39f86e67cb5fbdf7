// Package loader contains the code that the reference schemes run inside the app. All of it is built
// into one dex, and an app gets only the classes that its scheme can reach.
package loader

import (
	"crypto/rsa"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
)

//go:generate go run ../../../internal/android/javac/gen --uses ../../../fixtures/probe loader.dex java ../../policy/java ../../prepend/java ../../hackclass/java ../../preresolve/java ../../parentloader/java ../../mergeddex/java ../../strippeddex/java ../../dexslice/java ../../redirect/java ../../dispatchtable/java ../../methodswap/java ../../methodhook/java

// Package begins the Java name of each class.
const Package = "patchproof.loader."

//go:embed loader.dex
var file []byte

var library = sync.OnceValues(func() (dex.Classes, error) { return dex.Read(file) })

// classDependencies maps each class of the library to the classes that it references.
var classDependencies = sync.OnceValue(func() map[*dex.Class][]string {
	all, _ := library()
	used := map[*dex.Class][]string{}
	for _, class := range all {
		used[class] = ListReferences(class)
	}
	return used
})

// FormatDescriptor returns the descriptor of the loader class with the simple name.
func FormatDescriptor(name string) string { return dex.ToDescriptor(Package + name) }

// AddClasses returns classes plus the library classes in names and their dependencies, with Stamp filled for base.
func AddClasses(classes dex.Classes, base schemes.Build, names ...string) (dex.Classes, error) {
	all, err := library()
	if err != nil {
		return nil, err
	}
	var added dex.Classes
	var addClass func(descriptor string)
	addClass = func(descriptor string) {
		class := all.FindClass(descriptor)
		if class == nil || added.FindClass(descriptor) != nil || classes.FindClass(descriptor) != nil {
			return
		}
		added = append(added, class)
		if descriptor == FormatDescriptor("Stamp") {
			added[len(added)-1] = fillStampClass(class, base)
		}
		for _, used := range classDependencies()[class] {
			addClass(used)
		}
	}
	for _, name := range names {
		addClass(FormatDescriptor(name))
	}
	return slices.Concat(classes, added), nil
}

// ListReferences lists the classes that a class names, itself included.
func ListReferences(class *dex.Class) []string {
	used := map[string]bool{}
	// A rewrite that changes nothing stores nothing, so the class may be shared.
	class.Rewrite(dex.Rewriter{Type: func(descriptor string) string {
		used[descriptor] = true
		return descriptor
	}})
	return slices.Sorted(maps.Keys(used))
}

// fillStampClass fills in the Stamp class. With a key that is not RSA the app can verify no patch.
func fillStampClass(class *dex.Class, base schemes.Build) *dex.Class {
	values := map[string]string{"{base}": ComputeBaseID(base)}
	if key, ok := base.Key.Signer.Public().(*rsa.PublicKey); ok {
		values["{modulus}"], values["{exponent}"] = key.N.Text(16), strconv.FormatInt(int64(key.E), 16)
	}
	class = class.Clone()
	class.Rewrite(dex.Rewriter{String: func(word string) string { return values[word] }})
	return class
}

// ComputeBaseID hashes the content of base, so that bases with the same version code differ too.
func ComputeBaseID(base schemes.Build) string {
	sum := sha256.New()
	fmt.Fprintln(sum, base.Package, base.VersionCode)
	for _, data := range base.Dex {
		sum.Write(data)
	}
	for _, name := range slices.Sorted(maps.Keys(base.Files)) {
		fmt.Fprintln(sum, name, len(base.Files[name]))
		sum.Write(base.Files[name])
	}
	return fmt.Sprintf("%x", sum.Sum(nil)[:12])
}

// IsSubclass reports whether one class of the library is a subclass of another, by their simple names.
func IsSubclass(name, super string) bool {
	all, _ := library()
	for class := all.FindClass(FormatDescriptor(name)); class != nil; class = all.FindClass(class.Super) {
		if class.Super == FormatDescriptor(super) {
			return true
		}
	}
	return false
}
