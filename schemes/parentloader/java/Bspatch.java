package patchproof.loader;

import java.io.IOException;

/** Applies the three blocks of a bsdiff, all in memory. */
final class Bspatch {
    private static final int NUMBER_BYTES = 8;

    private Bspatch() {}

    static byte[] apply(byte[] old, byte[] control, byte[] difference, byte[] extra) throws IOException {
        byte[] out = new byte[difference.length + extra.length];
        int written = 0;
        int oldAt = 0;
        int extraAt = 0;
        for (int at = 0; at + 3 * NUMBER_BYTES <= control.length; at += 3 * NUMBER_BYTES) {
            int added = number(control, at);
            int copied = number(control, at + NUMBER_BYTES);
            int differenceAt = written - extraAt;
            if (added < 0 || copied < 0 || added > difference.length - differenceAt
                    || copied > extra.length - extraAt) {
                throw new IOException("corrupt bsdiff");
            }
            for (int i = 0; i < added; i++, oldAt++) {
                int oldByte = oldAt >= 0 && oldAt < old.length ? old[oldAt] : 0;
                out[written++] = (byte) (difference[differenceAt + i] + oldByte);
            }
            System.arraycopy(extra, extraAt, out, written, copied);
            written += copied;
            extraAt += copied;
            oldAt += number(control, at + 2 * NUMBER_BYTES);
        }
        return out;
    }

    /** Reads a little-endian magnitude whose last bit is its sign. */
    private static int number(byte[] bytes, int at) {
        int value = 0;
        for (int i = 3; i >= 0; i--) {
            value = value << 8 | bytes[at + i] & 0xff;
        }
        return bytes[at + NUMBER_BYTES - 1] < 0 ? -value : value;
    }
}
