package check

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/android/apk"
	"github.com/patchproof/patchproof/internal/android/artprofile"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/patchfile"
	"github.com/patchproof/patchproof/internal/android/proguard"
)

var errForeignProfile = errors.New("the profile names no class or method of the base, or is of another build")

// dexMetadataProfile is the entry of the profile in a .dm file.
const dexMetadataProfile = "primary.prof"

// ParseProfile parses an ART profile of base: a binary one, a .dm file, or text rules in the names of the dex files or,
// with mapping, of the source. It rejects a profile that names nothing in base, which would rule out every hazard.
func ParseProfile(data []byte, base *patchfile.File, mapping *proguard.Mapping) (*artprofile.Profile, error) {
	var profile artprofile.Profile
	var err error
	if bytes.HasPrefix(data, []byte("PK")) {
		data, err = readDexMetadata(data)
	}
	switch {
	case err != nil:
	case bytes.HasPrefix(data, []byte("prm\x00")):
		err = errors.New("this is a profile's metadata; pass baseline.prof")
	case bytes.HasPrefix(data, []byte(artprofile.Magic)):
		profile, err = artprofile.ParseBinaryForDex(data, listProfileDexFiles(base))
	default:
		profile, err = expandProfileRules(data, base, mapping)
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(profile.Classes, base.Defines) &&
		!slices.ContainsFunc(profile.Methods, func(m dex.MethodRef) bool { return base.Defines(m.Class) }) {
		return nil, errForeignProfile
	}
	return &profile, nil
}

func readDexMetadata(data []byte) ([]byte, error) {
	archive, err := apk.Open(data)
	if err != nil {
		return nil, err
	}
	return archive.ReadText(dexMetadataProfile)
}

func listProfileDexFiles(app *patchfile.File) []artprofile.Dex {
	return mapSlice(app.Dex, func(d patchfile.Dex) artprofile.Dex {
		return artprofile.Dex{File: d.File, Name: d.Name, CRC: app.GetDexCRC(d)}
	})
}

// expandProfileRules returns the classes and methods of base that the rules in text match.
func expandProfileRules(text []byte, base *patchfile.File, mapping *proguard.Mapping) (artprofile.Profile, error) {
	profile, err := artprofile.ParseText(text)
	if err != nil {
		return profile, err
	}
	if mapping == nil && len(listMapIDs(base)) > 0 {
		if i := slices.IndexFunc(profile.Classes, func(class string) bool { return isUnknownClass(class, base) }); i >= 0 {
			return profile, fmt.Errorf("the base has no class %s, which R8 may have renamed; pass its --mapping",
				profile.Classes[i])
		}
	}
	return profile.ExpandRules(listProfileDexFiles(base), mapping)
}

// isUnknownClass reports whether rule, a class or a pattern, names a package or a class that neither app nor the
// platform has.
func isUnknownClass(rule string, app *patchfile.File) bool {
	if strings.ContainsAny(rule, "*?") { // only the mapping tells which renamed classes a pattern matches
		return rule != "L**;"
	}
	return rule[0] != '[' && !app.Defines(rule) && !slices.ContainsFunc(platformPackages, func(prefix string) bool {
		return strings.HasPrefix(rule, prefix)
	})
}

// platformPackages start the names of the platform's classes, which a profile from a device also lists.
var platformPackages = []string{"Landroid/", "Lcom/android/", "Ldalvik/", "Ljava/", "Ljavax/", "Ljdk/", "Llibcore/",
	"Lorg/apache/", "Lorg/json/", "Lorg/w3c/", "Lorg/xml", "Lsun/"}

// addStartupClasses adds to profile, the baseline profile of app, the classes that every launch of app loads, with
// their supertypes. The first background compilation on a device adds them too.
func addStartupClasses(profile *artprofile.Profile, app *patchfile.File) {
	if app.Manifest == nil {
		return
	}
	queue := []string{dex.ToDescriptor(app.Manifest.Application)}
	for _, c := range app.Manifest.Components {
		if c.Kind == "provider" || slices.Contains(c.Categories, "android.intent.category.LAUNCHER") {
			queue = append(queue, dex.ToDescriptor(c.Name))
		}
	}
	input := newDexInput(app)
	for isSeen := map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		if def := input.findDef(queue[0]); def != nil && !isSeen[def.Name] {
			isSeen[def.Name], profile.Classes = true, append(profile.Classes, def.Name)
			queue = append(queue, listDirectSupertypes(def)...)
		}
	}
}
