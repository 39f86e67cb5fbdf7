package patchproof.builtin;

import java.security.PublicKey;
import java.security.SignatureException;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.security.spec.InvalidKeySpecException;

/** A certificate with an RSA key. */
public final class X509 extends X509Certificate {
    private final RsaKey key;
    private byte[] encoded;

    public X509(byte[] bytes) throws CertificateException {
        try {
            key = new RsaKey(parse(bytes));
        } catch (InvalidKeySpecException e) {
            throw new CertificateException(e);
        }
    }

    /** Sets encoded, and returns the encoded key. */
    private native byte[] parse(byte[] bytes) throws CertificateException;
    private native boolean isSignedBy(RsaKey signer);

    public byte[] getEncoded() { return encoded.clone(); }

    public PublicKey getPublicKey() { return key; }

    public void verify(PublicKey signer) throws SignatureException {
        if (!isSignedBy((RsaKey) signer)) {
            throw new SignatureException("Signature was not verified");
        }
    }
}
