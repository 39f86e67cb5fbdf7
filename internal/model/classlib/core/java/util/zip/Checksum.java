package java.util.zip;

public interface Checksum {
    void update(int b);
    void update(byte[] bytes, int offset, int count);
    long getValue();
    void reset();
}
