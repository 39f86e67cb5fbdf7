package toolbox

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
	"github.com/patchproof/patchproof/internal/guest/shell"
	"github.com/patchproof/patchproof/internal/guest/system"
)

func newPathError(name string, reason error) error { return &fs.PathError{Path: name, Err: reason} }

func (t toolbox) isDir(name string) bool {
	info, err := t.Files.Stat(name)
	return err == nil && info.IsDir()
}

func (t toolbox) runMkdir(_ context.Context, c *shell.Call, isSet switchSet, args []string) error {
	return forEachOperand(c, args, func(dir, _ string) error {
		if !isSet("p") {
			if _, err := t.Files.Stat(dir); err == nil {
				return newPathError(dir, fs.ErrExist)
			}
			if !t.isDir(path.Dir(dir)) {
				return newPathError(dir, fs.ErrNotExist)
			}
		}
		return t.Files.MkdirAll(dir, 0o777)
	})
}

func (t toolbox) runRm(_ context.Context, c *shell.Call, isSet switchSet, args []string) error {
	return forEachOperand(c, args, func(name, _ string) error {
		switch info, err := t.Files.Stat(name); {
		case errors.Is(err, fs.ErrNotExist) && !isSet("f"):
			return err
		case err == nil && info.IsDir() && !isSet("r") && !isSet("R"):
			return newPathError(name, syscall.EISDIR)
		}
		return t.RemoveAll(name)
	})
}

func (t toolbox) runRmdir(_ context.Context, c *shell.Call) error {
	return forEachOperand(c, c.Args[1:], func(name, _ string) error {
		if info, err := t.Files.Stat(name); err == nil && !info.IsDir() {
			return newPathError(name, syscall.ENOTDIR)
		}
		return t.Files.Remove(name)
	})
}

// forEachSource runs do for each source of cp or mv, with its destination.
func (t toolbox) forEachSource(c *shell.Call, args []string, do func(from, to string) error) error {
	sources, target := args[:len(args)-1], c.ResolvePath(args[len(args)-1])
	into := t.isDir(target)
	if !into && len(sources) > 1 {
		return newPathError(target, syscall.ENOTDIR)
	}
	return forEachOperand(c, sources, func(from, _ string) error {
		to := target
		if into {
			to = path.Join(target, path.Base(from))
		}
		if strings.HasPrefix(to+"/", strings.TrimSuffix(from, "/")+"/") {
			return newPathError(to, syscall.EINVAL)
		}
		return do(from, to)
	})
}

func (t toolbox) runMv(_ context.Context, c *shell.Call, _ switchSet, args []string) error {
	return t.forEachSource(c, args, t.Files.Rename)
}

func (t toolbox) runCp(ctx context.Context, c *shell.Call, isSet switchSet, args []string) error {
	recursive := isSet("r") || isSet("R") || isSet("a")
	return t.forEachSource(c, args, func(from, to string) error {
		return t.walkTree(ctx, from, recursive, func(name string, info fs.FileInfo) error {
			copied := to + name[len(from):]
			if info.IsDir() && recursive {
				return t.Files.MkdirAll(copied, info.Mode())
			}
			data, err := t.Files.ReadFile(name)
			if err == nil {
				err = t.Files.WriteFile(copied, data, info.Mode())
			}
			if err == nil && (isSet("p") || isSet("a")) {
				err = t.Files.Chtimes(copied, info.ModTime(), info.ModTime())
			}
			return err
		})
	})
}

func (t toolbox) runTouch(_ context.Context, c *shell.Call, _ switchSet, args []string) error {
	return forEachOperand(c, args, func(name, _ string) error {
		err := t.Files.Chtimes(name, time.Now(), time.Now())
		if errors.Is(err, fs.ErrNotExist) {
			return t.Files.WriteFile(name, nil, 0o666)
		}
		return err
	})
}

func (t toolbox) runTruncate(_ context.Context, c *shell.Call) error {
	flags := c.NewFlagSet()
	size := flags.Int64P("size", "s", -1, "")
	args, err := parseOperands(c, flags, 1)
	if err != nil {
		return err
	}
	return forEachOperand(c, args, func(name, _ string) error {
		file, err := t.Files.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
		if err != nil {
			return err
		}
		return errors.Join(file.Truncate(*size), file.Close())
	})
}

// attributeSetter changes an attribute of the file name.
type attributeSetter = func(name string, info fs.FileInfo) error

// newAttributeTool returns chmod, chown or restorecon. The files follow the first skip operands.
func (t toolbox) newAttributeTool(skip int, parse func(*shell.Call, string) (attributeSetter, error)) shell.Tool {
	return withSwitches("RrFv", skip+1, func(ctx context.Context, c *shell.Call, isSet switchSet, args []string) error {
		change, err := parse(c, args[0])
		if err != nil {
			return err
		}
		return forEachOperand(c, args[skip:], func(name, _ string) error {
			return t.walkTree(ctx, name, isSet("R") || isSet("r"), change)
		})
	})
}

var symbolicMode = regexp.MustCompile(`^([ugoa]*)([-+=])([rwx]*)$`)

func (t toolbox) parseChmod(_ *shell.Call, text string) (attributeSetter, error) {
	octal, err := strconv.ParseUint(text, 8, 12)
	keep, add := fs.FileMode(0), fs.FileMode(octal)
	if match := symbolicMode.FindStringSubmatch(text); match != nil && t.API >= apilevel.Marshmallow {
		who := parseModeBits(cmp.Or(match[1], "a"))
		keep, add = fs.ModePerm, who&parseModeBits(match[3])
		switch match[2] {
		case "-":
			keep, add = ^add, 0
		case "=":
			keep = ^who
		}
	} else if err != nil {
		return nil, fmt.Errorf("bad mode %q", text)
	}
	return func(name string, info fs.FileInfo) error { return t.Files.Chmod(name, info.Mode()&keep|add) }, nil
}

func parseModeBits(letters string) (mode fs.FileMode) {
	meaning := map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}
	for _, letter := range letters {
		mode |= meaning[letter]
	}
	return mode
}

func (t toolbox) parseChown(c *shell.Call, text string) (attributeSetter, error) {
	user, group, both := strings.Cut(strings.Replace(text, ".", ":", 1), ":")
	uid, err := system.ParseUser(user)
	gid := 0
	if err == nil && both {
		gid, err = system.ParseUser(group)
	}
	return func(name string, _ fs.FileInfo) error {
		if c.UID != shell.RootUID {
			return newPathError(name, syscall.EPERM)
		}
		if !both {
			gid = t.GetOwner(name).GID
		}
		t.Chown(name, system.Owner{UID: uid, GID: gid})
		return nil
	}, err
}

// parseRestorecon returns a setter that does nothing, because the guest has no SELinux labels.
func parseRestorecon(*shell.Call, string) (attributeSetter, error) {
	return func(string, fs.FileInfo) error { return nil }, nil
}
