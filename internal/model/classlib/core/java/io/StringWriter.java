package java.io;

public class StringWriter extends Writer {
    private final StringBuffer text = new StringBuffer();

    public StringWriter() {}

    public StringWriter(int size) {
        if (size < 0) {
            throw new IllegalArgumentException("size: " + size);
        }
    }

    public void write(char[] chars, int offset, int count) { text.append(chars, offset, count); }

    public void write(String string) { text.append(string); }

    public void flush() {}

    public void close() throws IOException {}

    public StringBuffer getBuffer() { return text; }

    public String toString() { return text.toString(); }
}
