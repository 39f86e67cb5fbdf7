package java.util.zip;

public class Inflater {
    private final boolean raw;
    private boolean finished, starved = true;
    private long read, written;

    public Inflater() { this(false); }

    public Inflater(boolean raw) {
        this.raw = raw;
        clear();
    }

    private native void clear();
    private native void feed(byte[] bytes, int offset, int count);
    private native int produce(byte[] into, int offset, int count) throws DataFormatException;
    public native int getRemaining();

    public void setInput(byte[] bytes) { setInput(bytes, 0, bytes.length); }

    public void setInput(byte[] bytes, int offset, int count) {
        feed(bytes, offset, count);
        read += count;
        starved = false;
    }

    public int inflate(byte[] into) throws DataFormatException { return inflate(into, 0, into.length); }

    public int inflate(byte[] into, int offset, int count) throws DataFormatException {
        int n = finished || starved ? 0 : produce(into, offset, count);
        written += n;
        return n;
    }

    public boolean finished() { return finished; }

    public boolean needsInput() { return starved || finished && getRemaining() == 0; }

    public boolean needsDictionary() { return false; }

    public long getBytesRead() { return read - getRemaining(); }

    public long getBytesWritten() { return written; }

    public void reset() {
        clear();
        finished = false;
        starved = true;
        read = written = 0;
    }

    public void end() {}
}
