package java.security;

import java.security.spec.InvalidKeySpecException;
import java.security.spec.KeySpec;
import java.security.spec.X509EncodedKeySpec;
import patchproof.builtin.Host;

public class KeyFactory {
    private KeyFactory() {}

    public static KeyFactory getInstance(String algorithm) throws NoSuchAlgorithmException {
        if (!algorithm.equalsIgnoreCase("RSA")) {
            throw Host.lacks("java.security.KeyFactory for " + algorithm);
        }
        return new KeyFactory();
    }

    public final PublicKey generatePublic(KeySpec spec) throws InvalidKeySpecException {
        return new patchproof.builtin.RsaKey(((X509EncodedKeySpec) spec).getEncoded());
    }
}
