package adb

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/patchproof/patchproof/internal/testutil"
)

// findRealDevice returns the HOST:PORT, or with viaServer the serial, of an adb: spec in PATCHPROOF_DEVICE.
// It skips the test if there is none.
func findRealDevice(t testing.TB, viaServer bool) string {
	for _, spec := range testutil.DeviceSpecs("") {
		name, isAttached := strings.CutPrefix(spec, "adb:")
		isAddress := strings.Contains(name, ":") && !strings.HasPrefix(name, "usb:")
		if isAttached && isAddress != viaServer {
			return name
		}
	}
	t.Skip("needs adb:HOST:PORT for a direct connection, or adb:SERIAL for the server, in PATCHPROOF_DEVICE")
	return ""
}

// The values of viaServer.
const directRoute, serverRoute = false, true

func connectRealDevice(t testing.TB, viaServer bool) *Client {
	name, connect := findRealDevice(t, viaServer), Dial
	if viaServer {
		connect = DialViaServer
	}
	c, err := connect(t.Context(), name)
	testutil.Check(t, err)
	t.Cleanup(func() { c.Close() })
	return c
}

func runOnEveryDaemon(t *testing.T, test func(*testing.T, *Client)) {
	for _, api := range []int{19, 23, 24, 28} {
		t.Run(fmt.Sprint("fake", api), func(t *testing.T) { test(t, newFakeDaemon(t, api).newClient()) })
	}
	for _, api := range []int{19, 28} {
		t.Run(fmt.Sprint("fake server", api), func(t *testing.T) {
			c, err := DialViaServer(t.Context(), "one", newFakeDaemon(t, api).startServer())
			testutil.Check(t, err)
			defer c.Close()
			test(t, c)
		})
	}
	t.Run("real", func(t *testing.T) { test(t, connectRealDevice(t, directRoute)) })
	t.Run("real server", func(t *testing.T) { test(t, connectRealDevice(t, serverRoute)) })
}

func makeTempPath(t testing.TB, c *Client) string {
	path := fmt.Sprintf("/data/local/tmp/adbtest-%x", rand.Uint64())
	t.Cleanup(func() { _, _ = c.Shell(context.Background(), "rm -r "+path) })
	return path
}

func generateBytes(size int) []byte {
	b := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(b)
	return b
}

func expectShell(t *testing.T, c *Client, command, text string, status int) {
	t.Helper()
	r, err := c.Shell(t.Context(), command)
	if err != nil || r.Text() != text || r.Status != status {
		t.Errorf("%.60q: actual %.60q, status %d, %v; expected %.60q, status %d", command, r.Text(), r.Status, err, text,
			status)
	}
}

func TestShell(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		expectShell(t, c, "echo a; echo b >&2; exit 3", "a\nb\n", 3)
		expectShell(t, c, "echo -n a; exit 255", "a", 255)
		expectShell(t, c, "cat", "", 0)
		expectShell(t, c, "", "", 0)
		expectShell(t, c, "echo 'it'\\''s' # a comment", "it's\n", 0)
		expectShell(t, c, "echo "+Quote("a b", "$x", "`y`", "é*", "1\n2", "~", "{a,b}"), "a b $x `y` é* 1\n2 ~ {a,b}\n", 0)
		if r, err := c.Shell(t.Context(), `echo "a`); err != nil || r.Status == 0 {
			t.Errorf("a syntax error gave %+v, %v", r, err)
		}
	})
}

func TestLongCommands(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		sizes := []int{4096, maxArgument - 30, maxArgument, 200_000}
		for size := 4015; size < 4035; size++ { // across the old daemons' limit
			sizes = append(sizes, size)
		}
		for _, size := range sizes {
			word := strings.Repeat("x", size)
			expectShell(t, c, "echo "+word+"; exit 4", word+"\n", 4)
		}
	})
}

func TestConcurrentCalls(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		dir := makeTempPath(t, c)
		var calls sync.WaitGroup
		for i := range 30 {
			calls.Go(func() {
				path := fmt.Sprint(dir, "/", i)
				if err := c.Push(t.Context(), path, []byte(path), 0o644); err != nil {
					t.Error(err)
				}
				expectShell(t, c, fmt.Sprintf("cat %s; exit %d", path, i), path, i)
			})
		}
		calls.Wait()
	})
}

func TestDeadlineLeavesTheClientUsable(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := c.Shell(ctx, "sleep 50"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("actual %v", err)
		}
		expectShell(t, c, "echo ok", "ok\n", 0)
	})
}

func TestStream(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		ctx, cancel := context.WithCancelCause(t.Context())
		defer cancel(nil)
		stream, err := c.Stream(ctx, "echo first; sleep 50")
		testutil.Check(t, err)
		defer stream.Close()
		lines := bufio.NewReader(stream)
		if line, err := lines.ReadString('\n'); line != "first\n" {
			t.Fatalf("actual %q, %v", line, err)
		}
		enough := errors.New("enough")
		cancel(enough)
		if _, err := lines.ReadString('\n'); !errors.Is(err, enough) {
			t.Errorf("after canceling: %v", err)
		}
	})
}

func TestInteract(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		stream, err := c.Interact(t.Context(), "read word; echo actual $word; exit 5")
		testutil.Check(t, err)
		defer stream.Close()
		fmt.Fprintln(stream, "this")
		text, err := io.ReadAll(stream)
		if exit, ok := errors.AsType[*ExitError](err); !ok || exit.Status != 5 ||
			!bytes.HasSuffix(text, []byte("actual this\n")) {
			t.Errorf("actual %q, %v", text, err)
		}
	})
}

func TestFiles(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		ctx, dir := t.Context(), makeTempPath(t, c)
		for _, size := range []int{0, 1, 4096, 65536, 65537, pushBuffer, 3 << 20} {
			path, expected := fmt.Sprint(dir, "/new, directory/", size), generateBytes(size)
			testutil.Check(t, c.Push(ctx, path, expected, 0o444))
			if data, err := c.Pull(ctx, path); err != nil || !bytes.Equal(data, expected) {
				t.Errorf("pull %s: %d bytes, %v", path, len(data), err)
			}
			if info, err := c.Stat(ctx, path); err != nil || info.Size != int64(size) || !info.Mode.IsRegular() {
				t.Errorf("stat %s: %+v, %v", path, info, err)
			}
			if size == pushBuffer {
				// Binary output, which has CRLF of its own, survives a terminal.
				expectShell(t, c, Quote("cat", path), string(expected), 0)
			}
		}
	})
}

func TestFileErrors(t *testing.T) {
	runOnEveryDaemon(t, func(t *testing.T, c *Client) {
		ctx, dir := t.Context(), makeTempPath(t, c)
		if _, err := c.Pull(ctx, dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("pull: %v", err)
		}
		if _, err := c.Stat(ctx, dir); !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("stat: %v", err)
		}
		err := errors.Join(c.Push(ctx, dir+"/a", nil, 0o644), c.Push(ctx, dir+"/a/b", generateBytes(1<<20), 0o644))
		if failure, ok := errors.AsType[*fs.PathError](err); !ok || failure.Path != dir+"/a/b" ||
			!strings.Contains(err.Error(), "Not a directory") {
			t.Errorf("push: %v", err)
		}
		if err := c.Push(ctx, "/"+strings.Repeat("x", 1024), nil, 0o644); err == nil {
			t.Error("pushed to a path over the limit")
		}
		if _, err := c.Stat(ctx, dir+"/a"); err != nil {
			t.Errorf("after the failures: %v", err)
		}
	})
}

func TestRealDaemonAcceptsImmediateReconnect(t *testing.T) {
	for range 10 {
		c := connectRealDevice(t, directRoute)
		expectShell(t, c, "echo ok", "ok\n", 0)
		c.Close()
	}
}
