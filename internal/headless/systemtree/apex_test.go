//go:build linux

package systemtree

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// listModuleFiles returns the outline of the APEX modules of API 30, whose programs link to libc.
func listModuleFiles(libc string) map[string]map[string][]byte {
	program, jar := buildELF(elf.EM_X86_64, libc), buildJar("classes.dex")
	return map[string]map[string][]byte{
		"art": {
			"bin/dalvikvm64": program, "bin/dalvikvm32": buildELF(elf.EM_386), "bin/dex2oat64": program,
			"bin/profman": program, "lib64/libart.so": program, "lib64/libjavacore.so": program,
			"lib64/libopenjdk.so": program, "javalib/core-oj.jar": jar, "javalib/core-libart.jar": jar,
			"javalib/okhttp.jar": jar,
		},
		"i18n":   {"lib64/libicu_jni.so": program, "javalib/core-icu4j.jar": jar, "etc/icu/icudt66l.dat": {1}},
		"tzdata": {"etc/tz/versioned/8/tzdata": {2}},
	}
}

func addPrefixedFiles(files map[string][]byte, prefix string, added map[string][]byte) {
	for name, data := range added {
		files[prefix+name] = data
	}
}

func buildZip(t *testing.T, name string, data []byte) []byte {
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	_, err := testutil.Must(archive.Create(name)).Write(data)
	testutil.Check(t, err, archive.Close())
	return buffer.Bytes()
}

func buildAPEX(t *testing.T, files map[string][]byte) []byte {
	if _, err := exec.LookPath("mke2fs"); err != nil {
		t.Skip("needs mke2fs")
	}
	image := filepath.Join(t.TempDir(), "payload.img")
	output, err := exec.Command("mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", writeFiles(t, files),
		image, "1M").CombinedOutput()
	if err != nil {
		t.Fatalf("mke2fs: %v\n%s", err, output)
	}
	return buildZip(t, "apex_payload.img", testutil.Must(os.ReadFile(image)))
}

func expectStoredFiles(t *testing.T, api int, names ...string) {
	t.Helper()
	testutil.Check(t, UseTree(t.Context(), api, func(tree Tree) error {
		for _, name := range names {
			if _, err := os.Stat(tree.HostPath(name)); err != nil {
				t.Error(err)
			}
		}
		return nil
	}))
}

func TestAddImageWithAPEXModules(t *testing.T) {
	for form, addModule := range map[string]func(*testing.T, map[string][]byte, string, map[string][]byte){
		"flattened": func(_ *testing.T, files map[string][]byte, name string, module map[string][]byte) {
			addPrefixedFiles(files, "apex/com.android."+name+".release/", module)
		},
		"apex": func(t *testing.T, files map[string][]byte, name string, module map[string][]byte) {
			files["apex/com.android."+name+".apex"] = buildAPEX(t, module)
		},
		"capex": func(t *testing.T, files map[string][]byte, name string, module map[string][]byte) {
			files["apex/com.google.android."+name+"_compressed.capex"] = buildZip(t, "original_apex", buildAPEX(t, module))
		},
	} {
		t.Run(form, func(t *testing.T) {
			createEmptyStore(t)
			library, modules := buildELF(elf.EM_X86_64), listModuleFiles("libc.so")
			modules["runtime"] = map[string][]byte{"bin/linker64": library, "lib64/bionic/libc.so": library}
			files := map[string][]byte{
				"build.prop": []byte("ro.build.version.sdk=30\nro.system.build.fingerprint=f\n"),
				"bin/sh":     library, "lib64/libartpalette-system.so": library,
			}
			for name, module := range modules {
				addModule(t, files, name, module)
			}
			info, err := AddTree(t.Context(), writeFiles(t, files), 0, acceptTree)
			testutil.Check(t, err)
			if info.ABI != "x86_64" || info.IsLinuxBuild || info.Fingerprint != "f" ||
				!slices.Equal(info.Stripped, []string{"conscrypt.jar", "bouncycastle.jar"}) {
				t.Errorf("added %+v", info)
			}
			expectStoredFiles(t, 30, append(info.BootJars, "/system/bin/linker64", "/system/bin/dalvikvm",
				"/system/lib64/libc.so", "/apex/com.android.i18n/etc/icu/icudt66l.dat",
				"/apex/com.android.tzdata/etc/tz/versioned/8/tzdata")...)
		})
	}
}

// writeLinuxBuild writes the outline of a Linux build's root. A change of nil leaves a file out.
func writeLinuxBuild(t *testing.T, changes map[string][]byte) string {
	library, runtime := buildELF(elf.EM_X86_64), buildLibrary(elf.EM_X86_64, "libart.so.0")
	files := map[string][]byte{"usr/lib/x86_64-linux-gnu/libc.so.6": library, LinuxLoader: library}
	for name, module := range listModuleFiles("libc.so.6") {
		addPrefixedFiles(files, "apex/com.android."+name+"/", module)
	}
	addPrefixedFiles(files, "apex/com.android.art/lib64/", map[string][]byte{"libart.so": runtime, "libart.so.0": runtime})
	maps.Copy(files, changes)
	return writeFiles(t, files)
}

func TestAddLinuxBuild(t *testing.T) {
	store := createEmptyStore(t)
	info, err := AddTree(t.Context(), writeLinuxBuild(t, nil), 34, acceptTree)
	if err != nil || !info.IsLinuxBuild || info.Release != "14" || !strings.HasPrefix(info.Fingerprint, "linux/art/") {
		t.Fatalf("added %+v: %v", info, err)
	}
	expectStoredFiles(t, 34, "/system/build.prop", "/system/lib64/libart.so", "/system"+LinuxLoader)
	if target, err := os.Readlink(filepath.Join(store, "34/system/lib64/libart.so")); target != "libart.so.0" {
		t.Errorf("libart.so links to %q (%v), expected libart.so.0", target, err)
	}
}

func TestAPEXErrorsNameTheCause(t *testing.T) {
	createEmptyStore(t)
	const art, timeZones = "apex/com.android.art/", "apex/com.android.tzdata/etc/tz/versioned/8/tzdata"
	for expected, test := range map[string]struct {
		api     int
		changes map[string][]byte
	}{
		"give its API level with --api":          {0, nil},
		"build.prop has API 35, and --api is 34": {34, map[string][]byte{"system/build.prop": []byte(apiProperty + "=35")}},
		"API 99 is not supported":                {99, nil},
		"apex/com.android.tzdata: file does not": {34, map[string][]byte{timeZones: nil}},
		"com.android.tzdata.apex: apex_payload.img: the archive has no such entry": {
			34, map[string][]byte{timeZones: nil, "apex/com.android.tzdata.apex": buildJar("other")},
		},
		art + "javalib/core-oj.jar: file does not": {34, map[string][]byte{art + "javalib/core-oj.jar": nil}},
		"EM_AARCH64: unsupported ABI":              {34, map[string][]byte{art + "bin/dalvikvm64": buildELF(elf.EM_AARCH64)}},
		"EM_386: unsupported ABI":                  {34, map[string][]byte{art + "bin/dalvikvm64": buildELF(elf.EM_386)}},
	} {
		_, err := AddTree(t.Context(), writeLinuxBuild(t, test.changes), test.api, acceptTree)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
}
