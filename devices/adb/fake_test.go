package adb

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"go.uber.org/goleak"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// fakeDaemon imitates the adbd of one API level, with files in memory.
type fakeDaemon struct {
	t   testing.TB
	api int

	mu                sync.Mutex
	files             map[string][]byte
	mux               *adbwire.Mux
	dials             int
	root              bool
	production        bool // refuses root
	rootDisabled      bool // refuses root, and exits shortly afterwards
	ignoresUserChange bool // restarts and stays as it was
}

func newFakeDaemon(t testing.TB, api int) *fakeDaemon {
	return &fakeDaemon{t: t, api: api, files: map[string][]byte{}}
}

func (f *fakeDaemon) newClient(opts ...Option) *Client {
	c, err := Connect(f.t.Context(), f.dial, opts...)
	testutil.Check(f.t, err)
	f.t.Cleanup(func() { c.Close() })
	return c
}

func (f *fakeDaemon) dial(context.Context) (net.Conn, error) {
	near, far := net.Pipe()
	banner := "device::ro.product.name=fake;"
	if f.api >= 24 {
		banner += "features=cmd,shell_v2"
	}
	f.mu.Lock() // until the mux is recorded
	f.dials++
	go func() {
		mux, err := adbwire.Serve(far, f.api, banner, f.findHandler)
		f.mux = mux
		f.mu.Unlock()
		if err == nil {
			<-mux.Done()
			mux.Close()
		}
	}()
	return near, nil
}

func (f *fakeDaemon) disconnect() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.mux.Shutdown()
}

func (f *fakeDaemon) findHandler(service string) adbwire.Handler {
	name, command, _ := strings.Cut(service, ":")
	switch {
	case name == "shell" && f.api < 24:
		return func(s *adbwire.Stream) { f.runScript(s.Context(), command, s, crlfWriter{s}, crlfWriter{s}) }
	case name == "shell,v2,raw" && f.api >= 24:
		return func(s *adbwire.Stream) { f.hasShellV2(s, command) }
	case name == "sync":
		return f.serveSync
	case name == "root" || name == "unroot" && f.api >= 23:
		return func(s *adbwire.Stream) { f.changeUser(s, name == "root") }
	}
	return nil
}

type crlfWriter struct{ io.Writer }

func (w crlfWriter) Write(b []byte) (int, error) {
	_, err := w.Writer.Write(bytes.ReplaceAll(b, []byte("\n"), []byte("\r\n")))
	return len(b), err
}

func (f *fakeDaemon) hasShellV2(s *adbwire.Stream, command string) {
	stdin, feed := io.Pipe()
	defer stdin.Close()
	go func() {
		defer feed.Close()
		frames, b := adbwire.ShellReader{R: s}, make([]byte, 512)
		for {
			id, n, err := frames.Next(b)
			if err != nil || id == adbwire.CloseStdin {
				return
			}
			_, _ = feed.Write(b[:n])
		}
	}()
	status := f.runScript(s.Context(), command, stdin, adbwire.ShellWriter{W: s, ID: adbwire.Stdout},
		adbwire.ShellWriter{W: s, ID: adbwire.Stderr})
	_, _ = s.Write(adbwire.AppendShell(nil, adbwire.Exit, []byte{status}))
}

func (f *fakeDaemon) runScript(ctx context.Context, command string, stdin io.Reader, stdout, stderr io.Writer) byte {
	script, err := syntax.NewParser().Parse(strings.NewReader(command), "sh")
	if err != nil {
		fmt.Fprintln(stderr, err)
		return 1
	}
	shell, err := interp.New(interp.StdIO(stdin, stdout, stderr),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return f.runTool }))
	if err != nil {
		panic(err)
	}
	status, _ := errors.AsType[interp.ExitStatus](shell.Run(ctx, script))
	return byte(status)
}

func (f *fakeDaemon) runTool(ctx context.Context, args []string) error {
	h := interp.HandlerCtx(ctx)
	switch {
	case args[0] == "sleep":
		d, _ := time.ParseDuration(args[1] + "s")
		sleepUnlessCanceled(ctx, d)
	case args[0] == "cat" && len(args) == 1:
		_, _ = io.Copy(h.Stdout, h.Stdin)
	case args[0] == "cat":
		data, _ := f.readFile(args[1])
		_, _ = h.Stdout.Write(data)
	case args[0] == "rm":
		f.mu.Lock()
		defer f.mu.Unlock()
		delete(f.files, args[len(args)-1])
	default:
		return interp.ExitStatus(127)
	}
	return nil
}

func (f *fakeDaemon) readFile(path string) ([]byte, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	data, ok := f.files[path]
	return data, ok
}

func (f *fakeDaemon) serveSync(s *adbwire.Stream) {
	for {
		id, size, err := adbwire.ReadSync(s)
		if err != nil {
			return
		}
		body, _ := adbwire.ReadSyncBody(s, nil, size)
		data, exists := f.readFile(string(body))
		var response []byte
		switch {
		case id == adbwire.SyncSend:
			if response = f.receiveFile(s, string(body[:bytes.LastIndexByte(body, ',')])); response == nil {
				return
			}
		case id == adbwire.SyncStat && exists:
			response = adbwire.AppendSync(nil, id, 0o100644, uint32(len(data)), uint32(time.Now().Unix()))
		case id == adbwire.SyncStat:
			response = adbwire.AppendSync(nil, id, 0, 0, 0)
		case exists:
			for ; len(data) > 0; data = data[min(len(data), adbwire.MaxSyncData):] {
				response = adbwire.AppendSyncBody(response, adbwire.SyncData, data[:min(len(data), adbwire.MaxSyncData)])
			}
			response = adbwire.AppendSync(response, adbwire.SyncDone, 0)
		default:
			response = adbwire.AppendSyncBody(nil, adbwire.SyncFail, []byte("No such file or directory"))
		}
		_, _ = s.Write(response)
		if id == adbwire.SyncSend && f.api == 19 && !f.root {
			return // as seen on Android 4.4.2
		}
	}
}

// receiveFile returns nil when the stream must close, as it does after a failed SEND.
func (f *fakeDaemon) receiveFile(s *adbwire.Stream, path string) []byte {
	if _, underFile := f.readFile(path[:strings.LastIndexByte(path, '/')]); underFile {
		_, _ = s.Write(adbwire.AppendSyncBody(nil, adbwire.SyncFail, []byte("Not a directory")))
		return nil
	}
	var data []byte
	for {
		id, size, err := adbwire.ReadSync(s)
		if id == adbwire.SyncDone {
			break
		}
		if err == nil {
			data, err = adbwire.ReadSyncBody(s, data, size)
		}
		if err != nil {
			return nil
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.files[path] = data
	return adbwire.AppendSync(nil, adbwire.SyncOkay, 0)
}

func (f *fakeDaemon) changeUser(s *adbwire.Stream, root bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	switch {
	case root && f.root:
		fmt.Fprintln(s, "adbd is already running as root")
	case !root && !f.root:
		fmt.Fprintln(s, "adbd not running as root")
	case f.rootDisabled:
		fmt.Fprintln(s, "root access is disabled by system setting")
		time.AfterFunc(50*time.Millisecond, f.mux.Shutdown)
	case f.production:
		fmt.Fprintln(s, "adbd cannot run as root in production builds")
	default:
		fmt.Fprintln(s, "restarting adbd")
		f.root = root && !f.ignoresUserChange
		f.mux.Shutdown()
	}
}

// startServer runs an adb server on loopback that has f as the device "one".
func (f *fakeDaemon) startServer() Option {
	device, err := connectDirect(f.t.Context(), f.dial, "")
	testutil.Check(f.t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(f.t, err)
	f.t.Cleanup(func() { listener.Close(); device.close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go serveHost(conn, device)
		}
	}()
	return WithServer(listener.Addr().String())
}

func serveHost(conn net.Conn, device *transport) {
	defer conn.Close()
	response := func(status, text string) { fmt.Fprintf(conn, "%s%04x%s", status, len(text), text) }
	switch request, _ := readLengthPrefixed(conn); request {
	case "host:devices":
		response("OKAY", "one\tdevice\nlocked\tunauthorized\n")
	case "host-serial:one:get-state":
		response("OKAY", "device")
	case "host-serial:locked:get-state":
		response("FAIL", "device unauthorized.\nThis adb server's $ADB_VENDOR_KEYS is not set")
	case "host-serial:one:features":
		response("OKAY", map[bool]string{true: "cmd,shell_v2"}[device.hasShellV2])
	case "host:transport:one":
		fmt.Fprint(conn, "OKAY")
		service, _ := readLengthPrefixed(conn)
		stream, err := device.open(context.Background(), service)
		if err != nil {
			response("FAIL", "closed")
			return
		}
		fmt.Fprint(conn, "OKAY")
		done := make(chan struct{})
		go func() {
			defer close(done)
			_, _ = io.Copy(stream, conn)
			_, _ = io.Copy(io.Discard, conn)
			stream.Close()
		}()
		_, _ = io.Copy(conn, stream)
		_ = conn.(*net.TCPConn).CloseWrite()
		<-done
	default:
		response("FAIL", "device not found")
	}
}
