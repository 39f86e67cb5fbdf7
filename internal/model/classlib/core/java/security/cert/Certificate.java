package java.security.cert;

import java.io.Serializable;
import java.security.GeneralSecurityException;
import java.security.PublicKey;
import java.util.Arrays;

public abstract class Certificate implements Serializable {
    private final String type;

    protected Certificate(String type) { this.type = type; }

    public abstract byte[] getEncoded() throws CertificateEncodingException;
    public abstract PublicKey getPublicKey();
    public abstract void verify(PublicKey signer) throws GeneralSecurityException;

    public final String getType() { return type; }

    private byte[] bytes() {
        try {
            return getEncoded();
        } catch (CertificateEncodingException e) {
            throw new RuntimeException(e);
        }
    }

    public boolean equals(Object other) {
        return other instanceof Certificate && Arrays.equals(bytes(), ((Certificate) other).bytes());
    }

    public int hashCode() { return Arrays.hashCode(bytes()); }
}
