package adbwire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"slices"
	"testing"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var framingV1 = Framing{MaxPayload: PayloadV1}

func TestChecksumsRecordedFromAndroid44(t *testing.T) {
	for data, expected := range map[string]uint32{
		"host::\x00": 0x232, "shell:true\x00": 0x412, "a\r\nb\r\r\nc\td\x00e\xff": 0x332,
	} {
		if actual := binary.LittleEndian.Uint32(framingV1.Append(nil, Packet{Data: []byte(data)})[16:]); actual != expected {
			t.Errorf("%q: actual %#x, expected %#x", data, actual, expected)
		}
	}
}

func TestBadPackets(t *testing.T) {
	for name, raw := range map[string][]byte{
		"no checksum": Framing{SkipChecksum: true}.Append(nil, Packet{Command: CNXN, Data: []byte("host::")}),
		"too long":    framingV1.Append(nil, Packet{Command: OPEN, Data: make([]byte, PayloadV1+1)}),
		"not adb":     []byte("SSH-2.0-OpenSSH_9.2p1 Debian"),
	} {
		if _, err := framingV1.Read(bytes.NewReader(raw)); !errors.Is(err, ErrProtocol) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFeatures(t *testing.T) {
	if actual := ParseFeatures([]byte("device::ro.product.name=a:b;features=cmd,shell_v2\x00")); !slices.Equal(actual,
		[]string{"cmd", "shell_v2"}) {
		t.Errorf("actual %q", actual)
	}
	if actual := ParseFeatures([]byte("device::ro.product.name=x86;\x00")); actual != nil {
		t.Errorf("actual %q", actual)
	}
}

func TestModes(t *testing.T) {
	for unix, mode := range map[uint32]fs.FileMode{0o100644: 0o644, 0o40775: fs.ModeDir | 0o775,
		0o120777: fs.ModeSymlink | 0o777} {
		if ToFileMode(unix) != mode || ToUnixMode(mode) != unix {
			t.Errorf("%o: actual %v and %o", unix, ToFileMode(unix), ToUnixMode(mode))
		}
	}
}

func FuzzPacket(f *testing.F) {
	f.Add(framingV1.Append(nil, Packet{WRTE, 1, 2, []byte("features=a")}))
	f.Fuzz(func(t *testing.T, raw []byte) {
		ParseFeatures(raw)
		if p, err := framingV1.Read(bytes.NewReader(raw)); err == nil && !bytes.HasPrefix(raw, framingV1.Append(nil, p)) {
			t.Errorf("%+v does not encode to what it was read from", p)
		}
	})
}

func FuzzShell(f *testing.F) {
	f.Add([]byte("\x01\x02\x00\x00\x00hi"), byte(0))
	f.Fuzz(func(t *testing.T, data []byte, piece byte) {
		read := func(raw []byte) (all []byte, err error) {
			r, b := ShellReader{R: bytes.NewReader(raw)}, make([]byte, int(piece)+1)
			for err == nil {
				var n int
				_, n, err = r.Next(b)
				all = append(all, b[:n]...)
			}
			return all, err
		}
		_, _ = read(data)
		frame := AppendShell(nil, Stdout, data)
		if actual, err := read(frame); !bytes.Equal(actual, data) || !errors.Is(err, io.EOF) {
			t.Errorf("actual %q, %v", actual, err)
		}
		if _, err := read(frame[:len(frame)-1]); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("a frame cut short gave %v", err)
		}
	})
}

func FuzzSync(f *testing.F) {
	f.Add([]byte("DATA\x03\x00\x00\x00a\nbDONE\x00\x00\x00\x00"))
	f.Fuzz(func(t *testing.T, raw []byte) {
		r := bytes.NewReader(raw)
		id, size, err := ReadSync(r)
		if err != nil {
			return
		}
		if body, err := ReadSyncBody(r, nil, size); err == nil && !bytes.HasPrefix(raw, AppendSyncBody(nil, id, body)) {
			t.Errorf("%s %q does not encode to what it was read from", id, body)
		}
	})
}
