package java.nio.channels;

import java.io.IOException;

public abstract class FileLock implements AutoCloseable {
    private final FileChannel channel;
    private final boolean shared;

    protected FileLock(FileChannel channel, long position, long size, boolean shared) {
        this.channel = channel;
        this.shared = shared;
    }

    public abstract boolean isValid();
    public abstract void release() throws IOException;

    public final FileChannel channel() { return channel; }

    public final boolean isShared() { return shared; }

    public final void close() throws IOException { release(); }
}
