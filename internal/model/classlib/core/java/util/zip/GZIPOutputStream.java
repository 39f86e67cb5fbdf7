package java.util.zip;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

public class GZIPOutputStream extends DeflaterOutputStream {
    protected CRC32 crc = new CRC32();
    private int size;

    public GZIPOutputStream(OutputStream out, int size) throws IOException { this(out); }

    public GZIPOutputStream(OutputStream out) throws IOException {
        super(out, new Deflater(Deflater.DEFAULT_COMPRESSION, true));
        out.write(new byte[] {0x1f, (byte) 0x8b, Deflater.DEFLATED, 0, 0, 0, 0, 0, 0, 0});
    }

    public void write(byte[] bytes, int offset, int count) throws IOException {
        super.write(bytes, offset, count);
        crc.update(bytes, offset, count);
        size += count;
    }

    public void finish() throws IOException {
        if (def.finished()) {
            return;
        }
        super.finish();
        out.write(ByteBuffer.allocate(8)
                          .order(ByteOrder.LITTLE_ENDIAN)
                          .putInt((int) crc.getValue())
                          .putInt(size)
                          .array());
    }
}
