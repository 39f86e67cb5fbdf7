package java.lang;

import java.io.Serializable;

public final class StringBuilder extends AbstractStringBuilder implements Appendable, CharSequence, Serializable {
    public StringBuilder() {}

    public StringBuilder(int capacity) {
        if (capacity < 0) {
            throw new NegativeArraySizeException(String.valueOf(capacity));
        }
    }

    public StringBuilder(String text) { append(text.toString()); }

    public StringBuilder(CharSequence text) { append(text.toString()); }

    public native StringBuilder append(String text);
    public native StringBuilder append(char c);
    public native StringBuilder append(int value);
    public native StringBuilder append(long value);

    public StringBuilder append(Object value) { return append(String.valueOf(value)); }

    public StringBuilder append(CharSequence value) { return append(String.valueOf(value)); }

    public StringBuilder append(StringBuffer value) { return append(String.valueOf(value)); }

    public StringBuilder append(boolean value) { return append(String.valueOf(value)); }

    public StringBuilder append(float value) { return append(String.valueOf(value)); }

    public StringBuilder append(double value) { return append(String.valueOf(value)); }

    public StringBuilder append(char[] value) { return append(String.valueOf(value)); }

    public StringBuilder insert(int at, Object value) { return insert(at, String.valueOf(value)); }

    public StringBuilder insert(int at, CharSequence value) { return insert(at, String.valueOf(value)); }

    public StringBuilder insert(int at, boolean value) { return insert(at, String.valueOf(value)); }

    public StringBuilder insert(int at, char value) { return insert(at, String.valueOf(value)); }

    public StringBuilder insert(int at, int value) { return insert(at, String.valueOf(value)); }

    public StringBuilder insert(int at, long value) { return insert(at, String.valueOf(value)); }

    public StringBuilder insert(int at, char[] value) { return insert(at, String.valueOf(value)); }

    public StringBuilder append(char[] chars, int offset, int count) {
        return append(new String(chars, offset, count));
    }

    public StringBuilder append(CharSequence text, int start, int end) {
        return append(String.valueOf(text).substring(start, end));
    }

    public StringBuilder appendCodePoint(int c) { return append(Character.toChars(c)); }

    public StringBuilder insert(int at, String text) { return replace(at, at, String.valueOf(text)); }

    public StringBuilder delete(int start, int end) { return replace(start, end, ""); }

    public StringBuilder deleteCharAt(int index) {
        charAt(index);
        return delete(index, index + 1);
    }

    public StringBuilder replace(int start, int end, String text) {
        splice(start, end, text);
        return this;
    }

    public StringBuilder reverse() {
        reverseText();
        return this;
    }
}
