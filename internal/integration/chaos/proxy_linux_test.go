package chaos

import (
	"bytes"
	"net"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

// adbProxy relays packets between the runner and a device of API 19, whose streams are plain text.
type adbProxy struct {
	// command sees what goes to the device, before it does.
	command func(text string)
	// log edits whole lines of the log, and response the data of any other stream. Each may be nil.
	log, response func(text string) string

	model atomic.Pointer[builtinDevice]

	mu        sync.Mutex
	client    net.Conn
	logStream adbwire.Packet // its ids, as the device writes them
	partial   []byte         // the start of a line of the log
	pending   []byte         // lines that the runner has not been given
	paused    bool
}

var framing = adbwire.Framing{MaxPayload: adbwire.PayloadV1}

func (p *adbProxy) wrapConn(device net.Conn, m *builtinDevice) net.Conn {
	runnerConn, client := net.Pipe()
	p.model.Store(m)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.client, p.logStream, p.partial, p.pending = client, adbwire.Packet{}, nil, nil
	go relayPackets(client, device, p.handleClientPacket)
	go relayPackets(device, client, func(packet *adbwire.Packet) bool { return p.handleDevicePacket(packet, device) })
	return runnerConn
}

// relayPackets copies the packets for which pass returns true.
func relayPackets(from, to net.Conn, pass func(*adbwire.Packet) bool) {
	defer to.Close()
	for {
		packet, err := framing.Read(from)
		if err != nil || pass(&packet) && framing.Write(to, packet) != nil {
			return
		}
	}
}

func (p *adbProxy) handleClientPacket(packet *adbwire.Packet) bool {
	p.command(string(packet.Data))
	p.mu.Lock()
	defer p.mu.Unlock()
	if packet.Command == adbwire.OPEN && bytes.Contains(packet.Data, []byte("logcat")) {
		p.logStream = adbwire.Packet{Command: adbwire.WRTE, Arg1: packet.Arg0}
	}
	return packet.Command != adbwire.OKAY || packet.Arg0 != p.logStream.Arg1
}

// handleDevicePacket acknowledges the log itself, so that it keeps coming while it is paused.
func (p *adbProxy) handleDevicePacket(packet *adbwire.Packet, device net.Conn) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if packet.Command != adbwire.WRTE {
		return true
	}
	if packet.Arg1 != p.logStream.Arg1 {
		packet.Data = applyEdit(p.response, packet.Data)
		return true
	}
	_ = framing.Write(device, adbwire.Packet{Command: adbwire.OKAY, Arg0: packet.Arg1, Arg1: packet.Arg0})
	p.logStream.Arg0, p.partial = packet.Arg0, append(p.partial, packet.Data...)
	completeLength := bytes.LastIndexByte(p.partial, '\n') + 1
	p.pending, p.partial = append(p.pending, applyEdit(p.log, p.partial[:completeLength])...), p.partial[completeLength:]
	p.flushLog()
	return false
}

func applyEdit(change func(string) string, data []byte) []byte {
	if change == nil {
		return data
	}
	return []byte(change(string(data)))
}

// setLogPaused pauses or resumes the delivery of the log to the runner.
func (p *adbProxy) setLogPaused(paused bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.paused = paused
	p.flushLog()
}

func (p *adbProxy) flushLog() {
	if p.paused {
		return
	}
	for chunk := range slices.Chunk(p.pending, framing.MaxPayload) {
		packet := p.logStream
		packet.Data = chunk
		_ = framing.Write(p.client, packet) // the runner may have disconnected
	}
	p.pending = nil
}
