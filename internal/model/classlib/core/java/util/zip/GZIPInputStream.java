package java.util.zip;

import java.io.IOException;
import java.io.InputStream;

public class GZIPInputStream extends InflaterInputStream {
    public static final int GZIP_MAGIC = 0x8b1f;
    private static final int HEADER_CRC = 2, EXTRA = 4, NAME = 8, COMMENT = 16;
    protected CRC32 crc = new CRC32();
    protected boolean eos;

    public GZIPInputStream(InputStream in, int size) throws IOException { this(in); }

    public GZIPInputStream(InputStream in) throws IOException {
        super(in, new Inflater(true));
        if (!readHeader()) {
            throw new ZipException("Not in GZIP format");
        }
    }

    private boolean readHeader() throws IOException {
        byte[] header = new byte[10];
        if (source(header.length).get(header).getChar(source().position() - header.length) != GZIP_MAGIC) {
            return false;
        }
        for (int n = (header[3] & EXTRA) == 0 ? 0 : source(2).getChar(); n > 0; n--) {
            source(1).get();
        }
        for (int text : new int[] {NAME, COMMENT}) {
            while ((header[3] & text) != 0 && source(1).get() != 0) {
                continue;
            }
        }
        if ((header[3] & HEADER_CRC) != 0) {
            source(2).getChar();
        }
        return true;
    }

    public int read(byte[] into, int offset, int count) throws IOException {
        int n = eos ? -1 : super.read(into, offset, count);
        if (n > 0) {
            crc.update(into, offset, n);
        }
        if (eos || !inf.finished()) {
            return n;
        }
        if (source(8).getInt() != (int) crc.getValue() || source().getInt() != (int) inf.getBytesWritten()) {
            throw new ZipException("Corrupt GZIP trailer");
        }
        if (source().remaining() > 10 && readHeader()) {
            inf.reset();
            crc.reset();
        } else {
            eos = true;
        }
        return n > 0 ? n : read(into, offset, count);
    }
}
