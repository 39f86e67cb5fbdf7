package patchproof.builtin;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;

/** Whole-stream reading, for decoders that do not work piece by piece. */
public final class Streams {
    private Streams() {}

    public static byte[] readAll(InputStream in) throws IOException {
        ByteArrayOutputStream all = new ByteArrayOutputStream();
        byte[] piece = new byte[8192];
        for (int n; (n = in.read(piece, 0, piece.length)) >= 0;) {
            all.write(piece, 0, n);
        }
        return all.toByteArray();
    }

    /** Implements read() by the stream's own read(byte[], int, int). */
    public static int readOne(InputStream in) throws IOException {
        byte[] one = new byte[1];
        return in.read(one, 0, 1) < 0 ? -1 : one[0] & 0xff;
    }
}
