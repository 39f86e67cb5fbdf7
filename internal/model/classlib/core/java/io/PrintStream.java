package java.io;

import java.util.Locale;

public class PrintStream extends FilterOutputStream implements Appendable {
    private final boolean autoFlush;
    private boolean failed;

    public PrintStream(OutputStream out) { this(out, false); }

    public PrintStream(File file) throws FileNotFoundException { this(new FileOutputStream(file)); }

    public PrintStream(String path) throws FileNotFoundException { this(new FileOutputStream(path)); }

    public PrintStream(OutputStream out, boolean autoFlush) {
        super(out);
        if (out == null) {
            throw new NullPointerException("out == null");
        }
        this.autoFlush = autoFlush;
    }

    public void write(int b) { write(new byte[] {(byte) b}, 0, 1); }

    public synchronized void write(byte[] bytes, int offset, int count) {
        try {
            out.write(bytes, offset, count);
            if (autoFlush) {
                out.flush();
            }
        } catch (IOException e) {
            failed = true;
        }
    }

    public void print(String text) {
        byte[] bytes = String.valueOf(text).getBytes();
        write(bytes, 0, bytes.length);
    }

    public void println(String text) { print(String.valueOf(text).concat("\n")); }

    public void print(Object value) { print(String.valueOf(value)); }

    public void print(boolean value) { print(String.valueOf(value)); }

    public void print(char value) { print(String.valueOf(value)); }

    public void print(int value) { print(String.valueOf(value)); }

    public void print(long value) { print(String.valueOf(value)); }

    public void print(float value) { print(String.valueOf(value)); }

    public void print(double value) { print(String.valueOf(value)); }

    public void print(char[] value) { print(String.valueOf(value)); }

    public void println(Object value) { println(String.valueOf(value)); }

    public void println(boolean value) { println(String.valueOf(value)); }

    public void println(char value) { println(String.valueOf(value)); }

    public void println(int value) { println(String.valueOf(value)); }

    public void println(long value) { println(String.valueOf(value)); }

    public void println(float value) { println(String.valueOf(value)); }

    public void println(double value) { println(String.valueOf(value)); }

    public void println(char[] value) { println(String.valueOf(value)); }

    public void println() { println(""); }

    public PrintStream format(String format, Object... arguments) { return append(String.format(format, arguments)); }

    public PrintStream format(Locale locale, String format, Object... arguments) { return format(format, arguments); }

    public PrintStream printf(String format, Object... arguments) { return format(format, arguments); }

    public PrintStream printf(Locale locale, String format, Object... arguments) { return format(format, arguments); }

    public PrintStream append(char c) { return append(String.valueOf(c)); }

    public PrintStream append(CharSequence text, int start, int end) {
        return append(String.valueOf(text).substring(start, end));
    }

    public PrintStream append(CharSequence text) {
        print(text);
        return this;
    }

    public void flush() {
        try {
            out.flush();
        } catch (IOException e) {
            failed = true;
        }
    }

    public void close() {
        flush();
        try {
            out.close();
        } catch (IOException e) {
            failed = true;
        }
    }

    public boolean checkError() {
        flush();
        return failed;
    }
}
