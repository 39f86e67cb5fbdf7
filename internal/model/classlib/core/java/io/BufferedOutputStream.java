package java.io;

public class BufferedOutputStream extends FilterOutputStream {
    protected byte[] buf;
    protected int count;

    public BufferedOutputStream(OutputStream out) { this(out, 8192); }

    public BufferedOutputStream(OutputStream out, int size) {
        super(out);
        if (size <= 0) {
            throw new IllegalArgumentException("size <= 0");
        }
        buf = new byte[size];
    }

    public synchronized void write(int b) throws IOException {
        if (count == buf.length) {
            drain();
        }
        buf[count++] = (byte) b;
    }

    public synchronized void write(byte[] bytes, int offset, int length) throws IOException {
        if (length > buf.length - count) {
            drain();
        }
        if (length >= buf.length) {
            out.write(bytes, offset, length);
            return;
        }
        System.arraycopy(bytes, offset, buf, count, length);
        count += length;
    }

    public synchronized void flush() throws IOException {
        drain();
        out.flush();
    }

    private void drain() throws IOException {
        if (count > 0) {
            out.write(buf, 0, count);
        }
        count = 0;
    }
}
