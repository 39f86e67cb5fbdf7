package adbwire

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
	"time"
)

var (
	// ErrRefused means that the peer does not offer the service.
	ErrRefused = errors.New("service refused")
	// ErrConnectionLost means that the connection ended while a stream was open.
	ErrConnectionLost = errors.New("connection lost")
)

const (
	// maxBacklog bounds the bytes buffered for a peer that ignores flow control or never reads.
	maxBacklog = 64 << 20
	// maxStreams bounds the streams that a peer can open.
	maxStreams = 4096
	// flushTimeout is how long Close waits for the peer to take queued packets.
	flushTimeout = time.Second
)

// A Handler serves one stream that the peer opened. The stream is closed when
// it returns. It must return once the stream's context is done.
type Handler func(*Stream)

// Config describes one end of a connection, after the handshake.
type Config struct {
	Framing
	// Accept returns the handler of service, or nil to refuse it. It must not block. A nil Accept refuses all.
	Accept func(service string) Handler
	// Legacy selects the behavior of an old adbd: CLSE omits the sender's stream ID, and the last byte of a
	// service name is assumed to be NUL.
	Legacy bool
}

// A Mux carries many streams over one connection, from either end.
type Mux struct {
	conn   net.Conn
	config Config
	done   chan struct{}
	tasks  sync.WaitGroup

	mu      sync.Mutex // guards the rest, and the state of every stream
	queued  sync.Cond
	out     []byte // packets to write; no caller ever blocks on conn
	streams map[uint32]*Stream
	lastID  uint32
	err     error
}

// NewMux takes over conn, on which the CNXN packets have been exchanged.
func NewMux(conn net.Conn, config Config) *Mux {
	m := &Mux{conn: conn, config: config, done: make(chan struct{}), streams: map[uint32]*Stream{}}
	m.queued.L = &m.mu
	m.tasks.Go(m.readLoop)
	m.tasks.Go(m.writeLoop)
	return m
}

// Done is closed when the connection has ended.
func (m *Mux) Done() <-chan struct{} { return m.done }

// Close sends what is queued, ends the connection and waits for all handlers.
// A handler that wants to end the connection calls Shutdown instead.
func (m *Mux) Close() error {
	m.Shutdown()
	m.tasks.Wait()
	return nil
}

// Shutdown is Close without the wait.
func (m *Mux) Shutdown() { m.fail(net.ErrClosed) }

// MaxServiceLength is the length of the longest service that Open accepts.
func (m *Mux) MaxServiceLength() int { return m.config.MaxPayload - 1 }

// Open starts a service on the peer. ctx bounds only the opening.
func (m *Mux) Open(ctx context.Context, service string) (*Stream, error) {
	if len(service) > m.MaxServiceLength() {
		// An old adbd would drop the whole connection.
		return nil, fmt.Errorf("a request of %d bytes exceeds the device's limit of %d", len(service), m.MaxServiceLength())
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return nil, m.err
	}
	s := m.newStream(0)
	m.send(OPEN, s.id, 0, append([]byte(service), 0))
	defer context.AfterFunc(ctx, func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		if s.peer == 0 {
			s.terminate(context.Cause(ctx))
		}
	})()
	for s.peer == 0 && s.err == nil {
		s.changed.Wait()
	}
	if s.peer == 0 {
		return nil, s.err
	}
	return s, nil
}

// send queues a packet. The caller holds m.mu.
func (m *Mux) send(command Command, arg0, arg1 uint32, data []byte) {
	if m.err == nil {
		m.out = m.config.Append(m.out, Packet{command, arg0, arg1, data})
		m.queued.Signal()
	}
}

func (m *Mux) sendClose(id, peer uint32) {
	if m.config.Legacy {
		id = 0
	}
	m.send(CLSE, id, peer, nil)
}

func (m *Mux) fail(cause error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return
	}
	if errors.Is(cause, io.EOF) {
		m.err = ErrConnectionLost // a reader must not take it for the end of its stream
	} else {
		m.err = fmt.Errorf("%w: %w", ErrConnectionLost, cause)
	}
	for _, s := range m.streams {
		s.terminate(m.err)
	}
	_ = m.conn.SetWriteDeadline(time.Now().Add(flushTimeout))
	m.queued.Signal()
	close(m.done)
}

func (m *Mux) writeLoop() {
	defer m.conn.Close()
	var batch []byte
	for {
		m.mu.Lock()
		for len(m.out) == 0 && m.err == nil {
			m.queued.Wait()
		}
		batch, m.out = m.out, batch[:0]
		m.mu.Unlock()
		if len(batch) == 0 {
			return
		}
		if _, err := m.conn.Write(batch); err != nil {
			m.fail(err)
			return
		}
	}
}

func (m *Mux) readLoop() {
	r := bufio.NewReaderSize(m.conn, 2*PayloadV1)
	for {
		p, err := m.config.Read(r)
		if err == nil {
			err = m.dispatch(p)
		}
		if err != nil {
			m.fail(err)
			return
		}
	}
}

func (m *Mux) dispatch(p Packet) error {
	var handler Handler
	if p.Command == OPEN {
		handler = m.findHandler(p.Data)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.err != nil {
		return m.err
	}
	if len(m.out) > maxBacklog {
		return fmt.Errorf("%w: the peer does not read", ErrProtocol)
	}
	// An old adbd leaves arg0 of CLSE empty, so only arg1 finds the stream.
	s := m.streams[p.Arg1]
	switch {
	case p.Command == OPEN:
		m.acceptStream(p.Arg0, handler)
	case s != nil && !s.isFromPeer(p):
		return fmt.Errorf("%w: %v for stream %d names the peer %d, not %d", ErrProtocol, p.Command, s.id, p.Arg0, s.peer)
	case p.Command == OKAY && s == nil:
		// Open was canceled. CLSE terminates the command that it started.
		m.sendClose(p.Arg1, p.Arg0)
	case p.Command == OKAY:
		s.peer, s.mayWrite = p.Arg0, true
		s.changed.Broadcast()
	case p.Command == WRTE && s != nil:
		return s.receive(p.Data)
	case p.Command == CLSE && s != nil && s.peer == 0:
		s.terminate(ErrRefused)
	case p.Command == CLSE && s != nil:
		s.terminate(io.EOF)
	}
	return nil
}

func (m *Mux) findHandler(service []byte) Handler {
	if m.config.Accept == nil || len(service) == 0 {
		return nil
	}
	if m.config.Legacy {
		service = service[:len(service)-1]
	}
	return m.config.Accept(string(bytes.TrimRight(service, "\x00")))
}

func (m *Mux) acceptStream(peer uint32, handler Handler) {
	if handler == nil || peer == 0 || len(m.streams) >= maxStreams {
		m.send(CLSE, 0, peer, nil)
		return
	}
	s := m.newStream(peer)
	m.send(OKAY, s.id, peer, nil)
	m.tasks.Go(func() {
		defer s.Close()
		handler(s)
	})
}
