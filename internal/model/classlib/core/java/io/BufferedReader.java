package java.io;

public class BufferedReader extends Reader {
    private final Reader in;
    private final char[] chars = new char[1024];
    private int position, end;
    private boolean afterReturn;

    public BufferedReader(Reader in) { this.in = in; }

    public BufferedReader(Reader in, int size) {
        this(in);
        if (size <= 0) {
            throw new IllegalArgumentException("size: " + size);
        }
    }

    private boolean fill() throws IOException {
        if (position == end) {
            position = 0;
            end = Math.max(0, in.read(chars, 0, chars.length));
        }
        if (afterReturn && position < end) {
            afterReturn = false;
            if (chars[position] == '\n') {
                position++;
            }
            return fill();
        }
        return position < end;
    }

    public int read(char[] into, int offset, int count) throws IOException {
        if (count > 0 && !fill()) {
            return -1;
        }
        int n = Math.min(count, end - position);
        System.arraycopy(chars, position, into, offset, n);
        position += n;
        return n;
    }

    public String readLine() throws IOException {
        if (!fill()) {
            return null;
        }
        StringBuilder line = new StringBuilder();
        do {
            int start = position;
            while (position < end && chars[position] != '\n' && chars[position] != '\r') {
                position++;
            }
            line.append(chars, start, position - start);
            if (position < end) {
                afterReturn = chars[position++] == '\r';
                break;
            }
        } while (fill());
        return line.toString();
    }

    public void close() throws IOException { in.close(); }
}
