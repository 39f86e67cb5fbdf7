package chaos

import (
	"math/rand/v2"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// faultKind is a fault of one read or write of a connection.
type faultKind string

const (
	disconnect faultKind = "disconnect" // in mid-packet
	stall      faultKind = "stall"      // until the client disconnects
	delay      faultKind = "delay"      // for up to twice the timeouts
	flipBit    faultKind = "flip bit"   // one bit
	kill       faultKind = "kill"       // the device
	fillDisk   faultKind = "fill"       // the device's
)

// faultTimeout is every timeout of a run under faults.
const faultTimeout = time.Second

// noChecksumAPI is the first level whose adb leaves it to TCP and USB to notice a changed bit.
const noChecksumAPI = apilevel.Pie

// faultInjector selects, from a seed, the reads and writes that fail.
type faultInjector struct {
	on atomic.Bool

	mu     sync.Mutex
	random *rand.Rand
	counts map[faultKind]int
}

// chooseFault gives about one call in a thousand a fault, and a large random number to go with it.
func (in *faultInjector) chooseFault(api int) (faultKind, int) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if !in.on.Load() || in.random.IntN(1000) > 0 {
		return "", 0
	}
	// A stall and a delay cost seconds each, so the others come more often.
	kinds := []faultKind{
		disconnect, disconnect, disconnect, stall, delay, flipBit, flipBit, kill, kill, fillDisk, fillDisk, fillDisk,
	}
	kind := kinds[in.random.IntN(len(kinds))]
	if kind == flipBit && api >= noChecksumAPI {
		kind = disconnect
	}
	in.counts[kind]++
	return kind, in.random.Int()
}

// newConnWrapper returns a function that makes a device's connections inject faults.
func (in *faultInjector) newConnWrapper(api int) func(net.Conn, *builtinDevice) net.Conn {
	return func(conn net.Conn, m *builtinDevice) net.Conn {
		return &faultyConn{Conn: conn, faultInjector: in, api: api, model: m, closed: make(chan struct{})}
	}
}

type faultyConn struct {
	net.Conn
	*faultInjector
	api     int
	model   *builtinDevice
	stalled atomic.Bool // in the direction of the device
	closed  chan struct{}
	closing sync.Once
}

func (f *faultyConn) Close() error {
	f.closing.Do(func() { close(f.closed) })
	return f.Conn.Close()
}

func (f *faultyConn) Read(p []byte) (int, error) {
	n, err := f.Conn.Read(p)
	passed, kind := f.injectFault(p[:n])
	switch kind {
	case disconnect:
		f.Close()
	case stall:
		<-f.closed
		return 0, net.ErrClosed
	}
	return copy(p, passed), err
}

func (f *faultyConn) Write(p []byte) (int, error) {
	passed, kind := f.injectFault(p)
	if kind == stall || f.stalled.Load() {
		f.stalled.Store(true)
		return len(p), nil
	}
	_, err := f.Conn.Write(passed)
	if kind == disconnect {
		f.Close()
	}
	return len(p), err
}

// injectFault returns the data to forward, and the injected fault. A device that is being
// opened gets no faults, since its boot timeout is ten minutes.
func (f *faultyConn) injectFault(data []byte) ([]byte, faultKind) {
	if len(data) == 0 || !f.model.open.Load() {
		return data, ""
	}
	kind, number := f.chooseFault(f.api)
	switch at := number % len(data); kind {
	case disconnect:
		data = data[:at]
	case delay:
		select {
		case <-time.After(time.Duration(number) % (2 * faultTimeout)):
		case <-f.closed:
		}
	case flipBit:
		data = append([]byte{}, data...)
		data[at] ^= 1 << (number >> 32 % 8)
	case kill:
		go f.model.Close()
	case fillDisk:
		fillDeviceDisk(f.model.files, number%(1<<(number>>32%18)))
	}
	return data, kind
}
