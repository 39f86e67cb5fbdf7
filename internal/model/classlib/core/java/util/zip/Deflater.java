package java.util.zip;

public class Deflater {
    public static final int NO_COMPRESSION = 0, BEST_SPEED = 1, BEST_COMPRESSION = 9, DEFAULT_COMPRESSION = -1,
                            DEFLATED = 8;
    private int level, totalIn, totalOut;
    private final boolean raw;
    private boolean sealed;

    public Deflater() { this(DEFAULT_COMPRESSION); }

    public Deflater(int level) { this(level, false); }

    public Deflater(int level, boolean raw) { begin(this.level = level, this.raw = raw); }

    private native void begin(int level, boolean raw);
    private native void feed(byte[] bytes, int offset, int count);
    private native void seal();
    private native int held();
    private native int take(byte[] into, int offset, int count);

    public void setInput(byte[] bytes) { setInput(bytes, 0, bytes.length); }

    public void setInput(byte[] bytes, int offset, int count) {
        feed(bytes, offset, count);
        totalIn += count;
    }

    public int deflate(byte[] into) { return deflate(into, 0, into.length); }

    public int deflate(byte[] into, int offset, int count) {
        int n = take(into, offset, count);
        totalOut += n;
        return n;
    }

    public int getTotalIn() { return totalIn; }

    public int getTotalOut() { return totalOut; }

    /** It takes effect with the next stream, if this one has begun. */
    public void setLevel(int level) {
        this.level = level;
        if (totalIn == 0) {
            reset();
        }
    }

    public boolean needsInput() { return held() == 0; }

    public boolean finished() { return sealed && held() == 0; }

    public void finish() {
        if (!sealed) {
            seal();
        }
        sealed = true;
    }

    public void reset() {
        begin(level, raw);
        sealed = false;
        totalIn = totalOut = 0;
    }

    public void end() {}
}
