// Package classlib is the class library of the built-in runtime: the part of java.* and dalvik.system.*
// that patch loaders use.
//
// The classes are written in Java: in core/ if they are the same on every API level, and in release/
// if their private members differ. Their native methods are the Go functions of this package.
package classlib

import (
	_ "embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/patchproof/patchproof/internal/android/apifilter"
	"github.com/patchproof/patchproof/internal/android/bootclasspath"
	"github.com/patchproof/patchproof/internal/android/dex"
	"github.com/patchproof/patchproof/internal/model/vm"
)

//go:generate go run ../../android/javac/gen --uses release --uses ../../android/apifilter/java core.dex core
//go:generate go run ../../android/javac/gen --uses core --uses ../../android/apifilter/java release.dex release

var (
	//go:embed core.dex
	coreDex []byte
	//go:embed release.dex
	releaseDex []byte
)

// Descriptors that many natives need.
const (
	objectType = "Ljava/lang/Object;"
	stringType = "Ljava/lang/String;"
	classType  = "Ljava/lang/Class;"
)

// New returns the class library of api. The dex files in extraDex follow it on the boot class path.
func New(api int, extraDex ...[]byte) (vm.Library, error) {
	release, err := apifilter.FilterDex(releaseDex, api)
	if err != nil {
		return vm.Library{}, fmt.Errorf("class library: %w", err)
	}
	bound := map[string]vm.Func{}
	for _, data := range [][]byte{coreDex, release} {
		if err := bindNatives(data, bound); err != nil {
			return vm.Library{}, fmt.Errorf("class library: %w", err)
		}
	}
	return vm.Library{
		Classes: buildExceptionClasses(),
		Dex:     append([][]byte{coreDex, release}, extraDex...),
		Natives: bound,
		Real:    func(class, member string) bool { return hasRealSymbol(api, class, member) },
	}, nil
}

// hasRealSymbol is bootclasspath.HasSymbol, extended by the public API that was added after the last complete record.
func hasRealSymbol(api int, class, member string) bool {
	newestRecord := slices.Max(bootclasspath.Levels)
	if isRecorded := bootclasspath.HasSymbol(api, class, member); isRecorded || api <= newestRecord {
		return isRecorded
	}
	level := bootclasspath.FindClassLevel(class, newestRecord)
	if member != "" {
		name, _, _ := strings.Cut(member, "(")
		level = bootclasspath.FindMemberLevel(class, name, member[len(name):], newestRecord)
	}
	return level > newestRecord && level <= api
}

// methodTable maps method names to the natives of one class. If overloads have different bodies,
// each key also has the shorty of the parameters, as in "indexOf(LI)".
type methodTable map[string]vm.Func

// classTable maps Java class names to their natives.
type classTable map[string]methodTable

// loadNatives merges the tables of all files of this package.
var loadNatives = sync.OnceValue(func() classTable {
	all := classTable{}
	for _, group := range []classTable{
		systemNatives, threadNatives, stringNatives, builderNatives, numberNatives, buildBigNatives(), arrayNatives,
		classNatives, memberNatives, annotationNatives, proxyNatives, loaderNatives, fileNatives, descriptorNatives,
		regexNatives, zipNatives, flateNatives, cryptoNatives, serialNatives, dateNatives,
	} {
		for class, own := range group {
			if all[class] == nil {
				all[class] = methodTable{}
			}
			maps.Copy(all[class], own)
		}
	}
	return all
})

// bindNatives adds to bound the body of each native method in the dex file data.
func bindNatives(data []byte, bound map[string]vm.Func) error {
	file, err := dex.Parse(data)
	if err != nil {
		return err
	}
	for class, own := range loadNatives() {
		index, ok := file.FindClass(dex.ToDescriptor(class))
		if !ok {
			continue
		}
		members, err := file.ReadClassData(file.ClassDef(index))
		if err != nil {
			return err
		}
		for _, member := range append(members.DirectMethods, members.VirtualMethods...) {
			if !member.Access.HasAny(dex.AccNative) {
				continue
			}
			ref := file.Method(member.Index)
			body := own[ref.Name]
			if body == nil {
				body = own[ref.Name+"("+ref.Proto.GetShorty()[1:]+")"]
			}
			if body == nil {
				return fmt.Errorf("%s has no body", ref)
			}
			bound[ref.String()] = body
		}
	}
	return nil
}

// adaptVoid adapts f to a native method that returns void.
func adaptVoid(f func(t *vm.Thread, a []vm.Value)) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value { f(t, a); return vm.Void }
}

// toDescriptor returns the descriptor of the Java class name. The package java.lang may be omitted.
func toDescriptor(name string) string {
	if !strings.Contains(name, ".") {
		name = "java.lang." + name
	}
	return vm.ToDescriptor(name)
}

// throwException throws an exception of the class name. It does not return.
func throwException(t *vm.Thread, name, format string, args ...any) vm.Value {
	return t.Throw(toDescriptor(name), format, args...)
}

// throwWithCause throws an exception of the class name, with message and cause.
func throwWithCause(t *vm.Thread, name, message string, cause *vm.Object) {
	thrown := t.NewThrowable(toDescriptor(name), message)
	thrown.SetField("cause", vm.Ref(cause))
	t.ThrowObject(thrown)
}

func isInstance(t *vm.Thread, o *vm.Object, name string) bool {
	return t.RequireBootClass(toDescriptor(name)).IsInstance(o)
}

func toInt(n int) vm.Value { return vm.Int(int32(n)) }

func newString(t *vm.Thread, s string) vm.Value { return vm.Ref(t.NewString(s)) }

// readOptionalString reads a string that may be null.
func readOptionalString(v vm.Value) string {
	if v.Ref == nil {
		return ""
	}
	return v.Ref.GetText()
}

// mapToArray converts items to a Java array of the boot class element.
func mapToArray[T any](t *vm.Thread, element string, items []T, convert func(T) *vm.Object) vm.Value {
	objects := make([]*vm.Object, len(items))
	for i, item := range items {
		objects[i] = convert(item)
	}
	return vm.Ref(t.NewRefs("["+element, objects))
}

func newStringArray(t *vm.Thread, items []string) vm.Value {
	return mapToArray(t, stringType, items, t.NewString)
}

func readStringArray(array *vm.Object) []string {
	items := make([]string, array.Len())
	for i, item := range array.Refs() {
		items[i] = item.GetText()
	}
	return items
}

// newHandle allocates an instance of a boot class that wraps data. It runs no constructor.
func newHandle(t *vm.Thread, class string, data any) *vm.Object {
	o := t.New(t.RequireBootClass(class))
	o.Data = data
	return o
}

// checkRange throws unless count elements from offset are within an array of length elements.
func checkRange(t *vm.Thread, length int, offset, count int32) {
	if offset < 0 || count < 0 || int(offset) > length-int(count) {
		throwException(t, "ArrayIndexOutOfBoundsException", "length=%d; regionStart=%d; regionLength=%d",
			length, offset, count)
	}
}

// sliceBytes returns the a[2] bytes of the array a[0] that start at offset a[1].
func sliceBytes(t *vm.Thread, a []vm.Value) []byte {
	checkRange(t, a[0].Ref.Len(), a[1].Int(), a[2].Int())
	return a[0].Ref.Bytes()[a[1].Int():][:a[2].Int()]
}
