// Package shell is the guest's /system/bin/sh. It sees only the device's files and runs only
// the guest's tools.
package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"sync/atomic"

	"mvdan.cc/sh/v3/interp"

	"github.com/patchproof/patchproof/internal/guest/engine"
)

const (
	bin           = "/system/bin/"
	maxScriptSize = 1 << 20
)

// Shell runs commands on a device.
type Shell struct {
	Files  engine.FS
	Tools  map[string]Tool // by bare name; sh is the shell's own
	NewPID func() int

	calls atomic.Uint32
}

// Run runs a script and returns its exit status. The only error is engine.ErrStopped.
// Background jobs end with it.
func (sh *Shell) Run(ctx context.Context, s Session, script string, args ...string) (int, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	file, err := parseScript(script)
	if err != nil {
		return toExitStatus(&s, err)
	}
	// Tools read the session's input directly. Only a builtin needs the operating system's pipe.
	var pipe io.Reader
	if s.Stdin != nil && strings.Contains(script, "read") {
		r, w, err := os.Pipe()
		if err != nil {
			return toExitStatus(&s, err)
		}
		defer r.Close()
		go func() {
			_, _ = io.Copy(w, s.Stdin) // It ends with the input, or with the script.
			w.Close()
		}()
		pipe = r
	}
	runner, err := sh.newRunner(s, pipe, args)
	if err == nil {
		err = runner.Run(ctx, file)
	}
	return toExitStatus(&s, err)
}

// Exec runs one tool or script file, as execve would. It fails if there is none to run.
func (sh *Shell) Exec(ctx context.Context, s Session, args []string) (int, error) {
	tool, err := sh.findTool(&s, args[0])
	if err != nil {
		return 0, err
	}
	return toExitStatus(&s, sh.callTool(ctx, s, tool, args))
}

func toExitStatus(s *Session, err error) (int, error) {
	var exit interp.ExitStatus
	var signal SignalError
	switch {
	case err == nil:
		return 0, nil
	case errors.As(err, &exit):
		return int(exit), nil
	case errors.As(err, &signal):
		return 128 + int(signal), nil
	case errors.Is(err, engine.ErrStopped):
		return 0, err
	case errors.Is(err, context.Canceled):
		return 128 + 1, nil // SIGHUP
	}
	s.Warnf("%ssh: %v\n", bin, err)
	return 1, nil
}

// runCommand runs one simple command for the interpreter.
func (sh *Shell) runCommand(ctx context.Context, s Session, args []string) error {
	tool, err := sh.findTool(&s, args[0])
	switch {
	case errors.Is(err, fs.ErrNotExist):
		s.Warnf("%ssh: %s: not found\n", bin, args[0])
		return Exit(127)
	case err != nil:
		s.Warnf("%ssh: %s: can't execute: %s\n", bin, args[0], FormatError(err))
		return Exit(126)
	}
	return sh.callTool(ctx, s, tool, args)
}

func (sh *Shell) callTool(ctx context.Context, s Session, tool Tool, args []string) error {
	if s.Stdin == nil {
		s.Stdin = strings.NewReader("")
	}
	c := &Call{Session: s, Args: append([]string{path.Base(args[0])}, args[1:]...), PID: sh.NewPID()}
	err := tool(ctx, c)
	switch {
	case err == nil || errors.As(err, new(interp.ExitStatus)) || errors.As(err, new(SignalError)) ||
		errors.Is(err, engine.ErrStopped):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	case !IsBrokenPipe(err):
		c.PrintError(err)
	}
	return Exit(1)
}

// findTool returns the tool or script that a command names.
func (sh *Shell) findTool(s *Session, name string) (Tool, error) {
	switch bare := strings.TrimPrefix(name, bin); {
	case bare == "sh":
		return sh.runSh, nil
	case bare == "which":
		return sh.runWhich, nil
	case sh.Tools[bare] != nil:
		return sh.Tools[bare], nil
	case !strings.Contains(name, "/"):
		return nil, fs.ErrNotExist
	}
	info, err := sh.Files.Stat(s.ResolvePath(name))
	if err != nil {
		return nil, err
	}
	if info.Mode()&0o111 == 0 {
		return nil, fs.ErrPermission
	}
	script, err := sh.readScript(s.ResolvePath(name))
	return func(ctx context.Context, c *Call) error { return sh.runChildShell(ctx, c, script, c.Args[1:]) }, err
}

func (sh *Shell) readScript(name string) (string, error) {
	script, err := sh.Files.ReadFile(name)
	if bytes.IndexByte(script, 0) >= 0 {
		return "", errors.New("the guest runs only shell scripts")
	}
	return string(script), err
}

func (sh *Shell) runChildShell(ctx context.Context, c *Call, script string, args []string) error {
	status, err := sh.Run(ctx, c.Session, script, args...)
	if err != nil {
		return err
	}
	return Exit(status)
}

// runSh is the sh command: sh -c SCRIPT [NAME ARG...], sh FILE ARG..., or a script on standard input.
func (sh *Shell) runSh(ctx context.Context, c *Call) error {
	args := c.Args[1:]
	switch {
	case len(args) == 0:
		script, err := io.ReadAll(io.LimitReader(c.Stdin, maxScriptSize+1))
		if err != nil {
			return err
		}
		return sh.runChildShell(ctx, c, string(script), nil)
	case args[0] == "-c" && len(args) > 1:
		return sh.runChildShell(ctx, c, args[1], args[min(3, len(args)):])
	case strings.HasPrefix(args[0], "-"):
		return fmt.Errorf("%s: unknown option", args[0])
	}
	script, err := sh.readScript(c.ResolvePath(args[0]))
	if err != nil {
		return err
	}
	return sh.runChildShell(ctx, c, script, args[1:])
}

// runWhich also implements the builtins type and command -v.
func (sh *Shell) runWhich(_ context.Context, c *Call) (result error) {
	for _, name := range c.Args[1:] {
		switch _, err := sh.findTool(&c.Session, name); {
		case err == nil && !strings.Contains(name, "/"):
			c.Printf("%s%s\n", bin, name)
		case err == nil || interp.IsBuiltin(name):
			c.Printf("%s\n", name)
		default:
			result = Exit(1)
		}
	}
	return result
}
