package adb

import (
	"context"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/testutil"
)

func TestCallReconnectsAfterConnectionLoss(t *testing.T) {
	for _, api := range []int{19, 28} {
		f := newFakeDaemon(t, api)
		c := f.newClient()
		stream, err := c.Stream(t.Context(), "sleep 50")
		testutil.Check(t, err)
		f.disconnect()
		if _, err := io.ReadAll(stream); !errors.Is(err, ErrLost) {
			t.Errorf("API %d: %v", api, err)
		}
		stream.Close()
		expectShell(t, c, "echo back", "back\n", 0)
	}
}

func TestCloseCancelsStreamsAndCalls(t *testing.T) {
	c := newFakeDaemon(t, 25).newClient()
	stream, err := c.Stream(t.Context(), "sleep 50")
	testutil.Check(t, err)
	c.Close()
	if _, err := io.ReadAll(stream); err == nil {
		t.Error("the stream ended as if its command had")
	}
	if _, err := c.Shell(t.Context(), "true"); !errors.Is(err, ErrClosed) {
		t.Errorf("actual %v", err)
	}
}

func TestLimits(t *testing.T) {
	f := newFakeDaemon(t, 19)
	f.files["/big"] = generateBytes(2000)
	c := f.newClient(WithOutputLimit(1000))
	if _, err := c.Shell(t.Context(), "cat /big"); !errors.Is(err, ErrOutputLimit) {
		t.Errorf("shell: %v", err)
	}
	if _, err := c.Pull(t.Context(), "/big"); !errors.Is(err, ErrOutputLimit) {
		t.Errorf("pull: %v", err)
	}
	WithTimeout(50 * time.Millisecond)(&c.options) // only now, so that a slow machine passes the above
	if _, err := c.Shell(t.Context(), "sleep 50"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("default deadline: %v", err)
	}
}

func TestLongCommandRemovesItsScript(t *testing.T) {
	f := newFakeDaemon(t, 19)
	expectShell(t, f.newClient(), "exit 1 #"+strings.Repeat("x", 5000), "", 1)
	if len(f.files) != 0 {
		t.Errorf("%d files are left", len(f.files))
	}
}

func TestRoot(t *testing.T) {
	f := newFakeDaemon(t, 25)
	c := f.newClient()
	for _, expected := range []bool{true, false} {
		if restarted, err := c.Root(t.Context()); err != nil || restarted != expected {
			t.Errorf("actual %v, %v; expected %v", restarted, err, expected)
		}
	}
	if err := c.Unroot(t.Context()); err != nil || f.root || f.dials != 3 {
		t.Errorf("unroot: %v, root %v after %d dials", err, f.root, f.dials)
	}
}

func TestRootRefused(t *testing.T) {
	production, unchanging := newFakeDaemon(t, 25), newFakeDaemon(t, 25)
	production.production, unchanging.ignoresUserChange = true, true
	_, refused := production.newClient().Root(t.Context())
	_, unchanged := unchanging.newClient().Root(t.Context())
	for expected, err := range map[string]error{
		"production builds": refused,
		"without changing":  unchanged,
		"no such service":   newFakeDaemon(t, 19).newClient().Unroot(t.Context()),
	} {
		if e, ok := errors.AsType[*RootError](err); !ok || !strings.Contains(e.Reason, expected) {
			t.Errorf("actual %v, expected a RootError with %q", err, expected)
		}
	}
}

// newPipeDialer dials a pipe whose far end is served by serve.
func newPipeDialer(serve func(net.Conn)) func(context.Context) (net.Conn, error) {
	return func(context.Context) (net.Conn, error) {
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			serve(far)
		}()
		return near, nil
	}
}

func discardInput(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

func TestConnectRetriesWhileDaemonStarts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dials := []func(context.Context) (net.Conn, error){newPipeDialer(func(net.Conn) {}), newPipeDialer(discardInput),
			newFakeDaemon(t, 19).dial}
		c, err := Connect(t.Context(), func(ctx context.Context) (net.Conn, error) {
			dial := dials[0]
			dials = dials[1:]
			return dial(ctx)
		})
		testutil.Check(t, err)
		c.Close()
	})
}

func TestConnectFailures(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for expected, dial := range map[string]func(context.Context) (net.Conn, error){
			"no answer from adbd": newPipeDialer(discardInput),
			"not adbd": newPipeDialer(func(c net.Conn) {
				_, _ = wire.Read(c)
				_, _ = io.WriteString(c, "HTTP/1.1 400 Bad Request\r\n\r\n")
				discardInput(c)
			}),
			"adb pair": newPipeDialer(func(c net.Conn) {
				_, _ = wire.Read(c)
				_ = wire.Write(c, adbwire.Packet{Command: adbwire.STLS})
				discardInput(c)
			}),
			"unplugged": func(context.Context) (net.Conn, error) { return nil, errors.New("unplugged") },
		} {
			if _, err := Connect(t.Context(), dial); err == nil || !strings.Contains(err.Error(), expected) {
				t.Errorf("actual %v, expected %q", err, expected)
			}
		}
	})
}

func TestUnresponsiveConnectionIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dial := newPipeDialer(func(c net.Conn) { _, _ = wire.Read(c); _ = wire.Write(c, hello); discardInput(c) })
		c, err := Connect(t.Context(), func(ctx context.Context) (net.Conn, error) { return dial(ctx) })
		testutil.Check(t, err)
		defer c.Close()
		if _, err := c.Stat(t.Context(), "/a"); !errors.Is(err, ErrLost) {
			t.Errorf("actual %v", err)
		}
		dial = newFakeDaemon(t, 19).dial
		if err := c.Push(t.Context(), "/a", nil, 0o644); err != nil {
			t.Error(err)
		}
	})
}

func TestServer(t *testing.T) {
	server := newFakeDaemon(t, 28).startServer()
	devices, err := ListDevices(t.Context(), server)
	if expected := []ServerDevice{{"one", "device"}, {"locked", "unauthorized"}}; err != nil ||
		!slices.Equal(devices, expected) {
		t.Errorf("actual %v, %v", devices, err)
	}
	if _, err := DialViaServer(t.Context(), "locked", server); !errors.Is(err, ErrUnauthorized) {
		t.Errorf("locked: %v", err)
	}
	if _, err := DialViaServer(t.Context(), "other", server); err == nil || !strings.Contains(err.Error(), "not found") {
		t.Errorf("other: %v", err)
	}
}

func TestServerAddress(t *testing.T) {
	for _, c := range []struct{ socket, port, expected string }{
		{"", "", "127.0.0.1:5037"},
		{"", "5038", "127.0.0.1:5038"},
		{"tcp:6000", "5038", "127.0.0.1:6000"},
		{"tcp:farm.example:6000", "", "farm.example:6000"},
	} {
		t.Setenv("ANDROID_ADB_SERVER_ADDRESS", "")
		t.Setenv("ADB_SERVER_SOCKET", c.socket)
		t.Setenv("ANDROID_ADB_SERVER_PORT", c.port)
		if actual := (options{}).resolveServer(); string(actual) != c.expected {
			t.Errorf("%+v: actual %s", c, actual)
		}
	}
}

func TestRootWaitsForADaemonThatExitsAfterRefusing(t *testing.T) {
	f := newFakeDaemon(t, 28)
	f.rootDisabled = true
	c := f.newClient()
	if _, err := c.Root(t.Context()); !errors.As(err, new(*RootError)) {
		t.Fatalf("actual %v, expected a RootError", err)
	}
	if _, err := c.Shell(t.Context(), "true"); err != nil || f.dials != 2 {
		t.Errorf("%v after %d dials, expected the next call to use a new connection", err, f.dials)
	}
}
