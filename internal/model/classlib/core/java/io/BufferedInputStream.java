package java.io;

import java.util.Arrays;
import patchproof.builtin.Host;

public class BufferedInputStream extends FilterInputStream {
    protected volatile byte[] buf;
    protected int count, pos, marklimit, markpos = -1;

    public BufferedInputStream(InputStream in) { this(in, 8192); }

    public BufferedInputStream(InputStream in, int size) {
        super(in);
        if (size <= 0) {
            throw new IllegalArgumentException("size <= 0");
        }
        buf = new byte[size];
    }

    /** Reports whether there is a byte to read. */
    private boolean fill() throws IOException {
        if (buf == null || in == null) {
            throw new IOException("BufferedInputStream is closed");
        }
        if (pos < count) {
            return true;
        }
        if (markpos < 0 || count == buf.length && pos - markpos >= marklimit) {
            markpos = -1;
            pos = count = 0;
        } else if (count == buf.length) {
            buf = Arrays.copyOf(buf, 2 * count);
        }
        count += Math.max(0, in.read(buf, count, buf.length - count));
        return pos < count;
    }

    public int read() throws IOException { return fill() ? buf[pos++] & 0xff : -1; }

    public int read(byte[] into, int offset, int wanted) throws IOException {
        Host.checkRange(into.length, offset, wanted);
        int done = 0;
        while (done < wanted && (done == 0 || in.available() > 0) && fill()) {
            int n = Math.min(wanted - done, count - pos);
            System.arraycopy(buf, pos, into, offset + done, n);
            pos += n;
            done += n;
        }
        return done == 0 && wanted > 0 ? -1 : done;
    }

    public long skip(long wanted) throws IOException {
        long done = 0;
        while (done < wanted && fill()) {
            long n = Math.min(wanted - done, count - pos);
            pos += n;
            done += n;
        }
        return done;
    }

    public int available() throws IOException { return count - pos + in.available(); }

    public boolean markSupported() { return true; }

    public void mark(int limit) {
        marklimit = limit;
        markpos = pos;
    }

    public void reset() throws IOException {
        if (markpos < 0) {
            throw new IOException("Mark has been invalidated.");
        }
        pos = markpos;
    }

    public void close() throws IOException {
        buf = null;
        if (in != null) {
            in.close();
        }
    }
}
