package classlib

import (
	"slices"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/model/vm"
)

const loaderType = "Ljava/lang/ClassLoader;"

var loaderNatives = classTable{
	"patchproof.builtin.Host": {
		"bootClass": func(t *vm.Thread, a []vm.Value) vm.Value {
			if descriptor, ok := parseBinaryName(a[0].Ref.GetText()); ok {
				return toClassValue(t.FindBootClass(descriptor))
			}
			return vm.Void
		},
	},
	"java.lang.ClassLoader": {
		"findLoadedClass": func(t *vm.Thread, a []vm.Value) vm.Value {
			return toClassValue(getLoader(t, a[0].Ref).FindLoadedClass(toClassDescriptor(a[1])))
		},
	},
	"dalvik.system.DexFile": {
		"openDexFileNative": openDexFile,
		"openBytes": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			setCookie(t, a[0].Ref, t.OpenDexBytes(a[1].Ref.Bytes()))
		}),
		"verifyInBackground": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			t.VerifyInBackground(getLoader(t, a[0].Ref), buildLoaderChain(t, a[0].Ref))
		}),
		"loadClassBinaryName": loadClassFromDex,
		"isDexOptNeeded": func(t *vm.Thread, a []vm.Value) vm.Value {
			return vm.Bool(t.IsDexOptNeeded(a[0].Ref.GetText()))
		},
		"classNames": func(t *vm.Thread, a []vm.Value) vm.Value {
			var names []string
			for _, d := range getDexFiles(t, a[0].Ref) {
				for _, descriptor := range d.ListClassNames() {
					names = append(names, vm.ToJavaName(descriptor))
				}
			}
			return newStringArray(t, names)
		},
		"close": adaptVoid(func(_ *vm.Thread, a []vm.Value) {
			a[0].Ref.SetField("mCookie", vm.Void)
		}),
	},
}

func toClassDescriptor(name vm.Value) string {
	return "L" + strings.ReplaceAll(name.Ref.GetText(), ".", "/") + ";"
}

func getLoader(t *vm.Thread, o *vm.Object) *vm.Loader {
	if o == nil || o.Class.Name == "Ljava/lang/BootClassLoader;" {
		return t.Process.Boot
	}
	return t.Process.GetLoader(o)
}

func openDexFile(t *vm.Thread, a []vm.Value) vm.Value {
	file := a[0].Ref
	request := vm.OpenRequest{Path: a[1].Ref.GetText(), Output: readOptionalString(a[2])}
	if p, s := t.Process, getState(t); min(p.API, p.TargetSDK) >= apilevel.ReadOnlyDex && s.IsApp {
		const writePermission = 2
		if _, err := p.Files.Stat(request.Path); err == nil && s.System.Access(request.Path, writePermission) {
			throwException(t, "SecurityException", "Writable dex file '%s' is not allowed.", request.Path)
		}
	}
	if loader := a[3].Ref; loader != nil && t.Process.API >= apilevel.Nougat {
		request.Loader = getLoader(t, loader)
		request.Chain = buildLoaderChain(t, loader)
		if len(request.Chain) > 0 {
			request.Chain[0].Dex = append(request.Chain[0].Dex, listElementDexFiles(t, a[4].Ref)...)
		}
	}
	setCookie(t, file, t.OpenDex(request))
	return vm.Void
}

// buildLoaderChain describes a loader and its parents, short of the boot loader.
func buildLoaderChain(t *vm.Thread, loader *vm.Object) []vm.LoaderPath {
	var chain []vm.LoaderPath
	for ; getLoader(t, loader) != t.Process.Boot; loader = loader.GetField("parent").Ref {
		t.AccountAllocation(64) // terminates a cycle of parents
		path := vm.LoaderPath{Class: loader.Class.Name}
		if isInstance(t, loader, "dalvik.system.BaseDexClassLoader") {
			if list := loader.GetField("pathList").Ref; list != nil {
				path.Dex = listElementDexFiles(t, list.GetField("dexElements").Ref)
			}
		}
		chain = append(chain, path)
	}
	return chain
}

func listElementDexFiles(t *vm.Thread, elements *vm.Object) []*vm.Dex {
	if elements == nil {
		return nil
	}
	var all []*vm.Dex
	for _, element := range elements.Refs() {
		if element != nil && element.GetField("dexFile").Ref != nil {
			all = append(all, getDexFiles(t, element.GetField("dexFile").Ref)...)
		}
	}
	return all
}

// setCookie stores a handle of opened in file.mCookie, in the type that the field has on this API
// level, so that a loader can copy it to another DexFile.
func setCookie(t *vm.Thread, file *vm.Object, opened []*vm.Dex) {
	s := getState(t)
	s.cookies = append(s.cookies, opened)
	cookie := vm.Long(int64(len(s.cookies)))
	if t.Process.API >= apilevel.Marshmallow {
		array := t.NewArray(t.RequireBootClass("[J"), 1)
		array.SetElem(0, cookie)
		cookie = vm.Ref(array)
	}
	file.SetField("mCookie", cookie)
	if t.Process.API >= apilevel.Nougat {
		file.SetField("mInternalCookie", cookie)
	}
}

func getDexFiles(t *vm.Thread, file *vm.Object) []*vm.Dex {
	cookie, opened := file.GetField("mCookie"), getState(t).cookies
	n := int(cookie.Int())
	if cookie.Ref != nil {
		if numbers, _ := cookie.Ref.Data.([]int64); len(numbers) == 1 {
			n = int(numbers[0])
		}
	}
	switch {
	case cookie == vm.Void && t.Process.API < apilevel.ART:
		throwException(t, "RuntimeException", "invalid DexFile cookie")
	case cookie == vm.Void:
		throwException(t, "NullPointerException", "dex_file == null")
	case n < 1 || n > len(opened):
		t.ExitForMissingAPI("a DexFile cookie that is a native address")
	}
	return slices.Clip(opened[n-1])
}

func loadClassFromDex(t *vm.Thread, a []vm.Value) vm.Value {
	opened, descriptor := getDexFiles(t, a[0].Ref), toClassDescriptor(a[1])
	loader, suppressed := getLoader(t, a[2].Ref), a[3].Ref
	var class *vm.Class
	thrown := t.Try(func() {
		for i := 0; i < len(opened) && class == nil; i++ {
			class = t.DefineClass(loader, opened[i], descriptor)
		}
	})
	switch {
	case thrown == nil:
	case !isInstance(t, thrown, "NoClassDefFoundError") && !isInstance(t, thrown, "ClassNotFoundException"):
		t.ThrowObject(thrown)
	case suppressed != nil && t.Process.API >= apilevel.ART: // Dalvik's defineClassNative drops it.
		t.CallVirtual(suppressed, "add("+objectType+")Z", vm.Ref(thrown))
	}
	return toClassValue(class)
}
