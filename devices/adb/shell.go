package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

// maxArgument keeps a command below Linux's limit on one argument of exec,
// 128 KiB, which is less than a modern daemon's payload limit.
const maxArgument = 64 << 10

// A Result is what a command printed and how it ended. Below API 24 the
// daemon merges both outputs, and Stderr is empty.
type Result struct {
	Stdout, Stderr []byte
	Status         int
}

// Text returns Stdout followed by Stderr.
func (r Result) Text() string { return string(r.Stdout) + string(r.Stderr) }

// An ExitError ends a stream whose command exited with a status other than 0.
type ExitError struct{ Status int }

func (e *ExitError) Error() string { return fmt.Sprintf("exit status %d", e.Status) }

// Shell runs a command of any length with an empty standard input. A nonzero status is not an error. On an error the
// result has the output received so far.
func (c *Client) Shell(ctx context.Context, command string) (Result, error) {
	ctx, cancel := withDefaultTimeout(ctx, c.timeout)
	defer cancel()
	result := Result{Status: -1}
	err := c.runCommand(ctx, command, &result)
	return result, wrapShellError(command, err)
}

func (c *Client) runCommand(ctx context.Context, command string, result *Result) error {
	l, err := c.getTransport(ctx)
	if err != nil {
		return err
	}
	if !l.hasShellV2 && !c.disablePersistentShells && l.idleShell != nil && canUsePersistentShell(command) {
		return c.runPersistent(ctx, l, command, result)
	}
	p, err := c.startProcess(ctx, command, false)
	if err != nil {
		return err
	}
	defer p.Close()
	return p.collectOutput(result, c.outputLimit)
}

// Stream starts a long-running command, such as logcat, and returns both its
// outputs as one. It runs until it exits, the stream is closed or ctx ends;
// the default timeout bounds only its start. Reading ends with io.EOF after
// status 0, and with an [*ExitError] after any other.
func (c *Client) Stream(ctx context.Context, command string) (io.ReadCloser, error) {
	return c.openStream(ctx, command, false)
}

// Interact is [Client.Stream] with the command's standard input to write to.
// Below API 24 that input is a terminal, which echoes it and suits only lines of text.
func (c *Client) Interact(ctx context.Context, command string) (io.ReadWriteCloser, error) {
	return c.openStream(ctx, command, true)
}

func (c *Client) openStream(ctx context.Context, command string, stdin bool) (io.ReadWriteCloser, error) {
	p, err := c.startProcess(ctx, command, stdin)
	if err != nil {
		return nil, wrapShellError(command, err)
	}
	return p, nil
}

func wrapShellError(command string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("adb shell %.80q: %w", command, err)
}

// frameReader returns a command's output as shell v2 frames.
type frameReader interface {
	Next(b []byte) (id adbwire.ShellID, n int, err error)
}

// A process is a running command.
type process struct {
	ctx    context.Context
	stream io.Closer
	stop   func() bool
	stdin  io.Writer
	output frameReader
	ended  error // what Read returns from now on
}

func (c *Client) startProcess(lifetimeCtx context.Context, command string, stdin bool) (*process, error) {
	if strings.ContainsRune(command, 0) {
		return nil, errors.New("a command cannot contain NUL")
	}
	ctx, cancel := withDefaultTimeout(lifetimeCtx, c.timeout)
	defer cancel()
	l, err := c.getTransport(ctx)
	if err != nil {
		return nil, err
	}
	marker := newMarker()
	service := formatShellService(l, command, marker, stdin)
	if len(service) > l.maxServiceLength {
		script := fmt.Sprintf("/data/local/tmp/.adb-%016x.sh", rand.Uint64())
		if err := c.Push(ctx, script, []byte(command), 0o400); err != nil {
			return nil, err
		}
		service = formatShellService(l, fmt.Sprintf(`eval "$(cat %[1]s || echo exit 127; rm %[1]s)"`, script), marker, stdin)
	}
	stream, err := l.open(ctx, service)
	if err != nil {
		return nil, err
	}
	p := &process{ctx: lifetimeCtx, stream: stream, stop: closeOnCancel(lifetimeCtx, stream)}
	if !l.hasShellV2 {
		p.stdin, p.output = stream, newTerminalDecoder(stream, marker)
		return p, nil
	}
	p.stdin, p.output = adbwire.ShellWriter{W: stream, ID: adbwire.Stdin}, &adbwire.ShellReader{R: stream}
	if !stdin {
		// This fails when the command has already ended; the output tells.
		_, _ = stream.Write(adbwire.AppendShell(nil, adbwire.CloseStdin, nil))
	}
	return p, nil
}

// newMarker returns the random prefix of the exit status in the output of a daemon without shell v2.
func newMarker() string { return fmt.Sprintf(":%016x:", rand.Uint64()) }

func formatShellService(l *transport, command, marker string, stdin bool) string {
	if l.hasShellV2 {
		return "shell,v2,raw:" + cmp.Or(command, ":") // without a command, adbd starts an interactive shell
	}
	// An old daemon reports no status, so the shell prints it. The subshell
	// survives exit, eval survives a syntax error, and neither costs an exec.
	redirect := " </dev/null"
	if stdin {
		redirect = ""
	}
	return "shell:(eval " + Quote(command) + ")" + redirect + "; echo " + marker + "$?"
}

// readFrame returns the next piece of output, or the frame with the exit status.
func (p *process) readFrame(b []byte) (adbwire.ShellID, int, error) {
	for {
		id, n, err := p.output.Next(b)
		if err != nil {
			return 0, 0, preferContextError(p.ctx, mapEarlyClose(err))
		}
		if n > 0 && (id == adbwire.Stdout || id == adbwire.Stderr || id == adbwire.Exit) {
			return id, n, nil
		}
	}
}

func (p *process) collectOutput(r *Result, limit int) error {
	b := make([]byte, 2048)
	for {
		id, n, err := p.readFrame(b)
		switch {
		case err != nil:
			return err
		case id == adbwire.Exit:
			r.Status = int(b[0])
			return nil
		case len(r.Stdout)+len(r.Stderr)+n > limit:
			return fmt.Errorf("%w of %d bytes", ErrOutputLimit, limit)
		case id == adbwire.Stdout:
			r.Stdout = append(r.Stdout, b[:n]...)
		default:
			r.Stderr = append(r.Stderr, b[:n]...)
		}
	}
}

func (p *process) Read(b []byte) (int, error) {
	if p.ended != nil || len(b) == 0 {
		return 0, p.ended
	}
	id, n, err := p.readFrame(b)
	switch {
	case err != nil:
		p.ended = err
	case id != adbwire.Exit:
		return n, nil
	case b[0] == 0:
		p.ended = io.EOF
	default:
		p.ended = &ExitError{Status: int(b[0])}
	}
	return 0, p.ended
}

func (p *process) Write(b []byte) (int, error) {
	n, err := p.stdin.Write(b)
	return n, preferContextError(p.ctx, err)
}

func (p *process) Close() error {
	p.stop()
	return p.stream.Close()
}
