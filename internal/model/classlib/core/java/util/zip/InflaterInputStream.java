package java.util.zip;

import java.io.EOFException;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;

/** It takes in the whole of its source at the first read. */
public class InflaterInputStream extends FilterInputStream {
    protected Inflater inf;
    private ByteBuffer source;

    public InflaterInputStream(InputStream in) { this(in, new Inflater()); }

    public InflaterInputStream(InputStream in, Inflater inflater, int size) { this(in, inflater); }

    public InflaterInputStream(InputStream in, Inflater inflater) {
        super(Objects.requireNonNull(in));
        inf = inflater;
    }

    /** What the inflater has not used up. */
    final ByteBuffer source() throws IOException {
        if (source == null) {
            source = ByteBuffer.wrap(patchproof.builtin.Streams.readAll(in)).order(ByteOrder.LITTLE_ENDIAN);
        }
        return source;
    }

    /** The source, which must hold so many more bytes. */
    final ByteBuffer source(int needed) throws IOException {
        if (source().remaining() < needed) {
            throw new EOFException();
        }
        return source;
    }

    public int read() throws IOException { return patchproof.builtin.Streams.readOne(this); }

    public int read(byte[] into, int offset, int count) throws IOException {
        if (count == 0 || inf.finished()) {
            return count == 0 ? 0 : -1;
        }
        if (inf.needsInput() && source().hasRemaining()) {
            inf.setInput(source.array(), source.position(), source.remaining());
            source.position(source.limit());
        }
        try {
            int n = inf.inflate(into, offset, count);
            if (inf.finished()) {
                source().position(source.limit() - inf.getRemaining());
            } else if (n == 0) {
                throw new EOFException("Unexpected end of ZLIB input stream");
            }
            return n == 0 ? -1 : n;
        } catch (DataFormatException e) {
            throw new ZipException(e.getMessage());
        }
    }

    public long skip(long count) throws IOException {
        return Math.max(0, read(new byte[(int) Math.min(count, 1 << 20)]));
    }

    public int available() throws IOException { return inf.finished() ? 0 : 1; }

    public boolean markSupported() { return false; }
}
