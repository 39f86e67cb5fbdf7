package java.io;

import patchproof.builtin.Host;

public abstract class OutputStream implements Closeable, Flushable {
    public abstract void write(int b) throws IOException;

    public void write(byte[] bytes) throws IOException { write(bytes, 0, bytes.length); }

    public void write(byte[] bytes, int offset, int count) throws IOException {
        Host.checkRange(bytes.length, offset, count);
        for (int i = 0; i < count; i++) {
            write(bytes[offset + i]);
        }
    }

    public void flush() throws IOException {}

    public void close() throws IOException {}
}
