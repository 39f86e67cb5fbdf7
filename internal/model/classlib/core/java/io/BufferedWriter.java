package java.io;

public class BufferedWriter extends Writer {
    private final Writer out;
    private final StringBuilder held = new StringBuilder();
    private final int size;

    public BufferedWriter(Writer out) { this(out, 8192); }

    public BufferedWriter(Writer out, int size) {
        this.out = out;
        this.size = size;
    }

    public void write(char[] chars, int offset, int count) throws IOException {
        if (held.append(chars, offset, count).length() >= size) {
            drain();
        }
    }

    public void newLine() throws IOException { write('\n'); }

    private void drain() throws IOException {
        out.write(held.toString());
        held.setLength(0);
    }

    public void flush() throws IOException {
        drain();
        out.flush();
    }

    public void close() throws IOException {
        drain();
        out.close();
    }
}
