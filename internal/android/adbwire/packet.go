// Package adbwire is the part of the adb protocol that a client and a daemon
// share: packets, the stream multiplexer, shell v2 frames and sync messages.
package adbwire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

type Command uint32

// The commands, named as in adb's protocol.txt.
const (
	CNXN Command = 0x4e584e43
	AUTH Command = 0x48545541
	STLS Command = 0x534c5453
	OPEN Command = 0x4e45504f
	OKAY Command = 0x59414b4f
	WRTE Command = 0x45545257
	CLSE Command = 0x45534c43
)

func (c Command) String() string {
	return fmt.Sprintf("%q", binary.LittleEndian.AppendUint32(nil, uint32(c)))
}

// Protocol versions, the first argument of CNXN.
const (
	Version             = 0x01000000
	VersionSkipChecksum = 0x01000001 // from API 28
)

// Payload limits, the second argument of CNXN.
const (
	PayloadV1  = 4096      // up to API 23
	Payload24  = 256 << 10 // API 24 to 27
	MaxPayload = 1 << 20   // from API 28
)

// The kinds of AUTH packet, its first argument.
const (
	AuthToken     = 1
	AuthSignature = 2
	AuthPublicKey = 3
)

// FeatureShellV2 is the banner feature that announces [ShellWriter] frames.
const FeatureShellV2 = "shell_v2"

const headerSize = 24

// ErrProtocol marks bytes that are not valid adb.
var ErrProtocol = errors.New("adb protocol error")

// A Packet is one message on a connection.
type Packet struct {
	Command    Command
	Arg0, Arg1 uint32
	Data       []byte
}

// Framing is what the two ends of a connection have agreed on.
type Framing struct {
	MaxPayload   int
	SkipChecksum bool // neither compute nor check it
}

// Negotiate returns the framing for an end that supports version and
// maxPayload and has received the CNXN packet peer.
func Negotiate(version uint32, maxPayload int, peer Packet) (Framing, error) {
	if peer.Arg1 < PayloadV1 {
		return Framing{}, fmt.Errorf("%w: a payload limit of %d bytes", ErrProtocol, peer.Arg1)
	}
	return Framing{
		MaxPayload:   int(min(uint32(maxPayload), peer.Arg1)),
		SkipChecksum: min(version, peer.Arg0) >= VersionSkipChecksum,
	}, nil
}

func (f Framing) Append(b []byte, p Packet) []byte {
	var sum uint32
	if !f.SkipChecksum {
		sum = computeChecksum(p.Data)
	}
	b = slices.Grow(b, headerSize+len(p.Data))
	for _, word := range [...]uint32{uint32(p.Command), p.Arg0, p.Arg1, uint32(len(p.Data)), sum, ^uint32(p.Command)} {
		b = binary.LittleEndian.AppendUint32(b, word)
	}
	return append(b, p.Data...)
}

// Write writes p to w in one call.
func (f Framing) Write(w io.Writer, p Packet) error {
	_, err := w.Write(f.Append(nil, p))
	return err
}

// Read reads exactly one packet from r.
func (f Framing) Read(r io.Reader) (Packet, error) {
	var header [headerSize]byte
	if _, err := io.ReadFull(r, header[:]); err != nil {
		return Packet{}, err
	}
	word := func(i int) uint32 { return binary.LittleEndian.Uint32(header[4*i:]) }
	p := Packet{Command: Command(word(0)), Arg0: word(1), Arg1: word(2)}
	if word(5) != ^word(0) {
		return Packet{}, fmt.Errorf("%w: %q is not a packet header", ErrProtocol, header)
	}
	if word(3) > uint32(f.MaxPayload) {
		return Packet{}, fmt.Errorf("%w: a payload of %d bytes, over the limit of %d", ErrProtocol, word(3), f.MaxPayload)
	}
	p.Data = make([]byte, word(3))
	if err := readRest(r, p.Data); err != nil {
		return Packet{}, err
	}
	if !f.SkipChecksum && computeChecksum(p.Data) != word(4) {
		return Packet{}, fmt.Errorf("%w: wrong checksum in %v", ErrProtocol, p.Command)
	}
	return p, nil
}

// computeChecksum is a plain byte sum, although adb calls it a CRC.
func computeChecksum(data []byte) (sum uint32) {
	for _, b := range data {
		sum += uint32(b)
	}
	return sum
}

// readRest fills b with the remainder of a message that has begun.
func readRest(r io.Reader, b []byte) error {
	_, err := io.ReadFull(r, b)
	return convertUnexpectedEOF(err)
}

func convertUnexpectedEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

// ParseFeatures returns the features that the payload of a CNXN packet announces.
func ParseFeatures(banner []byte) []string {
	fields := strings.SplitN(strings.TrimRight(string(banner), "\x00"), ":", 3)
	for property := range strings.SplitSeq(fields[len(fields)-1], ";") {
		if list, ok := strings.CutPrefix(property, "features="); ok {
			return strings.Split(list, ",")
		}
	}
	return nil
}
