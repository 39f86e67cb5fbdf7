package engine

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	"github.com/patchproof/patchproof/internal/guest/engine"
)

// The permission bits of a file mode.
const (
	mayExecute = 1 << iota
	mayWrite
	mayRead
)

const appData = "/data/data/"

// permissionFS is the file system as one user sees it. An app owns its data directory, where the owner's
// bits of each mode apply. It may read what lies outside /data/data, and nothing else.
// Without an app, the user is root.
type permissionFS struct {
	files engine.FS
	home  string
}

func newPermissionFS(files engine.FS, app string) *permissionFS {
	if app == "" {
		return &permissionFS{files: files}
	}
	return &permissionFS{files: files, home: appData + app}
}

func (r *permissionFS) isOwned(name string) bool {
	rest, ok := strings.CutPrefix(path.Clean(name), r.home)
	return ok && (rest == "" || rest[0] == '/')
}

func (r *permissionFS) isHidden(name string) bool {
	return !r.isOwned(name) && strings.HasPrefix(path.Clean(name), appData)
}

// checkPermission returns an error if the user does not have permission on name. A missing file in the
// user's own directory is not an error.
func (r *permissionFS) checkPermission(name string, permission int) error {
	switch {
	case r.home == "":
		return nil
	case r.isOwned(name):
		if info, err := r.files.Stat(name); err != nil || int(info.Mode()>>6)&permission == permission {
			return nil
		}
	case permission&mayWrite == 0 && !r.isHidden(name):
		return nil
	}
	return &fs.PathError{Op: "access", Path: name, Err: fs.ErrPermission}
}

// checkEntry checks the permission to create or remove name in its directory.
func (r *permissionFS) checkEntry(name string) error {
	return r.checkPermission(path.Dir(path.Clean(name)), mayWrite)
}

func (r *permissionFS) checkWrite(name string) error {
	if r.home == "" {
		return nil
	}
	if _, err := r.files.Stat(name); err != nil {
		return r.checkEntry(name)
	}
	return r.checkPermission(name, mayWrite)
}

func (r *permissionFS) checkOwner(name string) error {
	if r.isOwned(name) {
		return nil
	}
	return r.checkPermission(name, mayWrite)
}

// runIfPermitted returns denied if it is not nil, and otherwise calls operation.
func runIfPermitted(denied error, operation func() error) error {
	if denied != nil {
		return denied
	}
	return operation()
}

func (r *permissionFS) Access(name string, permission int) bool {
	info, err := r.Stat(name)
	return err == nil && r.checkPermission(name, permission) == nil && (permission != mayExecute || info.Mode()&0o111 != 0)
}

func (r *permissionFS) IsOwnedByOtherUser(name string) bool {
	_, err := r.Stat(name)
	return err == nil && !r.isOwned(name)
}

func (r *permissionFS) Stat(name string) (fs.FileInfo, error) {
	if r.isHidden(name) {
		return nil, r.checkPermission(name, mayRead)
	}
	return r.files.Stat(name)
}

func (r *permissionFS) OpenFile(name string, flag int, perm fs.FileMode) (engine.File, error) {
	err := r.checkPermission(name, mayRead)
	if flag&(os.O_WRONLY|os.O_RDWR) != 0 {
		err = r.checkWrite(name)
	}
	if err != nil {
		return nil, err
	}
	return r.files.OpenFile(name, flag, perm)
}

func (r *permissionFS) ReadDir(name string) ([]fs.DirEntry, error) {
	if err := r.checkPermission(name, mayRead); err != nil {
		return nil, err
	}
	return r.files.ReadDir(name)
}

func (r *permissionFS) ReadFile(name string) ([]byte, error) {
	if err := r.checkPermission(name, mayRead); err != nil {
		return nil, err
	}
	return r.files.ReadFile(name)
}

func (r *permissionFS) WriteFile(name string, data []byte, perm fs.FileMode) error {
	return runIfPermitted(r.checkWrite(name), func() error { return r.files.WriteFile(name, data, perm) })
}

func (r *permissionFS) MkdirAll(name string, perm fs.FileMode) error {
	for dir := path.Clean(name); len(dir) > 1; dir = path.Dir(dir) {
		if _, err := r.files.Stat(dir); err == nil {
			break
		}
		if err := r.checkEntry(dir); err != nil {
			return err
		}
	}
	return r.files.MkdirAll(name, perm)
}

func (r *permissionFS) Remove(name string) error {
	return runIfPermitted(r.checkEntry(name), func() error { return r.files.Remove(name) })
}

func (r *permissionFS) RemoveAll(name string) error {
	return runIfPermitted(r.checkEntry(name), func() error { return r.files.RemoveAll(name) })
}

func (r *permissionFS) Rename(from, to string) error {
	return runIfPermitted(cmp.Or(r.checkEntry(from), r.checkEntry(to)), func() error { return r.files.Rename(from, to) })
}

func (r *permissionFS) Chmod(name string, mode fs.FileMode) error {
	return runIfPermitted(r.checkOwner(name), func() error { return r.files.Chmod(name, mode) })
}

func (r *permissionFS) Chtimes(name string, accessed, modified time.Time) error {
	return runIfPermitted(r.checkOwner(name), func() error { return r.files.Chtimes(name, accessed, modified) })
}
