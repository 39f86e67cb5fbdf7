package java.util.zip;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Objects;

public class DeflaterOutputStream extends FilterOutputStream {
    protected Deflater def;
    protected byte[] buf = new byte[4096];

    public DeflaterOutputStream(OutputStream out) { this(out, new Deflater()); }

    public DeflaterOutputStream(OutputStream out, Deflater deflater, int size) { this(out, deflater); }

    public DeflaterOutputStream(OutputStream out, Deflater deflater) {
        super(Objects.requireNonNull(out));
        def = deflater;
    }

    protected void deflate() throws IOException {
        for (int n; (n = def.deflate(buf)) > 0;) {
            out.write(buf, 0, n);
        }
    }

    public void write(int b) throws IOException { write(new byte[] {(byte) b}, 0, 1); }

    public void write(byte[] bytes, int offset, int count) throws IOException {
        if (def.finished()) {
            throw new IOException("attempt to write after finish");
        }
        def.setInput(bytes, offset, count);
        deflate();
    }

    public void finish() throws IOException {
        def.finish();
        deflate();
    }

    public void close() throws IOException {
        finish();
        out.close();
    }
}
