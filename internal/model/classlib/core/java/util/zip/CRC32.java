package java.util.zip;

public class CRC32 implements Checksum {
    private int crc;
    private static native int extend(int crc, byte[] bytes, int offset, int count);

    public long getValue() { return crc & 0xffffffffL; }

    public void reset() { crc = 0; }

    public void update(byte[] bytes, int offset, int count) { crc = extend(crc, bytes, offset, count); }

    public void update(byte[] bytes) { update(bytes, 0, bytes.length); }

    public void update(int b) { update(new byte[] {(byte) b}); }
}
