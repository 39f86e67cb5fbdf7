package classlib

import (
	"crypto"
	_ "crypto/md5" // MessageDigest offers every hash that is linked in.
	"crypto/rsa"
	_ "crypto/sha1"
	_ "crypto/sha256"
	_ "crypto/sha512"
	"crypto/x509"
	"encoding/pem"
	"hash"
	"slices"
	"strings"

	"github.com/patchproof/patchproof/internal/model/vm"
)

var hashes = map[string]crypto.Hash{
	"MD5": crypto.MD5, "SHA": crypto.SHA1, "SHA1": crypto.SHA1, "SHA224": crypto.SHA224,
	"SHA256": crypto.SHA256, "SHA384": crypto.SHA384, "SHA512": crypto.SHA512,
}

func findHash(t *vm.Thread, name vm.Value) crypto.Hash {
	h, ok := hashes[strings.ToUpper(strings.ReplaceAll(name.Ref.GetText(), "-", ""))]
	if !ok {
		t.ExitForMissingAPI("the digest algorithm " + name.Ref.GetText())
	}
	return h
}

var cryptoNatives = classTable{
	"java.security.Digest": {
		"begin": adaptVoid(func(t *vm.Thread, a []vm.Value) { a[0].Ref.Data = findHash(t, a[1]).New() }),
		"add": adaptVoid(func(t *vm.Thread, a []vm.Value) {
			n, _ := vm.GetData[hash.Hash](a[0].Ref).Write(sliceBytes(t, a[1:]))
			t.ConsumeSteps(n / elementsPerStep)
		}),
		"sum": func(t *vm.Thread, a []vm.Value) vm.Value {
			return vm.Ref(t.NewBytes(vm.GetData[hash.Hash](a[0].Ref).Sum(nil)))
		},
	},
	"patchproof.builtin.RsaKey": {
		"parse": func(t *vm.Thread, a []vm.Value) vm.Value {
			key, _ := x509.ParsePKIXPublicKey(a[1].Ref.Bytes())
			public, ok := key.(*rsa.PublicKey)
			if key != nil && !ok {
				t.ExitForMissingAPI("public keys other than RSA")
			}
			a[0].Ref.Data = public
			return vm.Bool(ok)
		},
		"verifies": func(t *vm.Thread, a []vm.Value) vm.Value {
			key, digest, signature := vm.GetData[*rsa.PublicKey](a[0].Ref), a[2].Ref.Bytes(), a[3].Ref.Bytes()
			return vm.Bool(rsa.VerifyPKCS1v15(key, findHash(t, a[1]), digest, signature) == nil)
		},
	},
	"patchproof.builtin.X509": {
		"parse": func(t *vm.Thread, a []vm.Value) vm.Value {
			der := slices.Clone(a[1].Ref.Bytes())
			if block, _ := pem.Decode(der); block != nil {
				der = block.Bytes
			}
			certificate, err := x509.ParseCertificate(der)
			if err != nil {
				throwException(t, "java.security.cert.CertificateException", "%v", err)
			}
			a[0].Ref.Data = certificate
			a[0].Ref.SetField("encoded", vm.Ref(t.NewBytes(certificate.Raw)))
			return vm.Ref(t.NewBytes(certificate.RawSubjectPublicKeyInfo))
		},
		"isSignedBy": func(_ *vm.Thread, a []vm.Value) vm.Value {
			c := vm.GetData[*x509.Certificate](a[0].Ref)
			signer := x509.Certificate{PublicKey: vm.GetData[*rsa.PublicKey](a[1].Ref)}
			return vm.Bool(signer.CheckSignature(c.SignatureAlgorithm, c.RawTBSCertificate, c.Signature) == nil)
		},
	},
	"java.util.jar.JarFile": {"signer": getJarSigner},
}
