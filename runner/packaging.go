package runner

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/patchproof/patchproof/internal/android/dex"
)

// obfuscateClasses renames classes and methods in place, and returns the mapping in ProGuard's format.
func obfuscateClasses(classes dex.Classes, names map[string]string) string {
	if len(names) == 0 {
		return ""
	}
	className := func(name string) string { return cmp.Or(names[dex.ToJavaName(name)], dex.ToJavaName(name)) }
	methodName := func(class, name string) string { return cmp.Or(names[dex.ToJavaName(class)+"."+name], name) }
	var mapping strings.Builder
	for _, class := range classes {
		fmt.Fprintf(&mapping, "%s -> %s:\n", dex.ToJavaName(class.Name), className(class.Name))
		for _, method := range class.Methods {
			var params []string
			for _, param := range method.Proto.ListParams() {
				params = append(params, dex.ToJavaName(param))
			}
			fmt.Fprintf(&mapping, "    %s %s(%s) -> %s\n",
				dex.ToJavaName(method.Proto.GetReturnType()), method.Name, strings.Join(params, ","), methodName(class.Name,
					method.Name))
		}
		class.Rewrite(dex.Rewriter{Method: func(method dex.MethodRef) dex.MethodRef {
			method.Name = methodName(method.Class, method.Name)
			return method
		}})
		class.Rewrite(dex.Rewriter{Type: func(name string) string {
			if renamed, found := names[dex.ToJavaName(name)]; found {
				return dex.ToDescriptor(renamed)
			}
			return name
		}})
	}
	return mapping.String()
}

// paddingStringKiB keeps each string within the limit of a class file, and so of a vendor's tool.
const paddingStringKiB = 32

// generatePadding returns kib KiB of classes with long strings, which slow a merge but not a compiler.
func generatePadding(kib int) dex.Classes {
	var classes dex.Classes
	for i := range kib / paddingStringKiB {
		class := dex.NewClass(fmt.Sprintf("Lapp/padding/P%d;", i), "Ljava/lang/Object;")
		text := strings.Repeat(fmt.Sprintf("%07d ", i), paddingStringKiB<<10/8)
		class.AddMethod("text", "()Ljava/lang/String;", dex.AccPublic|dex.AccStatic, 1, func(b *dex.Builder) {
			b.EmitRef(dex.OpConstString, 0, dex.StringRef(text))
			b.EmitReturn("Ljava/lang/String;", 0)
		})
		classes = append(classes, class)
	}
	return classes
}
