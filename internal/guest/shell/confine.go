package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

// This file blocks every access of the interpreter to the host.

// Null is the one device file that the shell and its tools know.
const Null = "/dev/null"

// maxFrames bounds recursion, which would otherwise overflow the Go stack and end the program.
const maxFrames = 5000

var defaults = map[string]string{
	"PATH": "/sbin:/vendor/bin:/system/sbin:/system/bin:/system/xbin", "HOME": "/data", "SHELL": bin + "sh",
	"TMPDIR": "/data/local/tmp", "ANDROID_ROOT": "/system", "ANDROID_DATA": "/data",
}

// invalidDirectory cannot exist. It is where the interpreter may put the FIFOs of process substitution.
var invalidDirectory = filepath.Join(os.TempDir(), "\x00")

// environment is the device's variables, and those of a session over them.
type environment struct {
	session  expand.Environ
	uid      int
	starting bool
}

func (e *environment) Get(name string) expand.Variable {
	value, exported := defaults[name]
	switch given := e.session.Get(name); {
	case e.starting && name == "TMPDIR":
		value = invalidDirectory
	case given.IsSet():
		return given
	case name == "UID" || name == "EUID" || name == "GID" || name == "USER_ID":
		value = strconv.Itoa(e.uid)
	case strings.HasPrefix(name, "HOME "): // The interpreter reads this for ~user, before the host's accounts.
		value = "~" + name[len("HOME "):]
	case !exported:
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Exported: exported, Kind: expand.String, Str: value}
}

func (e *environment) Each(yield func(string, expand.Variable) bool) { e.session.Each(yield) }

func listExportedVariables(env expand.Environ) (pairs []string) {
	for name, variable := range env.Each {
		if variable.Exported && variable.IsSet() {
			pairs = append(pairs, name+"="+variable.String())
		}
	}
	return pairs
}

func (sh *Shell) newRunner(s Session, pipe io.Reader, args []string) (*interp.Runner, error) {
	env := &environment{session: expand.ListEnviron(s.Env...), uid: s.UID, starting: true}
	runner, err := interp.New(
		interp.Env(env),
		interp.StdIO(pipe, s.Stdout, s.Stderr),
		func(r *interp.Runner) error {
			r.Dir, r.Params = s.ResolvePath("."), args // interp.Dir would look for the directory on the host.
			return nil
		},
		interp.CallHandler(sh.rewriteBuiltin),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc {
			return func(ctx context.Context, args []string) error {
				h := interp.HandlerCtx(ctx)
				child := Session{s.UID, filepath.ToSlash(h.Dir), listExportedVariables(h.Env),
					cmp.Or(h.Stdin, s.Stdin), h.Stdout, h.Stderr}
				return sh.runCommand(ctx, child, args)
			}
		}),
		interp.OpenHandler(sh.openFile),
		interp.ReadDirHandler2(func(_ context.Context, name string) ([]fs.DirEntry, error) {
			return sh.Files.ReadDir(filepath.ToSlash(name))
		}),
		interp.StatHandler(func(_ context.Context, name string, _ bool) (fs.FileInfo, error) {
			return sh.Files.Stat(filepath.ToSlash(name))
		}),
		interp.AccessHandler(sh.checkAccess),
	)
	if err != nil {
		return nil, err
	}
	runner.Reset()
	env.starting = false
	return runner, nil
}

func resolvePath(ctx context.Context, name string) string {
	s := Session{Dir: filepath.ToSlash(interp.HandlerCtx(ctx).Dir)}
	return s.ResolvePath(filepath.ToSlash(name))
}

func (sh *Shell) openFile(ctx context.Context, name string, flag int, perm fs.FileMode) (io.ReadWriteCloser, error) {
	name = resolvePath(ctx, name)
	if name == Null {
		// As a real file it can be standard input without a pipe and a goroutine.
		return os.OpenFile(os.DevNull, os.O_RDWR, 0)
	}
	return sh.Files.OpenFile(name, flag, perm)
}

func (sh *Shell) checkAccess(_ context.Context, name string, mode interp.AccessMode) error {
	info, err := sh.Files.Stat(filepath.ToSlash(name))
	if err == nil && interp.AccessMode(info.Mode().Perm()>>6)&mode != mode {
		return fs.ErrPermission
	}
	return err
}

var errOwnerTest = errors.New("the tests -O and -G are not supported")

// parseScript parses script, and rejects the constructs that would access the host.
func parseScript(script string) (*syntax.File, error) {
	if len(script) > maxScriptSize {
		return nil, fmt.Errorf("the script is longer than %d bytes", maxScriptSize)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, fmt.Errorf("syntax error: %w", err)
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.ProcSubst:
			err = errors.New("process substitution is not supported")
		case *syntax.UnaryTest:
			if node.Op == syntax.TsUsrOwn || node.Op == syntax.TsGrpOwn {
				err = errOwnerTest
			}
		}
		return err == nil
	})
	return file, err
}

// rewriteBuiltin replaces the builtins that would access the host.
func (sh *Shell) rewriteBuiltin(ctx context.Context, args []string) ([]string, error) {
	// Walking the stack is slow, and a periodic check detects infinite recursion long before an overflow.
	if sh.calls.Add(1)%61 == 0 && runtime.Callers(maxFrames, make([]uintptr, 1)) > 0 {
		return nil, errors.New("recursion too deep")
	}
	which := []string{bin + "which"}
	switch rest := args[1:]; args[0] {
	case "command", "builtin":
		switch {
		case len(rest) == 0:
		case rest[0] == "-v" || rest[0] == "-V":
			return append(which, rest[1:]...), nil
		case strings.HasPrefix(rest[0], "-"):
			return nil, fmt.Errorf("%s: %s: unknown option", args[0], rest[0])
		default:
			inner, err := sh.rewriteBuiltin(ctx, rest)
			return append([]string{"command"}, inner...), err
		}
	case "type":
		return append(which, rest...), nil
	case "kill":
		return append([]string{bin + "kill"}, rest...), nil
	case "pwd":
		return args[:1], nil
	case "test", "[":
		if slices.Contains(rest, "-O") || slices.Contains(rest, "-G") {
			return nil, errOwnerTest
		}
	case ".", "source":
		if len(rest) != 1 {
			return nil, fmt.Errorf("%s: takes one file", args[0])
		}
		script, err := sh.readScript(resolvePath(ctx, rest[0]))
		if err != nil {
			return nil, err
		}
		return sh.rewriteBuiltin(ctx, []string{"eval", script})
	case "eval", "trap", "alias":
		// The arguments are a script. Only one with "[[" or "(" can contain what parseScript rejects.
		if script := strings.Join(rest, " "); strings.Contains(script, "[[") || strings.Contains(script, "(") {
			if _, err := parseScript(script); err != nil {
				return nil, err
			}
		}
	}
	return args, nil
}
