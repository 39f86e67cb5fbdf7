package apk

import (
	"crypto"
	"crypto/tls"
	"crypto/x509"
	_ "embed" // for the keys
	"sync"
)

// Key is an RSA signing key with its certificate.
type Key struct {
	Signer      crypto.Signer
	Certificate *x509.Certificate
}

var (
	//go:embed keys/test.pem
	testPEM []byte
	//go:embed keys/other.pem
	otherPEM []byte
)

// LoadTestKey returns the key that test apps are signed with. It is published, so it protects nothing.
var LoadTestKey = newKeyLoader(testPEM)

// LoadOtherKey returns a second published key, for tests that need a different signer.
var LoadOtherKey = newKeyLoader(otherPEM)

func newKeyLoader(pem []byte) func() *Key {
	return sync.OnceValue(func() *Key {
		pair, err := tls.X509KeyPair(pem, pem)
		if err != nil {
			panic("apk: embedded key: " + err.Error())
		}
		return &Key{pair.PrivateKey.(crypto.Signer), pair.Leaf}
	})
}
