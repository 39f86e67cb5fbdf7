package java.io;

import java.nio.charset.Charset;
import java.util.Objects;
import patchproof.builtin.Host;

public class InputStreamReader extends Reader {
    private final InputStream in;
    private final Charset charset;
    private final byte[] bytes = new byte[2048];
    private int held;
    private StringReader decoded = new StringReader("");

    public InputStreamReader(InputStream in) { this(in, Charset.defaultCharset()); }

    public InputStreamReader(InputStream in, String charset) throws UnsupportedEncodingException {
        this(in, Charset.forName(charset));
    }

    public InputStreamReader(InputStream in, Charset charset) {
        if (charset.name().startsWith("UTF-16")) {
            throw Host.lacks("java.io.InputStreamReader for " + charset);
        }
        this.in = Objects.requireNonNull(in);
        this.charset = charset;
    }

    public int read(char[] into, int offset, int count) throws IOException {
        int n;
        while ((n = decoded.read(into, offset, count)) < 0) {
            int got = in.read(bytes, held, bytes.length - held);
            if (got < 0 && held == 0) {
                return -1;
            }
            held += Math.max(got, 0);
            int whole = got < 0 ? held : wholeCharacters();
            decoded = new StringReader(new String(bytes, 0, whole, charset));
            System.arraycopy(bytes, whole, bytes, 0, held -= whole);
        }
        return n;
    }

    /** The number of held bytes before a UTF-8 sequence that may be cut short. */
    private int wholeCharacters() {
        for (int i = held - 1; i >= 0 && i >= held - 3 && bytes[i] < 0; i--) {
            if ((bytes[i] & 0x40) != 0) {
                return i;
            }
        }
        return held;
    }

    public void close() throws IOException { in.close(); }
}
