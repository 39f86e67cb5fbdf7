package apk

import (
	"bytes"
	"cmp"
	"crypto"
	_ "crypto/md5" // for pkcs7Digests
	"crypto/x509"
	"encoding/asn1"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/smallstep/pkcs7"
)

const (
	metaDir         = "META-INF/"
	jarManifestName = metaDir + "MANIFEST.MF"
	maxSigners      = 10 // as in Android
)

func isSignatureBlock(name string) bool {
	dir, file := path.Split(name)
	return dir == metaDir && slices.Contains([]string{".RSA", ".DSA", ".EC"}, path.Ext(file))
}

func isSignatureFile(name string) bool {
	return name == jarManifestName || isSignatureBlock(name) || path.Dir(name)+"/" == metaDir && path.Ext(name) == ".SF"
}

// signV1 returns the three files of a jar signature. It uses only what API 19 verifies: SHA-256 with RSA,
// and no signed attributes.
func signV1(entries []Entry, key *Key, withV2 bool) ([]Entry, error) {
	const createdBy = "Created-By: patchproof"
	manifest := formatSection("Manifest-Version: 1.0", createdBy)
	formatDigest := func(name string, data []byte) []byte {
		return formatSection("Name: "+name, "SHA-256-Digest: "+encodeDigest(crypto.SHA256, data))
	}
	var sections []byte
	for _, e := range entries {
		section := formatDigest(e.Name, e.Data)
		manifest, sections = append(manifest, section...), append(sections, formatDigest(e.Name, section)...)
	}
	digest := encodeDigest(crypto.SHA256, manifest)
	main := []string{"Signature-Version: 1.0", createdBy, "SHA-256-Digest-Manifest: " + digest}
	if withV2 {
		main = append(main, "X-Android-APK-Signed: 2")
	}
	file := append(formatSection(main...), sections...)
	block, err := signPKCS7(file, key)
	return []Entry{
		{Name: jarManifestName, Data: manifest},
		{Name: metaDir + "CERT.SF", Data: file},
		{Name: metaDir + "CERT.RSA", Data: block},
	}, err
}

func signPKCS7(file []byte, key *Key) ([]byte, error) {
	signed, err := pkcs7.NewSignedData(file)
	if err != nil {
		return nil, err
	}
	signed.SetDigestAlgorithm(pkcs7.OIDDigestAlgorithmSHA256)
	signed.SetEncryptionAlgorithm(pkcs7.OIDEncryptionAlgorithmRSA)
	if err := signed.SignWithoutAttr(key.Certificate, key.Signer, pkcs7.SignerInfoConfig{}); err != nil {
		return nil, fmt.Errorf("sign with v1: %w", err)
	}
	signed.Detach()
	return signed.Finish()
}

func (a *Archive) verifyV1(api int) (first *x509.Certificate, err error) {
	blocks := slices.DeleteFunc(a.ListNames(), func(name string) bool {
		return !isSignatureBlock(name) || !a.HasEntry(getSignatureFileName(name))
	})
	if len(blocks) == 0 || !a.HasEntry(jarManifestName) {
		return nil, ErrUnsigned
	}
	if len(blocks) > maxSigners {
		return nil, fmt.Errorf("more than %d signers", maxSigners)
	}
	manifest, err := a.ReadText(jarManifestName)
	if err != nil {
		return nil, err
	}
	main, sections := parseSections(manifest)
	names := slices.DeleteFunc(a.ListNames(), func(name string) bool { return strings.HasPrefix(name, metaDir) })
	for _, block := range blocks {
		signature, blockErr := a.ReadText(block)
		file, fileErr := a.ReadText(getSignatureFileName(block))
		signer, err := verifyPKCS7(signature, file)
		if err := cmp.Or(blockErr, fileErr, err); err != nil {
			return nil, fmt.Errorf("%s: %w", block, err)
		}
		first = cmp.Or(first, signer)
		head, signed := parseSections(file)
		for id := range strings.SplitSeq(head.values["x-android-apk-signed"], ",") {
			id = strings.TrimSpace(id)
			if id == "2" && api >= schemeV2.minAPI || id == "3" && api >= schemeV3.minAPI {
				return nil, fmt.Errorf("the v%s signature that %s declares has been stripped", id, block)
			}
		}
		if ok, stated := head.checkDigest("-digest-manifest-main-attributes", main.raw); stated && !ok {
			return nil, fmt.Errorf("%s was changed after signing", jarManifestName)
		}
		coversManifest, _ := head.checkDigest("-digest-manifest", manifest)
		for _, name := range names {
			s, ok := signed[name]
			if ok && !coversManifest {
				ok, _ = s.checkDigest("-digest", sections[name].raw)
			}
			if !ok {
				return nil, fmt.Errorf("%s is not covered by %s", name, block)
			}
		}
	}
	for _, name := range names {
		data, err := a.ReadEntry(name)
		if err != nil {
			return nil, err
		}
		if ok, _ := sections[name].checkDigest("-digest", data); !ok {
			return nil, fmt.Errorf("%s was changed after signing", name)
		}
	}
	return first, nil
}

func getSignatureFileName(block string) string {
	return strings.TrimSuffix(block, path.Ext(block)) + ".SF"
}

func verifyPKCS7(block, content []byte) (*x509.Certificate, error) {
	const maxBlockSize = 64 << 10 // the parser recurses on nested values
	if len(block) > maxBlockSize {
		return nil, fmt.Errorf("the signature block is larger than the limit of %d bytes", maxBlockSize)
	}
	p, err := parsePKCS7(block)
	if err != nil {
		return nil, err
	}
	signer := p.GetOnlySigner()
	if signer == nil {
		return nil, errors.New("the signature block does not have exactly one signer")
	}
	info := p.Signers[0]
	hash, known := pkcs7Digests[info.DigestAlgorithm.Algorithm.String()]
	if !known {
		return nil, fmt.Errorf("digest algorithm %v: %w", info.DigestAlgorithm.Algorithm, errors.ErrUnsupported)
	}
	// The library's Verify would reject MD5, DSA and an expired certificate, all of which Android accepts.
	if len(info.AuthenticatedAttributes) > 0 {
		var digest []byte
		err := p.UnmarshalSignedAttribute(pkcs7.OIDAttributeMessageDigest, &digest)
		if err != nil || !bytes.Equal(digest, computeHash(hash, content)) {
			return nil, errors.New("the signature file was changed after signing")
		}
		if content, err = asn1.MarshalWithParams(info.AuthenticatedAttributes, "set"); err != nil {
			return nil, err
		}
	}
	return signer, signatureAlgorithm{hash: hash}.verifySignature(signer, content, info.EncryptedDigest)
}

// parsePKCS7 is pkcs7.Parse, but returns an error instead of panicking if block is truncated.
func parsePKCS7(block []byte) (p *pkcs7.PKCS7, err error) {
	defer func() {
		if recover() != nil {
			p, err = nil, errTruncated
		}
	}()
	return pkcs7.Parse(block)
}

var pkcs7Digests = map[string]crypto.Hash{
	"1.2.840.113549.2.5": crypto.MD5, "1.3.14.3.2.26": crypto.SHA1, "2.16.840.1.101.3.4.2.4": crypto.SHA224,
	"2.16.840.1.101.3.4.2.1": crypto.SHA256, "2.16.840.1.101.3.4.2.2": crypto.SHA384,
	"2.16.840.1.101.3.4.2.3": crypto.SHA512,
}
