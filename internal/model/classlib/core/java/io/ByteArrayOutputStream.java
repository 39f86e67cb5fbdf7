package java.io;

import java.util.Arrays;
import patchproof.builtin.Host;

public class ByteArrayOutputStream extends OutputStream {
    protected byte[] buf;
    protected int count;

    public ByteArrayOutputStream() { this(32); }

    public ByteArrayOutputStream(int size) {
        if (size < 0) {
            throw new IllegalArgumentException("size < 0");
        }
        buf = new byte[size];
    }

    public synchronized void write(int b) {
        if (count == buf.length) {
            buf = Arrays.copyOf(buf, 2 * count + 1);
        }
        buf[count++] = (byte) b;
    }

    public synchronized void write(byte[] bytes, int offset, int length) {
        Host.checkRange(bytes.length, offset, length);
        if (length > buf.length - count) {
            buf = Arrays.copyOf(buf, Math.max(count + length, 2 * count));
        }
        System.arraycopy(bytes, offset, buf, count, length);
        count += length;
    }

    public void writeTo(OutputStream out) throws IOException { out.write(buf, 0, count); }

    public void reset() { count = 0; }

    public int size() { return count; }

    public byte[] toByteArray() { return Arrays.copyOf(buf, count); }

    public String toString() { return new String(buf, 0, count); }

    public String toString(String charset) throws UnsupportedEncodingException {
        return new String(buf, 0, count, charset);
    }
}
