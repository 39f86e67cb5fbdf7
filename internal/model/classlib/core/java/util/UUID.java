package java.util;

import java.io.Serializable;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import patchproof.builtin.Host;

public final class UUID implements Serializable {
    private final long high, low;

    public UUID(long high, long low) {
        this.high = high;
        this.low = low;
    }

    public static UUID randomUUID() {
        Random random = new Random();
        return new UUID(random.nextLong() & ~0xf000L | 0x4000, random.nextLong() >>> 2 | Long.MIN_VALUE);
    }

    public long getMostSignificantBits() { return high; }

    public long getLeastSignificantBits() { return low; }

    public boolean equals(Object other) {
        return other instanceof UUID && high == ((UUID) other).high && low == ((UUID) other).low;
    }

    public int hashCode() { return Long.valueOf(high ^ low).hashCode(); }

    public String toString() {
        return String.format("%08x-%04x-%04x-%04x-%012x", high >>> 32, (short) (high >> 16), (short) high, low >>> 48,
                low << 16 >>> 16);
    }

    public static UUID nameUUIDFromBytes(byte[] name) {
        try {
            ByteBuffer hash = ByteBuffer.wrap(MessageDigest.getInstance("MD5").digest(name));
            return new UUID(hash.getLong() & ~0xf000L | 0x3000, hash.getLong() << 2 >>> 2 | Long.MIN_VALUE);
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError(e);
        }
    }

    public static UUID fromString(String text) {
        if (text.split("-", -1).length < 5) {
            throw new IllegalArgumentException("Invalid UUID: " + text);
        } else if (!text.matches("[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}")) {
            throw Host.lacks("java.util.UUID.fromString for a text that is not canonical");
        }
        BigInteger bits = new BigInteger(text.replace("-", ""), 16);
        return new UUID(bits.shiftRight(64).longValue(), bits.longValue());
    }
}
