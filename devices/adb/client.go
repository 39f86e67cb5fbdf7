// Package adb is a client for Android's adb daemon, from API 19 on. It talks
// straight to the daemon over one multiplexed connection, or goes through the
// user's adb server to reach a device on USB.
//
// Every call ends with its context, and a context without a deadline gets a
// default one. A call that loses its connection fails with [ErrLost] and is
// never repeated, because it may have taken effect. The next call reconnects.
package adb

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"syscall"
	"time"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

var (
	// ErrLost means that the connection ended in the middle of a call.
	ErrLost = adbwire.ErrConnectionLost
	// ErrUnauthorized means that the device has not accepted the user's key.
	ErrUnauthorized = errors.New("the device has not authorized this computer")
	// ErrWireless means that the daemon wants TLS, which only [DialViaServer] can give it.
	ErrWireless = errors.New("the device uses wireless debugging: run `adb pair` and `adb connect` first")
	// ErrOutputLimit means that a command or file is larger than [WithOutputLimit] allows.
	ErrOutputLimit = errors.New("over the output limit")
	// ErrClosed is the error of calls on a closed client.
	ErrClosed = errors.New("the client is closed")
)

const (
	defaultTimeout     = 2 * time.Minute
	defaultOutputLimit = 256 << 20
	// responseTimeout bounds what a healthy daemon does immediately: a handshake, or accepting a stream.
	responseTimeout = 30 * time.Second
)

type options struct {
	timeout                 time.Duration
	outputLimit             int
	keyFile                 string
	server                  string
	disablePersistentShells bool
}

// An Option changes a default of the client.
type Option func(*options)

// WithTimeout sets the timeout of calls whose context has no deadline. The default is two minutes.
func WithTimeout(d time.Duration) Option { return func(o *options) { o.timeout = d } }

// WithOutputLimit sets how many bytes Shell and Pull may return. The default is 256 MiB.
func WithOutputLimit(bytes int) Option { return func(o *options) { o.outputLimit = bytes } }

// WithKeyFile names the private key for a device that asks for one. The
// default is the adb command's own, ~/.android/adbkey.
func WithKeyFile(path string) Option { return func(o *options) { o.keyFile = path } }

// WithServer sets the host:port of the adb server for [DialViaServer] and
// [ListDevices]. The default is the one that the adb command would use.
func WithServer(address string) Option { return func(o *options) { o.server = address } }

// WithoutPersistentShells starts a shell for each command also on an old daemon. That is faster if the
// daemon is in this process, where a shell costs nothing to start.
func WithoutPersistentShells() Option { return func(o *options) { o.disablePersistentShells = true } }

func newOptions(opts []Option) options {
	o := options{timeout: defaultTimeout, outputLimit: defaultOutputLimit}
	for _, opt := range opts {
		opt(&o)
	}
	return o
}

// transport opens services on a device.
type transport struct {
	open  func(ctx context.Context, service string) (io.ReadWriteCloser, error)
	close func()
	done  <-chan struct{} // closed when the transport is known to be dead

	hasShellV2       bool
	maxServiceLength int
	// The streams that stay open between calls. A nil cache keeps none.
	idleSync  streamCache[io.ReadWriteCloser]
	idleShell streamCache[*persistentShell]
}

// streamCache contains at most one idle stream.
type streamCache[S io.Closer] chan S

func (s streamCache[S]) get() (stream S, ok bool) {
	select {
	case stream, ok = <-s:
	default:
	}
	return stream, ok
}

func (s streamCache[S]) put(stream S) {
	select {
	case s <- stream:
	default:
		stream.Close()
	}
}

// A Client talks to one device. It is safe for concurrent use.
type Client struct {
	options
	connect     func(context.Context) (*transport, error)
	lifetimeCtx context.Context // done once the client is closed
	cancel      context.CancelFunc

	// current contains the transport, or nil. Receiving from it acquires a lock that a context can interrupt.
	current chan *transport
}

// Connect connects to a daemon through dial, which it calls again to reconnect. It retries until the deadline if the
// daemon disconnects or does not respond, as one that is starting does. An error from dial is final.
func Connect(ctx context.Context, dial func(context.Context) (net.Conn, error), opts ...Option) (*Client, error) {
	o := newOptions(opts)
	return newClient(ctx, o, func(ctx context.Context) (*transport, error) { return connectDirect(ctx, dial, o.keyFile) })
}

// Dial connects to the daemon that listens on a TCP address, host:port.
func Dial(ctx context.Context, address string, opts ...Option) (*Client, error) {
	dial := func(ctx context.Context) (net.Conn, error) { return new(net.Dialer).DialContext(ctx, "tcp", address) }
	return Connect(ctx, dial, opts...)
}

func newClient(ctx context.Context, o options, connect func(context.Context) (*transport, error)) (*Client, error) {
	ctx, cancel := withDefaultTimeout(ctx, min(o.timeout, responseTimeout))
	defer cancel()
	l, err := connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("adb connect: %w", err)
	}
	c := &Client{options: o, connect: connect, current: make(chan *transport, 1)}
	c.lifetimeCtx, c.cancel = context.WithCancel(context.Background())
	c.current <- l
	return c, nil
}

// Close ends the connection, and with it all calls and streams.
func (c *Client) Close() error {
	c.cancel()
	if l := <-c.current; l != nil {
		l.close()
	}
	c.current <- nil
	return nil
}

// getTransport returns the current transport, and reconnects if that was lost.
func (c *Client) getTransport(ctx context.Context) (l *transport, err error) {
	select {
	case l = <-c.current:
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	defer func() { c.current <- l }()
	if c.lifetimeCtx.Err() != nil {
		return l, ErrClosed
	}
	if l != nil {
		select {
		case <-l.done:
			l.close()
		default:
			return l, nil
		}
	}
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	defer context.AfterFunc(c.lifetimeCtx, cancel)()
	if l, err = c.connect(ctx); err != nil {
		return nil, fmt.Errorf("reconnect: %w", err)
	}
	return l, nil
}

func withDefaultTimeout(ctx context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	if _, ok := ctx.Deadline(); ok {
		return ctx, func() {}
	}
	return context.WithTimeout(ctx, d)
}

// closeOnCancel closes stream when ctx ends, until stop is called.
func closeOnCancel(ctx context.Context, stream io.Closer) (stop func() bool) {
	return context.AfterFunc(ctx, func() { stream.Close() })
}

// preferContextError replaces the err of an interrupted read or write with the cause of ctx.
func preferContextError(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return err
}

var errEarlyClose = fmt.Errorf("%w: the device closed the stream early", ErrLost)

// mapEarlyClose returns errEarlyClose if err is the premature end of a stream, and otherwise err.
func mapEarlyClose(err error) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, io.ErrClosedPipe) ||
		errors.Is(err, syscall.ECONNRESET) {
		return errEarlyClose
	}
	return err
}

// sleepUnlessCanceled sleeps for d, and returns false as soon as ctx is done.
func sleepUnlessCanceled(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
