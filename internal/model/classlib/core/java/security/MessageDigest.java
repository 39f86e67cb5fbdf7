package java.security;

import java.nio.ByteBuffer;
import java.util.Arrays;

public class MessageDigest {
    private final Digest digest;

    private MessageDigest(Digest digest) { this.digest = digest; }

    public static MessageDigest getInstance(String algorithm) throws NoSuchAlgorithmException {
        return new MessageDigest(new Digest(algorithm));
    }

    public static boolean isEqual(byte[] a, byte[] b) { return Arrays.equals(a, b); }

    public final String getAlgorithm() { return digest.algorithm; }

    public final int getDigestLength() { return digest.sum().length; }

    public void update(byte b) { update(new byte[] {b}); }

    public void update(byte[] bytes) { update(bytes, 0, bytes.length); }

    public void update(byte[] bytes, int offset, int count) { digest.add(bytes, offset, count); }

    public final void update(ByteBuffer bytes) {
        update(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
        bytes.position(bytes.limit());
    }

    public void reset() { digest.finish(); }

    public byte[] digest() { return digest.finish(); }

    public byte[] digest(byte[] bytes) {
        update(bytes);
        return digest();
    }

    public int digest(byte[] into, int offset, int room) throws DigestException {
        if (room < getDigestLength()) {
            throw new DigestException("partial digests not returned");
        }
        System.arraycopy(digest(), 0, into, offset, getDigestLength());
        return getDigestLength();
    }
}
