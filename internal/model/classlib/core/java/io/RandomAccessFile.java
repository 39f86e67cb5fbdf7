package java.io;

import java.nio.channels.FileChannel;
import patchproof.builtin.Files;

public class RandomAccessFile implements DataInput, DataOutput, Closeable {
    private final FileDescriptor fd;
    private final boolean writable;
    private FileChannel channel;
    private DataInputStream input;
    private DataOutputStream output;

    public RandomAccessFile(String path, String mode) throws FileNotFoundException { this(new File(path), mode); }

    public RandomAccessFile(File file, String mode) throws FileNotFoundException {
        writable = !mode.equals("r");
        if (writable && !mode.equals("rw") && !mode.equals("rws") && !mode.equals("rwd")) {
            throw new IllegalArgumentException("Invalid mode: " + mode);
        }
        fd = Files.open(file.getPath(), writable ? Files.UPDATE : Files.READ);
    }

    private DataInputStream in() {
        return input != null ? input : (input = new DataInputStream(new FileInputStream(fd)));
    }

    private DataOutputStream out() {
        return output != null ? output : (output = new DataOutputStream(new FileOutputStream(fd)));
    }

    public final FileDescriptor getFD() throws IOException { return fd; }

    public final FileChannel getChannel() {
        return channel != null ? channel : (channel = new patchproof.builtin.Channel(fd, true, writable));
    }

    public void close() throws IOException { Files.close(fd); }

    public long length() throws IOException { return Files.size(fd); }

    public long getFilePointer() throws IOException { return Files.seek(fd, 0, 1); }

    public void seek(long position) throws IOException { Files.seek(fd, position, 0); }

    public void setLength(long length) throws IOException {
        if (length < 0) {
            throw new IllegalArgumentException("newLength < 0");
        }
        Files.truncate(fd, length);
        if (getFilePointer() > length) {
            seek(length);
        }
    }

    public int skipBytes(int count) throws IOException {
        int n = Math.max(0, Math.min(count, Files.available(fd)));
        Files.seek(fd, n, 1);
        return n;
    }

    public int read() throws IOException { return Files.readByte(fd); }

    public int read(byte[] into) throws IOException { return read(into, 0, into.length); }

    public int read(byte[] into, int offset, int count) throws IOException {
        return Files.read(fd, into, offset, count);
    }

    public final void readFully(byte[] into) throws IOException { readFully(into, 0, into.length); }

    public final void readFully(byte[] into, int offset, int count) throws IOException {
        if (read(into, offset, count) < count) {
            throw new EOFException();
        }
    }

    public final String readLine() throws IOException { return in().readLine(); }

    public final String readUTF() throws IOException { return in().readUTF(); }

    public final boolean readBoolean() throws IOException { return in().readBoolean(); }

    public final byte readByte() throws IOException { return in().readByte(); }

    public final int readUnsignedByte() throws IOException { return in().readUnsignedByte(); }

    public final short readShort() throws IOException { return in().readShort(); }

    public final int readUnsignedShort() throws IOException { return in().readUnsignedShort(); }

    public final char readChar() throws IOException { return in().readChar(); }

    public final int readInt() throws IOException { return in().readInt(); }

    public final long readLong() throws IOException { return in().readLong(); }

    public final float readFloat() throws IOException { return in().readFloat(); }

    public final double readDouble() throws IOException { return in().readDouble(); }

    public void write(int b) throws IOException { write(new byte[] {(byte) b}); }

    public void write(byte[] bytes) throws IOException { write(bytes, 0, bytes.length); }

    public void write(byte[] bytes, int offset, int count) throws IOException { Files.write(fd, bytes, offset, count); }

    public final void writeBoolean(boolean value) throws IOException { out().writeBoolean(value); }

    public final void writeByte(int value) throws IOException { write(value); }

    public final void writeShort(int value) throws IOException { out().writeShort(value); }

    public final void writeChar(int value) throws IOException { out().writeChar(value); }

    public final void writeInt(int value) throws IOException { out().writeInt(value); }

    public final void writeLong(long value) throws IOException { out().writeLong(value); }

    public final void writeFloat(float value) throws IOException { out().writeFloat(value); }

    public final void writeDouble(double value) throws IOException { out().writeDouble(value); }

    public final void writeBytes(String text) throws IOException { out().writeBytes(text); }

    public final void writeChars(String text) throws IOException { out().writeChars(text); }

    public final void writeUTF(String text) throws IOException { out().writeUTF(text); }
}
