package java.io;

import patchproof.builtin.Host;

public class DataInputStream extends FilterInputStream implements DataInput {
    public DataInputStream(InputStream in) { super(in); }

    public final void readFully(byte[] into) throws IOException { readFully(into, 0, into.length); }

    public final void readFully(byte[] into, int offset, int count) throws IOException {
        Host.checkRange(into.length, offset, count);
        for (int n; count > 0; offset += n, count -= n) {
            if ((n = in.read(into, offset, count)) < 0) {
                throw new EOFException();
            }
        }
    }

    public final int skipBytes(int count) throws IOException {
        int done = 0;
        for (long n; done < count && (n = in.skip(count - done)) > 0;) {
            done += n;
        }
        return done;
    }

    public final int readUnsignedByte() throws IOException {
        int b = in.read();
        if (b < 0) {
            throw new EOFException();
        }
        return b;
    }

    public final boolean readBoolean() throws IOException { return readUnsignedByte() != 0; }

    public final byte readByte() throws IOException { return (byte) readUnsignedByte(); }

    public final int readUnsignedShort() throws IOException { return readUnsignedByte() << 8 | readUnsignedByte(); }

    public final short readShort() throws IOException { return (short) readUnsignedShort(); }

    public final char readChar() throws IOException { return (char) readUnsignedShort(); }

    public final int readInt() throws IOException { return readUnsignedShort() << 16 | readUnsignedShort(); }

    public final long readLong() throws IOException { return (long) readInt() << 32 | readInt() & 0xffffffffL; }

    public final float readFloat() throws IOException { return Float.intBitsToFloat(readInt()); }

    public final double readDouble() throws IOException { return Double.longBitsToDouble(readLong()); }

    public final String readLine() throws IOException {
        StringBuilder line = new StringBuilder();
        int b;
        while ((b = in.read()) >= 0 && b != '\n') {
            if (b != '\r') {
                line.append((char) b);
            }
        }
        return b < 0 && line.length() == 0 ? null : line.toString();
    }

    public final String readUTF() throws IOException {
        byte[] bytes = new byte[readUnsignedShort()];
        readFully(bytes);
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < bytes.length;) {
            int c = bytes[i++] & 0xff, more = c < 0x80 ? 0 : c >> 5 == 6 ? 1 : c >> 4 == 14 ? 2 : -1;
            if (more < 0 || i + more > bytes.length) {
                throw new UTFDataFormatException("bad byte at " + (i - 1));
            }
            for (c &= more == 0 ? 0x7f : 0x3f >> more; more > 0; more--) {
                if ((bytes[i] & 0xc0) != 0x80) {
                    throw new UTFDataFormatException("bad byte at " + i);
                }
                c = c << 6 | bytes[i++] & 0x3f;
            }
            text.append((char) c);
        }
        return text.toString();
    }
}
