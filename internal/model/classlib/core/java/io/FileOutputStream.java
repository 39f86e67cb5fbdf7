package java.io;

import java.nio.channels.FileChannel;
import patchproof.builtin.Files;

public class FileOutputStream extends OutputStream {
    private final FileDescriptor fd;
    private FileChannel channel;

    public FileOutputStream(FileDescriptor fd) { this.fd = fd; }

    public FileOutputStream(String path) throws FileNotFoundException { this(path, false); }

    public FileOutputStream(String path, boolean append) throws FileNotFoundException { this(new File(path), append); }

    public FileOutputStream(File file) throws FileNotFoundException { this(file, false); }

    public FileOutputStream(File file, boolean append) throws FileNotFoundException {
        this(Files.open(file.getPath(), append ? Files.APPEND : Files.WRITE));
    }

    public void write(int b) throws IOException { write(new byte[] {(byte) b}, 0, 1); }

    public void write(byte[] bytes, int offset, int count) throws IOException { Files.write(fd, bytes, offset, count); }

    public void close() throws IOException { Files.close(fd); }

    public final FileDescriptor getFD() throws IOException { return fd; }

    public FileChannel getChannel() {
        return channel != null ? channel : (channel = new patchproof.builtin.Channel(fd, false, true));
    }
}
