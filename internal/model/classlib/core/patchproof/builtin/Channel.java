package patchproof.builtin;

import java.io.FileDescriptor;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonReadableChannelException;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/** The channel of a file stream or RandomAccessFile. */
public final class Channel extends FileChannel {
    private static final int TRANSFER_BYTES = 1 << 16;
    private final FileDescriptor fd;
    private final boolean readable, writable;

    public Channel(FileDescriptor fd, boolean readable, boolean writable) {
        this.fd = fd;
        this.readable = readable;
        this.writable = writable;
    }

    private FileDescriptor fd() throws IOException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
        return fd;
    }

    private FileDescriptor fd(boolean writing) throws IOException {
        if (writing ? !writable : !readable) {
            throw writing ? new NonWritableChannelException() : new NonReadableChannelException();
        }
        return fd();
    }

    public boolean isOpen() { return Files.isOpen(fd); }

    public void close() { Files.close(fd); }

    public void force(boolean metadata) throws IOException { fd(); }

    public long size() throws IOException { return Files.size(fd()); }

    public long position() throws IOException { return Files.seek(fd(), 0, 1); }

    public FileChannel position(long position) throws IOException {
        Files.seek(fd(), position, 0);
        return this;
    }

    public FileChannel truncate(long size) throws IOException {
        Files.truncate(fd(true), Math.min(size, size()));
        return position(Math.min(size, position()));
    }

    public int read(ByteBuffer into) throws IOException {
        int n = Files.read(fd(false), into.array(), into.arrayOffset() + into.position(), into.remaining());
        into.position(into.position() + Math.max(n, 0));
        return n;
    }

    public int write(ByteBuffer from) throws IOException {
        int n = from.remaining();
        Files.write(fd(true), from.array(), from.arrayOffset() + from.position(), n);
        from.position(from.limit());
        return n;
    }

    public long transferTo(long position, long count, WritableByteChannel target) throws IOException {
        return transfer(this, target, position, Math.min(count, size()));
    }

    public long transferFrom(ReadableByteChannel source, long position, long count) throws IOException {
        return transfer(source, this, position, count);
    }

    private long transfer(ReadableByteChannel source, WritableByteChannel target, long position, long count)
            throws IOException {
        long before = position(), done = 0;
        position(position);
        for (ByteBuffer buffer; done < count
                && source.read(buffer = ByteBuffer.allocate((int) Math.min(count - done, TRANSFER_BYTES))) > 0;) {
            done += target.write((ByteBuffer) buffer.flip());
        }
        position(before);
        return done;
    }

    public FileLock lock(long position, long size, boolean shared) throws IOException {
        return take(position, shared, true);
    }

    public FileLock tryLock(long position, long size, boolean shared) throws IOException {
        return take(position, shared, false);
    }

    private FileLock take(long position, boolean shared, boolean wait) throws IOException {
        if (position != 0) {
            throw Host.lacks("a lock on part of a file");
        }
        if (!Files.lock(fd(!shared), shared, wait)) {
            return null;
        }
        return new FileLock(this, 0, Long.MAX_VALUE, shared) {
            private boolean released;
            public boolean isValid() { return !released && isOpen(); }
            public void release() throws IOException {
                if (!released) {
                    Files.unlock(fd());
                }
                released = true;
            }
        };
    }
}
