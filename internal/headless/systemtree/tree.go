// Package systemtree keeps, under PATCHPROOF_HOME, the parts of Android /system trees that their VMs need.
//
// A stored tree is a directory trees/API with tree.json, the files at their paths on a device, and whatever its
// users derive from them. Each user of a directory holds a shared lock on it, and nothing deletes a
// locked directory. Directories are locked themselves so that a read-only home works.
package systemtree

import (
	"context"
	"debug/elf"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/fsutil"
)

const (
	format   = 1
	infoFile = "tree.json"
)

// Info describes a stored tree.
type Info struct {
	Format      int    `json:"version"`
	API         int    `json:"api"`
	Release     string `json:"release"`
	Fingerprint string `json:"fingerprint"`
	ABI         string `json:"abi"`
	// BootJars are the tree's jars on the boot class path, in order: names in /system/framework, or
	// absolute paths in an APEX.
	BootJars []string `json:"boot_jars"`
	// Stripped are the optional boot jars that had no code.
	Stripped []string `json:"stripped,omitempty"`
	// ICUVersion is the major version of the tree's ICU, and OwnICU whether it came with its data.
	ICUVersion int  `json:"icu_version"`
	OwnICU     bool `json:"own_icu"`
	// IsLinuxBuild is true if the programs link to a Linux C library instead of bionic. Such a tree has no shell.
	IsLinuxBuild bool `json:"linux_build,omitempty"`
}

var machines = map[string]elf.Machine{"x86": elf.EM_386, "x86_64": elf.EM_X86_64, "armeabi-v7a": elf.EM_ARM}

// Machine is the ELF machine of the tree's programs.
func (i Info) Machine() elf.Machine { return machines[i.ABI] }

// ISA is ART's name for the machine.
func (i Info) ISA() string {
	if i.Machine() == elf.EM_ARM {
		return "arm"
	}
	return i.ABI
}

// HasAPEXLayout reports whether the runtime is in an APEX. Such a tree is 64-bit, and the others are 32-bit.
func (i Info) HasAPEXLayout() bool { return i.API >= apilevel.Q }

// LibraryDirectory is the directory, relative to the system directory, that contains all of the tree's libraries.
func (i Info) LibraryDirectory() string {
	if i.HasAPEXLayout() {
		return "lib64"
	}
	return "lib"
}

// ICUFile is the path of ICU's data in the system directory.
func (i Info) ICUFile() string { return fmt.Sprintf("usr/icu/icudt%dl.dat", i.ICUVersion) }

// Tree is a stored tree. Its paths are valid until the callback that received it returns.
type Tree struct {
	Info
	dir string
}

// HostPath returns the host's path of the file that a device has at devicePath.
func (t Tree) HostPath(devicePath string) string { return filepath.Join(t.dir, devicePath) }

// SystemDirectory is the host's path of the tree's system directory.
func (t Tree) SystemDirectory() string { return filepath.Join(t.dir, "system") }

func getStoreDirectory() (string, error) {
	dir, err := fsutil.HomeDirectory()
	return filepath.Join(dir, "trees"), err
}

// findTreeDirectory returns the directory of the tree for api, or an error if there is no such tree.
func findTreeDirectory(api int) (string, error) {
	store, err := getStoreDirectory()
	dir := filepath.Join(store, strconv.Itoa(api))
	if _, statErr := os.Stat(dir); err == nil && errors.Is(statErr, fs.ErrNotExist) {
		err = fmt.Errorf("no tree for API %d in %s: add one with `patchproof tree add PATH`", api, store)
	}
	return dir, err
}

// ListLevels returns the API levels that have a tree, in order.
func ListLevels() ([]int, error) {
	store, err := getStoreDirectory()
	if err != nil {
		return nil, err
	}
	entries, err := os.ReadDir(store)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var levels []int
	for _, entry := range entries {
		if api, err := strconv.Atoi(entry.Name()); err == nil && entry.IsDir() {
			levels = append(levels, api)
		}
	}
	slices.Sort(levels)
	return levels, nil
}

// UseTree calls use with the tree of an API level, which is not replaced or removed meanwhile.
func UseTree(ctx context.Context, api int, use func(Tree) error) error {
	dir, err := findTreeDirectory(api)
	if err != nil {
		return err
	}
	t, store := Tree{dir: dir}, filepath.Dir(dir)
	lock, err := lockDirectory(ctx, store, shared)
	if err != nil {
		return err
	}
	defer lock.Close()
	deleteTempDirectories(store)
	name := filepath.Join(t.dir, infoFile)
	text, err := os.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(text, &t.Info)
	}
	if err == nil && t.Format != format {
		err = fmt.Errorf("the tree has format %d, and this patchproof reads format %d", t.Format, format)
	}
	if err != nil {
		return fmt.Errorf("read %s: %w; add the tree again with `patchproof tree add PATH`", name, err)
	}
	return use(t)
}

// AddTree copies what is needed of the tree at path and, if validate accepts the copy, makes it the tree
// of its API level. Otherwise nothing changes. api is the level of a tree without build.prop, or 0.
func AddTree(ctx context.Context, path string, api int, validate func(Tree) error) (Info, error) {
	store, err := getStoreDirectory()
	if err != nil {
		return Info{}, err
	}
	if err := os.MkdirAll(store, 0o755); err != nil {
		return Info{}, err
	}
	defer deleteTempDirectories(store)
	dir, lock, err := createTempDirectory(ctx, store)
	if err != nil {
		return Info{}, err
	}
	defer lock.Close()
	t := Tree{dir: dir}
	if t.Info, err = extractTree(ctx, path, api, dir); err != nil {
		return Info{}, err
	}
	text, err := json.MarshalIndent(t.Info, "", "  ")
	if err != nil {
		return Info{}, err
	}
	if err := os.WriteFile(filepath.Join(dir, infoFile), text, 0o644); err != nil {
		return Info{}, err
	}
	if err := validate(t); err != nil {
		return Info{}, err
	}
	return t.Info, replaceTree(ctx, store, t.API, dir)
}

// RemoveTree removes the tree of an API level. Devices that run on it keep their files.
func RemoveTree(ctx context.Context, api int) error {
	dir, err := findTreeDirectory(api)
	if err != nil {
		return err
	}
	defer deleteTempDirectories(filepath.Dir(dir))
	return replaceTree(ctx, filepath.Dir(dir), api, "")
}

// replaceTree renames the tree for api for deletion, and moves replacement there unless it is "".
func replaceTree(ctx context.Context, store string, api int, replacement string) error {
	lock, err := lockDirectory(ctx, store, exclusive)
	if err != nil {
		return err
	}
	defer lock.Close()
	dir := filepath.Join(store, strconv.Itoa(api))
	if err := os.Rename(dir, newTempPath(store)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if replacement == "" {
		return nil
	}
	return os.Rename(replacement, dir)
}
