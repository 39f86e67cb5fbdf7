package manifest

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/android/javac"
	"github.com/patchproof/patchproof/internal/android/proguard"
	"github.com/patchproof/patchproof/schemes"
)

// convertClassFiles converts a base hook's jar or directory of class files to dex, and returns the dex files of base
// with those classes in place of its own.
func convertClassFiles(ctx context.Context, classFiles string, base schemes.Build) ([][]byte, error) {
	data, err := javac.ConvertToDex(ctx, classFiles)
	if err != nil {
		return nil, fmt.Errorf("%s: classes: %w", responseName, err)
	}
	classes, err := dex.Read(data)
	if err != nil {
		return nil, err
	}
	return replaceClasses(base, classes)
}

// replaceClasses returns the dex files of base with replacements, which have the sources' names, renamed by
// base.Mapping. Each class stays in its dex file, and a new class goes into the first.
func replaceClasses(base schemes.Build, replacements dex.Classes) ([][]byte, error) {
	groups := make([]dex.Classes, len(base.Dex))
	groupIndexes := map[string]int{}
	var originals dex.Classes
	for i, data := range base.Dex {
		classes, err := dex.Read(data)
		if err != nil {
			return nil, err
		}
		groups[i], originals = classes, append(originals, classes...)
		for _, class := range classes {
			groupIndexes[class.Name] = i
		}
	}
	if base.Mapping != "" {
		mapping, err := proguard.Parse(strings.NewReader(base.Mapping))
		if err != nil {
			return nil, err
		}
		obfuscator := newObfuscator(mapping, originals)
		for _, class := range replacements {
			class.Rewrite(obfuscator)
		}
	}
	files := make([][]byte, len(groups))
	for i, group := range groups {
		own := replacements.Select(func(class *dex.Class) bool { return groupIndexes[class.Name] == i })
		data, err := dex.Write(dex.OverlayClasses(group, own))
		if err != nil {
			return nil, err
		}
		files[i] = data
	}
	return files, nil
}

// newObfuscator returns a rewriter from the sources' names to those of obfuscated, which mapping describes.
func newObfuscator(mapping *proguard.Mapping, obfuscated dex.Classes) dex.Rewriter {
	classNames, memberNames := map[string]string{}, map[string]string{}
	for _, class := range obfuscated {
		original := dex.ToDescriptor(mapping.DeobfuscateClass(class.Name))
		classNames[original] = class.Name
		for _, field := range class.Fields {
			memberNames[original+mapping.DeobfuscateMember(class.Name, field.Name, field.Type).Name] = field.Name
		}
		for _, method := range class.Methods {
			source := mapping.DeobfuscateMember(class.Name, method.Name, string(method.Proto))
			memberNames[original+source.Name+source.FormatDescriptor()] = method.Name
		}
	}
	return dex.Rewriter{
		Type: func(descriptor string) string { return cmp.Or(classNames[descriptor], descriptor) },
		Field: func(ref dex.FieldRef) dex.FieldRef {
			ref.Name = cmp.Or(memberNames[ref.Class+ref.Name], ref.Name)
			return ref
		},
		Method: func(ref dex.MethodRef) dex.MethodRef {
			ref.Name = cmp.Or(memberNames[ref.Class+ref.Name+string(ref.Proto)], ref.Name)
			return ref
		},
	}
}
