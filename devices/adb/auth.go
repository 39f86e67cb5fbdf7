package adb

import (
	"cmp"
	"crypto"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/pem"
	"errors"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"slices"

	"github.com/patchproof/patchproof/internal/android/adbwire"
)

const keyBits = 2048 // the only size that adbd's key format holds

// authenticator responds to the tokens of one handshake. It reads the key only on a device's request, and sends the
// public key only to a device that rejects the signature.
type authenticator struct {
	keyFile string
	key     *rsa.PrivateKey
	offered bool
}

func (a *authenticator) respondToToken(token []byte) (p adbwire.Packet, err error) {
	p.Command = adbwire.AUTH
	switch {
	case a.key == nil:
		if a.key, err = readKey(a.keyFile); err != nil {
			return p, err
		}
		// adbd treats its token as a SHA-1 digest.
		p.Arg0 = adbwire.AuthSignature
		p.Data, err = rsa.SignPKCS1v15(nil, a.key, crypto.SHA1, token)
	case !a.offered:
		a.offered = true
		p.Arg0, p.Data = adbwire.AuthPublicKey, []byte(encodePublicKey(&a.key.PublicKey)+" patchproof\x00")
	default:
		err = errors.New("adbd rejected the key")
	}
	return p, err
}

func readKey(path string) (*rsa.PrivateKey, error) {
	if path == "" {
		home, _ := os.UserHomeDir() // without one, the read below says what is missing
		path = filepath.Join(cmp.Or(os.Getenv("ANDROID_USER_HOME"), filepath.Join(home, ".android")), "adbkey")
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("%w (`adb start-server` creates a key)", err)
	}
	if block, _ := pem.Decode(text); block != nil {
		parsed, err := x509.ParsePKCS8PrivateKey(block.Bytes)
		if err != nil {
			parsed, _ = x509.ParsePKCS1PrivateKey(block.Bytes)
		}
		if key, _ := parsed.(*rsa.PrivateKey); key != nil && key.N.BitLen() == keyBits {
			return key, nil
		}
	}
	return nil, fmt.Errorf("%s is not a %d-bit RSA private key in PEM form", path, keyBits)
}

// encodePublicKey writes libcrypto_utils' RSAPublicKey: the modulus with its
// two Montgomery constants, all little-endian.
func encodePublicKey(key *rsa.PublicKey) string {
	littleEndian := func(n *big.Int) []byte {
		b := n.FillBytes(make([]byte, keyBits/8))
		slices.Reverse(b)
		return b
	}
	power := func(bits uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), bits) }
	n0inv := -uint32(new(big.Int).ModInverse(key.N, power(32)).Uint64())

	b := binary.LittleEndian.AppendUint32(nil, keyBits/32)
	b = binary.LittleEndian.AppendUint32(b, n0inv)
	b = append(b, littleEndian(key.N)...)
	b = append(b, littleEndian(new(big.Int).Mod(power(2*keyBits), key.N))...)
	return base64.StdEncoding.EncodeToString(binary.LittleEndian.AppendUint32(b, uint32(key.E)))
}
