// Package pack writes the files that the reference schemes deliver.
package pack

import (
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/schemes"
	"github.com/patchproof/patchproof/schemes/internal/app"
	"github.com/patchproof/patchproof/schemes/internal/loader"
)

// Zip contains the entries of a patch, by name.
type Zip map[string][]byte

// BuildJar packs classes as an unsigned patch.
func BuildJar(classes dex.Classes) (schemes.Patch, error) {
	z := Zip{}
	if err := z.AddDex(app.FormatDexName(0), classes); err != nil {
		return schemes.Patch{}, err
	}
	return z.BuildPatch()
}

// BuildDiffs calls add for each dex file of the fixed build, and lists their names in the entry "dex".
func BuildDiffs(fix app.Fix, add func(Zip, app.DexPair) error) (Zip, error) {
	files, err := fix.BuildDexPairs()
	if err != nil {
		return nil, err
	}
	z := Zip{}
	var names []string
	for _, file := range files {
		if err := add(z, file); err != nil {
			return nil, fmt.Errorf("diff of %s: %w", file.Name, err)
		}
		names = append(names, file.Name)
	}
	z.AddLines("dex", names)
	return z, nil
}

// NewIndexClass makes the class from which the loader's Index reads these lines.
func NewIndexClass(lines []string) *dex.Class {
	class := dex.NewClass("Lpatchproof/patch/Index;", "")
	class.AddMethod("text", "()Ljava/lang/String;", dex.AccPublic|dex.AccStatic, 1, func(b *dex.Builder) {
		b.EmitRef(dex.OpConstString, 0, dex.StringRef(strings.Join(lines, "\n")))
		b.EmitReturn("Ljava/lang/String;", 0)
	})
	return class
}

// AddDex adds classes as one dex.
func (z Zip) AddDex(name string, classes dex.Classes) (err error) {
	z[name], err = dex.Write(classes)
	return err
}

// AddLines adds lines as the text file name.
func (z Zip) AddLines(name string, lines []string) { z[name] = []byte(strings.Join(lines, "\n")) }

// AddFiles adds the fixed build's version of each named file that it has.
func (z Zip) AddFiles(fix app.Fix, names []string) {
	for _, name := range names {
		if data, ok := fix.Fixed.Build.Files[name]; ok {
			z["files/"+name] = data
		}
	}
}

// AddResources adds what the loader's ResourceSwap needs, if the fix changes a resource.
func (z Zip) AddResources(fix app.Fix) {
	changed := fix.ListChangedFiles(false)
	if len(changed) == 0 {
		return
	}
	z.AddFiles(fix, changed)
	all := slices.DeleteFunc(slices.Sorted(maps.Keys(fix.Fixed.Build.Files)), app.IsNative)
	// An AssetManager takes no archive without a manifest.
	z.AddLines("resources", append(all, "AndroidManifest.xml"))
}

// BuildPatch packs the entries, unsigned.
func (z Zip) BuildPatch() (schemes.Patch, error) {
	var entries []apk.Entry
	for _, name := range slices.Sorted(maps.Keys(z)) {
		entries = append(entries, apk.Entry{Name: name, Data: z[name]})
	}
	data, err := apk.PackJar(entries, nil)
	return schemes.Patch{Extension: ".jar", Data: data}, err
}

// BuildSignedPatch adds the base's id and the signature that the loader's SignedPatch verifies, and packs z.
func (z Zip) BuildSignedPatch(fix app.Fix) (schemes.Patch, error) {
	signer := fix.Fixed.Build.Key.Signer
	if _, ok := signer.Public().(*rsa.PublicKey); !ok {
		return schemes.Patch{}, errors.New("the reference schemes sign only with RSA keys")
	}
	z["base"] = []byte(loader.ComputeBaseID(fix.Base.Build))
	all := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(z)) {
		fmt.Fprintf(all, "%s\x00%s", name, sha256.Sum256(z[name]))
	}
	signature, err := signer.Sign(rand.Reader, all.Sum(nil), crypto.SHA256)
	if err != nil {
		return schemes.Patch{}, fmt.Errorf("sign the patch: %w", err)
	}
	z["META-INF/signature"] = signature
	return z.BuildPatch()
}
