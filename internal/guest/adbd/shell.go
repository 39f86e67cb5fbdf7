package adbd

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/guest/shell"
)

// serveShellV1 serves shell: and exec:, which merge the two outputs and have no exit status.
func (d *Daemon) serveShellV1(s *adbwire.Stream, command string, pty bool) {
	d.runCommand(s.Context(), shell.Session{Stdin: s, Stdout: s, Stderr: s}, command, pty)
}

func (d *Daemon) serveShellV2(s *adbwire.Stream, command string, pty bool) {
	status := d.runCommand(s.Context(), shell.Session{
		Stdin:  &stdinReader{frames: adbwire.ShellReader{R: s}},
		Stdout: adbwire.ShellWriter{W: s, ID: adbwire.Stdout},
		Stderr: adbwire.ShellWriter{W: s, ID: adbwire.Stderr},
	}, command, pty)
	_, _ = s.Write(adbwire.AppendShell(nil, adbwire.Exit, []byte{byte(status)})) // The client may have gone.
}

func (d *Daemon) runCommand(ctx context.Context, session shell.Session, command string, pty bool) int {
	session.UID = d.getUID()
	if pty && command == "" {
		return d.system.Shell.RunInteractive(ctx, session.UID, session.Stdin, session.Stdout)
	}
	if pty {
		session.Stdout = crlfWriter{session.Stdout}
		session.Stderr = session.Stdout
	}
	status, stopped := d.system.Shell.Run(ctx, session, cmp.Or(command, "sh"))
	if stopped != nil {
		<-ctx.Done()
	}
	return status
}

// crlfWriter converts each LF to CRLF, as a terminal does.
type crlfWriter struct{ io.Writer }

func (w crlfWriter) Write(b []byte) (int, error) {
	if _, err := w.Writer.Write(bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(b), nil
}

// stdinReader is the standard input in a stream of shell v2 frames.
type stdinReader struct {
	frames adbwire.ShellReader
	closed bool
}

func (in *stdinReader) Read(b []byte) (int, error) {
	for !in.closed {
		if len(b) == 0 {
			return 0, nil
		}
		id, n, err := in.frames.Next(b)
		if err != nil || id == adbwire.Stdin && n > 0 {
			return n, err
		}
		in.closed = id == adbwire.CloseStdin
	}
	return 0, io.EOF
}
