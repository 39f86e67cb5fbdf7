package java.io;

public class DataOutputStream extends FilterOutputStream implements DataOutput {
    protected int written;

    public DataOutputStream(OutputStream out) { super(out); }

    public final int size() { return written; }

    public void write(int b) throws IOException {
        out.write(b);
        written++;
    }

    public void write(byte[] bytes, int offset, int count) throws IOException {
        out.write(bytes, offset, count);
        written += count;
    }

    private void bigEndian(long value, int size) throws IOException {
        byte[] bytes = new byte[size];
        for (; size > 0; value >>= 8) {
            bytes[--size] = (byte) value;
        }
        out.write(bytes, 0, bytes.length);
        written += bytes.length;
    }

    public final void writeBoolean(boolean value) throws IOException { bigEndian(value ? 1 : 0, 1); }

    public final void writeByte(int value) throws IOException { bigEndian(value, 1); }

    public final void writeShort(int value) throws IOException { bigEndian(value, 2); }

    public final void writeChar(int value) throws IOException { bigEndian(value, 2); }

    public final void writeInt(int value) throws IOException { bigEndian(value, 4); }

    public final void writeLong(long value) throws IOException { bigEndian(value, 8); }

    public final void writeFloat(float value) throws IOException { writeInt(Float.floatToIntBits(value)); }

    public final void writeDouble(double value) throws IOException { writeLong(Double.doubleToLongBits(value)); }

    public final void writeBytes(String text) throws IOException {
        for (char c : text.toCharArray()) {
            writeByte(c);
        }
    }

    public final void writeChars(String text) throws IOException {
        for (char c : text.toCharArray()) {
            writeChar(c);
        }
    }

    public final void writeUTF(String text) throws IOException {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (char c : text.toCharArray()) {
            int more = c > 0 && c < 0x80 ? 0 : c < 0x800 ? 1 : 2;
            bytes.write(more == 0 ? c : 0xff80 >> more | c >> 6 * more);
            while (more-- > 0) {
                bytes.write(0x80 | c >> 6 * more & 0x3f);
            }
        }
        if (bytes.size() > 0xffff) {
            throw new UTFDataFormatException("String more than 65535 UTF bytes long");
        }
        writeShort(bytes.size());
        bytes.writeTo(this);
    }
}
