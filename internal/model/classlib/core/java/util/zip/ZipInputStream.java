package java.util.zip;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

public class ZipInputStream extends InflaterInputStream {
    private static final int LOCAL_HEADER = 0x04034b50, DESCRIPTOR = 0x08074b50, HAS_DESCRIPTOR = 8, HEADER_BYTES = 26;
    private final CRC32 crc = new CRC32();
    private ZipEntry entry;
    private boolean hasDescriptor;
    private long done;

    public ZipInputStream(InputStream in) { super(in, new Inflater(true)); }

    public ZipEntry getNextEntry() throws IOException {
        closeEntry();
        if (source().remaining() < 4 || source().getInt(source().position()) != LOCAL_HEADER) {
            return null;
        }
        source().getInt();
        byte[] fixed = new byte[HEADER_BYTES];
        source(fixed.length).get(fixed);
        ByteBuffer header = ByteBuffer.wrap(fixed).order(ByteOrder.LITTLE_ENDIAN);
        byte[] nameAndExtra = new byte[header.getChar(22) + header.getChar(24)];
        source(nameAndExtra.length).get(nameAndExtra);
        entry = new ZipEntry(new String(nameAndExtra, 0, header.getChar(22)));
        entry.setMethod(header.getChar(4));
        hasDescriptor = (header.getChar(2) & HAS_DESCRIPTOR) != 0;
        if (!hasDescriptor) {
            readSizes((ByteBuffer) header.position(10));
        } else if (entry.getMethod() == ZipEntry.STORED) {
            throw new ZipException("only DEFLATED entries can have EXT descriptor");
        }
        inf.reset();
        crc.reset();
        done = 0;
        return entry;
    }

    private void readSizes(ByteBuffer from) {
        entry.setCrc(from.getInt() & 0xffffffffL);
        entry.setCompressedSize(from.getInt() & 0xffffffffL);
        entry.setSize(from.getInt() & 0xffffffffL);
    }

    public void closeEntry() throws IOException {
        while (entry != null) {
            skip(8192);
        }
    }

    public int available() { return entry == null ? 0 : 1; }

    public int read(byte[] into, int offset, int count) throws IOException {
        if (entry == null || count == 0) {
            return entry == null ? -1 : 0;
        }
        int n = (int) Math.min(count, entry.getSize() - done);
        if (entry.getMethod() == ZipEntry.STORED) {
            source(n).get(into, offset, n);
        } else {
            n = super.read(into, offset, count);
        }
        if (n > 0) {
            crc.update(into, offset, n);
            done += n;
            return n;
        }
        if (hasDescriptor && source(4).getInt(source().position()) == DESCRIPTOR) {
            source().getInt();
        }
        if (hasDescriptor) {
            readSizes(source(12));
        }
        boolean intact = entry.getCrc() == crc.getValue() && entry.getSize() == done;
        entry = null;
        if (!intact) {
            throw new ZipException("CRC mismatch");
        }
        return -1;
    }
}
