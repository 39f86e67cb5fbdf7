package classlib

import (
	"io/fs"
	"path"
	"strings"
	"time"

	"github.com/patchproof/patchproof/internal/model/vm"
)

// The type bits of st_mode.
const (
	modeDirectory = 0o040000
	modeRegular   = 0o100000
)

// resolvePath resolves the path v against the working directory. An empty path stays empty.
func resolvePath(t *vm.Thread, v vm.Value) string {
	name := v.Ref.GetText()
	if name == "" {
		return ""
	}
	if name[0] != '/' {
		name = getState(t).WorkingDirectory + "/" + name
	}
	return path.Clean(name)
}

// adaptStatCall adapts a function of a file's status. A missing file gives zero.
func adaptStatCall(f func(fs.FileInfo) vm.Value) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value {
		if name := resolvePath(t, a[0]); name != "" {
			if info, err := getFileSystem(t).Stat(name); err == nil {
				return f(info)
			}
		}
		return vm.Void
	}
}

// adaptPathCall adapts the system call f to a native method that returns whether f succeeded.
func adaptPathCall(f func(t *vm.Thread, name string, a []vm.Value) error) vm.Func {
	return func(t *vm.Thread, a []vm.Value) vm.Value {
		name := resolvePath(t, a[0])
		return vm.Bool(name != "" && f(t, name, a[1:]) == nil)
	}
}

var fileNatives = classTable{"patchproof.builtin.Files": {
	"mode": adaptStatCall(func(info fs.FileInfo) vm.Value {
		if info.IsDir() {
			return vm.Int(modeDirectory | int32(info.Mode().Perm()))
		}
		return vm.Int(modeRegular | int32(info.Mode().Perm()))
	}),
	"length":   adaptStatCall(func(info fs.FileInfo) vm.Value { return vm.Long(info.Size()) }),
	"modified": adaptStatCall(func(info fs.FileInfo) vm.Value { return vm.Long(1000 * info.ModTime().Unix()) }),
	"access": func(t *vm.Thread, a []vm.Value) vm.Value {
		name := resolvePath(t, a[0])
		return vm.Bool(name != "" && getState(t).System.Access(name, int(a[1].Int())))
	},
	"isForeign": func(t *vm.Thread, a []vm.Value) vm.Value {
		return vm.Bool(getState(t).System.IsOwnedByOtherUser(resolvePath(t, a[0])))
	},
	"chmod": adaptPathCall(func(t *vm.Thread, name string, a []vm.Value) error {
		return getFileSystem(t).Chmod(name, fs.FileMode(a[0].Int()).Perm())
	}),
	"touch": adaptPathCall(func(t *vm.Thread, name string, a []vm.Value) error {
		return getFileSystem(t).Chtimes(name, time.UnixMilli(a[0].Long()), time.UnixMilli(a[0].Long()))
	}),
	"mkdir":  adaptPathCall(createDirectory),
	"remove": adaptPathCall(func(t *vm.Thread, name string, _ []vm.Value) error { return getFileSystem(t).Remove(name) }),
	"rename": adaptPathCall(func(t *vm.Thread, name string, a []vm.Value) error {
		return getFileSystem(t).Rename(name, resolvePath(t, a[0]))
	}),
	"list": func(t *vm.Thread, a []vm.Value) vm.Value {
		name := resolvePath(t, a[0])
		entries, err := getFileSystem(t).ReadDir(name)
		if name == "" || err != nil {
			return vm.Void
		}
		return mapToArray(t, stringType, entries, func(entry fs.DirEntry) *vm.Object { return t.NewString(entry.Name()) })
	},
	"join":      joinPath,
	"canonical": func(t *vm.Thread, a []vm.Value) vm.Value { return newString(t, resolvePath(t, a[0])) },
}}

func createDirectory(t *vm.Thread, name string, _ []vm.Value) error {
	if _, err := getFileSystem(t).Stat(name); err == nil {
		return fs.ErrExist
	}
	if _, err := getFileSystem(t).Stat(path.Dir(name)); err != nil {
		return err
	}
	return getFileSystem(t).MkdirAll(name, 0o700)
}

func joinPath(t *vm.Thread, a []vm.Value) vm.Value {
	name := a[1].Ref.GetText()
	joined := name
	if dir := readOptionalString(a[0]); dir != "" {
		joined = dir + "/" + name
	}
	for strings.Contains(joined, "//") {
		joined = strings.ReplaceAll(joined, "//", "/")
	}
	if joined != "/" {
		joined = strings.TrimSuffix(joined, "/")
	}
	if joined == name {
		return a[1]
	}
	return newString(t, joined)
}
