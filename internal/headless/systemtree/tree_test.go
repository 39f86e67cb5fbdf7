//go:build linux

package systemtree

import (
	"archive/zip"
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/patchproof/patchproof/internal/testutil"
)

// buildELF makes an ELF file with only a dynamic section.
func buildELF(machine elf.Machine, required ...string) []byte {
	return buildLibrary(machine, "", required...)
}

// buildLibrary is buildELF with a DT_SONAME.
func buildLibrary(machine elf.Machine, soname string, required ...string) []byte {
	names := []byte("\x00icudt51l\x00")
	dynamic := []elf.Dyn32{{Tag: int32(elf.DT_SONAME), Val: uint32(len(names))}}
	names = append(append(names, soname...), 0)
	for _, name := range required {
		dynamic = append(dynamic, elf.Dyn32{Tag: int32(elf.DT_NEEDED), Val: uint32(len(names))})
		names = append(append(names, name...), 0)
	}
	const body = 52 + 3*40
	size := uint32(8 * len(dynamic))
	var file []byte
	for _, part := range []any{
		elf.Header32{Ident: [16]byte{0x7f, 'E', 'L', 'F', 1, 1, 1}, Machine: uint16(machine),
			Version: 1, Shoff: 52, Shentsize: 40, Shnum: 3},
		[]elf.Section32{{}, {Type: uint32(elf.SHT_DYNAMIC), Off: body, Size: size, Link: 2},
			{Type: uint32(elf.SHT_STRTAB), Off: body + size, Size: uint32(len(names))}},
		dynamic, names,
	} {
		file, _ = binary.Append(file, binary.LittleEndian, part)
	}
	return file
}

func buildJar(entry string) []byte {
	var jar bytes.Buffer
	archive := zip.NewWriter(&jar)
	_, _ = archive.Create(entry)
	_ = archive.Close()
	return jar.Bytes()
}

// writeKitKatTree writes the outline of an API 19 tree. A change of nil leaves a file out.
func writeKitKatTree(t *testing.T, changes map[string][]byte) string {
	executable := buildELF(elf.EM_386)
	files := map[string][]byte{
		"build.prop": []byte("\ufeffro.build.version.sdk=19\r\nro.build.version.release=4.4.2\r\n"),
		"bin/linker": executable, "bin/dalvikvm": executable, "bin/dexopt": executable, "bin/sh": executable,
		"lib/libdvm.so": executable, "lib/libjavacore.so": buildELF(elf.EM_386, "libicuuc.so"),
		"lib/libicuuc.so": buildELF(elf.EM_386, "libjavacore.so"), "lib/libunused.so": executable,
		"framework/core.jar": buildJar("classes.dex"), "usr/share/zoneinfo/tzdata": {},
	}
	maps.Copy(files, changes)
	return writeFiles(t, files)
}

// writeFiles returns a new directory with those of files that are not nil.
func writeFiles(t *testing.T, files map[string][]byte) string {
	dir := t.TempDir()
	for name, data := range files {
		if data != nil {
			testutil.Check(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755),
				os.WriteFile(filepath.Join(dir, name), data, 0o644))
		}
	}
	return dir
}

func acceptTree(Tree) error { return nil }

func createEmptyStore(t *testing.T) string {
	t.Setenv("PATCHPROOF_HOME", t.TempDir())
	store, err := getStoreDirectory()
	testutil.Check(t, err)
	return store
}

func TestAddErrorsNameTheCause(t *testing.T) {
	store := createEmptyStore(t)
	for expected, changes := range map[string]map[string][]byte{
		"not an Android system partition":                 {"build.prop": nil},
		"API 18 is not supported":                         {"build.prop": []byte("ro.build.version.sdk=18")},
		"framework/core.jar is stripped":                  {"framework/core.jar": buildJar("META-INF/MANIFEST.MF")},
		"lib/libicuuc.so, which lib/libjavacore.so needs": {"lib/libicuuc.so": nil},
		"EM_MIPS: unsupported ABI":                        {"bin/linker": buildELF(elf.EM_MIPS)},
		"64-bit only":                                     {"bin/linker": nil, "bin/linker64": {}},
		"by a path":                                       {"lib/libdvm.so": buildELF(elf.EM_386, "../../escape")},
	} {
		_, err := AddTree(t.Context(), writeKitKatTree(t, changes), 0, acceptTree)
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("actual %v, expected %q", err, expected)
		}
	}
	if left, _ := os.ReadDir(store); len(left) > 0 {
		t.Errorf("left %v behind", left)
	}
}

func TestAddReplaceRemove(t *testing.T) {
	store := createEmptyStore(t)
	info, err := AddTree(t.Context(), writeKitKatTree(t, nil), 0, acceptTree)
	if err != nil || info.Release != "4.4.2" || info.ABI != "x86" || info.ICUVersion != 51 || info.OwnICU {
		t.Fatalf("added %+v: %v", info, err)
	}
	if _, err := os.Stat(filepath.Join(store, "19/system/lib/libunused.so")); err == nil {
		t.Error("copied a library that nothing needs")
	}
	withICU := writeKitKatTree(t, map[string][]byte{"usr/icu/icudt51l.dat": {1}})
	for _, validationErr := range []error{errors.New("does not run"), nil} {
		if _, err := AddTree(t.Context(), withICU, 0, func(Tree) error { return validationErr }); !errors.Is(err,
			validationErr) {
			t.Fatal(err)
		}
		testutil.Check(t, UseTree(t.Context(), 19, func(tree Tree) error { info = tree.Info; return nil }))
		if info.OwnICU != (validationErr == nil) {
			t.Errorf("after the proof %v the tree is %+v", validationErr, info)
		}
	}
	if levels, _ := ListLevels(); !slices.Equal(levels, []int{19}) {
		t.Errorf("levels are %v", levels)
	}
	testutil.Check(t, os.WriteFile(filepath.Join(store, "19", infoFile), []byte(`{"version":99}`), 0o644))
	if err := UseTree(t.Context(), 19, acceptTree); err == nil || !strings.Contains(err.Error(), "format 99") {
		t.Errorf("another format gave %v", err)
	}
	testutil.Check(t, RemoveTree(t.Context(), 19))
	if left, _ := os.ReadDir(store); len(left) > 0 || RemoveTree(t.Context(), 19) == nil {
		t.Errorf("left %v behind, or removed it twice", left)
	}
}

func TestDerivedDirectoryIsBuiltOnceAndOutlivesRemoval(t *testing.T) {
	store := createEmptyStore(t)
	_, err := AddTree(t.Context(), writeKitKatTree(t, nil), 0, acceptTree)
	testutil.Check(t, err)
	var builds atomic.Int32
	derive := func(key string) (d *DerivedDirectory) {
		err := UseTree(t.Context(), 19, func(tree Tree) (err error) {
			d, err = tree.OpenDerivedDirectory(t.Context(), key, func(dir string) error {
				builds.Add(1)
				return os.WriteFile(filepath.Join(dir, "image"), nil, 0o644)
			})
			return err
		})
		if err != nil {
			t.Error(err)
		}
		return d
	}
	var group sync.WaitGroup
	for range 8 {
		group.Go(func() { derive("used").Close() })
	}
	group.Wait()
	if builds.Load() != 1 {
		t.Errorf("built %d times", builds.Load())
	}
	used := derive("used")
	defer used.Close()
	for i := range 3 * derivedCacheSize {
		derive(fmt.Sprint(i)).Close()
	}
	if kept, _ := os.ReadDir(filepath.Dir(used.Dir)); len(kept) > derivedCacheSize+1 {
		t.Errorf("kept %d directories", len(kept))
	}
	testutil.Check(t, RemoveTree(t.Context(), 19))
	if found, _ := filepath.Glob(filepath.Join(store, "*/derived/used/image")); len(found) != 1 {
		t.Error("a directory in use was deleted")
	}
}
