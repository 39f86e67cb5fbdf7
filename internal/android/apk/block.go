package apk

import (
	"bytes"
	"cmp"
	"crypto"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"

	"github.com/patchproof/patchproof/devices/apilevel"
)

type signatureScheme struct {
	name    string
	blockID uint32
	minAPI  int // the first API level that supports it
}

var (
	schemeV2  = signatureScheme{"v2", 0x7109871a, apilevel.Nougat}
	schemeV3  = signatureScheme{"v3", 0xf05368c0, apilevel.Pie}
	schemeV31 = signatureScheme{"v3.1", 0x1b93ad61, apilevel.Tiramisu}
)

// The attributes with which a signer declares a newer scheme, so that stripping the newer signature is detected.
const (
	attrNextScheme    = 0xbeeff00d // in v2: the scheme's number
	attrRotationLevel = 0x559f8b02 // in v3: the API level from which v3.1 applies
)

// algorithms lists the signature algorithms by id. It omits the verity variants, which never occur alone.
var algorithms = map[uint32]signatureAlgorithm{
	0x0101: {crypto.SHA256, true}, 0x0102: {crypto.SHA512, true}, // RSA-PSS
	rsaSHA256: {hash: crypto.SHA256}, 0x0104: {hash: crypto.SHA512}, // RSA PKCS #1 v1.5
	0x0201: {hash: crypto.SHA256}, 0x0202: {hash: crypto.SHA512}, // ECDSA
	0x0301: {hash: crypto.SHA256}, // DSA
}

// cutSigningBlock removes the signing block from z.entries, and returns its values by id.
func (z *zipParts) cutSigningBlock() (map[uint32][]byte, error) {
	const footerSize = 8 + len(blockMagic)
	footer := len(z.entries) - footerSize
	if footer < 8 || !bytes.HasSuffix(z.entries, []byte(blockMagic)) {
		return nil, ErrUnsigned
	}
	size := le.Uint64(z.entries[footer:])
	start := len(z.entries) - 8 - int(size)
	if size < uint64(footerSize) || size > uint64(len(z.entries)-8) || le.Uint64(z.entries[start:]) != size {
		return nil, errors.New("the signing block has a bad size")
	}
	r, values := newReader(z.entries[start+8:footer]), map[uint32][]byte{}
	for r.hasMore() {
		pair := r.readSlice(r.readUint(8))
		if id := pair.readU32(); values[id] == nil {
			values[id] = pair.data
		}
	}
	z.entries = z.entries[:start]
	return values, *r.err
}

// verifyBlock checks the newest signature that api supports. A v3 signer's lineage of earlier keys
// is not followed.
func verifyBlock(data []byte, api int) (*x509.Certificate, error) {
	z, ok := splitZip(data)
	if !ok {
		return nil, ErrUnsigned
	}
	values, err := z.cutSigningBlock()
	if err != nil {
		return nil, err
	}
	// ApkSignatureVerifier uses the first of these schemes that the APK has.
	for _, s := range []signatureScheme{schemeV31, schemeV3, schemeV2} {
		if api < s.minAPI || values[s.blockID] == nil {
			continue
		}
		signers, err := s.parseSigners(values[s.blockID], api)
		if err == nil && len(signers) == 0 && s == schemeV31 {
			continue
		}
		var first *x509.Certificate
		if err == nil {
			first, err = z.verifySigners(signers, s, api)
		}
		if err != nil {
			return nil, fmt.Errorf("%s signature: %w", s.name, err)
		}
		return first, nil
	}
	return nil, ErrUnsigned
}

type blockSigner struct {
	signed     *reader
	levels     []byte // from v3, the lowest and highest API level that the signer applies to
	ids        []uint32
	signatures [][]byte
	publicKey  []byte
}

// parseSigners returns the signers in value that apply to api.
func (s signatureScheme) parseSigners(value []byte, api int) (signers []blockSigner, err error) {
	list := newReader(value).readPrefixed()
	for n := 0; list.hasMore(); n++ {
		if n == maxSigners {
			return nil, fmt.Errorf("more than %d signers", maxSigners)
		}
		r := list.readPrefixed()
		signer := blockSigner{signed: r.readPrefixed()}
		if s != schemeV2 {
			levels := r.readSlice(8)
			signer.levels = levels.data
			if lowest, highest := int32(levels.readU32()), int32(levels.readU32()); api < int(lowest) || api > int(highest) {
				continue
			}
		}
		signer.ids, signer.signatures = readByAlgorithm(r.readPrefixed())
		signer.publicKey = r.readPrefixed().data
		signers = append(signers, signer)
	}
	return signers, *list.err
}

func readByAlgorithm(list *reader) (ids []uint32, values [][]byte) {
	for list.hasMore() {
		item := list.readPrefixed()
		ids, values = append(ids, item.readU32()), append(values, item.readPrefixed().data)
	}
	return ids, values
}

func (z zipParts) verifySigners(signers []blockSigner, s signatureScheme, api int) (*x509.Certificate, error) {
	var first *x509.Certificate
	if len(signers) == 0 || len(signers) > 1 && s != schemeV2 {
		return nil, fmt.Errorf("%d signers for API %d", len(signers), api)
	}
	for _, signer := range signers {
		certificate, err := z.verifySigner(signer, s, api)
		if err != nil {
			return nil, err
		}
		first = cmp.Or(first, certificate)
	}
	return first, nil
}

func (z zipParts) verifySigner(signer blockSigner, s signatureScheme, api int) (*x509.Certificate, error) {
	r, signed := signer.signed, signer.signed.data
	ids, digests := readByAlgorithm(r.readPrefixed())
	certificate, err := x509.ParseCertificate(r.readPrefixed().readPrefixed().data)
	levels := r.readBytes(uint64(len(signer.levels)))
	stripped := s.declaresNewerScheme(r.readPrefixed(), api)
	switch err := cmp.Or(*r.err, err); {
	case err != nil:
		return nil, err
	case !bytes.Equal(signer.publicKey, certificate.RawSubjectPublicKeyInfo) || !slices.Equal(ids, signer.ids) ||
		!bytes.Equal(levels, signer.levels):
		return nil, errors.New("the signed data is for another key, algorithm or API level")
	case stripped:
		return nil, errors.New("the newer signature that the signer declares has been stripped")
	}
	best := -1
	for i, id := range ids {
		if a, ok := algorithms[id]; ok && (best < 0 || a.hash > algorithms[ids[best]].hash) {
			best = i
		}
	}
	if best < 0 {
		return nil, fmt.Errorf("no supported algorithm among %#x", ids[:min(len(ids), 8)])
	}
	a := algorithms[ids[best]]
	if err := a.verifySignature(certificate, signed, signer.signatures[best]); err != nil {
		return nil, err
	}
	if !bytes.Equal(digests[best], z.computeDigest(a.hash)) {
		return nil, errors.New("the APK was changed after signing")
	}
	return certificate, nil
}

// declaresNewerScheme reports whether a signer's attributes name a newer scheme that api supports.
func (s signatureScheme) declaresNewerScheme(attributes *reader, api int) (isDeclared bool) {
	for attributes.hasMore() {
		switch attribute := attributes.readPrefixed(); attribute.readU32() {
		case attrNextScheme:
			isDeclared = isDeclared || s == schemeV2 && api >= schemeV3.minAPI && attribute.readU32() == 3
		case attrRotationLevel:
			isDeclared = isDeclared || s == schemeV3 && api >= schemeV31.minAPI && api >= int(attribute.readU32())
		}
	}
	return isDeclared
}

const (
	blockMagic    = "APK Sig Block 42"
	rsaSHA256     = 0x0103
	endRecordSize = 22
)

// zipParts is a zip file split at the position of the signing block.
type zipParts struct{ entries, directory, end []byte }

func splitZip(data []byte) (zipParts, bool) {
	for at := len(data) - endRecordSize; at >= max(0, len(data)-endRecordSize-0xffff); at-- {
		end := data[at:]
		if string(end[:4]) == "PK\x05\x06" && int(le.Uint16(end[20:])) == len(end)-endRecordSize {
			start := uint64(le.Uint32(end[16:]))
			if start+uint64(le.Uint32(end[12:])) != uint64(at) {
				break
			}
			return zipParts{data[:start], data[start:at], end}, true
		}
	}
	return zipParts{}, false
}

// buildEndRecord returns the end record for a directory at offset.
func (z zipParts) buildEndRecord(offset int) []byte {
	end := bytes.Clone(z.end)
	le.PutUint32(end[16:], uint32(offset))
	return end
}

func (z zipParts) computeDigest(hash crypto.Hash) []byte {
	var digests []byte
	for _, part := range [][]byte{z.entries, z.directory, z.buildEndRecord(len(z.entries))} {
		for c := range slices.Chunk(part, 1<<20) {
			digests = append(digests, computeHash(hash, []byte{0xa5}, encodeU32s(uint32(len(c))), c)...)
		}
	}
	return computeHash(hash, []byte{0x5a}, encodeU32s(uint32(len(digests)/hash.Size())), digests)
}

func prefixLength(parts ...[]byte) []byte {
	body := slices.Concat(parts...)
	return append(encodeU32s(uint32(len(body))), body...)
}

func signV2(data []byte, key *Key) ([]byte, error) {
	z, ok := splitZip(data)
	if !ok {
		return nil, errors.New("the APK is too large to sign")
	}
	tagWithAlgorithm := func(value []byte) []byte {
		return prefixLength(prefixLength(encodeU32s(rsaSHA256), prefixLength(value)))
	}
	certificates, attributes := prefixLength(prefixLength(key.Certificate.Raw)), prefixLength()
	signed := slices.Concat(tagWithAlgorithm(z.computeDigest(crypto.SHA256)), certificates, attributes)
	signature, err := key.Signer.Sign(nil, computeHash(crypto.SHA256, signed), crypto.SHA256)
	if err != nil {
		return nil, fmt.Errorf("sign with v2: %w", err)
	}
	publicKey := prefixLength(key.Certificate.RawSubjectPublicKeyInfo)
	signers := prefixLength(prefixLength(prefixLength(signed), tagWithAlgorithm(signature), publicKey))
	pair := append(encodeU32s(uint32(4+len(signers)), 0, schemeV2.blockID), signers...)
	size := encodeU32s(uint32(len(pair)+8+len(blockMagic)), 0)
	block := slices.Concat(size, pair, size, []byte(blockMagic))
	return slices.Concat(z.entries, block, z.directory, z.buildEndRecord(len(z.entries)+len(block))), nil
}
