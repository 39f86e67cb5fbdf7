package java.io;

public class FileWriter extends OutputStreamWriter {
    public FileWriter(File file) throws IOException { this(file, false); }

    public FileWriter(String path) throws IOException { this(path, false); }

    public FileWriter(File file, boolean append) throws IOException { super(new FileOutputStream(file, append)); }

    public FileWriter(String path, boolean append) throws IOException { super(new FileOutputStream(path, append)); }
}
