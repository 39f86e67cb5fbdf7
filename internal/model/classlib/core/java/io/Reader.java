package java.io;

public abstract class Reader implements Closeable {
    protected Object lock = this;

    protected Reader() {}

    public abstract int read(char[] into, int offset, int count) throws IOException;
    public abstract void close() throws IOException;

    public int read(char[] into) throws IOException { return read(into, 0, into.length); }

    public int read() throws IOException {
        char[] one = new char[1];
        return read(one, 0, 1) < 0 ? -1 : one[0];
    }
}
