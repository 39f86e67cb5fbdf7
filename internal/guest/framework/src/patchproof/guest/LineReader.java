package patchproof.guest;

import java.io.IOException;
import java.io.InputStream;

/** Reads lines of Fields from a stream of ASCII. */
public final class LineReader {
    private final InputStream in;
    private final byte[] buffer = new byte[4096];
    private String pending = "";

    public LineReader(InputStream in) {
        this.in = in;
    }

    /** Returns null at the end of the stream. */
    public Fields readFields() throws IOException {
        int end = pending.indexOf('\n');
        if (end < 0) {
            StringBuilder text = new StringBuilder(pending);
            while (end < 0) {
                int count = in.read(buffer, 0, buffer.length);
                if (count < 0) {
                    return null;
                }
                String block = new String(buffer, 0, count);
                int newline = block.indexOf('\n');
                end = newline < 0 ? -1 : text.length() + newline;
                text.append(block);
            }
            pending = text.toString();
        }
        String line = pending.substring(0, end);
        pending = pending.substring(end + 1);
        return Fields.parse(line);
    }
}
