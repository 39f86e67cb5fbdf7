package engine

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/headless/icu"
	"github.com/patchproof/patchproof/internal/headless/sandbox"
	"github.com/patchproof/patchproof/internal/headless/shim"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
)

// buildSandboxSpec returns the files and the environment of a device whose /system/framework is framework.
func buildSandboxSpec(t systemtree.Tree, framework string) (sandbox.Spec, []string, error) {
	cacheDir := getCacheDirectory(t.Info)
	spec := sandbox.Spec{
		Machine: t.Machine(),
		Binds:   map[string]string{"/system/framework": framework},
		Files:   map[string][]byte{},
		Links:   map[string]string{},
		// bionic counts these directories; with fewer than two, the VMs leave out memory barriers.
		Dirs: []string{"/data/local/tmp", cacheDir, "/sys/devices/system/cpu/cpu0", "/sys/devices/system/cpu/cpu1"},
	}
	for _, name := range []string{"bin", "build.prop", t.LibraryDirectory()} {
		spec.Binds["/system/"+name] = filepath.Join(t.SystemDirectory(), name)
	}
	if t.API >= apilevel.ART {
		spec.ReadOnlyDirs = []string{"/data/dalvik-cache"}
	}
	env := []string{
		"ANDROID_ROOT=/system",
		"ANDROID_DATA=/data",
		"PATH=/system/bin",
		"LD_LIBRARY_PATH=/system/" + t.LibraryDirectory(),
		"TMPDIR=/data/local/tmp",
		"BOOTCLASSPATH=" + strings.Join(listBootClassPath(t.Info), ":"),
	}
	if t.HasAPEXLayout() {
		variables := addAPEXLayout(&spec, t)
		return spec, append(env, variables...), nil
	}
	preload, err := addSystemLayout(&spec, t, framework)
	return spec, append(env, "LD_PRELOAD="+strings.Join(preload, ":")), err
}

// addSystemLayout adds to spec what a tree below API 29 needs, and returns the libraries to preload.
func addSystemLayout(spec *sandbox.Spec, t systemtree.Tree, framework string) (preload []string, err error) {
	for _, name := range []string{"/system/etc", "/system/usr/share"} {
		spec.Binds[name] = t.HostPath(name)
	}
	if t.OwnICU {
		spec.Binds["/system/usr/icu"] = filepath.Join(t.SystemDirectory(), "usr/icu")
	} else {
		spec.Files["/system/"+t.ICUFile()] = icu.BuildDataFile(t.ICUVersion)
	}
	if t.API < apilevel.ART {
		spec.Files["/dev/__properties__"] = buildEmptyPropertyArea()
	}

	// The boot image is linked where a device's zygote would have put it.
	images, err := os.ReadDir(filepath.Join(framework, t.ISA()))
	if err != nil {
		return nil, err
	}
	cacheDir := getCacheDirectory(t.Info)
	for _, image := range images {
		up := strings.Repeat("../", strings.Count(cacheDir, "/"))
		target := path.Join(up, "system/framework", t.ISA(), image.Name())
		spec.Links[path.Join(cacheDir, cachePrefix+image.Name())] = target
	}

	for i, library := range shim.SelectLibraries(t.Machine(), t.API) {
		preload = append(preload, fmt.Sprintf("/system/shim/libshim%d.so", i))
		spec.Files[preload[i]] = library
	}
	if t.API >= apilevel.Nougat {
		preload = append(preload, "libsigchain.so") // a device has it linked into app_process
	}
	return preload, nil
}

// cachePrefix starts the name that a file of /system/framework has in dalvik-cache.
const cachePrefix = "system@framework@"

func getCacheDirectory(t systemtree.Info) string {
	if t.API < apilevel.ART {
		return "/data/dalvik-cache"
	}
	return "/data/dalvik-cache/" + t.ISA()
}

// getCachePath is where the VM looks for the compiled form of a jar.
func getCachePath(t systemtree.Info, jar string) string {
	return path.Join(getCacheDirectory(t), strings.ReplaceAll(jar[1:], "/", "@")+"@classes.dex")
}

// getOdexPath is where the VM looks for the compiled form of jar from API 26, before it tries dalvik-cache.
func getOdexPath(t systemtree.Info, jar string) string {
	return path.Join(path.Dir(jar), "oat", t.ISA(), strings.TrimSuffix(path.Base(jar), ".jar")+".odex")
}

// buildEmptyPropertyArea is a property area with no properties: the bytes used, and from offset 8 the
// magic and the version. The bionic of API 19 crashes without one.
func buildEmptyPropertyArea() []byte {
	area := make([]byte, 128<<10)
	area[0] = 20
	copy(area[8:], "PROP\xab\xd0\x6e\xfc")
	return area
}
