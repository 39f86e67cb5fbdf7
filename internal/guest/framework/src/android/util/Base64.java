package android.util;

import java.io.ByteArrayOutputStream;

/** The encoding of RFC 4648. */
public class Base64 {
    public static final int DEFAULT = 0, NO_PADDING = 1, NO_WRAP = 2, CRLF = 4, URL_SAFE = 8;

    private static final String ALPHANUMERICS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789";
    private static final int BYTES_PER_LINE = 57;

    private Base64() {}

    private static String getAlphabet(int flags) { return ALPHANUMERICS + ((flags & URL_SAFE) != 0 ? "-_" : "+/"); }

    public static byte[] encode(byte[] input, int flags) { return encodeToString(input, flags).getBytes(); }

    public static byte[] encode(byte[] input, int offset, int length, int flags) {
        return encodeToString(input, offset, length, flags).getBytes();
    }

    public static String encodeToString(byte[] input, int flags) {
        return encodeToString(input, 0, input.length, flags);
    }

    public static String encodeToString(byte[] input, int offset, int length, int flags) {
        String alphabet = getAlphabet(flags);
        StringBuilder text = new StringBuilder();
        for (int start = 0; start < length; start += 3) {
            int count = Math.min(3, length - start), bits = 0;
            for (int i = 0; i < count; i++) {
                bits |= (input[offset + start + i] & 0xff) << 16 - 8 * i;
            }
            for (int i = 0; i < 4; i++) {
                if (i <= count) {
                    text.append(alphabet.charAt(bits >> 18 - 6 * i & 63));
                } else if ((flags & NO_PADDING) == 0) {
                    text.append('=');
                }
            }
            if ((flags & NO_WRAP) == 0 && (start + 3 >= length || (start + 3) % BYTES_PER_LINE == 0)) {
                text.append((flags & CRLF) != 0 ? "\r\n" : "\n");
            }
        }
        return text.toString();
    }

    public static byte[] decode(String text, int flags) { return decode(text.getBytes(), flags); }

    public static byte[] decode(byte[] input, int flags) { return decode(input, 0, input.length, flags); }

    /** Skips characters outside the alphabet. Padding is optional, but must be correct if present. */
    public static byte[] decode(byte[] input, int offset, int length, int flags) {
        String alphabet = getAlphabet(flags);
        ByteArrayOutputStream output = new ByteArrayOutputStream(length * 3 / 4);
        int bits = 0, digitCount = 0, paddingCount = 0;
        for (int i = offset; i < offset + length; i++) {
            int digit = alphabet.indexOf(input[i] & 0xff);
            paddingCount += input[i] == '=' ? 1 : 0;
            if (digit < 0) {
                continue;
            } else if (paddingCount > 0) {
                throw new IllegalArgumentException("bad base-64");
            }
            bits = bits << 6 | digit;
            if (digitCount % 4 != 0) {
                output.write(bits >> 6 - 2 * (digitCount % 4));
            }
            digitCount++;
        }
        if (digitCount % 4 == 1 || paddingCount > 0 && (digitCount % 4 == 0 || digitCount % 4 + paddingCount != 4)) {
            throw new IllegalArgumentException("bad base-64");
        }
        return output.toByteArray();
    }
}
