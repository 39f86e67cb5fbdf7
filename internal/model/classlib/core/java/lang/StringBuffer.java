package java.lang;

import java.io.Serializable;

public final class StringBuffer extends AbstractStringBuilder implements Appendable, CharSequence, Serializable {
    public StringBuffer() {}

    public StringBuffer(int capacity) {
        if (capacity < 0) {
            throw new NegativeArraySizeException(String.valueOf(capacity));
        }
    }

    public StringBuffer(String text) { append(text.toString()); }

    public StringBuffer(CharSequence text) { append(text.toString()); }

    public native StringBuffer append(String text);
    public native StringBuffer append(char c);
    public native StringBuffer append(int value);
    public native StringBuffer append(long value);

    public StringBuffer append(Object value) { return append(String.valueOf(value)); }

    public StringBuffer append(CharSequence value) { return append(String.valueOf(value)); }

    public StringBuffer append(StringBuffer value) { return append(String.valueOf(value)); }

    public StringBuffer append(boolean value) { return append(String.valueOf(value)); }

    public StringBuffer append(float value) { return append(String.valueOf(value)); }

    public StringBuffer append(double value) { return append(String.valueOf(value)); }

    public StringBuffer append(char[] value) { return append(String.valueOf(value)); }

    public StringBuffer insert(int at, Object value) { return insert(at, String.valueOf(value)); }

    public StringBuffer insert(int at, CharSequence value) { return insert(at, String.valueOf(value)); }

    public StringBuffer insert(int at, boolean value) { return insert(at, String.valueOf(value)); }

    public StringBuffer insert(int at, char value) { return insert(at, String.valueOf(value)); }

    public StringBuffer insert(int at, int value) { return insert(at, String.valueOf(value)); }

    public StringBuffer insert(int at, long value) { return insert(at, String.valueOf(value)); }

    public StringBuffer insert(int at, char[] value) { return insert(at, String.valueOf(value)); }

    public StringBuffer append(char[] chars, int offset, int count) { return append(new String(chars, offset, count)); }

    public StringBuffer append(CharSequence text, int start, int end) {
        return append(String.valueOf(text).substring(start, end));
    }

    public StringBuffer appendCodePoint(int c) { return append(Character.toChars(c)); }

    public StringBuffer insert(int at, String text) { return replace(at, at, String.valueOf(text)); }

    public StringBuffer delete(int start, int end) { return replace(start, end, ""); }

    public StringBuffer deleteCharAt(int index) {
        charAt(index);
        return delete(index, index + 1);
    }

    public StringBuffer replace(int start, int end, String text) {
        splice(start, end, text);
        return this;
    }

    public StringBuffer reverse() {
        reverseText();
        return this;
    }
}
