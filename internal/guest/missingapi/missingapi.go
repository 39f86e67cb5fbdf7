// Package missingapi detects exceptions that occur only because the stub framework lacks a class or member of
// Android. A real VM throws the same exceptions for those as for the app's own errors.
package missingapi

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/internal/android/bootclasspath"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/guest/framework"
)

var loadStubClasses = sync.OnceValue(func() dex.Classes {
	classes, _ := dex.Read(framework.Dex) // it is embedded, and every guest runs it
	return classes
})

var (
	exceptionPattern = regexp.MustCompile(`java\.lang\.(NoClassDefFoundError|ClassNotFoundException|VerifyError|` +
		`NoSuch(?:Method|Field)(?:Error|Exception)): (.*)`)
	// The wordings are those of ThrowNoSuchMethodError and ThrowNoSuchFieldError in ART.
	artMember = regexp.MustCompile(`^No (?:\w+ )?(?:method|field) (\S+) (?:of type \S+ )?in class (L\S+;)`)
	// Dalvik, and reflection on ART, give a dotted name with or without the class.
	dottedMember = regexp.MustCompile(`^(?:([\w$.]+)\.)?([\w$<>]+)( \[.*\])?$`)
	className    = regexp.MustCompile(`^(?:Failed resolution of: L|Didn't find class "|Rejecting class |Verifier ` +
		`rejected class )?([\w$./]+)`)
)

// Find returns the name of the first missing API among the exceptions in the log message, or "".
// app returns the app's classes, and is called only if message contains a linkage exception.
func Find(api int, message string, app func() dex.Classes) string {
	switch {
	case !strings.Contains(message, "java.lang."):
		return ""
	case strings.Contains(message, "U_MISSING_RESOURCE_ERROR"):
		return "locale data for ICU"
	case strings.Contains(message, "AssertionError: Unable to configure default providers"):
		return "the security providers"
	}
	for line := range strings.Lines(message) {
		// A wrapper repeats its cause, so the last exception of a line is the one that counts.
		match := exceptionPattern.FindStringSubmatch(strings.TrimSpace(line))
		for inner := match; inner != nil; inner = exceptionPattern.FindStringSubmatch(inner[2]) {
			match = inner
		}
		if match == nil {
			continue
		}
		if name := (classResolver{api, app()}).findInException(match[1], match[2]); name != "" {
			return name
		}
	}
	return ""
}

// classResolver looks up the classes that a process can load, except those of the core libraries.
type classResolver struct {
	api int
	app dex.Classes
}

func (w classResolver) findInException(exception, detail string) string {
	if !strings.HasPrefix(exception, "NoSuch") {
		match := className.FindStringSubmatch(detail)
		if match == nil {
			return ""
		}
		return w.findMissingClass(dex.ToDescriptor(match[1]), exception == "VerifyError")
	}
	if match := artMember.FindStringSubmatch(detail); match != nil {
		return w.findInheritedMember(match[2], match[1])
	}
	match := dottedMember.FindStringSubmatch(detail)
	if match == nil {
		return ""
	}
	name := match[2]
	if strings.Contains(exception, "Method") {
		name += "("
	}
	if match[1] != "" {
		return w.findInheritedMember(dex.ToDescriptor(match[1]), name)
	}
	// Reflection omits the class. A name that any stub class declares is not reported as missing.
	if slices.ContainsFunc(loadStubClasses(), func(class *dex.Class) bool { return countMembers(class, name) > 0 }) {
		return ""
	}
	for _, class := range loadStubClasses() {
		if missing := w.findDeclaredMember(class.Name, name); missing != "" {
			return missing
		}
	}
	return ""
}

func isFrameworkClass(descriptor string) bool {
	return strings.HasPrefix(descriptor, "Landroid/") || strings.HasPrefix(descriptor, "Lcom/android/")
}

// findMissingClass returns the missing class that prevented descriptor from loading: the class itself, a supertype
// or, if the verifier rejected it, any class that it references.
func (w classResolver) findMissingClass(descriptor string, rejected bool) string {
	needed := w.listSupertypes(descriptor)
	if class := w.app.FindClass(descriptor); class != nil && rejected {
		class.Clone().Rewrite(dex.Rewriter{Type: func(used string) string {
			needed = append(needed, used)
			return used
		}})
	}
	for _, name := range needed {
		if isFrameworkClass(name) && loadStubClasses().FindClass(name) == nil && w.app.FindClass(name) == nil &&
			(bootclasspath.HasSymbol(w.api, name, "") || bootclasspath.IsTestLibraryClass(name)) {
			return dex.ToJavaName(name)
		}
	}
	return ""
}

// listSupertypes lists a class and all that it inherits from on a device.
func (w classResolver) listSupertypes(descriptor string) []string {
	all := []string{descriptor}
	for i := 0; i < len(all); i++ {
		var direct []string
		if class := w.app.FindClass(all[i]); class != nil {
			direct = append([]string{class.Super}, class.Interfaces...)
		} else if class := bootclasspath.LookupClass(w.api, all[i]); class != nil {
			direct = append([]string{class.Super}, class.Interfaces...)
		}
		for _, name := range direct {
			if name != "" && !slices.Contains(all, name) {
				all = append(all, name)
			}
		}
	}
	return all
}

// findInheritedMember returns the missing member that descriptor would inherit on a device. member is a field name,
// or a method name followed by its descriptor or, if that is unknown, by "(".
func (w classResolver) findInheritedMember(descriptor, member string) string {
	owners := w.listSupertypes(descriptor)
	if strings.HasPrefix(member, "<init>") {
		owners = owners[:1]
	}
	for _, owner := range owners {
		if missing := w.findDeclaredMember(owner, member); missing != "" {
			return missing
		}
	}
	return ""
}

// findDeclaredMember returns the name of member if Android's class owner declares it and the stub does not.
func (w classResolver) findDeclaredMember(owner, member string) string {
	if !isFrameworkClass(owner) || w.app.FindClass(owner) != nil || !bootclasspath.HasSymbol(w.api, owner, member) {
		return ""
	}
	name, _, _ := strings.Cut(member, "(")
	var overloads int
	if real := bootclasspath.LookupClass(w.api, owner); real != nil {
		for _, method := range real.Methods {
			if strings.HasPrefix(method.Name+method.Type, member) {
				overloads++
			}
		}
	}
	// Beyond the recorded API, HasSymbol returns true for any method, so only a complete descriptor counts there.
	if overloads == 0 && strings.HasSuffix(member, "(") ||
		countMembers(loadStubClasses().FindClass(owner), member) >= max(overloads, 1) {
		return ""
	}
	return dex.ToJavaName(owner) + "." + name
}

// countMembers counts a class's members that match. A nil class has none.
func countMembers(class *dex.Class, member string) (count int) {
	if class == nil {
		return 0
	}
	if !strings.Contains(member, "(") && class.FindField(member) != nil {
		return 1
	}
	for _, method := range class.Methods {
		if strings.Contains(member, "(") && strings.HasPrefix(method.Name+string(method.Proto), member) {
			count++
		}
	}
	return count
}
