package adbwire

import (
	"cmp"
	"fmt"
	"net"
	"time"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// handshakeTimeout is how long a daemon waits for a client's CNXN.
const handshakeTimeout = 10 * time.Second

// Serve performs the handshake of the adbd of level api on conn, and then passes each service to accept. banner is
// the CNXN payload, such as "device::ro.product.name=x;features=shell_v2,cmd". Serve closes conn if it fails.
func Serve(conn net.Conn, api int, banner string, accept func(service string) Handler) (*Mux, error) {
	framing, err := acceptHandshake(conn, api, banner)
	if err != nil {
		conn.Close()
		return nil, fmt.Errorf("adb handshake: %w", err)
	}
	return NewMux(conn, Config{Framing: framing, Accept: accept, Legacy: api < apilevel.ART}), nil
}

func acceptHandshake(conn net.Conn, api int, banner string) (Framing, error) {
	version, limit := uint32(Version), PayloadV1
	switch {
	case api >= apilevel.Pie:
		version, limit = VersionSkipChecksum, MaxPayload
	case api >= apilevel.Nougat:
		limit = Payload24
	}
	_ = conn.SetDeadline(time.Now().Add(handshakeTimeout)) // if conn is closed, the read fails
	hello, err := Framing{MaxPayload: PayloadV1, SkipChecksum: version >= VersionSkipChecksum}.Read(conn)
	if err != nil {
		return Framing{}, err
	}
	if hello.Command != CNXN {
		return Framing{}, fmt.Errorf("%w: %v before CNXN", ErrProtocol, hello.Command)
	}
	framing, err := Negotiate(version, limit, hello)
	if err != nil {
		return Framing{}, err
	}
	if api < apilevel.Nougat {
		banner += "\x00"
	}
	err = framing.Write(conn, Packet{CNXN, version, uint32(framing.MaxPayload), []byte(banner)})
	return framing, cmp.Or(err, conn.SetDeadline(time.Time{}))
}
