package java.util.zip;

import java.io.IOException;
import java.io.OutputStream;
import java.util.HashSet;
import java.util.Set;

public class ZipOutputStream extends DeflaterOutputStream {
    public static final int STORED = 0, DEFLATED = 8;
    private final Set<String> names = new HashSet<>();
    private final CRC32 crc = new CRC32();
    private int method = DEFLATED;
    private ZipEntry entry;
    private boolean finished;

    public ZipOutputStream(OutputStream out) { super(out, null); }

    // Each of these returns the bytes that are ready to be written.
    private native byte[] begin(ZipEntry entry) throws IOException;
    private native byte[] add(byte[] bytes, int offset, int count) throws IOException;
    private native byte[] end() throws IOException;

    public void setMethod(int method) { this.method = method; }

    /** The level changes only the size of the archive, which no two zlib versions agree on. */
    public void setLevel(int level) {}

    public void putNextEntry(ZipEntry next) throws IOException {
        closeEntry();
        if (finished) {
            throw new IOException("Stream is closed");
        }
        if (next.getMethod() < 0) {
            next.setMethod(method);
        }
        if (next.getTime() < 0) {
            next.setTime(System.currentTimeMillis());
        }
        if (next.getSize() < 0) {
            next.setSize(next.getCompressedSize());
        }
        if (next.getMethod() == STORED && (next.getCrc() < 0 || next.getSize() < 0)) {
            throw new ZipException("STORED entry missing size or CRC");
        }
        if (!names.add(next.getName())) {
            throw new ZipException("Entry already exists: " + next.getName());
        }
        out.write(begin(entry = next));
    }

    public void write(byte[] bytes, int offset, int count) throws IOException {
        if (entry == null) {
            throw new ZipException("No active entry");
        }
        crc.update(bytes, offset, count);
        out.write(add(bytes, offset, count));
    }

    public void closeEntry() throws IOException {
        if (entry != null && entry.getMethod() == STORED && entry.getCrc() != crc.getValue()) {
            throw new ZipException("CRC mismatch");
        }
        entry = null;
        crc.reset();
    }

    public void finish() throws IOException {
        closeEntry();
        if (!finished) {
            out.write(end());
        }
        finished = true;
    }
}
