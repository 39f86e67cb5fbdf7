package patchproof.loader;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** Computes SHA-256 digests. */
final class Sha256 {
    private Sha256() {}

    /** Digests the stream to its end, and closes it. */
    static byte[] digest(InputStream in) throws IOException {
        try {
            MessageDigest digest = MessageDigest.getInstance("SHA-256");
            byte[] buffer = new byte[1024];
            for (int count; (count = in.read(buffer)) >= 0; ) {
                digest.update(buffer, 0, count);
            }
            return digest.digest();
        } catch (NoSuchAlgorithmException | AssertionError | NoClassDefFoundError noProvider) {
            // Without Conscrypt, newer releases fail to initialize their list of providers.
            PortableSha256 digest = new PortableSha256();
            Streams.copy(in, digest);
            return digest.digest();
        } finally {
            in.close();
        }
    }
}
