package adb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"slices"
	"time"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

var errNoResponse = errors.New(
	"no answer from adbd (an old one serves a single client: is an adb server connected to it?)")

func connectDirect(
	ctx context.Context, dial func(context.Context) (net.Conn, error), keyFile string,
) (*transport, error) {
	// An old adbd accepts and then ignores a connection that follows the
	// last one too closely, so the first attempts have a short timeout.
	timeout, backoff := 250*time.Millisecond, 10*time.Millisecond
	for {
		conn, err := dial(ctx)
		if err != nil {
			return nil, preferContextError(ctx, err)
		}
		stop := closeOnCancel(ctx, conn)
		l, err := performHandshake(conn, timeout, keyFile)
		if stop() && err == nil {
			return l, nil
		}
		if err == nil {
			l.close()
			return nil, context.Cause(ctx)
		}
		conn.Close()
		if errors.Is(err, errNoResponse) && sleepUnlessCanceled(ctx, backoff) {
			timeout, backoff = min(2*timeout, responseTimeout), min(2*backoff, 500*time.Millisecond)
			continue
		}
		if ctx.Err() != nil {
			return nil, fmt.Errorf("%w: %w", context.Cause(ctx), err)
		}
		return nil, err
	}
}

func performHandshake(conn net.Conn, timeout time.Duration, keyFile string) (*transport, error) {
	// Until the versions are known, checksums are sent but not required.
	var send adbwire.Framing
	receive := adbwire.Framing{MaxPayload: adbwire.MaxPayload, SkipChecksum: true}
	auth := authenticator{keyFile: keyFile}
	timeoutErr := errNoResponse

	_ = conn.SetDeadline(time.Now().Add(timeout))
	if send.Write(conn, adbwire.Packet{
		Command: adbwire.CNXN, Arg0: adbwire.VersionSkipChecksum, Arg1: adbwire.MaxPayload,
		Data: []byte("host::features=" + adbwire.FeatureShellV2),
	}) != nil {
		return nil, timeoutErr
	}
	for {
		p, err := receive.Read(conn)
		if errors.Is(err, adbwire.ErrProtocol) {
			return nil, fmt.Errorf("the peer is not adbd: %w", err)
		} else if err != nil {
			return nil, timeoutErr
		}
		// Any other packet is left over from the daemon's last connection.
		switch p.Command {
		case adbwire.CNXN:
			framing, err := adbwire.Negotiate(adbwire.VersionSkipChecksum, adbwire.MaxPayload, p)
			if err != nil {
				return nil, err
			}
			_ = conn.SetDeadline(time.Time{})
			return newDirectTransport(adbwire.NewMux(conn, adbwire.Config{Framing: framing}), adbwire.ParseFeatures(p.Data)), nil
		case adbwire.STLS:
			return nil, ErrWireless
		case adbwire.AUTH:
			response, err := auth.respondToToken(p.Data)
			if err != nil {
				return nil, fmt.Errorf("%w: %w", ErrUnauthorized, err)
			}
			// A person may have to confirm, so only the context limits the wait.
			_ = conn.SetDeadline(time.Time{})
			timeoutErr = fmt.Errorf("%w: allow USB debugging on its screen", ErrUnauthorized)
			if send.Write(conn, response) != nil {
				return nil, timeoutErr
			}
		}
	}
}

func newDirectTransport(mux *adbwire.Mux, features []string) *transport {
	return &transport{
		open: func(ctx context.Context, service string) (io.ReadWriteCloser, error) {
			// A connection can fail without an error at either end.
			defer time.AfterFunc(responseTimeout, mux.Shutdown).Stop()
			return mux.Open(ctx, service)
		},
		close: func() { mux.Close() }, done: mux.Done(),
		hasShellV2:       slices.Contains(features, adbwire.FeatureShellV2),
		maxServiceLength: min(mux.MaxServiceLength(), maxArgument),
		idleSync:         make(streamCache[io.ReadWriteCloser], 1), idleShell: make(streamCache[*persistentShell], 1),
	}
}
