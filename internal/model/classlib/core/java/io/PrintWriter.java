package java.io;

import java.util.Locale;

public class PrintWriter extends Writer {
    protected Writer out;
    private final boolean autoFlush;
    private boolean failed;

    public PrintWriter(Writer out) { this(out, false); }

    public PrintWriter(OutputStream out) { this(out, false); }

    public PrintWriter(OutputStream out, boolean autoFlush) { this(new OutputStreamWriter(out), autoFlush); }

    public PrintWriter(File file) throws FileNotFoundException { this(new FileOutputStream(file)); }

    public PrintWriter(String path) throws FileNotFoundException { this(new FileOutputStream(path)); }

    public PrintWriter(Writer out, boolean autoFlush) {
        this.out = out;
        this.autoFlush = autoFlush;
    }

    public void write(char[] chars, int offset, int count) {
        try {
            out.write(chars, offset, count);
        } catch (IOException e) {
            failed = true;
        }
    }

    public void write(String text) { write(text.toCharArray(), 0, text.length()); }

    public void print(String text) { write(String.valueOf(text)); }

    public void println(String text) {
        print(String.valueOf(text).concat("\n"));
        if (autoFlush) {
            flush();
        }
    }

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

    public PrintWriter format(String format, Object... arguments) { return append(String.format(format, arguments)); }

    public PrintWriter format(Locale locale, String format, Object... arguments) { return format(format, arguments); }

    public PrintWriter printf(String format, Object... arguments) { return format(format, arguments); }

    public PrintWriter printf(Locale locale, String format, Object... arguments) { return format(format, arguments); }

    public PrintWriter append(char c) { return append(String.valueOf(c)); }

    public PrintWriter append(CharSequence text, int start, int end) {
        return append(String.valueOf(text).substring(start, end));
    }

    public PrintWriter append(CharSequence text) {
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
