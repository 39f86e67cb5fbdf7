package java.io;

public class StringReader extends Reader {
    private final String text;
    private int position;

    public StringReader(String text) { this.text = text; }

    public int read(char[] into, int offset, int count) throws IOException {
        int n = Math.min(count, text.length() - position);
        text.getChars(position, position += n, into, offset);
        return n == 0 && count > 0 ? -1 : n;
    }

    public void close() {}
}
