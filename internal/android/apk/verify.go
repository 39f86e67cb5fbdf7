package apk

import (
	"crypto"
	"crypto/dsa" //nolint:staticcheck // DSA was keytool's default, so apps have such keys
	"crypto/ecdsa"
	"crypto/rsa"
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"math/big"

	"github.com/patchproof/patchproof/devices/apilevel"
)

// ErrUnsigned is returned by Verify for an archive with no signature that the API level supports.
var ErrUnsigned = errors.New("not signed")

var errBundleSigner = fmt.Errorf("%w: a bundle has only the upload key, not the key of the installed app",
	errors.ErrUnsupported)

// Verify checks the signature as the installer of api does, and returns the first signer. Before API 24 only v1 is
// checked. From API 24 a signing block takes precedence, and from API 30 an APK that targets 30 or later must have
// one. A jar is checked with v1.
func (a *Archive) Verify(api int) (*x509.Certificate, error) {
	switch a.Layout {
	case SplitLayout:
		return a.baseSplit.Verify(api)
	case BundleLayout:
		return nil, errBundleSigner
	}
	if api >= schemeV2.minAPI {
		signer, err := verifyBlock(a.data, api)
		if !errors.Is(err, ErrUnsigned) {
			return signer, err
		}
	}
	if api >= apilevel.R && a.HasEntry(manifestName) {
		m, err := a.ReadManifest()
		if err != nil {
			return nil, err
		}
		if m.TargetSDK >= apilevel.R {
			return nil, fmt.Errorf("%w with v2, which target SDK %d requires", ErrUnsigned, m.TargetSDK)
		}
	}
	signer, err := a.verifyV1(api)
	if err != nil {
		return nil, fmt.Errorf("v1 signature: %w", err)
	}
	return signer, nil
}

// signatureAlgorithm is a hash function and an RSA padding mode. The certificate determines the key type.
type signatureAlgorithm struct {
	hash crypto.Hash
	pss  bool
}

// maxKeyBits bounds the work of one verification. It is the largest size that the v2 scheme allows.
const maxKeyBits = 16384

// verifySignature checks signature over signed. Unlike package x509 it accepts MD5 and DSA, as Android does.
func (a signatureAlgorithm) verifySignature(signer *x509.Certificate, signed, signature []byte) error {
	digest, isValid := computeHash(a.hash, signed), false
	switch key := signer.PublicKey.(type) {
	case *rsa.PublicKey:
		if key.N.BitLen() > maxKeyBits {
			break
		}
		if a.pss {
			return rsa.VerifyPSS(key, a.hash, digest, signature, &rsa.PSSOptions{SaltLength: rsa.PSSSaltLengthEqualsHash})
		}
		return rsa.VerifyPKCS1v15(key, a.hash, digest, signature)
	case *ecdsa.PublicKey:
		isValid = ecdsa.VerifyASN1(key, digest, signature)
	case *dsa.PublicKey:
		var pair struct{ R, S *big.Int }
		if _, err := asn1.Unmarshal(signature, &pair); err == nil && key.P.BitLen() <= maxKeyBits && key.Q.BitLen() <= 256 {
			isValid = dsa.Verify(key, digest[:min(len(digest), key.Q.BitLen()/8)], pair.R, pair.S)
		}
	default:
		return fmt.Errorf("key type %v: %w", signer.PublicKeyAlgorithm, errors.ErrUnsupported)
	}
	if !isValid {
		return errors.New("the signature does not match the certificate's key")
	}
	return nil
}
