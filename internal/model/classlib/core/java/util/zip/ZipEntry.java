package java.util.zip;

import java.util.Objects;

public class ZipEntry implements Cloneable {
    public static final int STORED = 0, DEFLATED = 8;
    private final String name;
    private long crc = -1, size = -1, compressedSize = -1, time = -1;
    private int method = -1;
    private String comment;
    private byte[] extra;

    public ZipEntry(String name) { this.name = Objects.requireNonNull(name); }

    public ZipEntry(ZipEntry other) {
        name = other.name;
        crc = other.crc;
        size = other.size;
        compressedSize = other.compressedSize;
        time = other.time;
        method = other.method;
        comment = other.comment;
        extra = other.extra;
    }

    public String getName() { return name; }

    public boolean isDirectory() { return name.endsWith("/"); }

    public long getCrc() { return crc; }

    public long getSize() { return size; }

    public long getCompressedSize() { return compressedSize; }

    public long getTime() { return time; }

    public int getMethod() { return method; }

    public String getComment() { return comment; }

    public byte[] getExtra() { return extra; }

    public void setCrc(long crc) { this.crc = crc; }

    public void setSize(long size) { this.size = size; }

    public void setCompressedSize(long size) { compressedSize = size; }

    public void setTime(long time) { this.time = time; }

    public void setMethod(int method) {
        if (method != STORED && method != DEFLATED) {
            throw new IllegalArgumentException("Bad method: " + method);
        }
        this.method = method;
    }

    public Object clone() { return new ZipEntry(this); }

    public int hashCode() { return name.hashCode(); }

    public String toString() { return name; }
}
