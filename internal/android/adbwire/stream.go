package adbwire

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"sync"
)

// receiveWindow is the number of unread bytes above which a stream delays its OKAY.
const receiveWindow = 256 << 10

// A Stream is one service's bytes in both directions. Its methods may be
// called concurrently, and one Write is never interleaved with another.
type Stream struct {
	mux     *Mux
	id      uint32
	ctx     context.Context
	cancel  context.CancelFunc
	writing sync.Mutex

	// Guarded by mux.mu.
	changed    sync.Cond
	peer       uint32 // 0 until the peer accepts
	in         [][]byte
	unread     int
	ackPending bool
	mayWrite   bool
	err        error // why it ended; io.EOF when the peer closed it
}

func (m *Mux) newStream(peer uint32) *Stream {
	for m.lastID++; m.lastID == 0 || m.streams[m.lastID] != nil; {
		m.lastID++
	}
	s := &Stream{mux: m, id: m.lastID, peer: peer, mayWrite: peer != 0}
	s.ctx, s.cancel = context.WithCancel(context.Background())
	s.changed.L = &m.mu
	m.streams[s.id] = s
	return s
}

// Context is done once either end has closed the stream or the connection is lost.
func (s *Stream) Context() context.Context { return s.ctx }

// Read returns all that arrived, then io.EOF if the peer closed the stream,
// or [ErrConnectionLost] if the connection ended first.
func (s *Stream) Read(b []byte) (n int, err error) {
	s.mux.mu.Lock()
	defer s.mux.mu.Unlock()
	for s.unread == 0 {
		if s.err != nil {
			return 0, s.err
		}
		s.changed.Wait()
	}
	for n < len(b) && len(s.in) > 0 {
		copied := copy(b[n:], s.in[0])
		n += copied
		s.in[0] = s.in[0][copied:]
		if len(s.in[0]) == 0 {
			s.in[0], s.in = nil, s.in[1:]
		}
	}
	s.unread -= n
	s.acknowledge()
	return n, nil
}

// Write sends b in as few packets as the payload limit allows. It waits for
// the peer's OKAY before each packet but not after the last.
func (s *Stream) Write(b []byte) (n int, err error) {
	s.writing.Lock()
	defer s.writing.Unlock()
	s.mux.mu.Lock()
	defer s.mux.mu.Unlock()
	for n < len(b) {
		switch {
		case errors.Is(s.err, io.EOF):
			return n, io.ErrClosedPipe
		case s.err != nil:
			return n, s.err
		case !s.mayWrite:
			s.changed.Wait()
		default:
			end := min(len(b), n+s.mux.config.MaxPayload)
			s.mux.send(WRTE, s.id, s.peer, b[n:end])
			n, s.mayWrite = end, false
		}
	}
	return n, nil
}

// Close ends the stream in both directions. What was written still arrives.
func (s *Stream) Close() error {
	s.mux.mu.Lock()
	defer s.mux.mu.Unlock()
	if s.err == nil {
		s.mux.sendClose(s.id, s.peer)
	}
	s.terminate(nil)
	s.in, s.unread, s.err = nil, 0, net.ErrClosed
	return nil
}

// The caller of the methods below holds mux.mu.

// isFromPeer reports whether the peer of s can have sent p, as adb's find_local_socket checks. Headers have no
// checksum, so one flipped bit would otherwise deliver data to the wrong stream.
func (s *Stream) isFromPeer(p Packet) bool {
	switch p.Command {
	case OKAY:
		return p.Arg0 != 0 && (s.peer == 0 || p.Arg0 == s.peer)
	case WRTE:
		return p.Arg0 != 0 && p.Arg0 == s.peer
	case CLSE:
		return p.Arg0 == 0 || s.peer == 0 || p.Arg0 == s.peer
	}
	return true
}

func (s *Stream) receive(data []byte) error {
	if s.unread > maxBacklog {
		return fmt.Errorf("%w: the peer ignores flow control", ErrProtocol)
	}
	if len(data) > 0 {
		s.in = append(s.in, data)
		s.unread += len(data)
	}
	s.ackPending = true
	s.acknowledge()
	s.changed.Broadcast()
	return nil
}

func (s *Stream) acknowledge() {
	if s.ackPending && s.unread <= receiveWindow && s.err == nil {
		s.ackPending = false
		s.mux.send(OKAY, s.id, s.peer, nil)
	}
}

func (s *Stream) terminate(cause error) {
	if s.err == nil {
		s.err = cause
		delete(s.mux.streams, s.id)
		s.cancel()
		s.changed.Broadcast()
	}
}
