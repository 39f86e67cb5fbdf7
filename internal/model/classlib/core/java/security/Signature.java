package java.security;

import java.security.cert.Certificate;
import patchproof.builtin.Host;

/** Checks RSA signatures. It cannot make them. */
public class Signature {
    private static final String WITH_RSA = "WITHRSA";
    private final Digest digest;
    private patchproof.builtin.RsaKey key;

    private Signature(Digest digest) { this.digest = digest; }

    public static Signature getInstance(String algorithm) throws NoSuchAlgorithmException {
        if (!algorithm.toUpperCase().endsWith(WITH_RSA)) {
            throw Host.lacks("java.security.Signature for " + algorithm);
        }
        return new Signature(new Digest(algorithm.substring(0, algorithm.length() - WITH_RSA.length())));
    }

    public final void initVerify(Certificate certificate) throws InvalidKeyException {
        initVerify(certificate.getPublicKey());
    }

    public final void initVerify(PublicKey key) throws InvalidKeyException {
        if (!(key instanceof patchproof.builtin.RsaKey)) {
            throw new InvalidKeyException("Need RSA public key");
        }
        this.key = (patchproof.builtin.RsaKey) key;
        digest.finish();
    }

    private Digest started() throws SignatureException {
        if (key == null) {
            throw new SignatureException("Signature object is not initialized properly");
        }
        return digest;
    }

    public final void update(byte b) throws SignatureException { update(new byte[] {b}); }

    public final void update(byte[] bytes) throws SignatureException { update(bytes, 0, bytes.length); }

    public final void update(byte[] bytes, int offset, int count) throws SignatureException {
        started().add(bytes, offset, count);
    }

    public final boolean verify(byte[] signature) throws SignatureException {
        byte[] sum = started().finish();
        return key.verifies(digest.algorithm, sum, signature);
    }
}
