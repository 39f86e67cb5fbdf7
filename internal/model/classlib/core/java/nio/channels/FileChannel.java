package java.nio.channels;

import java.io.IOException;

public abstract class FileChannel implements ReadableByteChannel, WritableByteChannel {
    protected FileChannel() {}

    public abstract long size() throws IOException;
    public abstract long position() throws IOException;
    public abstract FileChannel position(long position) throws IOException;
    public abstract FileChannel truncate(long size) throws IOException;
    public abstract void force(boolean metadata) throws IOException;
    public abstract long transferTo(long position, long count, WritableByteChannel target) throws IOException;
    public abstract long transferFrom(ReadableByteChannel source, long position, long count) throws IOException;
    public abstract FileLock lock(long position, long size, boolean shared) throws IOException;
    public abstract FileLock tryLock(long position, long size, boolean shared) throws IOException;

    public final FileLock lock() throws IOException { return lock(0, Long.MAX_VALUE, false); }

    public final FileLock tryLock() throws IOException { return tryLock(0, Long.MAX_VALUE, false); }
}
