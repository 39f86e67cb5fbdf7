package java.util.zip;

import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.util.Enumeration;
import java.util.NoSuchElementException;

/** As on a device, reading an entry does not check its CRC. */
public class ZipFile implements Closeable {
    public static final int OPEN_READ = 1;
    private final String name;
    private int size;

    public ZipFile(File file) throws IOException { this(file.getPath()); }

    public ZipFile(String name) throws IOException { size = open(this.name = name); }

    private native int open(String path) throws IOException;
    private native int indexOf(String entry);
    private native ZipEntry entry(int index);
    private native byte[] storedBytes(int index) throws IOException;

    private int find(String entry) {
        size();
        int index = indexOf(entry);
        return index >= 0 ? index : indexOf(entry + "/");
    }

    public String getName() { return name; }

    public int size() {
        if (size < 0) {
            throw new IllegalStateException("Zip file closed");
        }
        return size;
    }

    public ZipEntry getEntry(String entry) {
        int index = find(entry);
        return index < 0 ? null : entry(index);
    }

    public Enumeration<? extends ZipEntry> entries() {
        return new Enumeration<ZipEntry>() {
            private int next;
            public boolean hasMoreElements() { return next < size(); }
            public ZipEntry nextElement() {
                if (!hasMoreElements()) {
                    throw new NoSuchElementException();
                }
                return entry(next++);
            }
        };
    }

    public InputStream getInputStream(ZipEntry wanted) throws IOException {
        int index = find(wanted.getName());
        if (index < 0) {
            return null;
        }
        final ZipEntry entry = entry(index);
        InputStream stored = new ByteArrayInputStream(storedBytes(index));
        return entry.getMethod() == ZipEntry.STORED ? stored : new InflaterInputStream(stored, new Inflater(true)) {
            public int available() { return (int) (entry.getSize() - inf.getBytesWritten()); }
        };
    }

    public void close() throws IOException { size = -1; }
}
