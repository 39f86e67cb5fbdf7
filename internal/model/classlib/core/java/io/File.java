package java.io;

import java.util.Arrays;
import patchproof.builtin.Files;

public class File implements Serializable, Comparable<File> {
    public static final char separatorChar = '/', pathSeparatorChar = ':';
    public static final String separator = "/", pathSeparator = ":";
    private static int temporaries;
    private final String path;

    public File(String path) { this.path = Files.join(null, path); }

    public File(String folder, String name) { path = Files.join(folder, name); }

    public File(File folder, String name) { path = Files.join(folder == null ? null : folder.getPath(), name); }

    public String getPath() { return path; }

    public String getName() { return path.substring(path.lastIndexOf('/') + 1); }

    public String getParent() {
        int slash = path.lastIndexOf('/');
        return slash < 0 || path.length() == 1 ? null : path.substring(0, slash == 0 ? 1 : slash);
    }

    public File getParentFile() {
        String parent = getParent();
        return parent == null ? null : new File(parent);
    }

    public boolean isAbsolute() { return path.startsWith("/"); }

    public String getAbsolutePath() { return isAbsolute() ? path : Files.join(System.getProperty("user.dir"), path); }

    public File getAbsoluteFile() { return new File(getAbsolutePath()); }

    public String getCanonicalPath() throws IOException { return Files.canonical(getAbsolutePath()); }

    public File getCanonicalFile() throws IOException { return new File(getCanonicalPath()); }

    public boolean exists() { return Files.mode(path) != 0; }

    public boolean isFile() { return (Files.mode(path) & Files.REGULAR) != 0; }

    public boolean isDirectory() { return (Files.mode(path) & Files.FOLDER) != 0; }

    public boolean isHidden() { return getName().startsWith("."); }

    public boolean canRead() { return Files.access(path, 4); }

    public boolean canWrite() { return Files.access(path, 2); }

    public boolean canExecute() { return Files.access(path, 1); }

    public long length() { return Files.length(path); }

    public long lastModified() { return Files.modified(path); }

    public boolean setLastModified(long millis) {
        if (millis < 0) {
            throw new IllegalArgumentException("time < 0");
        }
        return Files.touch(path, millis);
    }

    public boolean setReadOnly() { return setWritable(false, false); }

    public boolean setReadable(boolean on) { return setReadable(on, true); }

    public boolean setWritable(boolean on) { return setWritable(on, true); }

    public boolean setExecutable(boolean on) { return setExecutable(on, true); }

    public boolean setReadable(boolean on, boolean ownerOnly) { return change(on, ownerOnly ? 0400 : 0444); }

    public boolean setWritable(boolean on, boolean ownerOnly) { return change(on, ownerOnly ? 0200 : 0222); }

    public boolean setExecutable(boolean on, boolean ownerOnly) { return change(on, ownerOnly ? 0100 : 0111); }

    private boolean change(boolean on, int bits) {
        return Files.chmod(path, on ? Files.mode(path) | bits : Files.mode(path) & ~bits);
    }

    public boolean delete() { return Files.remove(path); }

    /** An app's process is killed and never exits, so Android does not delete the file either. */
    public void deleteOnExit() {}

    public boolean renameTo(File target) { return Files.rename(path, target.path); }

    public boolean mkdir() { return Files.mkdir(path); }

    public boolean mkdirs() {
        if (exists()) {
            return false;
        }
        if (mkdir()) {
            return true;
        }
        File parent = getParentFile();
        return parent != null && parent.mkdirs() && mkdir();
    }

    public boolean createNewFile() throws IOException {
        if (exists()) {
            return false;
        }
        try {
            Files.close(Files.open(path, Files.EXCLUSIVE));
            return true;
        } catch (FileNotFoundException e) {
            if (exists()) {
                return false;
            }
            throw new IOException(e.getMessage());
        }
    }

    public static File createTempFile(String prefix, String suffix) throws IOException {
        return createTempFile(prefix, suffix, null);
    }

    public static File createTempFile(String prefix, String suffix, File folder) throws IOException {
        if (prefix.length() < 3) {
            throw new IllegalArgumentException("prefix must be at least 3 characters");
        }
        File file;
        do {
            file = new File(folder != null ? folder.path : System.getProperty("java.io.tmpdir", "."),
                    prefix + ++temporaries + (suffix == null ? ".tmp" : suffix));
        } while (!file.createNewFile());
        return file;
    }

    public String[] list() { return Files.list(path); }

    public String[] list(FilenameFilter filter) {
        String[] names = list();
        if (names == null || filter == null) {
            return names;
        }
        int count = 0;
        for (String name : names) {
            if (filter.accept(this, name)) {
                names[count++] = name;
            }
        }
        return Arrays.copyOf(names, count);
    }

    public File[] listFiles() { return children(list(), null); }

    public File[] listFiles(FilenameFilter filter) { return children(list(filter), null); }

    public File[] listFiles(FileFilter filter) { return children(list(), filter); }

    private File[] children(String[] names, FileFilter filter) {
        if (names == null) {
            return null;
        }
        File[] files = new File[names.length];
        int count = 0;
        for (String name : names) {
            files[count] = new File(this, name);
            if (filter == null || filter.accept(files[count])) {
                count++;
            }
        }
        return count == files.length ? files : Arrays.copyOf(files, count);
    }

    public int compareTo(File other) { return path.compareTo(other.path); }

    public boolean equals(Object other) { return other instanceof File && path.equals(((File) other).path); }

    public int hashCode() { return path.hashCode() ^ 1234321; }

    public String toString() { return path; }
}
