package java.util.zip;

public class Adler32 implements Checksum {
    private int adler = 1;
    private static native int extend(int adler, byte[] bytes, int offset, int count);

    public void update(int b) { update(new byte[] {(byte) b}); }

    public void update(byte[] bytes) { update(bytes, 0, bytes.length); }

    public void update(byte[] bytes, int offset, int count) { adler = extend(adler, bytes, offset, count); }

    public void reset() { adler = 1; }

    public long getValue() { return adler & 0xffffffffL; }
}
