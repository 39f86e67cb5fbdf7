package java.io;

import java.nio.charset.Charset;

public class OutputStreamWriter extends Writer {
    private static final int BUFFERED = 8192;
    private final OutputStream out;
    private final Charset charset;
    private final StringBuilder held = new StringBuilder();

    public OutputStreamWriter(OutputStream out) { this(out, Charset.defaultCharset()); }

    public OutputStreamWriter(OutputStream out, String charset) throws UnsupportedEncodingException {
        this(out, Charset.forName(charset));
    }

    public OutputStreamWriter(OutputStream out, Charset charset) {
        this.out = out;
        this.charset = charset;
    }

    public void write(char[] chars, int offset, int count) throws IOException {
        held.append(chars, offset, count);
        if (held.length() > BUFFERED && !Character.isHighSurrogate(held.charAt(held.length() - 1))) {
            drain();
        }
    }

    private void drain() throws IOException {
        if (held.length() > 0) {
            out.write(held.toString().getBytes(charset));
        }
        held.setLength(0);
    }

    public void flush() throws IOException {
        drain();
        out.flush();
    }

    public void close() throws IOException {
        try {
            drain();
        } finally {
            out.close();
        }
    }
}
