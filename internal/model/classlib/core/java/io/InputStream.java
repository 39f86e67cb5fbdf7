package java.io;

import patchproof.builtin.Host;

public abstract class InputStream implements Closeable {
    public abstract int read() throws IOException;

    public int read(byte[] into) throws IOException { return read(into, 0, into.length); }

    public int read(byte[] into, int offset, int count) throws IOException {
        Host.checkRange(into.length, offset, count);
        for (int i = 0; i < count; i++) {
            int b = read();
            if (b < 0) {
                return i == 0 ? -1 : i;
            }
            into[offset + i] = (byte) b;
        }
        return count;
    }

    public long skip(long count) throws IOException {
        byte[] scrap = new byte[4096];
        long done = 0;
        for (int n; done < count && (n = read(scrap, 0, (int) Math.min(count - done, scrap.length))) > 0;) {
            done += n;
        }
        return done;
    }

    public int available() throws IOException { return 0; }

    public void close() throws IOException {}

    public void mark(int limit) {}

    public boolean markSupported() { return false; }

    public void reset() throws IOException { throw new IOException("mark/reset not supported"); }
}
