package adb

import (
	"context"
	"crypto"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/patchproof/patchproof/internal/android/adbwire"
	"github.com/patchproof/patchproof/internal/testutil"
)

var (
	wire  = adbwire.Framing{MaxPayload: adbwire.PayloadV1}
	hello = adbwire.Packet{Command: adbwire.CNXN, Arg0: adbwire.Version, Arg1: adbwire.PayloadV1,
		Data: []byte("device::\x00")}
)

// newAuthDialer is a daemon that admits the key, once a packet of the kind admitAt arrives.
func newAuthDialer(key *rsa.PublicKey, admitAt uint32, seen *[]uint32) func(context.Context) (net.Conn, error) {
	return newPipeDialer(func(conn net.Conn) {
		token := generateBytes(20)
		for {
			p, err := wire.Read(conn)
			if err != nil {
				return
			}
			if p.Command == adbwire.AUTH {
				*seen = append(*seen, p.Arg0)
			}
			valid := rsa.VerifyPKCS1v15(key, crypto.SHA1, token, p.Data) == nil ||
				string(p.Data) == encodePublicKey(key)+" patchproof\x00"
			if valid && p.Arg0 == admitAt {
				_ = wire.Write(conn, hello)
			} else if p.Arg0 != adbwire.AuthPublicKey {
				_ = wire.Write(conn, adbwire.Packet{Command: adbwire.AUTH, Arg0: adbwire.AuthToken, Data: token})
			}
		}
	})
}

func TestAuth(t *testing.T) {
	key, err := rsa.GenerateKey(rand.Reader, keyBits)
	testutil.Check(t, err)
	file := filepath.Join(t.TempDir(), "adbkey")
	der, _ := x509.MarshalPKCS8PrivateKey(key)
	testutil.Check(t, os.WriteFile(file, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: der}), 0o600))
	signed, shown := []uint32{adbwire.AuthSignature}, []uint32{adbwire.AuthSignature, adbwire.AuthPublicKey}
	for _, c := range []struct {
		name, file string
		admitAt    uint32
		sent       []uint32
		err        error
	}{
		{"a known key is not shown", file, adbwire.AuthSignature, signed, nil},
		{"a new key is shown", file, adbwire.AuthPublicKey, shown, nil},
		{"nobody confirms", file, 0, shown, ErrUnauthorized},
		{"no key", file + "-missing", 0, nil, ErrUnauthorized},
	} {
		synctest.Test(t, func(t *testing.T) {
			var sent []uint32
			client, err := Connect(t.Context(), newAuthDialer(&key.PublicKey, c.admitAt, &sent), WithKeyFile(c.file))
			if err == nil {
				client.Close()
			}
			synctest.Wait()
			if !errors.Is(err, c.err) || !slices.Equal(sent, c.sent) {
				t.Errorf("%s: sent %v, actual %v", c.name, sent, err)
			}
		})
	}
}

func TestPublicKeyEqualsTheAdbCommands(t *testing.T) {
	if _, err := exec.LookPath("adb"); err != nil {
		t.Skip(err)
	}
	file := filepath.Join(t.TempDir(), "adbkey")
	if out, err := exec.Command("adb", "keygen", file).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	expected, err := exec.Command("adb", "pubkey", file).Output()
	testutil.Check(t, err)
	key, err := readKey(file)
	testutil.Check(t, err)
	if actual := encodePublicKey(&key.PublicKey); actual != strings.Fields(string(expected))[0] {
		t.Errorf("actual %s\nwant %s", actual, expected)
	}
}
