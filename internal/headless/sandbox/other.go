//go:build !linux

package sandbox

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"time"
)

// Sandbox exists only on Linux.
type Sandbox struct{ sandboxMethods }

type sandboxMethods interface {
	io.Closer
	Dir() string
	Done() <-chan struct{}
	Start(context.Context, Command) (*Process, error)
}

// Process exists only on Linux.
type Process struct{ processMethods }

type processMethods interface {
	io.Writer
	Wait() (int, error)
	Lifetime() time.Duration
	Kill()
}

func CheckSupported() error {
	return fmt.Errorf("headless devices need Linux, and this is %s: use a builtin, emulator or adb device", runtime.GOOS)
}

func Open(context.Context, Spec) (*Sandbox, error) { return nil, CheckSupported() }
