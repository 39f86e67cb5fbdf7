package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"syscall"

	"github.com/spf13/pflag"
	"mvdan.cc/sh/v3/interp"
)

// Tool is a command of the device. An error other than Exit is printed, and gives status 1.
type Tool func(ctx context.Context, c *Call) error

// Session is what a command inherits.
type Session struct {
	UID            int
	Dir            string   // "" is the root
	Env            []string // NAME=value pairs beyond the device's defaults
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// The users that a shell runs as.
const (
	RootUID  = 0
	ShellUID = 2000
)

// Call is one run of a Tool.
type Call struct {
	Session
	Args []string // starting with the tool's bare name
	PID  int
}

// ResolvePath makes an argument absolute.
func (s *Session) ResolvePath(name string) string {
	if path.IsAbs(name) {
		return path.Clean(name)
	}
	return path.Join("/", s.Dir, name)
}

func (s *Session) Printf(format string, args ...any) { fmt.Fprintf(s.Stdout, format, args...) }

func (s *Session) Warnf(format string, args ...any) { fmt.Fprintf(s.Stderr, format, args...) }

// NewFlagSet returns an empty, silent flag set.
func (c *Call) NewFlagSet() *pflag.FlagSet {
	flags := pflag.NewFlagSet(c.Args[0], pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	return flags
}

// Exit ends a tool with a status and no message.
func Exit(status int) error {
	if status == 0 {
		return nil
	}
	return interp.ExitStatus(status)
}

// SignalError is the error with which a tool kills the shell that runs it.
type SignalError int

func (s SignalError) Error() string { return fmt.Sprintf("killed by signal %d", int(s)) }

// PrintError prints an error as a device's tools do: the tool, the file and the reason.
func (c *Call) PrintError(err error) {
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		c.Warnf("%s: %s: %s\n", c.Args[0], file.Path, FormatError(err))
	} else {
		c.Warnf("%s: %v\n", c.Args[0], err)
	}
}

// FormatError formats a file system error as strerror does.
func FormatError(err error) string {
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return "No such file or directory"
	case errors.Is(err, syscall.ENOTEMPTY):
		return "Directory not empty"
	case errors.Is(err, fs.ErrExist):
		return "File exists"
	}
	if file, ok := errors.AsType[*fs.PathError](err); ok {
		err = file.Err
	}
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:]
}

// IsBrokenPipe reports whether err would have terminated a real process silently with SIGPIPE.
func IsBrokenPipe(err error) bool { return errors.Is(err, syscall.EPIPE) }
