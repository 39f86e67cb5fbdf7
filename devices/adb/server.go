package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

// DialViaServer connects to the device serial through the user's adb server, which must be running. Use it for a
// device on USB, and for an emulator that the server is already connected to.
func DialViaServer(ctx context.Context, serial string, opts ...Option) (*Client, error) {
	o := newOptions(opts)
	return newClient(ctx, o, func(ctx context.Context) (*transport, error) {
		s := o.resolveServer()
		// The server lists the features of a device that it cannot use yet.
		state, err := s.runQuery(ctx, "host-serial:"+serial+":get-state")
		if err != nil {
			return nil, err
		}
		if state != "device" {
			return nil, fmt.Errorf("the adb server lists %s as %s", serial, state)
		}
		features, err := s.runQuery(ctx, "host-serial:"+serial+":features")
		if err != nil {
			return nil, err
		}
		return s.newTransport(serial, strings.Split(features, ",")), nil
	})
}

// ServerDevice is a device that the adb server knows.
type ServerDevice struct {
	Serial string
	State  string // "device" when usable; otherwise "offline", "unauthorized" and so on
}

// ListDevices lists the devices of the user's adb server.
func ListDevices(ctx context.Context, opts ...Option) ([]ServerDevice, error) {
	o := newOptions(opts)
	ctx, cancel := withDefaultTimeout(ctx, min(o.timeout, responseTimeout))
	defer cancel()
	list, err := o.resolveServer().runQuery(ctx, "host:devices")
	if err != nil {
		return nil, fmt.Errorf("adb devices: %w", err)
	}
	var devices []ServerDevice
	for line := range strings.Lines(list) {
		if serial, state, ok := strings.Cut(strings.TrimSpace(line), "\t"); ok {
			devices = append(devices, ServerDevice{serial, state})
		}
	}
	return devices, nil
}

// serverAddress is the host:port of an adb server.
type serverAddress string

func (o options) resolveServer() serverAddress {
	if o.server != "" {
		return serverAddress(o.server)
	}
	host, port := os.Getenv("ANDROID_ADB_SERVER_ADDRESS"), os.Getenv("ANDROID_ADB_SERVER_PORT")
	if socket, ok := strings.CutPrefix(os.Getenv("ADB_SERVER_SOCKET"), "tcp:"); ok {
		if strings.Contains(socket, ":") {
			return serverAddress(socket)
		}
		host, port = "", socket
	}
	return serverAddress(net.JoinHostPort(cmp.Or(host, "127.0.0.1"), cmp.Or(port, "5037")))
}

// sendRequests opens a connection and sends requests in order. The server must accept each.
func (s serverAddress) sendRequests(ctx context.Context, requests ...string) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", string(s))
	if err != nil {
		return nil, fmt.Errorf("no adb server (`adb start-server` starts one): %w", err)
	}
	defer closeOnCancel(ctx, conn)()
	for _, request := range requests {
		if err := sendRequest(conn, request); err != nil {
			conn.Close()
			return nil, preferContextError(ctx, err)
		}
	}
	return conn, nil
}

func (s serverAddress) runQuery(ctx context.Context, request string) (string, error) {
	conn, err := s.sendRequests(ctx, request)
	if err != nil {
		return "", err
	}
	defer conn.Close()
	defer closeOnCancel(ctx, conn)()
	response, err := readLengthPrefixed(conn)
	return response, preferContextError(ctx, err)
}

func sendRequest(conn io.ReadWriter, request string) error {
	if _, err := fmt.Fprintf(conn, "%04x%s", len(request), request); err != nil {
		return err
	}
	var status [4]byte
	if _, err := io.ReadFull(conn, status[:]); err != nil {
		return mapEarlyClose(err)
	}
	switch string(status[:]) {
	case "OKAY":
		return nil
	case "FAIL":
		reason, err := readLengthPrefixed(conn)
		switch {
		case err != nil:
			return err
		case reason == "closed":
			return adbwire.ErrRefused
		case strings.Contains(reason, "unauthorized"):
			return fmt.Errorf("%w: allow USB debugging on its screen", ErrUnauthorized)
		}
		return errors.New("adb server: " + strings.TrimSpace(reason))
	}
	return fmt.Errorf("%w: the adb server answered %q", adbwire.ErrProtocol, status)
}

// readLengthPrefixed reads a string that follows its length in four hex digits.
func readLengthPrefixed(r io.Reader) (string, error) {
	var digits [4]byte
	if _, err := io.ReadFull(r, digits[:]); err != nil {
		return "", mapEarlyClose(err)
	}
	size, err := strconv.ParseUint(string(digits[:]), 16, 16)
	if err != nil {
		return "", fmt.Errorf("%w: the adb server sent the length %q", adbwire.ErrProtocol, digits)
	}
	text := make([]byte, size)
	_, err = io.ReadFull(r, text)
	return string(text), mapEarlyClose(err)
}

// A serverStream is a connection that ends with its transport.
type serverStream struct {
	net.Conn
	stop func() bool
}

func (s serverStream) Close() error {
	s.stop()
	return s.Conn.Close()
}

// newTransport returns a transport that makes one connection to the server for each service. It caches no streams: the
// server delays a persistent shell's small packets by 40 ms, and a write cannot detect that the device has gone.
func (s serverAddress) newTransport(serial string, features []string) *transport {
	lifetimeCtx, cancel := context.WithCancel(context.Background())
	return &transport{
		open: func(ctx context.Context, service string) (io.ReadWriteCloser, error) {
			conn, err := s.sendRequests(ctx, "host:transport:"+serial, service)
			if err != nil {
				return nil, err
			}
			return serverStream{conn, closeOnCancel(lifetimeCtx, conn)}, nil
		},
		close: cancel, done: lifetimeCtx.Done(), hasShellV2: slices.Contains(features, adbwire.FeatureShellV2),
		// The oldest daemon's limit: the server does not report the device's, and exits if it is exceeded.
		maxServiceLength: adbwire.PayloadV1 - 1,
	}
}
