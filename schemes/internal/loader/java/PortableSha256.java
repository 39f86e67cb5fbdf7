package patchproof.loader;

import java.io.OutputStream;

/** SHA-256 (FIPS 180-4), for a VM that runs without a booted Android and has no security provider. */
final class PortableSha256 extends OutputStream {
    private static final int[] START = new int[8];
    private static final int[] CONSTANTS = new int[64];

    private final int[] state = START.clone();
    private final int[] words = new int[64];
    private long length;

    // The standard defines its constants as fractions of the roots of the first primes.
    static {
        for (int found = 0, number = 2; found < CONSTANTS.length; number++) {
            int divisor = 2;
            while (number % divisor != 0) {
                divisor++;
            }
            if (divisor == number) {
                if (found < START.length) {
                    START[found] = getFractionBits(Math.sqrt(number));
                }
                CONSTANTS[found++] = getFractionBits(Math.pow(number, 1.0 / 3));
            }
        }
    }

    private static int getFractionBits(double root) {
        return (int) (long) (root * 0x100000000L);
    }

    @Override
    public void write(int value) {
        int index = (int) (length++ & 63);
        words[index >> 2] = words[index >> 2] << 8 | value & 0xff;
        if (index == 63) {
            compress();
        }
    }

    byte[] digest() {
        long bits = length * 8;
        write(0x80);
        while ((length & 63) != 56) {
            write(0);
        }
        for (int shift = 56; shift >= 0; shift -= 8) {
            write((int) (bits >>> shift));
        }
        byte[] digest = new byte[32];
        for (int i = 0; i < digest.length; i++) {
            digest[i] = (byte) (state[i / 4] >>> 24 - i % 4 * 8);
        }
        return digest;
    }

    private void compress() {
        for (int i = 16; i < 64; i++) {
            int x = words[i - 15];
            int y = words[i - 2];
            words[i] = words[i - 16] + (rotate(x, 7) ^ rotate(x, 18) ^ x >>> 3) + words[i - 7]
                    + (rotate(y, 17) ^ rotate(y, 19) ^ y >>> 10);
        }
        int[] v = state.clone();
        for (int i = 0; i < 64; i++) {
            int a = v[0];
            int e = v[4];
            int first = v[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + (e & v[5] ^ ~e & v[6])
                    + CONSTANTS[i] + words[i];
            int second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + (a & v[1] ^ a & v[2] ^ v[1] & v[2]);
            System.arraycopy(v, 0, v, 1, 7);
            v[4] += first;
            v[0] = first + second;
        }
        for (int i = 0; i < state.length; i++) {
            state[i] += v[i];
        }
    }

    private static int rotate(int value, int distance) {
        return value >>> distance | value << -distance;
    }
}
