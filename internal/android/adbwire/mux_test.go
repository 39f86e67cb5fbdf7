package adbwire

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// A fakePeer is the remote end of a mux, driven packet by packet.
type fakePeer struct {
	t    *testing.T
	conn net.Conn
}

func (s fakePeer) send(command Command, arg0, arg1 uint32, data string) {
	_ = framingV1.Write(s.conn, Packet{command, arg0, arg1, []byte(data)})
}

func (s fakePeer) expect(command Command, arg0, arg1 uint32, data string) {
	s.t.Helper()
	if p, err := framingV1.Read(s.conn); err != nil || p.Command != command || p.Arg0 != arg0 || p.Arg1 != arg1 ||
		string(p.Data) != data {
		s.t.Errorf("actual %v %#x %#x %q, %v; expected %v %#x %#x %q", p.Command, p.Arg0, p.Arg1, p.Data, err, command, arg0,
			arg1, data)
	}
}

func newMuxWithFakePeer(t *testing.T) (*Mux, fakePeer) {
	near, far := net.Pipe()
	m := NewMux(near, Config{Framing: framingV1})
	t.Cleanup(func() { m.Close() })
	return m, fakePeer{t, far}
}

func TestClientAgainstTheRecordingOfAndroid44(t *testing.T) {
	m, daemon := newMuxWithFakePeer(t)
	go func() {
		daemon.expect(OPEN, 1, 0, "shell:echo a; echo b >&2; exit 3\x00")
		daemon.send(OKAY, 1, 1, "")
		daemon.send(WRTE, 1, 1, "a\r\nb\r\n")
		daemon.expect(OKAY, 1, 1, "")
		daemon.send(CLSE, 0, 1, "")
		daemon.expect(OPEN, 2, 0, "exec:echo a\x00")
		daemon.send(CLSE, 0, 2, "")
	}()
	s, err := m.Open(t.Context(), "shell:echo a; echo b >&2; exit 3")
	if err != nil {
		t.Fatal(err)
	}
	if text, err := io.ReadAll(s); string(text) != "a\r\nb\r\n" || err != nil {
		t.Errorf("actual %q, %v", text, err)
	}
	if _, err := m.Open(t.Context(), strings.Repeat("x", PayloadV1)); err == nil {
		t.Error("sent a request that would end the connection")
	}
	if _, err := m.Open(t.Context(), "exec:echo a"); !errors.Is(err, ErrRefused) {
		t.Errorf("actual %v", err)
	}
}

func TestDaemonAgainstTheRecordingOfAndroid44(t *testing.T) {
	near, far := net.Pipe()
	client := fakePeer{t, far}
	go func() {
		client.send(CNXN, VersionSkipChecksum, MaxPayload, "host::features=shell_v2,cmd")
		client.expect(CNXN, Version, PayloadV1, "device::\x00")
	}()
	m, err := Serve(near, 19, "device::", func(service string) Handler {
		if text, ok := strings.CutPrefix(service, "shell:echo "); ok {
			return func(s *Stream) { _, _ = io.WriteString(s, text+"\r\n") }
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	client.send(OPEN, 1, 0, "shell:echo abc") // no NUL
	client.expect(OKAY, 1, 1, "")
	client.expect(WRTE, 1, 1, "ab\r\n")
	client.expect(CLSE, 0, 1, "")
	client.send(OPEN, 1, 0, "bogus:\x00")
	client.expect(CLSE, 0, 1, "")
	client.send(OPEN, 1, 0, strings.Repeat("x", PayloadV1+1))
	if _, err := framingV1.Read(far); !errors.Is(err, io.EOF) {
		t.Errorf("after an oversized OPEN: %v", err)
	}
}

func TestAnAbandonedOpenIsClosedWhenItSucceeds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, daemon := newMuxWithFakePeer(t)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := m.Open(ctx, "slow:"); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("actual %v", err)
		}
		daemon.expect(OPEN, 1, 0, "slow:\x00")
		daemon.send(OKAY, 9, 1, "")
		daemon.expect(CLSE, 1, 9, "")
	})
}

func TestUnreadStreamBlocksOnlyItsOwnWriter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const total = 4 * receiveWindow
		var written atomic.Int64
		near, far := net.Pipe()
		client := NewMux(near, Config{Framing: framingV1})
		defer client.Close()
		defer NewMux(far, Config{Framing: framingV1, Accept: func(string) Handler {
			return func(s *Stream) {
				for range total / 1024 {
					n, _ := s.Write(make([]byte, 1024))
					written.Add(int64(n))
				}
			}
		}}).Close()
		unread, _ := client.Open(t.Context(), "flood:")
		synctest.Wait()
		if n := written.Load(); n > receiveWindow+PayloadV1 {
			t.Errorf("%d bytes were taken in", n)
		}
		other, _ := client.Open(t.Context(), "flood:")
		for _, s := range []*Stream{other, unread} {
			if n, err := io.Copy(io.Discard, s); n != total || err != nil {
				t.Errorf("read %d, %v", n, err)
			}
		}
	})
}

// FuzzMux sends a daemon well-framed packets in any order; it must still close.
func FuzzMux(f *testing.F) {
	f.Add([]byte{0, 1, 0, 2, 1, 1, 1, 1, 1, 3, 0, 1})
	f.Fuzz(func(t *testing.T, steps []byte) {
		near, far := net.Pipe()
		m := NewMux(near, Config{Framing: framingV1, Accept: func(string) Handler {
			return func(s *Stream) { _, _ = io.Copy(s, s) }
		}})
		defer m.Close()
		go func() { _, _ = io.Copy(io.Discard, far) }()
		for ; len(steps) >= 3; steps = steps[3:] {
			fakePeer{t, far}.send([]Command{OPEN, OKAY, WRTE, CLSE}[steps[0]%4], uint32(steps[1]%4), uint32(steps[2]%4), "x")
		}
		far.Close()
		<-m.Done()
	})
}

func TestAPacketFromTheWrongPeerEndsTheConnection(t *testing.T) {
	for _, command := range []Command{WRTE, OKAY, CLSE} {
		m, daemon := newMuxWithFakePeer(t)
		go func() {
			daemon.expect(OPEN, 1, 0, "shell:\x00")
			daemon.send(OKAY, 6, 1, "")
			daemon.send(command, 7, 1, "another's")
		}()
		s, err := m.Open(t.Context(), "shell:")
		if err != nil {
			t.Fatal(err)
		}
		if text, err := io.ReadAll(s); len(text) > 0 || !errors.Is(err, ErrProtocol) {
			t.Errorf("%v: actual %q, %v", command, text, err)
		}
	}
}

func TestAPeerThatIgnoresFlowControlIsDropped(t *testing.T) {
	m, daemon := newMuxWithFakePeer(t)
	go func() {
		daemon.expect(OPEN, 1, 0, "flood:\x00")
		daemon.send(OKAY, 1, 1, "")
		packet := framingV1.Append(nil, Packet{WRTE, 1, 1, make([]byte, PayloadV1)})
		for range maxBacklog/PayloadV1 + 2 {
			_, _ = daemon.conn.Write(packet)
		}
	}()
	s, err := m.Open(t.Context(), "flood:")
	if err != nil {
		t.Fatal(err)
	}
	<-m.Done()
	if _, err := io.Copy(io.Discard, s); !errors.Is(err, ErrProtocol) {
		t.Errorf("actual %v", err)
	}
}
