package patchproof.builtin;

import java.io.FileDescriptor;
import java.io.FileNotFoundException;
import java.io.IOException;

/** System calls on the device's files, with the rights of the process. */
public final class Files {
    public static final int READ = 0, WRITE = 1, APPEND = 2, UPDATE = 3, EXCLUSIVE = 4;
    public static final int FOLDER = 0040000, REGULAR = 0100000;

    private Files() {}

    /** The type and permission bits, or 0 if there is no such file. */
    public static native int mode(String path);
    public static native long length(String path);
    public static native long modified(String path);
    /** Whether the process may read (4), write (2) or execute (1) the file. */
    public static native boolean access(String path, int right);
    /** Whether the file exists and belongs to another user. */
    public static native boolean isForeign(String path);
    public static native boolean chmod(String path, int mode);
    public static native boolean touch(String path, long millis);
    public static native boolean mkdir(String path);
    public static native boolean remove(String path);
    public static native boolean rename(String from, String to);
    public static native String[] list(String path);
    /** Joins two paths with single slashes and no final one. */
    public static native String join(String folder, String name);
    public static native String canonical(String path);
    public static native FileDescriptor open(String path, int how) throws FileNotFoundException;
    public static native FileDescriptor standard(int number);
    /** Returns -1 at the end of the file. */
    public static native int read(FileDescriptor fd, byte[] into, int offset, int count) throws IOException;
    public static native int readByte(FileDescriptor fd) throws IOException;
    public static native void write(FileDescriptor fd, byte[] bytes, int offset, int count) throws IOException;
    public static native long seek(FileDescriptor fd, long offset, int whence) throws IOException;
    public static native long size(FileDescriptor fd) throws IOException;
    public static native int available(FileDescriptor fd) throws IOException;
    public static native void truncate(FileDescriptor fd, long size) throws IOException;
    /** Locks the whole file against other processes, and says whether it could. */
    public static native boolean lock(FileDescriptor fd, boolean shared, boolean wait) throws IOException;
    public static native void unlock(FileDescriptor fd);
    public static native boolean isOpen(FileDescriptor fd);
    public static native void close(FileDescriptor fd);
}
