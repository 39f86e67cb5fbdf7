package patchproof.builtin;

import java.security.PublicKey;
import java.security.spec.InvalidKeySpecException;
import java.util.Arrays;

/** An RSA public key. */
public final class RsaKey implements PublicKey {
    private final byte[] encoded;

    public RsaKey(byte[] encoded) throws InvalidKeySpecException {
        if (!parse(this.encoded = encoded)) {
            throw new InvalidKeySpecException("not an X.509 public key");
        }
    }

    private native boolean parse(byte[] encoded);
    /** Checks a PKCS #1 v1.5 signature. */
    public native boolean verifies(String digestAlgorithm, byte[] digest, byte[] signature);

    public String getAlgorithm() { return "RSA"; }

    public String getFormat() { return "X.509"; }

    public byte[] getEncoded() { return encoded.clone(); }

    public boolean equals(Object other) {
        return other instanceof RsaKey && Arrays.equals(encoded, ((RsaKey) other).encoded);
    }

    public int hashCode() { return Arrays.hashCode(encoded); }
}
