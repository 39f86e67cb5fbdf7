package attached

import (
	"fmt"
	"io"
	"net"
	"strings"
	"testing"

	"github.com/patchproof/patchproof/devices/adb"
	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/testutil"
)

// startListener serves each connection on a loopback port, and returns its address.
func startListener(t *testing.T, serve func(net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	testutil.Check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			serve(conn)
			_, _ = io.Copy(io.Discard, conn)
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

func TestWhichNamesGoThroughTheServer(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()) // a real run may have locked these names
	// This server fails every request with its own text.
	server := startListener(t, func(conn net.Conn) {
		var size int
		_, _ = fmt.Fscanf(io.LimitReader(conn, 4), "%x", &size)
		fmt.Fprintf(conn, "FAIL%04x", size)
		_, _ = io.CopyN(conn, conn, int64(size))
	})
	wireless := startListener(t, func(conn net.Conn) {
		_ = adbwire.Framing{}.Write(conn, adbwire.Packet{Command: adbwire.STLS})
	})
	other := startListener(t, func(conn net.Conn) { fmt.Fprint(conn, strings.Repeat("no adb here ", 3)) })
	for name, expected := range map[string]string{
		"emulator-5554": "host-serial:emulator-5554:",
		"usb:1-2":       "host-serial:usb:1-2:",
		wireless:        "host-serial:" + wireless + ":",
		other:           "not adbd",
		"":              "name a serial",
	} {
		_, err := Open(t.Context(), name, adb.WithServer(server))
		if err == nil || !strings.Contains(err.Error(), expected) || !strings.HasPrefix(err.Error(), "adb:"+name) {
			t.Errorf("%q: actual %v, expected %q", name, err, expected)
		}
	}
}

func TestSecondRunOnDeviceIsRefused(t *testing.T) {
	address := startListener(t, func(conn net.Conn) { fmt.Fprint(conn, strings.Repeat("no adb here ", 3)) })
	unlock := testutil.Must(lockDevice(strings.Replace(address, "127.0.0.1", "localhost", 1)))
	if _, err := Open(t.Context(), address); err == nil || !strings.Contains(err.Error(), "another run is using") {
		t.Errorf("while the device is locked: %v", err)
	}
	testutil.Check(t, unlock())
	for range 2 { // a failed Open releases the lock
		if _, err := Open(t.Context(), address); err == nil || !strings.Contains(err.Error(), "not adbd") {
			t.Errorf("after the unlock: %v", err)
		}
	}
}
