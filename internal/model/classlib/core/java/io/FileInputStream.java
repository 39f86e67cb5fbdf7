package java.io;

import java.nio.channels.FileChannel;
import patchproof.builtin.Files;

public class FileInputStream extends InputStream {
    private final FileDescriptor fd;
    private FileChannel channel;

    public FileInputStream(FileDescriptor fd) { this.fd = fd; }

    public FileInputStream(String path) throws FileNotFoundException { this(new File(path)); }

    public FileInputStream(File file) throws FileNotFoundException { this(Files.open(file.getPath(), Files.READ)); }

    public int read() throws IOException { return Files.readByte(fd); }

    public int read(byte[] into, int offset, int count) throws IOException {
        return Files.read(fd, into, offset, count);
    }

    public long skip(long count) throws IOException {
        Files.seek(fd, count, 1);
        return count;
    }

    public int available() throws IOException { return Files.available(fd); }

    public void close() throws IOException { Files.close(fd); }

    public final FileDescriptor getFD() throws IOException { return fd; }

    public FileChannel getChannel() {
        return channel != null ? channel : (channel = new patchproof.builtin.Channel(fd, true, false));
    }
}
