package engine

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/headless/sandbox"
	"github.com/patchproof/patchproof/internal/headless/systemtree"
)

// addAPEXLayout adds to spec what a tree of API 29 or later needs, and returns its environment variables.
// It needs no shims: the VM uses no ashmem, and can log to standard error.
func addAPEXLayout(spec *sandbox.Spec, t systemtree.Tree) (env []string) {
	spec.Binds["/apex"] = t.HostPath("/apex")
	if t.IsLinuxBuild {
		spec.Links[systemtree.LinuxLoader] = "/system/lib64/" + path.Base(systemtree.LinuxLoader)
		spec.Files["/etc/passwd"] = []byte("root:x:0:0::/data:/system/bin/sh\n") // System.<clinit> calls getpwuid_r
	} else {
		spec.Binds["/system/etc/public.libraries.txt"] = t.HostPath("/system/etc/public.libraries.txt")
		config := buildLinkerConfig()
		spec.Files["/linkerconfig/ld.config.txt"] = config
		spec.Files["/system/etc/ld.config.txt"] = config // its path on API 29
	}
	roots := t.ListAPEXRoots()
	for _, name := range slices.Sorted(maps.Keys(roots)) {
		env = append(env, name+"="+roots[name])
	}
	return append(env, "DEX2OATBOOTCLASSPATH="+strings.Join(listBootClassPath(t.Info), ":"))
}

// buildLinkerConfig returns an ld.config.txt with the namespaces that libnativeloader requires. They have no
// search paths, so each resolves every library in the default namespace.
func buildLinkerConfig() []byte {
	namespaces := []string{"com_android_art", "com_android_i18n", "com_android_conscrypt", "runtime", "conscrypt"}
	config := fmt.Appendf(nil, "dir.system = /system/bin/\n[system]\nadditional.namespaces = %s\n"+
		"namespace.default.visible = true\nnamespace.default.search.paths = /system/lib64\n",
		strings.Join(namespaces, ","))
	for _, name := range namespaces {
		config = fmt.Appendf(config, "namespace.%[1]s.visible = true\nnamespace.%[1]s.links = default\n"+
			"namespace.%[1]s.link.default.allow_all_shared_libs = true\n", name)
	}
	return config
}
