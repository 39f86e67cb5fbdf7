package java.lang;

import java.io.Serializable;
import java.io.UnsupportedEncodingException;
import java.nio.charset.Charset;
import java.util.Comparator;
import java.util.Formatter;
import java.util.Locale;
import java.util.regex.Pattern;

public final class String implements Serializable, Comparable<String>, CharSequence {
    public static final Comparator<String> CASE_INSENSITIVE_ORDER = new CaseInsensitiveComparator();

    private static final class CaseInsensitiveComparator implements Comparator<String> {
        public int compare(String a, String b) { return a.compareToIgnoreCase(b); }
    }

    public String() { this(new char[0]); }

    public String(String text) { this(text.toCharArray()); }

    public String(StringBuilder text) { this(text.toString()); }

    public String(StringBuffer text) { this(text.toString()); }

    public String(char[] chars) { this(chars, 0, chars.length); }

    public String(char[] chars, int offset, int count) { fill(chars, offset, count); }

    public String(byte[] bytes) { this(bytes, 0, bytes.length); }

    public String(byte[] bytes, int offset, int count) { decode(bytes, offset, count, "UTF-8"); }

    public String(byte[] bytes, String charset) throws UnsupportedEncodingException {
        decode(bytes, 0, bytes.length, charset);
    }

    public String(byte[] bytes, int offset, int count, String charset) throws UnsupportedEncodingException {
        decode(bytes, offset, count, charset);
    }

    public String(byte[] bytes, Charset charset) { this(bytes, 0, bytes.length, charset); }

    public String(byte[] bytes, int offset, int count, Charset charset) {
        decode(bytes, offset, count, charset.name());
    }

    private native void fill(char[] chars, int offset, int count);
    private native void decode(byte[] bytes, int offset, int count, String charset);
    private native byte[] encode(String charset);

    public native int length();
    public native char charAt(int index);
    public native boolean equals(Object other);
    public native int hashCode();
    public native int compareTo(String other);
    public native String concat(String other);
    public native int indexOf(int c, int from);
    public native int indexOf(String text, int from);
    public native int lastIndexOf(int c, int from);
    public native int lastIndexOf(String text, int from);
    public native boolean startsWith(String prefix, int from);
    public native String substring(int start, int end);
    public native String replace(char from, char to);
    public native String toLowerCase();
    public native String toUpperCase();
    public native char[] toCharArray();
    public native String intern();
    /** Returns null unless the pattern is one plain character. */
    private native String[] splitAtCharacter(String pattern, int limit);

    public boolean isEmpty() { return length() == 0; }

    public int indexOf(int c) { return indexOf(c, 0); }

    public int indexOf(String text) { return indexOf(text, 0); }

    public int lastIndexOf(int c) { return lastIndexOf(c, length()); }

    public int lastIndexOf(String text) { return lastIndexOf(text, length()); }

    public boolean startsWith(String prefix) { return startsWith(prefix, 0); }

    public boolean endsWith(String suffix) { return startsWith(suffix, length() - suffix.length()); }

    public boolean contains(CharSequence text) { return indexOf(text.toString(), 0) >= 0; }

    public boolean contentEquals(CharSequence text) { return equals(text.toString()); }

    public boolean contentEquals(StringBuffer text) { return equals(text.toString()); }

    public String substring(int start) { return substring(start, length()); }

    public CharSequence subSequence(int start, int end) { return substring(start, end); }

    public String toString() { return this; }

    public String toLowerCase(Locale locale) { return toLowerCase(); }

    public String toUpperCase(Locale locale) { return toUpperCase(); }

    public boolean equalsIgnoreCase(String other) { return other != null && compareToIgnoreCase(other) == 0; }

    public int compareToIgnoreCase(String other) { return folded().compareTo(other.folded()); }

    private String folded() {
        char[] chars = toCharArray();
        for (int i = 0; i < chars.length; i++) {
            chars[i] = Character.toLowerCase(Character.toUpperCase(chars[i]));
        }
        return new String(chars);
    }

    public boolean regionMatches(int start, String other, int otherStart, int count) {
        return regionMatches(false, start, other, otherStart, count);
    }

    public boolean regionMatches(boolean ignoreCase, int start, String other, int otherStart, int count) {
        if (otherStart < 0 || count > other.length() - otherStart || start < 0 || count > length() - start) {
            return false;
        }
        if (count <= 0) {
            return true;
        }
        String a = substring(start, start + count), b = other.substring(otherStart, otherStart + count);
        return ignoreCase ? a.equalsIgnoreCase(b) : a.equals(b);
    }

    public int codePointAt(int index) {
        char c = charAt(index);
        boolean pair =
                Character.isHighSurrogate(c) && index + 1 < length() && Character.isLowSurrogate(charAt(index + 1));
        return pair ? Character.toCodePoint(c, charAt(index + 1)) : c;
    }

    public void getChars(int start, int end, char[] into, int at) {
        System.arraycopy(substring(start, end).toCharArray(), 0, into, at, end - start);
    }

    public byte[] getBytes() { return encode("UTF-8"); }

    public byte[] getBytes(String charset) throws UnsupportedEncodingException { return encode(charset); }

    public byte[] getBytes(Charset charset) { return encode(charset.name()); }

    public String trim() {
        int start = 0, end = length();
        while (start < end && charAt(start) <= ' ') {
            start++;
        }
        while (start < end && charAt(end - 1) <= ' ') {
            end--;
        }
        return substring(start, end);
    }

    public String replace(CharSequence target, CharSequence replacement) {
        String from = target.toString(), to = replacement.toString();
        StringBuilder out = new StringBuilder();
        int done = 0;
        for (int at = indexOf(from); at >= 0; at = at == length() ? -1 : indexOf(from, Math.max(done, at + 1))) {
            out.append(substring(done, at)).append(to);
            done = at + from.length();
        }
        return out.append(substring(done)).toString();
    }

    public boolean matches(String pattern) { return Pattern.matches(pattern, this); }

    public String replaceAll(String pattern, String replacement) {
        return Pattern.compile(pattern).matcher(this).replaceAll(replacement);
    }

    public String replaceFirst(String pattern, String replacement) {
        return Pattern.compile(pattern).matcher(this).replaceFirst(replacement);
    }

    public String[] split(String pattern) { return split(pattern, 0); }

    public String[] split(String pattern, int limit) {
        String[] parts = splitAtCharacter(pattern, limit);
        return parts != null ? parts : Pattern.compile(pattern).split(this, limit);
    }

    public static String format(String format, Object... arguments) {
        return new Formatter().format(format, arguments).toString();
    }

    public static String format(Locale locale, String format, Object... arguments) { return format(format, arguments); }

    public static String valueOf(Object value) { return value == null ? "null" : value.toString(); }

    public static String valueOf(boolean value) { return value ? "true" : "false"; }

    public static String valueOf(char value) { return new String(new char[] {value}); }

    public static String valueOf(int value) { return Long.toString(value, 10); }

    public static String valueOf(long value) { return Long.toString(value, 10); }

    public static String valueOf(float value) { return Float.toString(value); }

    public static String valueOf(double value) { return Double.toString(value); }

    public static String valueOf(char[] chars) { return new String(chars); }

    public static String valueOf(char[] chars, int offset, int count) { return new String(chars, offset, count); }

    public static String copyValueOf(char[] chars) { return new String(chars); }

    public int codePointCount(int start, int end) {
        String part = substring(start, end);
        int count = 0;
        for (int i = 0; i < part.length(); i += Character.charCount(part.codePointAt(i))) {
            count++;
        }
        return count;
    }
}
