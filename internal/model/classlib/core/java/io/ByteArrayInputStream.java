package java.io;

import patchproof.builtin.Host;

public class ByteArrayInputStream extends InputStream {
    protected byte[] buf;
    protected int pos, mark, count;

    public ByteArrayInputStream(byte[] bytes) { this(bytes, 0, bytes.length); }

    public ByteArrayInputStream(byte[] bytes, int offset, int length) {
        buf = bytes;
        pos = mark = offset;
        count = Math.min(offset + length, bytes.length);
    }

    public int read() { return pos < count ? buf[pos++] & 0xff : -1; }

    public int read(byte[] into, int offset, int wanted) {
        Host.checkRange(into.length, offset, wanted);
        if (pos >= count) {
            return -1;
        }
        int n = Math.min(wanted, count - pos);
        System.arraycopy(buf, pos, into, offset, n);
        pos += n;
        return n;
    }

    public long skip(long wanted) {
        long n = Math.max(0, Math.min(wanted, count - pos));
        pos += n;
        return n;
    }

    public int available() { return count - pos; }

    public void mark(int limit) { mark = pos; }

    public boolean markSupported() { return true; }

    public void reset() { pos = mark; }
}
